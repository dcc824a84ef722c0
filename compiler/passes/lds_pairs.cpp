// One operation of Evergreen's LDS can read two addresses, or write two that are close.
#include <algorithm>
#include <functional>
#include <optional>
#include <ranges>

#include "compiler/ir/flow.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/passes/sums.hpp"

namespace vliw5::compiler::passes {
namespace {

using namespace ir;
using enum isa::AluOp;

constexpr size_t farthest_partner = 64;   // In instructions.
constexpr uint32_t write_distances = 64;  // In dwords: the field has six bits.

bool orders_the_lds(const Instruction& instruction) {
  return instruction.is_control() || instruction.space == space::all || instruction.space == space::lds;
}

// The first write moves down to the second.
void pair_writes(Function& function) {
  std::vector<Instruction> code;
  code.reserve(function.code.size());
  Facts facts(code, function.value_count());
  Sums sums(facts, function.value_count());
  std::optional<size_t> first;
  for (Instruction& next : function.code) {
    if (first && next.op == LDS_WRITE) {
      Instruction& earlier = code[*first];
      const Sum from = sums.of(earlier.sources[0]), to = sums.of(next.sources[0]);
      const bool ascends = static_cast<int32_t>(to.offset - from.offset) > 0;
      const uint32_t bytes = ascends ? to.offset - from.offset : from.offset - to.offset;
      if (from.terms == to.terms && bytes != 0 && bytes % 4 == 0 && bytes / 4 < write_distances) {
        const Instruction &lower = ascends ? earlier : next, &upper = ascends ? next : earlier;
        next.sources = {lower.sources[0], lower.sources[1], upper.sources[1]};
        next.op = LDS_WRITE_REL;
        next.lds_offset = static_cast<uint8_t>(bytes / 4);
        earlier.kind = Kind::erased;
      }
    }
    if (orders_the_lds(next)) first = next.op == LDS_WRITE ? std::optional(code.size()) : std::nullopt;
    code.push_back(std::move(next));
    facts.learn();
    sums.learn(code.back());
  }
  remove_erased(code);
  function.code = std::move(code);
}

// Moves what computes `address` above the instruction at `first`. Gives that one's new position, or nothing if it
// cannot.
std::optional<size_t> hoist_address(std::vector<Instruction>& code, size_t first, Operand address) {
  std::vector<Operand> needed = {address.bare()};
  const auto is_needed = [&](const Instruction& instruction) {
    return std::ranges::any_of(instruction.results,
                               [&](Value id) { return std::ranges::count(needed, value(id)) > 0; });
  };
  for (size_t i = code.size(); i-- > first;) {
    if (!is_needed(code[i])) continue;
    if (!code[i].is_pure_alu()) return std::nullopt;
    for (const Operand source : code[i].sources) needed.push_back(source.bare());
  }
  return std::stable_partition(code.begin() + static_cast<ptrdiff_t>(first), code.end(), is_needed) - code.begin();
}

// For each value, the operations on the longest chain that starts from it.
std::vector<int> chain_lengths(const Function& function) {
  std::vector<int> lengths(function.value_count());
  for (const Instruction& instruction : std::views::reverse(function.code)) {
    int longest = 0;
    for (const Value result : instruction.results)
      if (result != no_value) longest = std::max(longest, lengths[result]);
    for (const Operand source : instruction.sources)
      if (source.is_value()) lengths[source.id] = std::max(lengths[source.id], longest + 1);
  }
  return lengths;
}

// AMD's compiler pairs reads in the order in which they are needed. So the same word of two vectors often goes
// together, and those are more often in one bank than two words of a vector.
void order_reads_by_need(Function& function) {
  const std::vector<int> lengths = chain_lengths(function);
  std::vector<Instruction> code, reads;
  code.reserve(function.code.size());
  std::vector<bool> is_held(function.value_count());
  const auto needs_a_read = [&](Operand source) { return source.is_value() && is_held[source.id]; };
  for (Instruction& next : function.code) {
    const bool is_read = next.op == LDS_READ_RET && next.results[0] != no_value;
    if ((orders_the_lds(next) && !is_read) || std::ranges::any_of(next.sources, needs_a_read)) {
      std::ranges::stable_sort(reads, std::greater(),
                               [&](const Instruction& read) { return lengths[read.results[0]]; });
      for (Instruction& read : reads) {
        is_held[read.results[0]] = false;
        code.push_back(std::move(read));
      }
      reads.clear();
    }
    if (is_read) is_held[next.results[0]] = true;
    (is_read ? reads : code).push_back(std::move(next));
  }
  function.code = std::move(code);
}

// The second read moves up to the first.
void pair_reads(Function& function) {
  std::vector<Instruction> code;
  code.reserve(function.code.size());
  std::optional<size_t> first;
  for (Instruction& next : function.code) {
    if (first && next.op == LDS_READ_RET && code.size() - *first <= farthest_partner) {
      if (const auto position = hoist_address(code, *std::exchange(first, std::nullopt), next.sources[0])) {
        Instruction& both = code[*position];
        both.op = LDS_READ2_RET;
        both.sources.push_back(next.sources[0]);
        both.results.push_back(next.results[0]);
        continue;
      }
    }
    if (orders_the_lds(next)) first = next.op == LDS_READ_RET ? std::optional(code.size()) : std::nullopt;
    code.push_back(std::move(next));
  }
  function.code = std::move(code);
}

}  // namespace

void pair_lds_accesses(Function& function, const isa::Target& target) {
  if (target.lds != isa::LdsKind::banked || function.metadata.stage != isa::Stage::compute) return;
  pair_writes(function);
  if (function.amd_shapes) order_reads_by_need(function);
  pair_reads(function);
}

}  // namespace vliw5::compiler::passes
