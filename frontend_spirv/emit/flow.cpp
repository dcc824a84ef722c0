#include "frontend_il/write/flow.hpp"

#include "frontend_spirv/emit/memory.hpp"

namespace vliw5::spirv {
namespace {

using il::FlowBlock;

constexpr int max_loop_depth = 100;
constexpr size_t longest_chain_of_cases = 8;

[[noreturn]] void refuse_instruction(Op op) {
  const std::string name = name_in("Op", op);
  if (op == OpFunctionCall) throw InputError("a call could not be inlined; these chips have no stack for recursion");
  if (name.starts_with("Group") || name.starts_with("Subgroup"))
    throw InputError(fmt::format("these chips have no wave intrinsics, such as Op{}", name));
  throw InputError(fmt::format("the instruction Op{} is not supported", name));
}

// Makes the graph of the function's blocks. Its loops are those that the module states, so the code before a break
// stays inside its loop, as a thread that holds a lock needs.
class FlowEmitter {
 public:
  explicit FlowEmitter(Context& context) : context_(context) {}

  void run() {
    const FlowBlock* first = reach(context_.function.order[0], nullptr);
    for (; !unlinked_.empty(); unlinked_.pop_front()) link(unlinked_.front().first, unlinked_.front().second);
    il::write_flow(out_, *first);
  }

 private:
  using Case = std::pair<uint32_t, Id>;

  struct Loop : il::FlowLoop {
    Id header, merge;
    const FlowBlock* next_trip;  // Where a branch back to the header leads.
    int depth;
  };

  const Block& block(Id label) const {
    expect(context_.function.blocks.contains(label), "a branch leads to no block");
    return context_.function.blocks.at(label);
  }

  const FlowBlock* reach(Id label, const Loop* loop) {
    if (loop && label == loop->merge) loop = static_cast<const Loop*>(loop->outer);
    if (loop && label == loop->header) return loop->next_trip;
    if (!labelled_.contains(label)) unlinked_.emplace_back(label, loop);
    return &labelled_[label];
  }

  FlowBlock::Exit edge(Id from, Id to, const Loop* loop) {
    return {reach(to, loop), [=, this] { set_phis(from, to); }};
  }

  // A test at the top of a loop takes a clause of its own, so it moves to the end, as clang's do. [loop] keeps it.
  bool has_test_to_move(Id header) const {
    const Instruction &merge = *block(header).merge, &exit = block(header).exit;
    if ((merge[2] & LoopControlDontUnrollMask) != 0 || exit.op != OpBranchConditional) return false;
    return (exit[1] == merge[0]) != (exit[2] == merge[0]) && exit[1] != header && exit[2] != header;
  }

  void link(Id label, const Loop* loop) {
    FlowBlock& first = labelled_[label];
    const Block& own = block(label);
    context_.line = own.exit.line;
    if (!own.is_loop()) return link_exits(first, label, loop);
    Loop& inner = loops_.emplace_back(Loop{{&first, loop}, label, (*own.merge)[0], &first, loop ? loop->depth + 1 : 1});
    if (inner.depth > max_loop_depth) throw InputError(fmt::format("loops nest more than {} deep", max_loop_depth));
    if (!has_test_to_move(label)) return link_exits(first, label, &inner);

    // The header is written both before the loop and at its end.
    FlowBlock &top = added_.emplace_back(FlowBlock{&inner}), &last = added_.emplace_back(FlowBlock{&inner});
    inner.top = &top;
    inner.next_trip = &last;
    first.loop = loop;
    for (FlowBlock* test : {&first, &last}) {
      test->write = [=, this] { return write_block(label, test->loop, true); };
      test->exits = {edge(label, own.exit[1], &inner), edge(label, own.exit[2], &inner)};
      FlowBlock::Exit& to_body = test->exits[own.exit[1] == inner.merge];
      top.exits = {to_body};
      to_body = {&top};
    }
  }

  void link_exits(FlowBlock& made, Id label, const Loop* loop) {
    const Instruction& exit = block(label).exit;
    made.loop = loop;
    made.write = [=, this] { return write_block(label, loop, false); };
    if (exit.op == OpSwitch)
      made.exits = {choose(label, loop, cases_of(exit))};
    else if (exit.op == OpBranch)
      made.exits = {edge(label, exit[0], loop)};
    else if (exit.op != OpBranchConditional)
      made.exits = {{&end_}};
    else if (discards_and_runs_on(exit, loop))
      made.exits = {edge(label, exit[2], loop)};
    else
      made.exits = {edge(label, exit[1], loop), edge(label, exit[2], loop)};
  }

  std::vector<Case> cases_of(const Instruction& choice) const {
    const Type& selector = context_.module.type(context_.module.definition(choice[0]).type);
    if (selector.words != 1) throw InputError("a switch takes a 32-bit integer");
    std::map<uint32_t, Id> cases;
    for (size_t i = 2; i < choice.operands.size(); i += 2) cases[choice[i]] = choice[i + 1];
    return {cases.begin(), cases.end()};
  }

