// Narrows each value's channels so that the scheduler, which sees one bundle at a time, cannot choose wrongly.
#include <algorithm>
#include <map>

#include "compiler/backend/placer.hpp"

namespace vliw5::compiler::backend {
namespace {

using namespace ir;

constexpr int read_ports = 3;  // For each channel.

class ChannelChooser {
 public:
  explicit ChannelChooser(Placer& placer) : placer_(placer) {}

  void run(const isa::Target& target, bool spread_reads) {
    for_each_instruction(&ChannelChooser::spread_wide_sources);
    count_definitions();
    for_each_instruction(&ChannelChooser::pin_pair);
    if (spread_reads)
      for (const Block& block : placer_.blocks) spread_repeated_reads(block);
    for_each_instruction(&ChannelChooser::pin_results);
    if (!target.features().t_word) for_each_instruction(&ChannelChooser::part_queued_results);
  }

 private:
  void for_each_instruction(void (ChannelChooser::*step)(uint32_t)) {
    for (const Block& block : placer_.blocks) {
      loads_ = {};
      for (uint32_t i = block.begin; i < block.end; ++i) (this->*step)(i);
    }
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
          choices.push_back(channel_bit(channel));
      if (role != Role::single) choices.push_back(role == Role::low_word ? low_word_channels : high_word_channels);
      if (std::none_of(choices.begin(), choices.end(),
                       [&](ChannelMask mask) { return try_narrow({{sources[i].id, mask}}); })) {
        const Operand modifiers = std::exchange(sources[i], sources[i].bare());
        placer_.copy_source(position, sources[i], placer_.new_value(choices[0], i));
        sources[i] = sources[i].with_modifiers_of(modifiers);
      }
      ++reads[placement_.channel(sources[i].id)];
    }
  }

  void count_definitions() {
    definitions_.resize(function_.value_count());
    for (uint32_t i = 0; i < code_.size(); ++i)
      for (const Value result : placer_.results_at(i)) ++definitions_[result];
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
      if (!try_narrow({{results[0], channel_bit(half)}, {results[1], channel_bit(half + 1)}})) continue;
      ++loads_[half];
      return;
    }
    for (size_t word = 0; word < 2; ++word)
      placer_.copy_result(position, results[word],
                          placer_.new_value(word ? high_word_channels : low_word_channels, word));
  }

  // `pull` is how much less the hinted channel may seem loaded.
  void pin_to_least_loaded(Value id, int pull) {
    std::array<size_t, isa::channels> order = {0, 1, 2, 3};
    if (!placement_.follows_hints) pull = 0;
    const auto cost = [&](size_t c) { return 2 * loads_[c] - (c == function_.hints[id] ? pull : 0); };
    std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) { return cost(a) < cost(b); });
    for (const size_t channel : order)
      if (try_narrow({{id, channel_bit(channel)}})) return;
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
    for (const Value id : placer_.results_at(position)) {
      if (needs_pinning(id)) pin_to_least_loaded(id, 3);
      if (placement_.is_pinned(id)) ++loads_[placement_.channel(id)];
    }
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
        if (try_narrow({{results[0], channel_bit(first)}, {results[1], channel_bit(first + step)}})) return;
    placer_.copy_result(position, results[1], placer_.new_value(any_channel, 1));
  }

  Placer& placer_;
  const Function& function_ = placer_.function;
  std::vector<Instruction>& code_ = placer_.function.code;
  Placement& placement_ = placer_.placement;
  std::vector<uint32_t> definitions_;
  std::array<int, isa::channels> loads_{};  // Pinned results in the present block.
};

}  // namespace

void narrow_channels(Placer& placer, const isa::Target& target, bool spread_reads) {
  ChannelChooser(placer).run(target, spread_reads);
}

}  // namespace vliw5::compiler::backend
