// Writes the machine code. Jump targets and stack use follow what AMD's compiler emits (R6 3.7).
#include <fmt/core.h>

#include <algorithm>

#include "compiler/backend/acknowledgements.hpp"
#include "compiler/backend/backend.hpp"
#include "compiler/ir/words.hpp"
#include "isa/check.hpp"
#include "support/arithmetic.hpp"
#include "support/errors.hpp"

namespace vliw5::compiler::backend {
namespace {

using namespace ir;
using isa::CfOp;
using isa::FetchFormat;

constexpr int sub_entries = 4;  // Of a stack entry. An if takes one, and a loop a whole entry.

class Emitter {
 public:
  Emitter(Function& function, const Placement& placement, const Allocation& allocation, const isa::Target& target)
      : function_(function),
        placement_(placement),
        allocation_(allocation),
        target_(target),
        locks_(target.generation),
        acknowledgements_(plan_acknowledgements(function, target)) {}

  isa::Code run() {
    const std::vector<Instruction>& code = function_.code;
    for (position_ = 0; position_ < code.size(); ++position_) {
      const Instruction& instruction = code[position_];
      line_ = instruction.line;
      if (instruction.uses_alu()) alu(instruction);
      if (acknowledgements_.waits[position_]) add(CfOp::WAIT_ACK);
      if (instruction.kind == Kind::fetch) fetch(instruction);
      if (instruction.kind == Kind::transfer) transfer(instruction);
      if (instruction.is_control()) control(instruction);
      if (!function_.debug_notes.marks.empty())
        function_.debug_notes.emitted.push_back(
            {here(), cf_.empty() ? 0 : static_cast<uint32_t>(cf_.back().bundles.size())});
    }
    function_.metadata.gprs = allocation_.count;
    function_.metadata.stack_entries = stack_entries_;
    return {std::move(cf_)};
  }

 private:
  struct Open {
    uint32_t start = 0;  // The JUMP or LOOP_START.
    std::optional<uint32_t> else_at;
    std::vector<uint32_t> jumps;  // Of a loop.
    int outer_depth = 0;
    bool is_loop = false;
  };

  uint32_t here() const { return static_cast<uint32_t>(cf_.size()); }
  isa::CfInstruction& add(CfOp op) { return cf_.emplace_back(isa::CfInstruction{.op = op, .line = line_}); }
  uint8_t gpr(Value id) const { return allocation_.gprs[id]; }

  void alu(const Instruction& instruction) {
    if (!instruction.joins_clause) {
      add(CfOp::ALU);
      locks_ = Locks(target_.generation);
    }
    if (!instruction.joins_bundle) {
      cf_.back().bundles.emplace_back();
      literals_ = {};
    }
    AluSources sources;
    for (size_t i = 0; i < instruction.sources.size(); ++i) {
      const Operand source = instruction.sources[i];
      sources[i] = source.is_value()
                       ? isa::Source{gpr(source.id), placement_.channel(source.id), source.neg, source.abs}
                       : encode_source(instruction, i, literals_, locks_).value();
    }
    isa::Bundle& bundle = cf_.back().bundles.back();
    const int count = words(instruction.op, target_.generation, instruction.channel == isa::channels - 1);
    lay_out(bundle, instruction, {instruction.slot, count}, sources,
            static_cast<uint8_t>(isa::addressable_gprs - target_.clause_temporaries - 1));
    direct_results(bundle, instruction);
    const Instruction& next = function_.code[position_ + 1];
    if (!next.joins_bundle) finish_bundle(bundle);
    if (!next.joins_clause) finish_clause();
  }

  void direct_results(isa::Bundle& bundle, const Instruction& instruction) const {
    const bool in_t = instruction.slot == isa::t_slot;
    if (in_t) bundle.slots[isa::t_slot]->dst_chan = instruction.channel;
    const auto write = [&](uint8_t number, uint8_t channel) -> isa::AluInstruction& {
      isa::AluInstruction& alu = *bundle.slots[in_t ? isa::t_slot : channel];
      alu.write = true;
      alu.dst_gpr = number;
      return alu;
    };
    for (const Value result : instruction.results)
      if (result != no_value) write(gpr(result), placement_.channel(result));
    if (instruction.shared_result < 0) return;
    isa::AluInstruction& alu =
        write(static_cast<uint8_t>(instruction.shared_result / isa::channels), instruction.channel);
    alu.dst_rel = true;
    alu.index_mode = isa::IndexMode::shared;
  }

