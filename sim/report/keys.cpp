// Every result key is one row here. JSON, Python, the text summary, `vliw5 counters` and the docs all read the rows.
#include "sim/report/keys.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "isa/opcodes.hpp"
#include "sim/config/chips.hpp"
#include "sim/config/registry.hpp"
#include "sim/cost/area.hpp"
#include "sim/cost/energy.hpp"
#include "sim/events/bottleneck.hpp"
#include "sim/issue/machine.hpp"
#include "sim/report/measurement.hpp"
#include "sim/report/read_back.hpp"
#include "sim/report/version.hpp"
#include "support/arithmetic.hpp"

namespace vliw5::report {
namespace {

using Run = const Measurement&;

// Writes a row's value. A row whose key ends in '*' writes a whole record.
class Sink {
 public:
  Sink(Record& record, const std::string& key) : record_(record), key_(key) {}
  void operator()(std::integral auto count) const { record_.add(key_, static_cast<int64_t>(count)); }
  void operator()(bool flag) const { record_.add(key_, flag); }
  void operator()(double real) const { record_.add(key_, real); }
  void operator()(std::string_view text) const { record_.add(key_, std::string(text)); }
  void operator()(const char* text) const { record_.add(key_, text); }
  void operator()(const std::vector<std::string>& list) const { record_.add(key_, list); }
  void operator()(const Record& part) const { record_.add_all(key_.substr(0, key_.rfind('.')), part); }

