#include "compiler/backend/liveness.hpp"

#include <algorithm>

namespace vliw5::compiler::backend {
namespace {

using namespace ir;

constexpr uint32_t never = UINT32_MAX;
constexpr size_t max_live_pairs = 30'000'000;

// Calls read(value, position) and write(value, position) for one bundle after another, from the last to the first. The
// results of a join belong to the block after it, and so are left out.
template <class Read, class Write>
void walk_backward(const std::vector<Instruction>& code, const Block& block, Read read, Write write) {
  for (uint32_t end = block.end, begin = end; end > block.begin; end = begin) {
    do --begin;
    while (code[begin].joins_bundle);
    for (uint32_t i = begin; i < end; ++i)
      for (const Value result : code[i].results)
        if (result != no_value && !code[i].is_control()) write(result, i);
    for (uint32_t i = begin; i < end; ++i)
      for_each_operand(code[i], [&](Operand operand) {
        if (operand.is_value()) read(operand.id, i);
      });
  }
}

const std::vector<Value>& joined_at(const std::vector<Instruction>& code, const Block& block) {
  static const std::vector<Value> none;
  return block.begin == 0 ? none : code[block.begin - 1].results;
}

}  // namespace

std::vector<std::vector<Value>> live_out(const Function& function, const Flow& flow) {
  // What each block first does with each value that it mentions.
  struct Mention {
    Value id;
    uint32_t block;
    bool reads_first;
  };
  std::vector<Mention> mentions;
  std::vector<uint32_t> latest(function.value_count(), never);
  std::vector<bool> crosses(function.value_count());
  for (uint32_t b = 0; b < flow.blocks.size(); ++b) {
    const size_t first = mentions.size();
    const auto note = [&](Value id, bool writes) {
      if (latest[id] == never || latest[id] < first) {
        latest[id] = static_cast<uint32_t>(mentions.size());
        mentions.push_back({id, b});
      }
      mentions[latest[id]].reads_first = !writes;
    };
    walk_backward(
        function.code, flow.blocks[b], [&](Value id, uint32_t) { note(id, false); },
        [&](Value id, uint32_t) { note(id, true); });
    for (const Value result : joined_at(function.code, flow.blocks[b])) note(result, true);
    for (size_t i = first; i < mentions.size(); ++i)
      if (mentions[i].reads_first) crosses[mentions[i].id] = true;
  }
  std::erase_if(mentions, [&](const Mention& mention) { return !crosses[mention.id]; });
  std::stable_sort(mentions.begin(), mentions.end(), [](const Mention& a, const Mention& b) { return a.id < b.id; });

  // From each read, walk back to the writes.
  std::vector<std::vector<Value>> live(flow.blocks.size());
  std::vector<Value> stops(flow.blocks.size(), no_value);
  std::vector<uint32_t> work;
  size_t total = 0;
  for (size_t i = 0; i < mentions.size();) {
    const Value id = mentions[i].id;
    for (; i < mentions.size() && mentions[i].id == id; ++i) {
      stops[mentions[i].block] = id;
      if (mentions[i].reads_first) work.push_back(mentions[i].block);
    }
    while (!work.empty()) {
      const uint32_t block = work.back();
      work.pop_back();
      for (const uint32_t before : flow.blocks[block].predecessors) {
        if (!live[before].empty() && live[before].back() == id) continue;
        if (++total > max_live_pairs)
          throw Refusal{function.code[flow.blocks[block].begin].line,
                        "too many values are live across too many branches: their product passes 30 million"};
        live[before].push_back(id);
        if (stops[before] != id) work.push_back(before);
      }
    }
  }
  return live;
}

std::vector<bool> long_lived_values(const Function& function) {
  const std::vector<Instruction>& code = function.code;
  constexpr uint32_t brief = 64, unseen = UINT32_MAX;
  std::vector<bool> long_lived(function.value_count());
  std::vector<uint32_t> first_seen(function.value_count(), unseen);
  uint32_t block_begin = 0;
  for (uint32_t i = 0; i < code.size(); ++i) {
    const auto mention = [&](Value id) {
      first_seen[id] = std::min(first_seen[id], i);
      if (first_seen[id] < block_begin || i - first_seen[id] > brief) long_lived[id] = true;
    };
    for (const Operand source : code[i].sources)
      if (source.is_value()) mention(source.id);
    for (const Value result : code[i].results)
      if (result != no_value) mention(result);
    if (code[i].is_control()) block_begin = i + 1;
  }
  return long_lived;
}

Lifetimes::Lifetimes(const Function& function, const Flow& flow) : segments(function.value_count()) {
  uint32_t step = 0;
  for (const Instruction& instruction : function.code) steps.push_back(step += !instruction.joins_bundle);
  const std::vector<std::vector<Value>> live = live_out(function, flow);
  std::vector<uint32_t> live_until(function.value_count(), never);
  std::vector<Value> opened;
  const auto close = [&](Value id, uint32_t first) {
    const uint32_t last = live_until[id] == never ? first : live_until[id];
    live_until[id] = never;
    std::vector<Segment>& own = segments[id];
    if (!own.empty() && own.back().first == last + 1 && last % phases == block_end)
      own.back().first = first;
    else
      own.push_back({first, last});
  };
  const auto open = [&](Value id, uint32_t last) {
    if (live_until[id] != never) return;
    live_until[id] = last;
    opened.push_back(id);
  };
  for (size_t b = flow.blocks.size(); b-- > 0; opened.clear()) {
    const Block& block = flow.blocks[b];
    const Instruction& last = function.code[block.end - 1];
    for (const Value id : live[b]) open(id, point(block.end - 1, block_end));
    // The copies that pass a branch's arguments will come before its test.
    for (const Operand source : last.sources)
      if (source.is_value() && !last.arguments.empty()) open(source.id, point(block.end - 1, writing));
    walk_backward(
        function.code, block, [&](Value id, uint32_t i) { open(id, point(i, reading)); },
        [&](Value id, uint32_t i) { close(id, point(i, writing)); });
    const uint32_t start = point(block.begin, reading) - 1;
    for (const Value result : joined_at(function.code, block)) close(result, start);
    for (const Value id : opened)
      if (live_until[id] != never) close(id, start);
  }
  for (std::vector<Segment>& own : segments) std::reverse(own.begin(), own.end());
}

int Lifetimes::peak() const {
  std::vector<int> changes(point_count() + 1);
  for (const std::vector<Segment>& own : segments)
    for (const Segment segment : own) {
      ++changes[segment.first];
      --changes[segment.last + 1];
    }
  int live = 0, most = 0;
  for (const int change : changes) most = std::max(most, live += change);
  return most;
}

}  // namespace vliw5::compiler::backend
