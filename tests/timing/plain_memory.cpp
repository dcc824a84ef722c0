#include "tests/timing/plain_memory.hpp"

#include <deque>
#include <functional>
#include <list>
#include <map>
#include <utility>

#include "sim/config/parameters.hpp"
#include "sim/timing/wiring.hpp"
#include "tests/timing/plain_cache.hpp"

namespace vliw5::timing {
namespace {

using exec::AccessKind;

struct PlainRequest {
  uint32_t line = 0;
  AccessKind kind = AccessKind::none;
  uint32_t lanes = 0, bytes = 0;
  std::function<void(Cycle)> answer;  // Takes the cycle in which the answer leaves.
  Ticks seen = 0;
  uint32_t conflicts = 0;
  size_t source = 0;
};

// A clause or an export in a unit.
struct Task {
  JobRequest request;
  Job copy;  // The SIMD has its own back at the first response.
  Job* job = nullptr;
  size_t instruction = 0, line = 0;
  int waits = 0;
  Cycle ready = 0;
  bool issued() const { return instruction == job->instructions.size(); }
};

struct Unit {
  explicit Unit(Block& block) : simds(block) {}
  ResponderPorts<JobRequest> simds;
  std::list<Task> tasks;
  Cycle free = 0, last_return = 0;
  int lines_out = 0;
};

struct Level {
  PlainCache cache;
  std::list<Miss> misses;
  std::list<PlainRequest> queue;
  std::list<size_t> turns, arrived;  // In L2: the sources that wait for a turn, and those of new requests.
  Ticks port = 0;

  Cycle use_port(Cycle now, Ticks cost) {
    port = std::max(port, now * ticks_per_cycle) + cost;
    return (port - cost) / ticks_per_cycle;
  }
};

struct Channel {
  std::list<PlainRequest> queue, outside, combiner;  // In the combiner, `seen` is the deadline.
  int writes_out = 0, overtakes = 0;
  bool modified = false, writing = false;
  std::map<uint32_t, uint32_t> open_rows;
  std::map<uint32_t, Ticks> bank_ready;
  Ticks bus = 0, any_bank_ready = 0, last_choice = 0, refreshed = 0;
};

// It is a block only so that its ports have an owner. Its stage never runs.
class PlainMemory : public Block {
 public:
  PlainMemory(Stage& stage, const config::Config& config, Links& links, const CodeLayout& code)
      : Block(stage, "plain"),
        c_(config),
        l2_link_(links.l2.latency),
        write_link_(links.write.latency),
        dram_link_(links.dram.latency),
        most_overtakes_(std::get<int64_t>(config::parameter("dram.overtakes").get(config))),
        channels_(c_.dram.channels) {
    uint64_t seed = static_cast<uint64_t>(c_.cache.seed) << 32;
    const int per_kib = 1024 / c_.cache.line_bytes;
    for (int i = 0; i < c_.texture_units(); ++i)
      links.texture.responders.push_back(units_.emplace_back(*this).simds.end());
    if (c_.vertex.kib > 0) links.vertex.responders.push_back(units_.emplace_back(*this).simds.end());
    for (int i = 0; i < c_.simd.engines; ++i)
      links.exports.responders.push_back(exports_.emplace_back(*this).simds.end());
    for (size_t i = 0; i < units_.size(); ++i) {
      l1_.push_back({{(is_vertex(i) ? c_.vertex.kib : c_.l1.kib) * per_kib, c_.l1.ways, c_.l1.replacement, seed++}});
    }
    for (int i = 0; i < c_.l2_slices(); ++i)
      l2_.push_back({{c_.l2.kib * per_kib / c_.l2_slices(), c_.l2.ways, c_.l2.replacement, seed++}});
    for (int i = 0; i < c_.dram.channels; ++i) write_.push_back({{c_.write.cache_kib * per_kib, 0, "lru", 0}});
    for (int i = 0; i < c_.simd.engines && !code.fits(); ++i) {
      links.instructions.responders.push_back(code_units_.emplace_back(*this).simds.end());
      PlainCache& cache = code_.emplace_back(Level{{c_.icache.kib * per_kib, 0, "lru", 0}}).cache;
      for (uint32_t way = 0; way < cache.ways; ++way)
        cache.sets[0].push_back({code.first_line() + way, ++cache.clock, nullptr});
    }
  }

