#include "sim/timing/block.hpp"

#include <bit>

namespace vliw5::timing {

Block::Block(Stage& stage, const char* kind, int number)
    : stage_(stage), rank_(stage.add(*this)), kind_(kind), number_(number) {}

std::string Block::name() const { return kind_ + (number_ < 0 ? "" : std::to_string(number_)); }

size_t Stage::add(Block& block) {
  blocks_.push_back(&block);
  turns_.resize(2 * std::bit_ceil(blocks_.size()), turn_of(never, 0));
  return blocks_.size() - 1;
}

void Stage::activate(Cycle last_cycle) {
  const Cycle horizon = std::min(due() + lookahead_, last_cycle + 1);
  armed_ = 0;  // What its blocks book meanwhile sets no alarm.
  while (due() < horizon) {
    now_ = due();
    const size_t rank = turns_[1] - turn_of(now_, 0);
    Block& block = *blocks_[rank];
    block.due_ = block.advance(now_, horizon);
    book(rank, block.due_);
  }
  arm(due());
}

void Stage::arm(Cycle cycle) {
  armed_ = cycle;
  if (alarm_ != nullptr && cycle != never) alarm_->set(cycle);
}

}  // namespace vliw5::timing
