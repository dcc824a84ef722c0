#include "sim/timing/memory/texture_unit.hpp"

#include <fmt/core.h>

#include <utility>

#include "sim/timing/memory/cache_contents.hpp"

namespace vliw5::timing {
namespace {

uint32_t cycles_for(const config::Config& config, uint32_t per_lane, int per_cycle) {
  return divide_up<uint32_t>(per_lane * config.simd.lanes, per_cycle);
}

}  // namespace

TextureUnit::TextureUnit(Stage& stage, const RunContext& context, int index, Cache& l1, bool reports_accesses)
    : Block(stage, index == context.config.texture_units() ? "vertex" : "texture",
            index == context.config.texture_units() ? -1 : index),
      context_(context),
      l1_(l1),
      line_ticks_(to_ticks(1.0 * context.config.cache.line_bytes / context.config.l1.bytes_per_cycle)),
      targets_(l1_spec(context.config, index).mshrs),
      index_(index),
      vertex_(index == context.config.texture_units()),
      prefetcher_(PrefetchUnit::make(context.config.l1.prefetcher, context.config, l1_spec(context.config, index), l1,
                                     prefetch_hooks())),
      plain_(!context.observed() && !prefetcher_ && !reports_accesses && context.addresses.is_usual() &&
             l1.tags().organisation() == known<true>),
      address_cycles_(cycles_for(
          context.config, 1,
          vertex_ ? context.config.vertex.addresses_per_cycle : context.config.texture.addresses_per_cycle)) {
  for (uint32_t bytes = 0; bytes < data_cycles_.size(); ++bytes)
    data_cycles_[bytes] = cycles_for(context.config, bytes, context.config.l1.bytes_per_cycle);
}

Cycle TextureUnit::advance(Cycle /*now*/, Cycle horizon) { return plain_ ? run<true>(horizon) : run<false>(horizon); }

// A fetch looks up all its lines in one cycle, unless the MSHRs run out. Then the next fill lets it go on.
template <bool Plain>
Cycle TextureUnit::run(Cycle horizon) {
  for (;;) {
    if (!stalled()) {
      const Cycle next_fetch = current_ != nullptr ? free_ : later(free_, simds.requests.next());
      if (next_fetch >= horizon) {
        take_fills(horizon);
        return sooner(next_fetch, memory.responses.next());
      }
      free_ = next_fetch;
      begin_fetch();
    }
    const Cycle start = free_;
    if (instruction_->kind == exec::AccessKind::uncached_read)
      read_uncached<Plain>(horizon);
    else
      read_cached<Plain>(horizon);
    counters_.texture.stall_cycles += free_ - start;
    if (stalled()) return memory.responses.next();
    end_fetch();
  }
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

[[gnu::noinline]] void TextureUnit::begin_clause(const JobRequest& request) {
  const Job& job = *request.job;
  uint32_t cycles = 0;
  for (const Job::Instruction& instruction : job.instructions) cycles += cost(instruction).cycles;
  current_ = &clauses_.emplace_back(Clause{request, 0, cycles});
  cycles_left_ = cycles;
  wavefront_ = static_cast<uint32_t>(job.step.wavefront);
  instruction_ = job.instructions.data();
  line_ = job.lines.data();
}

void TextureUnit::begin_fetch() {
  if (current_ == nullptr) begin_clause(simds.requests.take());
  lines_end_ = current_->request.job->lines.data() + instruction_->lines_end;
}

void TextureUnit::end_fetch() {
  const auto [cycles, counter] = cost(*instruction_);
  *counter += cycles;
  cycles_left_ -= cycles;
  free_ += cycles;
  if (instruction_++ != &current_->request.job->instructions.back()) return;
  current_->ready = later(current_->ready, free_);
  current_ = nullptr;
  return_clauses();
}

[[gnu::noinline]] void TextureUnit::return_clauses() {
  while (!clauses_.empty() && &clauses_.front() != current_ && clauses_.front().lines_awaited == 0) {
    const Clause& clause = clauses_.front();
    last_return_ = std::max(clause.ready, last_return_ + clause.cycles);
    simds.responses.send(last_return_, {clause.request.tag}, clause.request.requester);
    clauses_.pop_front();
  }
}

template <bool Plain>
void TextureUnit::read_cached(Cycle horizon) {
  const Line* next = line_;
  for (; next != lines_end_; ++next) {
    const uint32_t line = next->number;
    if (!Plain) take_fills(free_ + 1);
    const Cache::Address address = l1_.address<known<Plain>>(line, line);
    const Cache::Lookup lookup = l1_.look_up<known<Plain>>(address, wavefront_, free_, [&] { take_fills(free_ + 1); });
    if (lookup.found) {
      count_found(counters_.l1, lookup);
      if constexpr (!Plain) {
        const bool joins_prefetch = lookup.pending != no_mshr && targets_[lookup.pending].clause == nullptr;
        if (joins_prefetch) await(lookup.pending);
        publish(line, lookup.outcome());
      }
      continue;
    }
    if (!wait_for_mshr<Plain>(horizon)) break;
    const auto [mshr, evicted] = l1_.begin_miss<known<Plain>>(address, wavefront_, free_);
    await(mshr);
    ++counters_.l1.misses;
    send_miss<Plain>({wavefront_, line, evicted, mshr, LineRead::Kind::demand}, free_);
    if (!Plain) publish(line, events::CacheOutcome::miss, evicted);
  }
  line_ = next;
}

// Uncached reads merge only within a clause (Evergreen ISA 2.8). The lines of one fetch all differ.
template <bool Plain>
void TextureUnit::read_uncached(Cycle horizon) {
  const std::vector<Job::Instruction>& fetches = current_->request.job->instructions;
  const bool first_fetch = instruction_ == &fetches.front(), last_fetch = instruction_ == &fetches.back();
  for (; line_ != lines_end_; ++line_) {
    const uint32_t line = line_->number;
    if (!first_fetch) take_fills(free_ + 1);
    const Mshr earlier = first_fetch ? no_mshr : l1_.find_uncached(line);
    const bool merges = earlier != no_mshr && targets_[earlier].clause == current_;
    if (!merges) {
      if (!wait_for_mshr<Plain>(horizon)) return;
      const Mshr mshr = l1_.begin_uncached_miss();
      if (!last_fetch) l1_.share_uncached(mshr, line);
      await(mshr);
      send_miss<Plain>({wavefront_, line, no_line, mshr, LineRead::Kind::uncached}, free_);
    }
    ++counters_.l1.uncached;
    if (!Plain) publish(line, events::CacheOutcome::uncached);
  }
}

// False if none comes free before the horizon.
template <bool Plain>
bool TextureUnit::wait_for_mshr(Cycle horizon) {
  if (!l1_.mshrs().full()) return true;
  const Cycle fill = memory.responses.next();
  if (fill >= horizon) return false;
  free_ = later(free_, fill);
  take_fill(fill);
  if (!Plain) take_fills(free_ + 1);
  return true;
}

void TextureUnit::await(Mshr mshr) {
  targets_[mshr] = {current_, cycles_left_};
  ++current_->lines_awaited;
}

template <bool Plain>
void TextureUnit::send_miss(const LineRead& request, Cycle now) {
  counters_.l1.evictions += request.evicted != no_line ? 1 : 0;
  memory.requests.send(miss_path_.take(now, line_ticks_), request, context_.addresses.slice<Plain>(request.line));
}

void TextureUnit::take_fills(Cycle before) {
  for (Cycle now = memory.responses.next(); now < before; now = memory.responses.next()) take_fill(now);
}

void TextureUnit::take_fill(Cycle now) {
  const auto mshr = static_cast<Mshr>(memory.responses.take().tag);
  l1_.fill(mshr);
  const auto [clause, cycles_after] = targets_[mshr];
  if (clause == nullptr) return;
  clause->ready = later(clause->ready, now + cycles_after);
  if (--clause->lines_awaited == 0) return_clauses();
}

void TextureUnit::publish(uint32_t line, events::CacheOutcome outcome, uint32_t evicted) {
  Job& job = *current_->request.job;
  const auto fetch = static_cast<uint32_t>(instruction_ - job.instructions.data());
  const CacheAccess access{free_, job.step.wavefront, line, outcome, evicted, job.step.cf_address, fetch};
  context_.notify_request(free_, events::CacheLevel::l1, index_, access.wavefront, line, outcome);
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
    send_miss<false>({wavefront, line, miss.evicted, miss.mshr, LineRead::Kind::prefetch}, cause.cycle);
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
                     clauses_.size(), l1_.mshrs().in_use(), stalled() ? "; stalled at l1.misses" : "");
}

}  // namespace vliw5::timing