  void tick(Cycle now) {
    now_ = now;
    for (; !events_.empty() && events_.begin()->first.first == now; events_.erase(events_.begin())) {
      events_.begin()->second();
      extend_launch_to(now);
    }
    for (size_t i = 0; i < units_.size(); ++i) tick_texture(i);
    for (size_t i = 0; i < code_.size(); ++i) tick_code(i);
    for (size_t i = 0; i < l2_.size(); ++i) tick_l2(i);
    for (size_t i = 0; i < exports_.size(); ++i) tick_export(i);
    for (size_t i = 0; i < channels_.size(); ++i) tick_write_path(i);
    for (size_t i = 0; i < channels_.size(); ++i) tick_dram(channels_[i]);
  }

  bool idle() const {
    const auto empty = [](const Channel& channel) { return channel.queue.empty() && channel.combiner.empty(); };
    const auto served = [](const Level& level) { return level.queue.empty(); };
    return events_.empty() && std::all_of(channels_.begin(), channels_.end(), empty) &&
           std::all_of(write_.begin(), write_.end(), served);
  }

  std::string state() const override { return {}; }

 private:
  Cycle advance(Cycle /*now*/, Cycle /*horizon*/) override { return never; }

  static void complete(Unit& unit, const Task& task, Cycle cycle, bool acknowledgement = false) {
    unit.simds.responses.send(cycle, {task.request.tag, acknowledgement}, task.request.requester);
  }

  bool is_vertex(size_t unit) const { return static_cast<int>(unit) == c_.texture_units(); }
  void at(Cycle cycle, size_t source, Action action) { events_.emplace(std::pair(cycle, source), std::move(action)); }
  Ticks line_ticks(int bytes_per_cycle) const { return to_ticks(1.0 * c_.cache.line_bytes / bytes_per_cycle); }
  Ticks ns(double time) const { return to_ticks(time * c_.clock.engine_mhz / 1e3); }
  uint64_t run_of(uint32_t line) const { return uint64_t{line} * c_.cache.line_bytes / c_.dram.interleave_bytes; }
  size_t channel_of(uint32_t line) const { return run_of(line) % c_.dram.channels; }
  uint32_t bank_of(uint32_t line) const { return run_of(line) / c_.dram.channels % c_.dram.banks; }
  uint32_t row_of(uint32_t line) const {
    return uint64_t{line} * c_.cache.line_bytes / c_.dram.channels / c_.dram.banks / c_.dram.row_bytes;
  }

  Cycle fetch_cycles(const Job& job, size_t from, size_t to) const {
    const bool vertex = job.step.kind == events::StepKind::vertex && c_.vertex.kib > 0;
    const Cycle addresses =
        divide_up<Cycle>(64, vertex ? c_.vertex.addresses_per_cycle : c_.texture.addresses_per_cycle);
    Cycle sum = 0;
    for (size_t i = from; i < to; ++i) {
      const uint64_t bytes = 64 * job.instructions[i].bytes_per_lane;
      sum += std::max({divide_up(addresses * (16 + job.instructions[i].quad_repeats), 16),
                       divide_up(bytes, c_.l1.bytes_per_cycle),
                       job.instructions[i].filtered ? divide_up(bytes, c_.texture.filter_bytes_per_cycle) : 0});
    }
    return sum;
  }

  // The task whose next instruction may start now.
  Task* next_task(Unit& unit) const {
    if (unit.free > now_) return nullptr;
    if (!unit.tasks.empty() && !unit.tasks.back().issued()) return &unit.tasks.back();
    if (unit.simds.requests.next() > now_) return nullptr;
    const JobRequest request = unit.simds.requests.take();
    Task& task = unit.tasks.emplace_back(Task{request, *request.job});
    task.job = &task.copy;
    return &task;
  }

