// Blocks are written once each, inside the block that dominates them. Flow that is already structured stays as it is.
// Any other jump notes its target in one register and falls through; the target then runs under a test of that
// register, unless it is the only place that lanes can be heading for.
#include "frontend_llvm/translator/emit/flow.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <set>

#include "frontend_llvm/translator/calls.hpp"

namespace vliw5::translator {
namespace {

using llvm::BasicBlock;

// Past this depth, blocks follow each other under tests, so that a long chain of ifs fits the chip's stack.
constexpr int deepest_nesting = 12;

// Blocks, by their place in reverse post-order.
using Blocks = std::set<uint32_t>;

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

class Flow {
 public:
  Flow(Context& context, const std::function<void(const llvm::Instruction&)>& emit) : context_(context), emit_(emit) {
    draw_returns_into_loops(context.function, loops_);
    for (const BasicBlock* block : llvm::ReversePostOrderTraversal(&context.function)) {
      numbers_[block] = blocks_.size();
      blocks_.push_back(block);
    }
    for (const BasicBlock* block : llvm::drop_begin(blocks_)) owned_[owner_of(block)].insert(numbers_[block]);
    for (const BasicBlock* block : llvm::reverse(llvm::drop_begin(blocks_))) {
      const uint32_t with_itself = dominated_[block] + 1;
      dominated_[dominator_of(block)] += with_itself;
    }
    tested_.resize(blocks_.size() + 1);
  }

  void run() {
    region(0);
    for (const auto& [target, line] : notes_)
      if (!tested_[target]) out_.erase(line);
  }

 private:
  struct Region {
    Blocks waiting;  // To be written here.
    Blocks heading;  // Where the lanes that come this far may be going.
  };

  struct OpenLoop {
    const llvm::Loop* loop;
    Blocks exits;
  };

  uint32_t kernel_end() const { return blocks_.size(); }

  const BasicBlock* dominator_of(const BasicBlock* block) const {
    return dominators_.getNode(block)->getIDom()->getBlock();
  }

  // Its dominator, or the outermost loop that holds the dominator and that it lies after.
  const void* owner_of(const BasicBlock* block) const {
    const BasicBlock* dominator = dominator_of(block);
    const void* owner = dominator;
    for (const llvm::Loop* loop = loops_.getLoopFor(dominator); loop && !loop->contains(block);
         loop = loop->getParentLoop())
      owner = loop;
    return owner;
  }

  bool leaves_loop(uint32_t target) const {
    return !open_loops_.empty() && !open_loops_.back().loop->contains(blocks_[target]);
  }

  void open_test(uint32_t target, const Blocks& heading) {
    for (const uint32_t possible : heading) tested_[possible] = true;
    out_.open("if_logicalnz " + out_.operand({out_.one("ieq", {next_[0], literal(target)})}));
  }

  // Writes a block and all that it dominates. Gives where the lanes that fall out of it are going.
  Blocks region(uint32_t first) {
    Region here{{first}, {first}};
    while (!here.waiting.empty()) {
      const uint32_t block = here.waiting.extract(here.waiting.begin()).value();
      const bool is_tested = here.heading.size() > 1;
      if (is_tested) open_test(block, here.heading);
      here.heading.erase(block);
      if (is_tested && out_.depth() < deepest_nesting)
        here.heading.merge(region(block));
      else
        block_or_loop(block, here);
      if (is_tested) out_.close("endif");
    }
    return here.heading;
  }

  void block_or_loop(uint32_t number, Region& here) {
    const BasicBlock* block = blocks_[number];
    const llvm::Loop* loop = loops_.isLoopHeader(block) ? loops_.getLoopFor(block) : nullptr;
    if (loop && (open_loops_.empty() || open_loops_.back().loop != loop)) return whole_loop(*loop, here);
    for (const llvm::Instruction& instruction : *block) {
      if (llvm::isa<llvm::PHINode>(instruction)) continue;
      if (const unsigned line = source_line(instruction)) out_.set_source_line(line);
      emit_(instruction);
    }
    here.waiting.merge(owned_[block]);
    branch(*block, here);
  }

  // Lanes that are heading for the header fall to the end of the body.
  void whole_loop(const llvm::Loop& loop, Region& here) {
    out_.open("whileloop");
    open_loops_.push_back({&loop});
    region(numbers_[loop.getHeader()]);
    Blocks exits = std::move(open_loops_.back().exits);
    open_loops_.pop_back();
    out_.close("endloop");
    // IL breaks out of one loop at a time.
    for (const uint32_t target : Blocks(exits)) {
      if (!leaves_loop(target)) continue;
      const bool is_tested = exits.size() > 1;
      if (is_tested) open_test(target, exits);
      leave_loop(target);
      if (is_tested) out_.close("endif");
      exits.erase(target);
    }
    here.heading.merge(exits);
    here.waiting.merge(owned_[&loop]);
  }

