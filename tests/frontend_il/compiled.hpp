#pragma once

#include <gtest/gtest.h>

#include <map>
#include <set>

#include "frontend_il/compiler.hpp"
#include "isa/code.hpp"
#include "sim/config/chips.hpp"

namespace vliw5::il {

// A kernel, with counts taken from its machine code.
struct Compiled {
  explicit Compiled(const std::string& text, const char* chip = "hd3870", Packing packing = Packing::full)
      : program(compile(text, config::built_in_chip(chip).target(),
                        {.packing = packing, .statistics = &statistics, .validate = true})),
        code(isa::decode(program)) {
    EXPECT_GE(statistics.bundles, statistics.lower_bound) << "no schedule may beat the bound";
    int depth = 0;
    for (const isa::CfInstruction& cf : code.cf) {
      depth += (cf.op == isa::CfOp::LOOP_START_DX10) - (cf.op == isa::CfOp::LOOP_END);
      ++cf_ops[cf.op];
      for (const isa::Bundle& bundle : cf.bundles) {
        loop_bundles += depth > 0;
        std::set<isa::AluOp> present;
        for (const auto& alu : bundle.slots) {
          if (!alu || alu->op == isa::AluOp::NOP) continue;
          ++slots[alu->op];
          loop_slots[alu->op] += depth > 0;
          bundles_with[alu->op] += present.insert(alu->op).second;
        }
      }
    }
  }

  Statistics statistics;
  isa::Program program;
  isa::Code code;
  std::map<isa::AluOp, int> slots, loop_slots, bundles_with;
  std::map<isa::CfOp, int> cf_ops;
  int loop_bundles = 0;
};

}  // namespace vliw5::il
