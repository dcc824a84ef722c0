#include "sim/timing/block.hpp"

#include <fmt/core.h>

#include <bit>
#include <utility>

#include "support/errors.hpp"

namespace vliw5::timing {

std::string block_name(std::string_view kind, int number) {
  return std::string(kind) + (number < 0 ? "" : std::to_string(number));
}

Block::Block(Stage& stage, std::string_view kind, int number)
    : counters_(stage.counters()), stage_(stage), rank_(stage.add(*this)), kind_(kind), number_(number) {}

size_t Stage::add(Block& block) {
  constexpr size_t most_blocks = size_t{1} << rank_bits;
  if (blocks_.size() == most_blocks) throw InputError(fmt::format("plug-ins may add {} blocks at most", most_blocks));
  blocks_.push_back(&block);
  dues_.push_back(never);
  turns_.resize(2 * std::bit_ceil(blocks_.size()), turn_of(never, 0));
  return blocks_.size() - 1;
}

// False if one as short is known.
bool Stage::shorten(std::vector<Path>& paths, Path path) {
  const auto known = std::ranges::find(paths, path.sender, &Path::sender);
  if (known == paths.end()) {
    paths.push_back(path);
    return true;
  }
  return path.latency < std::exchange(known->latency, std::min(known->latency, path.latency));
}

void Stage::add_input(const Stage& sender, Cycle latency) {
  if (&sender == this)
    takes_turns_ = true;
  else
    shorten(inputs_, {&sender, latency});
}

void Stage::open_to_outside() {
  open_ = true;
  limit_lookahead(1);
}

void Stage::find_paths() {
  paths_ = inputs_;
  for (bool shortened = true; std::exchange(shortened, false);) {
    for (size_t i = 0; i < paths_.size(); ++i) {
      const Path known = paths_[i];
      for (const Path& input : known.sender->inputs_)
        shortened |= shorten(paths_, {input.sender, input.latency + known.latency});
    }
  }
  for (const Path& path : paths_)
    if (path.sender->open_) limit_lookahead(path.latency);
  std::erase_if(paths_, [](Path path) { return path.sender->open_; });
}

// Of any message that has yet to be sent. Two stages so overtake each other, each by their whole round trip.
Cycle Stage::first_arrival() const {
  Cycle first = due_ + most_lookahead_;
  for (const Path& path : paths_) first = sooner(first, *path.sender_due + path.latency);
  return first;
}

void Stage::activate(Cycle last_cycle) {
  if (paths_.empty()) find_paths();
  horizon_ = std::min(first_arrival(), last_cycle + 1);
  now_ = std::exchange(due_, 0);  // What its blocks book meanwhile sets no alarm.
  arm(takes_turns_ ? take_turns() : run_each());
}

void Stage::part_from(std::span<Stage* const> others, const Cycle& their_due) {
  if (paths_.empty()) find_paths();
  parted_ = true;
  for (Path& path : paths_)
    if (std::ranges::count(others, path.sender) > 0) path.sender_due = &their_due;
}

void Stage::rejoin() {
  parted_ = false;
  for (Path& path : paths_) path.sender_due = &path.sender->due_;
  arm(due_);
}

// These two give the next cycle in which a block is due.
Cycle Stage::take_turns() {
  while (cycle_of(turns_[1]) < horizon_) {
    now_ = cycle_of(turns_[1]);
    const size_t rank = rank_of(turns_[1]);
    dues_[rank] = blocks_[rank]->advance(now_, horizon_);
    book(rank, dues_[rank]);
  }
  return cycle_of(turns_[1]);
}

Cycle Stage::run_each() {
  Cycle next = never;
  for (size_t rank = 0; rank < dues_.size(); ++rank) {
    Cycle& due = dues_[rank];
    while (due < horizon_) {
      now_ = due;
      due = blocks_[rank]->advance(now_, horizon_);
    }
    next = std::min(next, due);
  }
  return next;
}

void Stage::arm(Cycle cycle) {
  due_ = cycle;
  if (alarm_ != nullptr && cycle != never && !parted_) alarm_->set(cycle);
}

void throw_causality_error(const Block& reader, Cycle arrival, Cycle reached) {
  throw InternalError(fmt::format("a message reaches {} in cycle {}, but that has already got to cycle {}",
                                  reader.name(), arrival, reached));
}

}  // namespace vliw5::timing
