#include "sim/timing/memory/texture_unit.hpp"

#include <fmt/core.h>

namespace vliw5::timing {
namespace {

uint32_t cycles_for(uint32_t per_lane, int per_cycle) {
  return divide_up<uint32_t>(per_lane * isa::wavefront_lanes, per_cycle);
}

}  // namespace

TextureUnit::TextureUnit(Fabric& fabric, int index, Tags& l1)
    : Block(fabric.stages.texture, index == fabric.config.texture_units() ? "vertex" : "texture",
            index == fabric.config.texture_units() ? -1 : index),
      fabric_(fabric),
      index_(index),
      vertex_(index == fabric.config.texture_units()),
      l1_(l1),
      jobs_(fabric.fetches[index]),
      fills_(fabric.l1_fills[index]),
      address_cycles_(cycles_for(
          1, vertex_ ? fabric.config.vertex.addresses_per_cycle : fabric.config.texture.addresses_per_cycle)),
      line_ticks_(to_ticks(1.0 * fabric.config.cache.line_bytes / fabric.config.l1.bytes_per_cycle)),
      misses_(fabric.config.l1.misses) {
  jobs_.read_by(*this);
  fills_.read_by(*this);
}

[[gnu::flatten]] Cycle TextureUnit::advance(Cycle /*now*/, Cycle horizon) {
  for (;;) {
    const Cycle next = std::min(fills_.next(), next_fetch());
    if (next >= horizon) return next;
    next == fills_.next() ? fill(next) : fetch(next);
  }
}

Cycle TextureUnit::next_fetch() const {
  if (stalled_) return never;
  return current_ != nullptr ? free_ : std::max(free_, jobs_.next());
}

// The slowest of the three stages sets the pace, however few lanes are active.
TextureUnit::Cost TextureUnit::cost(const Job::Instruction& instruction) const {
  const config::Config& config = fabric_.config;
  events::Counters::Texture& counters = fabric_.counters.texture;
  constexpr uint32_t quads = isa::wavefront_lanes / 4;
  Cost slowest{divide_up(address_cycles_ * (quads + instruction.quad_repeats), quads), &counters.address_cycles};
  const uint32_t data = cycles_for(instruction.bytes_per_lane, config.l1.bytes_per_cycle);
  if (data > slowest.cycles) slowest = {data, &counters.data_cycles};
  if (instruction.filtered) {
    const uint32_t filter = cycles_for(instruction.bytes_per_lane, config.texture.filter_bytes_per_cycle);
    if (filter > slowest.cycles) slowest = {filter, &counters.filter_cycles};
  }
  if (vertex_) slowest.counter = &fabric_.counters.vertex.busy_cycles;
  return slowest;
}

void TextureUnit::begin_clause(Job* job) {
  instruction_ = line_ = cycles_left_ = 0;
  costs_.clear();
  for (const Job::Instruction& instruction : job->instructions)
    cycles_left_ += costs_.emplace_back(cost(instruction)).cycles;
  current_ = &clauses_.emplace_back(Clause{job, 0, cycles_left_});
}

void TextureUnit::fetch(Cycle now) {
  if (current_ == nullptr) begin_clause(jobs_.take());
  const Job& job = *current_->job;
  const Job::Instruction& instruction = job.instructions[instruction_];
  const bool uncached = instruction.kind == exec::AccessKind::uncached_read;
  const uint64_t wavefront = job.step.wavefront;
  free_ = now;
  const Line *line = job.lines.data() + line_, *end = job.lines.data() + instruction.lines_end;
  while (line != end && (uncached ? pass_on(line->number, wavefront, now) : look_up(line->number, wavefront, now)))
    ++line;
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

// A merge needs no record: the miss that it joins belongs to this clause or to one that returns before it.
bool TextureUnit::look_up(uint32_t line, uint64_t wavefront, Cycle now) {
  using enum events::CacheOutcome;
  if (const Tags::Entry entry = l1_.find(line); entry != Tags::absent) {
    l1_.use(entry, wavefront);
    count(line, wavefront, l1_.arrived(entry) ? hit : merge, now);
    return true;
  }
  if (!l1_.can_miss()) return false;
  const auto [id, evicted] = l1_.begin_miss(line, wavefront);
  fabric_.counters.l1.evictions += evicted != Tags::absent ? 1 : 0;
  ask_l2({wavefront, line, id, static_cast<uint8_t>(index_), false}, now);
  count(line, wavefront, miss, now);
  return true;
}

// Uncached reads merge only within a clause (Evergreen ISA 2.8). The lines of one fetch all differ.
bool TextureUnit::pass_on(uint32_t line, uint64_t wavefront, Cycle now) {
  const bool first = instruction_ == 0, last = instruction_ + 1 == costs_.size();
  const Tags::Entry entry = first ? Tags::absent : l1_.find(Tags::uncached(line));
  if (entry == Tags::absent || misses_[l1_.miss_of(entry)].clause != current_) {
    if (!l1_.can_miss()) return false;
    const uint16_t id = last ? l1_.begin_unseen_miss() : l1_.begin_passing_miss(Tags::uncached(line));
    ask_l2({wavefront, line, id, static_cast<uint8_t>(index_), true}, now);
  }
  count(line, wavefront, events::CacheOutcome::uncached, now);
  return true;
}

void TextureUnit::ask_l2(const LineRead& request, Cycle now) {
  misses_[request.miss] = {current_, cycles_left_};
  ++current_->lines_out;
  fabric_.l2_reads[fabric_.slice_of(request.line)].post(miss_port_.take(now, line_ticks_) + fabric_.l2_link.out, index_,
                                                        request);
}

void TextureUnit::count(uint32_t line, uint64_t wavefront, events::CacheOutcome outcome, Cycle now) {
  count_request(fabric_.counters.l1, outcome);
  fabric_.notify_request(now, events::CacheLevel::l1, index_, wavefront, line, outcome);
}

void TextureUnit::fill(Cycle now) {
  const uint16_t id = fills_.take().miss;
  l1_.fill(id);
  Clause& clause = *misses_[id].clause;
  clause.ready = std::max(clause.ready, now + misses_[id].cycles_after);
  if (--clause.lines_out == 0) return_clauses();
  if (stalled_) {
    fabric_.counters.texture.stall_cycles += now - free_;
    free_ = now;
    stalled_ = false;
  }
}

void TextureUnit::return_clauses() {
  while (!clauses_.empty() && &clauses_.front() != current_ && clauses_.front().lines_out == 0) {
    const Clause& clause = clauses_.front();
    last_return_ = std::max(clause.ready, last_return_ + clause.cycles);
    fabric_.complete(clause.job, last_return_ + fabric_.l1_link.back, vertex_ ? from_vertex : from_texture);
    clauses_.pop_front();
  }
}

std::string TextureUnit::state() const {
  if (clauses_.empty() && jobs_.size() == 0) return {};
  return fmt::format("{} clauses queued and {} in progress; waits for {} lines from L2{}", jobs_.size(),
                     clauses_.size(), l1_.misses_in_flight(), stalled_ ? "; stalled at l1.misses" : "");
}

}  // namespace vliw5::timing
