#include "sim/exec/inspection.hpp"

#include <algorithm>

#include "sim/exec/context.hpp"
#include "sim/exec/independence.hpp"

namespace vliw5::exec {
namespace {

const Segment& running_segment(const Lowered& lowered, const Wavefront& wavefront) {
  return lowered.segments[lowered.clauses[wavefront.next.cf_address].first_segment + wavefront.segment];
}

template <class Visit>
void for_each_resident(const LaunchState::SimdGroups& groups, Visit visit) {
  for (const auto& group : groups.all)
    if (std::ranges::count(groups.idle, group.get()) == 0) std::ranges::for_each(group->members, visit);
}

}  // namespace

const DecodedKernel& Inspection::kernel() const { return launch_->kernel; }
const Geometry& Inspection::geometry() const { return bindings().geometry; }
const Bindings& Inspection::bindings() const { return launch_->resources.bindings(); }
std::vector<Memory> Inspection::writable_memory() const { return exec::writable_memory(*launch_); }

uint64_t Inspection::number(const Wavefront& wavefront) const {
  return wavefront.group->index * launch_->demand.wavefronts + wavefront.index_in_group;
}

std::vector<const Wavefront*> Inspection::residents() const {
  std::vector<const Wavefront*> all;
  for (const LaunchState::SimdGroups& groups : launch_->groups)
    for_each_resident(groups, [&](const Wavefront* wavefront) { all.push_back(wavefront); });
  std::ranges::sort(all, {}, [this](const Wavefront* wavefront) { return number(*wavefront); });
  return all;
}

const Wavefront* Inspection::find(int simd, uint64_t wanted) const {
  // A group that is idle keeps its last index, which no resident group has.
  const uint64_t size = launch_->demand.wavefronts;
  for (const auto& group : launch_->groups[simd].all)
    if (group->index == wanted / size) return group->members[wanted % size];
  return nullptr;
}

std::string Inspection::describe(const Wavefront& wavefront) const { return launch_->layout.describe(wavefront); }
int Inspection::lanes() const { return launch_->config.simd.lanes; }
Memory Inspection::constants(int buffer) const { return launch_->resources.constants(buffer); }
const Image& Inspection::output(int number) const { return launch_->resources.output(number); }
std::span<const Access> Inspection::accesses() const { return context_->outcome.accesses; }
int Inspection::clause_temporaries() const { return launch_->config.isa.clause_temporaries; }

uint32_t Inspection::pass_of(const Wavefront& wavefront, uint32_t bundle) const {
  const Segment& segment = running_segment(*launch_->lowered, wavefront);
  return segment.schedule.pass_of_bundle[bundle - segment.first_bundle];
}

const Lanes& Inspection::previous(const Wavefront& wavefront, uint32_t bundle, int slot) const {
  const Segment& segment = running_segment(*launch_->lowered, wavefront);
  return context_->frame[segment.previous[bundle - segment.first_bundle][slot]];
}

const Lanes* Inspection::clause_temporary(const Wavefront& wavefront, uint32_t bundle, int gpr, int chan) const {
  const Segment& segment = running_segment(*launch_->lowered, wavefront);
  const std::vector<LanesRef>& places = segment.clause_temporaries[bundle - segment.first_bundle];
  const int index = (isa::addressable_gprs - 1 - gpr) * isa::channels + chan;
  return index < std::ssize(places) && places[index].exists() ? &context_->frame[places[index]] : nullptr;
}

}  // namespace vliw5::exec
