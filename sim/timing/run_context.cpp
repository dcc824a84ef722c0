#include "sim/timing/run_context.hpp"

#include <fmt/core.h>

#include <bit>
#include <utility>

namespace vliw5::timing {

AddressDecoder::AddressDecoder(const config::Config& config, std::vector<LineRange> remote)
    : config_(config),
      line_shift_(std::countr_zero(static_cast<unsigned>(config.cache.line_bytes))),
      sliced_(config.l2.per_channel),
      map_(config.dram.map, Setup(config, "dram.map", 0)),
      remote_(std::move(remote)) {}

DramPlace AddressDecoder::ask_policy(uint32_t line) const {
  const Hosted<AddressMap>& map = map_.other();
  const DramPlace place = map.call_untimed([&](const AddressMap& policy) { return policy.locate(line); });
  const bool on_chip =
      std::cmp_less(place.channel, config_.dram.channels) && std::cmp_less(place.bank, config_.dram.banks);
  if (!on_chip)
    map.fail(fmt::format("put line {} in bank {} of channel {}, but the chip has {} banks and {} channels", line,
                         place.bank, place.channel, config_.dram.banks, config_.dram.channels));
  if ((place.row | place.in_channel) >> 31 != 0)
    map.fail(fmt::format("gave line {} a row or an in_channel of 2^31 or more", line));
  return place;
}

RunContext::RunContext(const config::Config& chip, std::vector<events::Observer*> observers, Cycle max_cycles,
                       std::vector<LineRange> remote)
    : config(chip),
      addresses(chip, std::move(remote)),
      last_cycle(max_cycles == 0 ? never / 2 : std::min(max_cycles, never / 2)),
      observers_(std::move(observers)),
      observed_(std::ranges::any_of(observers_, &events::Observer::needs_every_event)),
      strict_order_(std::ranges::any_of(observers_, &events::Observer::needs_strict_order)) {}

}  // namespace vliw5::timing
