// Leaving single-assignment form puts copies in an else, or between a loop's last break and its end. Each such block
// costs a clause, which is worth far more than its few slots.
#include <algorithm>
#include <map>
#include <set>

#include "compiler/backend/backend.hpp"
#include "compiler/backend/liveness.hpp"

namespace vliw5::compiler::backend {
namespace {

using namespace ir;

constexpr uint32_t most_speculated = 8;  // In instructions.

bool reads(const Instruction& instruction, Value id) {
  return std::ranges::any_of(instruction.sources, [&](Operand source) { return source.bare() == value(id); });
}

// The moves of literals with which the block at `begin` starts off their values, by value.
std::map<Value, uint32_t> opening_moves(const std::vector<Instruction>& code, uint32_t begin) {
  std::map<Value, uint32_t> moves;
  std::set<Value> mentioned;
  for (uint32_t i = begin; !code[i].is_control(); ++i) {
    const bool sets_literal = code[i].is_copy() && code[i].sources[0].is_literal();
    if (sets_literal && !mentioned.contains(code[i].results[0])) moves[code[i].results[0]] = i;
    mentioned.insert(code[i].results.begin(), code[i].results.end());
    for (const Operand source : code[i].sources)
      if (source.is_value()) mentioned.insert(source.id);
  }
  return moves;
}

// A loop that may not run at all sets its sums to zero in both arms of its guard. Once before the guard is enough.
void share_opening_moves(std::vector<Instruction>& code) {
  Insertions shared;
  for (const Construct& guard : Flow(code).constructs) {
    if (code[guard.begin].kind != Kind::if_) continue;
    const std::map<Value, uint32_t> in_else = opening_moves(code, guard.middle + 1);
    for (const auto& [id, position] : opening_moves(code, guard.begin + 1)) {
      const auto twin = in_else.find(id);
      if (twin == in_else.end() || code[twin->second].sources != code[position].sources) continue;
      if (reads(code[guard.begin], id)) continue;
      shared[guard.begin].push_back(code[position]);
      code[position].kind = code[twin->second].kind = Kind::erased;
    }
  }
  insert(code, shared);
  remove_erased(code);
}

class Speculator {
 public:
  explicit Speculator(Function& function) : code_(function.code), flow_(code_), live_(live_out(function, flow_)) {}

  void run() {
    std::vector<uint32_t> places(code_.size());  // Each instruction goes before the one that is now there.
    for (uint32_t i = 0; i < places.size(); ++i) places[i] = 2 * i + 1;
    const auto try_move = [&](uint32_t begin, uint32_t end, uint32_t branch, uint32_t other_path) {
      if (may_move(begin, end, branch, other_path)) std::fill(&places[begin], &places[end], 2 * branch);
    };
    for (const Construct& construct : flow_.constructs) {
      if (code_[construct.begin].kind == Kind::if_)
        try_move(construct.middle + 1, construct.end, construct.begin, construct.begin + 1);
      else if (!construct.breaks.empty() && !code_[construct.breaks.back()].always_jumps())
        try_move(construct.breaks.back() + 1, construct.end, construct.breaks.back(), construct.end + 1);
    }
    reorder(code_, 0, places);
  }

 private:
  bool is_live_at(uint32_t block_begin, Value id) const {
    const auto block = std::ranges::lower_bound(flow_.blocks, block_begin, {}, &Block::begin);
    for (uint32_t i = block->begin; i < block->end; ++i) {
      if (reads(code_[i], id)) return true;
      if (std::ranges::count(code_[i].results, id) > 0) return false;
    }
    return std::ranges::binary_search(live_[block - flow_.blocks.begin()], id);
  }

  // Whether the lanes that take the other path can run [begin, end) before the branch without harm.
  bool may_move(uint32_t begin, uint32_t end, uint32_t branch, uint32_t other_path) const {
    const auto is_needed = [&](Value id) { return reads(code_[branch], id) || is_live_at(other_path, id); };
    return end - begin <= most_speculated && std::all_of(&code_[begin], &code_[end], [&](const Instruction& moved) {
             return moved.is_pure_alu() && std::ranges::none_of(moved.results, is_needed);
           });
  }

  std::vector<Instruction>& code_;
  const Flow flow_;
  const std::vector<std::vector<Value>> live_;
};

}  // namespace

void speculate(Function& function) {
  share_opening_moves(function.code);
  Speculator(function).run();
}

}  // namespace vliw5::compiler::backend
