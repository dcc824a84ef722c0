#pragma once

#include <map>
#include <optional>
#include <string>

#include "sim/sampling/history.hpp"
#include "sim/sampling/snapshot.hpp"

namespace vliw5::sampling {

// What sampling keeps from one of a chip's launches to the next.
struct Knowledge {
  struct Kernel {
    History history;
    double cost_of_a_group = 0;  // In its last launch, if any.
  };
  std::map<std::string, Kernel> kernels;  // By code, and by what a group takes of a SIMD.
  Storage spare_storage;
};

// Samples one launch, across launches if it can, and else within this one.
class Sampler {
 public:
  Sampler(const Subject& subject, const std::string& code_hash, Knowledge& knowledge);

  // With none, the memory is as it was, and the launch is to be simulated in full. Throws what the progress callback
  // throws. A fault is left for the full run to meet, at its true cycle, unless the launch is routine and cannot be
  // undone.
  std::optional<Estimate> estimate(bool outputs_unread);
  const std::string& why_not() const { return why_not_; }
  void note_full_run(const events::Work& work, const events::Counters& counters);

 private:
  bool is_to_run_without_a_copy() const;
  Estimate estimate_undoably(bool outputs_unread);
  events::Work execute() const;
  double bytes_for_each_cost() const;
  void note_work(const events::Work& work);

  const Subject& subject_;
  Knowledge::Kernel& known_;
  std::optional<Footprint> footprint_;
  std::string why_not_;
};

}  // namespace vliw5::sampling
