#include "sim/sampling/extrapolation.hpp"

#include <algorithm>
#include <vector>

#include "sim/sampling/scaling.hpp"
#include "sim/sampling/tail.hpp"
#include "support/arithmetic.hpp"

namespace vliw5::sampling {
namespace {

// Allowances for what no window can show, as shares of the cycles. bench/sampling.py checks the intervals they give.
constexpr double least_error = 0.006;
constexpr double later_waves_error = 0.008;         // The groups that replace the first wave are out of step.
constexpr double shared_later_waves_error = 0.025;  // That matters more when they share a busy L2 or DRAM.
// Elsewhere in the launch, they may fall on other channels. A longer window averages over more of those.
double one_place_error(const Window& window) {
  constexpr double least = 0.012, most = 0.04, short_window_cycles = 60'000;
  return std::clamp(most * std::sqrt(short_window_cycles / static_cast<double>(window.counters.cycles)), least, most);
}

struct Duration {
  double cycles = 0, waiting_share = 0;
};

// Where uneven groups wait for each other to retire, a wave's idle time hardly depends on the work that chance put in
// it. So that time goes with the number of groups, as far as chance can explain how the window's work differs.
Duration duration_of(const Subject& subject, const Section& section, const Window& window) {
  constexpr double deviations = 2.5;
  const double by_work = window.cycles_for(section.amount);
  if (window.steady.waves == 0 || section.doubt_about_waiting == 0) return {by_work};
  const auto wave = static_cast<double>(subject.resident_groups());
  const double by_groups = section.groups / wave * window.steady.wave_cycles;
  const double chance = deviations * 2 * section.doubt_about_waiting *
                        std::sqrt(1 / (wave * window.steady.waves_measured) + 1 / section.surveyed_groups);
  const double share = window.loads.idle() * chance / std::max(std::abs(log_ratio(by_groups, by_work)), chance);
  return {std::lerp(by_work, by_groups, share), share};
}

double cycles_of(const Subject& subject, const Section& section) {
  return duration_of(subject, section, section.window).cycles;
}

// The share of the launch's cost that lies at other instructions than in the windows.
double code_not_covered(const Subject& subject, const Survey& survey, std::span<const Section> sections) {
  std::vector<double> weights;
  for (const Section& section : sections)
    weights.push_back(section.amount.cost() / subject.amount(section.window.work).cost());
  double missing = 0;
  for (size_t address = 0; address < subject.instructions().size(); ++address) {
    auto executions = static_cast<double>(survey.work().by_address[address].executions);
    for (size_t i = 0; i < sections.size(); ++i)
      executions -= weights[i] * static_cast<double>(sections[i].window.work.by_address[address].executions);
    missing += std::max(executions, 0.0) * subject.instructions()[address].cost();
  }
  return missing / subject.amount(survey.work()).cost();
}

// In cycles. Each section is also priced at its neighbour's rate, unless that is for another kind of work.
double scatter_among_windows(const Subject& subject, std::span<const Section> sections) {
  double squares = 0;
  for (size_t i = 1; i < sections.size(); ++i) {
    const Section &own = sections[i], &before = sections[i - 1];
    if (difference_in_kind(own.amount, before.amount) > another_kind) continue;
    squares += std::pow(cycles_of(subject, own) - duration_of(subject, own, before.window).cycles, 2) / 2;
  }
  const auto count = static_cast<double>(sections.size());
  const double few_windows = 1 + 1.5 / count;  // For Student's t.
  return count < 2 ? 0 : 2 * few_windows * std::sqrt(squares * count / (count - 1));
}

// In cycles.
double error_of_windows(const Subject& subject, std::span<const Section> sections) {
  double unrest_squares = 0, allowance = 0;
  for (const Section& section : sections) {
    const Window& window = section.window;
    const double cycles = cycles_of(subject, section);
    unrest_squares += std::pow(cycles * window.steady.unrest, 2);
    if (subject.groups <= subject.resident_groups()) continue;
    const bool shared = window.loads.is_shared_unit_busy();
    const double later_waves =
        (shared ? shared_later_waves_error : later_waves_error) / std::sqrt(1 + window.steady.waves);
    allowance += cycles * section.doubt_about_waiting / (1 + 5 * window.steady.waves);
    allowance += cycles * std::hypot(later_waves, shared && sections.size() == 1 ? one_place_error(window) : 0);
  }
  return std::hypot(std::max(std::sqrt(unrest_squares), scatter_among_windows(subject, sections)), allowance);
}

// In cycles. Where one kind of work follows another, they share the chip for a wave, and each may hide the other.
double overlap_of_kinds(const Subject& subject, std::span<const Section> sections) {
  const auto wave_cycles = [&](const Section& section) {
    return cycles_of(subject, section) * static_cast<double>(subject.resident_groups()) / section.groups;
  };
  double cycles = 0;
  for (size_t i = 1; i < sections.size(); ++i)
    if (difference_in_kind(sections[i].amount, sections[i - 1].amount) > another_kind)
      cycles += std::min(wave_cycles(sections[i]), wave_cycles(sections[i - 1])) / 2;
  return cycles;
}

// In cycles. Where wavefronts are too few to keep a unit busy, its idle time depends on how far they are out of step,
// and they drift for longer than any window lasts.
double doubt_about_idle_time(const Subject& subject, std::span<const Section> sections) {
  constexpr double share_of_idle_time = 0.4, most = 0.033;
  double cycles = 0;
  for (const Section& section : sections) {
    const Window& window = section.window;
    const double idle = window.loads.idle();
    if (!window.loads.is_shared_unit_busy())
      cycles += cycles_of(subject, section) * std::min(share_of_idle_time * idle, most);
  }
  return cycles;
}

// In cycles. A window's groups start in step, and find each other's lines in L2. As they drift apart, some of those
// hits become DRAM's work.
double doubt_about_reuse(const Subject& subject, std::span<const Section> sections) {
  constexpr double share_of_hits = 0.4, most = 0.15;
  double cycles = 0;
  for (const Section& section : sections) {
    if (!section.window.loads.is_dram_busy()) continue;
    const events::Counters& counters = section.window.counters;
    const double hits_a_transfer = ratio(counters.l2.hits, counters.dram.row_hits + counters.dram.row_misses);
    cycles += cycles_of(subject, section) * std::min(share_of_hits * hits_a_transfer, most);
  }
  return cycles;
}

// In cycles. The time of shared units goes with bytes, and the accesses at the edge of a domain move fewer of those.
double cycles_for_other_lanes(const Subject& subject, const Survey& survey, std::span<const Section> sections) {
  const auto bytes_of = [](const events::Work& work) {
    return static_cast<double>(work.bytes_read + work.bytes_written);
  };
  double foreseen_bytes = 0, cycles = 0;
  for (const Section& section : sections) {
    const Window& window = section.window;
    foreseen_bytes += bytes_of(window.work) * ratio(section.amount.accesses, subject.amount(window.work).accesses);
    if (window.loads.is_shared_unit_busy()) cycles += cycles_of(subject, section) * window.loads.blend(0, 1, 0);
  }
  return cycles * ratio(bytes_of(survey.work()) - foreseen_bytes, foreseen_bytes);
}

Tail tail_of(const Subject& subject, const Survey& survey, const Section& last) {
  const auto cost = [](const Survey::Point& point) { return point.amount.cost(); };
  const std::span points = survey.points();
  const double total = subject.amount(survey.work()).cost();
  const double mean = total / static_cast<double>(subject.groups);
  const double largest = cost(std::ranges::max(points, {}, cost));

  // It models enough waves for the longest group to start and end, and keeps the size of the last one.
  const uint64_t wave = subject.resident_groups();
  const auto waves = static_cast<uint64_t>(std::min(4 * std::ceil(largest / mean), 256.0));
  const uint64_t groups = std::min(subject.groups, waves * wave + subject.groups % wave);
  std::vector<double> costs;
  for (uint64_t group = subject.groups - groups; group < subject.groups; ++group)
    costs.push_back(survey.cost_of(group));

  const Survey::Point long_and_late = std::ranges::max(points.last(divide_up(points.size(), 8)), {}, cost);
  Servers servers{.count = static_cast<size_t>(subject.config.simd.count),
                  .slots = subject.groups_per_simd,
                  .rate_alone = rate_alone(subject, long_and_late.group, total / 1000),
                  .rate_together = last.amount.cost() / cycles_of(subject, last),
                  .sharing = last.window.sharing,
                  .retire_in_order = subject.config.dispatch.retire_in_order};
  if (last.window.loads.is_shared_unit_busy() && last.window.loads.shared > last.window.loads.passes) {
    servers.slots *= servers.count;
    servers.count = 1;
  }
  Tail tail = model_tail(costs, servers);
  const double unseen_lump = survey.largest_lump() / servers.rate_alone;
  tail.error = std::hypot(tail.error + 0.2 * std::abs(tail.cycles), unseen_lump / 2);
  return tail;
}

}  // namespace

Extrapolation extrapolate(const Subject& subject, const Survey& survey, std::span<const Section> sections,
                          double survey_error) {
  const Tail tail = tail_of(subject, survey, sections.back());
  Extrapolation whole{.cycles = sections.front().window.steady.warm_up_loss + tail.cycles};
  double waiting_cycles = 0;
  for (const Section& section : sections) {
    const Window& window = section.window;
    const Duration duration = duration_of(subject, section, window);
    whole.cycles += duration.cycles;
    waiting_cycles += duration.cycles * duration.waiting_share;
    whole.timed_cost += subject.amount(window.work).cost();
    whole.counters += scaled(window.counters, section.amount.cost() / subject.amount(window.work).cost());
    whole.needs_whole_waves |= window.loads.is_shared_unit_busy();
  }
  const double for_other_lanes = cycles_for_other_lanes(subject, survey, sections);
  whole.cycles += for_other_lanes;
  whole.waiting_share = waiting_cycles / whole.cycles;
  // On average, about half of the SIMDs have run out of groups in the tail.
  whole.counters.simd_cycles.empty += std::llround(std::max(tail.cycles, 0.0) * subject.config.simd.count / 2);

  const double window_error = error_of_windows(subject, sections) / whole.cycles;
  const double coverage_error = code_not_covered(subject, survey, sections) / 3;
  whole.rate_error = std::hypot(window_error, coverage_error);
  whole.needs_more_windows = coverage_error > window_error;
  const double unmodelled_cycles = std::hypot(tail.error, overlap_of_kinds(subject, sections), for_other_lanes / 2);
  whole.other_error =
      std::hypot(least_error, survey_error * (1 - whole.waiting_share), unmodelled_cycles / whole.cycles);
  if (subject.groups > subject.resident_groups())
    whole.drift_error =
        (doubt_about_idle_time(subject, sections) + doubt_about_reuse(subject, sections)) / whole.cycles;
  return whole;
}

double doubt_about_waiting(const Subject& subject, std::span<const Survey::Point> points) {
  const bool groups_wait = subject.config.dispatch.retire_in_order && subject.groups > subject.resident_groups();
  return groups_wait ? roughness(points) / 2 : 0;
}

double difference_in_kind(const Amount& a, const Amount& b) {
  const auto memory_share = [](const Amount& amount) {
    return ratio(Amount{.accesses = amount.accesses}.cost(), amount.cost());
  };
  return std::abs(memory_share(a) - memory_share(b));
}

}  // namespace vliw5::sampling
