#include "sim/exec/lower/operands.hpp"

#include "isa/operands.hpp"
#include "isa/slots.hpp"
#include "sim/exec/alu/state_ops.hpp"

namespace vliw5::exec {
namespace {

namespace sel = isa::sel;
using isa::AluInstruction;
using isa::AluOp;
using isa::Source;

constexpr std::array<uint32_t, 9> inline_constants = {0, 0x3FF00000, 0, 0x3FE00000, 0, float_one, 1, ~0U, 0x3F000000};

Source destination_of(const AluInstruction& instruction) {
  return {.sel = instruction.dst_gpr, .chan = instruction.dst_chan, .rel = instruction.dst_rel};
}

}  // namespace

Operands::Operands(Emitter& emitter, const LoweringOptions& options, const config::Config& config,
                   const std::array<isa::KcacheWindow, 4>& windows)
    : emitter_(emitter),
      options_(options),
      target_(config.target()),
      first_temporary_(isa::addressable_gprs - static_cast<int>(config.isa.clause_temporaries)),
      windows_(windows),
      predicate_(zero()),
      clause_global_(zero()) {
  previous_.fill(zero());
  address_.fill(zero());
}

void Operands::begin_bundle(const isa::Bundle& bundle, uint32_t index, uint32_t pass) {
  bundle_ = &bundle;
  index_ = index;
  pass_ = pass;
  queued_before_ = queue_.size();
  if (queue_.empty()) queue_entries_used_ = 0;
  inverse_predicate_ = {};
  pops_ = waterfalls_ = false;
}

void Operands::end_bundle(const std::array<LanesRef, isa::max_slots>& results) {
  for (int slot = 0; slot < isa::max_slots; ++slot) previous_[slot] = results[slot].exists() ? results[slot] : zero();
  if (pops_) queue_.pop_front();
  emitter_.end_bundle();
}

std::vector<LanesRef> Operands::clause_temporaries() {
  std::vector<LanesRef> places(static_cast<size_t>(isa::addressable_gprs - first_temporary_) * isa::channels);
  for (int index = 0; index < std::ssize(places); ++index)
    if (temporaries_written_[index]) places[index] = emitter_.clause_temporary(index);
  return places;
}

Site Operands::site(const AluInstruction& instruction, Source operand) const {
  Site site{.bundle = index_, .pass = pass_, .instruction = instruction, .operand = operand};
  if (const auto entry = isa::kcache_entry(operand.sel, target_.generation)) site.window = windows_[entry->window];
  site.literal = bundle_->literals[operand.sel == sel::lds_direct_b ? 1 : 0];
  return site;
}

MicroOp Operands::at_site(Behaviour run, const Site& site) {
  MicroOp op{.run = run, .immediate = emitter_.site(site)};
  op.in[guard_input] = guard(site.instruction);
  return op;
}

MicroOp Operands::stateful(Behaviour run, const AluInstruction& instruction, Source operand) {
  return at_site(run, site(instruction, operand));
}

void Operands::discount(const AluInstruction& instruction, int words) {
  Site predicated = site(instruction, {});
  predicated.slots = isa::is_as_encoded(target_) ? words : isa::load_of(instruction.op, target_).all;
  emitter_.emit(at_site(discount_predicated, predicated), Effect::state);
}

LanesRef Operands::source(const AluInstruction& instruction, int index) {
  return read(instruction, instruction.src[index]);
}

LanesRef Operands::low_word(const AluInstruction& instruction, int index) {
  Source plain = instruction.src[index];
  plain.abs = plain.neg = false;
  return read(instruction, plain);
}

LanesRef Operands::read(const AluInstruction& instruction, Source source) {
  const auto literal = [&](uint32_t bits) {
    return emitter_.constant({.value = bits, .abs = source.abs, .neg = source.neg});
  };
  if (source.sel < isa::addressable_gprs) return with_modifiers(read_register(instruction, source), source);
  if (source.sel < sel::kcache_end || source.sel >= sel::constant_file) return read_constant(instruction, source);
  if (source.sel == sel::pv) return with_modifiers(previous_[source.chan], source);
  if (source.sel == sel::ps) return with_modifiers(previous_[isa::t_slot], source);
  if (source.sel == sel::literal) return literal(bundle_->literals[source.chan]);
  if (source.sel >= sel::one_double_low) return literal(inline_constants[source.sel - sel::one_double_low]);
  if (source.sel == sel::lds_base) return literal(0);  // A group's addresses start at its own part.
  if (source.sel == sel::clause_global) return with_modifiers(clause_global_, source);
  if (source.sel >= sel::lds_queue_a && source.sel <= sel::lds_pop_b)
    return with_modifiers(read_queue(instruction, source), source);
  const bool direct = source.sel == sel::lds_direct_a || source.sel == sel::lds_direct_b;
  const MicroOp op = stateful(direct ? lds_direct_read : read_special, instruction, source);
  return with_modifiers(read_with(op, Effect::state), source);
}

LanesRef Operands::read_with(MicroOp op, Effect effect) {
  op.out[0] = emitter_.scratch();
  emitter_.emit(op, effect);
  return op.out[0];
}

LanesRef Operands::with_modifiers(LanesRef place, Source source) {
  if (!source.abs && !source.neg) return place;
  const AluOp op = !source.abs ? AluOp::XOR_INT : source.neg ? AluOp::OR_INT : AluOp::AND_INT;
  return emitter_.emit(op, emitter_.scratch(), {place, emitter_.literal(source.neg ? sign_bit : ~sign_bit)});
}

LanesRef Operands::read_register(const AluInstruction& instruction, Source source) {
  if (source.rel) {
    MicroOp op = stateful(read_indexed_register, instruction, source);
    op.in[0] = index_of(instruction);
    return read_with(op, Effect::reads_any_gpr);
  }
  const int temporary = temporary_index(source.sel, source.chan);
  const bool defined = !is_temporary(source.sel) || temporaries_written_[temporary];
  if (options_.checking && (source.sel < options_.gprs || !defined))
    emitter_.emit(stateful(check_register_read, instruction, source), Effect::state);
  if (!defined) return zero();
  if (is_temporary(source.sel)) return emitter_.clause_temporary(temporary);
  return {Area::gprs, static_cast<uint32_t>(source.sel * isa::channels + source.chan)};
}

LanesRef Operands::read_constant(const AluInstruction& instruction, Source source) {
  const auto entry = isa::kcache_entry(source.sel, target_.generation);
  const isa::KcacheWindow window = entry ? windows_[entry->window] : isa::KcacheWindow{};
  if (source.rel || window.mode == isa::KcacheMode::loop_indexed || window.index_mode != 0) {
    MicroOp op = stateful(read_indexed_constant, instruction, source);
    if (source.rel) op.in[0] = index_of(instruction);
    return with_modifiers(read_with(op, Effect::state), source);
  }
  const uint32_t index =
      entry ? window.line * isa::kcache_line_constants + entry->index : source.sel - sel::constant_file;
  return emitter_.constant({.buffer = entry ? window.buffer : Constant::constant_file,
                            .value = index * isa::channels + source.chan,
                            .abs = source.abs,
                            .neg = source.neg,
                            .line = instruction.line});
}

LanesRef Operands::read_queue(const AluInstruction& instruction, Source source) {
  const int queue = source.sel == sel::lds_queue_b || source.sel == sel::lds_pop_b;
  if (queued_before_ == 0 || !queue_.front()[queue].exists()) {
    emitter_.emit(stateful(fault_on_empty_queue, instruction, source), Effect::state);
    return zero();
  }
  pops_ |= source.sel >= sel::lds_pop_a;
  return queue_.front()[queue];
}

std::array<LanesRef, 2> Operands::push_queue(bool both) {
  const LanesRef a = emitter_.queue_entry(queue_entries_used_++);
  return queue_.emplace_back(std::array{a, both ? emitter_.queue_entry(queue_entries_used_++) : LanesRef{}});
}

LanesRef Operands::address(const AluInstruction& instruction) {
  return address_[instruction.index_mode < isa::IndexMode::loop ? static_cast<size_t>(instruction.index_mode) : 0];
}

// Nowhere, unless the index comes from AR.
LanesRef Operands::index_of(const AluInstruction& instruction) {
  if (instruction.index_mode == isa::IndexMode::loop || instruction.index_mode == isa::IndexMode::shared) return {};
  if (!waterfalls_) {
    MicroOp op = stateful(waterfall, instruction);
    op.in[0] = address(instruction);
    emitter_.emit(op, Effect::state);
    waterfalls_ = true;
  }
  return address(instruction);
}

LanesRef Operands::destination(const AluInstruction& instruction) {
  if (!instruction.write || instruction.dst_rel) return {};
  const int gpr = instruction.dst_gpr, chan = instruction.dst_chan;
  if (is_temporary(gpr)) return emitter_.clause_temporary(temporary_index(gpr, chan));
  return gpr < options_.gprs ? LanesRef{Area::gprs, static_cast<uint32_t>(gpr * isa::channels + chan)} : LanesRef{};
}

void Operands::write_back(const AluInstruction& instruction, LanesRef value) {
  if (instruction.write && instruction.dst_rel) {
    MicroOp op = stateful(write_indexed_register, instruction, destination_of(instruction));
    op.in[0] = index_of(instruction);
    op.in[1] = value;
    emitter_.emit(op, Effect::writes_any_gpr);
    return;
  }
  const LanesRef place = destination(instruction);
  if (!place.exists()) return;
  LanesRef old = place;
  if (place.area() == Area::temporaries) {
    auto written = temporaries_written_[temporary_index(instruction.dst_gpr, instruction.dst_chan)];
    if (!written) old = zero();
    written = true;
  } else if (options_.checking) {
    emitter_.emit(stateful(note_register_write, instruction, destination_of(instruction)), Effect::state);
  }
  if (value != place) assign(place, instruction, value, old);
}

LanesRef Operands::guard(const AluInstruction& instruction) {
  if (instruction.pred_sel == isa::PredicateSelect::always) return {};
  if (instruction.pred_sel == isa::PredicateSelect::when_one) return predicate_;
  if (!inverse_predicate_.exists())
    inverse_predicate_ = emitter_.emit(AluOp::SETE_INT, emitter_.scratch(), {predicate_, zero()});
  return inverse_predicate_;
}

void Operands::assign(LanesRef out, const AluInstruction& instruction, LanesRef value, LanesRef old) {
  if (const LanesRef lanes = guard(instruction); lanes.exists())
    emitter_.emit(AluOp::CNDE_INT, out, {lanes, value, old});
  else
    emitter_.emit(AluOp::MOV, out, {value});
}

void Operands::set_predicate(const AluInstruction& instruction, LanesRef flag) {
  assign(emitter_.predicate(), instruction, flag, predicate_);
  predicate_ = emitter_.predicate();
}

void Operands::load_address(const AluInstruction& instruction, int slot, LanesRef value) {
  if (instruction.mova_destination != isa::MovaDestination::ar) {
    const bool global = instruction.mova_destination >= isa::MovaDestination::global0;
    MicroOp op = stateful(global ? set_clause_global : set_cf_index, instruction);
    op.in[0] = value;
    op.in[1] = clause_global_;
    if (global) op.out[0] = clause_global_ = emitter_.clause_global();
    return emitter_.emit(op, Effect::state);
  }
  const int channel = target_.features().one_ar || slot == isa::t_slot ? 0 : slot;
  assign(emitter_.address_register(channel), instruction, value, address_[channel]);
  address_[channel] = emitter_.address_register(channel);
}

}  // namespace vliw5::exec
