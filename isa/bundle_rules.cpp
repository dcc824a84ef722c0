// The rules of one bundle: chapter 4 of each manual.
#include <algorithm>

#include "isa/check.hpp"
#include "isa/operands.hpp"
#include "isa/slots.hpp"

namespace vliw5::isa {
namespace {

using Verdict = std::optional<Violation>;

std::span<const Source> read_sources(const AluInstruction& alu) {
  return {alu.src.data(), static_cast<size_t>(info(alu.op).sources)};
}

bool is_forwarded(uint16_t select) { return select == sel::pv || select == sel::ps; }
bool is_lds_queue(uint16_t select) { return select >= sel::lds_queue_a && select <= sel::lds_pop_b; }
bool is_stored_constant(uint16_t select, Generation generation) {
  return is_constant_file(select, generation) || kcache_entry(select, generation);
}

bool source_exists(uint16_t select, const Target& target) {
  constexpr uint16_t reserved_before_parameter_base = 239;
  const Features& has = target.features();
  if (select == sel::ps) return has.t_word;
  if (select < sel::kcache_end || (select >= sel::one_double_low && select < sel::ps)) return true;
  if (select > sel::ps) return has.constant_file || select >= sel::parameter || kcache_entry(select, target.generation);
  if (!has.state_sources) return false;
  if (select == sel::clause_global) return has.mova_destinations;
  if (select == sel::lds_base || select == sel::lds_size) return has.lds_allocation_sources;
  if (select <= sel::lds_direct_b) return select >= sel::lds_queue_a && target.lds == LdsKind::banked;
  return select >= sel::time_hi && select != reserved_before_parameter_base;
}

bool modifiers_fit(const AluInstruction& alu) {
  const AluOpInfo& op = info(alu.op);
  if (encoded_sources(alu.op) == 2) return true;
  const auto any_source = [&](bool Source::* modifier) {
    return std::any_of(alu.src.begin(), alu.src.end(), [&](const Source& source) { return source.*modifier; });
  };
  if (any_source(&Source::abs) || alu.omod != OutputModifier::none || alu.update_exec_mask || alu.update_pred)
    return false;
  return op.is_op3() ? alu.write : !any_source(&Source::neg) && !alu.clamp;
}

bool index_fits(uint16_t select, IndexMode mode, Generation generation) {
  if (is_gpr(select)) return mode <= IndexMode::loop || features(generation).shared_registers;
  return is_constant_file(select, generation) ? mode <= IndexMode::loop : mode == IndexMode::loop;
}

bool mask_op_fits(const AluInstruction& alu, const Target& target) {
  if (target.features().mask_ops && alu.update_exec_mask) return alu.omod == OutputModifier::none;
  return alu.mask_op == MaskOp::deactivate;
}

std::optional<Rule> check_instruction(const AluInstruction& alu, int slot, const Target& target) {
  if (!available(alu.op, target)) return Rule::unavailable_op;
  if (!(slots(alu.op, target.generation) >> slot & 1)) return Rule::wrong_slot;
  if (slot != t_slot && alu.write && !info(alu.op).has(flag::lds) && alu.dst_chan != slot) return Rule::wrong_channel;
  if (!modifiers_fit(alu)) return Rule::modifier;
  if (!mask_op_fits(alu, target)) return Rule::mask_op;
  if (target.features().one_ar && alu.index_mode > IndexMode::ar_x && alu.index_mode <= IndexMode::ar_w)
    return Rule::index_mode;
  if (alu.dst_rel && !index_fits(alu.dst_gpr, alu.index_mode, target.generation)) return Rule::index_mode;
  for (const Source& source : read_sources(alu)) {
    if (!source_exists(source.sel, target) || source.chan >= channels) return Rule::source;
    if (source.rel && !index_fits(source.sel, alu.index_mode, target.generation)) return Rule::index_mode;
  }
  return std::nullopt;
}

bool same_word(const Source& a, const Source& b, const Bundle& bundle) {
  if (a.sel == sel::literal && b.sel == sel::literal) return bundle.literals[a.chan] == bundle.literals[b.chan];
  return a.sel == b.sel && a.rel == b.rel && (a.chan == b.chan || !has_channels(a.sel));
}

bool reads_as_x_does(const Bundle& bundle, int slot) {
  const AluInstruction& alu = *bundle.slots[slot];
  return std::equal(alu.src.begin(), alu.src.begin() + info(alu.op).sources, bundle.slots[0]->src.begin(),
                    [&](const Source& a, const Source& b) { return same_word(a, b, bundle); });
}

// A 64-bit multiply is one product: x, y and z all read the high words (R7 9.2).
bool splits_product(const Bundle& bundle, int slot) {
  const AluOpInfo& op = info(bundle.slots[slot]->op);
  if (op.grouping != Grouping::quad || op.kind != OpKind::fp64 || op.sources < 2 || slot == channels - 1) return false;
  return !reads_as_x_does(bundle, slot);
}

std::optional<Rule> check_group(const Bundle& bundle, int slot) {
  const AluInstruction& alu = *bundle.slots[slot];
  const AluOpInfo& op = info(alu.op);
  if (op.grouping == Grouping::single && op.spread == 1) return std::nullopt;
  const SlotRun run = operation_at(bundle, slot);
  for (int i = run.first; i < run.end(); ++i) {
    const auto& other = bundle.slots[i];
    if (!other || other->op != alu.op) return Rule::incomplete_group;
    if (op.grouping == Grouping::reduction && (other->omod != alu.omod || other->clamp != alu.clamp))
      return Rule::group_modifiers;
  }
  if (op.spread > 1 && slot != t_slot && !reads_as_x_does(bundle, slot)) return Rule::split_operand;
  return splits_product(bundle, slot) ? std::optional(Rule::split_product) : std::nullopt;
}

// What the slots of a bundle have only one of, or few.
class SharedResources {
 public:
  explicit SharedResources(Generation generation) : generation_(generation) {}