  // A chain of tests that ends at the default. A long one would nest too deep, so it is halved.
  FlowBlock::Exit choose(Id label, const Loop* loop, std::span<const Case> cases) {
    const Instruction& choice = block(label).exit;
    if (cases.empty()) return edge(label, choice[1], loop);
    const size_t half = cases.size() > longest_chain_of_cases ? cases.size() / 2 : 0;
    const auto test = [&choice, half, value = cases[half].first, this] {
      const Number selector = context_.number(choice[0]).as_unsigned();
      return (half > 0 ? selector < selector.bits(value) : equal(selector, selector.bits(value))).words;
    };
    const FlowBlock::Exit yes = half > 0 ? choose(label, loop, cases.first(half)) : edge(label, cases[0].second, loop);
    const FlowBlock::Exit no = choose(label, loop, cases.subspan(half > 0 ? half : 1));
    return {&added_.emplace_back(FlowBlock{loop, test, {yes, no}})};
  }

  // A killed pixel runs on without effect, which only a loop need prevent.
  bool discards_and_runs_on(const Instruction& branch, bool in_loop) const {
    return !in_loop && block(branch[1]).body.empty() && block(branch[1]).exit.op == OpKill;
  }

  // Gives the condition of its branch.
  Words write_block(Id label, bool in_loop, bool is_copied) {
    const Block& own = block(label);
    context_.in_loop = in_loop;
    context_.is_copied = is_copied;
    // A copy, since the next trip of a loop sets all its phis at once.
    for (const Instruction& phi : own.phis) context_.define(phi, out_.each("mov", {phi_registers(phi)}));
    for (const Instruction& instruction : own.body) write(instruction);
    context_.settle_memories();
    out_.products.clear();
    start(own.exit);
    if (own.exit.op == OpKill || own.exit.op == OpTerminateInvocation) discard(literal(UINT32_MAX));
    if (own.exit.op == OpReturn) {
      context_.spend(context_.memories.size());
      for (const auto& memory : context_.memories) memory->finish();
    }
    if (own.exit.op != OpBranchConditional) return {};
    const Word condition = context_.number(own.exit[0]).words[0];
    if (discards_and_runs_on(own.exit, in_loop)) discard(condition);
    return {condition};
  }

  void start(const Instruction& instruction) {
    context_.spend(instruction.operands.size());
    out_.set_source_line(context_.line = instruction.line);
  }

  void write(const Instruction& instruction) {
    start(instruction);
    out_.precise = context_.module.decoration(instruction.id, DecorationNoContraction).has_value();
    if (instruction.op == OpNop) return;
    if (instruction.op == OpDemoteToHelperInvocation) return discard(literal(UINT32_MAX));
    for (const auto part : {emit_marked, emit_access, emit_operation, emit_intrinsic, emit_image})
      if (const std::optional<Words> words = part(context_, instruction)) return context_.define(instruction, *words);
    refuse_instruction(instruction.op);
  }

  void discard(const Word& condition) {
    context_.settle_memories();
    out_.write("discard_logicalnz", "", {{condition}});
  }

  const Words& phi_registers(const Instruction& phi) {
    const Type& type = context_.module.type(phi.type);
    if (type.words == 0 || type.words > max_value_words) refuse_choice();
    context_.spend(type.words);
    Words& registers = phi_registers_[phi.id];
    if (registers.empty()) registers = out_.new_registers(type.words);
    return registers;
  }

  void set_phis(Id from, Id to) {
    // HLSL's [branch]. A fence is no instruction, but keeps the compiler from computing both sides.
    const std::optional<Instruction>& merge = block(from).merge;
    const bool selects = merge && merge->op == OpSelectionMerge;
    if (selects && ((*merge)[1] & SelectionControlDontFlattenMask) != 0 && to != (*merge)[0]) out_.line("fence_lds");
    for (const Instruction& phi : block(to).phis) {
      size_t pair = 0;
      while (phi[pair + 1] != from) pair += 2;
      context_.spend(pair);
      const Words &registers = phi_registers(phi), &value = context_.value(phi[pair]).words;
      expect(value.size() == registers.size(), "the values of a phi differ in size");
      out_.move(registers, value);
    }
  }

  Context& context_;
  Arithmetic& out_ = context_.out;
  std::map<Id, FlowBlock> labelled_;
  std::deque<FlowBlock> added_;
  FlowBlock end_;
  std::deque<Loop> loops_;
  std::deque<std::pair<Id, const Loop*>> unlinked_;
  std::map<Id, Words> phi_registers_;
};

}  // namespace

void emit_flow(Context& context) { FlowEmitter(context).run(); }

}  // namespace vliw5::spirv
