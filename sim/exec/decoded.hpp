#pragma once

#include <atomic>
#include <string>

#include "sim/exec/kernel.hpp"
#include "sim/exec/lower/lowered.hpp"

namespace vliw5::exec {

// What went wrong when a kernel's launches ran on several host threads.
struct Past {
  std::atomic<bool> guessed_wrong, needed_one_thread;
  std::atomic<bool> checks_cost_too_much;  // In functional mode.
};

struct DecodedKernel {
  isa::Program program;
  isa::Code code;
  Needs needs;
  int scratch_vectors = 0;
  bool uses_lds = false;
  bool needs_whole_quads = false;  // For gradients: uncovered pixels of a quad run too, but are not valid.
  uint32_t lds_stride = 0;         // R700: the most dwords that a thread owns.
  int shared_gprs = 0;
  size_t most_accesses = 1;  // In one step.
  std::shared_ptr<const Lowered> lowered;
  mutable Past past;  // Only the host's time depends on it.

  // "CF 04 ALU, k.il:12"; `line` 0 means the CF instruction's own.
  std::string place(uint32_t cf_address, uint32_t line = 0) const;
};

// What is behind the buffer number of a vertex fetch.
isa::FetchBuffer fetch_buffer(const isa::Metadata& metadata, const isa::FetchInstruction& fetch, int number);

// Fills all but `lowered`. Throws one InputError that lists every instruction that cannot run.
void survey(DecodedKernel& kernel, const config::Config& config);

}  // namespace vliw5::exec
