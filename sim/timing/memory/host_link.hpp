#pragma once

#include <vector>

#include "sim/exec/bindings.hpp"
#include "sim/timing/links/link.hpp"
#include "sim/timing/memory/dram_banks.hpp"
#include "sim/timing/run_context.hpp"

namespace vliw5::timing {

// The lines that a launch has in host memory.
std::vector<LineRange> remote_lines(const exec::Bindings& bindings, const config::Config& config);

Cycle host_latency(const config::Config& config);

// PCI Express and the host's memory behind it. Each direction carries one line at a time, and writes are posted.
class HostLink : public Block {
 public:
  HostLink(Stage& stage, const config::Config& config);
  std::string state() const override;
  void close_counters(Cycle end) override;

  ResponderPorts<DramRequest> clients{*this};

 private:
  Cycle advance(Cycle now, Cycle horizon) override;

  const uint32_t line_bytes_, burst_bytes_;
  const Ticks line_ticks_;
  const Cycle latency_;
  Server to_host_, from_host_;
};

}  // namespace vliw5::timing
