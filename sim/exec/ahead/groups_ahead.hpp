#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "sim/exec/ahead/crew.hpp"
#include "sim/exec/ahead/recorder.hpp"
#include "sim/exec/executor.hpp"

namespace vliw5::exec {

// What GroupsAhead throws when the launch must run again without it.
struct GaveUp {};

// Executes a launch's groups on several host threads, in any order and before their time.
//
// That gives what the chip's own order would, unless wavefronts race. So every access is checked first, and on a race,
// a fault or a loop that seems endless, it gives up and undoes all that was written. One thread calls it.
class GroupsAhead {
 public:
  struct Batch;

  // A group that has started, as its caller sees it.
  struct Resident {
    // The Executor's, without registers. Each wavefront stands where its steps on the tape end.
    Group* group = nullptr;
    std::vector<Tape*> tapes;  // The caller's, by wavefront. Empty without a recorder.
    Batch* batch = nullptr;    // With its next turn; null after the last.
    size_t place = 0;
  };
  using MakeRecorder = std::function<std::unique_ptr<Recorder>()>;

  // False if the launch is too small to gain, or its groups may depend on their time or place.
  static bool suits(Executor& executor, const RunControl& control, bool timed);
  // At most `residents` groups will have started and not finished at any time.
  GroupsAhead(Executor& executor, const RunControl& control, size_t residents, MakeRecorder make_recorder = {});
  ~GroupsAhead();  // Undoes everything, unless it has been kept.

  // Groups start nearly in order. Both of these add a turn's steps to the tapes, and throw GaveUp.
  void start(Resident& resident, uint64_t group_index, int simd);
  void take_turn(Resident& resident);

  Crew& crew();  // The caller may give it other work too.

  // Begins no more turns or groups, and gives the number of groups that it has begun.
  uint64_t wind_down();
  bool winding_down() const;
  // Leaves the results in memory, and the counts with the Executor.
  void keep();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace vliw5::exec
