#pragma once

#include <memory>
#include <vector>

#include "sim/timing/links/messages.hpp"

namespace vliw5::timing {

// Keeps jobs, to use them again. It is the host's scratch space, which the SIMDs of a stage share.
class JobPool {
 public:
  // An empty job for `step`, with one response due.
  Job& open(const events::StepEvent& step) {
    if (spare_.empty()) [[unlikely]]
      add_job();
    Job& job = *spare_.back();
    spare_.pop_back();
    job.step = step;
    jobs_[job.id].slot = step.slot;
    job.responses_due = 1;
    job.instructions.clear();
    job.lines.clear();
    job.bank_cycles = 0;
    job.data_share = job.code = job.acknowledged = job.reads = job.reports_accesses = false;
    return job;
  }

  Job& operator[](uint32_t id) { return *jobs_[id].job; }
  // Without a look at the job, which may have left the host's cache.
  int slot_of(uint32_t id) const { return jobs_[id].slot; }
  void release(Job& job) { spare_.push_back(&job); }

 private:
  struct Entry {
    std::unique_ptr<Job> job;
    int slot = 0;
  };

  [[gnu::noinline]] void add_job() {
    jobs_.push_back({std::make_unique<Job>(Job{static_cast<uint32_t>(jobs_.size())})});
    spare_.push_back(jobs_.back().job.get());
  }

  std::vector<Entry> jobs_;
  std::vector<Job*> spare_;
};

}  // namespace vliw5::timing
