#include "compiler/backend/placement.hpp"

#include <algorithm>
#include <map>
#include <span>

#include "compiler/backend/liveness.hpp"

namespace vliw5::compiler::backend {
namespace {

using namespace ir;
using isa::FetchFormat;

constexpr int read_ports = 3;  // For each channel.

constexpr ChannelMask only(size_t channel) { return static_cast<ChannelMask>(1U << channel % isa::channels); }

bool can_all_differ(std::span<const ChannelMask> masks, unsigned taken = 0) {
  if (masks.empty()) return true;
  for (unsigned left = masks[0] & ~taken; left != 0; left &= left - 1)
    if (can_all_differ(masks.subspan(1), taken | (left & -left))) return true;
  return false;
}

// Whether a fetch or export can take this source from its swizzle, as 0 or 1.0.
bool is_swizzle_constant(const Function& function, const Instruction& instruction, Operand source) {
  if (source != real(0) && source != real(1)) return false;
  const Transfer& transfer = function.transfers[instruction.transfer];
  if (instruction.kind == Kind::transfer) return info(transfer.cf).format == isa::CfFormat::swizzled_export;
  const FetchFormat format = info(transfer.fetch.op).format;
  return format != FetchFormat::vertex && format != FetchFormat::memory;
}

bool is_vector_code(const Function& function) {
  size_t on_x = 0, all = 0;
  for (const Instruction& instruction : function.code) {
    if (instruction.kind != Kind::alu || instruction.results.size() != 1 || instruction.results[0] == no_value)
      continue;
    ++all;
    on_x += function.hints[instruction.results[0]] == 0;
  }
  return 4 * on_x <= 3 * all;
}

// One component of a register that an instruction reads or writes whole.
struct ChannelDemand {
  Operand operand;
  ChannelMask channels;
  bool wants_copy = false;
};

class Placer {
 public:
  explicit Placer(Function& function) : function_(function), code_(function.code), lasts_(lasting_values(function)) {
    placement_.channels = definition_channels(function);
    placement_.pack_of.assign(function.value_count(), Placement::no_pack);
    placement_.follows_hints = is_vector_code(function);
  }

  Placement run(const isa::Target& target, bool spread_reads) {
    std::vector<Block> blocks = Flow(code_).blocks;
    std::stable_sort(blocks.begin(), blocks.end(),
                     [](const Block& a, const Block& b) { return a.loop_depth > b.loop_depth; });
    const auto innermost_first = [&](void (Placer::*step)(uint32_t)) {
      for (const Block& block : blocks) {
        loads_ = {};
        last_copies_.clear();
        for (uint32_t i = block.begin; i < block.end; ++i) (this->*step)(i);
      }
    };
    pack_inputs();
    innermost_first(&Placer::pack_unswizzled);
    innermost_first(&Placer::pack_results);
    innermost_first(&Placer::pack_swizzled_sources);
    innermost_first(&Placer::spread_wide_sources);
    count_definitions();
    innermost_first(&Placer::pin_pair);
    for (size_t b = 0; b < blocks.size() && spread_reads; ++b) spread_repeated_reads(blocks[b]);
    innermost_first(&Placer::pin_results);
    if (!target.features().t_word) innermost_first(&Placer::part_queued_results);
    splice_copies();
    return std::move(placement_);
  }

 private:
  Value new_value(ChannelMask channels, size_t hint) {
    placement_.channels.push_back(channels);
    placement_.pack_of.push_back(Placement::no_pack);
    return function_.new_value(channels >> hint % isa::channels & 1 ? hint : std::countr_zero(channels));
  }

  void copy_source(uint32_t position, Operand& source, Value fresh) {
    before_[position].push_back(copy(fresh, source, code_[position].line));
    source = value(fresh);
  }

  void copy_result(uint32_t position, Value& result, Value fresh) {
    after_[position].push_back(copy(result, value(fresh), code_[position].line));
    result = fresh;
  }

