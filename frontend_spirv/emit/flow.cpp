#include "frontend_spirv/emit/memory.hpp"

namespace vliw5::spirv {
namespace {

constexpr Id nowhere = 0;           // No thread goes on from here.
constexpr Id the_end = UINT32_MAX;  // Of the shader.
constexpr int max_depth = 100;
// Up to this depth, the code after an early exit goes in an else. That is cheaper than a break, but takes stack.
constexpr int max_depth_of_else = 8;

std::vector<Id> successors(const Instruction& exit) {
  if (exit.op == OpBranch) return {exit[0]};
  if (exit.op == OpBranchConditional) return {exit[1], exit[2]};
  std::vector<Id> targets;
  for (size_t i = 1; exit.op == OpSwitch && i < exit.operands.size(); i += 2) targets.push_back(exit[i]);
  return targets;
}

[[noreturn]] void refuse_instruction(Op op) {
  const std::string name = name_in("Op", op);
  if (op == OpFunctionCall) throw InputError("a call could not be inlined; these chips have no stack for recursion");
  if (name.starts_with("Group") || name.starts_with("Subgroup"))
    throw InputError(fmt::format("these chips have no wave intrinsics, such as Op{}", name));
  throw InputError(fmt::format("the instruction Op{} is not supported", name));
}

// Throughout, `end` is the block that a thread gets to by running off the end of the code being written.
class FlowEmitter {
 public:
  explicit FlowEmitter(Context& context) : context_(context) {
    for (std::vector<Id> open = {context.function.order[0]}; !open.empty();) {
      const std::vector<Id> targets = successors(block(open.back()).exit);
      open.pop_back();
      for (const Id target : std::set(targets.begin(), targets.end()))
        if (entries_[target]++ == 0) open.push_back(target);
    }
  }

  // Gives whether a thread may run off its end.
  bool region(Id label, Id end) {
    if (out_.depth() > max_depth) throw InputError(fmt::format("blocks nest more than {} deep", max_depth));
    while (label != end && label != nowhere) label = is_exit(label) ? leave_for(label) : enter(label, end);
    return label == end;
  }

 private:
  // A loop or a switch that is being written.
  struct Construct {
    Id merge = nowhere;
    Id header = nowhere, next = nowhere;  // Of a loop. `next` is its continue target.
    Id body = nowhere;                    // Of a loop whose test has moved to its end: the block after the header.
    Words pending;                        // Of a switch: set in a thread that is leaving the loop around it.
    bool is_left = false;                 // That way.
  };

  const Block& block(Id label) const {
    const auto found = context_.function.blocks.find(label);
    expect(found != context_.function.blocks.end() && label != the_end, "a branch leads to no block");
    return found->second;
  }

  const Construct* innermost_loop() const {
    for (auto construct = open_.rbegin(); construct != open_.rend(); ++construct)
      if (construct->header != nowhere) return &*construct;
    return nullptr;
  }

  bool is_exit(Id label) const {
    const Construct* loop = innermost_loop();
    if (label == the_end || (!open_.empty() && label == open_.back().merge)) return true;
    return loop && (label == loop->merge || label == loop->next || label == loop->header);
  }

  Id leave_for(Id label) {
    if (label == the_end) {
      out_.line("ret");
    } else if (label == open_.back().merge) {
      out_.line("break");
    } else if (label == innermost_loop()->merge) {
      out_.move(open_.back().pending, {literal(UINT32_MAX)});
      open_.back().is_left = true;
      out_.line("break");
    } else if (label == innermost_loop()->header || continue_construct()) {
      test_again();
      out_.line("continue");
    }
    return nowhere;
  }

  // IL's continue goes straight to the top of its loop, so each has a copy of the code before that.
  bool continue_construct() {
    const Construct loop = *innermost_loop();
    return copy(entries_[loop.next] > 1, [&] { return region(enter(loop.next, loop.header), loop.header); });
  }

  bool copy(bool is_one_of_several, auto write) {
    expect(++copy_depth_ <= max_depth, "its control flow is not structured");
    const bool was_copied = std::exchange(context_.is_copied, context_.is_copied || is_one_of_several);
    std::set<Id> outer = std::exchange(written_, {});
    const bool runs_off = write();
    written_ = std::move(outer);
    context_.is_copied = was_copied;
    --copy_depth_;
    return runs_off;
  }

