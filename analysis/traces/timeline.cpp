// Wavefronts and their clauses in the Trace Event Format, which Perfetto reads. A process is a SIMD, and a thread is a
// place for a wavefront. A nanosecond stands for a cycle, so that no time is rounded.
#include <fmt/format.h>

#include <algorithm>

#include "analysis/activity.hpp"
#include "analysis/traces/traces.hpp"
#include "sim/events/names.hpp"
#include "sim/report/keys.hpp"
#include "support/json.hpp"

namespace vliw5::analysis {
namespace {

using events::StepEvent;
using events::WavefrontEvent;

constexpr std::pair<const char*, const char*> counter_names[] = {
    {"alu", "ALU in use (share)"},       {"lds", "LDS in use (share)"},      {"l1_requests", "L1 requests a cycle"},
    {"l1_misses", "L1 misses a cycle"},  {"l2_misses", "L2 misses a cycle"}, {"dram_read", "DRAM reads (GB/s)"},
    {"dram_write", "DRAM writes (GB/s)"}};

std::string microseconds(Cycle cycles) { return fmt::format(FMT_COMPILE("{}.{:03}"), cycles / 1000, cycles % 1000); }

struct Track {
  int pid = 0, tid = 0;
};

// Slices of one thread must nest. Without BARRIER a wavefront's steps overlap, so those take further tracks.
struct WavefrontTracks {
  struct Row {
    Track track;
    std::optional<StepEvent> step;
  };
  std::optional<WavefrontEvent> wavefront;
  std::vector<Row> rows;
};

class Timeline : public ActivityView {
 public:
  Timeline(std::string path, const config::Config& chip, Window window)
      : ActivityView(std::move(path), chip, std::move(window)), resident_(chip.simd.count) {
    Record about;
    about.add("format_version", report::format_version);
    about.add("chip", chip.name);
    about.add("time", "1 ns is 1 engine cycle");
    file().write(R"({"displayTimeUnit":"ns","otherData":)" + to_json(about, true) + R"(,"traceEvents":[)");
    file().write(
        fmt::format(R"({{"ph":"M","name":"process_name","pid":{},"args":{{"name":"Chip"}}}})", whole_chip.pid));
    name("thread_name", whole_chip, "Launches");
    for (int simd = 0; simd < chip.simd.count; ++simd)
      if (this->window().simds[simd]) name("process_name", process(simd), fmt::format("SIMD {:02}", simd));
  }

  void wavefront_started(const WavefrontEvent& event) override {
    ActivityView::wavefront_started(event);
    if (!window().simds[event.simd]) return;
    WavefrontTracks& place = places_[event];
    place.wavefront = event;
    if (place.rows.empty()) add_row(place);
    count_residents(event.simd, event.cycle, 1);
  }

  void wavefront_ended(const WavefrontEvent& event) override {
    ActivityView::wavefront_ended(event);
    if (window().simds[event.simd]) end_wavefront(places_[event], event.cycle);
  }

  void step_started(const StepEvent& event) override {
    if (!window().simds[event.simd] || event.cf_address >= code().cf.size()) return;
    WavefrontTracks& place = places_[event];
    const auto idle = std::ranges::find_if(place.rows, [](const WavefrontTracks::Row& row) { return !row.step; });
    (idle == place.rows.end() ? add_row(place) : *idle).step = event;
  }

  void step_ended(const StepEvent& event) override {
    ActivityView::step_ended(event);
    for (WavefrontTracks::Row& row : places_[event].rows)
      if (row.step && row.step->start == event.start) end_step(row, event.end);
  }

  void launch_ended(Cycle cycles) override {
    places_.for_each([&](WavefrontTracks& place) {
      if (place.wavefront) end_wavefront(place, cycles);
    });
    Record arguments;
    arguments.add("kernel", kernel().name());
    slice(whole_chip, 0, cycles, fmt::format("Launch {}", launches() - 1), "launch", to_json(arguments, true));
    ActivityView::launch_ended(cycles);
  }

