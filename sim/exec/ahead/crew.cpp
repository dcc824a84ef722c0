#include "sim/exec/ahead/crew.hpp"

#include <sched.h>

#include <atomic>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <system_error>
#include <thread>
#include <vector>

namespace vliw5::exec {
namespace {

thread_local size_t this_member = 0;

}  // namespace

struct Crew::State {
  size_t most_members;
  std::chrono::nanoseconds work_alone, worked{};
  boost::asio::io_context tasks;
  boost::asio::executor_work_guard<boost::asio::io_context::executor_type> stay{tasks.get_executor()};
  std::vector<std::jthread> threads;
  alignas(64) std::atomic<size_t> tasks_waiting = 0, backlog_allowed = 0;
};

Crew::Crew(size_t most_members, std::chrono::nanoseconds work_alone) : state_(new State{most_members, work_alone}) {}

Crew::~Crew() { stop(); }

size_t Crew::members() const { return state_->threads.size() + 1; }

void Crew::post(Task task) {
  ++state_->tasks_waiting;
  boost::asio::post(state_->tasks, [&state = *state_, task = std::move(task)] {
    --state.tasks_waiting;
    task(this_member);
  });
}

void Crew::allow_backlog(size_t tasks) { state_->backlog_allowed = tasks; }

bool Crew::is_behind() const { return state_->tasks_waiting > state_->backlog_allowed; }

bool Crew::help() {
  State& state = *state_;
  if (members() < state.most_members && state.worked >= state.work_alone) {
    state.worked = {};
    try {
      state.threads.emplace_back([&state, member = members()] {
        this_member = member;
        state.tasks.run();
      });
    } catch (const std::system_error&) {
      state.most_members = members();  // The host allows no more.
    }
  }
  const auto start = std::chrono::steady_clock::now();
  const bool helped = state.tasks.poll_one() > 0;
  state.worked += std::chrono::steady_clock::now() - start;
  return helped;
}

void Crew::stop() {
  state_->tasks.stop();
  for (std::jthread& thread : state_->threads)
    if (thread.joinable()) thread.join();
}

int available_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
  return static_cast<int>(std::thread::hardware_concurrency());
}

}  // namespace vliw5::exec
