#include "sim/exec/trial_run.hpp"

#include <algorithm>
#include <cstring>
#include <functional>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "sim/exec/checkpoint.hpp"
#include "sim/exec/context.hpp"
#include "sim/exec/independence.hpp"
#include "support/errors.hpp"

namespace vliw5::exec {
namespace {

// A dword of memory or LDS, or the whole of the GDS or a SIMD's shared registers, by its address on the host.
using Cell = const void*;

// Who has read and written a cell.
class Sharing {
 public:
  void add(const void* user, bool reads, bool writes) {
    shared_ |= last_user_ != nullptr && last_user_ != user;
    last_user_ = user;
    read_ |= reads;
    written_ |= writes;
  }
  bool passes_values() const { return shared_ && read_ && written_; }

 private:
  const void* last_user_ = nullptr;
  bool shared_ = false, read_ = false, written_ = false;
};

// What a group can see besides its wavefronts' own state.
struct Surroundings {
  std::vector<uint32_t> lds, gds;
  std::vector<Lanes> shared_gprs;
  std::vector<std::vector<std::byte>> returned;
  std::unordered_map<Cell, uint32_t> changed_dwords;
  bool operator==(const Surroundings&) const = default;
};

class TrialRun {
 public:
  TrialRun(LaunchState& launch, uint64_t group_steps)
      : launch_(launch), checkpoint_(launch), group_steps_(group_steps) {
    context_.after_lds_request = std::bind_front(&TrialRun::note_lds, this);
  }

  bool is_endless(std::span<Group* const> groups, bool more_groups_may_start) {
    for (Group* group : groups) {
      if (!never_ends(*group)) return false;
      if (depends_on_nothing_) return true;
      if (more_groups_may_start) return false;
    }
    return !has_race(among_groups_);
  }

  uint64_t cost_in_steps() const {
    constexpr uint64_t bytes_copied_in_a_step = 256;
    uint64_t cost = steps_;
    for (const Checkpoint::Copy& copy : checkpoint_.copies()) cost += copy.before.size() / bytes_copied_in_a_step;
    return cost;
  }

 private:
  enum class Fate : uint8_t { repeats, reaches_barrier, unknown };
  using Ledger = std::unordered_map<Cell, Sharing>;

  // Goes from barrier to barrier, until the group repeats its state there or some wavefront never reaches the next.
  bool never_ends(Group& group) {
    if (std::ranges::all_of(group.members, &Wavefront::finished)) return false;
    checkpoint_.keep(group);
    last_step_ = steps_ + group_steps_;
    changed_dwords_.clear();
    lds_ = group.lds;
    has_read_ = false;
    using State = std::pair<std::vector<Wavefront>, Surroundings>;
    const auto same = [&](const Wavefront& a, const Wavefront& b) { return same_state(a, b, hint_); };
    const auto is_back_at = [&](const State& earlier) {
      return std::ranges::equal(group.storage, earlier.first, same) && surroundings(group) == earlier.second;
    };
    CycleSearch<State> search;
    do {
      const Fate fate = run_to_barrier(group);
      if (fate != Fate::reaches_barrier) return fate == Fate::repeats;
    } while (!search.repeats(is_back_at, [&] { return State{group.storage, surroundings(group)}; }));
    depends_on_nothing_ = !has_read_;
    return true;
  }

  Fate run_to_barrier(Group& group) {
    within_group_.clear();
    std::vector<Wavefront*> runnable;
    for (Wavefront* wavefront : group.members)
      if (!wavefront->finished && !wavefront->at_barrier) runnable.push_back(wavefront);
    bool any_repeats = false;
    for (Wavefront* wavefront : runnable) {
      const Fate fate = run_alone(*wavefront);
      if (fate == Fate::unknown || depends_on_nothing_) return fate;
      any_repeats |= fate == Fate::repeats;
    }
    if (!any_repeats) return runnable.empty() ? Fate::unknown : Fate::reaches_barrier;
    return has_race(within_group_) ? Fate::unknown : Fate::repeats;
  }

  Fate run_alone(Wavefront& wavefront) {
    using State = std::pair<Wavefront, Surroundings>;
    // What it never reads cannot steer it.
    const auto is_back_at = [&](const State& earlier) {
      return same_state(wavefront, earlier.first, hint_) &&
             (!has_read_ || surroundings(*wavefront.group) == earlier.second);
    };
    constexpr uint64_t first_copy = 16;  // Most reach a barrier sooner.
    CycleSearch<State> search(first_copy);
    while (steps_ < last_step_) {
      if (ends_next(wavefront)) return Fate::unknown;
      const Outcome& outcome = take_step(wavefront);
      if (outcome.finished || context_.read_the_clock) return Fate::unknown;
      if (outcome.waits_for_group || outcome.releases_group) return Fate::reaches_barrier;
      if (search.repeats(is_back_at, [&] { return State{wavefront, surroundings(*wavefront.group)}; })) {
        depends_on_nothing_ = !has_read_;
        return Fate::repeats;
      }
    }
    return Fate::unknown;
  }

  // A last step saves registers to the caller's arrays, which no checkpoint holds.
  bool ends_next(const Wavefront& wavefront) const {
    const auto& cf = launch_.kernel.code.cf;
    if (wavefront.next.cf_address >= cf.size()) return true;
    return cf[wavefront.next.cf_address].end_of_program && !launch_.resources.bindings().registers_out.empty();
  }

