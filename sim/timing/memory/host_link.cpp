#include "sim/timing/memory/host_link.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/timing/layout.hpp"

namespace vliw5::timing {

std::vector<LineRange> remote_lines(const exec::Bindings& bindings, const config::Config& config) {
  const auto line_bytes = static_cast<uint32_t>(config.cache.line_bytes);
  std::vector<LineRange> ranges;
  const auto add = [&](const exec::Memory& memory, uint64_t bytes) {
    if (!memory.remote) return;
    ranges.push_back({memory.address / line_bytes, static_cast<uint32_t>(divide_up<uint64_t>(bytes, line_bytes))});
  };
  bindings.for_each_image([&](const exec::Image& image) { add(image.memory, Layout(image, config).bytes()); });
  for (const auto& [resource, space] : bindings.spaces)
    for (const exec::Space::Part& part : space.parts) add(part.memory, part.memory.bytes.size());
  return ranges;
}

Cycle host_latency(const config::Config& config) {
  return std::llround(config.launch.host_latency_ns * config.clock.engine_mhz / 1000);
}

HostLink::HostLink(Stage& stage, const config::Config& config)
    : Block(stage, "host_link"),
      line_bytes_(config.cache.line_bytes),
      burst_bytes_(burst_bytes(config)),
      line_ticks_(to_ticks(line_bytes_ * config.clock.engine_mhz / (1000 * config.launch.transfer_gb_per_s))),
      latency_(host_latency(config)) {}

Cycle HostLink::advance(Cycle /*now*/, Cycle horizon) {
  while (clients.requests.next() < horizon) {
    const Cycle arrival = clients.requests.next();
    const DramRequest request = clients.requests.take();
    Server& direction = request.write() ? to_host_ : from_host_;
    const int bytes = request.kind == DramRequest::Kind::write_burst ? burst_bytes_ : line_bytes_;
    direction.take(request.write() ? arrival : arrival + latency_, line_ticks_ * bytes / line_bytes_);
    (request.write() ? counters_.host_link.bytes_written : counters_.host_link.bytes_read) += bytes;
    clients.responses.send(direction.free(), {request.tag}, request.requester);
  }
  return clients.requests.next();
}

void HostLink::close_counters(Cycle /*end*/) {
  counters_.host_link.busiest_cycles = std::max(to_host_.busy_cycles(), from_host_.busy_cycles());
}

std::string HostLink::state() const {
  const size_t queued = clients.requests.size();
  return queued == 0 ? "" : fmt::format("{} requests on their way", queued);
}

}  // namespace vliw5::timing
