#include "sim/exec/lower/bundle.hpp"

#include <algorithm>
#include <bit>
#include <boost/container/static_vector.hpp>
#include <utility>

#include "isa/slots.hpp"
#include "sim/exec/alu/state_ops.hpp"

namespace vliw5::exec {
namespace {

using isa::AluInstruction;
using isa::AluOp;
using isa::ValueType;

// One micro-op of the bundle, before it has a place for its results.
struct Node {
  MicroOp op;
  int outputs = 1;
  std::optional<arithmetic::Mode> mode;  // None if it has effects, or needs no mode.
  Effect effect = Effect::none;
  ValueType result = ValueType::none;  // Decides the output modifiers' width; none for no modifiers.
  float scale = 1;
  bool clamp = false;
  int chained_to = -1, chained_input = 0;  // The slot whose result it takes, and where.
};

// Which result of which node a slot gives.
struct Yield {
  Node* node = nullptr;
  int output = 0;
};

class BundleLowering {
 public:
  BundleLowering(const isa::Bundle& bundle, Emitter& emitter, Operands& operands, Modes modes,
                 isa::Generation generation)
      : bundle_(bundle),
        emitter_(emitter),
        operands_(operands),
        modes_(modes),
        generation_(generation),
        features_(isa::features(generation)) {}

  std::array<LanesRef, isa::max_slots> run() {
    for (int slot = 0; slot < isa::max_slots; slot += bundle_.slots[slot] ? words_at(slot) : 1)
      if (bundle_.slots[slot]) add(slot);
    emit_nodes();
    for (const Node& node : nodes_) modify_output(node);
    const auto results = forward();
    commit();
    return results;
  }

 private:
  const AluInstruction& at(int slot) const { return *bundle_.slots[slot]; }
  int words_at(int slot) const { return isa::operation_at(bundle_, slot).count; }
  LanesRef source(int slot, int index) { return operands_.source(at(slot), index); }
  LanesRef value(int slot) const {
    return yields_[slot].node ? yields_[slot].node->op.out[yields_[slot].output] : LanesRef{};
  }

  void add(int slot) {
    const AluInstruction& instruction = at(slot);
    const isa::AluOpInfo& op = info(instruction.op);
    in_place_ &= instruction.pred_sel == isa::PredicateSelect::always && !instruction.dst_rel;
    if (instruction.pred_sel != isa::PredicateSelect::always && instruction.op != AluOp::NOP)
      operands_.discount(instruction, words_at(slot));

    if (op.result == ValueType::none)
      add_stateful(slot);
    else if (op.kind == isa::OpKind::fp64)
      add_double(slot);
    else if (op.grouping == isa::Grouping::reduction)
      add_reduction();
    else
      add_single(slot);
    if (op.spread > 1 && slot != isa::t_slot) broadcast();
  }

  // Each slot of an op that Cayman spreads receives the one result, and modifies it in its own way.
  void broadcast() {
    const bool is_double = info(at(0).op).kind == isa::OpKind::fp64;
    for (int slot = 1; slot < words_at(0); ++slot) {
      in_place_ &= at(slot).pred_sel == isa::PredicateSelect::always && !at(slot).dst_rel;
      if (is_double || (at(slot).omod == at(0).omod && at(slot).clamp == at(0).clamp))
        yields_[slot] = {yields_[0].node, is_double ? slot % 2 : 0};
      else
        add_single(slot);
    }
  }

  // Yields its one result to each slot of the op.
  Node& add_node(int slot, arithmetic::Mode mode) {
    const isa::AluOpInfo& op = info(at(slot).op);
    const Recipe& recipe = emitter_.recipe(at(slot).op);
    Node& node = nodes_.emplace_back(Node{.op = {.run = recipe.run}, .scale = recipe.scale});
    if (op.kind != isa::OpKind::integer || op.source_types[0] == ValueType::f32) node.mode = mode;
    if (op.result != ValueType::i32) node.result = op.result;
    // A double takes its output modifiers from slot x or z.
    const AluInstruction& modifiers =
        op.width() == 4 && at(0).omod == isa::OutputModifier::none && !at(0).clamp ? at(2) : at(slot);
    node.scale *= std::array{1.0F, 2.0F, 4.0F, 0.5F}[static_cast<size_t>(modifiers.omod)];
    node.clamp = modifiers.clamp;
    std::fill_n(yields_.begin() + slot, op.width(), Yield{&node});
    return node;
  }

