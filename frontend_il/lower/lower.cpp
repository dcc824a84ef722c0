// Control flow, calls and macros.
#include "frontend_il/lower/lower.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "frontend_il/lower/context.hpp"

namespace vliw5::il {
namespace {

using enum isa::AluOp;
using ir::Kind;
using ir::literal;
using ir::max_operations;
using Code = std::span<const Instruction>;

constexpr int max_call_depth = 32;  // A deeper call is skipped (IL 7.4, CALL).
constexpr int max_depth = 256;

bool is_label(const Instruction& instruction) {
  return instruction.op == Opcode::case_ || instruction.op == Opcode::default_;
}

bool always(const Instruction& instruction, Opcode op) {
  return instruction.op == op && instruction.spelling->test == Test::always;
}

// Whether a ret or break can leave `code` from inside a block, or under a condition.
bool leaves_early(Code code, Opcode exit, bool nested = false) {
  return std::any_of(code.begin(), code.end(), [&](const Instruction& instruction) {
    if (instruction.op == exit) return nested || !always(instruction, exit);
    if (exit == Opcode::break_ && instruction.op != Opcode::if_) return false;
    return leaves_early(instruction.body, exit, true) || leaves_early(instruction.else_body, exit, true);
  });
}

Code up_to(Code code, Opcode exit) {
  return {code.begin(), std::find_if(code.begin(), code.end(), [&](const Instruction& i) { return always(i, exit); })};
}

class Lowering {
 public:
  Lowering(const Module& module, const isa::Target& target)
      : context_(module, target), module_(module), target_(target) {}

  ir::Function run(Warnings& warnings, Symbols* symbols) {
    describe_launch();
    routine(module_.main);
    context_.export_outputs();
    build_.add({.kind = Kind::end});
    warn_of_unwritten(context_.function, context_.variable_names, warnings);
    if (symbols) name_variables(context_, *symbols);
    return std::move(context_.function);
  }

 private:
  // An IR loop. A routine or switch that is left early runs in one that never repeats.
  struct Frame {
    Opcode exit;  // What leaves it: ret or break.
    bool repeats;
    Scalar pending;  // The number of the outer exit that a lane is on its way to, or 0.
    std::vector<std::pair<size_t, Kind>> outer_exits;
  };

  void describe_launch() {
    const Declarations& declared = module_.declared;
    isa::Metadata& metadata = context_.function.metadata;
    if (module_.stage == Stage::graphics)
      module_.fail(module_.header, "only pixel (il_ps_2_0) and compute (il_cs_2_0) kernels can be compiled");
    if (module_.stage == Stage::compute) {
      context_.require(target_.compute, module_.header, "il_cs", "compute mode", "hd4870 or hd5870");
      metadata.stage = isa::Stage::compute;
      metadata.group = declared.group;
      if (target_.lds != isa::LdsKind::none) metadata.lds_bytes = declared_lds_bytes(module_, target_);
    }
    constexpr uint32_t max_shared_registers = 32;
    if (declared.shared_registers > max_shared_registers)
      module_.fail(declared.shared_place,
                   fmt::format("a kernel has at most {} shared registers", max_shared_registers));
    context_.require(declared.shared_registers == 0 || target_.features().shared_registers, declared.shared_place,
                     "dcl_shared_temp", "shared registers", "hd4870 or hd5870");
    metadata.shared_gprs = static_cast<int>(declared.shared_registers);
  }

  void check_needs(const Instruction& instruction) const {
    const auto require = [&](bool present, std::string_view feature, std::string_view chips) {
      if (!present) context_.require(false, instruction.place, "'" + instruction.spelling->name + "'", feature, chips);
    };
    switch (instruction.spelling->needs) {
      case Needs::any: return;
      case Needs::pixel:
        if (module_.stage != Stage::pixel) module_.fail(instruction.place, "only a pixel kernel has this instruction");
        return;
      case Needs::doubles: return require(target_.doubles, "double precision", "hd3870, hd4870 or hd5870");
      case Needs::r700: return require(target_.features().buffer_views, "R700's buffers", "hd4870 or hd5870");
      case Needs::lds:
      case Needs::banked_lds:
        if (module_.stage != Stage::compute) module_.fail(instruction.place, "only a compute kernel has an LDS");
        if (instruction.spelling->needs == Needs::lds)
          return require(target_.lds != isa::LdsKind::none, "an LDS", "hd4870 or hd5870");
        return require(target_.lds == isa::LdsKind::banked, "Evergreen's LDS", "hd5870");
      case Needs::evergreen: return require(target_.features().rats, "Evergreen's instruction set", "hd5870");
    }
  }

