#include "sim/timing/memory/texture_unit.hpp"

#include <fmt/core.h>

#include "sim/timing/memory/cache_contents.hpp"

namespace vliw5::timing {
namespace {

uint32_t cycles_for(const config::Config& config, uint32_t per_lane, int per_cycle) {
  return divide_up<uint32_t>(per_lane * config.simd.lanes, per_cycle);
}

}  // namespace

TextureUnit::TextureUnit(Stage& stage, const RunContext& context, int index, Cache& l1)
    : Block(stage, index == context.config.texture_units() ? "vertex" : "texture",
            index == context.config.texture_units() ? -1 : index),
      context_(context),
      index_(index),
      vertex_(index == context.config.texture_units()),
      l1_(l1),
      prefetcher_(PrefetchUnit::make(context.config.l1.prefetcher, context.config, l1_spec(context.config, index), l1,
                                     prefetch_hooks())),
      address_cycles_(
          cycles_for(context.config, 1,
                     vertex_ ? context.config.vertex.addresses_per_cycle : context.config.texture.addresses_per_cycle)),
      line_ticks_(to_ticks(1.0 * context.config.cache.line_bytes / context.config.l1.bytes_per_cycle)),
      targets_(context.config.l1.misses) {
  for (uint32_t bytes = 0; bytes < data_cycles_.size(); ++bytes)
    data_cycles_[bytes] = cycles_for(context.config, bytes, context.config.l1.bytes_per_cycle);
}

[[gnu::flatten]] Cycle TextureUnit::advance(Cycle /*now*/, Cycle horizon) {
  for (;;) {
    const Cycle next = std::min(memory.responses.next(), next_fetch());
    if (next >= horizon) return next;
    if (next == memory.responses.next())
      fill(next);
    else
      fetch(next);
  }
}

Cycle TextureUnit::next_fetch() const {
  if (stalled_) return never;
  return current_ != nullptr ? free_ : std::max(free_, simds.requests.next());
}

// The slowest of the three stages sets the pace, however few lanes are active.
TextureUnit::Cost TextureUnit::cost(const Job::Instruction& instruction) const {
  const config::Config& config = context_.config;
  events::Counters::Texture& counters = counters_.texture;
  Cost slowest{address_cycles_, &counters.address_cycles};
  if (instruction.quad_repeats > 0)
    slowest.cycles += divide_up<uint32_t>(address_cycles_ * instruction.quad_repeats, config.simd.lanes / 4);
  const uint32_t data = data_cycles_[instruction.bytes_per_lane];
  if (data > slowest.cycles) slowest = {data, &counters.data_cycles};
  if (instruction.filtered) {
    const uint32_t filter = cycles_for(config, instruction.bytes_per_lane, config.texture.filter_bytes_per_cycle);
    if (filter > slowest.cycles) slowest = {filter, &counters.filter_cycles};
  }
  if (vertex_) slowest.counter = &counters_.vertex.busy_cycles;
  return slowest;
}

void TextureUnit::begin_clause(const JobRequest& request) {
  instruction_ = line_ = cycles_left_ = 0;
  costs_.clear();
  for (const Job::Instruction& instruction : request.job->instructions)
    cycles_left_ += costs_.emplace_back(cost(instruction)).cycles;
  current_ = &clauses_.emplace_back(Clause{request, 0, cycles_left_});
  watched_ = context_.observed() || prefetcher_ != nullptr || request.job->reports_accesses;
}

// Looks up the lines of one fetch, or those that a stall left over.
void TextureUnit::fetch(Cycle now) {
  if (current_ == nullptr) begin_clause(simds.requests.take());
  const Job& job = *current_->request.job;
  const Job::Instruction& instruction = job.instructions[instruction_];
  const bool uncached = instruction.kind == exec::AccessKind::uncached_read;
  const auto wavefront = static_cast<uint32_t>(job.step.wavefront);
  const auto read = [&](const Line& line) {
    return uncached ? read_uncached(line.number, wavefront, now) : read_cached(line.number, wavefront, now);
  };
  free_ = now;
  const Line *line = job.lines.data() + line_, *end = job.lines.data() + instruction.lines_end;
  while (line != end && read(*line)) ++line;
  line_ = static_cast<uint32_t>(line - job.lines.data());
  stalled_ = line != end;
  if (stalled_) return;

  const auto [cycles, counter] = costs_[instruction_];
  *counter += cycles;
  cycles_left_ -= cycles;
  free_ += cycles;
  if (++instruction_ < costs_.size()) return;
  current_->ready = std::max(current_->ready, free_);
  current_ = nullptr;
  return_clauses();
}

void TextureUnit::return_clauses() {
  while (!clauses_.empty() && &clauses_.front() != current_ && clauses_.front().lines_awaited == 0) {
    const Clause& clause = clauses_.front();
    last_return_ = std::max(clause.ready, last_return_ + clause.cycles);
    simds.responses.send(last_return_, {clause.request.tag}, clause.request.requester);
    clauses_.pop_front();
  }
}

bool TextureUnit::read_cached(uint32_t line, uint32_t wavefront, Cycle now) {
  using enum events::CacheOutcome;
  const Cache::Address address = l1_.address(line, line);
  if (const auto [found, pending] = l1_.look_up(address, wavefront, now); found) {
    const bool joins_prefetch = watched_ && pending != no_mshr && targets_[pending].clause == nullptr;
    if (joins_prefetch) await(pending);
    count(line, pending == no_mshr ? hit : merge, no_line, now);
    return true;
  }
  if (l1_.mshrs().full()) return false;
  const auto [mshr, evicted] = l1_.begin_miss(address, wavefront, now);
  await(mshr);
  send_miss({wavefront, line, evicted, mshr, LineRead::Kind::demand}, now);
  count(line, miss, evicted, now);
  return true;
}

// Uncached reads merge only within a clause (Evergreen ISA 2.8). The lines of one fetch all differ.
bool TextureUnit::read_uncached(uint32_t line, uint32_t wavefront, Cycle now) {
  const bool first_fetch = instruction_ == 0, last_fetch = instruction_ + 1 == costs_.size();
  const Mshr earlier = first_fetch ? no_mshr : l1_.find_uncached(line);
  const bool merges = earlier != no_mshr && targets_[earlier].clause == current_;
  if (!merges) {
    if (l1_.mshrs().full()) return false;
    const Mshr mshr = l1_.begin_uncached_miss();
    if (!last_fetch) l1_.share_uncached(mshr, line);
    await(mshr);
    send_miss({wavefront, line, no_line, mshr, LineRead::Kind::uncached}, now);
  }
  count(line, events::CacheOutcome::uncached, no_line, now);
  return true;
}

void TextureUnit::await(Mshr mshr) {
  targets_[mshr] = {current_, cycles_left_};
  ++current_->lines_awaited;
}

void TextureUnit::send_miss(const LineRead& request, Cycle now) {
  counters_.l1.evictions += request.evicted != no_line ? 1 : 0;
  memory.requests.send(miss_path_.take(now, line_ticks_), request, context_.addresses.slice(request.line));
}

void TextureUnit::fill(Cycle now) {
  const auto mshr = static_cast<Mshr>(memory.responses.take().tag);
  l1_.fill(mshr);
  if (const auto [clause, cycles_after] = targets_[mshr]; clause != nullptr) {
    clause->ready = std::max(clause->ready, now + cycles_after);
    if (--clause->lines_awaited == 0) return_clauses();
  }
  if (stalled_) {
    counters_.texture.stall_cycles += now - free_;
    free_ = now;
    stalled_ = false;
  }
}

void TextureUnit::count(uint32_t line, events::CacheOutcome outcome, uint32_t evicted, Cycle now) {
  count_request(counters_.l1, outcome);
  if (watched_) [[unlikely]]
    publish(line, outcome, evicted, now);
}

void TextureUnit::publish(uint32_t line, events::CacheOutcome outcome, uint32_t evicted, Cycle now) {
  Job& job = *current_->request.job;
  const CacheAccess access{now, job.step.wavefront, line, outcome, evicted, job.step.cf_address, instruction_};
  context_.notify_request(now, events::CacheLevel::l1, index_, access.wavefront, line, outcome);
  if (job.reports_accesses) job.accesses.push_back(access);
  if (prefetcher_) prefetcher_->accessed(access);
}

PrefetchUnit::Hooks TextureUnit::prefetch_hooks() {
  const auto address = [this](int64_t line) -> std::optional<Cache::Address> {
    if (!context_.addresses.exists(line)) return {};
    return l1_.address(static_cast<uint32_t>(line), static_cast<uint32_t>(line));
  };
  const auto send = [this](const CacheAccess& cause, uint32_t line, Cache::Miss miss) {
    targets_[miss.mshr] = {};
    const auto wavefront = static_cast<uint32_t>(cause.wavefront);
    send_miss({wavefront, line, miss.evicted, miss.mshr, LineRead::Kind::prefetch}, cause.cycle);
  };
  return {address, send};
}

void TextureUnit::close_counters(Cycle end) {
  l1_.tags().report(counters_.policy, end);
  if (prefetcher_) prefetcher_->report(counters_.policy, end);
}

std::string TextureUnit::state() const {
  if (clauses_.empty() && simds.requests.size() == 0) return {};
  return fmt::format("{} clauses queued and {} in progress; waits for {} lines from L2{}", simds.requests.size(),
                     clauses_.size(), l1_.mshrs().in_use(), stalled_ ? "; stalled at l1.misses" : "");
}

}  // namespace vliw5::timing
