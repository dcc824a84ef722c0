//              dispatch        texture, vertex                  l2              dram
//  dispatcher ---------- SIMD ----------------- texture unit ------- L2 slice ------+-- DRAM channel
//                          |   exports                          write               +-- host link
//                          +------------------- export unit -------- write path ----+
//                          |   instructions                                         |
//                          +------------------- instruction cache ------------------+
//                          |   gds
//                          +------------------- GDS
#include "sim/timing/wiring.hpp"

#include <fmt/format.h>

#include "sim/exec/inspection.hpp"
#include "sim/timing/occupancy.hpp"
#include "support/errors.hpp"

namespace vliw5::timing {
namespace {

GroupSupply supply_of(const exec::Executor& executor, const config::Config& config) {
  const exec::Demand& demand = executor.demand();
  GroupSupply supply{
      executor.group_count(), {executor.group_count(), 1, 1}, demand.wavefronts, occupancy(demand, config).groups};
  const auto& [grid, group, origin] = exec::Inspection(executor).geometry();
  for (size_t axis = 0; demand.compute && axis < grid.size(); ++axis)
    supply.extent[axis] = divide_up<uint64_t>(grid[axis], group[axis]);
  return supply;
}

}  // namespace

Links::Links(const RunContext& context) {
  const config::Config& config = context.config;
  // A SIMD takes a clause switch to act on any response.
  const auto from_simd = [&](int round_trip) { return Latency::round_trip(round_trip, config.simd.clause_latency); };
  dispatch.latency = {.out = 0, .back = 1};
  texture.latency = vertex.latency = from_simd(config.l1.latency);
  exports.latency = from_simd(config.exports.latency);
  gds.latency = from_simd(config.gds.latency);
  instructions.latency =
      Latency::round_trip(std::max(config.simd.clause_latency, 2));  // A hit hides in a clause switch.
  l2.latency = write.latency = Latency::round_trip(config.l2.latency);
  dram.latency = Latency::round_trip(config.dram.latency);

  // A SIMD's own LDS comes before these.
  gds.precedence = 1;
  exports.precedence = 2;
  vertex.precedence = 3;
  texture.precedence = 4;
  instructions.precedence = 5;

  const AddressDecoder& addresses = context.addresses;
  dispatch.route = [](const GroupRequest& request) { return request.simd; };
  l2.route = [&](const LineRead& request) { return addresses.slice(request.line); };
  write.route = [&](const LineWrite& request) { return addresses.locate(request.line).channel; };
  dram.route = [&](const DramRequest& request) { return addresses.home(request.line); };
}

ShaderArray::ShaderArray(Stage& stage, const RunContext& context, exec::Executor& executor, Links& links)
    : supply(supply_of(executor, context.config)),
      execution{executor, CodeLayout(executor, context), StepRecorder(context.config), !context.strict_order()},
      dispatcher(stage, context, supply) {
  const config::Config& config = context.config;
  if (context.strict_order()) stage.limit_lookahead(1);
  links.dispatch.requesters.push_back(dispatcher.simds.end());
  // The dispatcher was made first, so it acts first within a cycle, and its link needs no latency.
  for (int index = 0; index < config.simd.count; ++index) {
    Simd& simd = simds.emplace_back(stage, context, execution, index, supply).simd;
    AccessRouter& memory = simd.memory;
    links.dispatch.responders.push_back(simd.dispatcher.end());
    links.texture.requesters.push_back({&memory.texture, &memory.responses, config.texture.shared ? 0 : index});
    links.vertex.requesters.push_back({&memory.vertex, &memory.responses, 0});
    links.exports.requesters.push_back({&memory.exports, &memory.responses, index % config.simd.engines});
    links.gds.requesters.push_back({&memory.gds, &memory.responses, 0});
    if (!execution.code.fits())
      links.instructions.requesters.push_back({&memory.instructions, &memory.responses, index % config.simd.engines});
  }
}

WiredChip::WiredChip(const RunContext& context, exec::Executor& executor, CacheContents& caches, Links latencies,
                     std::vector<Insertion> cuts)
    : links(std::move(latencies)), shaders(stages.shader, context, executor, links) {
  add_read_path(context, caches);
  add_write_path(context, caches);
  if (!shaders.execution.code.fits()) add_instruction_caches(context);
  if (context.config.gds.kib > 0) links.gds.responders.push_back(gds_.emplace(stages.gds).simds.end());
  for (int channel = 0; channel < context.config.dram.channels; ++channel)
    links.dram.responders.push_back(channels_.emplace_back(stages.dram, context, channel).clients.end());
  if (context.addresses.any_remote())
    links.dram.responders.push_back(host_link_.emplace(stages.dram, context.config).clients.end());
  add_insertions(context, std::move(cuts));
  links.for_each([](std::string_view /*name*/, auto& link) { link.connect(); });
}

void WiredChip::add_read_path(const RunContext& context, CacheContents& caches) {
  const bool reports_accesses = shaders.simds.front().simd.memory.reports_accesses;
  for (int index = 0; index < std::ssize(caches.l1); ++index) {
    TextureUnit& unit = texture_units_.emplace_back(stages.texture, context, index, caches.l1[index], reports_accesses);
    const bool is_vertex_cache = index == context.config.texture_units();
    (is_vertex_cache ? links.vertex : links.texture).responders.push_back(unit.simds.end());
    links.l2.requesters.push_back(unit.memory.end());
  }
  for (int index = 0; index < std::ssize(caches.l2); ++index) {
    L2Slice& slice = slices_.emplace_back(stages.l2, context, index, caches.l2[index]);
    links.l2.responders.push_back(slice.l1s.end());
    links.dram.requesters.push_back(slice.memory.end());
  }
}

void WiredChip::add_write_path(const RunContext& context, CacheContents& caches) {
  for (int engine = 0; engine < context.config.simd.engines; ++engine) {
    ExportUnit& unit = export_units_.emplace_back(stages.exports, context, engine);
    links.exports.responders.push_back(unit.simds.end());
    links.write.requesters.push_back(unit.memory.end());
  }
  for (int channel = 0; channel < context.config.dram.channels; ++channel) {
    WritePath& path = write_paths_.emplace_back(stages.writes, context, channel, caches);
    links.write.responders.push_back(path.export_units.end());
    links.dram.requesters.push_back(path.memory.end());
  }
}

void WiredChip::add_instruction_caches(const RunContext& context) {
  for (int engine = 0; engine < context.config.simd.engines; ++engine) {
    InstructionCache& cache =
        instruction_caches_.emplace_back(stages.icache, context, engine, shaders.execution.code.first_line());
    links.instructions.responders.push_back(cache.simds.end());
    links.dram.requesters.push_back(cache.memory.end());
  }
}

// Of two at one end of a link, the first is nearer to that end.
void WiredChip::add_insertions(const RunContext& context, std::vector<Insertion> insertions) {
  for (const config::ActiveMechanism& active : config::active_mechanisms(context.config, LinkBlock::kind))
    insertions.push_back({active});
  shaders.dispatcher.announces_end = true;
  stages.cuts.open_to_outside();
  for (const Insertion& insertion : insertions) {
    const std::string_view wanted = insertion.traits().link;
    in_context(fmt::format("the block '{}'", insertion.source.mechanism->name), [&] {
      check_link_name(context.config, wanted);
      if (insertion.traits().distance < 1) throw InputError("its distance must be at least 1");
    });
    links.for_each([&](std::string_view name, auto& link) {
      if (name == wanted) insert(link, insertion, insertion.cut ? stages.cuts : stages.plugins, context, inserted);
    });
    if (wanted == "dispatch") shaders.dispatcher.announces_end = false;
  }
}

void check_link_name(const config::Config& config, std::string_view name) {
  std::vector<std::string_view> names = {"dispatch", "texture", "exports", "instructions", "l2", "write", "dram"};
  if (config.vertex.kib > 0) names.emplace_back("vertex");
  if (config.gds.kib > 0) names.emplace_back("gds");
  if (std::ranges::count(names, name) == 0)
    throw InputError(fmt::format("{} has no link '{}'; its links are {}", config.name, name, fmt::join(names, ", ")));
}

std::vector<std::string> block_names(const config::Config& config) {
  std::vector<std::string> names = {"dispatcher"};
  if (config.vertex.kib > 0) names.emplace_back("vertex");
  if (config.gds.kib > 0) names.emplace_back("gds");
  const std::pair<std::string_view, int> numbered[] = {
      {"simd", config.simd.count},     {"texture", config.texture_units()}, {"l2_slice", config.l2_slices()},
      {"export", config.simd.engines}, {"icache", config.simd.engines},     {"write_path", config.dram.channels},
      {"dram", config.dram.channels}};
  for (const auto& [kind, count] : numbered)
    for (int number = 0; number < count; ++number) names.push_back(block_name(kind, number));
  return names;
}

}  // namespace vliw5::timing
