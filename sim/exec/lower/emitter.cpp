#include "sim/exec/lower/emitter.hpp"

#include <algorithm>

#include "sim/exec/alu/float_mode.hpp"

namespace vliw5::exec {
namespace {

void set_control_word(const MicroOp& op, Frame&) { _mm_setcsr(op.immediate); }

}  // namespace

const Recipe& Emitter::recipe(isa::AluOp op) {
  std::optional<Recipe>& known = recipes_[static_cast<size_t>(op)];
  if (!known) known = exec::recipe(op, config_);
  return *known;
}

LanesRef Emitter::constant(const Constant& constant) {
  const uint64_t key = uint64_t{constant.value} << 32 | static_cast<uint8_t>(constant.buffer) << 2 |
                       (constant.abs ? 2U : 0) | (constant.neg ? 1U : 0);
  const auto [entry, added] = constants_.try_emplace(key, lowered_.constants.size());
  if (added) lowered_.constants.push_back(constant);
  return {Area::constants, entry->second};
}

LanesRef Emitter::temporary(int name) {
  if (name >= std::ssize(temporaries_)) temporaries_.resize(name + 1);
  if (!temporaries_[name].exists()) temporaries_[name] = {Area::temporaries, lowered_.temporaries++};
  return temporaries_[name];
}

void Emitter::emit(const MicroOp& op, Effect effect) { segments_.back().push_back({op, effect, bundle_}); }

void Emitter::emit(MicroOp op, arithmetic::Mode mode) {
  if (control_word(mode) != control_word_) {
    control_word_ = control_word(mode);
    emit({.run = set_control_word, .immediate = control_word_}, Effect::state);
  }
  op.immediate = mode_bits(mode);
  emit(op);
}

LanesRef Emitter::emit(isa::AluOp op, LanesRef out, std::initializer_list<LanesRef> in) {
  MicroOp micro_op{.run = recipe(op).run, .out = {out}};
  std::ranges::copy(in, micro_op.in.begin());
  emit(micro_op);
  return out;
}

uint32_t Emitter::site(const Site& site) {
  lowered_.sites.push_back(site);
  return static_cast<uint32_t>(lowered_.sites.size() - 1);
}

void Emitter::begin_segment() {
  segments_.emplace_back();
  control_word_ = lowered_.control_word;
  bundle_ = 0;
}

void Emitter::end_bundle() {
  ++bundle_;
  parity_ ^= 1;
  scratch_used_ = 0;
  // The debugger runs between bundles, and so each starts from the program's mode.
  if (lowered_.options.stepping) control_word_ = lowered_.control_word;
}

// Has the op that makes a move's source write its destination instead, if nothing between them minds.
bool Emitter::take_over_move(std::span<Pending> earlier, const MicroOp& move) {
  constexpr size_t farthest = 64;
  const LanesRef from = move.in[0], to = move.out[0];
  const auto has = [](const auto& places, LanesRef place) { return std::ranges::count(places, place) > 0; };
  const std::span near = earlier.last(std::min(earlier.size(), farthest));
  for (auto pending = near.rbegin(); pending != near.rend(); ++pending) {
    MicroOp& op = pending->op;
    if (has(op.out, to) || pending->effect > Effect::state) return false;
    if (has(op.out, from)) {
      if (pending->effect != Effect::none && has(op.in, to)) return false;
      std::ranges::replace(op.out, from, to);
      return true;
    }
    if (has(op.in, from) || has(op.in, to)) return false;
  }
  return false;
}

void Emitter::drop_dead(Clause& clause) {
  const size_t gpr_channels = static_cast<size_t>(lowered_.options.gprs) * isa::channels;
  std::vector<char> live(gpr_channels + lowered_.temporaries + 1);  // The last stands for every other place.
  const auto flag = [&](LanesRef place) -> char& {
    if (place.area() == Area::gprs) return live[place.index()];
    return place.area() == Area::temporaries ? live[gpr_channels + place.index()] : live.back();
  };
  const auto temporaries = std::span(live).subspan(gpr_channels, lowered_.temporaries);

  for (auto segment = segments_.rbegin(); segment != segments_.rend(); ++segment) {
    clause.keeps_temporaries |= std::ranges::count(temporaries, 1) > 0;
    std::fill_n(live.begin(), gpr_channels, 1);
    for (auto pending = segment->rbegin(); pending != segment->rend(); ++pending) {
      MicroOp& op = pending->op;
      const bool read = std::ranges::any_of(op.out, [&](LanesRef out) { return out.exists() && flag(out); });
      const bool moves_last_use =
          op.run == recipe(isa::AluOp::MOV).run && op.in[0].area() == Area::temporaries && !flag(op.in[0]);
      const std::span earlier(segment->begin(), pending.base() - 1);
      if (read ? moves_last_use && take_over_move(earlier, op) : pending->effect == Effect::none) {
        op.run = nullptr;
        continue;
      }
      for (const LanesRef out : op.out) flag(out) = 0;
      for (const LanesRef in : op.in) flag(in) = 1;
      if (pending->effect == Effect::reads_any_gpr) std::fill_n(live.begin(), gpr_channels, 1);
    }
  }
}

void Emitter::end_clause(Clause& clause) {
  if (lowered_.options.stepping)
    clause.keeps_temporaries = segments_.size() > 1;
  else
    drop_dead(clause);

  for (size_t i = 0; i < segments_.size(); ++i) {
    Segment& segment = lowered_.segments[clause.first_segment + i];
    if (lowered_.options.stepping) segment.bundle_ends.resize(segment.bundles);
    for (const Pending& pending : segments_[i]) {
      if (!pending.op.run) continue;
      segment.ops.push_back(pending.op);
      if (lowered_.options.stepping)
        std::fill(segment.bundle_ends.begin() + pending.bundle, segment.bundle_ends.end(), segment.ops.size());
      for (const LanesRef out : pending.op.out)
        if (out.area() == Area::gprs && std::ranges::count(segment.written, out.index()) == 0)
          segment.written.push_back(out.index());
    }
    segment.in_usual_mode = lowered_.control_word == control_word({}) &&
                            std::ranges::count(segment.ops, &set_control_word, &MicroOp::run) == 0;
  }
  segments_.clear();
}

}  // namespace vliw5::exec