  void pack_inputs() {
    const std::vector<Value>& inputs = code_[0].results;
    placement_.packs = {{.gpr = 0}, {.gpr = 1}};
    for (uint32_t i = 0; i < inputs.size(); ++i)
      if (inputs[i] != no_value)
        placement_.packs[placement_.pack_of[inputs[i]] = i / isa::channels].members.push_back(inputs[i]);
  }

  // The pack that would hold the demands, with the values in `kept` as they are and a new value for each other one.
  std::optional<Pack> merged(std::span<const ChannelDemand> demands, unsigned kept) const {
    Pack pack;
    std::vector<ChannelMask> masks;
    const auto admit = [&](Value id) {
      if (std::count(pack.members.begin(), pack.members.end(), id)) return;
      pack.members.push_back(id);
      masks.push_back(placement_.channels[id]);
    };
    for (size_t i = 0; i < demands.size(); ++i) {
      if (!(kept >> i & 1)) continue;
      const Operand operand = demands[i].operand;
      if (!operand.is_value() || operand.has_modifiers() || demands[i].wants_copy) return std::nullopt;
      admit(operand.id);
      masks[std::find(pack.members.begin(), pack.members.end(), operand.id) - pack.members.begin()] &=
          demands[i].channels;
      if (placement_.pack_of[operand.id] == Placement::no_pack) continue;
      const Pack& own = placement_.packs[placement_.pack_of[operand.id]];
      if (own.gpr && pack.gpr && own.gpr != pack.gpr) return std::nullopt;
      if (own.gpr) pack.gpr = own.gpr;
      for (const Value mate : own.members) admit(mate);
    }
    for (size_t i = 0; i < demands.size(); ++i)
      if (!(kept >> i & 1)) masks.push_back(demands[i].channels);
    return masks.size() <= isa::channels && can_all_differ(masks) ? std::optional(pack) : std::nullopt;
  }

  // Gives the value that meets each demand, keeping as many of the present ones as can be.
  std::vector<Value> gather(std::span<const ChannelDemand> demands) {
    constexpr unsigned most_kept_first[] = {15, 7, 11, 13, 14, 3, 5, 6, 9, 10, 12, 1, 2, 4, 8, 0};
    std::vector<Value> values;
    for (const unsigned kept : most_kept_first) {
      std::optional<Pack> pack = kept >> demands.size() == 0 && !demands.empty() ? merged(demands, kept) : std::nullopt;
      if (!pack) continue;
      for (size_t i = 0; i < demands.size(); ++i) {
        values.push_back(kept >> i & 1 ? demands[i].operand.id : pack->members.emplace_back(new_value(any_channel, i)));
        placement_.channels[values.back()] &= demands[i].channels;
      }
      for (const Value member : pack->members) {
        uint32_t& index = placement_.pack_of[member];
        if (index != Placement::no_pack) placement_.packs[index].members.clear();
        index = static_cast<uint32_t>(placement_.packs.size());
      }
      placement_.packs.push_back(std::move(*pack));
      break;
    }
    return values;
  }

  // Every scalar store wants its data in x. Lasting values would pile up there, so after the first few they are copied.
  void keep_channels_level(std::span<ChannelDemand> demands) {
    constexpr int most_uneven = 3;
    const int fewest = std::ranges::min(lasting_in_);
    for (ChannelDemand& demand : demands) {
      const Value id = demand.operand.id;
      if (!demand.operand.is_value() || !lasts_[id] || placement_.is_pinned(id)) continue;
      int& count = lasting_in_[std::countr_zero(demand.channels)];
      demand.wants_copy = count >= fewest + most_uneven && demands.size() < isa::channels - 1;
      count += !demand.wants_copy;
    }
  }

