#pragma once

#include <vector>

#include "isa/code.hpp"
#include "sim/exec/alu/micro_op.hpp"
#include "sim/exec/lower/tally.hpp"
#include "sim/issue/schedule.hpp"

// A program's ALU clauses as micro-ops.
namespace vliw5::exec {

// What a micro-op that touches the machine's state knows of its instruction.
struct Site {
  uint32_t bundle = 0;  // Within the clause.
  uint32_t pass = 0;    // Within the segment.
  isa::AluInstruction instruction;
  isa::Source operand;  // The source, or the destination register, that it deals with.
  isa::KcacheWindow window;
  uint32_t literal = 0;
  int slots = 1;  // Of the ALU, that the operation fills.
};

// One entry of Area::constants.
struct Constant {
  static constexpr int literal = -1, constant_file = -2;
  int buffer = literal;
  uint32_t value = 0;  // A literal's bits; otherwise the index of a dword.
  bool abs = false, neg = false;
  uint32_t line = 0;
};

// A clause, or its part up to a barrier.
struct Segment {
  std::vector<MicroOp> ops;
  std::vector<uint32_t> written;  // In Area::gprs. Inactive lanes get these back.
  bool in_usual_mode = false;     // Of rounding and denormals, throughout.
  bool ends_at_barrier = false;
  uint32_t barrier_line = 0;

  uint32_t first_bundle = 0, bundles = 0;
  uint32_t flops_sp = 0, flops_dp = 0;  // For each lane.
  Tally tally;
  issue::Schedule schedule;
  // Only when stepping: where each bundle's micro-ops end, and where it finds PV, PS and the clause temporaries.
  std::vector<uint32_t> bundle_ends;
  std::vector<std::array<LanesRef, isa::max_slots>> previous;
  std::vector<std::vector<LanesRef>> clause_temporaries;  // Four channels each, from R127 down; nowhere if unwritten.
};

struct Clause {
  uint32_t first_segment = 0, segments = 0;
  bool keeps_temporaries = false;    // Across a barrier, so each wavefront needs its own.
  bool looks_outside = false;        // At the LDS, shared registers, a barrier, the clock or the hardware's ids.
  bool looks_outside_group = false;  // At shared registers, the clock or the hardware's ids.
};

struct LoweringOptions {
  int gprs = 1;
  bool stepping = false;  // Keep every result, dead or not.
  bool checking = false;
  bool operator==(const LoweringOptions&) const = default;
};

struct Lowered {
  LoweringOptions options;
  std::vector<Clause> clauses;  // By CF address.
  std::vector<Segment> segments;
  std::vector<Site> sites;
  std::vector<Constant> constants;
  uint32_t temporaries = 0;
  uint32_t control_word = 0;  // At the start of every segment.
};

Lowered lower(const isa::Code& code, const isa::Metadata& metadata, const config::Config& config,
              LoweringOptions options);

}  // namespace vliw5::exec
