#include "sim/sampling/sampler.hpp"

#include <fmt/format.h>

#include <utility>

#include "sim/sampling/within_launch.hpp"
#include "support/errors.hpp"

namespace vliw5::sampling {

Sampler::Sampler(const Subject& subject, const std::string& code_hash, Knowledge& knowledge)
    : subject_(subject),
      knowledge_(knowledge),
      known_(knowledge.kernels[fmt::format("{} {} {}", code_hash, fmt::join(subject.group_shape(), "x"),
                                           subject.groups_per_simd)]) {}

std::optional<Estimate> Sampler::estimate(bool outputs_unread) {
  constexpr double bytes_a_unit_of_cost = 200;  // Copying more would take longer than the timing that it might save.
  std::vector<exec::Memory> changeable = subject_.changeable_memory();
  const double affordable = bytes_a_unit_of_cost * static_cast<double>(subject_.groups);
  if (known_.cost_of_a_group && static_cast<double>(total_bytes(changeable)) > affordable * *known_.cost_of_a_group) {
    why_not_ = "it is too short";
    return {};
  }

  std::vector<std::byte> storage = std::move(knowledge_.spare_storage);  // A callback may launch too.
  const Snapshot memory(std::move(changeable), storage);
  std::optional<Estimate> result;
  try {
    result = estimate(memory, outputs_unread);
    note_work(result->work);
  } catch (const Unsuitable& unsuitable) {
    why_not_ = unsuitable.reason;
  } catch (const ProgramFault&) {
    why_not_ = "a part of it faults or never ends";
  } catch (...) {
    memory.restore();
    throw;
  }
  if (!result) memory.restore();
  knowledge_.spare_storage = std::move(storage);
  return result;
}

Estimate Sampler::estimate(const Snapshot& memory, bool outputs_unread) {
  const auto within_limit = [&](Estimate estimate) {
    const double most = static_cast<double>(estimate.counters.cycles) * (1 + estimate.error);
    const events::Cycle limit = subject_.control.max_cycles;
    if (limit != 0 && most > static_cast<double>(limit)) throw Unsuitable{"it may pass its cycle limit"};
    return estimate;
  };
  const Footprint& footprint = footprint_.emplace(footprint_of(subject_, memory));

  // A launch without timing would leave the next one's caches cold.
  if (!subject_.config.cache.warm && known_.history.may_estimate(subject_, footprint)) {
    const events::Work work = execute();
    if (auto familiar = known_.history.estimate(subject_, footprint, work)) return within_limit(std::move(*familiar));
    if (!is_long(subject_.amount(work), footprint.lines)) throw Unsuitable{"it is too short"};
    memory.restore();
  }

  std::function<events::Work()> for_outputs;
  if (!outputs_unread) for_outputs = [this] { return execute(); };
  const Estimate estimate = within_limit(estimate_from_parts(subject_, memory, footprint.lines, for_outputs));
  if (estimate.executed) known_.history.add(subject_, footprint, estimate);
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