  const Outcome& take_step(Wavefront& wavefront) {
    ++steps_;
    const Next next = wavefront.next;
    if (next.independent || next.unit == Unit::control || next.unit == Unit::wait_ack) return step(context_, wavefront);

    if (next.unit != Unit::alu) checkpoint_.keep_memory();
    Group& group = *wavefront.group;
    const std::vector<Lanes>& shared_gprs = launch_.shared_gprs[group.simd];
    const std::vector<Lanes> shared_before = shared_gprs;
    const std::span<const uint32_t> gds = next.unit == Unit::gds ? launch_.resources.gds() : std::span<uint32_t>();
    const std::vector<uint32_t> gds_before(gds.begin(), gds.end());
    const Outcome& outcome = step(context_, wavefront);

    for (const Access& access : outcome.accesses)
      if (access.kind < AccessKind::lds) note_memory(wavefront, access);
    if (!gds.empty()) note_whole(wavefront, gds.data(), !std::ranges::equal(gds, gds_before));
    if (!shared_gprs.empty()) note_whole(wavefront, &shared_gprs, shared_gprs != shared_before);
    // An indexed constant is read without an access, so a kernel that writes its constants is beyond proof.
    if (next.unit == Unit::alu && writes_constants_) last_step_ = 0;
    return outcome;
  }

  void note_lds(const Wavefront& wavefront, Touch touch, const Lanes& offsets, LaneMask lanes) {
    for_each_lane(lanes, [&](int lane) {
      const size_t index = offsets[lane] / 4;
      const uint32_t& dword = wavefront.group->lds[index];
      note(wavefront, &dword, touch != Touch::write, touch != Touch::read);
      if (std::exchange(lds_[index], dword) != dword) ever_changed_.insert(&dword);
    });
  }

  void note_whole(const Wavefront& wavefront, Cell cell, bool changed) {
    note(wavefront, cell, true, changed);
    if (changed) ever_changed_.insert(cell);
  }

  void note(const Wavefront& wavefront, Cell cell, bool reads, bool writes) {
    has_read_ |= reads;
    within_group_[cell].add(&wavefront, reads, writes);
    among_groups_[cell].add(wavefront.group, reads, writes);
  }

  void note_memory(const Wavefront& wavefront, const Access& access) {
    const bool writes = access.kind >= AccessKind::pixel_write;
    const bool reads = !writes || access.returns;
    for (const Checkpoint::Copy& copy : checkpoint_.copies()) {
      const Memory& memory = copy.memory;
      const Image* image = access.image;
      if (image && image->memory.address != memory.address) continue;
      const auto note_bytes = [&](uint64_t first, uint64_t end) {
        for (uint64_t offset = first / 4 * 4; offset < end && offset + 4 <= memory.bytes.size(); offset += 4) {
          note(wavefront, &memory.bytes[offset], reads, writes);
          if (writes) note_value(&memory.bytes[offset], &copy.before[offset]);
        }
      };
      // A filter's footprint is taken as the whole image.
      if (image && access.filtered) {
        note_bytes(0, memory.bytes.size());
        continue;
      }
      for_each_lane(access.lanes, [&](int lane) {
        const uint64_t first = image
                                   ? (uint64_t{access.y[lane]} * image->pitch() + access.x[lane]) * image->texel_bytes()
                                   : uint32_t{access.x[lane] - memory.address};
        note_bytes(first, first + (image ? image->texel_bytes() : access.bytes_per_lane));
      });
    }
  }

  void note_value(const std::byte* dword, const std::byte* before) {
    if (std::memcmp(dword, before, 4) == 0) {
      changed_dwords_.erase(dword);
      return;
    }
    std::memcpy(&changed_dwords_[dword], dword, 4);
    ever_changed_.insert(dword);
  }

  bool has_race(const Ledger& ledger) const {
    return std::ranges::any_of(
        ledger, [&](const auto& entry) { return entry.second.passes_values() && ever_changed_.contains(entry.first); });
  }

  Surroundings surroundings(const Group& group) const {
    const bool uses_gds = std::ranges::count(launch_.next, Unit::gds, &Next::unit) > 0;
    const std::span<const uint32_t> gds = uses_gds ? launch_.resources.gds() : std::span<uint32_t>();
    return {group.lds,
            {gds.begin(), gds.end()},
            launch_.shared_gprs[group.simd],
            returned_values(launch_),
            changed_dwords_};
  }

  LaunchState& launch_;
  Context context_{launch_};  // Its own, so that its steps count for nothing.
  Checkpoint checkpoint_;
  const uint64_t group_steps_;
  const bool writes_constants_ = writes_its_constants(launch_);
  uint64_t steps_ = 0, last_step_ = 0;
  size_t hint_ = 0;
  bool depends_on_nothing_ = false;
  Ledger among_groups_, within_group_;  // The second since the last barrier.
  std::unordered_set<Cell> ever_changed_;
  // Of the group under trial.
  bool has_read_ = false;
  std::vector<uint32_t> lds_;
  std::unordered_map<Cell, uint32_t> changed_dwords_;
};

}  // namespace

Trial run_trial(LaunchState& launch, const Group& suspect, uint64_t group_steps, bool more_groups_may_start) {
  std::vector<Group*> groups;
  for (const LaunchState::SimdGroups& simd : launch.groups)
    for (const auto& group : simd.all)
      if (std::ranges::count(simd.idle, group.get()) == 0) groups.push_back(group.get());
  if (groups.empty()) return {};
  std::ranges::partition(groups, [&](const Group* group) { return group == &suspect; });

  TrialRun run(launch, group_steps);
  bool endless = false;
  try {
    endless = run.is_endless(groups, more_groups_may_start);
  } catch (const ProgramFault&) {
    endless = false;  // The real run will meet the fault in its own time.
  }
  return {endless, run.cost_in_steps()};
}

}  // namespace vliw5::exec
