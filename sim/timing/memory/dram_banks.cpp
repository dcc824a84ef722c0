#include "sim/timing/memory/dram_banks.hpp"

namespace vliw5::timing {
namespace {

Ticks from_ns(double ns, const config::Config& config) { return to_ticks(ns * config.clock.engine_mhz / 1e3); }

Ticks bus_ticks(int bytes, const config::Config& config) {
  return from_ns(bytes * config.dram.channels / (config.peak_dram_gb_per_s() * config.dram.bus_share), config);
}

}  // namespace

DramBanks::DramBanks(const config::Config& config)
    : transfer_(bus_ticks(config.cache.line_bytes, config)),
      burst_(bus_ticks(burst_bytes(config), config)),
      row_miss_(from_ns(config.dram.row_miss_ns, config)),
      row_cycle_(from_ns(config.dram.row_cycle_ns, config)),
      row_gap_(from_ns(config.dram.row_gap_ns, config)),
      turnaround_(from_ns(config.dram.turnaround_ns, config)),
      refresh_interval_(from_ns(config.dram.refresh_interval_ns, config)),
      refresh_(from_ns(config.dram.refresh_ns, config)),
      banks_(config.dram.banks),
      next_refresh_(refresh_interval_) {}

Ticks DramBanks::serve(const QueuedRequest& queued) {
  Bank& bank = banks_[queued.bank];
  Ticks ready = queued.seen;
  if (!row_open(queued)) {
    ready = row_ready(queued);
    const Ticks opened = opening(queued);
    bank = {queued.row, opened + row_cycle_};
    may_open_ = opened + row_gap_;
    ++rows_opened_;
  }
  Ticks bus_ready = bus_free_;
  if (turns_around(queued)) {
    bus_ready += turnaround_;
    writing_ = !writing_;
    ++turnarounds_;
  }
  const Ticks started = later(ready, bus_ready);
  bus_free_ = started + transfer_ticks(queued.request);
  bank.may_open = later(bank.may_open, bus_free_);
  return started;
}

bool DramBanks::refresh(Ticks now) {
  if (now < next_refresh_) return false;
  const Ticks due = now - now % refresh_interval_;
  next_refresh_ = due + refresh_interval_;
  may_open_ = bus_free_ = std::max(bus_free_, due) + refresh_;
  for (Bank& bank : banks_) bank.row = closed;
  return true;
}

}  // namespace vliw5::timing
