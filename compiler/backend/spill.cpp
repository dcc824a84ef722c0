#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "compiler/backend/backend.hpp"
#include "compiler/backend/liveness.hpp"
#include "compiler/ir/builder.hpp"
#include "isa/check.hpp"

namespace vliw5::compiler::backend {
namespace {

using namespace ir;
using isa::max_scratch_vectors;

// The values that share a register, each at its channel there, or no_value.
using Mates = std::array<Value, isa::channels>;
constexpr Mates no_mates = {no_value, no_value, no_value, no_value};

ChannelMask channels_of(const Mates& mates) {
  ChannelMask channels = 0;
  for (size_t c = 0; c < mates.size(); ++c)
    if (mates[c] != no_value) channels |= channel_bit(c);
  return channels;
}

// What a store takes or a fetch brings is best kept together in scratch too: it then needs one access, and no copies.
// Gives each value's mates, itself among them.
std::vector<Mates> mates_of(const Function& function, const std::vector<double>& idleness) {
  std::vector<Mates> mates(function.value_count(), no_mates);
  const auto unite = [&](Mates group) {
    double idlest = 0;
    for (Value& id : group) {
      if (id != no_value && (mates[id] != no_mates || std::ranges::count(group, id) > 1)) id = no_value;
      if (id != no_value) idlest = std::max(idlest, idleness[id]);
    }
    for (Value& id : group)
      if (id != no_value && idleness[id] < idlest / 32) id = no_value;
    for (const Value id : group)
      if (id != no_value && std::ranges::count(group, no_value) < isa::channels - 1) mates[id] = group;
  };
  for (const Instruction& instruction : function.code) {
    if (instruction.kind != Kind::transfer) continue;
    Mates stored = no_mates;
    for (size_t c = 0; c < stored.size(); ++c)
      if (instruction.sources[c].is_value()) stored[c] = instruction.sources[c].id;
    unite(stored);
  }
  for (const Instruction& instruction : function.code) {
    if (instruction.kind != Kind::fetch && instruction.kind != Kind::transfer) continue;
    Mates fetched = no_mates;
    std::ranges::copy(instruction.results, fetched.begin());
    unite(fetched);
  }
  return mates;
}

// How long each value holds its register for each use.
std::vector<double> idleness_of(const Function& function, const Flow& flow, const Lifetimes& lifetimes) {
  std::vector<double> uses(function.value_count()), idleness(function.value_count());
  for (const Block& block : flow.blocks) {
    for (uint32_t i = block.begin; i < block.end; ++i) {
      for (const Operand source : function.code[i].sources)
        if (source.is_value()) uses[source.id] += block.frequency();
      for (const Value result : function.code[i].results)
        if (result != no_value) uses[result] += block.frequency();
    }
  }
  for (Value id = 0; id < function.value_count(); ++id)
    for (const Segment segment : lifetimes.segments[id]) idleness[id] += (segment.last - segment.first) / uses[id];
  return idleness;
}

// Values that go to scratch together.
struct Spilled {
  Mates values;
  Segment life{UINT32_MAX, 0};
};

// Wherever too many are live, takes the idlest, with its mates.
std::vector<Spilled> choose(const Function& function, const Flow& flow, int most_live) {
  const Lifetimes lifetimes(function, flow);
  std::vector<double> idleness = idleness_of(function, flow, lifetimes);
  const std::vector<Mates> mates = mates_of(function, idleness);
  std::vector<std::tuple<uint32_t, bool, Value>> events;  // The point, whether a segment begins there, and whose.
  for (Value id = 0; id < function.value_count(); ++id) {
    for (const Value mate : mates[id])
      if (mate != no_value) idleness[id] = std::min(idleness[id], idleness[mate]);
    for (const Segment segment : lifetimes.segments[id]) {
      events.emplace_back(segment.first, true, id);
      events.emplace_back(segment.last + 1, false, id);
    }
  }
  std::sort(events.begin(), events.end());
  std::vector<bool> is_spilled(function.value_count());
  std::vector<Spilled> chosen;
  std::set<std::pair<double, Value>> live;
  int taken = 0;  // Channels.
  // Three mates take a whole register, so the first counts for the hole.
  const auto channels_for = [&](Value id) {
    const ChannelMask channels = channels_of(mates[id]);
    return std::popcount(channels) == isa::channels - 1 && mates[id][std::countr_zero(channels)] == id ? 2 : 1;
  };
  const auto release = [&](Value id) {
    if (live.erase({idleness[id], id}) > 0) taken -= channels_for(id);
  };
  for (const auto& [point, begins, id] : events) {
    if (!begins) release(id);
    if (begins && !is_spilled[id] && live.emplace(idleness[id], id).second) taken += channels_for(id);
    if (taken <= most_live) continue;
    const Value idlest = live.rbegin()->second;
    Spilled& spilled = chosen.emplace_back(mates[idlest]);
    if (spilled.values == no_mates) spilled.values[function.hints[idlest]] = idlest;
    for (const Value member : spilled.values) {
      if (member == no_value) continue;
      release(member);
      is_spilled[member] = true;
      spilled.life = {std::min(spilled.life.first, lifetimes.segments[member].front().first),
                      std::max(spilled.life.last, lifetimes.segments[member].back().last)};
    }
  }
  return chosen;
}

// For each spilled value, its scratch vector x 4 + its channel. Values that are defined together are often used
// together, so they share a vector, which is used again once they are all dead.
std::vector<uint32_t> assign_homes(Function& function, std::vector<Spilled> spills) {
  std::ranges::stable_sort(spills, {}, [](const Spilled& spilled) { return spilled.life.first; });
  const std::vector<ChannelMask> writable = definition_channels(function);
  std::vector<uint32_t> homes(function.value_count(), no_value);
  std::multimap<uint32_t, int> vectors;  // By the last point at which each is needed.
  auto current = vectors.end();
  unsigned free_channels = 0;
  for (auto& [values, life] : spills) {
    const ChannelMask wanted = channels_of(values);
    const size_t first = std::countr_zero(wanted);
    const bool is_alone = std::has_single_bit(wanted);
    const bool fits = is_alone ? (free_channels & writable[values[first]]) != 0 : (wanted & ~free_channels) == 0;
    if (!fits) {
      const bool reuses = !vectors.empty() && vectors.begin()->first < life.first;
      current = reuses ? vectors.begin() : vectors.emplace(0, function.metadata.scratch_vectors++);
      free_channels = any_channel;
    }
    const unsigned usable = free_channels & writable[values[first]];
    if (is_alone && !(usable & wanted)) std::swap(values[first], values[std::countr_zero(usable)]);
    free_channels &= ~channels_of(values);
    for (uint32_t c = 0; c < values.size(); ++c)
      if (values[c] != no_value) homes[values[c]] = static_cast<uint32_t>(current->second) * isa::channels + c;
    auto entry = vectors.extract(current);
    entry.key() = std::max(entry.key(), life.last);
    current = vectors.insert(std::move(entry));
  }
  if (function.metadata.scratch_vectors > max_scratch_vectors)
    throw Refusal{function.code[0].line,
                  fmt::format("the live values need more than {} vectors of scratch", max_scratch_vectors)};
  return homes;
}

// Works in short runs of instructions: one read for each scratch vector before the run, and one write after it.
class Rewriter {
 public:
  Rewriter(Function& function, const isa::Target& target, std::vector<uint32_t> homes)
      : function_(function), build_(function, code_, target), homes_(std::move(homes)) {}