  void finish_bundle(isa::Bundle& bundle) const {
    bundle.literals = literals_.words;
    if (const auto violation = isa::fit_bundle(bundle, target_))
      throw InternalError(
          fmt::format("the compiler made a bad bundle for line {}: {}", line_, describe(*violation, bundle, target_)));
  }

  void finish_clause() {
    const auto& windows = locks_.windows();
    cf_.back().kcache = {windows[0], windows[1]};
    if (locks_.count() > 2)
      cf_.insert(cf_.end() - 1,
                 {.op = CfOp::ALU_EXTENDED, .kcache = {windows[2], windows[3]}, .line = cf_.back().line});
  }

  uint8_t select_of(Operand source) const {
    if (source.is_value()) return placement_.channel(source.id);
    return source.id == 0 ? isa::select_zero : isa::select_one;
  }

  // Gives the register of the four sources from `first` on.
  uint8_t gather(const Instruction& instruction, size_t first, isa::Swizzle& selects, uint8_t unused) const {
    uint8_t number = 0;
    for (size_t c = 0; c < isa::channels; ++c) {
      const Operand source = instruction.sources[first + c];
      if (source.is_value()) number = gpr(source.id);
      selects[c] = source.exists() ? select_of(source) : unused;
    }
    return number;
  }

  uint8_t scatter(const Instruction& instruction, isa::Swizzle& selects) const {
    uint8_t number = 0;
    selects.fill(isa::select_none);
    for (size_t c = 0; c < instruction.results.size(); ++c) {
      if (instruction.results[c] == no_value) continue;
      number = gpr(instruction.results[c]);
      selects[placement_.channel(instruction.results[c])] = c;
    }
    return number;
  }

  static uint8_t mask_of(const isa::Swizzle& selects) {
    uint8_t mask = 0;
    for (size_t c = 0; c < selects.size(); ++c) mask |= (selects[c] != isa::select_none) << c;
    return mask;
  }

  // A buffer read takes only the dwords that it needs.
  static void set_format(isa::FetchInstruction& words, const Instruction& instruction) {
    constexpr uint8_t formats_32[] = {13, 29, 47, 34}, integer_format = 1;  // EG 10.3.
    size_t last = 0;
    for (size_t c = 0; c < instruction.results.size(); ++c)
      if (instruction.results[c] != no_value) last = c;
    if (!words.use_const_fields) {
      words.data_format = formats_32[last];
      words.num_format = integer_format;
    }
    words.src_sel = {words.src_sel[0] < isa::channels ? words.src_sel[0] : uint8_t{0}, 1, 2, 3};
    if (info(words.op).format == FetchFormat::memory) {
      words.indexed = instruction.sources[0].exists();
    } else {
      words.mega_fetch = true;
      words.mega_fetch_count = static_cast<uint8_t>(4 * last + 3);
    }
  }

  void fetch(const Instruction& instruction) {
    const Transfer& transfer = function_.transfers[instruction.transfer];
    if (!instruction.joins_clause) add(transfer.cf);
    isa::FetchInstruction& words = cf_.back().fetches.emplace_back(transfer.fetch);
    const FetchFormat format = info(words.op).format;
    words.line = line_;
    words.src_gpr =
        gather(instruction, 0, words.src_sel, format == FetchFormat::lds_write ? isa::select_none : isa::select_zero);
    if (format != FetchFormat::lds_write) words.dst_gpr = scatter(instruction, words.dst_sel);
    if (format == FetchFormat::vertex || format == FetchFormat::memory) set_format(words, instruction);
    if (format == FetchFormat::lds_read) words.src_sel[2] = 2;
    if (format == FetchFormat::lds_read || format == FetchFormat::gds) words.src_sel[3] = 3;
  }

  void transfer(const Instruction& instruction) {
    const Transfer& transfer = function_.transfers[instruction.transfer];
    isa::Export& out = add(transfer.cf).out = transfer.out;
    if (out.rat_op == isa::RatOp::STORE_RAW && !isa::available(out.rat_op, target_))
      out.rat_op = isa::RatOp::STORE_DWORD;
    isa::Swizzle selects;
    out.gpr = instruction.writes ? gather(instruction, 0, selects, isa::select_none) : scatter(instruction, selects);
    if (is_export(function_, instruction)) {
      out.sel = selects;
      return;
    }
    cf_.back().valid_pixel_mode = kills_ && instruction.writes && transfer.cf != CfOp::MEM_SCRATCH;
    out.comp_mask = mask_of(selects);
    out.index_gpr = gather(instruction, index_source, selects, isa::select_none);
    out.type = (mask_of(selects) ? isa::memory_indexed : 0) |
               (!instruction.writes || acknowledgements_.asked[position_] ? isa::memory_read_or_ack : 0);
  }

