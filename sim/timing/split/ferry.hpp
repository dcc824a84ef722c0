#pragma once

#include <span>

#include "sim/timing/links/link.hpp"

namespace vliw5::timing {

template <class Message>
using Cargo = std::span<const Undelivered<Message>>;

// Collects what some ports send during a window of time, for another host thread to deliver during the next.
template <class Message>
class Ferry {
 public:
  void add(Port<Message>& port) { ports_.push_back(&port); }

  // While it is out of service, the ports deliver for themselves.
  void set_in_service(bool in_service) {
    for (Port<Message>* port : ports_) port->outbox_ = in_service ? &loading_ : nullptr;
  }

  // The other core has just read this memory, and gives it back slowly.
  void begin_window() {
    for_each_host_line(loading_, [](const std::byte* line) { asm("prefetchw %0" : : "m"(*line)); });
    loading_.clear();
  }

  // It lasts until the next window ends.
  Cargo<Message> end_window() {
    loading_.swap(crossing_);
    return crossing_;
  }

  static void prefetch(Cargo<Message> cargo) {
    for_each_host_line(cargo, [](const std::byte* line) { asm("prefetcht0 %0" : : "m"(*line)); });
  }

  [[gnu::flatten]] static void deliver(Cargo<Message> cargo) {
    for (const auto& [reader, turn, message] : cargo) reader->deliver(turn, message);
  }

 private:
  static void for_each_host_line(Cargo<Message> cargo, auto visit) {
    const std::span bytes = std::as_bytes(cargo);
    for (size_t offset = 0; offset < bytes.size(); offset += host_line_bytes) visit(&bytes[offset]);
  }

  Outbox<Message> loading_, crossing_;
  std::vector<Port<Message>*> ports_;
};

}  // namespace vliw5::timing