  void tick_texture(size_t index) {
    Unit& unit = units_[index];
    if (Task* task = next_task(unit)) {
      const uint32_t end = task->job->instructions[task->instruction].lines_end;
      while (task->line < end && read_l1(index, *task)) ++task->line;
      if (task->line == end) {
        unit.free = now_ + fetch_cycles(*task->job, task->instruction, task->instruction + 1);
        task->ready = std::max(task->ready, unit.free);
        ++task->instruction;
      }
    }
    for (; !unit.tasks.empty() && unit.tasks.front().issued() && unit.tasks.front().waits == 0;
         unit.tasks.pop_front()) {
      const Task& task = unit.tasks.front();
      unit.last_return = std::max(task.ready, unit.last_return + fetch_cycles(*task.job, 0, task.instruction));
      complete(unit, task, unit.last_return);
    }
  }

  bool read_l1(size_t index, Task& task) {
    Level& l1 = l1_[index];
    const uint32_t line = task.job->lines[task.line].number;
    const AccessKind kind = task.job->instructions[task.instruction].kind;
    const bool cached = kind != AccessKind::uncached_read;
    if (cached && l1.cache.hit(line, line)) return true;
    Miss* miss = find_miss(l1.misses, line, cached ? nullptr : &task);
    if (miss == nullptr) {
      if (std::ssize(l1.misses) == c_.l1.misses) return false;
      miss = &l1.misses.emplace_back(Miss{line, cached ? nullptr : &task});
      if (cached) l1.cache.reserve(miss, line);
      counters_.l1.misses += cached ? 1 : 0;
      const size_t slice = c_.l2.per_channel ? channel_of(line) : 0;
      const Action fill = [=, &l1] {
        l1.cache.fill(miss, line);
        end_miss(l1.misses, miss);
      };
      const PlainRequest request{line, kind, 0,    0, [=, this](Cycle sent) { at(sent + l2_link_.back, slice, fill); },
                                 0,    0,    index};
      at(l1.use_port(now_, line_ticks(c_.l1.bytes_per_cycle)) + l2_link_.out, index, [=, this] {
        l2_[slice].queue.push_back(request);
        l2_[slice].arrived.push_back(index);
      });
    }
    const Cycle rest = fetch_cycles(*task.job, task.instruction, task.job->instructions.size());
    ++task.waits;
    miss->waiters.emplace_back([&task, rest, this] {
      task.ready = std::max(task.ready, now_ + rest);
      --task.waits;
    });
    return true;
  }

  void tick_code(size_t index) {
    Unit& unit = code_units_[index];
    for (;;) {
      if (unit.tasks.empty() || unit.tasks.back().line == unit.tasks.back().job->lines.size()) {
        if (unit.simds.requests.next() > now_) break;
        const JobRequest request = unit.simds.requests.take();
        unit.tasks.push_back({.request = request, .job = request.job});
      }
      if (!read_code(index, unit.tasks.back())) break;
      ++unit.tasks.back().line;
    }
    unit.tasks.remove_if([&](const Task& task) {
      const bool done = task.line == task.job->lines.size() && task.waits == 0;
      if (done) complete(unit, task, now_);
      return done;
    });
  }

  bool read_code(size_t index, Task& task) {
    Level& level = code_[index];
    const uint32_t line = task.job->lines[task.line].number;
    if (level.cache.hit(line, 0)) return true;
    Miss* miss = find_miss(level.misses, line, nullptr);
    if (miss == nullptr) {
      if (std::ssize(level.misses) == c_.icache.misses) return false;
      miss = &level.misses.emplace_back(Miss{line, nullptr});
      level.cache.reserve(miss, 0);
      ++counters_.icache.misses;
      to_dram(line, AccessKind::sample, 2 + index, [=, &level] {
        level.cache.fill(miss, 0);
        end_miss(level.misses, miss);
      });
    }
    ++task.waits;
    miss->waiters.emplace_back([&task] { --task.waits; });
    return true;
  }

