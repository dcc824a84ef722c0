#include "sim/timing/links/inserted_block.hpp"

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace vliw5::timing {
namespace {

constexpr int place_bits = 16;  // As in the narrowest tag. They are the lowest of a packet's id.
constexpr uint32_t place_mask = (1U << place_bits) - 1;

// The host of the block puts its name before this.
template <class... Values>
[[noreturn]] void refuse(fmt::format_string<Values...> text, Values&&... values) {
  throw std::logic_error(fmt::format(text, std::forward<Values>(values)...));
}

}  // namespace

PacketPorts& LinkBlock::ports() const {
  if (ports_ == nullptr) refuse("a block is not on its link until start(), so its constructor cannot send or wake");
  return *ports_;
}

InsertedBlock::InsertedBlock(Stage& stage, const RunContext& context, config::ActiveMechanism source,
                             const Setup& setup)
    : Block(stage, source.mechanism->name, setup.unit), context_(context), block_(source, setup) {
  block_->ports_ = this;
}

Cycle InsertedBlock::advance(Cycle now, Cycle /*horizon*/) {
  now_ = now;
  if (!std::exchange(started_, true)) block_.call(now, [](LinkBlock& block) { block.start(); });
  while (next_response() == now) receive_response(now);
  while (timers_.next() == now) {
    timers_.take();
    block_.call(now, [](LinkBlock& block) { block.wake(); });
  }
  while (next_request() == now) {
    block_.call(now, [&](LinkBlock& block) {
      const uint32_t place = take_request();
      block.request(Packet(records_[place].packet));
    });
  }
  return std::min(next_message(), timers_.next());
}

void InsertedBlock::receive_response(Cycle now) {
  const auto [place, acknowledgement] = take_response();
  Record& open = records_[place];
  const Packet packet = open.packet;
  (acknowledgement ? open.acknowledgement_in_flight : open.in_flight) = false;
  if (packet.write && !packet.awaited) extend_launch_to(now);  // No requester is left to wait for it.
  close_if_done(place, now);
  if (!acknowledgement) block_.call(now, [&](LinkBlock& block) { block.response(packet); });
}

uint32_t InsertedBlock::open(Packet packet) {
  if (free_places_.empty()) {
    if (records_.size() > place_mask) refuse("it has more than {} packets open at once", records_.size());
    free_places_.push_back(static_cast<uint32_t>(records_.size()));
    records_.emplace_back();
  }
  const uint32_t place = free_places_.back();
  free_places_.pop_back();
  packet.id = ++packets_ << place_bits | place;
  records_[place] = {.packet = packet, .open = true};
  return place;
}

uint32_t InsertedBlock::place_of(const Packet& packet, const char* verb, Cycle at) const {
  if (at < now_) refuse("it would {} in cycle {}, which is in the past", verb, at);
  if (at >= never / 2) refuse("it would {} in cycle {}, which never comes", verb, at);
  const uint32_t place = packet.id & place_mask;
  const bool known = place < records_.size() && records_[place].open && records_[place].packet.id == packet.id;
  if (!known) refuse("it would {} with a packet that is already answered, or that it never got", verb);
  return place;
}

void InsertedBlock::forward(const Packet& packet, Cycle at) {
  const uint32_t place = place_of(packet, "forward", at);
  Record& open = records_[place];
  if (open.forwarded) refuse("it forwarded a packet twice");
  if (packet.line != no_line && !context_.addresses.exists(packet.line))
    refuse("it asked for line {}, which lies beyond memory", packet.line);
  open.forwarded = open.in_flight = true;
  open.acknowledgement_in_flight = open.acknowledgement_owed;
  send_request(place, packet.line == no_line ? open.packet.line : packet.line, at);
}

void InsertedBlock::respond(const Packet& packet, Cycle at) {
  const uint32_t place = place_of(packet, "respond", at);
  Record& open = records_[place];
  if (!open.packet.awaited) refuse("it responded with a packet that no requester awaits");
  if (open.needs_responder && !open.forwarded) refuse("on this link it must forward a packet before it responds");
  if (open.lent && open.in_flight)
    refuse("on this link it must wait for the response to a packet that it has forwarded");
  open.packet.awaited = false;
  open.answered = at;
  send_response(place, false, at);
  close_if_done(place, at);
}

void InsertedBlock::close_if_done(uint32_t place, Cycle now) {
  Record& open = records_[place];
  if (open.packet.awaited || open.in_flight || open.acknowledgement_in_flight) return;
  if (open.acknowledgement_owed) send_response(place, true, std::max(now, open.answered));
  open.open = false;
  free_places_.push_back(place);
}

Packet InsertedBlock::originate(uint32_t line, bool write, Cycle at) {
  if (!context_.addresses.exists(line)) refuse("it asked for line {}, which lies beyond memory", line);
  const uint32_t place = open_own_request(line, write);
  records_[place].packet.awaited = false;
  const Packet packet = records_[place].packet;
  forward(packet, at);
  return packet;
}

void InsertedBlock::request_wake(Cycle at) {
  if (at <= now_) refuse("it would wake in cycle {}, which is not in the future", at);
  if (at >= never / 2) return;
  if (timers_.push_at(at, true)) wake_at(at);
}

void InsertedBlock::check_finished() const {
  for (const Record& open : records_) {
    if (!open.open || !open.packet.awaited || open.in_flight) continue;
    block_.fail(open.forwarded ? "never passed a response on"
                               : "kept a request, and neither forwarded nor answered it");
  }
}

std::string InsertedBlock::state() const {
  const size_t packets = records_.size() - free_places_.size();
  return packets == 0 ? "" : fmt::format("has {} packets open", packets);
}

}  // namespace vliw5::timing
