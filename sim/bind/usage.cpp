#include "sim/bind/usage.hpp"

#include <tuple>
#include <utility>

#include "sim/bind/thread_paths.hpp"
#include "sim/bind/traced_thread.hpp"
#include "sim/exec/decoded.hpp"
#include "support/memo.hpp"

namespace vliw5::bind {
namespace {

// Past these, following a program would cost more than loading it.
constexpr size_t most_path_steps = 1 << 18, most_flow_size = 1 << 23;

// Where paths meet, each register gets a word that all of them feed. Returns whether this path is the first to come.
bool meet(TracedThread& thread, TracedThread::Registers& met) {
  const bool is_first = met.empty();
  for (auto& [gpr, words] : thread.registers) {
    Words& joined = met[gpr];
    for (int channel = 0; channel < isa::channels; ++channel) {
      if (is_first) joined[channel] = thread.flow.add();
      thread.flow.connect(std::exchange(words[channel], joined[channel]), joined[channel]);
    }
  }
  met.try_emplace(0);
  return is_first;
}

void trace_instruction(TracedThread& thread, const exec::DecodedKernel& kernel, uint32_t address) {
  const isa::CfInstruction& cf = kernel.code.cf[address];
  if (!cf.bundles.empty()) trace_alu_clause(thread, kernel.code, address, kernel.program.generation);
  for (const isa::FetchInstruction& fetch : cf.fetches) trace_fetch(thread, fetch, kernel.program.metadata);
  if (info(cf.op).format < isa::CfFormat::swizzled_export) return;
  for (int step = 0; step <= cf.out.burst_count; ++step) trace_export(thread, cf, step, kernel.program);
}

Usages trace_paths(const exec::DecodedKernel& kernel) {
  const std::vector<PathStep> steps = thread_paths(kernel.code, most_path_steps);
  if (steps.empty()) return {};
  TracedThread thread(kernel.code);
  std::map<uint32_t, TracedThread::Registers> meetings;
  std::vector<std::pair<uint32_t, TracedThread::Registers>> pending = {{0, thread.registers}};
  while (!pending.empty()) {
    if (thread.flow.size() > most_flow_size) return {};
    const uint32_t number = pending.back().first;
    const PathStep& step = steps[number];
    thread.registers = std::move(pending.back().second);
    pending.pop_back();
    if (step.entries > 1 && !meet(thread, meetings[number])) continue;
    if (step.address >= kernel.code.cf.size())
      thread.note_final_registers();
    else if (step.active)
      trace_instruction(thread, kernel, step.address);
    for (const uint32_t next : step.next) pending.emplace_back(next, thread.registers);
  }
  return thread.usages();
}

}  // namespace

std::shared_ptr<const Usages> find_usages(const exec::Kernel& kernel) {
  using Key = std::tuple<isa::Generation, std::vector<uint32_t>, std::map<int, isa::FetchBuffer>, isa::Resource>;
  static Memo<Key, std::shared_ptr<const Usages>> memo;
  const isa::Program& program = kernel.program();
  return memo.get({program.generation, program.code, program.metadata.fetch_buffers, program.metadata.global_space},
                  [&] { return std::make_shared<const Usages>(trace_paths(kernel.decoded())); });
}

}  // namespace vliw5::bind
