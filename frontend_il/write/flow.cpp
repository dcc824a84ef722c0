// Blocks are written once each, inside the block that dominates them. Flow that is already structured stays as it is.
// Any other jump notes its target in one register and falls through; the target then runs under a test of that
// register, unless it is the only place that lanes can be heading for.
#include "frontend_il/write/flow.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

namespace vliw5::il {
namespace {

// Past this depth, blocks follow each other under tests, so that a long chain of ifs fits the chip's stack.
constexpr int deepest_nesting = 12;

// Blocks, by their place in reverse post-order.
using Blocks = std::set<uint32_t>;

bool holds(const FlowLoop* loop, const FlowBlock& block) {
  const FlowLoop* around = block.loop;
  while (around && around != loop) around = around->outer;
  return around != nullptr;
}

std::vector<const FlowBlock*> reverse_post_order(const FlowBlock& first) {
  std::vector<const FlowBlock*> order, path = {&first};
  std::unordered_map<const FlowBlock*, size_t> exits_taken = {{&first, 0}};
  while (!path.empty()) {
    const FlowBlock* block = path.back();
    if (const size_t exit = exits_taken[block]++; exit == block->exits.size()) {
      order.push_back(block);
      path.pop_back();
    } else if (exits_taken.emplace(block->exits[exit].to, 0).second) {
      path.push_back(block->exits[exit].to);
    }
  }
  std::ranges::reverse(order);
  return order;
}

class Flow {
 public:
  Flow(Writer& out, const FlowBlock& first) : out_(out), blocks_(reverse_post_order(first)) {
    for (uint32_t i = 0; i < blocks_.size(); ++i) numbers_[blocks_[i]] = i;
    for (uint32_t i = 0; i < blocks_.size(); ++i)
      for (const Exit& exit : blocks_[i]->exits)
        if (target_of(exit) > i) entries_[target_of(exit)].insert(i);
    for (uint32_t i = 1; i < blocks_.size(); ++i) {
      dominators_[i] = common_dominator(entries_[i]);
      owned_[owner_of(i)].insert(i);
    }
    for (uint32_t i = blocks_.size() - 1; i > 0; --i) dominated_[dominators_[i]] += dominated_[i] + 1;
  }

  void run() {
    region(0);
    for (const auto& [target, line] : notes_)
      if (!tested_[target]) out_.erase(line);
  }

 private:
  using Exit = FlowBlock::Exit;

  struct Region {
    Blocks waiting;  // To be written here.
    Blocks heading;  // Where the lanes that come this far may be going.
  };

  struct OpenLoop {
    const FlowLoop* loop;
    Blocks exits;
  };

  uint32_t kernel_end() const { return blocks_.size(); }
  uint32_t target_of(const Exit& exit) const { return numbers_.at(exit.to); }

  uint32_t common_dominator(Blocks blocks) const {
    while (blocks.size() > 1) blocks.insert(dominators_[blocks.extract(std::prev(blocks.end())).value()]);
    return *blocks.begin();
  }

  // Its dominator, or the outermost loop that holds the dominator and that it lies after.
  const void* owner_of(uint32_t block) const {
    const FlowBlock* dominator = blocks_[dominators_[block]];
    const void* owner = dominator;
    for (const FlowLoop* loop = dominator->loop; loop && !holds(loop, *blocks_[block]); loop = loop->outer)
      owner = loop;
    return owner;
  }

  bool leaves_loop(uint32_t target) const {
    return !open_loops_.empty() && !holds(open_loops_.back().loop, *blocks_[target]);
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
    const FlowBlock& block = *blocks_[number];
    const bool is_top = block.loop && block.loop->top == &block;
    if (is_top && (open_loops_.empty() || open_loops_.back().loop != block.loop)) return whole_loop(*block.loop, here);
    const Words condition = block.write();
    here.waiting.merge(owned_[&block]);
    branch(block.exits, condition, here);
  }

  // Lanes that are heading for the top fall to the end of the body.
  void whole_loop(const FlowLoop& loop, Region& here) {
    out_.open("whileloop");
    open_loops_.push_back({&loop});
    region(numbers_[loop.top]);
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

  void branch(const std::vector<Exit>& exits, const Words& condition, Region& here) {
    if (exits.empty()) {
      note(kernel_end());
      here.heading.insert(kernel_end());
      return;
    }
    const uint32_t yes = target_of(exits.front()), no = target_of(exits.back());
    if (yes == no) return jump(exits.front(), here);

    // A break comes first and needs no else. Otherwise an arm with code comes first.
    const bool swaps = !leaves_loop(yes) && (leaves_loop(no) || (!is_arm(yes, here) && is_arm(no, here)));
    const Exit &first = exits[swaps], &second = exits[!swaps];
    out_.open((swaps ? "if_logicalz " : "if_logicalnz ") + out_.operand(condition));
    arm(first, here);
    if (leaves_loop(target_of(first))) {
      out_.close("endif");
      return jump(second, here);
    }
    out_.otherwise();
    arm(second, here);
    out_.close("endif");
  }

  // The lesser arm always nests, or what an early return reads would stay live to the end of the chain.
  bool is_arm(uint32_t target, const Region& here) const {
    if (entries_[target].size() != 1 || !here.waiting.contains(target)) return false;
    return out_.depth() < deepest_nesting || 2 * (dominated_[target] + 1) <= dominated_[dominators_[target]];
  }

  void arm(const Exit& exit, Region& here) {
    const uint32_t target = target_of(exit);
    if (!is_arm(target, here)) return jump(exit, here);
    here.waiting.erase(target);
    exit.set_phis();
    here.heading.merge(region(target));
  }

  void jump(const Exit& exit, Region& here) {
    const uint32_t target = target_of(exit);
    exit.set_phis();
    note(target);
    if (leaves_loop(target))
      leave_loop(target);
    else
      here.heading.insert(target);
  }

  void note(uint32_t target) {
    notes_.emplace_back(target, out_.line("mov " + next_[0].name + ".x___, " + out_.operand({literal(target)})));
  }

  Writer& out_;
  const std::vector<const FlowBlock*> blocks_;
  std::unordered_map<const FlowBlock*, uint32_t> numbers_;
  std::vector<Blocks> entries_ = std::vector<Blocks>(blocks_.size());  // The earlier blocks that lead to each.
  std::vector<uint32_t> dominators_ = std::vector<uint32_t>(blocks_.size());
  std::vector<uint32_t> dominated_ = std::vector<uint32_t>(blocks_.size());  // How many other blocks each dominates.
  std::unordered_map<const void*, Blocks> owned_;                            // By a block or a loop.
  std::vector<OpenLoop> open_loops_;
  const Words next_ = out_.new_registers(1);
  std::vector<std::pair<uint32_t, size_t>> notes_;  // A target, and the line that notes it.
  std::vector<bool> tested_ = std::vector<bool>(blocks_.size() + 1);
};

}  // namespace

void write_flow(Writer& out, const FlowBlock& first) { Flow(out, first).run(); }

}  // namespace vliw5::il