  void pack_sources(uint32_t position, size_t first, bool swizzled) {
    const std::span<Operand> sources = std::span(code_[position].sources).subspan(first, isa::channels);
    std::vector<ChannelDemand> demands;
    std::array<std::optional<size_t>, isa::channels> demand_of;
    for (size_t c = 0; c < sources.size(); ++c) {
      if (!sources[c].exists() || is_swizzle_constant(function_, code_[position], sources[c])) continue;
      const auto twin = std::find_if(demands.begin(), demands.end(),
                                     [&](const ChannelDemand& d) { return swizzled && d.operand == sources[c]; });
      demand_of[c] = twin - demands.begin();
      if (twin == demands.end()) demands.push_back({sources[c], swizzled ? any_channel : only(c)});
    }
    if (!swizzled) keep_channels_level(demands);
    const std::vector<Value> values = gather(demands);
    for (size_t i = 0; i < demands.size(); ++i)
      if (demands[i].operand != value(values[i])) copy_source(position, demands[i].operand, values[i]);
    for (size_t c = 0; c < sources.size(); ++c)
      if (demand_of[c]) sources[c] = value(values[*demand_of[c]]);
  }

  bool is_export(const Instruction& instruction) const {
    return info(function_.transfers[instruction.transfer].cf).format == isa::CfFormat::swizzled_export;
  }

  void pack_unswizzled(uint32_t position) {
    if (code_[position].kind != Kind::transfer || is_export(code_[position])) return;
    pack_sources(position, 0, false);
    pack_sources(position, index_source, false);
  }

  bool has_room_beside(Value id) const {
    return placement_.pack_of[id] == Placement::no_pack ||
           placement_.packs[placement_.pack_of[id]].members.size() < isa::channels;
  }

  // The fetches of a column share their x. Once its register is full, each copy of it serves several more.
  void pack_fetch_sources(uint32_t position) {
    std::vector<Operand>& sources = code_[position].sources;
    const std::vector<Operand> originals = sources;
    const bool adds_a_literal = std::ranges::any_of(sources, [&](Operand source) {
      return source.is_literal() && !is_swizzle_constant(function_, code_[position], source);
    });
    for (Operand& source : sources) {
      const auto found = last_copies_.find(source);
      if (adds_a_literal && found != last_copies_.end() && has_room_beside(found->second))
        source = value(found->second);
    }
    pack_sources(position, 0, true);
    for (size_t c = 0; c < sources.size(); ++c)
      if (originals[c].is_value() && !originals[c].has_modifiers() && sources[c] != originals[c])
        last_copies_[originals[c]] = sources[c].id;
  }

  void pack_swizzled_sources(uint32_t position) {
    const Instruction& instruction = code_[position];
    if (instruction.kind == Kind::fetch) pack_fetch_sources(position);
    if (instruction.kind == Kind::transfer && is_export(instruction)) pack_sources(position, 0, true);
    for (const Value result : instruction.results) last_copies_.erase(value(result));
  }

  void pack_results(uint32_t position) {
    Instruction& instruction = code_[position];
    if (instruction.kind != Kind::fetch && instruction.kind != Kind::transfer) return;
    const bool swizzled =
        instruction.kind == Kind::fetch && function_.transfers[instruction.transfer].fetch.op != isa::FetchOp::LDS_READ;
    std::vector<ChannelDemand> demands;
    for (size_t c = 0; c < instruction.results.size(); ++c)
      if (instruction.results[c] != no_value)
        demands.push_back({value(instruction.results[c]), swizzled ? any_channel : only(c)});
    const std::vector<Value> values = gather(demands);
    auto next = values.begin();
    for (Value& result : instruction.results)
      if (result != no_value && result != *next++) copy_result(position, result, next[-1]);
  }

  // Narrows the channels of all the values, or of none.
  bool try_narrow(std::initializer_list<std::pair<Value, ChannelMask>> wanted) {
    std::vector<std::pair<Value, ChannelMask>> old;
    bool possible = true;
    for (const auto& [id, channels] : wanted) {
      if (id == no_value) continue;
      old.emplace_back(id, placement_.channels[id]);
      possible &= (placement_.channels[id] &= channels) != 0;
      if (placement_.pack_of[id] == Placement::no_pack) continue;
      std::vector<ChannelMask> masks;
      for (const Value mate : placement_.packs[placement_.pack_of[id]].members)
        masks.push_back(placement_.channels[mate]);
      possible &= can_all_differ(masks);
    }
    if (!possible)
      for (const auto& [id, channels] : old) placement_.channels[id] = channels;
    return possible;
  }