  // These write a block with whatever it heads, and give the next.
  Id enter(Id label, Id end) {
    expect(written_.insert(label).second, "its control flow is not structured");
    const std::optional<Instruction>& merge = block(label).merge;
    if (!block(label).is_loop()) return contents(label, end);
    const Construct loop{(*merge)[0], label, (*merge)[1], body_after_test(label)};
    if (loop.body != nowhere) {
      copy(true, [&] { return straight_part(label), true; });
      open_if(context_.number(block(label).exit[0]).words[0], block(label).exit[1] == loop.body);
      edge(label, loop.body);
    }
    out_.open("whileloop");
    open_.push_back(loop);
    ++context_.loop_depth;
    const Id first = loop.body != nowhere ? loop.body : contents(label, loop.next);
    if (region(first, loop.next) && (loop.next == label || continue_construct())) test_again();
    --context_.loop_depth;
    open_.pop_back();
    out_.close("endloop");
    if (loop.body != nowhere) {
      out_.otherwise();
      edge(label, loop.merge);
      out_.close("endif");
    }
    return reached(loop.merge);
  }

  // A test at the top of a loop takes a clause of its own, so it moves to the end, as clang's do. [loop] keeps it.
  Id body_after_test(Id header) const {
    const Block& own = block(header);
    const Id merge = (*own.merge)[0];
    const bool stays = ((*own.merge)[2] & LoopControlDontUnrollMask) != 0;
    if (stays || own.exit.op != OpBranchConditional || out_.depth() >= max_depth_of_else) return nowhere;
    const Id body = own.exit[1] == merge ? own.exit[2] : own.exit[2] == merge ? own.exit[1] : nowhere;
    return body == header || body == merge ? nowhere : body;
  }

  void test_again() {
    const Construct loop = *innermost_loop();
    if (loop.body != nowhere) copy(true, [&] { return region(contents(loop.header, loop.body), loop.body); });
  }

  Id reached(Id merge) { return entries_[merge] > 0 ? merge : nowhere; }

  void straight_part(Id label) {
    const Block& own = block(label);
    // A copy, since the next turn of a loop sets all its phis at once.
    for (const Instruction& phi : own.phis) context_.define(phi, out_.each("mov", {phi_registers(phi)}));
    for (const Instruction& instruction : own.body) write(instruction);
    context_.settle_memories();
    context_.products.clear();
    start(own.exit);
  }

  Id contents(Id label, Id end) {
    straight_part(label);
    const Block& own = block(label);
    const bool selects = own.merge && own.merge->op == OpSelectionMerge;
    const Id merge = selects ? (*own.merge)[0] : nowhere;
    switch (own.exit.op) {
      case OpBranch: return edge(label, own.exit[0]);
      case OpBranchConditional: return branch(label, merge, end);
      case OpSwitch: return choose(label, merge);
      case OpReturn:
        for (const auto& memory : context_.memories) memory->finish();
        context_.spend(context_.memories.size());
        return the_end;
      case OpKill:
      case OpTerminateInvocation: return discard();
      default: return nowhere;
    }
  }

  void start(const Instruction& instruction) {
    context_.spend(instruction.operands.size());
    out_.set_source_line(context_.line = instruction.line);
  }

  void write(const Instruction& instruction) {
    start(instruction);
    context_.precise = context_.module.decoration(instruction.id, DecorationNoContraction).has_value();
    if (instruction.op == OpNop) return;
    if (instruction.op == OpDemoteToHelperInvocation) return kill();
    for (const auto part : {emit_marked, emit_access, emit_operation, emit_intrinsic, emit_image})
      if (const std::optional<Words> words = part(context_, instruction)) return context_.define(instruction, *words);
    refuse_instruction(instruction.op);
  }

  void kill() {
    context_.settle_memories();
    out_.write("discard_logicalnz", "", {{literal(UINT32_MAX)}});
  }

  // A killed pixel runs on without effect, which only a loop need prevent.
  Id discard() {
    kill();
    return context_.loop_depth > 0 ? the_end : nowhere;
  }

  const Words& phi_registers(const Instruction& phi) {
    const Type& type = context_.module.type(phi.type);
    if (type.words == 0 || type.words > max_value_words) refuse_choice();
    context_.spend(type.words);
    Words& registers = phi_registers_[&phi];
    if (registers.empty()) registers = out_.new_registers(type.words);
    return registers;
  }

