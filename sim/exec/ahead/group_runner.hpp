#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "sim/exec/ahead/race_guard.hpp"
#include "sim/exec/ahead/recorder.hpp"
#include "sim/exec/context.hpp"

namespace vliw5::exec {

// Thrown when a wavefront has come back to an earlier state.
struct SeemsEndless {};

// A group between two of its turns. It may have each on another host thread.
struct RunningGroup {
  explicit RunningGroup(const LaunchState& launch);

  Group group;
  Footprint footprint;
  std::unique_ptr<RepeatDetector> repeats;  // One group at a time is watched.
};

// A group's turn: every wavefront runs until it has spent a quota, or has to wait for one that has.
struct Turn {
  uint64_t group = 0;                     // Its number in the whole launch.
  std::unique_ptr<RunningGroup> running;  // Null before its first turn and after its last.
  uint64_t resting = 0;                   // A bit for each wavefront that is to take no step.
  uint64_t watch_among = 0;               // If above 0, it is watched for endless loops, as one of so many groups.

  // What the runner fills in.
  uint32_t working = 0;  // Wavefronts that have threads.
  Effort effort;         // Of all its turns.
  size_t tape_offset = 0;
};

// On the tape, this comes before each wavefront's steps.
struct TurnHeader {
  uint32_t bytes;
  uint32_t cf_address;  // Of the step after them.
  Unit unit;
  bool finished;
};

// Gives groups their turns, on one host thread.
class GroupRunner {
 public:
  GroupRunner(LaunchState& launch, std::deque<Region>& regions, bool guesses, std::unique_ptr<Recorder> recorder);

  // A quota counts each byte of a wavefront's tape once, and each step or pass twice. It throws what RaceGuard does,
  // SeemsEndless, and ProgramFault.
  void run(Turn& turn, size_t quota, Tape& tape);

  const Context& context() const { return context_; }
  RaceGuard& guard() { return guard_; }

 private:
  struct Member {
    Tape tape;
    size_t spent = 0;
  };

  std::unique_ptr<RunningGroup> begin(uint64_t group);
  bool advance(RunningGroup& running, Wavefront& wavefront, size_t quota);

  Context context_;
  RaceGuard guard_;
  const std::unique_ptr<Recorder> recorder_;  // Null if only the results are wanted.
  std::vector<Member> members_;
  std::vector<std::unique_ptr<RunningGroup>> spare_;
};

}  // namespace vliw5::exec