 private:
  Record& record_;
  const std::string& key_;
};

struct Formula {
  std::function<void(Run, const Sink&)> write;
  std::function<void(Measurement&, const Record&, const std::string& key)> read;  // May be empty.
};

struct Key {
  std::string key;
  std::string_view unit;
  std::string meaning;
  bool timed;
  Formula formula;
};

// A formula that only names a member also reads it back, so a new count needs no more than its row.
#define FORMULA(expression)                                                                     \
  Formula {                                                                                     \
    [=](Run run [[maybe_unused]], const Sink& sink) { sink(expression); },                      \
        [=]([[maybe_unused]] Measurement& run, const Record& stats, const std::string& key) {   \
          if constexpr (is_member<decltype((expression))>) read_member(expression, stats, key); \
        }                                                                                       \
  }
#define FORMULA_IF(condition, expression) \
  Formula {                               \
    [=](Run run, const Sink& sink) {      \
      if (condition) sink(expression);    \
    }                                     \
  }

constexpr bool timed = true, always = false;

double seconds(Run run) { return run.counters->cycles / (run.config.clock.engine_mhz * 1e6); }
double giga_per_second(Run run, uint64_t count) { return ratio(count / 1e9, seconds(run)); }

double end_to_end_seconds(Run run) {
  const auto& launch = run.config.launch;
  return seconds(run) + run.launches * launch.overhead_us / 1e6 + run.transfer_bytes / (launch.transfer_gb_per_s * 1e9);
}

// The rate of as many multiply-adds as the opcode table and the issue rule let one pass hold.
double peak_gflops(const config::Config& config, std::initializer_list<isa::AluOp> multiply_adds) {
  const isa::Target target = config.target();
  for (const isa::AluOp op : multiply_adds) {
    if (!isa::available(op, target)) continue;
    const double flops_per_pass = issue::ops_per_pass(op, config) * isa::info(op).flops;
    return flops_per_pass * config.simd.units * config.simd.count * config.clock.engine_mhz / 1e3;
  }
  return 0;
}

uint64_t slot_passes(Run run, size_t slot) {
  return std::accumulate(run.work.slot_passes[slot].begin(), run.work.slot_passes[slot].end(), uint64_t{0});
}

uint64_t filled_slots(Run run) {
  uint64_t filled = 0;
  for (size_t slot = 0; slot < run.work.slot_passes.size(); ++slot) filled += slot_passes(run, slot);
  return filled;
}

// A pass that also uses a dedicated pipe for doubles has no key of its own.
uint64_t passes_filling(Run run, int slots) {
  const auto& passes = run.work.passes_filling;
  if (slots == 0) return run.work.passes - std::accumulate(passes.begin(), passes.end(), uint64_t{0});
  return passes[slots - 1] + (slots == isa::max_slots ? passes[slots] : 0);
}

double busy(Run run) {
  return ratio(run.counters->simd_cycles.alu, 1.0 * run.counters->cycles * run.config.simd.count);
}
double packing(Run run) { return ratio(filled_slots(run), 1.0 * run.work.passes * issue::slot_count(run.config)); }
double active_lanes(Run run) {
  return ratio(run.work.active_slot_lanes, 1.0 * filled_slots(run) * run.config.simd.lanes);
}
double hit_rate(const auto& cache) { return ratio(cache.hits, cache.hits + cache.merges + cache.misses); }
events::Load limit(Run run) { return events::bottleneck(*run.counters, run.config); }

cost::Parts energy(Run run) { return cost::joules(run.config, run.work, *run.counters); }

Record load_record(Run run) {
  Record record;
  for (const events::Load& load : events::loads(*run.counters, run.config))
    record.add(std::string(load.resource), load.share);
  return record;
}

Record policy_record(Run run) {
  Record record;
  for (const auto& [key, count] : run.counters->policy) record.add(key, static_cast<int64_t>(count));
  return record;
}

bool has_unit(const config::Config& config, std::string_view key) {
  const std::pair<std::string_view, int> sizes[] = {{"l1.", config.l1.kib},
                                                    {"l2.", config.l2.kib},
                                                    {"lds.", config.lds.kib},
                                                    {"gds.", config.gds.kib},
                                                    {"vertex.", config.vertex.kib}};
  return std::ranges::none_of(sizes,
                              [key](const auto& unit) { return key.starts_with(unit.first) && unit.second == 0; });
}

// clang-format off
std::vector<Key> headline_keys() {
  using isa::AluOp;
  return {
    {"format_version", "", "The version of this layout", always, FORMULA(format_version)},
    {"verified", "", "Built-in workloads: the output matched the host reference", always,
     FORMULA_IF(run.workload && run.fault.empty() && (run.was_executed() || !run.workload->mismatch.empty()), run.workload->mismatch.empty())},
    {"fault", "", "Only if the program faulted, hung or passed its cycle limit: the message", always,
     FORMULA_IF(!run.fault.empty(), run.fault)},
    {"faulted_launches", "launches", "With it: how many launches were cut short. The message is the first one's", always,
     FORMULA_IF(run.faulted_launches > 0, run.faulted_launches)},
    {"findings", "", "With --check: reads of what was never written, LDS races, and the first clamped or incoherent read of a texture", always,
     FORMULA_IF(run.findings, *run.findings)},
    {"launches", "launches", "Launches that the figures add up", always, FORMULA(run.launches)},
    {"cycles", "cycles", "Simulated engine cycles", timed, FORMULA(run.counters->cycles)},
    {"sampling.share", "share", "With --sample: the work that was timed. Below 1, all that needs timing is an estimate", timed,
     FORMULA_IF(run.sampling, run.sampling->share)},
    {"sampling.error", "share", "With it: half the width of a 95% interval on cycles, as a share of them", timed,
     FORMULA_IF(run.sampling, run.sampling->error)},
    {"sampling.executed", "", "With it: all the work ran. If not, its counts are estimates too, and there are no outputs", timed,
     FORMULA_IF(run.sampling, run.sampling->executed)},
    {"sampling.why_in_full", "", "With it, if the share is 1: why nothing was estimated", timed,
     FORMULA_IF(run.sampling && !run.sampling->why_whole.empty(), run.sampling->why_whole)},
    {"seconds", "s", "Simulated time: cycles / clock.engine_mhz", timed, FORMULA(seconds(run))},
    {"end_to_end_seconds", "s", "seconds + launches x launch.overhead_us + transfer_bytes / launch.transfer_gb_per_s",
     timed, FORMULA(end_to_end_seconds(run))},
    {"transfer_bytes", "bytes", "Inputs that were not on the device yet, and outputs that do not stay there", always,
     FORMULA(run.transfer_bytes)},
    {"flops.sp", "flops", "32-bit operations of active lanes: a multiply-add is 2; add, multiply and transcendentals 1",
     always, FORMULA(run.work.flops_sp)},
    {"flops.dp", "flops", "The same for 64 bits, once for all of an operation's slots", always,
     FORMULA(run.work.flops_dp)},
    {"gflops.sp", "GFLOPS", "flops.sp / seconds", timed, FORMULA(giga_per_second(run, run.work.flops_sp))},
    {"gflops.dp", "GFLOPS", "flops.dp / seconds", timed, FORMULA(giga_per_second(run, run.work.flops_dp))},
    {"peak_gflops.sp", "GFLOPS", "With every bundle full of 32-bit multiply-adds", always,
     FORMULA(peak_gflops(run.config, {AluOp::MULADD}))},
    {"peak_gflops.dp", "GFLOPS", "With every bundle full of 64-bit multiply-adds; 0 without doubles", always,
     FORMULA(peak_gflops(run.config, {AluOp::MULADD_64, AluOp::FMA_64}))},
    {"bottleneck", "", "The busiest of load.*, or latency if none is near saturation", timed,
     FORMULA(limit(run).resource)},
    {"bottleneck_parameter", "", "The setting that gives the bottleneck its rate", timed,
     FORMULA(limit(run).parameter)},
    {"load.*", "share", "How busy alu, texture, l1, l2, dram, export, lds and host_link were", timed, FORMULA(load_record(run))},
    {"alu.bundles", "bundles", "Bundles issued, summed over all wavefronts", always, FORMULA(run.work.bundles)},
    {"alu.passes", "passes", "Turns on the ALU: the bundles, as the issue rule and waterfalling make them", always,
     FORMULA(run.work.passes)},
    {"alu.utilization", "share", "All slots, lanes and cycles that did work: busy x packing x active_lanes", timed,
     FORMULA(busy(run) * packing(run) * active_lanes(run))},
    {"alu.busy", "share", "SIMD cycles that issue", timed, FORMULA(busy(run))},
    {"alu.packing", "share", "Slots of a pass that are filled; MULADD_64 fills four and a NOP none", always,
     FORMULA(packing(run))},
    {"alu.active_lanes", "share", "Lanes of filled slots that are not masked", always, FORMULA(active_lanes(run))},
  };
}

std::vector<Key> launch_keys() {
  return {
    {"kernel.name", "", "Of the kernel or its file. With several launches, the one with most bundles", always,
     FORMULA(run.main.kernel)},
    {"kernel.gprs", "registers", "128-bit registers for each thread", always, FORMULA(run.main.gprs)},
    {"kernel.stack_entries", "entries", "Control-flow stack of each wavefront", always,
     FORMULA(run.main.stack_entries)},
    {"kernel.lds_bytes", "bytes", "LDS of each group", always, FORMULA(run.main.lds_bytes)},
    {"occupancy.wavefronts", "wavefronts", "How many one SIMD can hold", always, FORMULA(run.main.resident_wavefronts)},
    {"occupancy.groups", "groups", "The same in groups; in pixel mode a wavefront is a group", always,
     FORMULA(run.main.resident_groups)},
    {"occupancy.limit", "", "What caps them: registers, wavefronts, lds, groups or stack", always,
     FORMULA(run.main.occupancy_limit)},
    {"work.wavefronts", "wavefronts", "Launched", always, FORMULA(run.work.wavefronts)},
    {"work.threads", "threads", "Launched", always, FORMULA(run.work.threads)},
    {"work.surviving_pixels", "threads", "Threads that no KILL removed", always, FORMULA(run.work.surviving_pixels)},
    {"work.cf_instructions", "instructions", "Control flow, clauses included; once for each wavefront, as are the next six",
     always, FORMULA(run.work.cf_instructions)},
    {"work.alu_clauses", "clauses", "ALU clauses", always, FORMULA(run.work.alu_clauses)},
    {"work.fetch_clauses", "clauses", "Fetch clauses", always, FORMULA(run.work.fetch_clauses)},
    {"work.fetches", "instructions", "Texture, vertex and memory reads", always, FORMULA(run.work.fetches)},
    {"work.exports", "instructions", "Pixel exports and memory writes", always, FORMULA(run.work.exports)},
    {"work.lds_ops", "instructions", "LDS operations", always, FORMULA(run.work.lds_ops)},
    {"work.gds_ops", "instructions", "GDS operations", always, FORMULA(run.work.gds_ops)},
    {"work.bytes_read", "bytes", "Read by active lanes, LDS aside", always, FORMULA(run.work.bytes_read)},
    {"work.bytes_written", "bytes", "Written by active lanes, LDS aside", always, FORMULA(run.work.bytes_written)},
    {"work.gb_per_s", "GB/s", "Both of those / seconds", timed,
     FORMULA(giga_per_second(run, run.work.bytes_read + run.work.bytes_written))},
    {"work.out_of_range", "accesses", "Lane accesses past a limit, where the hardware defines the result", always,
     FORMULA(run.work.out_of_range)},
    {"work.samples", "accesses", "Lane samples of textures", always, FORMULA(run.work.samples)},
    {"work.clamped_samples", "accesses", "Those that lay outside the texture, and were clamped to its edge", always,
     FORMULA(run.work.clamped_samples)},
    {"work.written_textures", "textures", "Textures that share memory with what the same launch writes", always,
     FORMULA(run.work.written_textures)},
    {"l1.hit_rate", "share", "hits / (hits + merges + misses); 0 with no requests", timed,
     FORMULA_IF(has_unit(run.config, "l1."), hit_rate(run.counters->l1))},
    {"l2.hit_rate", "share", "hits / (hits + merges + misses); 0 with no requests", timed,
     FORMULA_IF(has_unit(run.config, "l2."), hit_rate(run.counters->l2))},
    {"dram.gb_per_s", "GB/s", "Bytes read and written / seconds", timed,
     FORMULA(giga_per_second(run, run.counters->dram.bytes_read + run.counters->dram.bytes_written))},
    {"dram.peak_gb_per_s", "GB/s", "With every channel's bus always busy", timed,
     FORMULA(run.config.peak_dram_gb_per_s())},
  };
}

std::vector<Key> cost_keys() {
  return {
    {"registers.reads", "accesses", "32-bit words that the ALU read, once for a wavefront; a bundle's slots share a read of one word",
     always, FORMULA(run.work.register_reads)},
    {"registers.writes", "accesses", "32-bit words that the ALU wrote, once for a wavefront", always,
     FORMULA(run.work.register_writes)},
    {"registers.forwarded", "accesses", "Operands that came from PV or PS instead, once for a wavefront", always,
     FORMULA(run.work.forwarded_operands)},
    {"area.mm2", "mm2", "Estimated size of the configured chip", always,
     FORMULA(cost::square_millimetres(run.config).total())},
    {"area.transistors", "transistors", "Its estimated transistors", always,
     FORMULA(cost::transistors(run.config).total())},
    {"area.parts.*", "mm2", "area.mm2, by part", always, FORMULA(cost::square_millimetres(run.config).record())},
    {"area.transistor_parts.*", "transistors", "area.transistors, by part", always,
     FORMULA(cost::transistors(run.config).record())},
    {"mm2_seconds", "mm2 s", "area.mm2 x seconds: the less it is, the more speed for each mm2", timed,
     FORMULA(cost::square_millimetres(run.config).total() * seconds(run))},
    {"energy.joules", "J", "Unvalidated estimate of the board's energy over the run", timed, FORMULA(energy(run).total())},
    {"energy.basis", "", "Always unvalidated: no measurement of a kernel's power is known for these cards", timed,
     FORMULA("unvalidated")},
    {"energy.parts.*", "J", "Unvalidated: energy.joules, by part", timed, FORMULA(energy(run).record())},
    {"power.watts", "W", "Unvalidated: energy.joules / seconds", timed, FORMULA(ratio(energy(run).total(), seconds(run)))},
  };
}

std::vector<Key> provenance_keys() {
  return {
    {"policy.*", "", "The chosen policies' own counters", timed, FORMULA(policy_record(run))},
    {"config.*", "", "The resolved parameters", always, FORMULA(config::to_record(run.config))},
    {"provenance.version", "", "Of the product", always, FORMULA(product_version())},
    {"provenance.commit", "", "That it was built from", always, FORMULA(product_commit())},
    {"provenance.workload", "", "A built-in workload's name", always, FORMULA_IF(run.workload, run.workload->name)},
    {"provenance.size", "", "Its size", always, FORMULA_IF(run.workload, run.workload->size)},
    {"provenance.seed", "", "Of a workload's inputs; for other kernels, cache.seed", always,
     FORMULA(run.seed.value_or(run.config.cache.seed))},
    {"provenance.code_hash", "", "XXH128 of the machine code", always, FORMULA(run.code_hash)},
    {"provenance.inputs_hash", "", "XXH128 over the names, shapes and hashes of the inputs", always,
     FORMULA(run.inputs_hash)},
    {"provenance.launch.*", "", "Mode, domain or grid and group, and samplers", always, FORMULA(run.main.launch)},
    {"provenance.buffers.*", "", "Under each name: its array, the XXH128 of its bytes, and its device address", always,
     FORMULA(run.main.buffers)},
    {"host.seconds", "s", "Wall time of the simulation alone. Only host.* differs between runs", always,
     FORMULA(run.host_seconds)},
    {"host.threads", "threads", "That shared the work; of several launches, the most", always,
     FORMULA(run.host_threads)},
    {"host.bundles_per_second", "bundles/s", "alu.bundles / host.seconds", always,
     FORMULA(ratio(run.work.bundles, run.host_seconds))},
  };
}
// clang-format on

std::vector<Key> slot_keys() {
  std::vector<Key> keys;
  for (size_t slot = 0; slot < slot_names.size(); ++slot)
    keys.push_back({fmt::format("alu.slots.{}", slot_names[slot]), "share",
                    fmt::format("Passes that use slot {}", slot_names[slot]), always,
                    FORMULA(ratio(slot_passes(run, slot), run.work.passes))});
  for (size_t slot = 0; slot < slot_names.size(); ++slot)
    for (size_t kind = 0; kind < kind_names.size(); ++kind)
      keys.push_back({fmt::format("alu.mix.{}.{}", slot_names[slot], kind_names[kind]), "share",
                      fmt::format("The part of alu.slots.{} that is {}", slot_names[slot], kind_names[kind]), always,
                      FORMULA(ratio(run.work.slot_passes[slot][kind], run.work.passes))});
  for (int slots = 0; slots <= isa::max_slots; ++slots)
    keys.push_back({fmt::format("alu.filled.{}", slots), "share",
                    slots == 0 ? "Passes that fill no slot: NOPs, and the repeats of a waterfall"
                               : fmt::format("Passes that fill {} of the slots", slots),
                    always, FORMULA(ratio(passes_filling(run, slots), run.work.passes))});
  return keys;
}

std::vector<Key> operation_keys() {
  std::vector<Key> keys;
  for (size_t kind = 0; kind < kind_names.size(); ++kind)
    keys.push_back({fmt::format("work.operations.{}", kind_names[kind]), "operations",
                    "Of active lanes, once for all of an operation's slots; a dot product has one in each", always,
                    FORMULA(run.work.lane_operations[kind])});
  return keys;
}

std::vector<Key> counter_keys() {
  std::vector<Key> keys;
  for (const events::CounterInfo& counter : events::counter_table())
    keys.push_back({std::string(counter.key), counter.unit, std::string(counter.meaning), timed,
                    FORMULA_IF(has_unit(run.config, counter.key), counter.get(*run.counters))});
  return keys;
}

const std::vector<Key>& keys() {
  static const std::vector<Key> all = [] {
    std::vector<Key> rows;
    for (const auto part :
         {headline_keys, slot_keys, launch_keys, operation_keys, counter_keys, cost_keys, provenance_keys})
      for (Key& key : part()) rows.push_back(std::move(key));
    return rows;
  }();
  return all;
}

}  // namespace

Record Measurement::stats() const {
  Record record;
  for (const Key& key : keys())
    if (counters || !key.timed) key.formula.write(*this, Sink(record, key.key));
  return record;
}

Measurement Measurement::from_stats(const Record& stats, const config::Config& chip) {
  Measurement run{.config = chip};
  if (stats.find("cycles")) run.counters.emplace();
  for (const Key& key : keys())
    if (key.formula.read && (run.counters || !key.timed)) key.formula.read(run, stats, key.key);
  read_other_keys(run, stats);
  return run;
}

Table key_table() {
  Table table;
  for (const Key& key : keys()) {
    Record& row = table.emplace_back();
    row.add("key", key.key);
    row.add("unit", std::string(key.unit));
    row.add("timed", key.timed);
    row.add("meaning", key.meaning);
  }
  for (const auto& plugin : config::known_plugins()) {
    if (plugin->built_in()) continue;  // "policy.*" stands for those.
    for (const config::DeclaredCounter& counter : plugin->counters)
      table.push_back(
          {{"key", "policy." + counter.key}, {"unit", counter.unit}, {"timed", true}, {"meaning", counter.meaning}});
  }
  return table;
}

}  // namespace vliw5::report