  void tick_l2(size_t index) {
    Level& l2 = l2_[index];
    while (!l2.queue.empty() && l2.port / ticks_per_cycle <= now_) {
      for (const size_t source : std::exchange(l2.arrived, {}))
        if (std::ranges::count(l2.turns, source) == 0) l2.turns.push_back(source);
      const size_t source = l2.turns.front();
      const auto request = std::ranges::find(l2.queue, source, &PlainRequest::source);
      if (!read_l2(l2, *request)) return;
      l2.use_port(now_, line_ticks(c_.l2.bytes_per_cycle));
      l2.queue.erase(request);
      l2.turns.pop_front();
      if (std::ranges::count(l2.queue, source, &PlainRequest::source) > 0) l2.turns.push_back(source);
    }
  }

  bool read_l2(Level& l2, const PlainRequest& request) {
    const uint32_t line = request.line, per_run = c_.dram.interleave_bytes / c_.cache.line_bytes;
    const uint32_t index = c_.l2.per_channel ? run_of(line) / c_.dram.channels * per_run + line % per_run : line;
    const bool cached = request.kind != AccessKind::uncached_read;
    if (cached && l2.cache.hit(line, index)) {
      request.answer(now_);
      return true;
    }
    Miss* miss = cached ? find_miss(l2.misses, line, nullptr) : nullptr;
    if (miss == nullptr) {
      if (std::ssize(l2.misses) == c_.l2.misses) return false;
      miss = &l2.misses.emplace_back(Miss{line, cached ? nullptr : this});
      if (cached) l2.cache.reserve(miss, index);
      counters_.l2.misses += cached ? 1 : 0;
      to_dram(line, AccessKind::sample, 0, [=, &l2] {
        l2.cache.fill(miss, index);
        end_miss(l2.misses, miss);
      });
    }
    miss->waiters.emplace_back([=, this] { request.answer(now_); });
    return true;
  }

  void tick_export(size_t index) {
    Unit& unit = exports_[index];
    Task* task = next_task(unit);
    if (task == nullptr) return;
    const Job::Instruction& instruction = task->job->instructions[task->instruction];
    const uint64_t bytes = 64 * (instruction.kind == AccessKind::pixel_write ? instruction.bytes_per_lane : 16);
    const Cycle done = now_ + std::max(divide_up<Cycle>(64, c_.exports.pixels_per_cycle),
                                       divide_up(bytes, c_.exports.bytes_per_cycle));
    for (; task->line < instruction.lines_end; ++task->line) {
      if (unit.lines_out == c_.exports.lines) return;
      ++unit.lines_out;
      ++task->waits;
      const Line line = task->job->lines[task->line];
      const size_t channel = channel_of(line.number);
      const Action taken = [=, &unit, this] {
        --unit.lines_out;
        --task->waits;
        acknowledge(unit, task, now_);
      };
      const PlainRequest request{line.number,
                                 instruction.kind,
                                 line.lanes,
                                 uint32_t{line.lanes} * instruction.bytes_per_lane,
                                 [=, this](Cycle sent) { at(sent + write_link_.back, channel, taken); },
                                 0,
                                 line.conflicts};
      at(done + write_link_.out, index, [=, this] { write_[channel].queue.push_back(request); });
    }
    unit.free = done;
    ++task->instruction;
    if (task->issued() && !task->job->reads) complete(unit, *task, done);
    acknowledge(unit, task, done);
  }

  void acknowledge(Unit& unit, Task* task, Cycle cycle) {
    if (!task->issued() || task->waits > 0) return;
    if (task->job->reads) complete(unit, *task, cycle);
    if (task->job->acknowledged) complete(unit, *task, cycle, true);
    unit.tasks.remove_if([&](const Task& each) { return &each == task; });
  }