  void finish(const Result& /*result*/, const Table& /*gains*/) override {
    for (const Record& interval : activity())
      for (const auto& [key, title] : counter_names)
        counter(whole_chip, std::get<int64_t>(interval.at("cycle")), title, interval.number(key));
    file().write("\n]}\n");
  }

 private:
  static Track process(int simd) { return {simd + 2, simd + 2}; }

  void event(const auto& format, const auto&... values) {
    file().write(",\n");
    print(format, values...);
  }

  void name(std::string_view what, Track track, std::string_view text) {
    event(FMT_COMPILE(R"({{"ph":"M","name":"{}","pid":{},"tid":{},"args":{{"name":"{}"}}}})"), what, track.pid,
          track.tid, text);
  }

  void counter(Track track, Cycle cycle, std::string_view title, double value) {
    event(FMT_COMPILE(R"({{"ph":"C","name":"{}","pid":{},"ts":{},"args":{{"value":{:.6g}}}}})"), title, track.pid,
          microseconds(cycle), value);
  }

  // The part within the window, of cycles of this launch.
  void slice(Track track, Cycle start, Cycle end, std::string_view title, std::string_view category,
             std::string_view arguments) {
    const Cycle from = std::max(start + elapsed(), window().from), to = std::min(end + elapsed(), window().to);
    if (from >= to && !window().holds(start + elapsed())) return;
    event(FMT_COMPILE(R"({{"ph":"X","name":"{}","cat":"{}","pid":{},"tid":{},"ts":{},"dur":{},"args":{}}})"), title,
          category, track.pid, track.tid, microseconds(from), microseconds(std::max(from, to) - from), arguments);
  }

  WavefrontTracks::Row& add_row(WavefrontTracks& place) {
    const Track track{process(place.wavefront->simd).pid, next_tid_++};
    const std::string overlap = place.rows.empty() ? "" : fmt::format(" overlap {}", place.rows.size());
    name("thread_name", track, fmt::format("Place {:02}{}", place.wavefront->slot, overlap));
    return place.rows.emplace_back(track, std::nullopt);
  }

  void end_step(WavefrontTracks::Row& row, Cycle end) {
    const StepEvent step = *std::exchange(row.step, std::nullopt);
    if (end + elapsed() < window().from || step.start + elapsed() >= window().to) return;
    const isa::CfInstruction& cf = code().cf[step.cf_address];
    slice(
        row.track, step.start, end, fmt::format(FMT_COMPILE("{:02} {}"), step.cf_address, info(cf.op).name),
        events::step_kind_names[static_cast<size_t>(step.kind)],
        fmt::format(FMT_COMPILE(R"({{"wavefront":{},"cf":{},"line":{}}})"), step.wavefront, step.cf_address, cf.line));
  }

  void end_wavefront(WavefrontTracks& place, Cycle end) {
    for (WavefrontTracks::Row& row : place.rows)
      if (row.step) end_step(row, end);
    const WavefrontEvent start = *std::exchange(place.wavefront, std::nullopt);
    slice(place.rows.front().track, start.cycle, end, fmt::format("Wavefront {}", start.wavefront), "wavefront",
          fmt::format(R"({{"wavefront":{},"group":{}}})", start.wavefront, start.group));
    count_residents(start.simd, end, -1);
  }

  // The first change from the window's start on also gives the count that the window starts with.
  void count_residents(int simd, Cycle cycle, int change) {
    constexpr std::string_view title = "Resident wavefronts";
    auto& [count, shown] = resident_[simd];
    cycle += elapsed();
    if (cycle >= window().from && !std::exchange(shown, true)) counter(process(simd), window().from, title, count);
    count += change;
    if (window().holds(cycle)) counter(process(simd), cycle, title, count);
  }

  static constexpr Track whole_chip{1, 1};
  int next_tid_ = 1000;  // Past every process.
  BySlot<WavefrontTracks> places_;
  std::vector<std::pair<int, bool>> resident_;
};

}  // namespace

std::unique_ptr<View> make_timeline(std::string path, const config::Config& chip, Window window) {
  return std::make_unique<Timeline>(std::move(path), chip, std::move(window));
}

}  // namespace vliw5::analysis
