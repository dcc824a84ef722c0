#include "sim/sampling/sampler.hpp"

#include <fmt/format.h>

#include <utility>

#include "sim/sampling/within_launch.hpp"
#include "support/arithmetic.hpp"
#include "support/errors.hpp"

namespace vliw5::sampling {

Sampler::Sampler(const Subject& subject, const std::string& code_hash, Knowledge& knowledge)
    : subject_(subject),
      known_(knowledge.kernels[fmt::format("{} {} {}", code_hash, fmt::join(subject.group_shape(), "x"),
                                           subject.groups_per_simd)]) {}

std::optional<Estimate> Sampler::estimate(bool outputs_unread) {
  try {
    footprint_ = footprint_of(subject_);
    if (!is_to_run_without_a_copy()) {
      Estimate estimate = estimate_undoably(outputs_unread);
      note_work(estimate.work);
      return estimate;
    }
  } catch (const Unsuitable& unsuitable) {
    why_not_ = unsuitable.reason;
  } catch (const ProgramFault&) {
    why_not_ = "a part of it faults or never ends";
  } catch (...) {
    subject_.memory().restore();
    throw;
  }
  subject_.memory().restore();
  if (!why_not_.empty()) return {};

  const events::Work work = execute();
  note_work(work);
  return known_.history.estimate(subject_, {subject_, *footprint_, work}, work);
}

// Of the memory that would have to be copied, going by the last launch's cost. It is 0 if there was none.
double Sampler::bytes_for_each_cost() const {
  const double cost = known_.cost_of_a_group * static_cast<double>(subject_.groups);
  return ratio(static_cast<double>(subject_.memory().size()), cost);
}

bool Sampler::is_to_run_without_a_copy() const {
  constexpr double cheap = 2;  // The copy takes about 2% of the time to execute the launch.
  return bytes_for_each_cost() > cheap && subject_.control.max_cycles == 0 &&
         known_.history.is_routine(subject_, *footprint_);
}

Estimate Sampler::estimate_undoably(bool outputs_unread) {
  constexpr double dear = 200;  // The copy would take longer than the timing that it might save.
  const auto execute_undoably = [&] {
    subject_.memory().keep_all();
    return execute();
  };
  const auto within_limit = [&](Estimate estimate) {
    const double most = static_cast<double>(estimate.counters.cycles) * (1 + estimate.error);
    const events::Cycle limit = subject_.control.max_cycles;
    if (limit != 0 && most > static_cast<double>(limit)) throw Unsuitable{"it may pass its cycle limit"};
    return estimate;
  };
  History& history = known_.history;
  const Shortness shortness{footprint_->lines, history.cost_timed_in_full(subject_, *footprint_)};
  if (bytes_for_each_cost() < dear && history.may_estimate(subject_, *footprint_)) {
    const events::Work work = execute_undoably();
    const Profile profile(subject_, *footprint_, work);
    if (history.is_familiar(profile)) return within_limit(history.estimate(subject_, profile, work));
    shortness.check(profile.amount);
    subject_.memory().restore();
  }

  std::function<events::Work()> for_outputs;
  if (!outputs_unread) for_outputs = execute_undoably;
  const Estimate estimate = within_limit(estimate_from_parts(subject_, shortness, for_outputs));
  if (estimate.executed) history.add(subject_, *footprint_, estimate);
  return estimate;
}

events::Work Sampler::execute() const {
  exec::Executor executor = subject_.executor();
  exec::run_functional(executor, subject_.config, subject_.control, static_cast<int>(subject_.groups_per_simd));
  return executor.work();
}

void Sampler::note_work(const events::Work& work) {
  known_.cost_of_a_group = subject_.amount(work).cost() / static_cast<double>(subject_.groups);
}

void Sampler::note_full_run(const events::Work& work, const events::Counters& counters) {
  note_work(work);
  if (footprint_) known_.history.add(subject_, *footprint_, {.work = work, .counters = counters});
}

}  // namespace vliw5::sampling
