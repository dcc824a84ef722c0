#include "analysis/debug/stop.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "analysis/code/listing.hpp"
#include "support/errors.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"

namespace vliw5::analysis {

void ProgramText::read_source(const Kernel& loaded) {
  source = kernel_source_lines(loaded);
  optimised = loaded.source().packing != il::Packing::unoptimised;
  steps.reset();
  symbols = {};
  try {
    const std::optional<isa::Program> again = compile_with_symbols(loaded.source(), loaded.config().target(), symbols);
    if (again && again->code == loaded.program().code) steps = isa::decode(*again);
  } catch (const InputError&) {  // Following the variables took the kernel past a limit of the compiler's.
  }
  if (steps) return;
  // The names stay, so that each can be called optimised away.
  symbols.info = {};
}

int Position::chosen_lane() const {
  return lane.value_or(std::countr_zero(lanes() ? lanes() : wavefront->covered | 1));
}

std::vector<uint32_t> lines_at(const isa::Code& code, uint32_t address, std::optional<uint32_t> bundle) {
  const isa::CfInstruction& cf = code.cf[address];
  std::vector<uint32_t> lines;
  const auto add = [&](uint32_t line) {
    if (line != 0 && std::ranges::count(lines, line) == 0) lines.push_back(line);
  };
  if (bundle.value_or(0) == 0) add(cf.line);
  for (const isa::FetchInstruction& fetch : cf.fetches) add(fetch.line);
  for (int slot = 0; bundle && slot < isa::max_slots; ++slot)
    if (const auto& alu = cf.bundles[*bundle].slots[slot]) add(alu->line);
  std::ranges::sort(lines);
  return lines;
}

std::vector<uint32_t> statements_at(const ProgramText& program, const Position& at) {
  using enum isa::CfOp;
  if (at.ended) return {};
  const isa::CfOp op = program.kernel->code.cf[at.cf].op;
  if (program.steps && (op == JUMP || op == ELSE || op == POP || op == LOOP_END)) return {};
  return lines_at(program.kernel->code, at.cf, at.bundle);
}

uint32_t step_at(const ProgramText& program, const Position& at, uint32_t line) {
  if (!program.steps) return 0;
  const std::vector<uint32_t>& lines = program.symbols.info.lines;
  if (!at.ended)
    for (const uint32_t step : lines_at(*program.steps, at.cf, at.bundle))
      if (line == 0 || lines[step] == line) return step;
  return static_cast<uint32_t>(lines.size() - 1);
}

ThreadId parse_thread(const std::string& text, const exec::Geometry& geometry) {
  const std::vector<std::string_view> parts = split(text, ",");
  ThreadId thread{};
  if (parts.size() > thread.size()) throw InputError("a thread is X, or X,Y, or X,Y,Z");
  for (size_t axis = 0; axis < parts.size(); ++axis) {
    const uint32_t first = axis < geometry.origin.size() ? geometry.origin[axis] : 0;
    thread[axis] = in_context(fmt::format("the thread's {}", "xyz"[axis]), [&] {
      return static_cast<uint32_t>(parse_count(parts[axis], first, first + geometry.grid[axis] - 1));
    });
  }
  return thread;
}

std::string thread_text(const exec::Geometry& geometry, const exec::Wavefront& wavefront, int lane) {
  const ThreadId thread = wavefront.positions.of_lane(lane);
  const size_t axes = geometry.grid[2] > 1 ? 3 : geometry.grid[1] > 1 ? 2 : 1;
  return fmt::format("{}", fmt::join(std::span(thread).first(axes), ","));
}

std::optional<int> lane_of(const exec::Wavefront& wavefront, ThreadId thread) {
  for (int lane = 0; lane < isa::wavefront_lanes; ++lane)
    if ((wavefront.covered >> lane & 1) && thread == wavefront.positions.of_lane(lane)) return lane;
  return std::nullopt;
}

}  // namespace vliw5::analysis
