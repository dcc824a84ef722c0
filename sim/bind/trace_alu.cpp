#include <algorithm>
#include <utility>

#include "sim/bind/traced_thread.hpp"

namespace vliw5::bind {
namespace {

using isa::AluOp;

WordKind kind_of(isa::ValueType type) {
  constexpr std::array kinds = {WordKind::unused, WordKind::f32, WordKind::integer, WordKind::f64};
  return kinds[static_cast<size_t>(type)];
}

bool is_one_of(AluOp op, std::initializer_list<AluOp> ops) { return std::ranges::count(ops, op) > 0; }

bool selects(AluOp op) {
  using enum AluOp;
  return is_one_of(op, {CNDE, CNDGT, CNDGE, CNDE_INT, CNDGT_INT, CNDGE_INT});
}

bool masks(AluOp op) {
  using enum AluOp;
  return is_one_of(op, {AND_INT, OR_INT, XOR_INT, NOT_INT, BFI_INT});
}

bool shifts(AluOp op) {
  using enum AluOp;
  return is_one_of(op, {ASHR_INT, LSHR_INT, LSHL_INT, BFE_INT, BFE_UINT, BIT_ALIGN_INT, BYTE_ALIGN_INT});
}

class ClauseTracer {
 public:
  ClauseTracer(TracedThread& thread, const std::array<isa::KcacheWindow, 4>& windows, isa::Generation generation)
      : thread_(thread), flow_(thread.flow), windows_(windows), generation_(generation) {}

  // Two writes under opposite predicates leave nothing of the old value, so the two cases are followed apart.
  void run(const isa::CfInstruction& cf) {
    std::optional<Side> when_zero;
    for (const isa::Bundle& bundle : cf.bundles) {
      const auto any = [&](auto test) {
        return std::ranges::any_of(bundle.slots, [&](const auto& slot) { return slot && test(*slot); });
      };
      if (!when_zero && any([](const auto& slot) { return slot.pred_sel != isa::PredicateSelect::always; }))
        when_zero = {thread_.registers, previous_};
      trace(bundle, isa::PredicateSelect::when_zero);
      if (!when_zero) continue;
      swap_side(*when_zero);
      trace(bundle, isa::PredicateSelect::when_one);
      swap_side(*when_zero);
      if (any([](const auto& slot) { return slot.update_pred; })) join_side(when_zero);
    }
    join_side(when_zero);
  }

 private:
  // What the thread holds, if its predicate is 0 and if it is 1.
  struct Side {
    TracedThread::Registers registers;
    std::array<Word, isa::max_slots> previous{};
  };

  void swap_side(Side& side) {
    std::swap(thread_.registers, side.registers);
    std::swap(previous_, side.previous);
  }

  void join_side(std::optional<Side>& side) {
    if (!side) return;
    const auto join = [this](auto& words, const auto& others) {
      std::ranges::transform(words, others, words.begin(), [this](Word a, Word b) { return flow_.either(a, b); });
    };
    for (auto& [gpr, words] : thread_.registers) join(words, side->registers[gpr]);
    join(previous_, side->previous);
    side.reset();
  }

  void trace(const isa::Bundle& bundle, isa::PredicateSelect skipped) {
    std::array<Word, isa::max_slots> results = previous_;
    const auto runs = [&](int slot) { return bundle.slots[slot] && bundle.slots[slot]->pred_sel != skipped; };
    for (int slot = 0; slot < isa::max_slots; ++slot)
      if (runs(slot)) results[slot] = result_of(*bundle.slots[slot], slot, bundle);
    for (int slot = 0; slot < isa::max_slots; ++slot)
      if (const auto& instruction = bundle.slots[slot]; instruction && runs(slot) && instruction->write)
        thread_.write_register(instruction->dst_gpr, instruction->dst_chan, instruction->dst_rel, results[slot]);
    previous_ = results;
  }

