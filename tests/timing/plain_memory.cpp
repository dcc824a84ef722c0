#include "tests/timing/plain_memory.hpp"

#include <algorithm>
#include <deque>

#include "sim/timing/wiring.hpp"
#include "tests/timing/plain/export_unit.hpp"
#include "tests/timing/plain/instruction_cache.hpp"
#include "tests/timing/plain/texture_unit.hpp"

namespace vliw5::timing {
namespace {

// It is a block only so that its ports have an owner. Its stage never runs.
class PlainMemory : public Block {
 public:
  PlainMemory(Stage& stage, const config::Config& config, Links& links, const CodeLayout& code,
              const std::vector<LineRange>& remote)
      : Block(stage, "plain"), chip_{config, counters_, links}, memory_(chip_, remote) {
    const int l1s = config.texture_units() + (config.vertex.kib > 0 ? 1 : 0);
    for (int i = 0; i < l1s; ++i) {
      auto& responders = i < config.texture_units() ? links.texture.responders : links.vertex.responders;
      responders.push_back(texture_units_.emplace_back(chip_, *this, i, slices_).simds.end());
    }
    for (int i = 0; i < config.l2_slices(); ++i) slices_.emplace_back(chip_, memory_, l1s + i);
    for (int i = 0; i < config.dram.channels; ++i) write_paths_.emplace_back(chip_, memory_);
    for (int i = 0; i < config.simd.engines; ++i) {
      links.exports.responders.push_back(export_units_.emplace_back(chip_, *this, i, write_paths_).simds.end());
      if (code.fits()) continue;
      instruction_caches_.emplace_back(chip_, *this, i, memory_, code.first_line());
      links.instructions.responders.push_back(instruction_caches_.back().simds.end());
    }
  }

  void tick(Cycle now) {
    chip_.now = now;
    for (auto& due = chip_.events; !due.empty() && due.begin()->first.first == now; due.erase(due.begin())) {
      due.begin()->second();
      extend_launch_to(now);
    }
    for (auto& unit : texture_units_) unit.tick();
    for (auto& cache : instruction_caches_) cache.tick();
    for (auto& slice : slices_) slice.tick();
    for (auto& unit : export_units_) unit.tick();
    for (auto& path : write_paths_) path.tick();
    memory_.tick();
  }

  bool idle() const {
    return chip_.events.empty() && memory_.idle() && std::ranges::all_of(write_paths_, &plain::WritePath::idle);
  }

  std::string state() const override { return {}; }

 private:
  Cycle advance(Cycle /*now*/, Cycle /*horizon*/) override { return never; }

  plain::Chip chip_;
  plain::Memory memory_;
  std::deque<plain::L2Slice> slices_;
  std::deque<plain::WritePath> write_paths_;
  std::deque<plain::TextureUnit> texture_units_;
  std::deque<plain::ExportUnit> export_units_;
  std::deque<plain::InstructionCache> instruction_caches_;
};

}  // namespace

events::Counters run_on_plain_memory(exec::Executor& executor, const config::Config& config,
                                     const std::function<void(Links&)>& adjust, const std::vector<LineRange>& remote) {
  const RunContext context(config);
  Stage shader, unused;
  unused.open_to_outside();
  Links links(context);
  if (adjust) adjust(links);
  ShaderArray shaders(shader, context, executor, links);
  PlainMemory memory(unused, config, links, shaders.execution.code, remote);
  links.for_each([](std::string_view /*name*/, auto& link) { link.connect(); });
  shaders.dispatcher.wake_at(0);
  constexpr Cycle hung = 1000000;
  for (Cycle now = 0; now < hung && (!shaders.dispatcher.done() || !memory.idle()); ++now) {
    if (shader.due() == now) shader.activate(now);
    memory.tick(now);
  }
  events::Counters counters = unused.counters();
  counters.cycles = std::max(counters.cycles, shader.counters().cycles);
  return counters;
}

}  // namespace vliw5::timing