  void run(size_t run_length) {
    std::vector<Instruction> run;
    for (Instruction& instruction : function_.code) {
      // A long run goes on a little rather than access a vector twice.
      const bool may_go_on = run_length > isa::channels && run.size() < run_length + isa::channels;
      if (run.size() >= run_length && !(may_go_on && shares_a_vector_with_run(instruction))) flush(run);
      rename(instruction);
      run.push_back(std::move(instruction));
      if (run.back().is_control()) flush(run);
    }
    function_.code = std::move(code_);
  }

 private:
  bool shares_a_vector_with_run(const Instruction& instruction) const {
    const auto is_loaded = [&](Operand source) {
      return source.is_value() && loads_.contains(homes_[source.id] / isa::channels);
    };
    const auto is_stored = [&](Value id) { return id != no_value && stores_.contains(homes_[id] / isa::channels); };
    return std::ranges::any_of(instruction.sources, is_loaded) || std::ranges::any_of(instruction.results, is_stored);
  }

  void rename(Instruction& instruction) {
    build_.line = instruction.line;
    for (Operand& source : instruction.sources) {
      if (!source.is_value() || homes_[source.id] == no_value) continue;
      const uint32_t place = homes_[source.id];
      const auto [local, is_new] = locals_.try_emplace(source.id);
      if (is_new)
        loads_[place / isa::channels][place % isa::channels] = value(local->second = function_.new_value(place));
      source.id = local->second;
    }
    for (Value& result : instruction.results) {
      if (result == no_value || homes_[result] == no_value) continue;
      const uint32_t place = homes_[result];
      result = locals_[result] = function_.new_value(place);
      stores_[place / isa::channels][place % isa::channels] = value(result);
    }
  }

  // What the instruction's field cannot hold.
  static Operand far_part(uint32_t vector) {
    return vector < array_base_limit ? Operand{} : literal(vector - vector % array_base_limit);
  }

  void address_last(uint32_t vector) {
    Transfer& transfer = function_.transfers.back();
    transfer.fetch.array_base = transfer.out.array_base = static_cast<uint16_t>(vector % array_base_limit);
    transfer.extent = {.begin = 16 * vector, .end = 16 * vector + 16};
  }

  void flush(std::vector<Instruction>& run) {
    for (const auto& [vector, wanted] : loads_) {
      build_.load(space::scratch, far_part(vector));
      address_last(vector);
      for (size_t c = 0; c < wanted.size(); ++c) code_.back().results[c] = wanted[c].exists() ? wanted[c].id : no_value;
    }
    const bool ends_block = run.back().is_control();
    std::move(run.begin(), run.end() - ends_block, std::back_inserter(code_));
    for (const auto& [vector, data] : stores_) {
      build_.store(space::scratch, far_part(vector), data);
      address_last(vector);
    }
    if (ends_block) code_.push_back(std::move(run.back()));
    run.clear();
    locals_.clear();
    loads_.clear();
    stores_.clear();
  }

  Function& function_;
  std::vector<Instruction> code_;
  Builder build_;
  const std::vector<uint32_t> homes_;
  std::map<Value, Value> locals_;  // What stands for each spilled value in this run.
  std::map<uint32_t, Vector> loads_, stores_;
};

}  // namespace

int spill(Function& function, const isa::Target& target, int most_live) {
  constexpr int live_values_per_run_instruction = 20, longest_run = 16;
  const std::vector<uint32_t> homes = assign_homes(function, choose(function, Flow(function.code), most_live));
  Rewriter(function, target, homes).run(std::clamp(most_live / live_values_per_run_instruction, 1, longest_run));
  return static_cast<int>(std::ssize(homes) - std::ranges::count(homes, no_value));
}

}  // namespace vliw5::compiler::backend