  void add_single(int slot) {
    const AluOp op = at(slot).op;
    const int sources = info(op).sources;
    Node& node = add_node(slot, modes_.singles);
    for (int i = 0; i < sources; ++i) node.op.in[i] = source(slot, i);
    if (info(op).has(isa::flag::sets_predicate) && rare_behaviour(op)) node.outputs = 2;  // A count, and a flag.
    if (const int distance = emitter_.recipe(op).chain_distance) {
      node.chained_to = slot + distance;
      node.chained_input = sources;
      in_place_ = false;
    }
    // From Evergreen on, the vector slots convert by the rounding mode, and only t truncates (EG 9.2).
    if (op == AluOp::FLT_TO_INT && slot != isa::t_slot && features_.rounding_conversion) {
      const auto rounding = static_cast<size_t>(modes_.singles.rounding);
      const LanesRef whole = emitter_.scratch();
      const Behaviour round =
          emitter_.recipe(std::array{AluOp::RNDNE, AluOp::CEIL, AluOp::FLOOR, AluOp::TRUNC}[rounding]).run;
      emitter_.emit({round, {whole}, {node.op.in[0]}}, modes_.singles);
      node.op.in[0] = whole;
    }
  }

  void add_reduction() {
    Node& node = add_node(0, modes_.singles);
    if (at(0).op != AluOp::CUBE) {
      const int sources = info(at(0).op).sources;
      for (int i = 0; i < isa::channels * sources; ++i) node.op.in[i] = source(i / sources, i % sources);
      return;
    }
    // Its first operand is zzxy.
    node.op.in = {source(2, 0), source(3, 0), source(0, 0)};
    for (int slot = 1; slot < isa::channels; ++slot) {
      Node& next = nodes_.emplace_back(node);
      next.op.run = cube_behaviour(slot);
      if (slot == 3) next.result = ValueType::none;
      yields_[slot] = {&next};
    }
  }

  // Sources come high word first, and results low word first (R7 9.2).
  void add_double(int slot) {
    const AluOp op = at(slot).op;
    const isa::AluOpInfo& row = info(op);
    arithmetic::Mode mode = row.result == ValueType::f32 ? modes_.singles : modes_.doubles;
    mode.denormals_in = (row.source_types[0] == ValueType::f32 ? modes_.singles : modes_.doubles).denormals_in;
    Node& node = add_node(slot, mode);
    node.outputs = 2;

    if (row.grouping == isa::Grouping::single) {
      node.op.in = {operands_.low_word(at(slot), 1), source(slot, 0)};
      yields_[slot].output = slot == isa::t_slot ? 1 : 0;  // Slot t gives only the high word.
      return;
    }
    const int low_slot = row.grouping == isa::Grouping::quad && op != AluOp::FREXP_64 ? 3 : slot + 1;
    for (size_t i = 0; std::cmp_less(i, row.sources); ++i) {
      const LanesRef high = node.op.in[2 * i + 1] = source(slot, static_cast<int>(i));
      node.op.in[2 * i] =
          row.source_types[i] == ValueType::f64 ? operands_.low_word(at(low_slot), static_cast<int>(i)) : high;
    }
    for (int i = 0; i < row.width(); ++i) yields_[slot + i].output = i % 2;

    if (op == AluOp::FLT64_TO_FLT32) {
      node.outputs = 1;
      yields_[slot + 1] = {
          &nodes_.emplace_back(Node{.op = {emitter_.recipe(AluOp::MOV).run, {}, {emitter_.literal(0)}}})};
    } else if (op == AluOp::FREXP_64) {
      node.result = ValueType::none;
      Node& exponent = nodes_.emplace_back(node);
      exponent.op.run = double_exponent_behaviour();
      yields_[0].node = yields_[1].node = &exponent;
    }
  }

