// Runs the micro-ops of an ALU segment.
#include "sim/exec/alu/float_mode.hpp"
#include "sim/exec/context.hpp"

namespace vliw5::exec {
namespace {

// Every micro-op computes all lanes. Putting the inactive lanes' registers back costs less than masking each one.
void run_ops(Context& context, Wavefront& wavefront, const Segment& segment, std::span<const MicroOp> ops) {
  const LaneMask inactive = ~wavefront.running;
  if (inactive)
    for (const uint32_t index : segment.written) context.tools.copy(context.saved[index], wavefront.gprs[index]);
  {
    std::optional<FloatScope> scope;
    if (!context.in_usual_mode || !segment.in_usual_mode) scope.emplace(context.launch.lowered->control_word);
    for (const MicroOp& op : ops) op.run(op, context.frame);
  }
  if (inactive)
    for (const uint32_t index : segment.written)
      context.tools.blend(wavefront.gprs[index], context.saved[index], inactive);
}

}  // namespace

void run_alu_segment(Context& context, Wavefront& wavefront, const Segment& segment, bool own_temporaries) {
  if (own_temporaries) wavefront.temporaries.resize(context.temporaries.size());
  Frame& frame = context.frame;
  frame.set_area(Area::gprs, wavefront.gprs.data());
  frame.set_area(Area::temporaries, (own_temporaries ? wavefront.temporaries : context.temporaries).data());
  frame.active = wavefront.running;
  frame.extra_passes = 0;
  frame.wavefront = &wavefront;
  context.lds_uses.clear();

  const std::span ops(segment.ops);
  if (segment.bundle_ends.empty()) run_ops(context, wavefront, segment, ops);
  for (uint32_t bundle = 0, first = 0; bundle < segment.bundle_ends.size(); first = segment.bundle_ends[bundle++]) {
    context.launch.options.before_bundle(wavefront, segment.first_bundle + bundle);
    run_ops(context, wavefront, segment, ops.subspan(first, segment.bundle_ends[bundle] - first));
  }

  context.work.passes += frame.extra_passes;
  context.outcome.passes = segment.schedule.passes + frame.extra_passes;
  context.outcome.stall_passes = segment.schedule.stall_passes;
  context.outcome.lds = context.lds_uses;
}

}  // namespace vliw5::exec
