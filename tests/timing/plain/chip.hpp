#pragma once

#include <algorithm>
#include <functional>
#include <list>
#include <map>
#include <utility>

#include "sim/timing/wiring.hpp"
#include "tests/timing/plain/cache.hpp"

namespace vliw5::timing::plain {

// Takes the cycle in which the answer leaves.
using Answer = std::function<void(Cycle)>;

// What the blocks share: the clock, the events to come, and the address map.
struct Chip {
  const config::Config& config;
  events::Counters& counters;
  const Links& links;
  Cycle now = 0;
  std::multimap<std::pair<Cycle, size_t>, Action> events;

  // Within a cycle, events go by their source.
  void at(Cycle cycle, size_t source, Action action) { events.emplace(std::pair(cycle, source), std::move(action)); }
  Answer answer(Latency link, size_t source, const Action& action) {
    return [=, this](Cycle sent) { at(sent + link.back, source, action); };
  }

  int lines(int kib) const { return kib * 1024 / config.cache.line_bytes; }
  uint64_t seed(int cache) const { return (static_cast<uint64_t>(config.cache.seed) << 32) + cache; }
  Ticks line_ticks(double bytes_per_cycle) const { return to_ticks(config.cache.line_bytes / bytes_per_cycle); }
  Ticks ns(double time) const { return to_ticks(time * config.clock.engine_mhz / 1e3); }

  uint64_t address_of(uint32_t line) const { return uint64_t{line} * config.cache.line_bytes; }
  uint64_t run_of(uint32_t line) const { return address_of(line) / config.dram.interleave_bytes; }
  size_t channel_of(uint32_t line) const { return run_of(line) % config.dram.channels; }
  uint32_t bank_of(uint32_t line) const { return run_of(line) / config.dram.channels % config.dram.banks; }
  uint32_t row_of(uint32_t line) const {
    return address_of(line) / config.dram.channels / config.dram.banks / config.dram.row_bytes;
  }
};

// A path that carries one thing at a time.
struct Port {
  Ticks busy_until = 0;

  Cycle free() const { return busy_until / ticks_per_cycle; }
  // Returns the cycle in which it starts.
  Cycle use(Cycle now, Ticks cost) {
    busy_until = std::max(busy_until, now * ticks_per_cycle) + cost;
    return (busy_until - cost) / ticks_per_cycle;
  }
};

// A clause or an export in a unit.
struct Task {
  explicit Task(const JobRequest& from) : request(from), job(*from.job) {}

  JobRequest request;
  Job job;  // A copy: the SIMD has its own back at the first response.
  size_t instruction = 0, line = 0;
  int waits = 0;
  Cycle ready = 0;

  bool issued() const { return instruction == job.instructions.size(); }
};

// A block that takes jobs from the SIMDs.
struct Unit {
  Unit(Chip& whole, Block& owner, size_t number) : chip(whole), index(number), simds(owner) {}

  Chip& chip;
  const size_t index;
  ResponderPorts<JobRequest> simds;
  std::list<Task> tasks;

  bool has_request() const { return simds.requests.next() <= chip.now; }
  bool in_mid_task() const { return !tasks.empty() && !tasks.back().issued(); }
  void complete(const Task& task, Cycle cycle, bool acknowledgement = false) {
    simds.responses.send(cycle, {task.request.tag, acknowledgement}, task.request.requester);
  }
};

}  // namespace vliw5::timing::plain
