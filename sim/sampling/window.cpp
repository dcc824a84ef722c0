#include "sim/sampling/window.hpp"

#include <functional>
#include <utility>
#include <vector>

#include "sim/timing/simulate.hpp"
#include "support/arithmetic.hpp"

namespace vliw5::sampling {
namespace {

// Follows a run, and ends it when it has seen enough.
class Stopwatch : public events::Observer {
 public:
  using Enough = std::function<bool(const Stopwatch&)>;

  Stopwatch(const Subject& subject, uint64_t groups, Enough enough)
      : pace(groups * subject.wavefronts_per_group, subject.resident_groups() * subject.wavefronts_per_group),
        first_wave_progress(subject.resident_groups()),
        subject_(subject),
        enough_(std::move(enough)) {}

  bool needs_strict_order() const override { return false; }
  bool needs_every_event() const override { return false; }
  void wavefront_ended(const events::WavefrontEvent& event) override {
    pace.end_wavefront(event.cycle);
    is_first_wave_ = false;
  }

  void step_started(const events::StepEvent& event) override {
    if (event.continues || event.cf_address >= subject_.instructions().size()) return;
    const Amount& amount = subject_.instructions()[event.cf_address];
    pace.add(event.start, amount);
    cost += amount.cost();
    if (is_first_wave_)
      first_wave_progress[event.simd * subject_.groups_per_simd + event.slot / subject_.wavefronts_per_group] +=
          amount.cost();
    if (cost < next_look_) return;
    next_look_ = 1.02 * cost + 4096;
    if (enough_(*this)) throw Stop();
  }

  // The counters up to where it ended.
  events::Counters run(exec::Executor& executor) {
    timing::RunResult result = timing::simulate(executor, subject_.config, {subject_.trial_control(), {this}});
    try {
      if (result.failure) std::rethrow_exception(result.failure);
    } catch (const Stop&) {  // NOLINT(bugprone-empty-catch)
    }
    return std::move(result.counters);
  }

  Pace pace;
  std::vector<double> first_wave_progress;  // By SIMD and group, until a wavefront ends.
  double cost = 0;

 private:
  struct Stop {};

  const Subject& subject_;
  Enough enough_;
  double next_look_ = 0;
  bool is_first_wave_ = true;
};

}  // namespace

double Window::cycles_for(const Amount& amount) const {
  const Amount& rate = steady.per_cycle;
  return loads.blend(amount.passes / rate.passes, amount.accesses / rate.accesses, amount.cost() / rate.cost());
}

Window time_window(const Subject& subject, const Window::Plan& plan) {
  constexpr uint64_t least_cycles = 20'000;  // The caches fill in a fifth of that.
  constexpr double settled = 0.01, most_extension = 3;
  exec::Excerpt excerpt = consecutive_groups(plan.first_group, plan.groups);
  Trial executor(subject, excerpt);
  Stopwatch stopwatch(subject, plan.groups, [&](const Stopwatch& seen) {
    if (seen.cost < plan.cost) return false;
    if (seen.pace.drains()) return true;
    if (seen.pace.usable_cycles() < least_cycles) return false;
    // One change of wave would weigh too much or too little, so it goes on to the next.
    if (!seen.pace.has_whole_wave()) return !plan.whole_wave && !seen.pace.has_changed_wave();
    // Caches may take many waves to settle.
    const Pace::Steady steady = seen.pace.steady();
    return steady.waves < 3 || steady.unrest < settled || seen.cost > most_extension * plan.cost;
  });
  Window window{.counters = stopwatch.run(executor)};
  window.work = executor.work();
  window.steady = stopwatch.pace.steady();
  window.sharing = sharing_of(stopwatch.first_wave_progress, subject.groups_per_simd);
  window.loads = {window.counters, subject.config};
  return window;
}

double rate_alone(const Subject& subject, uint64_t group, double most_cost) {
  exec::Excerpt excerpt = consecutive_groups(group, 1);
  Trial executor(subject, excerpt);
  Stopwatch stopwatch(subject, 1, [&](const Stopwatch& seen) { return seen.cost > most_cost; });
  const events::Cycle cycles = stopwatch.run(executor).cycles;
  return ratio(stopwatch.cost, static_cast<double>(cycles));
}

}  // namespace vliw5::sampling
