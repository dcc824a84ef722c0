// Groups the values that a fetch, an export or the launch needs in one register.
#include <algorithm>
#include <map>

#include "compiler/backend/liveness.hpp"
#include "compiler/backend/placer.hpp"

namespace vliw5::compiler::backend {
namespace {

using namespace ir;
using isa::FetchFormat;

// Whether a fetch or export can take this source from its swizzle, as 0 or 1.0.
bool is_swizzle_constant(const Function& function, const Instruction& instruction, Operand source) {
  if (!is_swizzle_literal(source)) return false;
  if (instruction.kind == Kind::transfer) return is_export(function, instruction);
  const FetchFormat format = info(function.transfers[instruction.transfer].fetch.op).format;
  return format != FetchFormat::vertex && format != FetchFormat::memory;
}

// One component of a register that an instruction reads or writes whole.
struct ChannelDemand {
  Operand operand;
  ChannelMask channels;
  bool wants_copy = false;
};

class Packer {
 public:
  Packer(Placer& placer, int most_uneven) : placer_(placer), most_uneven_(most_uneven) {}

  void run() {
    pack_inputs();
    for (const auto step : {&Packer::pack_unswizzled, &Packer::pack_results, &Packer::pack_swizzled_sources})
      for (const Block& block : placer_.blocks) {
        last_copies_.clear();
        for (uint32_t i = block.begin; i < block.end; ++i) (this->*step)(i);
      }
  }

 private:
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
        values.push_back(kept >> i & 1 ? demands[i].operand.id
                                       : pack->members.emplace_back(placer_.new_value(any_channel, i)));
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

  // A store's words are copied all together, which frees their register for the others' holes. Three words are copied
  // only beside a literal, since setting that leaves their slots idle.
  void keep_channels_level(std::span<ChannelDemand> demands) {
    const auto is_literal = [](const ChannelDemand& demand) { return demand.operand.is_literal(); };
    const auto is_loose = [&](const ChannelDemand& demand) {
      return demand.operand.is_value() && long_lived_[demand.operand.id] && !placement_.is_pinned(demand.operand.id);
    };
    const auto count_in = [&](const ChannelDemand& demand) -> int& {
      return long_lived_in_[std::countr_zero(demand.channels)];
    };
    const auto is_crowded = [&](const ChannelDemand& demand) {
      return is_loose(demand) && count_in(demand) >= std::ranges::min(long_lived_in_) + most_uneven_;
    };
    const bool may_copy = demands.size() < isa::channels - 1 || std::ranges::any_of(demands, is_literal);
    const bool copies = may_copy && std::ranges::any_of(demands, is_crowded);
    for (ChannelDemand& demand : demands) {
      if (!is_loose(demand)) continue;
      demand.wants_copy = copies;
      const auto emptiest = std::ranges::min_element(long_lived_in_);
      ++(copies ? *emptiest : count_in(demand));
      const Value id = demand.operand.id;
      if (copies && placement_.channels[id] == any_channel && placement_.pack_of[id] == Placement::no_pack)
        placement_.channels[id] = channel_bit(emptiest - long_lived_in_.begin());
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
      if (twin == demands.end()) demands.push_back({sources[c], swizzled ? any_channel : channel_bit(c)});
    }
    if (!swizzled) keep_channels_level(demands);
    const std::vector<Value> values = gather(demands);
    for (size_t i = 0; i < demands.size(); ++i)
      if (demands[i].operand != value(values[i])) placer_.copy_source(position, demands[i].operand, values[i]);
    for (size_t c = 0; c < sources.size(); ++c)
      if (demand_of[c]) sources[c] = value(values[*demand_of[c]]);
  }

  void pack_unswizzled(uint32_t position) {
    if (code_[position].kind != Kind::transfer || is_export(function_, code_[position])) return;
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
    if (is_export(function_, instruction)) pack_sources(position, 0, true);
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
        demands.push_back({value(instruction.results[c]), swizzled ? any_channel : channel_bit(c)});
    const std::vector<Value> values = gather(demands);
    auto next = values.begin();
    for (Value& result : instruction.results)
      if (result != no_value && result != *next++) placer_.copy_result(position, result, next[-1]);
  }

  Placer& placer_;
  const int most_uneven_;
  const Function& function_ = placer_.function;
  std::vector<Instruction>& code_ = placer_.function.code;
  Placement& placement_ = placer_.placement;
  const std::vector<bool> long_lived_ = long_lived_values(function_);
  std::array<int, isa::channels> long_lived_in_{};  // Those that stores have placed.
  std::map<Operand, Value> last_copies_;            // Of the sources of the present block's fetches.
};

}  // namespace

void form_packs(Placer& placer, int most_uneven) { Packer(placer, most_uneven).run(); }

}  // namespace vliw5::compiler::backend
