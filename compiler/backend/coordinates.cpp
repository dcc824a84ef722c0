// A fetch takes all its coordinates from one register, so a coordinate that many fetches share is copied for each.
// Here a few registers keep the shared ones through a loop, and only their other channels are written again.
#include <algorithm>
#include <deque>
#include <optional>

#include "compiler/backend/backend.hpp"
#include "isa/check.hpp"

namespace vliw5::compiler::backend {
namespace {

using namespace ir;

constexpr size_t most_searched_registers = 32;  // Keeps the work linear.

// Those that no swizzle can give, each once.
std::vector<Operand> coordinates_of(const Instruction& fetch) {
  std::vector<Operand> coordinates;
  for (const Operand source : fetch.sources)
    if (source.exists() && !is_swizzle_literal(source) && std::ranges::count(coordinates, source) == 0)
      coordinates.push_back(source);
  return coordinates;
}

class CoordinateSharer {
 public:
  CoordinateSharer(Function& function, const isa::Target& target)
      : function_(function),
        code_(function.code),
        clause_fetches_(isa::fetch_clause_instructions(target.generation)),
        values_(function.value_count()) {
    for (uint32_t i = 0; i < code_.size(); ++i) {
      for (const Operand source : code_[i].sources)
        if (source.is_value()) mention(source.id, i);
      for (const Value result : code_[i].results)
        if (result != no_value) mention(result, i).writes.push_back(i);
    }
  }

  bool run() {
    const Flow flow(code_);
    const std::vector<const Construct*> loop_at = innermost_loops(code_, flow);
    for (const Block& block : innermost_first(flow.blocks))
      if (block.loop_depth > 0) share_in(block, *loop_at[block.begin]);
    insert(code_, copies_);
    for (Instruction& instruction : code_) rename(instruction);
    return any_shared_;
  }

 private:
  struct Usage {
    uint32_t first = UINT32_MAX, last = 0;  // Of its reads and writes.
    std::vector<uint32_t> writes;
    Value holder = no_value;  // The channel that it is computed in, if any.
  };

  // `holder` is the one value that stands for the channel, whatever it holds.
  struct Channel {
    Value holder = no_value;
    Operand content;
    uint32_t written_at = 0, needed_until = 0;
    int clause = 0;  // The last that reads it.
    bool is_invariant = false;
  };
  using Register = std::array<Channel, isa::channels>;

  Usage& mention(Value id, uint32_t position) {
    Usage& usage = values_[id];
    usage.first = std::min(usage.first, position);
    usage.last = position;
    return usage;
  }

  bool is_written_in(Operand operand, uint32_t begin, uint32_t end) const {
    if (!operand.is_value()) return false;
    const std::vector<uint32_t>& writes = values_[operand.id].writes;
    const auto next = std::ranges::lower_bound(writes, begin);
    return next != writes.end() && *next < end;
  }

  bool is_invariant(Operand operand) const { return !is_written_in(operand, loop_->begin, loop_->end); }

  bool holds(const Channel& channel, Operand coordinate) const {
    return channel.content == coordinate &&
           (channel.is_invariant || !is_written_in(coordinate, channel.written_at, position_));
  }

  // Writing over what the same clause reads would split the clause.
  bool can_take(const Channel& channel, Operand coordinate) const {
    if (channel.holder == no_value) return true;
    return !channel.is_invariant && !is_invariant(coordinate) && channel.clause < clause_ &&
           channel.needed_until < position_;
  }

  // The channel for each coordinate, and the writes that this takes: in the block, and before its loop.
  struct Fit {
    std::vector<Channel*> channels;
    std::pair<int, int> writes;
  };

  std::optional<Fit> fit(Register& gpr, const std::vector<Operand>& coordinates) const {
    Fit found;
    for (const Operand coordinate : coordinates) {
      const auto held = std::ranges::find_if(gpr, [&](const Channel& channel) { return holds(channel, coordinate); });
      found.channels.push_back(held == gpr.end() ? nullptr : &*held);
    }
    for (size_t i = 0; i < coordinates.size(); ++i) {
      if (found.channels[i]) continue;
      const auto free = std::ranges::find_if(gpr, [&](const Channel& channel) {
        return can_take(channel, coordinates[i]) && std::ranges::count(found.channels, &channel) == 0;
      });
      if (free == gpr.end()) return std::nullopt;
      found.channels[i] = &*free;
      ++(is_invariant(coordinates[i]) ? found.writes.second : found.writes.first);
    }
    return found;
  }

