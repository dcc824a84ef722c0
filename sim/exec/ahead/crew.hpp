#pragma once

#include <chrono>
#include <functional>
#include <memory>

namespace vliw5::exec {

// The host threads of one launch. Its caller is member 0, and the others are started only as the work calls for them.
// A member with nothing to do sleeps.
class Crew {
 public:
  using Task = std::function<void(size_t member)>;

  // One more member starts whenever the caller has spent `work_alone` on tasks.
  Crew(size_t most_members, std::chrono::nanoseconds work_alone);
  ~Crew();

  size_t members() const;
  void post(Task task);
  // It is behind when more tasks wait than the caller has allowed. Any member may ask.
  void allow_backlog(size_t tasks);
  bool is_behind() const;
  // Has the caller do the oldest task that nobody has begun. False if there is none.
  bool help();
  // Waits for the tasks under way, and drops the others.
  void stop();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// The cores that this process may use.
int available_cores();

}  // namespace vliw5::exec
