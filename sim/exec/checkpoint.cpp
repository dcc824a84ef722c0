#include "sim/exec/checkpoint.hpp"

#include <algorithm>
#include <utility>

#include "sim/exec/independence.hpp"

namespace vliw5::exec {
namespace {

constexpr int rat_count = 16;

std::span<std::byte> return_bytes(LaunchState& launch, int rat) {
  if (!launch.resources.uav(rat)) return {};
  return launch.resources.return_buffer(rat, 0).parts.front().memory.bytes;
}

}  // namespace

std::vector<std::vector<std::byte>> returned_values(LaunchState& launch) {
  std::vector<std::vector<std::byte>> values;
  for (int rat = 0; rat < rat_count; ++rat) {
    const std::span<std::byte> bytes = return_bytes(launch, rat);
    values.emplace_back(bytes.begin(), bytes.end());
  }
  return values;
}

Checkpoint::Checkpoint(LaunchState& launch)
    : launch_(launch),
      shared_gprs_(launch.shared_gprs),
      gds_(launch.resources.gds().begin(), launch.resources.gds().end()),
      returned_(returned_values(launch)),
      before_bundle_(launch.options.before_bundle) {
  if (launch.checker) checker_ = std::exchange(launch.checker, std::make_unique<Checker>(*launch.checker));
  if (before_bundle_) launch.options.before_bundle = [](const Wavefront&, uint32_t) {};
}

void Checkpoint::keep_memory() {
  if (std::exchange(memory_kept_, true)) return;
  for (const Memory& memory : writable_memory(launch_)) {
    const auto holds_it = [&](const Copy& copy) {
      return copy.memory.address == memory.address && copy.before.size() >= memory.bytes.size();
    };
    if (std::ranges::none_of(copies_, holds_it))
      copies_.push_back({memory, {memory.bytes.begin(), memory.bytes.end()}});
  }
}

Checkpoint::~Checkpoint() {
  for (Copy& copy : copies_) std::ranges::copy(copy.before, copy.memory.bytes.begin());
  // Assignment leaves the wavefronts where they are, so pointers to them hold.
  for (const auto& [group, before] : groups_) *group = before;
  for (int rat = 0; rat < rat_count; ++rat) {
    const std::span<std::byte> bytes = return_bytes(launch_, rat);
    std::fill(std::ranges::copy(returned_[rat], bytes.begin()).out, bytes.end(), std::byte{});
  }
  std::ranges::copy(gds_, launch_.resources.gds().begin());
  launch_.shared_gprs = shared_gprs_;
  launch_.checker = std::move(checker_);
  launch_.options.before_bundle = std::move(before_bundle_);
}

}  // namespace vliw5::exec