  void tick_write_path(size_t index) {
    Level& path = write_[index];
    Channel& channel = channels_[index];
    while (channel.writes_out < c_.write.queue) {
      if (!channel.combiner.empty() && channel.combiner.front().seen <= now_) {
        flush(channel, channel.combiner.begin());
        continue;
      }
      if (path.queue.empty() || path.port / ticks_per_cycle > now_) return;
      const PlainRequest request = path.queue.front();
      path.queue.pop_front();
      const double lane_cycles = request.kind == AccessKind::atomic           ? c_.write.atomic_cycles
                                 : request.kind == AccessKind::complete_write ? c_.write.store_cycles
                                                                              : 0;
      path.use_port(now_, std::max(line_ticks(c_.l2.bytes_per_cycle),
                                   request.lanes * to_ticks(lane_cycles) +
                                       request.conflicts * to_ticks(c_.write.conflict_cycles)));
      if (request.kind == AccessKind::atomic || request.kind == AccessKind::uncached_read) {
        modify(path, channel, request);
      } else {
        combine(channel, request);
        request.answer(path.port / ticks_per_cycle);
      }
    }
  }

  void combine(Channel& channel, PlainRequest request) {
    const auto whole = static_cast<uint32_t>(c_.cache.line_bytes);
    if (request.bytes >= whole) return write_line(channel, request.line, request.lanes);
    for (auto part = channel.combiner.begin(); part != channel.combiner.end(); ++part) {
      if (part->line != request.line) continue;
      part->lanes += request.lanes + 1;
      if ((part->bytes += request.bytes) >= whole) flush(channel, part);
      return;
    }
    request.seen = now_ + c_.write.combine_cycles;
    channel.combiner.push_back(request);
    if (std::ssize(channel.combiner) > c_.write.combiner_lines) flush(channel, channel.combiner.begin());
  }

  void modify(Level& path, Channel& channel, const PlainRequest& request) {
    const Cycle served = path.port / ticks_per_cycle;
    channel.modified |= request.kind == AccessKind::atomic;
    if (path.cache.hit(request.line, 0)) return request.answer(served);
    Miss* miss = find_miss(path.misses, request.line, nullptr);
    if (miss == nullptr) {
      miss = &path.misses.emplace_back(Miss{request.line, nullptr});
      ++channel.writes_out;
      to_dram(request.line, AccessKind::sample, 1, [=, &path, &channel] {
        --channel.writes_out;
        path.cache.fill(miss, 0);
        end_miss(path.misses, miss);
      });
      if (const auto evicted = path.cache.reserve(miss, 0); evicted && channel.modified)
        write_line(channel, *evicted, 0);
    }
    miss->waiters.emplace_back([=, this] { request.answer(std::max(served, now_)); });
  }

  void flush(Channel& channel, std::list<PlainRequest>::iterator part) {
    write_line(channel, part->line, part->lanes);
    channel.combiner.erase(part);
  }

  void write_line(Channel& channel, uint32_t line, uint32_t lanes) {
    ++channel.writes_out;
    to_dram(line, AccessKind::buffer_write, 1, [&channel] { --channel.writes_out; }, lanes);
  }

  void to_dram(uint32_t line, AccessKind kind, size_t source, const Action& done, uint32_t lanes = 0) {
    const size_t channel = channel_of(line);
    const Cycle arrival = now_ + dram_link_.out;
    const PlainRequest request{line,
                               kind,
                               lanes,
                               0,
                               [=, this](Cycle sent) { at(sent + dram_link_.back, channel, done); },
                               arrival * ticks_per_cycle};
    at(arrival, source, [=, this] {
      Channel& to = channels_[channel];
      const bool full = std::ranges::count(to.queue, kind, &PlainRequest::kind) == c_.dram.queue;
      (full ? to.outside : to.queue).push_back(request);
    });
  }

  bool row_hit(Channel& channel, const PlainRequest& request) const {
    const auto open = channel.open_rows.find(bank_of(request.line));
    return open != channel.open_rows.end() && open->second == row_of(request.line);
  }
  Ticks opening(Channel& channel, const PlainRequest& request) const {
    return std::max({request.seen, channel.bank_ready[bank_of(request.line)], channel.any_bank_ready});
  }
  Ticks start(Channel& channel, const PlainRequest& request) const {
    const bool turns = channel.writing != (request.kind == AccessKind::buffer_write);
    return std::max(channel.bus + (turns ? ns(c_.dram.turnaround_ns) : 0),
                    row_hit(channel, request) ? request.seen : opening(channel, request) + ns(c_.dram.row_miss_ns));
  }

