// Each SIMD's slots, cycle by cycle, as a Value Change Dump (IEEE 1364-2005, 18.2).
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <queue>

#include "analysis/traces/traces.hpp"
#include "sim/issue/retiming.hpp"
#include "sim/report/keys.hpp"

namespace vliw5::analysis {
namespace {

using events::StepEvent;
using events::StepKind;

enum Signal : uint8_t { pipe_slot = isa::max_slots, doubles, bundles, wavefront, cf, resident, fetching, signals };
constexpr std::pair<std::string_view, int> declarations[signals] = {
    {"x", 1},    {"y", 1},       {"z", 1},          {"w", 1},   {"t", 1},         {"fp64_pipe", 1},
    {"fp64", 1}, {"bundles", 8}, {"wavefront", 32}, {"cf", 20}, {"resident", 16}, {"fetching", 32}};

constexpr int64_t floating = -1;
using Levels = std::array<int64_t, signals>;

struct Pass {
  uint8_t slots = 0, bundles = 0;
  bool doubles = false;
};

std::vector<Pass> passes_of(const exec::Segment& segment, const isa::CfInstruction& clause,
                            const config::Config& chip) {
  std::vector<Pass> passes(segment.schedule.passes);
  for (const uint32_t pass : segment.schedule.pass_of_bundle) ++passes[pass].bundles;
  const issue::Retiming retiming =
      issue::retime(std::span(clause.bundles).subspan(segment.first_bundle, segment.bundles), chip);
  for (size_t i = 0; i < retiming.operations.size(); ++i) {
    const issue::Placement& placement = retiming.packing.placements[i];
    for (uint32_t held = placement.pass; held < placement.pass + placement.interval; ++held) {
      Pass& pass = passes.at(retiming.with_slack(held));
      pass.slots |= placement.slots;
      pass.doubles |= info(retiming.operations[i].op).kind == isa::OpKind::fp64;
    }
  }
  return passes;
}

struct Change {
  enum class Kind : uint8_t { idle, pass, count };  // In one cycle, a pass follows the end of the last.
  Cycle cycle = 0;
  Kind kind = Kind::idle;
  int simd = 0;
  Signal counted = resident;
  int step = 0;
  Pass pass;
  int64_t wavefront = floating, cf = floating;

  bool operator>(const Change& other) const { return std::tie(cycle, kind) > std::tie(other.cycle, other.kind); }

  void apply(Levels& levels) const {
    if (kind == Kind::count) {
      levels[counted] += step;
      return;
    }
    for (int slot = 0; slot <= pipe_slot; ++slot) levels[slot] = pass.slots >> slot & 1;
    levels[doubles] = pass.doubles;
    levels[bundles] = pass.bundles;
    levels[Signal::wavefront] = wavefront;
    levels[Signal::cf] = cf;
  }
};

// The cycles of a clause's passes are known only at its end, so changes wait until none can come before them.
class Waveform : public View {
 public:
  Waveform(std::string path, const config::Config& chip, Window window)
      : View(std::move(path), chip, std::move(window)), simds_(chip.simd.count), written_to_(this->window().from) {
    write_header();
    // These change nothing, but show at the window's start what was counted before it.
    for (int simd = 0; simd < chip.simd.count; ++simd) pending_.push({written_to_, Change::Kind::count, simd});
  }

  void begin_launch(const Kernel& next, const exec::Executor& executor) override {
    if (launches() > 0 && next.code_hash() != kernel().code_hash()) passes_.clear();
    View::begin_launch(next, executor);
  }

  void wavefront_started(const events::WavefrontEvent& event) override { count(event.simd, event.cycle, resident, 1); }
  void wavefront_ended(const events::WavefrontEvent& event) override { count(event.simd, event.cycle, resident, -1); }

  void step_started(const StepEvent& event) override {
    if (!window().simds[event.simd]) return;
    if (is_fetch(event)) count(event.simd, event.start, fetching, 1);
    if (event.kind == StepKind::alu) {
      segments_[event] = event.continues ? segments_[event] + 1 : 0;
      simds_[event.simd].running_since[event.half] = event.start;
    }
    Cycle settled = event.start;
    for (const Simd& simd : simds_) settled = std::min({settled, simd.running_since[0], simd.running_since[1]});
    // The end of a fetch is reported a clause switch after it.
    write_before(elapsed() + settled - std::min<Cycle>(settled, chip().simd.clause_latency));
  }

  void step_ended(const StepEvent& event) override {
    if (!window().simds[event.simd]) return;
    if (is_fetch(event)) count(event.simd, event.end, fetching, -1);
    if (event.kind != StepKind::alu) return;
    simds_[event.simd].running_since[event.half] = never;
    for (size_t index = 0; index < event.pass_cycles.size(); ++index) {
      const Cycle cycle = elapsed() + event.pass_cycles[index];
      if (!window().holds(cycle)) continue;
      const std::vector<Pass>& passes = passes_for(event);
      pending_.push({.cycle = cycle,
                     .kind = Change::Kind::pass,
                     .simd = event.simd,
                     .pass = index < passes.size() ? passes[index] : Pass{},  // Waterfalling adds passes.
                     .wavefront = static_cast<int64_t>(event.wavefront),
                     .cf = event.cf_address});
      pending_.push({.cycle = cycle + chip().pass_cycles(), .simd = event.simd});
    }
  }