  Word operand(const isa::Source& source) {
    namespace sel = isa::sel;
    if (isa::is_gpr(source.sel)) return thread_.read_register(source.sel, source.chan, source.rel);
    if (source.sel == sel::pv) return previous_[source.chan];
    if (source.sel == sel::ps) return previous_[isa::t_slot];
    if (source.sel >= sel::lds_queue_a && source.sel <= sel::lds_direct_b) return thread_.lds;
    if (isa::is_machine_state(source.sel)) return flow_.add(WordKind::integer);
    if (const auto entry = isa::kcache_entry(source.sel, generation_)) {
      const isa::KcacheWindow& window = windows_[entry->window];
      const bool indexed = source.rel || window.mode == isa::KcacheMode::loop_indexed;
      return thread_.constant(window.buffer, window.line * isa::kcache_line_constants + entry->index,
                              indexed)[source.chan];
    }
    if (!isa::is_constant_file(source.sel, generation_)) return WordFlow::neutral;
    return thread_.constant(std::nullopt, source.sel - sel::constant_file, source.rel)[source.chan];
  }

  Word result_of(const isa::AluInstruction& instruction, int slot, const isa::Bundle& bundle) {
    const AluOp op = instruction.op;
    const isa::AluOpInfo& row = info(op);
    if (op == AluOp::SET_MODE) return WordFlow::neutral;  // Its selects are not operands.
    std::array<Word, 3> in{};
    for (int i = 0; i < row.sources; ++i) in[i] = operand(instruction.src[i]);
    const bool is_second_of_pair = row.grouping == isa::Grouping::pair && slot % 2 == 1;

    if (row.has(isa::flag::lds)) return trace_lds(op, in);
    // A sign modifier acts on a float and on a double's high word alike.
    if (op == AluOp::MOV && !instruction.clamp && instruction.omod == isa::OutputModifier::none) return in[0];
    if (selects(op)) {
      flow_.read(in[0], kind_of(row.source_types[0]));
      return flow_.either(in[1], in[2]);
    }
    if (masks(op)) return masked(instruction, in, bundle);
    for (int i = 0; i < row.sources; ++i) {
      const bool is_filler = is_second_of_pair && row.source_types[i] != isa::ValueType::f64;
      if (!is_filler) flow_.read(in[i], shifts(op) && i == 0 ? WordKind::bits : kind_of(row.source_types[i]));
    }
    if (is_second_of_pair && row.result != isa::ValueType::f64) return WordFlow::neutral;
    return flow_.add(op == AluOp::FREXP_64 && slot < 2 ? WordKind::integer : kind_of(row.result));
  }

  Word masked(const isa::AluInstruction& instruction, const std::array<Word, 3>& in, const isa::Bundle& bundle) {
    for (const Word word : in) flow_.read(word, WordKind::bits);
    // A comparison's mask and 1.0 make a float.
    const bool has_one = std::ranges::any_of(instruction.src, [&](const isa::Source& source) {
      constexpr uint32_t one = 0x3F800000;
      return source.sel == isa::sel::one || (source.sel == isa::sel::literal && bundle.literals[source.chan] == one);
    });
    const Word result = flow_.add(has_one ? WordKind::f32 : WordKind::bits);
    flow_.connect(thread_.pooled({in[0], in[1], in[2]}), result);
    return result;
  }

  Word trace_lds(AluOp op, const std::array<Word, 3>& in) {
    using enum AluOp;
    const bool stores = is_one_of(op, {LDS_WRITE, LDS_WRITE_REL, LDS_WRITE2, LDS_XCHG_RET, LDS_XCHG_REL_RET});
    flow_.read(in[0], WordKind::integer);
    for (const Word word : {in[1], in[2]})
      if (stores)
        flow_.connect(word, thread_.lds);
      else
        flow_.read(word, WordKind::bits);
    return WordFlow::neutral;
  }

  TracedThread& thread_;
  WordFlow& flow_;
  const std::array<isa::KcacheWindow, 4> windows_;
  const isa::Generation generation_;
  std::array<Word, isa::max_slots> previous_{};  // PV and PS.
};

}  // namespace

void trace_alu_clause(TracedThread& thread, const isa::Code& code, uint32_t address, isa::Generation generation) {
  ClauseTracer(thread, isa::kcache_windows(code, address), generation).run(code.cf[address]);
}

}  // namespace vliw5::bind
