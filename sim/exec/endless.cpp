#include "sim/exec/endless.hpp"

#include <algorithm>
#include <cstring>
#include <tuple>
#include <utility>

#include "sim/exec/alu/float_mode.hpp"
#include "sim/exec/context.hpp"
#include "sim/exec/trial_run.hpp"
#include "support/errors.hpp"

namespace vliw5::exec {
namespace {

// A loop without a count starts from the largest one, and never runs out.
auto fields(const Loop& loop) {
  return std::tuple(std::min(loop.remaining, uint64_t{1} << 62), loop.index, loop.step, loop.broken, loop.continued);
}

bool same_frame(const StackFrame& a, const StackFrame& b) {
  return a.kind == b.kind && a.size == b.size && a.return_address == b.return_address && a.active == b.active &&
         fields(a.outer) == fields(b.outer);
}

auto fields(const Wavefront& w) {
  return std::tie(w.segment, w.running, w.active, w.valid, w.staying, w.finished, w.at_barrier, w.call_depth,
                  w.cf_index, w.lds_bytes, w.scratch, w.temporaries, w.texture_offsets, w.texture_gradients);
}

}  // namespace

bool same_state(const Wavefront& a, const Wavefront& b, size_t& hint) {
  if (a.next.cf_address != b.next.cf_address) return false;
  if (hint < a.gprs.size() && a.gprs[hint] != b.gprs[hint]) return false;
  if (fields(a.loop) != fields(b.loop)) return false;
  hint = std::ranges::mismatch(a.gprs, b.gprs).in1 - a.gprs.begin();
  return hint == a.gprs.size() && fields(a) == fields(b) && std::ranges::equal(a.stack, b.stack, same_frame);
}

bool Scout::repeats(LaunchState& launch, uint64_t budget) {
  Context context(launch);
  const UsualFloatScope scope(context.in_usual_mode);
  const auto is_back_at = [&](const Wavefront& earlier) { return same_state(ahead_, earlier, hint_); };
  try {
    for (uint64_t spent = 0; spent < budget && can_go_on();) {
      spent += 1 + step(context, ahead_).passes;
      if (search_.repeats(is_back_at, [&] { return ahead_; })) return true;
    }
  } catch (const ProgramFault&) {
    ahead_.next.independent = false;  // The real run will meet it in its own time.
  }
  return false;
}

[[gnu::noinline]] void RepeatDetector::look(const Wavefront& wavefront) {
  if (countdown_ == 0) return follow(wavefront);
  ++period_;
  if (wavefront.next.cf_address != earlier_.next.cf_address) return;
  if (wavefront.group->index != followed_group_ || !same_state(wavefront, earlier_, hint_)) return;
  suspect_ = std::exchange(followed_, nullptr);
}

// The interval grows while wavefronts outlast it, so that it comes to hold any period.
void RepeatDetector::follow(const Wavefront& wavefront) {
  steps_ += interval_;
  const bool ended = followed_ && (followed_->finished || followed_->group->index != followed_group_);
  const bool repeated = !followed_;
  if (!ended && !repeated) {
    scout(wavefront);
    interval_ *= 2;
  }
  countdown_ = interval_;
  if (suspect_) return;
  followed_ = &wavefront;
  followed_group_ = wavefront.group->index;
  earlier_ = wavefront;
  period_ = 0;
}

// Among hundreds of others, a wavefront takes long to get round a long cycle. A copy of it runs on for a small share of
// what the last interval has cost the host, which is enough for a 16-bit counter to wrap.
void RepeatDetector::scout(const Wavefront& wavefront) {
  constexpr uint64_t least_steps = 1 << 20, most_steps = 1 << 24, passes_as_dear_as_a_step = 8, share = 64;
  const uint64_t steps = interval_ * sharers_;
  if (suspect_ || steps < least_steps || steps > most_steps) return;
  const Effort& effort = wavefront.effort;
  const uint64_t cost = steps * passes_as_dear_as_a_step + steps / std::max<uint64_t>(effort.steps, 1) * effort.passes;
  if (!scout_ || !scout_->can_go_on()) scout_ = std::make_unique<Scout>(wavefront);
  proved_ = scout_->repeats(launch_, cost / share);
  if (proved_) suspect_ = &wavefront;
}

bool RepeatDetector::prove(bool more_groups_may_start) {
  if (proved_) return true;
  const Wavefront& suspect = *std::exchange(suspect_, nullptr);
  if (steps_ < next_trial_) return false;
  // A sound kernel may spin on a lock for long, so trials get only a small share of the steps.
  constexpr uint64_t share = 128, least_steps = 4096;
  const uint64_t group_steps = (4 * period_ + least_steps) * suspect.group->members.size() + steps_ / share;
  const Trial trial = run_trial(launch_, *suspect.group, group_steps, more_groups_may_start);
  next_trial_ = steps_ + std::min(steps_, share * trial.cost_in_steps);
  return trial.endless;
}

}  // namespace vliw5::exec