  void add_stateful(int slot) {
    const AluInstruction& instruction = at(slot);
    const isa::AluOpInfo& op = info(instruction.op);
    const bool cf_index = instruction.op == AluOp::SET_CF_IDX0 || instruction.op == AluOp::SET_CF_IDX1;
    if (!op.has(isa::flag::lds) && !cf_index && instruction.op != AluOp::SET_LDS_SIZE) return;

    const Behaviour behaviour = cf_index                 ? set_cf_index
                                : op.has(isa::flag::lds) ? lds_behaviour(op.number(generation_))
                                                         : set_lds_size;
    Node& node = nodes_.emplace_back(
        Node{.op = operands_.stateful(behaviour, instruction), .outputs = 0, .effect = Effect::state});
    for (int i = 0; i < op.sources; ++i) node.op.in[i] = source(slot, i);
    if (cf_index) node.op.in[0] = operands_.address(instruction);
    if (op.has(isa::flag::pushes_a)) node.op.out = operands_.push_queue(op.has(isa::flag::pushes_b));
  }

  // The register that a node's result could go straight to. A clause temporary comes last, as it is often a dummy.
  LanesRef preferred(const Node& node, int output) {
    LanesRef best;
    for (int slot = 0; slot < isa::max_slots && in_place_; ++slot) {
      if (yields_[slot].node != &node || yields_[slot].output != output) continue;
      const LanesRef place = destinations_[slot];
      if (std::ranges::count(destinations_, place) == 1 && place.area() < best.area()) best = place;
    }
    return best;
  }

  // Every slot reads before any writes. Ordering the nodes usually gives that for free; else a result waits in scratch.
  void emit_nodes() {
    for (int slot = 0; slot < isa::max_slots; ++slot)
      if (yields_[slot].node) destinations_[slot] = operands_.destination(at(slot));

    boost::container::static_vector<Node*, max_nodes> waiting;
    for (Node& node : nodes_) {
      for (int i = 0; i < node.outputs; ++i) node.op.out[i] = preferred(node, i);
      waiting.push_back(&node);
    }
    // Chained ops take from higher slots, while LDS ops keep their order.
    if (std::ranges::any_of(nodes_, [](const Node& node) { return node.chained_to >= 0; }))
      std::ranges::stable_sort(
          waiting, {}, [](const Node* node) { return node->chained_to < 0 ? -isa::max_slots : -node->chained_to; });

    const auto still_read = [&](const Node* writer, LanesRef place) {
      return place.exists() && std::ranges::any_of(waiting, [&](const Node* other) {
               return other != writer && std::ranges::count(other->op.in, place) > 0;
             });
    };
    while (!waiting.empty()) {
      auto next = std::ranges::find_if(waiting, [&](const Node* node) {
        return !still_read(node, node->op.out[0]) && !still_read(node, node->op.out[1]);
      });
      if (next == waiting.end()) next = waiting.begin();
      Node& node = **next;
      for (int i = 0; i < node.outputs; ++i)
        if (!node.op.out[i].exists() || still_read(&node, node.op.out[i])) node.op.out[i] = emitter_.scratch();
      emit(node);
      waiting.erase(next);
    }
  }

  void emit(Node& node) {
    if (node.chained_to >= 0) {
      const LanesRef above = node.chained_to < isa::channels ? value(node.chained_to) : LanesRef{};
      node.op.in[node.chained_input] = above.exists() ? above : emitter_.literal(0);
    }
    if (node.mode)
      emitter_.emit(node.op, *node.mode);
    else
      emitter_.emit(node.op, node.effect);
  }

