#pragma once

#include <span>

#include "sim/timing/links/link.hpp"

namespace vliw5::timing {

template <class Message>
using MessageBatch = std::span<const Undelivered<Message>>;

// Collects what some ports send during a window of time, for another host thread to deliver during the next.
template <class Message>
class Mailbox {
 public:
  void add(Port<Message>& port) { ports_.push_back(&port); }

  // While it is out of service, the ports deliver for themselves.
  void set_in_service(bool in_service) {
    for (Port<Message>* port : ports_) port->outbox_ = in_service ? &filling_ : nullptr;
  }

  // The other core has just read this memory, and gives it back slowly.
  void begin_window() {
    for_each_host_line(filling_, [](const std::byte* line) { asm("prefetchw %0" : : "m"(*line)); });
    filling_.clear();
  }

  // It lasts until the next window ends.
  MessageBatch<Message> end_window() {
    filling_.swap(sent_);
    return sent_;
  }

  static void prefetch(MessageBatch<Message> batch) {
    for_each_host_line(batch, [](const std::byte* line) { asm("prefetcht0 %0" : : "m"(*line)); });
  }

  [[gnu::flatten]] static void deliver(MessageBatch<Message> batch) {
    for (const auto& [reader, turn, message] : batch) reader->deliver(turn, message);
  }

 private:
  static void for_each_host_line(MessageBatch<Message> batch, auto visit) {
    const std::span bytes = std::as_bytes(batch);
    for (size_t offset = 0; offset < bytes.size(); offset += host_line_bytes) visit(&bytes[offset]);
  }

  Outbox<Message> filling_, sent_;
  std::vector<Port<Message>*> ports_;
};

}  // namespace vliw5::timing