  void block(Code code) {
    for (const Instruction& instruction : code) {
      if (++inlined_ > max_instructions || context_.function.code.size() > max_operations)
        module_.fail(instruction.place,
                     fmt::format("with calls inlined, the program passes the limit of {} instructions or {} operations",
                                 max_instructions, max_operations));
      if (++depth_ > max_depth)
        module_.fail(instruction.place, fmt::format("blocks, calls and macros nest more than {} deep", max_depth));
      build_.line = instruction.place.line;
      build_.channel = 0;
      check_needs(instruction);
      statement(instruction);
      --depth_;
    }
  }

  void statement(const Instruction& instruction) {
    using enum Opcode;
    switch (instruction.op) {
      case if_:
        return branch(condition(instruction), [&] { block(instruction.body); }, [&] { block(instruction.else_body); });
      case whileloop: return in_loop(break_, true, [&] { block(instruction.body); });
      case loop: return counted_loop(instruction);
      case switch_: return choose(instruction);
      case break_:
      case ret: return guarded(instruction, [&] { leave(innermost(instruction.op, false), Kind::break_); });
      case continue_: return guarded(instruction, [&] { leave(innermost(break_, true), Kind::continue_); });
      case call: return guarded(instruction, [&] { call_function(instruction); });
      case mcall: return call_macro(instruction);
      case discard: return kill_if(condition(instruction));
      case kill: return kill_if_negative(context_.read_sources(instruction)[0]);
      default: return operation(instruction);
    }
  }

  void operation(const Instruction& instruction) {
    const Sources sources = context_.read_sources(instruction);
    for (const auto part : {lower_float, lower_integer, lower_double, lower_texture, lower_buffer, lower_data_share})
      if (part(context_, instruction, sources)) return;
    throw InternalError(fmt::format("the IL compiler has no lowering for '{}'", instruction.spelling->name));
  }

  // Not zero where the instruction takes effect.
  Scalar condition(const Instruction& instruction) {
    const Sources sources = context_.read_sources(instruction);
    switch (instruction.spelling->test) {
      case Test::relop: return compare_floats(build_, instruction.relop, sources[0][0], sources[1][0]);
      case Test::zero: return build_(SETE_INT, {sources[0][0], literal(0)});
      default: return sources[0][0];
    }
  }

  template <class Then, class Else>
  void branch(Scalar taken, Then then, Else otherwise) {
    const uint32_t line = build_.line;
    build_.add({.kind = Kind::if_, .op = PRED_SETNE_INT, .sources = {taken, literal(0)}});
    then();
    build_.add({.kind = Kind::else_}).line = line;
    otherwise();
    build_.add({.kind = Kind::endif}).line = line;
  }

  template <class Action>
  void when(Scalar taken, Action action) {
    branch(taken, action, [] {});
  }

  template <class Action>
  void guarded(const Instruction& instruction, Action action) {
    if (instruction.spelling->test == Test::always)
      action();
    else
      when(condition(instruction), action);
  }

  template <class Body>
  void in_loop(Opcode exit, bool repeats, Body body) {
    const uint32_t line = build_.line;
    frames_.push_back({exit, repeats, context_.new_variable()});
    context_.assign(frames_.back().pending, literal(0));
    build_.add({.kind = Kind::loop});
    body();
    build_.line = line;
    if (!repeats) build_.add({.kind = Kind::break_});
    build_.add({.kind = Kind::endloop});
    const Frame frame = std::move(frames_.back());
    frames_.pop_back();
    uint32_t number = 0;
    for (const auto& outer : frame.outer_exits)
      when(build_(SETE_INT, {frame.pending, literal(++number)}), [&] { leave(outer.first, outer.second); });
  }

  template <class Body>
  void leavable(Code code, Opcode exit, Body body) {
    if (leaves_early(code, exit))
      in_loop(exit, false, body);
    else
      body();
  }

  size_t innermost(Opcode exit, bool must_repeat) const {
    size_t index = frames_.size() - 1;
    while (frames_[index].exit != exit || (must_repeat && !frames_[index].repeats)) --index;
    return index;
  }