  // Scale, then clamp. The DX10 forms of MAX and MIN take a NaN to 0.
  void modify_output(const Node& node) {
    if (node.result == ValueType::none) return;
    const auto apply = [&](AluOp single, AluOp wide, float operand) {
      const auto [low, high] = node.op.out;
      const auto high_word = static_cast<uint32_t>(std::bit_cast<uint64_t>(double{operand}) >> 32);
      if (node.result == ValueType::f64)
        emitter_.emit(
            {emitter_.recipe(wide).run, {low, high}, {low, high, emitter_.literal(0), emitter_.literal(high_word)}},
            modes_.doubles);
      else
        emitter_.emit({emitter_.recipe(single).run, {low}, {low, emitter_.literal(std::bit_cast<uint32_t>(operand))}},
                      modes_.singles);
    };
    if (node.scale != 1) apply(AluOp::MUL_IEEE, AluOp::MUL_64, node.scale);
    if (node.clamp) {
      apply(AluOp::MAX_DX10, AluOp::MAX_64, 0);
      apply(AluOp::MIN_DX10, AluOp::MIN_64, 1);
    }
  }

  // A lane that is predicated off keeps even its PV or PS.
  std::array<LanesRef, isa::max_slots> forward() {
    std::array<LanesRef, isa::max_slots> results;
    for (int slot = 0; slot < isa::max_slots; ++slot) {
      results[slot] = value(slot);
      if (!results[slot].exists() || at(slot).pred_sel == isa::PredicateSelect::always) continue;
      results[slot] = emitter_.scratch();
      operands_.assign(results[slot], at(slot), value(slot), operands_.previous()[slot]);
    }
    return results;
  }

  void commit() {
    // In slot order, so that t wins a register that a vector slot writes too.
    for (int slot = 0; slot < isa::max_slots; ++slot)
      if (yields_[slot].node) operands_.write_back(at(slot), value(slot));

    int predicate_slot = -1;
    for (int slot = 0; slot < isa::max_slots; ++slot) {
      if (!yields_[slot].node) continue;
      const AluInstruction& instruction = at(slot);
      const isa::AluOpInfo& op = info(instruction.op);
      if (op.has(isa::flag::loads_ar)) operands_.load_address(instruction, slot, value(slot));
      if (op.has(isa::flag::kills)) act_on_flag(kill_pixels, slot);
      if (op.has(isa::flag::sets_predicate) && instruction.update_exec_mask)
        act_on_flag(features_.mask_ops ? apply_mask_op : update_active_mask, slot);
      if (op.has(isa::flag::sets_predicate) && instruction.update_pred) predicate_slot = slot;
    }
    if (predicate_slot >= 0) operands_.set_predicate(at(predicate_slot), flag(predicate_slot));
  }

  LanesRef flag(int slot) const { return yields_[slot].node->op.out[yields_[slot].node->outputs - 1]; }

  void act_on_flag(Behaviour behaviour, int slot) {
    MicroOp op = operands_.stateful(behaviour, at(slot));
    op.in[0] = flag(slot);
    emitter_.emit(op, Effect::state);
  }

  static constexpr size_t max_nodes = isa::max_slots;

  const isa::Bundle& bundle_;
  Emitter& emitter_;
  Operands& operands_;
  const Modes modes_;
  const isa::Generation generation_;
  const isa::Features& features_;
  boost::container::static_vector<Node, max_nodes> nodes_;
  std::array<Yield, isa::max_slots> yields_;
  std::array<LanesRef, isa::max_slots> destinations_;
  bool in_place_ = true;  // Whether results may go straight to their registers.
};

}  // namespace

std::array<LanesRef, isa::max_slots> lower_bundle(const isa::Bundle& bundle, Emitter& emitter, Operands& operands,
                                                  Modes modes, isa::Generation generation) {
  return BundleLowering(bundle, emitter, operands, modes, generation).run();
}

bool can_lower(AluOp op, const config::Config& config) {
  constexpr std::array stateful = {AluOp::NOP,         AluOp::GROUP_BARRIER, AluOp::SET_MODE,
                                   AluOp::SET_CF_IDX0, AluOp::SET_CF_IDX1,   AluOp::SET_LDS_SIZE};
  return info(op).has(isa::flag::lds) || std::ranges::count(stateful, op) > 0 || recipe(op, config).run;
}

}  // namespace vliw5::exec
