#include "sim/timing/core/lead.hpp"

#include "support/errors.hpp"

namespace vliw5::timing {

void Lead::extend(exec::Executor& executor, exec::Wavefront& wavefront, AccessRouter& router) {
  constexpr size_t most_steps = 48, most_lines = 512;
  steps_.clear();
  receipts_.clear();
  taken_ = 0;
  for (size_t lines = 0; steps_.size() < most_steps && lines < most_lines && executor.next(wavefront).independent;) {
    Step& step = steps_.emplace_back();
    step.cf_address = executor.next(wavefront).cf_address;
    step.unit = executor.next(wavefront).unit;
    try {
      const exec::Outcome& outcome = executor.step_early(wavefront, receipts_.emplace_back());
      step.passes = outcome.passes;
      step.stall_passes = outcome.stall_passes;
      if (outcome.accesses.empty()) continue;
      step.fetches = router.prepare_fetches(outcome.accesses);
      lines += step.fetches->lines.size();
    } catch (const ProgramFault&) {
      fault_ = std::current_exception();
      return;
    }
  }
}

void Lead::abandon(exec::Executor& executor) {
  for (; !empty(); ++taken_) executor.take_back(receipts_[taken_]);
}

}  // namespace vliw5::timing
