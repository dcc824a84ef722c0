#include <algorithm>
#include <bitset>
#include <numeric>
#include <span>

#include "compiler/backend/backend.hpp"
#include "compiler/backend/liveness.hpp"

namespace vliw5::compiler::backend {
namespace {

using namespace ir;
using Registers = std::bitset<isa::addressable_gprs>;

constexpr size_t most_retried_items = 20'000;

// A pack, or a value alone.
struct Item {
  std::span<const Value> members;
  std::optional<uint8_t> fixed;
  uint32_t start = UINT32_MAX, length = 0;
  bool in_one_clause = false;
};

void drop_unread_results(Function& function, Lifetimes& lifetimes) {
  for (uint32_t i = 0; i < function.code.size(); ++i)
    for (Value& result : function.code[i].results) {
      if (result == no_value || !function.code[i].uses_alu()) continue;
      const std::vector<Segment>& segments = lifetimes.segments[result];
      const uint32_t written = lifetimes.point(i, writing);
      if (std::partition_point(segments.begin(), segments.end(), [&](Segment s) { return s.last < written; })->last ==
          written)
        result = no_value;
    }
  std::vector<bool> is_alu(lifetimes.steps.back() + 1);
  for (uint32_t i = 0; i < function.code.size(); ++i) is_alu[lifetimes.steps[i]] = function.code[i].uses_alu();
  for (std::vector<Segment>& segments : lifetimes.segments)
    std::erase_if(segments, [&](Segment s) {
      return s.first == s.last && s.first % phases == writing && is_alu[s.first / phases];
    });
}

std::vector<Item> collect_items(const Function& function, const Placement& placement, const Lifetimes& lifetimes,
                                std::span<const Value> ids) {
  std::vector<uint32_t> clause_of(lifetimes.steps.back() + 1);  // By step; 0 outside ALU clauses.
  uint32_t clause = 0;
  for (uint32_t i = 0; i < function.code.size(); ++i) {
    clause += !function.code[i].joins_clause;
    if (function.code[i].uses_alu()) clause_of[lifetimes.steps[i]] = clause;
  }
  std::vector<Item> items;
  for (const Pack& pack : placement.packs)
    if (!pack.members.empty()) items.push_back({pack.members, pack.gpr});
  for (const Value& id : ids) {
    if (placement.pack_of[id] != Placement::no_pack || lifetimes.segments[id].empty()) continue;
    const uint32_t first = lifetimes.segments[id].front().first, last = lifetimes.segments[id].back().last;
    items.push_back({.members = {&id, 1},
                     .in_one_clause = first % phases == writing && last % phases == reading &&
                                      clause_of[first / phases] != 0 &&
                                      clause_of[first / phases] == clause_of[last / phases]});
  }
  for (Item& item : items)
    for (const Value member : item.members)
      for (const Segment segment : lifetimes.segments[member]) {
        item.start = std::min(item.start, segment.first);
        item.length += segment.last - segment.first;
      }
  return items;
}

// Gives each item in turn the lowest register whose channels are free for as long as it needs them.
class FirstFit {
 public:
  FirstFit(const Placement& placement, const Lifetimes& lifetimes, int temporaries)
      : placement_(placement), lifetimes_(lifetimes), first_temporary_(isa::addressable_gprs - temporaries) {
    for (std::vector<Registers>& channel : busy_) channel.resize(moment(lifetimes.point_count()) + 1);
  }

  Allocation run(const std::vector<Item>& items) {
    Allocation allocation{std::vector<uint8_t>(lifetimes_.segments.size())};
    for (const Item& item : items) {
      Registers taken;
      for_each_moment(item, [&](const Registers& busy) { taken |= busy; });
      const auto first_free = [&](int from) {
        while (from < isa::addressable_gprs && taken[from]) ++from;
        return from;
      };
      int gpr = item.fixed ? *item.fixed : item.in_one_clause ? first_free(first_temporary_) : isa::addressable_gprs;
      if (item.fixed || gpr == isa::addressable_gprs) {
        if (!item.fixed) gpr = first_free(0);
        allocation.count = std::max(allocation.count, gpr + 1);
        if (gpr >= first_temporary_) break;
      }
      for_each_moment(item, [&](Registers& busy) { busy[gpr] = true; });
      for (const Value member : item.members) allocation.gprs[member] = static_cast<uint8_t>(gpr);
    }
    return allocation;
  }

 private:
  // Reading and writing are all the phases that differ here.
  static uint32_t moment(uint32_t point) { return (point + 1) / 2; }

  template <class Visit>
  void for_each_moment(const Item& item, Visit visit) {
    for (const Value member : item.members)
      for (const Segment segment : lifetimes_.segments[member]) {
        std::vector<Registers>& busy = busy_[placement_.channel(member)];
        std::for_each(&busy[moment(segment.first)], &busy[moment(segment.last)] + 1, visit);
      }
  }

  const Placement& placement_;
  const Lifetimes& lifetimes_;
  const int first_temporary_;
  std::array<std::vector<Registers>, isa::channels> busy_;
};

}  // namespace

Allocation allocate(Function& function, const Placement& placement, const isa::Target& target) {
  Lifetimes lifetimes(function, Flow(function.code));
  drop_unread_results(function, lifetimes);
  std::vector<Value> ids(function.value_count());
  std::iota(ids.begin(), ids.end(), 0);
  std::vector<Item> items = collect_items(function, placement, lifetimes, ids);

  // By start is best for single values without holes, but packs fit better while there is still room.
  using Order = int64_t (*)(const Item&);
  constexpr Order orders[] = {
      [](const Item& item) -> int64_t { return item.start; },
      [](const Item& item) -> int64_t { return item.start - (static_cast<int64_t>(item.members.size()) << 32); },
      [](const Item& item) -> int64_t { return -int64_t{item.length}; }};
  std::optional<Allocation> best;
  for (const Order order : orders) {
    std::stable_sort(items.begin(), items.end(), [&](const Item& a, const Item& b) {
      return std::tuple(!a.fixed, a.in_one_clause, order(a)) < std::tuple(!b.fixed, b.in_one_clause, order(b));
    });
    Allocation allocation = FirstFit(placement, lifetimes, target.clause_temporaries).run(items);
    if (!best || allocation.count < best->count) best = std::move(allocation);
    if (items.size() > most_retried_items && best->count < isa::addressable_gprs - target.clause_temporaries) break;
  }
  // A compute launch fills R1 as well.
  if (function.metadata.stage == isa::Stage::compute) best->count = std::max(best->count, 2);
  return std::move(*best);
}

}  // namespace vliw5::compiler::backend
