#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/sampling/history.hpp"

namespace vliw5::sampling {

// What sampling keeps from one of a chip's launches to the next.
struct Knowledge {
  struct Kernel {
    History history;
    std::optional<double> cost_of_a_group;  // In its last launch.
  };
  std::map<std::string, Kernel> kernels;  // By code, and by what a group takes of a SIMD.
  std::vector<std::byte> spare_storage;   // For a Snapshot.
};

// Samples one launch, across launches if it can, and else within this one.
class Sampler {
 public:
  Sampler(const Subject& subject, const std::string& code_hash, Knowledge& knowledge);

  // With none, the memory is as it was, and the launch is to be simulated in full. Throws what the progress callback
  // throws. A fault is left for the full run to meet, at its true cycle.
  std::optional<Estimate> estimate(bool outputs_unread);
  const std::string& why_not() const { return why_not_; }
  void note_full_run(const events::Work& work, const events::Counters& counters);

 private:
  Estimate estimate(const Snapshot& memory, bool outputs_unread);
  events::Work execute() const;
  void note_work(const events::Work& work);

  const Subject& subject_;
  Knowledge& knowledge_;
  Knowledge::Kernel& known_;
  std::optional<Footprint> footprint_;
  std::string why_not_;
};

}  // namespace vliw5::sampling
