#include "sim/exec/control_flow.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "sim/exec/context.hpp"

namespace vliw5::exec {
namespace {

using enum isa::CfOp;
using Kind = StackFrame::Kind;

constexpr uint8_t entry_size = 4;  // Sub-entries. A loop or a whole-quad push takes a whole entry.
constexpr uint32_t deepest_call = 32;

bool condition_holds(const LaunchState& launch, const isa::CfInstruction& cf) {
  if (cf.condition == isa::Condition::active) return true;
  const bool wanted = cf.condition == isa::Condition::if_bool;
  return cf.condition != isa::Condition::never && launch.resources.bool_constant(cf.cf_const) == wanted;
}

class Flow {
 public:
  Flow(Context& context, Wavefront& wavefront, const isa::CfInstruction& cf)
      : context_(context), wave_(wavefront), cf_(cf) {}

  uint32_t run() {
    switch (cf_.op) {
      case POP:
      case POP_WQM:
        pop(cf_.pop_count);
        wave_.active = tested();
        return no_jump;
      case JUMP: return passing() ? no_jump : pop_and_jump();
      case JUMP_ANY: return passing() ? pop_and_jump() : no_jump;
      case PUSH:
      case PUSH_WQM: return passing() ? branch() : pop_and_jump();
      case PUSH_ELSE: return branch();
      case ELSE: swap_sides(); return wave_.active ? no_jump : pop_and_jump();
      case ELSE_WQM:
        swap_sides();
        wave_.active = tested();
        return wave_.active ? no_jump : pop_and_jump();
      case REACTIVATE:
      case REACTIVATE_WQM: reactivate(wave_, cf_); return no_jump;
      case POP_JUMP: pop(cf_.pop_count); return passing() ? no_jump : cf_.target;
      case POP_PUSH: pop(cf_.pop_count); return passing() ? branch() : cf_.target;
      case POP_PUSH_ELSE: pop(cf_.pop_count); return branch();
      case LOOP_START:
      case LOOP_START_NO_AL:
      case LOOP_START_DX10: return start_loop();
      case LOOP_END: return end_loop();
      case LOOP_BREAK: return leave_iteration(wave_.loop.broken);
      case LOOP_CONTINUE: return leave_iteration(wave_.loop.continued);
      case CALL: return call();
      case RETURN: return return_from_call();
      case KILL: wave_.valid &= ~passing(); return no_jump;
      default: return no_jump;
    }
  }

  void push(Kind kind) {
    const uint8_t size = kind == Kind::loop || (kind == Kind::push && cf_.whole_quad_mode) ? entry_size : 1;
    const auto& stated = context_.launch.kernel.program.metadata.stack_entries;
    const int entries = stated.value_or(context_.launch.config.simd.stack_entries);
    if (wave_.stack_used + size > static_cast<uint32_t>(entries) * entry_size)
      context_.launch.fault(wave_, fmt::format("the control-flow stack overflows the {} entries that the {} has",
                                               entries, stated ? "program" : "SIMD"));
    wave_.stack_used += size;
    wave_.stack.push_back({kind, size, wave_.next.cf_address + 1, wave_.active, wave_.loop});
  }

  void leave_clause() {
    const LaneMask failed = wave_.active & ~wave_.staying;
    wave_.active &= ~failed;
    if (cf_.op == ALU_BREAK || cf_.op == ALU_CONTINUE) {
      innermost(Kind::loop);
      (cf_.op == ALU_BREAK ? wave_.loop.broken : wave_.loop.continued) |= failed;
    }
    if (cf_.op == ALU_POP_AFTER || cf_.op == ALU_POP2_AFTER) pop(cf_.op == ALU_POP_AFTER ? 1 : 2);
    if (cf_.op == ALU_ELSE_AFTER) swap_sides();
  }

 private:
  LaneMask passing() const { return passing_lanes(context_.launch, wave_, cf_) & wave_.active; }
  // What a push or pop leaves active. Whole-quad mode can add to it (EG 3.6.2).
  LaneMask tested() const { return in_iteration(passing_lanes(context_.launch, wave_, cf_)); }
  LaneMask eligible(LaneMask lanes) const { return cf_.valid_pixel_mode ? lanes & wave_.valid : lanes; }
  LaneMask in_iteration(LaneMask lanes) const { return lanes & ~wave_.loop.broken & ~wave_.loop.continued; }

  void pop(size_t count) {
    for (; count > 0; --count) {
      if (wave_.stack.empty()) context_.launch.fault(wave_, "it pops an empty control-flow stack");
      const StackFrame& top = wave_.stack.back();
      if (top.kind == Kind::loop) wave_.loop = top.outer;
      if (top.kind == Kind::call) wave_.call_depth -= nesting(context_.launch.kernel.code.cf[top.return_address - 1]);
      wave_.active = eligible(in_iteration(top.active));
      wave_.stack_used -= top.size;
      wave_.stack.pop_back();
    }
  }

  uint32_t pop_and_jump() {
    pop(cf_.pop_count);
    return cf_.target;
  }

  uint32_t branch() {
    push(Kind::push);
    wave_.active = tested();
    return wave_.active ? no_jump : cf_.target;
  }

