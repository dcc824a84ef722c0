#include "sim/exec/executor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "sim/exec/context.hpp"
#include "sim/exec/control_flow.hpp"
#include "sim/exec/independence.hpp"
#include "support/errors.hpp"

namespace vliw5::exec {
namespace {

// The totals that an independent step can move.
using events::Work;
constexpr std::array<uint64_t Work::*, Receipt{}.amounts.size()> on_receipt = {
    &Work::alu_clauses,       &Work::fetch_clauses, &Work::fetches,        &Work::passes,
    &Work::active_slot_lanes, &Work::flops_sp,      &Work::flops_dp,       &Work::bytes_read,
    &Work::out_of_range,      &Work::samples,       &Work::clamped_samples};

// Atomics find their return slot at (engine x 256 + id) x 64, so ids past 255 skip those of the other engines.
uint32_t hardware_id(const config::Config& config, uint32_t simd, uint32_t slot) {
  const uint32_t engines = config.simd.engines, simds_each = (config.simd.count + engines - 1) / engines;
  const uint32_t id = slot * simds_each + simd / engines;
  return id / 256 * 256 * engines + id % 256;
}

Group& idle_group(LaunchState& launch, uint32_t simd) {
  LaunchState::SimdGroups& groups = launch.groups[simd];
  if (!groups.idle.empty()) {
    Group& group = *groups.idle.back();
    groups.idle.pop_back();
    return group;
  }
  Group& group = *groups.all.emplace_back(std::make_unique<Group>());
  group.simd = simd;
  group.slot = static_cast<uint32_t>(groups.all.size() - 1);
  add_members(launch, group);
  return group;
}

// What the hardware leaves undefined starts as zero, so that no result depends on what ran before.
void reset(const LaunchState& launch, Wavefront& wavefront) {
  wavefront.gprs.resize(static_cast<size_t>(launch.demand.gprs) * isa::channels);
  std::ranges::fill(std::as_writable_bytes(std::span(wavefront.gprs)), std::byte{});
  wavefront.scratch.assign(static_cast<size_t>(launch.kernel.scratch_vectors) * isa::channels, {});
  wavefront.texture_offsets.clear();
  wavefront.texture_gradients.clear();
  wavefront.stack.clear();
  wavefront.segment = wavefront.stack_used = wavefront.call_depth = 0;
  wavefront.loop = {};
  wavefront.effort = {};
  wavefront.cf_index = {};
  wavefront.lds_bytes = launch.demand.lds_bytes;
  wavefront.finished = wavefront.at_barrier = false;
}

template <class Visit>
void for_each_word(const LaunchState& launch, Wavefront& wavefront, const std::vector<RegisterColumn>& columns,
                   Visit visit) {
  for (const RegisterColumn& column : columns)
    for_each_lane(wavefront.covered, [&](int lane) {
      visit(wavefront.gprs[column.gpr * isa::channels + column.chan][lane],
            column.words[launch.layout.row(wavefront, lane) * column.stride]);
    });
}

void go_to(const LaunchState& launch, Wavefront& wavefront, uint32_t address) {
  const auto& cf = launch.kernel.code.cf;
  if (address < cf.size() && cf[address].op == isa::CfOp::ALU_EXTENDED) ++address;
  wavefront.next = launch.next[std::min<size_t>(address, cf.size())];
  if (address >= cf.size()) return;
  if (cf[address].op == isa::CfOp::ALU_REACTIVATE_BEFORE) reactivate(wavefront, cf[address]);
  wavefront.running = passing_lanes(launch, wavefront, cf[address]);
  if (wavefront.running == 0 && wavefront.next.unit != Unit::wait_ack) wavefront.next.unit = Unit::control;
}

[[noreturn, gnu::noinline]] void fault_at_barrier(const LaunchState& launch, const Group& group) {
  const Wavefront& waiting =
      **std::ranges::find_if(group.members, [](const auto* member) { return member->at_barrier; });
  throw ProgramFault(fmt::format(
      "{} at {}: its barrier can never complete, because {} has ended", launch.layout.describe(waiting),
      launch.kernel.place(waiting.barrier_address, waiting.barrier_line), launch.layout.describe(*group.ended)));
}

void reach_barrier(Context& context, Wavefront& wavefront, const Segment& segment) {
  Group& group = *wavefront.group;
  wavefront.at_barrier = true;
  wavefront.barrier_address = wavefront.next.cf_address;
  wavefront.barrier_line = segment.barrier_line;
  if (group.ended) fault_at_barrier(context.launch, group);
  if (++group.at_barrier < group.working) {
    context.outcome.waits_for_group = true;
    return;
  }
  group.at_barrier = 0;
  for (Wavefront* member : group.members) member->at_barrier = false;
  context.outcome.releases_group = true;
  if (context.launch.checker) context.launch.checker->pass_barrier(group);
}

void end(Context& context, Wavefront& wavefront) {
  wavefront.finished = context.outcome.finished = true;
  ++context.wavefronts_finished;
  if (!wavefront.covered) return;
  context.work.surviving_pixels += std::popcount(wavefront.valid);
  for_each_word(context.launch, wavefront, context.launch.resources.bindings().registers_out,
                [](uint32_t gpr, uint32_t& word) { word = gpr; });
  wavefront.group->ended = &wavefront;
  if (wavefront.group->at_barrier > 0) fault_at_barrier(context.launch, *wavefront.group);
}

// False while the clause has segments to go.
bool step_alu_clause(Context& context, Wavefront& wavefront, const isa::CfInstruction& cf) {
  const Clause& clause = context.launch.lowered->clauses[wavefront.next.cf_address];
  if (wavefront.segment == 0) enter_alu_clause(context, wavefront, cf);
  if (wavefront.running && clause.segments > 0) {
    const uint32_t index = clause.first_segment + wavefront.segment;
    const Segment& segment = context.launch.lowered->segments[index];
    ++context.segment_runs[index].executions;
    context.segment_runs[index].active_lanes += std::popcount(wavefront.running);
    run_alu_segment(context, wavefront, segment, clause.keeps_temporaries);
    wavefront.effort.passes += context.outcome.passes;
    if (segment.ends_at_barrier) reach_barrier(context, wavefront, segment);
    if (++wavefront.segment < clause.segments) {
      context.outcome.mid_clause = true;
      return false;
    }
    wavefront.segment = 0;
    ++context.work.alu_clauses;
  }
  leave_alu_clause(context, wavefront, cf);
  return true;
}

}  // namespace

Executor::Executor(const Kernel& kernel, const Bindings& bindings, const config::Config& config, Options options)
    : launch_(std::make_unique<LaunchState>(kernel, bindings, config, std::move(options))),
      context_(std::make_unique<Context>(*launch_)),
      instructions_(launch_->next) {
  mark_independent_steps(*launch_);
  context_->work.written_textures = count_written_textures(*launch_);
}

Executor::~Executor() = default;

const Demand& Executor::demand() const { return launch_->demand; }
std::span<Wavefront* const> Executor::wavefronts(const Group& group) { return group.members; }
const Next& Executor::next(const Wavefront& wavefront) const { return wavefront.next; }

uint64_t Executor::group_count() const {
  const Excerpt* excerpt = launch_->options.excerpt;
  return excerpt ? excerpt->groups.size() : launch_->layout.group_count();
}

std::string Executor::describe(const Wavefront& wavefront, uint32_t cf_address) const {
  return launch_->layout.describe(wavefront) + " at " + launch_->kernel.place(cf_address);
}

std::span<const std::string> Executor::findings() const {
  return launch_->checker ? launch_->checker->findings() : std::span<const std::string>();
}

uint64_t Executor::group_number(uint64_t group_index) const {
  const Excerpt* excerpt = launch_->options.excerpt;
  return excerpt ? excerpt->groups[group_index].group : group_index;
}

Group& Executor::admit(uint64_t group_index, int simd) {
  Group& group = idle_group(*launch_, simd);
  group.index = group_number(group_index);
  group.at_barrier = 0;
  for (Wavefront* wavefront : group.members) wavefront->finished = false;
  if (launch_->options.excerpt) {
    group.record = &launch_->options.excerpt->groups[group_index];
    group.record->effort = {};
  }
  return group;
}

Group& Executor::start(uint64_t group_index, int simd) {
  Group& group = admit(group_index, simd);
  begin_group(*context_, group);
  if (launch_->checker) launch_->checker->start(group);
  return group;
}

void Executor::place(Wavefront& wavefront, uint32_t cf_address, Unit unit, bool finished) {
  wavefront.next = instruction(cf_address);
  wavefront.next.unit = unit;
  if (finished && !std::exchange(wavefront.finished, true)) ++context_->wavefronts_finished;
}

void Executor::add_work(const Context& other) {
  context_->work += other.work;
  for (size_t i = 0; i < other.segment_runs.size(); ++i) {
    context_->segment_runs[i].executions += other.segment_runs[i].executions;
    context_->segment_runs[i].active_lanes += other.segment_runs[i].active_lanes;
  }
}

void Executor::forget_groups() {
  for (LaunchState::SimdGroups& groups : launch_->groups) groups = {};
  launch_->groups_finished = context_->wavefronts_finished = 0;
}

void add_members(const LaunchState& launch, Group& group) {
  group.storage.resize(launch.demand.wavefronts);
  for (Wavefront& wavefront : group.storage) {
    wavefront.group = &group;
    wavefront.index_in_group = static_cast<uint32_t>(group.members.size());
    wavefront.hardware_id =
        hardware_id(launch.config, group.simd, group.slot * launch.demand.wavefronts + wavefront.index_in_group);
    group.members.push_back(&wavefront);
  }
}

void begin_group(Context& context, Group& group) {
  const LaunchState& launch = context.launch;
  group.working = group.at_barrier = 0;
  group.ended = nullptr;
  group.lds.assign((launch.demand.lds_bytes + 3) / 4, 0);
  for (Wavefront* wavefront : group.members) reset(launch, *wavefront);
  launch.layout.place(group);

  const bool by_quads =
      launch.kernel.needs_whole_quads || (!launch.demand.compute && launch.resources.detail_matters());
  for (Wavefront* wavefront : group.members) {
    wavefront->valid = wavefront->covered;
    wavefront->active = by_quads ? whole_quads(wavefront->covered) : wavefront->covered;
    for_each_word(launch, *wavefront, launch.resources.bindings().registers_in,
                  [](uint32_t& gpr, uint32_t word) { gpr = word; });
    // The last groups of a grid can have wavefronts without a thread.
    go_to(launch, *wavefront, wavefront->covered ? 0 : no_jump);
    group.working += wavefront->covered != 0;
    context.work.threads += std::popcount(wavefront->covered);
  }
  context.work.wavefronts += group.working;
}

void Executor::finish(Group& group) {
  if (group.record)
    for (const Wavefront* wavefront : group.members) group.record->effort += wavefront->effort;
  launch_->groups[group.simd].idle.push_back(&group);
  if (++launch_->groups_finished == group_count()) launch_->resources.save_gds();
}

[[gnu::flatten]] const Outcome& step(Context& context, Wavefront& wavefront, events::Cycle now, int pipe) {
  context.outcome = {};
  const uint32_t address = wavefront.next.cf_address;
  if (address >= context.launch.kernel.code.cf.size()) {
    end(context, wavefront);
    return context.outcome;
  }

  const isa::CfInstruction& cf = context.launch.kernel.code.cf[address];
  uint32_t target = no_jump;
  switch (context.launch.next[address].unit) {
    case Unit::alu:
      context.frame.start_cycle = now;
      context.frame.pipe = pipe;
      if (!step_alu_clause(context, wavefront, cf)) return context.outcome;
      break;
    case Unit::control:
    case Unit::wait_ack: target = run_control(context, wavefront, cf); break;
    default:
      if (!wavefront.running) break;
      context.access_count = 0;
      (context.launch.next[address].unit == Unit::memory ? run_export : run_fetch_clause)(context, wavefront, cf);
      context.outcome.accesses = {context.accesses.data(), context.access_count};
      wavefront.effort.accesses += context.access_count;
  }

  ++wavefront.effort.steps;
  ++context.work.by_address[address].executions;
  context.work.by_address[address].active_lanes += std::popcount(wavefront.running);
  if (target == no_jump && cf.end_of_program)
    end(context, wavefront);
  else
    go_to(context.launch, wavefront, target == no_jump ? address + 1 : target);
  return context.outcome;
}

const Outcome& Executor::step(Wavefront& wavefront, events::Cycle now, int pipe) {
  Context& context = *context_;
  const Outcome& outcome = exec::step(context, wavefront, now, pipe);
  context.repeats.after_step(wavefront);
  return outcome;
}

std::optional<UsualFloatScope> Executor::hold_float_mode() {
  if (launch_->options.before_bundle) return std::nullopt;
  return std::optional<UsualFloatScope>(std::in_place, context_->in_usual_mode);
}

uint64_t Executor::wavefronts_finished() const { return context_->wavefronts_finished; }
bool Executor::seems_endless() const { return context_->repeats.suspicious(); }

bool Executor::prove_endless(bool more_groups_may_start) { return context_->repeats.prove(more_groups_may_start); }

const Outcome& Executor::step_early(Wavefront& wavefront, Receipt& receipt) {
  events::Work& work = context_->work;
  const uint32_t address = wavefront.next.cf_address, lanes = std::popcount(wavefront.running);
  std::array<uint64_t, on_receipt.size()> before;
#pragma GCC unroll 11
  for (size_t i = 0; i < on_receipt.size(); ++i) before[i] = work.*on_receipt[i];
  step(wavefront, 0);
  receipt.cf_address = address;
  receipt.lanes = lanes;
  receipt.complete = true;
#pragma GCC unroll 11
  for (size_t i = 0; i < on_receipt.size(); ++i)
    receipt.amounts[i] = static_cast<int32_t>(work.*on_receipt[i] - before[i]);
  return context_->outcome;
}

void Executor::take_back(const Receipt& receipt) {
  if (!receipt.complete) return;
  const auto uncount = [&](events::CfWork& counts) {
    --counts.executions;
    counts.active_lanes -= receipt.lanes;
  };
  uncount(context_->work.by_address[receipt.cf_address]);
  const Clause& clause = launch_->lowered->clauses[receipt.cf_address];
  if (clause.segments > 0 && receipt.lanes > 0) uncount(context_->segment_runs[clause.first_segment]);
  for (size_t i = 0; i < on_receipt.size(); ++i) context_->work.*on_receipt[i] -= receipt.amounts[i];
}

events::Work Executor::work() const {
  events::Work work = context_->work;
  for (const events::CfWork& cf : work.by_address) work.cf_instructions += cf.executions;
  for (size_t i = 0; i < context_->segment_runs.size(); ++i) {
    const auto [runs, lanes] = context_->segment_runs[i];
    const Segment& segment = launch_->lowered->segments[i];
    work.bundles += runs * segment.bundles;
    work.passes += runs * (segment.schedule.passes - segment.schedule.stall_passes);
    work.flops_sp += lanes * segment.flops_sp;
    work.flops_dp += lanes * segment.flops_dp;
    for (size_t n = 0; n < events::counted_slots; ++n)
      work.passes_filling[n] += runs * segment.schedule.passes_filling[n];
    segment.tally.add_to(work, runs, lanes);
    for (size_t slot = 0; slot < events::counted_slots; ++slot)
      for (size_t kind = 0; kind < events::op_kinds; ++kind) {
        work.slot_passes[slot][kind] += runs * segment.schedule.slot_passes[slot][kind];
        work.active_slot_lanes += lanes * segment.schedule.slot_passes[slot][kind];
      }
  }
  return work;
}

}  // namespace vliw5::exec