  // An op of several slots must find its read ports even alone in a bundle, with nothing forwarded.
  void spread_wide_sources(uint32_t position) {
    Instruction& instruction = code_[position];
    std::vector<Operand>& sources = instruction.sources;
    if (!instruction.uses_alu() ||
        std::count_if(sources.begin(), sources.end(), [](Operand s) { return s.is_value(); }) <= read_ports)
      return;
    std::array<int, isa::channels> reads{};
    for (size_t i = 0; i < sources.size(); ++i) {
      if (!sources[i].is_value()) continue;
      const Role role = source_role(instruction.op, i);
      std::vector<ChannelMask> choices;
      for (size_t c = 0; c < isa::channels && role == Role::single; ++c)
        if (const size_t channel = (i / info(instruction.op).sources + c) % isa::channels; reads[channel] < read_ports)
          choices.push_back(only(channel));
      if (role != Role::single) choices.push_back(role == Role::low_word ? low_word_channels : high_word_channels);
      if (std::none_of(choices.begin(), choices.end(),
                       [&](ChannelMask mask) { return try_narrow({{sources[i].id, mask}}); })) {
        const Operand modifiers = std::exchange(sources[i], sources[i].bare());
        copy_source(position, sources[i], new_value(choices[0], i));
        sources[i] = sources[i].with_modifiers_of(modifiers);
      }
      ++reads[placement_.channel(sources[i].id)];
    }
  }

  template <class Visit>
  void for_each_result(uint32_t position, Visit visit) const {
    const auto results_of = [&](const Instruction& instruction) {
      for (const Value result : instruction.results)
        if (result != no_value) visit(result);
    };
    results_of(code_[position]);
    for (const auto* copies : {&before_, &after_})
      if (const auto found = copies->find(position); found != copies->end())
        std::for_each(found->second.begin(), found->second.end(), results_of);
  }

  void count_definitions() {
    definitions_.resize(function_.value_count());
    for (uint32_t i = 0; i < code_.size(); ++i) for_each_result(i, [&](Value result) { ++definitions_[result]; });
  }

  // Whether the scheduler could go wrong by choosing its channel from one definition alone.
  bool needs_pinning(Value id) const {
    if (id >= definitions_.size() || placement_.is_pinned(id)) return false;
    return definitions_[id] > 1 ||
           (placement_.pack_of[id] != Placement::no_pack && placement_.channels[id] != any_channel);
  }

  // The two words of a pair op come from the same half of the bundle.
  void pin_pair(uint32_t position) {
    std::vector<Value>& results = code_[position].results;
    if (!code_[position].uses_alu() || width(code_[position].op) != 2 || results.size() != 2) return;
    const auto is_free = [&](Value id) { return id == no_value || (!placement_.is_pinned(id) && !needs_pinning(id)); };
    if (is_free(results[0]) && is_free(results[1])) return;
    const size_t hinted = function_.hints[results[0] == no_value ? results[1] : results[0]] & 2;
    const size_t best = loads_[hinted] <= loads_[hinted ^ 2] ? hinted : hinted ^ 2;
    for (const size_t half : {best, best ^ 2}) {
      if (!try_narrow({{results[0], only(half)}, {results[1], only(half + 1)}})) continue;
      ++loads_[half];
      return;
    }
    for (size_t word = 0; word < 2; ++word)
      copy_result(position, results[word], new_value(word ? high_word_channels : low_word_channels, word));
  }

  // `pull` is how much less the hinted channel may seem loaded.
  void pin_to_least_loaded(Value id, int pull) {
    std::array<size_t, isa::channels> order = {0, 1, 2, 3};
    if (!placement_.follows_hints) pull = 0;
    const auto cost = [&](size_t c) { return 2 * loads_[c] - (c == function_.hints[id] ? pull : 0); };
    std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) { return cost(a) < cost(b); });
    for (const size_t channel : order)
      if (try_narrow({{id, only(channel)}})) return;
  }

