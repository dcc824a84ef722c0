#include "frontend_llvm/translator/emit/flow.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <set>

#include "frontend_il/write/flow.hpp"
#include "frontend_llvm/translator/calls.hpp"

namespace vliw5::translator {
namespace {

using llvm::BasicBlock;

// After its loop, each early return's block would need what it reads passed along by every break. So if there are many,
// they run before their breaks. Lanes leave on different trips, so a barrier cannot go there.
void draw_returns_into_loops(llvm::Function& function, llvm::LoopInfo& loops) {
  constexpr size_t most_after_a_loop = 8;
  llvm::MapVector<llvm::Loop*, std::vector<BasicBlock*>> returns;
  for (BasicBlock& block : function) {
    llvm::Loop* left = loops.getLoopFor(block.getUniquePredecessor());
    if (left && !loops.getLoopFor(&block) && block.getUniqueSuccessor() && llvm::none_of(block, is_fence))
      returns[left].push_back(&block);
  }
  for (const auto& [loop, blocks] : returns)
    if (blocks.size() > most_after_a_loop)
      for (BasicBlock* block : blocks) loop->addBasicBlockToLoop(block, loops);
}

// The phis change all at once, and one may be the source of another.
void set_phis(Context& context, const BasicBlock& from, const BasicBlock& to) {
  std::set<std::string> changed;
  for (const llvm::PHINode& phi : to.phis())
    for (const Word& word : context.value(&phi)) changed.insert(word.name);
  std::vector<std::pair<Words, Words>> moves;
  for (const llvm::PHINode& phi : to.phis()) {
    Words destination = context.value(&phi), source = context.value(phi.getIncomingValueForBlock(&from));
    if (source == destination) continue;
    if (std::ranges::any_of(source, [&](const Word& word) { return changed.contains(word.name); }))
      source = context.out.each("mov", {source});
    moves.emplace_back(std::move(destination), std::move(source));
  }
  for (const auto& [destination, source] : moves) context.out.move(destination, source);
}

Words write_block(Context& context, const BasicBlock& block,
                  const std::function<void(const llvm::Instruction&)>& emit) {
  for (const llvm::Instruction& instruction : block) {
    if (llvm::isa<llvm::PHINode>(instruction)) continue;
    if (const unsigned line = source_line(instruction)) context.out.set_source_line(line);
    emit(instruction);
  }
  const llvm::Instruction& last = *block.getTerminator();
  if (last.getNumSuccessors() > 0 && !llvm::isa<llvm::BranchInst>(last)) refuse_unhandled(last);
  return last.getNumSuccessors() == 2 ? context.operand(last, 0) : Words();
}

}  // namespace

void emit_flow(Context& context, const std::function<void(const llvm::Instruction&)>& emit) {
  llvm::LoopInfo nest{llvm::DominatorTree(context.function)};
  draw_returns_into_loops(context.function, nest);
  std::map<const BasicBlock*, il::FlowBlock> blocks;
  std::map<const llvm::Loop*, il::FlowLoop> loops;
  const auto loop_for = [&](const llvm::Loop* loop) { return loop ? &loops[loop] : nullptr; };
  for (const llvm::Loop* loop : nest.getLoopsInPreorder())
    loops[loop] = {&blocks[loop->getHeader()], loop_for(loop->getParentLoop())};
  for (const BasicBlock& block : context.function) {
    il::FlowBlock& made = blocks[&block];
    made.loop = loop_for(nest.getLoopFor(&block));
    made.write = [&] { return write_block(context, block, emit); };
    for (const BasicBlock* next : llvm::successors(&block))
      made.exits.push_back({&blocks[next], [&, next] { set_phis(context, block, *next); }});
  }
  il::write_flow(context.out, blocks[&context.function.getEntryBlock()]);
}

}  // namespace vliw5::translator