  void tick_dram(Channel& channel) {
    const Ticks interval = ns(c_.dram.refresh_interval_ns);
    while (!channel.queue.empty() && channel.bus / ticks_per_cycle <= now_) {
      const Ticks time = std::max(channel.bus, now_ * ticks_per_cycle);
      if (time / interval > channel.refreshed) {
        channel.refreshed = time / interval;
        channel.any_bank_ready = channel.bus =
            std::max(channel.bus, channel.refreshed * interval) + ns(c_.dram.refresh_ns);
        channel.open_rows.clear();
        continue;
      }
      const auto best = choose(channel);
      const PlainRequest request = *best;  // NOLINT(performance-unnecessary-copy-initialization): erased below.
      channel.overtakes = best == channel.queue.begin() ? 0 : channel.overtakes + 1;
      channel.queue.erase(best);
      const auto next = std::ranges::find(channel.outside, request.kind, &PlainRequest::kind);
      if (next != channel.outside.end()) {
        next->seen = time;
        channel.queue.splice(channel.queue.end(), channel.outside, next);
      }
      transfer(channel, request);
    }
  }

  std::list<PlainRequest>::iterator choose(Channel& channel) const {
    auto best = channel.queue.begin(), each = best;
    if (c_.dram.scheduler == "fcfs" || channel.overtakes == most_overtakes_) return best;
    for (; each != channel.queue.end(); ++each) {
      if (start(channel, *each) < start(channel, *best)) best = each;
    }
    return best;
  }

  void transfer(Channel& channel, const PlainRequest& request) {
    Ticks& bank_ready = channel.bank_ready[bank_of(request.line)];
    const int bytes = std::min(request.lanes == 1 ? c_.dram.burst_bytes : c_.cache.line_bytes, c_.cache.line_bytes);
    const Ticks end = start(channel, request) + ns(bytes * c_.dram.channels / c_.peak_dram_gb_per_s());
    if (!row_hit(channel, request)) {
      const Ticks opened = opening(channel, request);
      bank_ready = opened + ns(c_.dram.row_cycle_ns);
      channel.any_bank_ready = opened + ns(c_.dram.row_gap_ns);
      channel.open_rows[bank_of(request.line)] = row_of(request.line);
      ++counters_.dram.row_misses;
    }
    bank_ready = std::max(bank_ready, end);
    channel.bus = end;
    channel.writing = request.kind == AccessKind::buffer_write;
    request.answer(divide_up(end, ticks_per_cycle));
  }

  const config::Config& c_;
  const Latency l2_link_, write_link_, dram_link_;
  const int64_t most_overtakes_;
  Cycle now_ = 0;
  std::multimap<std::pair<Cycle, size_t>, Action> events_;
  std::deque<Unit> units_, exports_, code_units_;
  std::vector<Level> l1_, l2_, write_, code_;
  std::vector<Channel> channels_;
};

}  // namespace

events::Counters run_on_plain_memory(exec::Executor& executor, const config::Config& config,
                                     const std::function<void(Links&)>& adjust) {
  const RunContext context(config);
  Stage shader, unused;
  unused.open_to_outside();
  Links links(context);
  if (adjust) adjust(links);
  ShaderArray shaders(shader, context, executor, links);
  PlainMemory memory(unused, config, links, shaders.execution.code);
  links.for_each([](std::string_view /*name*/, auto& link) { link.connect(); });
  shaders.dispatcher.wake_at(0);
  constexpr Cycle hung = 1000000;
  for (Cycle now = 0; now < hung && (!shaders.dispatcher.done() || !memory.idle()); ++now) {
    if (shader.due() == now) shader.activate(now);
    memory.tick(now);
  }
  events::Counters counters = unused.counters();
  counters.cycles = std::max(counters.cycles, shader.counters().cycles);
  return counters;
}

}  // namespace vliw5::timing
