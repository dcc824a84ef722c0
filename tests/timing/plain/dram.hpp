#pragma once

#include <algorithm>
#include <list>
#include <map>
#include <utility>
#include <vector>

#include "sim/config/parameters.hpp"
#include "tests/timing/plain/chip.hpp"

namespace vliw5::timing::plain {

struct Transfer {
  uint32_t line = 0;
  bool write = false;
  int bytes = 0;
  Answer answer;
  Ticks seen = 0;
};

class Channel {
 public:
  explicit Channel(Chip& chip)
      : chip_(chip),
        dram_(chip.config.dram),
        most_overtakes_(std::get<int64_t>(config::parameter("dram.overtakes").get(chip.config))) {}

  bool idle() const { return queue_.empty(); }

  void take(Transfer transfer) {
    transfer.seen = chip_.now * ticks_per_cycle;
    const bool full = std::ranges::count(queue_, transfer.write, &Transfer::write) == dram_.queue;
    (full ? outside_ : queue_).push_back(std::move(transfer));
  }

  void tick() {
    while (!queue_.empty() && bus_ / ticks_per_cycle <= chip_.now) {
      const Ticks time = std::max(bus_, chip_.now * ticks_per_cycle);
      if (refresh(time)) continue;
      const auto best = choose();
      overtakes_ = best == queue_.begin() ? 0 : overtakes_ + 1;
      serve(*best);
      const auto next = std::ranges::find(outside_, best->write, &Transfer::write);
      queue_.erase(best);
      if (next == outside_.end()) continue;
      next->seen = time;
      queue_.splice(queue_.end(), outside_, next);
    }
  }

 private:
  bool refresh(Ticks time) {
    const Ticks interval = chip_.ns(dram_.refresh_interval_ns);
    if (time / interval <= refreshes_) return false;
    refreshes_ = time / interval;
    any_bank_ready_ = bus_ = std::max(bus_, refreshes_ * interval) + chip_.ns(dram_.refresh_ns);
    open_rows_.clear();
    return true;
  }

  bool row_hit(const Transfer& transfer) const {
    const auto open = open_rows_.find(chip_.bank_of(transfer.line));
    return open != open_rows_.end() && open->second == chip_.row_of(transfer.line);
  }
  Ticks opening(const Transfer& transfer) {
    return std::max({transfer.seen, bank_ready_[chip_.bank_of(transfer.line)], any_bank_ready_});
  }
  Ticks start(const Transfer& transfer) {
    return std::max(bus_ + (writing_ != transfer.write ? chip_.ns(dram_.turnaround_ns) : 0),
                    row_hit(transfer) ? transfer.seen : opening(transfer) + chip_.ns(dram_.row_miss_ns));
  }

  std::list<Transfer>::iterator choose() {
    if (dram_.scheduler == "fcfs" || overtakes_ == most_overtakes_) return queue_.begin();
    return std::ranges::min_element(queue_, {}, [&](const Transfer& transfer) { return start(transfer); });
  }

  void serve(const Transfer& transfer) {
    const uint32_t bank = chip_.bank_of(transfer.line);
    const double gb_per_s = chip_.config.peak_dram_gb_per_s() * dram_.bus_share;
    const Ticks end = start(transfer) + chip_.ns(transfer.bytes * dram_.channels / gb_per_s);
    if (!row_hit(transfer)) {
      const Ticks opened = opening(transfer);
      bank_ready_[bank] = opened + chip_.ns(dram_.row_cycle_ns);
      any_bank_ready_ = opened + chip_.ns(dram_.row_gap_ns);
      open_rows_[bank] = chip_.row_of(transfer.line);
      ++chip_.counters.dram.row_misses;
    }
    bank_ready_[bank] = std::max(bank_ready_[bank], end);
    bus_ = end;
    writing_ = transfer.write;
    transfer.answer(divide_up(end, ticks_per_cycle));
  }

  Chip& chip_;
  const config::Config::Dram& dram_;
  const int64_t most_overtakes_;
  std::list<Transfer> queue_, outside_;
  int overtakes_ = 0;
  bool writing_ = false;
  std::map<uint32_t, uint32_t> open_rows_;
  std::map<uint32_t, Ticks> bank_ready_;
  Ticks bus_ = 0, any_bank_ready_ = 0, refreshes_ = 0;
};

// The DRAM channels, and beside them the host link.
class Memory {
 public:
  Memory(Chip& chip, std::vector<LineRange> remote)
      : chip_(chip), channels_(chip.config.dram.channels, Channel(chip)), remote_(std::move(remote)) {}

  bool idle() const { return std::ranges::all_of(channels_, &Channel::idle); }
  void tick() { std::ranges::for_each(channels_, &Channel::tick); }

  void read(uint32_t line, size_t source, const Action& done) {
    send({line, false, chip_.config.cache.line_bytes}, source, done);
  }
  void write(uint32_t line, bool one_lane, size_t source, const Action& done) {
    const int whole = chip_.config.cache.line_bytes;
    send({line, true, one_lane ? std::min(chip_.config.dram.burst_bytes, whole) : whole}, source, done);
  }

 private:
  void send(Transfer transfer, size_t source, const Action& done) {
    const auto holds = [&](LineRange range) { return transfer.line - range.first < range.count; };
    const bool remote = std::ranges::any_of(remote_, holds);
    const size_t home = remote ? channels_.size() : chip_.channel_of(transfer.line);
    const Latency link = chip_.links.dram.latency;
    transfer.answer = chip_.answer(link, home, done);
    chip_.at(chip_.now + link.out, source,
             [=, this] { remote ? cross_host_link(transfer) : channels_[home].take(transfer); });
  }

  void cross_host_link(const Transfer& transfer) {
    const config::Config& config = chip_.config;
    const Ticks line = chip_.ns(config.cache.line_bytes / config.launch.transfer_gb_per_s);
    const Cycle latency = (chip_.ns(config.launch.host_latency_ns) + ticks_per_cycle / 2) / ticks_per_cycle;
    Port& port = transfer.write ? to_host_ : from_host_;
    port.use(chip_.now + (transfer.write ? 0 : latency), line * transfer.bytes / config.cache.line_bytes);
    transfer.answer(port.free());
  }

  Chip& chip_;
  std::vector<Channel> channels_;
  std::vector<LineRange> remote_;
  Port to_host_, from_host_;
};

}  // namespace vliw5::timing::plain