  void leave_loop(uint32_t target) {
    out_.line("break");
    open_loops_.back().exits.insert(target);
  }

  void branch(const BasicBlock& block, Region& here) {
    const llvm::Instruction* last = block.getTerminator();
    if (last->getNumSuccessors() == 0) {
      note(kernel_end());
      here.heading.insert(kernel_end());
      return;
    }
    if (!llvm::isa<llvm::BranchInst>(last)) refuse_unhandled(*last);
    uint32_t first = numbers_[last->getSuccessor(0)];
    uint32_t second = numbers_[last->getSuccessor(last->getNumSuccessors() - 1)];
    if (first == second) return jump(block, first, here);

    // A break comes first and needs no else. Otherwise an arm with code comes first.
    const bool swaps = !leaves_loop(first) && (leaves_loop(second) || (!is_arm(first, here) && is_arm(second, here)));
    if (swaps) std::swap(first, second);
    out_.open((swaps ? "if_logicalz " : "if_logicalnz ") + out_.operand(context_.operand(*last, 0)));
    arm(block, first, here);
    if (leaves_loop(first)) {
      out_.close("endif");
      return jump(block, second, here);
    }
    out_.otherwise();
    arm(block, second, here);
    out_.close("endif");
  }

  // The lesser arm always nests, or what an early return reads would stay live to the end of the chain.
  bool is_arm(uint32_t target, const Region& here) const {
    const BasicBlock* from = blocks_[target]->getUniquePredecessor();
    if (!from || !here.waiting.contains(target)) return false;
    return out_.depth() < deepest_nesting || 2 * (dominated_.lookup(blocks_[target]) + 1) <= dominated_.lookup(from);
  }

  void arm(const BasicBlock& from, uint32_t target, Region& here) {
    if (!is_arm(target, here)) return jump(from, target, here);
    here.waiting.erase(target);
    set_phis(from, *blocks_[target]);
    here.heading.merge(region(target));
  }

  void jump(const BasicBlock& from, uint32_t target, Region& here) {
    set_phis(from, *blocks_[target]);
    note(target);
    if (leaves_loop(target))
      leave_loop(target);
    else
      here.heading.insert(target);
  }

  void note(uint32_t target) {
    notes_.emplace_back(target, out_.line("mov " + next_[0].name + ".x___, " + out_.operand({literal(target)})));
  }

  // The phis change all at once, and one may be the source of another.
  void set_phis(const BasicBlock& from, const BasicBlock& to) {
    std::set<std::string> changed;
    for (const llvm::PHINode& phi : to.phis())
      for (const Word& word : context_.value(&phi)) changed.insert(word.name);
    std::vector<std::pair<Words, Words>> moves;
    for (const llvm::PHINode& phi : to.phis()) {
      Words destination = context_.value(&phi), source = context_.value(phi.getIncomingValueForBlock(&from));
      if (source == destination) continue;
      if (std::ranges::any_of(source, [&](const Word& word) { return changed.contains(word.name); }))
        source = out_.each("mov", {source});
      moves.emplace_back(std::move(destination), std::move(source));
    }
    for (const auto& [destination, source] : moves) out_.move(destination, source);
  }

  Context& context_;
  Writer& out_ = context_.out;
  const std::function<void(const llvm::Instruction&)>& emit_;
  const llvm::DominatorTree dominators_{context_.function};
  llvm::LoopInfo loops_{dominators_};
  std::vector<const BasicBlock*> blocks_;
  llvm::DenseMap<const BasicBlock*, uint32_t> numbers_;
  llvm::DenseMap<const BasicBlock*, uint32_t> dominated_;  // How many other blocks each dominates.
  llvm::DenseMap<const void*, Blocks> owned_;              // By a block or a loop.
  std::vector<OpenLoop> open_loops_;
  const Words next_ = out_.new_registers(1);
  std::vector<std::pair<uint32_t, size_t>> notes_;  // A target, and the line that notes it.
  std::vector<bool> tested_;
};

}  // namespace

void emit_flow(Context& context, const std::function<void(const llvm::Instruction&)>& emit) {
  Flow(context, emit).run();
}

}  // namespace vliw5::translator