  Id edge(Id from, Id to) {
    for (const Instruction& phi : block(to).phis) {
      size_t pair = 0;
      while (phi[pair + 1] != from) pair += 2;
      context_.spend(pair);
      const Words &registers = phi_registers(phi), &value = context_.value(phi[pair]).words;
      expect(value.size() == registers.size(), "the values of a phi differ in size");
      out_.move(registers, value);
    }
    return to;
  }

  void open_if(const Word& condition, bool wanted) {
    out_.open(fmt::format("if_logical{} {}", wanted ? "nz" : "z", out_.operand({condition})));
  }

  bool only_kills(Id label) const {
    const Block& own = block(label);
    return own.body.empty() && own.exit.op == OpKill && context_.loop_depth == 0;
  }

  Id branch(Id label, Id merge, Id end) {
    const Instruction& exit = block(label).exit;
    const Word condition = context_.number(exit[0]).words[0];
    const Id yes = exit[1], no = exit[2];
    if (yes == no) return edge(label, yes);
    if (only_kills(yes)) {
      out_.write("discard_logicalnz", "", {{condition}});
      if (no == merge) return edge(label, no);
    }
    const bool one_side_leaves = entries_[merge] == 1 && (yes == merge || no == merge);
    if (merge != nowhere && !(one_side_leaves && out_.depth() < max_depth_of_else)) {
      const bool yes_first = yes != merge;
      open_if(condition, yes_first);
      // HLSL's [branch]. A fence is no instruction, but keeps the compiler from computing both sides.
      if (((*block(label).merge)[1] & SelectionControlDontFlattenMask) != 0) out_.line("fence_lds");
      region(edge(label, yes_first ? yes : no), merge);
      out_.otherwise();
      region(edge(label, yes_first ? no : yes), merge);
      out_.close("endif");
      return reached(merge);
    }
    const auto jumps = [&](Id target) { return target != end && is_exit(target); };
    const bool yes_leaves = merge != nowhere ? no == merge : jumps(yes) || (!jumps(no) && yes == end);
    const Id staying = yes_leaves ? no : yes;
    open_if(condition, yes_leaves);
    if (!region(edge(label, yes_leaves ? yes : no), end)) {
      out_.close("endif");
      return edge(label, staying);
    }
    out_.otherwise();
    region(edge(label, staying), end);
    out_.close("endif");
    return end;
  }

  // A case that falls into another gets a copy of it.
  Id choose(Id label, Id merge) {
    const Instruction& exit = block(label).exit;
    const Words selector = context_.number(exit[0]).words;
    if (selector.size() != 1) throw InputError("a switch takes a 32-bit integer");
    expect(merge != nowhere, "its control flow is not structured");
    std::map<Id, std::vector<std::string>> cases = {{exit[1], {"default"}}};
    for (size_t i = 2; i < exit.operands.size(); i += 2)
      cases[exit[i + 1]].push_back(fmt::format("case {:#x}", exit[i]));
    const bool falls_through = std::ranges::any_of(cases, [&](const auto& one) {
      return one.first != merge && !is_exit(one.first) && entries_[one.first] > 1 + block(one.first).is_loop();
    });
    open_.push_back({.merge = merge, .pending = out_.new_registers(1)});
    if (context_.loop_depth > 0) out_.move(open_.back().pending, {literal(0)});
    out_.open("switch " + out_.operand(selector));
    for (const auto& [target, labels] : cases) {
      for (const std::string& text : labels) out_.line(text);
      copy(falls_through, [&, to = target] { return region(edge(label, to), merge); });
      out_.line("break");
    }
    out_.close("endswitch");
    const Construct done = std::move(open_.back());
    open_.pop_back();
    if (done.is_left) {
      open_if(done.pending[0], true);
      leave_for(innermost_loop()->merge);
      out_.close("endif");
    }
    return reached(merge);
  }

  Context& context_;
  il::Writer& out_ = context_.out;
  std::map<Id, int> entries_;  // How many blocks that can be reached branch to each.
  std::map<const Instruction*, Words> phi_registers_;
  std::vector<Construct> open_;
  std::set<Id> written_;
  int copy_depth_ = 0;
};

}  // namespace

void emit_flow(Context& context) { FlowEmitter(context).region(context.function.order[0], the_end); }

}  // namespace vliw5::spirv
