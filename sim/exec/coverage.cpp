#include "sim/exec/coverage.hpp"

#include <algorithm>

#include "isa/opcode_table.hpp"
#include "sim/config/chips.hpp"
#include "sim/exec/lower/bundle.hpp"

namespace vliw5::exec {

using isa::CfOp;
using isa::FetchOp;

bool can_run(CfOp op) {
  constexpr std::array missing = {CfOp::JUMPTABLE,     CfOp::GLOBAL_WAVE_SYNC,    CfOp::HALT,
                                  CfOp::INTERRUPT,     CfOp::INTERRUPT_AND_SLEEP, CfOp::SET_PRIORITY,
                                  CfOp::MEM_REDUCTION, CfOp::MEM_EXPORT_COMBINED, CfOp::MEM_RAT_COMBINED_CACHELESS};
  return !info(op).has(isa::flag::vertex_only) && std::ranges::count(missing, op) == 0;
}

bool can_run(FetchOp op) {
  constexpr std::array missing = {FetchOp::SEMANTIC, FetchOp::PASS, FetchOp::MEM_RD_REDUC,
                                  FetchOp::GDS_ATOMIC_ORDERED_ALLOC_RET};
  return !info(op).has(isa::flag::vertex_only) && std::ranges::count(missing, op) == 0;
}

bool can_run(isa::AluOp op, const config::Config& config) { return can_lower(op, config); }

std::string opcode_page() {
  const config::Config& config = config::built_in_chip(config::default_chip);
  return "# Opcodes\n\n"
         "`vliw5 opcodes` prints this page. Every opcode assembles and disassembles. A program with one that does not\n"
         "run is refused at load, and a test fails unless each one that runs has been run and checked.\n" +
         isa::opcode_tables({[](CfOp op) { return can_run(op); }, [&](isa::AluOp op) { return can_run(op, config); },
                             [](FetchOp op) { return can_run(op); }, [](isa::RatOp) { return true; }});
}

}  // namespace vliw5::exec
