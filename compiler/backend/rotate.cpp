// A trip of a loop cannot start its work until it has the addresses of its first fetches, and it ends with bundles that
// are half empty. So each trip computes those addresses for the next, and the first trip's come before the loop.
#include <algorithm>
#include <map>
#include <set>

#include "compiler/backend/backend.hpp"
#include "compiler/backend/liveness.hpp"
#include "isa/check.hpp"

namespace vliw5::compiler::backend {
namespace {

using namespace ir;

constexpr size_t fewest_fetches = 3;  // Any fewer, and the code would only grow.

class Rotator {
 public:
  Rotator(Function& function, const isa::Target& target, int percent)
      : function_(function),
        code_(function.code),
        flow_(code_),
        live_(live_out(function, flow_)),
        clause_fetches_(isa::fetch_clause_instructions(target.generation) * percent / 100) {}

  bool run() {
    for (const Construct& construct : flow_.constructs)
      if (code_[construct.begin].kind == Kind::loop && construct.continues.empty()) rotate(construct);
    insert(code_, moved_);
    remove_erased(code_);
    return !moved_.empty();
  }

 private:
  const Block& block_at(uint32_t position) const {
    return *std::ranges::upper_bound(flow_.blocks, position, {}, &Block::end);
  }
  const std::vector<Value>& live_after(const Block& block) const { return live_[&block - flow_.blocks.data()]; }

  bool reads_late_work(const Instruction& instruction) const {
    const auto is_late = [&](Operand source) { return source.is_value() && written_late_.contains(source.id); };
    return std::ranges::any_of(instruction.sources, is_late);
  }

  // Whether the instruction gives the same, and harms nothing, if it runs before the trip starts.
  bool can_go_first(const Instruction& instruction, const Block& block) const {
    const auto is_taken = [&](Value id) {
      return mentioned_.contains(id) || std::ranges::binary_search(live_after(block), id);
    };
    return instruction.is_pure_alu() && !reads_late_work(instruction) &&
           std::ranges::none_of(instruction.results, is_taken);
  }

  // Notes what can go first, and gives the fetches that need nothing else, up to a clause of them.
  std::vector<uint32_t> scan(const Block& block) {
    std::vector<uint32_t> first_fetches;
    for (uint32_t i = block.begin; i < block.end && std::ssize(first_fetches) < clause_fetches_; ++i) {
      const Instruction& instruction = code_[i];
      if (instruction.fetches() && !reads_late_work(instruction)) first_fetches.push_back(i);
      const bool is_early = can_go_first(instruction, block);
      for (const Operand source : instruction.sources)
        if (source.is_value()) mentioned_.insert(source.id);
      for (const Value result : instruction.results) {
        if (result == no_value) continue;
        mentioned_.insert(result);
        if (is_early)
          written_early_[result] = i;
        else
          written_late_.insert(result);
      }
    }
    return first_fetches;
  }

  std::set<uint32_t> early_work_for(std::vector<uint32_t> readers) const {
    std::set<uint32_t> work;
    while (!readers.empty()) {
      const Instruction& reader = code_[readers.back()];
      readers.pop_back();
      for (const Operand source : reader.sources) {
        const auto writer = source.is_value() ? written_early_.find(source.id) : written_early_.end();
        if (writer != written_early_.end() && work.insert(writer->second).second) readers.push_back(writer->second);
      }
    }
    return work;
  }

  // The fetches may follow the loop's first breaks.
  void rotate(const Construct& loop) {
    mentioned_.clear();
    written_late_.clear();
    written_early_.clear();
    // The work goes before the loop, and before any test at its end. It must not write over what is needed there.
    const uint32_t end = loop.end - code_[loop.end - 1].is_jump();
    for (const uint32_t position : {loop.begin, end})
      mentioned_.insert(live_after(block_at(position)).begin(), live_after(block_at(position)).end());
    for (const Operand source : code_[end].sources)
      if (source.is_value()) mentioned_.insert(source.id);
    const Block* block = &block_at(loop.begin + 1);
    std::vector<uint32_t> first_fetches = scan(*block);
    while (first_fetches.empty() && code_[block->end - 1].kind == Kind::break_) first_fetches = scan(*++block);
    if (first_fetches.size() < fewest_fetches) return;
    const std::set<uint32_t> work = early_work_for(first_fetches);
    for (const uint32_t position : work) code_[position].mark = 0;  // The debugger would show the next trip's values.
    for (Instruction& instruction : for_first_trip(work, *block)) moved_[loop.begin].push_back(std::move(instruction));
    for (const uint32_t position : work) {
      moved_[end].push_back(code_[position]);
      code_[position].kind = Kind::erased;
    }
  }

  // A value with two definitions has its channel chosen early, so the steps towards an address get new ones.
  std::vector<Instruction> for_first_trip(const std::set<uint32_t>& work, const Block& block) {
    std::set<Value> carried;
    for (uint32_t i = block.begin; i < block.end; ++i)
      for (const Operand source : code_[i].sources)
        if (source.is_value() && !work.contains(i)) carried.insert(source.id);
    std::map<Value, Value> twins;
    std::vector<Instruction> copies;
    for (const uint32_t position : work) {
      Instruction& twin = copies.emplace_back(code_[position]);
      for (Operand& source : twin.sources)
        if (source.is_value() && twins.contains(source.id)) source.id = twins[source.id];
      for (Value& result : twin.results) {
        if (result == no_value || carried.contains(result)) continue;
        const Value fresh = function_.new_value(function_.hints[result]);
        twins[std::exchange(result, fresh)] = fresh;
      }
    }
    return copies;
  }

  Function& function_;
  std::vector<Instruction>& code_;
  const Flow flow_;
  const std::vector<std::vector<Value>> live_;
  const int clause_fetches_;
  Insertions moved_;

  // By the trip so far.
  std::set<Value> mentioned_, written_late_;
  std::map<Value, uint32_t> written_early_;
};

}  // namespace

bool rotate_addresses(Function& function, const isa::Target& target, int percent) {
  return Rotator(function, target, percent).run();
}

}  // namespace vliw5::compiler::backend