  std::optional<Rule> take(const AluInstruction& alu, int slot) {
    if (!take_predicate(alu, slot)) return Rule::two_predicate_ops;
    if (const auto rule = take_ar(alu)) return rule;
    for (const Source& source : read_sources(alu)) {
      if (is_stored_constant(source.sel, generation_) && !take_constant(source)) return Rule::constant_ports;
      if (is_lds_queue(source.sel)) (source.sel >= sel::lds_pop_a ? pops_ : peeks_) = true;
    }
    return pops_ && peeks_ ? std::optional(Rule::lds_queue) : std::nullopt;
  }

 private:
  // Two 64-bit compares may share a bundle while only one has an effect (docs/conformance.md).
  bool take_predicate(const AluInstruction& alu, int slot) {
    const AluOpInfo& op = info(alu.op);
    kills_ |= op.has(flag::kills);
    if (op.has(flag::sets_predicate)) {
      predicates_ = true;
      const int operation = slot / op.width() * op.width();
      if (op.width() == 1 || alu.update_exec_mask || alu.update_pred) {
        if (predicate_operation_.value_or(operation) != operation) return false;
        predicate_operation_ = operation;
      }
    }
    return !(kills_ && predicates_);
  }

  std::optional<Rule> take_ar(const AluInstruction& alu) {
    loads_ar_ |= info(alu.op).has(flag::loads_ar);
    if (uses_ar(alu)) {
      const IndexMode component = alu.index_mode == IndexMode::shared_ar_x ? IndexMode::ar_x : alu.index_mode;
      if (ar_component_.value_or(component) != component) return Rule::index_mode;
      ar_component_ = component;
    }
    return loads_ar_ && ar_component_ ? std::optional(Rule::ar_load_and_use) : std::nullopt;
  }

  bool take_constant(const Source& source) {
    const bool by_halves = features(generation_).constants_by_halves;
    const int key = (source.sel * 2 + source.rel) * channels + (by_halves ? source.chan / 2 : source.chan);
    if (std::count(constants_.begin(), constants_.begin() + constant_count_, key)) return true;
    if (constant_count_ == (by_halves ? 2 : 4)) return false;
    constants_[constant_count_++] = key;
    return true;
  }