  void finish(const Result& /*result*/, const Table& /*gains*/) override {
    write_before(never);
    stamp(std::min(elapsed(), window().to));
  }

 private:
  static constexpr Cycle never = std::numeric_limits<Cycle>::max();

  struct Simd {
    Levels levels{}, written{};
    std::array<Cycle, 2> running_since{never, never};
  };

  static bool is_fetch(const StepEvent& event) {
    return event.kind == StepKind::texture || event.kind == StepKind::vertex;
  }
  bool has(int signal) const { return signal != pipe_slot || issue::slot_count(chip()) > chip().simd.slots; }

  // Two of the printable characters from '%', which leaves out those that start a time or a keyword.
  static std::string identifier(int simd, int signal) {
    constexpr int base = '~' - '%' + 1;
    const int number = simd * signals + signal;
    return {static_cast<char>('%' + number / base), static_cast<char>('%' + number % base)};
  }

  void write_header() {
    file().write(
        fmt::format("$version vliw5 waveforms {} $end\n$comment 1 ns is 1 engine cycle $end\n"
                    "$timescale 1ns $end\n$scope module gpu $end\n",
                    report::format_version));
    for (int simd = 0; simd < std::ssize(simds_); ++simd) {
      if (!window().simds[simd]) continue;
      file().write(fmt::format("$scope module simd{} $end\n", simd));
      for (int signal = 0; signal < signals; ++signal) {
        const auto& [name, bits] = declarations[signal];
        if (has(signal)) file().write(fmt::format("$var wire {} {} {} $end\n", bits, identifier(simd, signal), name));
      }
      file().write("$upscope $end\n");
    }
    file().write(fmt::format("$upscope $end\n$enddefinitions $end\n#{}\n$dumpvars\n", written_to_));
    for (int simd = 0; simd < std::ssize(simds_); ++simd) {
      Change().apply(simds_[simd].levels);
      for (int signal = 0; signal < signals && window().simds[simd]; ++signal)
        if (has(signal)) write_level(simd, signal);
    }
    file().write("$end\n");
  }

  void write_level(int simd, int signal) {
    const int64_t level = simds_[simd].written[signal] = simds_[simd].levels[signal];
    const std::string name = identifier(simd, signal);
    if (declarations[signal].second == 1) return print(FMT_COMPILE("{}{}\n"), level != 0 ? '1' : '0', name);
    if (level == floating) return print(FMT_COMPILE("bz {}\n"), name);
    print(FMT_COMPILE("b{:b} {}\n"), level, name);
  }

  void stamp(Cycle cycle) {
    if (cycle <= written_to_) return;
    written_to_ = cycle;
    print(FMT_COMPILE("#{}\n"), cycle);
  }

  void write_before(Cycle limit) {
    while (!pending_.empty() && pending_.top().cycle < limit) {
      const Cycle cycle = pending_.top().cycle;
      if (cycle < written_to_) throw InternalError("a change of the waveforms came after its time");
      for (touched_.clear(); !pending_.empty() && pending_.top().cycle == cycle; pending_.pop()) {
        pending_.top().apply(simds_[pending_.top().simd].levels);
        touched_.push_back(pending_.top().simd);
      }
      touched_.erase(std::unique(touched_.begin(), touched_.end()), touched_.end());
      for (const int simd : touched_)
        for (int signal = 0; signal < signals; ++signal) {
          if (simds_[simd].levels[signal] == simds_[simd].written[signal]) continue;
          stamp(cycle);
          write_level(simd, signal);
        }
    }
  }

  void count(int simd, Cycle cycle, Signal signal, int step) {
    cycle += elapsed();
    if (!window().simds[simd] || cycle >= window().to) return;
    if (cycle > window().from) return pending_.push({cycle, Change::Kind::count, simd, signal, step});
    simds_[simd].levels[signal] += step;
  }

  const std::vector<Pass>& passes_for(const StepEvent& event) {
    const exec::Lowered& lowered = *inspection().kernel().lowered;
    const uint32_t index = lowered.clauses[event.cf_address].first_segment + segments_[event];
    const auto [entry, added] = passes_.try_emplace(index);
    if (added) entry->second = passes_of(lowered.segments[index], code().cf[event.cf_address], chip());
    return entry->second;
  }

  std::vector<Simd> simds_;
  BySlot<uint32_t> segments_;                     // Of each wavefront's ALU clause.
  std::map<uint32_t, std::vector<Pass>> passes_;  // By segment of the kernel.
  std::priority_queue<Change, std::vector<Change>, std::greater<>> pending_;
  std::vector<int> touched_;
  Cycle written_to_;
};

}  // namespace

std::unique_ptr<View> make_waveform(std::string path, const config::Config& chip, Window window) {
  return std::make_unique<Waveform>(std::move(path), chip, std::move(window));
}

}  // namespace vliw5::analysis
