#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "sim/events/counters.hpp"
#include "sim/timing/ticks.hpp"

namespace vliw5::timing {

class Stage;

constexpr size_t host_line_bytes = 64;  // What two host threads change should lie in different lines of its cache.

// "simd3", or "gds" for the only one of its kind, whose `number` is -1.
std::string block_name(std::string_view kind, int number);

// A part of the chip. It sleeps until it has work, and talks to the others only through its ports.
class Block {
 public:
  Block(Stage& stage, std::string_view kind, int number = -1);
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;
  virtual ~Block() = default;

  std::string name() const { return block_name(kind_, number_); }
  Stage& stage() const { return stage_; }
  size_t rank() const { return rank_; }  // Among the blocks of its stage.
  // What it holds and waits for, a line each; empty if idle.
  virtual std::string state() const = 0;

  void wake_at(Cycle cycle);

  // Called when nothing is left to do. Throws if a policy of this block has left work undone.
  virtual void check_finished() const {}
  // Completes its counters when the run ends, in the cycle `end`.
  virtual void close_counters(Cycle /*end*/) {}

 protected:
  // The launch lasts at least until `cycle`.
  void extend_launch_to(Cycle cycle) { counters_.cycles = later(counters_.cycles, cycle); }

  events::Counters& counters_;  // Those of its stage.

 private:
  friend class Stage;

  // Does what is due, and returns the cycle of its next action. Nothing from another stage that has yet to be sent can
  // arrive before `horizon`.
  virtual Cycle advance(Cycle now, Cycle horizon) = 0;

  Stage& stage_;
  const size_t rank_;
  const std::string_view kind_;
  const int number_;
};

// Whatever wakes a stage.
class Alarm {
 public:
  virtual ~Alarm() = default;
  virtual void set(Cycle cycle) = 0;  // Replaces a later setting.
};

// The blocks of one kind, such as all L2 slices. Waking a SystemC process costs more than most of what a block does, so
// a stage wakes once for all of its blocks. Stages share nothing that changes, except through links.
class alignas(host_line_bytes) Stage {
 public:
  const std::vector<Block*>& blocks() const { return blocks_; }
  events::Counters& counters() { return counters_; }
  void attach(Alarm* alarm) { alarm_ = alarm; }

  // Blocks that send to their own stage take turns: by cycle, and then in the order in which they were made.
  void add_input(const Stage& sender, Cycle latency);
  void limit_lookahead(Cycle cycles) { most_lookahead_ = std::min(most_lookahead_, cycles); }
  // Its blocks may be woken at any time, by something that is not a stage.
  void open_to_outside();

  Cycle due() const { return due_; }
  const Cycle& now() const { return now_; }          // Of the block that ran last.
  const Cycle& horizon() const { return horizon_; }  // Its blocks may have done everything before this cycle.

  void wake(size_t rank, Cycle cycle) {
    if (cycle >= dues_[rank]) return;
    dues_[rank] = cycle;
    if (takes_turns_) book(rank, cycle);
    if (cycle < due_) arm(cycle);
  }

  // Does all that it safely can, which is something if no other stage is due before it. No block acts after
  // `last_cycle`.
  void activate(Cycle last_cycle);

  // Until rejoin(), it sets no alarm, and takes `others` to be due at `their_due` without looking at them.
  void part_from(std::span<Stage* const> others, const Cycle& their_due);
  void rejoin();

 private:
  friend class Block;

  // What `sender` does takes at least `latency` cycles to reach this stage.
  struct Path {
    const Stage* sender;
    Cycle latency;
    const Cycle* sender_due = &sender->due_;
  };

  size_t add(Block& block);
  static bool shorten(std::vector<Path>& paths, Path path);
  void find_paths();
  Cycle first_arrival() const;
  Cycle take_turns();
  Cycle run_each();

  void book(size_t rank, Cycle cycle) {
    Turn first = turn_of(cycle, rank);
    for (size_t node = turns_.size() / 2 + rank; node > 1; node /= 2) {
      turns_[node] = first;
      first = std::min(first, turns_[node ^ 1]);
    }
    turns_[1] = first;
  }

  void arm(Cycle cycle);

  Cycle due_ = never, now_ = 0, horizon_ = 0;
  std::vector<Cycle> dues_;  // By rank.
  bool takes_turns_ = false, open_ = false, parted_ = false;
  std::vector<Turn> turns_{0, turn_of(never, 0)};  // A tournament: node n has the earlier of 2n and 2n + 1.
  std::vector<Block*> blocks_;
  Alarm* alarm_ = nullptr;
  std::vector<Path> inputs_;  // Over one link.
  std::vector<Path> paths_;   // Over any number, round trips from this stage among them.
  Cycle most_lookahead_ = never;
  events::Counters counters_;
};

inline void Block::wake_at(Cycle cycle) { stage_.wake(rank_, cycle); }

// A message came for a cycle that its reader had already worked through.
[[noreturn, gnu::cold]] void throw_causality_error(const Block& reader, Cycle arrival, Cycle reached);

}  // namespace vliw5::timing