  // Of the registers that hold a coordinate already, or else a new one.
  Fit best_fit(const std::vector<Operand>& coordinates) {
    std::optional<Fit> best;
    for (Register& gpr : registers_) {
      std::optional<Fit> other = fit(gpr, coordinates);
      const bool shares = other && other->writes.first + other->writes.second < std::ssize(coordinates);
      if (shares && (!best || other->writes < best->writes)) best = std::move(other);
    }
    any_shared_ |= best.has_value();
    if (best) return *best;
    if (registers_.size() == most_searched_registers) registers_.pop_front();
    return *fit(registers_.emplace_back(), coordinates);
  }

  // Whether the operation that computes the coordinate can write the channel itself, which saves a copy.
  bool can_write_directly(Operand coordinate, const Channel& channel) const {
    if (!coordinate.is_value() || coordinate.has_modifiers()) return false;
    const Usage& usage = values_[coordinate.id];
    if (usage.holder != no_value || usage.writes.size() != 1) return false;
    const Instruction& definition = code_[usage.writes[0]];
    if (!definition.is_pure_alu() || width(definition.op) != 1) return false;
    if (is_invariant(coordinate)) return true;
    // Other work that reads it late would keep the channel from the next clause.
    if (usage.last > position_ && code_[usage.last].kind != Kind::fetch) return false;
    return usage.first >= std::max(block_->begin, channel.needed_until) && usage.first == usage.writes[0] &&
           usage.last < block_->end;
  }

  void fill(Channel& channel, Operand coordinate) {
    const bool directly = can_write_directly(coordinate, channel);
    if (channel.holder == no_value) channel.holder = directly ? coordinate.id : function_.new_value(0);
    channel.content = coordinate;
    channel.written_at = position_;
    channel.is_invariant = is_invariant(coordinate);
    if (directly) {
      values_[coordinate.id].holder = channel.holder;
      channel.needed_until = values_[coordinate.id].last;
      return;
    }
    const uint32_t before = channel.is_invariant ? loop_->begin : position_;
    copies_[before].push_back(copy(channel.holder, coordinate, code_[position_].line));
  }

  void share_in(const Block& block, const Construct& loop) {
    block_ = &block;
    loop_ = &loop;
    registers_.clear();
    int fetches = 0;
    for (position_ = block.begin; position_ < block.end; ++position_) {
      Instruction& fetch = code_[position_];
      if (fetch.kind != Kind::fetch) continue;
      clause_ = fetches++ / clause_fetches_;
      const std::vector<Operand> coordinates = coordinates_of(fetch);
      if (!fetch.is_pure() || coordinates.size() < 2) continue;
      const std::vector<Channel*> channels = best_fit(coordinates).channels;
      const std::vector<Operand> sources = fetch.sources;
      for (size_t i = 0; i < coordinates.size(); ++i) {
        Channel& channel = *channels[i];
        if (!holds(channel, coordinates[i])) fill(channel, coordinates[i]);
        channel.clause = clause_;
        channel.needed_until = std::max(channel.needed_until, position_);
        for (size_t c = 0; c < sources.size(); ++c)
          if (sources[c] == coordinates[i]) fetch.sources[c] = value(channel.holder);
      }
    }
  }

  void rename(Instruction& instruction) const {
    const auto to_holder = [&](Value& id) {
      if (id < values_.size() && values_[id].holder != no_value) id = values_[id].holder;
    };
    for (Operand& source : instruction.sources)
      if (source.is_value()) to_holder(source.id);
    std::ranges::for_each(instruction.results, to_holder);
  }

  Function& function_;
  std::vector<Instruction>& code_;
  const int clause_fetches_;
  std::vector<Usage> values_;
  Insertions copies_;
  bool any_shared_ = false;

  const Block* block_ = nullptr;
  const Construct* loop_ = nullptr;
  std::deque<Register> registers_;
  uint32_t position_ = 0;
  int clause_ = 0;
};

}  // namespace

bool share_coordinates(Function& function, const isa::Target& target) {
  return CoordinateSharer(function, target).run();
}

}  // namespace vliw5::compiler::backend