  Generation generation_;
  std::array<int, 4> constants_{};
  int constant_count_ = 0;
  std::optional<int> predicate_operation_;
  std::optional<IndexMode> ar_component_;
  bool predicates_ = false, kills_ = false, loads_ar_ = false, pops_ = false, peeks_ = false;
};

// Literals and inline constants count.
int t_constants(const AluInstruction& alu) {
  int count = 0;
  for (const Source& source : read_sources(alu))
    count += !is_gpr(source.sel) && !is_forwarded(source.sel) && !is_lds_queue(source.sel);
  return count;
}

Verdict check_all_but_ports(const Bundle& bundle, const Target& target) {
  SharedResources shared(target.generation);
  for (int slot = 0; slot < max_slots; ++slot)
    if (const auto& alu = bundle.slots[slot])
      if (const auto rule = check_instruction(*alu, slot, target)) return Violation{*rule, slot};
  for (int slot = 0; slot < max_slots; ++slot) {
    const auto& alu = bundle.slots[slot];
    if (!alu) continue;
    if (const auto rule = check_group(bundle, slot)) return Violation{*rule, slot};
    if (const auto rule = shared.take(*alu, slot)) return Violation{*rule, slot};
    if (slot == t_slot && t_constants(*alu) > 2) return Violation{Rule::t_constants, slot};
  }
  return std::nullopt;
}

// The register that each channel's memory supplies in each of the three steps; 0 while it is free.
using Ports = std::array<std::array<uint16_t, channels>, 3>;

// The step of each source, by bank swizzle.
constexpr uint8_t vector_steps[vector_bank_swizzles][3] = {{0, 1, 2}, {0, 2, 1}, {1, 2, 0},
                                                           {1, 0, 2}, {2, 0, 1}, {2, 1, 0}};
constexpr uint8_t t_steps[t_bank_swizzles][3] = {{2, 1, 0}, {1, 2, 2}, {2, 1, 2}, {2, 2, 1}};

int swizzle_count(int slot) { return slot == t_slot ? t_bank_swizzles : vector_bank_swizzles; }

uint16_t register_key(const Source& source, IndexMode mode) {
  return static_cast<uint16_t>(1 + source.sel + (source.rel ? 1 + static_cast<int>(mode) : 0) * addressable_gprs);
}

bool reserve_ports(Ports& ports, const AluInstruction& alu, int slot, int swizzle) {
  if (swizzle >= swizzle_count(slot)) return false;
  const auto& steps = slot == t_slot ? t_steps[swizzle] : vector_steps[swizzle];
  const int first_step = slot == t_slot ? t_constants(alu) : 0;
  for (int i = 0; i < info(alu.op).sources; ++i) {
    const Source& source = alu.src[i];
    if ((is_gpr(source.sel) || is_forwarded(source.sel)) && steps[i] < first_step) return false;
    if (!is_gpr(source.sel)) continue;
    const uint16_t key = register_key(source, alu.index_mode);
    if (slot != t_slot && i == 1 && source.chan == alu.src[0].chan && is_gpr(alu.src[0].sel) &&
        key == register_key(alu.src[0], alu.index_mode))
      continue;
    uint16_t& port = ports[steps[i]][source.chan];
    if (port != 0 && port != key) return false;
    port = key;
  }
  return true;
}

// A depth-first search over the slots, lowest swizzles first.
struct SwizzleSearch {
  const Bundle& bundle;
  SlotMask fixed;
  std::array<uint8_t, max_slots> chosen{};
  int deepest = 0;

  bool from(int slot, const Ports& ports) {
    if (slot == max_slots) return true;
    const auto& alu = bundle.slots[slot];
    if (!alu) return from(slot + 1, ports);
    deepest = std::max(deepest, slot);
    const bool is_fixed = fixed >> slot & 1;
    const int first = is_fixed ? alu->bank_swizzle : 0, end = is_fixed ? first + 1 : swizzle_count(slot);
    for (int swizzle = first; swizzle < end; ++swizzle) {
      Ports next = ports;
      if (!reserve_ports(next, *alu, slot, swizzle)) continue;
      chosen[slot] = static_cast<uint8_t>(swizzle);
      if (from(slot + 1, next)) return true;
      if (next == ports) break;  // This slot took nothing, so no other choice of its own can help.
    }
    return false;
  }
};

}  // namespace

Verdict check_bundle(const Bundle& bundle, const Target& target) {
  if (const Verdict verdict = check_all_but_ports(bundle, target)) return verdict;
  SwizzleSearch search{bundle, any_slot};
  return search.from(0, {}) ? Verdict() : Violation{Rule::read_ports, search.deepest};
}

Verdict fit_bundle(Bundle& bundle, const Target& target, SlotMask fixed) {
  if (const Verdict verdict = check_all_but_ports(bundle, target)) return verdict;
  SwizzleSearch search{bundle, fixed};
  if (!search.from(0, {})) return Violation{Rule::read_ports, search.deepest};
  for (int slot = 0; slot < max_slots; ++slot)
    if (bundle.slots[slot]) bundle.slots[slot]->bank_swizzle = search.chosen[slot];
  return std::nullopt;
}

int literal_count(const Bundle& bundle) {
  int count = 0;
  for (const auto& alu : bundle.slots)
    for (int i = 0; alu && i < encoded_sources(alu->op); ++i) {  // Even a source that the op ignores counts.
      const Source& source = alu->src[i];
      if (source.sel == sel::literal) count = std::max(count, source.chan < 2 ? 2 : 4);
      if (source.sel == sel::lds_direct_a || source.sel == sel::lds_direct_b) count = std::max(count, 2);
    }
  return count;
}

bool needs_filler(const Bundle& bundle, Generation generation) {
  const auto& t = bundle.slots[t_slot];
  return t && slots(t->op, generation) != t_slot_only && t->dst_chan < channels && !bundle.slots[t->dst_chan];
}

int clause_slots(const Bundle& bundle, Generation generation) {
  int count = literal_count(bundle) / 2 + needs_filler(bundle, generation);
  for (const auto& alu : bundle.slots) count += alu.has_value();
  return count;
}

}  // namespace vliw5::isa
