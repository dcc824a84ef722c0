#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "sim/timing/links/inbox.hpp"
#include "sim/timing/links/messages.hpp"

namespace vliw5::timing {

template <class Request>
class Link;
template <class Message>
class Mailbox;

template <class Message>
struct Undelivered {
  Inbox<Message>* reader;
  Turn turn;
  Message message;
};
template <class Message>
using Outbox = std::vector<Undelivered<Message>>;

// A block's output port. It does not know what is on the other end.
template <class Message>
class Port {
 public:
  // The message leaves in `cycle`. Over a crossbar, `to` numbers its reader.
  void send(Cycle cycle, Message message, size_t to = 0) const {
    if constexpr (requires { message.requester; })
      message.requester = static_cast<decltype(message.requester)>(rank_of(delay_));
    const Turn turn = turn_of(cycle, 0) + delay_;
    if (outbox_ != nullptr)
      outbox_->push_back({readers_[to], turn, message});
    else
      readers_[to]->deliver(turn, message);
  }

  bool connected() const { return readers_ != nullptr; }

 private:
  template <class Request>
  friend class Link;
  friend class Mailbox<Message>;

  Inbox<Message>* const* readers_ = nullptr;
  // The latency, and a rank that orders the messages that reach a reader in one cycle. A requester's is its number.
  Turn delay_ = 0;
  Outbox<Message>* outbox_ = nullptr;  // While another host thread runs the readers.
};

// The two halves of a round trip.
struct Latency {
  Cycle out = 0, back = 0;
  Cycle wake_up = 0;  // Added at the requester to each response, wherever that comes from.

  static Latency round_trip(int cycles, int wake_up = 0) {
    return {static_cast<Cycle>(cycles / 2), static_cast<Cycle>(cycles - cycles / 2), static_cast<Cycle>(wake_up)};
  }
};

// Carries requests from several blocks to several others, and the responses back.
template <class Request>
class Link {
 public:
  static constexpr int any_responder = -1;

  struct Requester {
    Port<Request>* requests;
    Inbox<Response>* responses;
    int responder = any_responder;  // The only one that it reaches, unless it chooses for each request.
  };
  struct Responder {
    Inbox<Request>* requests;
    Port<Response>* responses;
  };

  Latency latency;
  int precedence = 0;  // Where links share an inbox, the lower one's responses come first within a cycle.
  // The responder that a requester would choose. Only a block that is put on the link needs it.
  std::function<int(const Request&)> route;
  std::vector<Requester> requesters;
  std::vector<Responder> responders;

  // Call once, when both lists are complete.
  void connect() {
    if (requesters.empty() || responders.empty()) return;
    for (const Requester& requester : requesters) response_inboxes_.push_back(requester.responses);
    for (const Responder& responder : responders) request_inboxes_.push_back(responder.requests);
    announce(response_inboxes_, request_inboxes_, latency.out);
    announce(request_inboxes_, response_inboxes_, latency.back + latency.wake_up);
    int rank = 0;
    for (const auto& [port, responses, responder] : requesters)
      attach(*port, &request_inboxes_[responder == any_responder ? 0 : responder], latency.out, rank++);
    rank = precedence * most_ends;
    for (const auto& [requests, port] : responders)
      attach(*port, response_inboxes_.data(), latency.back + latency.wake_up, rank++);
  }

 private:
  static constexpr int most_ends = 256;

  // Tells each reader which stages send to it. Senders of one stage follow each other.
  static void announce(const auto& senders, const auto& readers, Cycle latency) {
    const Stage* last = nullptr;
    for (const auto* sender : senders) {
      if (std::exchange(last, &sender->stage()) == &sender->stage()) continue;
      for (auto* reader : readers) reader->connect(*last, latency);
    }
  }

  template <class Message>
  static void attach(Port<Message>& port, Inbox<Message>* const* readers, Cycle latency, int rank) {
    port.readers_ = readers;
    port.delay_ = turn_of(latency, static_cast<size_t>(rank));
  }

  std::vector<Inbox<Request>*> request_inboxes_;
  std::vector<Inbox<Response>*> response_inboxes_;
};

// The ports at which a block takes requests and answers them.
template <class Request>
struct ResponderPorts {
  explicit ResponderPorts(Block& block) : requests(block) {}
  typename Link<Request>::Responder end() { return {&requests, &responses}; }

  Inbox<Request> requests;
  Port<Response> responses;
};

// Those at which it asks another.
template <class Request>
struct RequesterPorts {
  explicit RequesterPorts(Block& block) : responses(block) {}
  typename Link<Request>::Requester end(int responder = Link<Request>::any_responder) {
    return {&requests, &responses, responder};
  }

  Port<Request> requests;
  Inbox<Response> responses;
};

}  // namespace vliw5::timing