  void swap_sides() {
    if (wave_.stack.empty()) context_.launch.fault(wave_, "an ELSE has no push before it");
    const LaneMask swapped =
        condition_holds(context_.launch, cf_) ? wave_.stack.back().active & ~wave_.active : wave_.active;
    wave_.active = eligible(in_iteration(swapped));
  }

  // How many frames lie above it.
  size_t innermost(Kind kind) const {
    for (auto frame = wave_.stack.rbegin(); frame != wave_.stack.rend(); ++frame)
      if (frame->kind == kind) return frame - wave_.stack.rbegin();
    outside(kind);
  }

  [[noreturn]] void outside(Kind kind) const {
    context_.launch.fault(wave_, kind == Kind::loop ? "it is not inside a loop" : "it is not inside a call");
  }

  uint32_t start_loop() {
    const isa::LoopConstant constant = context_.launch.resources.loop_constant(cf_.cf_const);
    const uint64_t count = cf_.op == LOOP_START_DX10 ? ~uint64_t{0} : constant.count;
    const LaneMask lanes = passing();
    if (count == 0 || !lanes) return pop_and_jump();
    push(Kind::loop);
    wave_.loop = cf_.op == LOOP_START ? Loop{count, constant.start, constant.step} : Loop{count, wave_.loop.index};
    wave_.loop.broken = wave_.active & ~lanes;
    wave_.active = lanes;
    return no_jump;
  }

  uint32_t end_loop() {
    pop(innermost(Kind::loop));
    Loop& loop = wave_.loop;
    wave_.active |= std::exchange(loop.continued, 0);
    constexpr int unused_bits = 32 - 13;  // Of aL.
    loop.index = static_cast<int32_t>((static_cast<uint32_t>(loop.index) + loop.step) << unused_bits) >> unused_bits;
    if (--loop.remaining > 0 && passing()) return cf_.target;
    pop(1);
    return no_jump;
  }

  uint32_t leave_iteration(LaneMask& leavers) {
    const size_t above = innermost(Kind::loop);
    const LaneMask lanes = passing();
    leavers |= lanes;
    wave_.active &= ~lanes;
    const LaneMask left = in_iteration(wave_.stack[wave_.stack.size() - 1 - above].active);
    if (eligible(left)) return no_jump;
    pop(above);
    return cf_.target;
  }

  uint32_t nesting(const isa::CfInstruction& call) const {
    return context_.launch.config.features().wide_cf_fields ? call.count : call.call_count;
  }

  uint32_t call() {
    if (!passing() || wave_.call_depth + nesting(cf_) > deepest_call) return no_jump;
    push(Kind::call);
    wave_.call_depth += nesting(cf_);
    return cf_.target;
  }

  uint32_t return_from_call() {
    if (cf_.condition != isa::Condition::active && !passing()) return no_jump;
    pop(innermost(Kind::call));
    const uint32_t address = wave_.stack.back().return_address;
    pop(1);
    return address;
  }

  Context& context_;
  Wavefront& wave_;
  const isa::CfInstruction& cf_;
};

}  // namespace

LaneMask passing_lanes(const LaunchState& launch, const Wavefront& wavefront, const isa::CfInstruction& cf) {
  if (!condition_holds(launch, cf)) return 0;
  if (cf.valid_pixel_mode) return wavefront.active & wavefront.valid;
  return cf.whole_quad_mode && !launch.demand.compute ? whole_quads(wavefront.active) : wavefront.active;
}

uint32_t run_control(Context& context, Wavefront& wavefront, const isa::CfInstruction& cf) {
  return Flow(context, wavefront, cf).run();
}

void reactivate(Wavefront& wavefront, const isa::CfInstruction& cf) {
  const LaneMask lanes = cf.whole_quad_mode ? whole_quads(wavefront.valid) : wavefront.valid;
  wavefront.active = lanes & ~wavefront.loop.broken & ~wavefront.loop.continued;
}

void enter_alu_clause(Context& context, Wavefront& wavefront, const isa::CfInstruction& cf) {
  wavefront.staying = all_lanes;
  if (cf.op == ALU_PUSH_BEFORE) Flow(context, wavefront, cf).push(Kind::push);
}

void leave_alu_clause(Context& context, Wavefront& wavefront, const isa::CfInstruction& cf) {
  Flow(context, wavefront, cf).leave_clause();
}

int estimate_stack_entries(const isa::Code& code) {
  int depth = 0, deepest = 0, calls = 0;
  for (const isa::CfInstruction& cf : code.cf) {
    switch (isa::without_whole_quads(cf.op)) {
      case ALU_PUSH_BEFORE:
      case PUSH:
      case PUSH_ELSE: ++depth; break;
      case LOOP_START:
      case LOOP_START_NO_AL:
      case LOOP_START_DX10: depth += entry_size; break;
      case LOOP_END: depth -= entry_size; break;
      case POP:
      case POP_JUMP: depth -= cf.pop_count; break;
      case ALU_POP_AFTER: depth -= 1; break;
      case ALU_POP2_AFTER: depth -= 2; break;
      case CALL: calls = 1; break;
      default: break;
    }
    depth = std::max(depth, 0);
    deepest = std::max(deepest, depth);
  }
  return (deepest + calls + entry_size - 1) / entry_size;
}

}  // namespace vliw5::exec
