#pragma once

#include <array>
#include <deque>
#include <vector>

#include "sim/config/config.hpp"
#include "sim/events/counters.hpp"
#include "sim/events/observer.hpp"
#include "sim/timing/address_map.hpp"
#include "sim/timing/core/lines.hpp"
#include "sim/timing/inbox.hpp"
#include "sim/timing/messages.hpp"
#include "sim/timing/ticks.hpp"

namespace vliw5::timing {

// The two halves of a round trip.
struct Link {
  Cycle out, back;
  explicit Link(int latency) : out(static_cast<Cycle>(latency / 2)), back(static_cast<Cycle>(latency) - out) {}
};

struct Stages {
  static constexpr std::array names = {"shader", "texture", "l2", "exports", "writes", "gds", "dram"};
  Stage shader, texture, l2, exports, writes, gds, dram;  // `shader` has the dispatcher and the SIMDs.

  std::array<Stage*, names.size()> all() { return {&shader, &texture, &l2, &exports, &writes, &gds, &dram}; }
};

// What the blocks of one launch share: their stages and inboxes, the links' latencies, the counters and the observers.
struct Fabric {
  explicit Fabric(const config::Config& chip, std::vector<events::Observer*> watchers = {});

  const config::Config& config;
  const AddressMap map;
  const Link l1_link, l2_link, dram_link, export_link, gds_link;
  Stages stages;
  Coalescer coalescer{config};

  Inbox<int> finished_groups;                     // The SIMD's number.
  std::vector<Inbox<Completion>> completions;     // For each SIMD.
  std::vector<Inbox<Job*>> fetches;               // For each texture unit, then the vertex cache if there is one.
  std::vector<Inbox<Fill>> l1_fills;              // Likewise.
  std::vector<Inbox<LineRead>> l2_reads;          // For each slice.
  std::vector<Inbox<Fill>> l2_fills;              // Likewise.
  std::vector<Inbox<Job*>> exports, export_acks;  // For each engine.
  std::vector<Inbox<LineWrite>> writes;           // For each channel.
  std::vector<Inbox<Fill>> write_fills;           // Likewise.
  std::vector<Inbox<DramRequest>> dram;           // Likewise.
  Inbox<Job*> gds;

  bool groups_waiting = true;    // For room on a SIMD.
  events::Counters counters;     // `cycles` is the latest action so far.
  Cycle last_cycle = never - 1;  // No block acts after it.

  void reach(Cycle cycle) { counters.cycles = std::max(counters.cycles, cycle); }

  int engine_of(int simd) const { return simd % config.simd.engines; }
  uint32_t slice_of(uint32_t line) const { return config.l2.per_channel ? map.channel(line) : 0; }

  // `arrival` is when the result reaches the SIMD.
  void complete(Job* job, Cycle arrival, int source, bool acknowledgement = false) {
    using Of = Completion::Of;
    const Of of = acknowledgement   ? Of::acknowledgement
                  : job->data_share ? Of::data_share
                  : job->reads      ? Of::fetch
                                    : Of::write;
    completions[job->step.simd].post(arrival + config.simd.clause_latency, source, {job, job->step.slot, of});
  }
  // `done` is when the transfer ends.
  void answer(const DramRequest& request, int channel, Cycle done) {
    Inbox<Fill>& inbox = request.from_l2 ? l2_fills[config.l2.per_channel ? channel : 0] : write_fills[channel];
    inbox.post(done + dram_link.back, channel, {request.miss});
  }

  bool observed() const { return observed_; }
  bool strict_order() const { return strict_order_; }
  template <class Method, class Event>
  void notify(Method method, const Event& event) const {
    for (events::Observer* observer : observers_) (observer->*method)(event);
  }
  void notify_request(Cycle cycle, events::CacheLevel level, int unit, uint64_t wavefront, uint32_t line,
                      events::CacheOutcome outcome) const {
    if (observed()) {
      notify(&events::Observer::cache_request,
             events::CacheEvent{cycle, level, unit, wavefront, map.address(line), outcome});
    }
  }

  Job* new_job();
  void release(Job* job) {
    if (--job->holders == 0) spare_jobs_.push_back(job);
  }

 private:
  std::vector<events::Observer*> observers_;
  bool observed_, strict_order_;
  std::deque<Job> jobs_;
  std::vector<Job*> spare_jobs_;
};

// Sources of completions, which order those that arrive in one cycle.
enum CompletionSource : int { from_lds, from_gds, from_export, from_vertex, from_texture };

// Counts a request in the l1 or l2 section of the counters.
template <class Section>
void count_request(Section& section, events::CacheOutcome outcome) {
  using enum events::CacheOutcome;
  // Sums, because the host cannot predict whether a line has arrived.
  section.hits += outcome == hit ? 1 : 0;
  section.merges += outcome == merge ? 1 : 0;
  section.misses += outcome == miss ? 1 : 0;
  section.uncached += outcome == uncached ? 1 : 0;
}

}  // namespace vliw5::timing
