#pragma once

#include <string>
#include <vector>

#include "sim/timing/simulate.hpp"

namespace vliw5::timing {

config::Config chip(const std::string& name, const std::vector<std::string>& settings = {});

std::string repeat(const std::string& text, int times);

// A listing or IL program with memory behind every name that the tests use: textures 0 and 1 of 256 x 256 texels of 16
// and 4 bytes, and a MiB each for cb0, g, fc0, uav1 and uav2.
class Rig {
 public:
  Rig(config::Config chip, const std::string& source);

  // In compute mode the groups are as the program declares; in pixel mode a wavefront is a tile of one row of them.
  Rig& wavefronts(uint32_t count);

  RunResult try_run(const SimulationOptions& options = {}, const exec::Options& stepping = {});
  events::Counters run(const SimulationOptions& options = {});  // Throws what ended the run.
  exec::Executor executor(const exec::Options& stepping = {}) const { return {kernel_, bindings, config, stepping}; }
  const exec::Kernel& kernel() const { return kernel_; }

  config::Config config;
  exec::Bindings bindings;
  events::Work work;  // Of the last run.

 private:
  exec::Memory allocate(size_t bytes);

  exec::Kernel kernel_;
  std::vector<std::vector<uint32_t>> storage_;
  uint32_t next_address_ = 1 << 20;
};

// Keeps every event.
struct Recorder : events::Observer {
  struct Step : events::StepEvent {
    std::vector<events::Cycle> passes;
  };
  std::vector<Step> steps;
  std::vector<events::WavefrontEvent> starts, ends;
  std::vector<events::CacheEvent> requests;
  std::vector<events::DramEvent> transfers;
  std::vector<events::LdsEvent> lds;

  std::vector<Step> steps_of(events::StepKind kind) const;

  void wavefront_started(const events::WavefrontEvent& event) override { starts.push_back(event); }
  void wavefront_ended(const events::WavefrontEvent& event) override { ends.push_back(event); }
  void step_ended(const events::StepEvent& event) override {
    steps.push_back({event, {event.pass_cycles.begin(), event.pass_cycles.end()}});
  }
  void cache_request(const events::CacheEvent& event) override { requests.push_back(event); }
  void dram_transfer(const events::DramEvent& event) override { transfers.push_back(event); }
  void lds_access(const events::LdsEvent& event) override { lds.push_back(event); }
};

// Empty if the run finished.
std::string failure_message(const RunResult& result);

uint64_t sum_of_causes(const events::Counters& counters);

// A seeded mix of arithmetic, samples, gathers, scatters and, on Evergreen, atomics and LDS, in IL.
std::string random_kernel(uint32_t seed, const config::Config& config);

}  // namespace vliw5::timing
