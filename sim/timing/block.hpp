#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "sim/events/work.hpp"

namespace vliw5::timing {

using events::Cycle;

// A cycle and a rank within it share one word, so that one comparison puts both in order.
using Turn = uint64_t;
constexpr int rank_bits = 8;
constexpr Cycle never = std::numeric_limits<Cycle>::max() >> rank_bits;
constexpr Turn turn_of(Cycle cycle, size_t rank) { return cycle << rank_bits | rank; }
constexpr Cycle cycle_of(Turn turn) { return turn >> rank_bits; }

class Stage;

// A part of the chip. It sleeps until it has work, and talks to the others through inboxes.
class Block {
 public:
  // `number` is -1 for the only one of its kind.
  Block(Stage& stage, const char* kind, int number = -1);
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;
  virtual ~Block() = default;

  std::string name() const;
  // What it holds and waits for, a line each; empty if idle.
  virtual std::string state() const = 0;

  void wake_at(Cycle cycle);

 private:
  friend class Stage;

  // Does what is due, and returns the cycle of its next action. Nothing from another stage that has yet to be sent can
  // arrive before `horizon`.
  virtual Cycle advance(Cycle now, Cycle horizon) = 0;

  Stage& stage_;
  Cycle due_ = never;
  const size_t rank_;
  const char* kind_;
  const int number_;
};

// Whatever wakes a stage.
class Alarm {
 public:
  virtual ~Alarm() = default;
  virtual void set(Cycle cycle) = 0;  // Replaces a later setting.
};

// The blocks of one kind, such as all L2 slices. Waking a SystemC process costs more than most of what a block does, so
// a stage wakes once for all of its blocks, and runs them by cycle and then in the order in which they were made.
class Stage {
 public:
  // `lookahead` is the least latency of the links that lead to it.
  explicit Stage(Cycle lookahead) : lookahead_(lookahead) {}

  const std::vector<Block*>& blocks() const { return blocks_; }
  void attach(Alarm* alarm) { alarm_ = alarm; }
  void stop_running_ahead() { lookahead_ = 1; }

  Cycle due() const { return cycle_of(turns_[1]); }
  Cycle now() const { return now_; }  // Of the block that ran last.

  // Call at due(). No block acts after `last_cycle`.
  void activate(Cycle last_cycle);

 private:
  friend class Block;

  size_t add(Block& block);

  void book(size_t rank, Cycle cycle) {
    Turn first = turn_of(cycle, rank);
    for (size_t node = turns_.size() / 2 + rank; node > 1; node /= 2) {
      turns_[node] = first;
      first = std::min(first, turns_[node ^ 1]);
    }
    turns_[1] = first;
    if (cycle < armed_) arm(cycle);
  }

  void arm(Cycle cycle);

  Cycle lookahead_;
  std::vector<Block*> blocks_;
  std::vector<Turn> turns_{0, turn_of(never, 0)};  // A tournament: node n has the earlier of 2n and 2n + 1.
  Alarm* alarm_ = nullptr;
  Cycle armed_ = never, now_ = 0;
};

inline void Block::wake_at(Cycle cycle) {
  if (cycle >= due_) return;
  due_ = cycle;
  stage_.book(rank_, cycle);
}

}  // namespace vliw5::timing