  // The machine leaves one loop at a time, so a lane that goes further notes where to.
  void leave(size_t frame, Kind jump) {
    if (frame + 1 != frames_.size()) {
      auto& exits = frames_.back().outer_exits;
      auto found = std::find(exits.begin(), exits.end(), std::pair(frame, jump));
      if (found == exits.end()) found = exits.emplace(found, frame, jump);
      context_.assign(frames_.back().pending, literal(static_cast<uint32_t>(found - exits.begin()) + 1));
      jump = Kind::break_;
    }
    build_.add({.kind = jump});
  }

  void counted_loop(const Instruction& instruction) {
    const Scalar left = context_.new_variable();
    context_.assign(left, context_.read_sources(instruction)[0][0]);
    in_loop(Opcode::break_, true, [&] {
      when(build_(SETGE_INT, {literal(0), left}), [&] { build_.add({.kind = Kind::break_}); });
      context_.assign(left, build_(ADD_INT, {left, literal(ir::all_ones)}));
      block(instruction.body);
    });
  }

  // Each run of instructions after a label is an if, entered by its label or by falling out of the run before.
  void choose(const Instruction& instruction) {
    const Scalar selector = build_(MOV, {context_.read_sources(instruction)[0][0]});
    const auto matches = [&](const Instruction& label) { return build_(SETE_INT, {selector, literal(label.label)}); };
    const Code body = instruction.body;
    const auto no_case_matches = [&] {
      Scalar any = literal(0);
      for (const Instruction& label : body)
        if (label.op == Opcode::case_) any = build_(OR_INT, {any, matches(label)});
      return build_(SETE_INT, {any, literal(0)});
    };
    leavable(body, Opcode::break_, [&] {
      Scalar entered = literal(0);
      for (auto label = std::find_if(body.begin(), body.end(), is_label); label != body.end();) {
        build_.line = label->place.line;
        entered = build_(OR_INT, {entered, label->op == Opcode::case_ ? matches(*label) : no_case_matches()});
        const auto next = std::find_if(label + 1, body.end(), is_label);
        const Code run(label + 1, next), reached = up_to(run, Opcode::break_);
        when(entered, [&] { block(reached); });
        if (reached.size() != run.size()) entered = literal(0);
        label = next;
      }
    });
  }

  void routine(Code code) {
    code = up_to(code, Opcode::ret);
    leavable(code, Opcode::ret, [&] { block(code); });
  }

  void call_function(const Instruction& call) {
    if (call_depth_ == max_call_depth) return;
    const uint32_t caller = std::exchange(context_.scope, 0);
    ++call_depth_;
    routine(module_.functions.at(call.label));
    --call_depth_;
    context_.scope = caller;
  }

  void call_macro(const Instruction& call) {
    const uint32_t caller = context_.scope, callee = ++scopes_;
    const auto pass = [&](const Operand& from, uint32_t from_scope, const Operand& to, uint32_t to_scope) {
      context_.scope = from_scope;
      const Vector argument = context_.read(from, 'b');
      context_.scope = to_scope;
      context_.write(to, argument);
    };
    for (uint32_t i = 0; i < call.sources.size(); ++i)
      pass(call.sources[i], caller, {RegisterKind::macro_in, i}, callee);
    context_.scope = callee;
    routine(module_.macros.at(call.label).body);
    build_.line = call.place.line;
    for (uint32_t i = 0; i < call.results.size(); ++i)
      pass({RegisterKind::macro_out, i}, callee, call.results[i], caller);
    context_.scope = caller;
  }

  void kill_if(Scalar killed) {
    build_.add({.op = KILLNE_INT, .space = ir::space::all, .writes = true, .sources = {killed, literal(0)}});
  }

  void kill_if_negative(const Vector& v) {
    const Scalar least = build_(MIN_DX10, {build_(MIN_DX10, {v[0], v[1]}), build_(MIN_DX10, {v[2], v[3]})});
    kill_if(compare_floats(build_, Relop::lt, least, ir::real(0)));
  }

  Context context_;
  ir::Builder& build_ = context_.build;
  const Module& module_;
  const isa::Target& target_;
  std::vector<Frame> frames_;
  int call_depth_ = 0, depth_ = 0;
  uint32_t scopes_ = 0;
  size_t inlined_ = 0;
};

}  // namespace

ir::Function lower(const Module& module, const isa::Target& target, Warnings& warnings, Symbols* symbols) {
  return Lowering(module, target).run(warnings, symbols);
}

}  // namespace vliw5::il