  // Such values seldom come through PV, so it is they that use up the read ports. The words of doubles stay in pairs.
  void spread_repeated_reads(const Block& block) {
    constexpr int repeated = 4;
    std::map<Value, int> reads;
    std::vector<Value> in_order;
    for (uint32_t i = block.begin; i < block.end; ++i) {
      for (const Operand source : code_[i].sources)
        if (source.is_value() && code_[i].uses_alu() && reads[source.id]++ == 0) in_order.push_back(source.id);
      // What comes from outside the block counts at its first read, and its own results only once they repeat.
      for (const Value result : code_[i].results) reads.try_emplace(result, 1 - repeated);
    }
    loads_ = {};
    for (const Value id : in_order) {
      if (placement_.channels[id] == any_channel && definitions_[id] == 1) pin_to_least_loaded(id, 1);
      if (placement_.is_pinned(id)) ++loads_[placement_.channel(id)];
    }
  }

  // Stays near the hint, but spreads the work of a block over the slots.
  void pin_results(uint32_t position) {
    for_each_result(position, [&](Value id) {
      if (needs_pinning(id)) pin_to_least_loaded(id, 3);
      if (placement_.is_pinned(id)) ++loads_[placement_.channel(id)];
    });
  }

  // The two results of an LDS read leave their queues in one bundle. Without slot t, they need a channel each.
  void part_queued_results(uint32_t position) {
    std::vector<Value>& results = code_[position].results;
    if (!info(code_[position].op).has(isa::flag::pushes_b) || results.size() != 2) return;
    const auto is_loose = [&](Value id) {
      return id == no_value || (!placement_.is_pinned(id) && placement_.pack_of[id] == Placement::no_pack);
    };
    if (is_loose(results[0]) || is_loose(results[1])) return;
    for (size_t first = 0; first < isa::channels; ++first)
      for (size_t step = 1; step < isa::channels; ++step)
        if (try_narrow({{results[0], only(first)}, {results[1], only(first + step)}})) return;
    copy_result(position, results[1], new_value(any_channel, 1));
  }

  void splice_copies() {
    std::vector<Instruction> code;
    code.reserve(code_.size() + before_.size() + after_.size());
    const auto take = [&](const std::map<uint32_t, std::vector<Instruction>>& copies, uint32_t position) {
      if (const auto found = copies.find(position); found != copies.end())
        code.insert(code.end(), found->second.begin(), found->second.end());
    };
    for (uint32_t i = 0; i < code_.size(); ++i) {
      take(before_, i);
      code.push_back(std::move(code_[i]));
      take(after_, i);
    }
    code_ = std::move(code);
  }

  Function& function_;
  std::vector<Instruction>& code_;
  const std::vector<bool> lasts_;
  std::array<int, isa::channels> lasting_in_{};  // Those that stores have pinned.
  Placement placement_;
  std::map<uint32_t, std::vector<Instruction>> before_, after_;
  std::map<Operand, Value> last_copies_;  // Of the sources of the present block's fetches.
  std::vector<uint32_t> definitions_;
  std::array<int, isa::channels> loads_{};  // Pinned results in the present block.
};

}  // namespace

ChannelMask Placement::open_channels(Value id) const {
  ChannelMask open = channels[id];
  if (pack_of[id] == no_pack || is_pinned(id)) return open;
  for (const Value mate : packs[pack_of[id]].members)
    if (is_pinned(mate)) open &= ~channels[mate];
  return open;
}

std::vector<ChannelMask> definition_channels(const Function& function) {
  std::vector<ChannelMask> channels(function.value_count(), any_channel);
  for (const Instruction& instruction : function.code)
    for (size_t i = 0; i < instruction.results.size(); ++i) {
      const Value result = instruction.results[i];
      if (result != no_value && instruction.kind == Kind::input) channels[result] &= only(i);
      if (result != no_value && instruction.kind == Kind::alu) channels[result] &= result_channels(instruction.op, i);
    }
  return channels;
}

Placement place(Function& function, const isa::Target& target, bool spread_reads) {
  return Placer(function).run(target, spread_reads);
}

}  // namespace vliw5::compiler::backend