  void open(CfOp op, bool is_loop) {
    open_.push_back({.start = here(), .outer_depth = depth_, .is_loop = is_loop});
    add(op);
    depth_ = is_loop ? round_up(depth_, sub_entries) + sub_entries : depth_ + 1;
    // As the open-source drivers found, the hardware needs more than the manual says once anything is pushed.
    const bool pushed = std::any_of(open_.begin(), open_.end(), [](const Open& block) { return !block.is_loop; });
    const int margin = !pushed ? 0 : target_.features().stack_margin;
    stack_entries_ = std::max(stack_entries_, divide_up(depth_ + margin, sub_entries));
    if (stack_entries_ > target_.stack_entries)
      throw Refusal{line_, fmt::format("control flow nests too deep for the {} stack entries of {}",
                                       target_.stack_entries, target_.name)};
  }

  Open close() {
    Open block = std::move(open_.back());
    open_.pop_back();
    depth_ = block.outer_depth;
    return block;
  }

  void end_if() {
    Open block = close();
    if (block.else_at == here() - 1) {
      cf_.pop_back();
      block.else_at.reset();
    }
    if (cf_.back().op == CfOp::ALU) {
      cf_.back().op = CfOp::ALU_POP_AFTER;
    } else {
      isa::CfInstruction& pop = add(CfOp::POP);
      pop.pop_count = 1;
      pop.target = here();
    }
    if (block.else_at) cf_[block.start].target = *block.else_at;
    isa::CfInstruction& skip = cf_[block.else_at.value_or(block.start)];
    skip.pop_count = 1;
    skip.target = here();
  }

  void end_loop() {
    const Open block = close();
    for (const uint32_t jump : block.jumps) cf_[jump].target = here();
    add(CfOp::LOOP_END).target = block.start + 1;
    cf_[block.start].target = here();
  }

  void jump(const Instruction& instruction) {
    const bool breaks = instruction.kind == Kind::break_;
    if (instruction.uses_alu() && target_.features().mask_ops) {
      cf_.back().bundles.back().slots[instruction.slot]->mask_op =
          breaks ? isa::MaskOp::break_loop : isa::MaskOp::continue_loop;
      return;
    }
    if (instruction.uses_alu()) {
      cf_.back().op = breaks ? CfOp::ALU_BREAK : CfOp::ALU_CONTINUE;
      return;
    }
    std::find_if(open_.rbegin(), open_.rend(), [](const Open& block) {
      return block.is_loop;
    })->jumps.push_back(here());
    add(breaks ? CfOp::LOOP_BREAK : CfOp::LOOP_CONTINUE);
  }

  // An ALU clause has no bit to end the program, and a jump needs something to land on.
  void end_program() {
    const auto format = cf_.empty() ? isa::CfFormat::plain : info(cf_.back().op).format;
    if (!target_.features().end_bit)
      add(CfOp::END).line = 0;
    else if (format == isa::CfFormat::plain || format == isa::CfFormat::alu_clause)
      add(CfOp::NOP).line = 0;
    cf_.back().end_of_program = true;
  }

  void control(const Instruction& instruction) {
    switch (instruction.kind) {
      case Kind::if_: cf_.back().op = CfOp::ALU_PUSH_BEFORE; return open(CfOp::JUMP, false);
      case Kind::else_:
        open_.back().else_at = here();
        add(CfOp::ELSE);
        return;
      case Kind::endif: return end_if();
      case Kind::loop: return open(CfOp::LOOP_START_DX10, true);
      case Kind::endloop: return end_loop();
      case Kind::end: return end_program();
      default: return jump(instruction);
    }
  }

  Function& function_;
  const Placement& placement_;
  const Allocation& allocation_;
  const isa::Target& target_;
  Locks locks_;
  Literals literals_;
  const Acknowledgements acknowledgements_;

  std::vector<isa::CfInstruction> cf_;
  uint32_t position_ = 0, line_ = 0;
  std::vector<Open> open_;
  int depth_ = 0, stack_entries_ = 0;
  // Killed pixels write memory unless the instruction has VALID_PIXEL_MODE (EG 10.1).
  const bool kills_ =
      std::ranges::any_of(function_.code, [](const Instruction& i) { return info(i.op).has(isa::flag::kills); });
};

}  // namespace

isa::Code emit(Function& function, const Placement& placement, const Allocation& allocation,
               const isa::Target& target) {
  return Emitter(function, placement, allocation, target).run();
}

}  // namespace vliw5::compiler::backend
