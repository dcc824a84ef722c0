#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_map>

#include "compiler/backend/backend.hpp"
#include "compiler/backend/liveness.hpp"

namespace vliw5::compiler::backend {
namespace {

using namespace ir;

// The next value of a loop variable can share its register only if it is computed after the last read of the old one.
void sink_updates(Function& function, const Flow& flow) {
  std::vector<Instruction>& code = function.code;
  const std::vector<uint32_t> defined_at = definitions(function);
  for (const Construct& loop : flow.constructs) {
    if (code[loop.end].kind != Kind::endloop) continue;
    // The last block, or the one before a break that ends the loop.
    const uint32_t end = loop.end - code[loop.end - 1].is_jump();
    uint32_t begin = end;
    while (!code[begin - 1].is_control()) --begin;
    std::unordered_map<Value, std::pair<uint32_t, uint32_t>> reads;  // The first and the last.
    for (uint32_t i = begin; i < end; ++i)
      for (const Operand source : code[i].sources)
        if (source.is_value()) reads.try_emplace(source.id, i, i).first->second.second = i;

    std::vector<uint32_t> places;  // Twice the position, so that one can go between two others.
    for (uint32_t i = begin; i < end; ++i) places.push_back(2 * i);
    for (size_t column = 0; column < code[loop.end].arguments.size(); ++column) {
      const Operand next = code[loop.end].arguments[column];
      const auto old = reads.find(code[loop.begin].results[column]);
      if (!next.is_value() || old == reads.end()) continue;
      const uint32_t update = defined_at[next.id], last_read = old->second.second;
      const auto read_too_soon = [&](Value result) {
        return reads.contains(result) && reads[result].first <= last_read;
      };
      if (update >= begin && update < last_read && code[update].is_pure_alu() &&
          std::none_of(code[update].results.begin(), code[update].results.end(), read_too_soon))
        places[update - begin] = std::max(places[update - begin], 2 * last_read + 1);
    }
    reorder(code, begin, places);
  }
}

// Sets of values that share a register. Two may overlap only while they hold the same thing.
class Webs {
 public:
  explicit Webs(std::vector<ChannelMask> channels) : parents_(channels.size()), channels_(std::move(channels)) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  Value find(Value id) {
    while (parents_[id] != id) id = parents_[id] = parents_[parents_[id]];
    return id;
  }

  bool is_known(Value id) { return find(id) != id || lives_.contains(id); }
  void occupy(Value id, Segment segment, Value content) { lives_[id][segment.first] = {segment.last, content}; }

  void try_merge(Value a, Value b) {
    a = find(a), b = find(b);
    if (a == b || !(channels_[a] & channels_[b])) return;
    if (lives_[a].size() < lives_[b].size()) std::swap(a, b);
    Life &large = lives_[a], &small = lives_[b];
    for (const auto& [first, held] : small)
      for (auto other = first_overlap(large, first); other != large.end() && other->first <= held.last; ++other)
        if (other->second.content != held.content) return;
    for (auto [first, held] : small) {
      Segment whole{first, held.last};
      for (auto other = first_overlap(large, first); other != large.end() && other->first <= held.last;
           other = large.erase(other))
        whole = {std::min(whole.first, other->first), std::max(whole.last, other->second.last)};
      large[whole.first] = {whole.last, held.content};
    }
    lives_.erase(b);
    parents_[b] = a;
    channels_[a] &= channels_[b];
  }

 private:
  struct Held {
    uint32_t last;
    Value content;
  };
  using Life = std::map<uint32_t, Held>;

  static Life::iterator first_overlap(Life& life, uint32_t point) {
    const auto after = life.upper_bound(point);
    return after != life.begin() && std::prev(after)->second.last >= point ? std::prev(after) : after;
  }

  std::vector<Value> parents_;
  std::vector<ChannelMask> channels_;
  std::unordered_map<Value, Life> lives_;
};

using Copies = std::vector<std::pair<Value, Operand>>;

// Appends copies that are to happen all at once. A source that one of them overwrites too early is saved first.
void append_parallel(Function& function, std::vector<Instruction>& code, Copies copies, uint32_t line) {
  std::erase_if(copies, [](const auto& copy) { return !copy.second.exists() || copy.second == value(copy.first); });
  std::unordered_map<Value, std::vector<size_t>> readers;
  std::unordered_map<Value, size_t> writer;
  for (size_t i = 0; i < copies.size(); ++i) {
    writer[copies[i].first] = i;
    if (copies[i].second.is_value() && copies[i].second.id != copies[i].first)
      readers[copies[i].second.id].push_back(i);
  }
  std::vector<size_t> waiting(copies.size()), ready;
  for (size_t i = copies.size(); i-- > 0;)
    if ((waiting[i] = readers[copies[i].first].size()) == 0) ready.push_back(i);
  for (size_t done = 0, stuck = 0; done < copies.size(); ++done) {
    if (ready.empty()) {
      while (waiting[stuck] == 0) ++stuck;
      const Value saved = function.new_value(function.hints[copies[stuck].first]);
      code.push_back(copy(saved, value(copies[stuck].first), line));
      for (const size_t reader : readers[copies[stuck].first]) copies[reader].second.id = saved;
      waiting[stuck] = 0;
      ready.push_back(stuck);
    }
    const auto [to, from] = copies[ready.back()];
    ready.pop_back();
    code.push_back(copy(to, from, line));
    const auto freed = from.is_value() && from.id != to ? writer.find(from.id) : writer.end();
    if (freed != writer.end() && --waiting[freed->second] == 0) ready.push_back(freed->second);
  }
}

// Each result of a join gets a carrier: a value that every edge writes last of all, and that the join reads first.
class Coalescer {
 public:
  Coalescer(Function& function, const Flow& flow) : function_(function), code_(function.code), flow_(flow) {
    for (const Join& join : flow.joins) {
      const auto first = static_cast<Value>(function.value_count());
      for (const Value result : code_[join.position].results) function.new_value(function.hints[result]);
      read_carriers_[join.position] = first;
      for (const uint32_t edge : join.edges) written_carriers_[edge] = first;
    }
  }

  void run() {
    Webs webs(definition_channels(function_));
    merge(webs);
    rewrite(webs);
  }

 private:
  struct Affinity {
    int weight;
    Value carrier, other;
  };

  std::vector<Affinity> affinities(Webs& webs, const Lifetimes& lifetimes) const {
    std::vector<int> depth(code_.size());
    for (const Block& block : flow_.blocks) depth[block.end - 1] = block.loop_depth;
    const std::vector<uint32_t> defined_at = definitions(function_);
    std::vector<Affinity> wanted;
    Value unique_content = no_value;
    for (const Join& join : flow_.joins) {
      const Instruction& joining = code_[join.position];
      const int join_depth = depth[join.position] + (joining.kind == Kind::loop) - (joining.kind == Kind::endloop);
      for (uint32_t column = 0; column < joining.results.size(); ++column) {
        const Value carrier = read_carriers_.at(join.position) + column;
        const uint32_t start = lifetimes.point(join.position, next_block_start);
        webs.occupy(carrier, {start, start}, joining.results[column]);
        wanted.push_back({2 * join_depth + 1, carrier, joining.results[column]});
        for (const uint32_t edge : join.edges) {
          const Operand argument = code_[edge].arguments[column];
          const bool plain = argument.is_value() && !argument.has_modifiers();
          webs.occupy(carrier, {lifetimes.point(edge, writing), lifetimes.point(edge, block_end)},
                      plain ? argument.id : --unique_content);
          // A pop from the LDS queue cannot wait for the readers of an older value.
          if (plain && !info(code_[defined_at[argument.id]].op).has(isa::flag::lds))
            wanted.push_back({2 * depth[edge], carrier, argument.id});
        }
      }
    }
    std::stable_sort(wanted.begin(), wanted.end(),
                     [](const Affinity& a, const Affinity& b) { return a.weight > b.weight; });
    return wanted;
  }

  void merge(Webs& webs) const {
    const Lifetimes lifetimes(function_, flow_);
    for (const Affinity& affinity : affinities(webs, lifetimes)) {
      if (!webs.is_known(affinity.other))
        for (const Segment segment : lifetimes.segments[affinity.other])
          webs.occupy(affinity.other, segment, affinity.other);
      webs.try_merge(affinity.carrier, affinity.other);
    }
  }

  void rewrite(Webs& webs) {
    std::vector<Instruction> code;
    code.reserve(code_.size());
    for (uint32_t i = 0; i < code_.size(); ++i) {
      Instruction& instruction = code_[i];
      for_each_operand(instruction, [&](Operand& operand) {
        if (operand.is_value()) operand.id = webs.find(operand.id);
      });
      for (Value& result : instruction.results)
        if (result != no_value) result = webs.find(result);
      Copies before, after;
      if (instruction.is_control()) {
        for (uint32_t c = 0; c < instruction.arguments.size() && written_carriers_.contains(i); ++c)
          before.emplace_back(webs.find(written_carriers_[i] + c), instruction.arguments[c]);
        for (uint32_t c = 0; c < instruction.results.size(); ++c)
          after.emplace_back(instruction.results[c], value(webs.find(read_carriers_[i] + c)));
        for (size_t c = 0; c < after.size() && instruction.mark != 0; ++c)
          function_.debug_notes.marks[instruction.mark].carriers.push_back(after[c].second.id);
        instruction.arguments.clear();
        instruction.results.clear();
      }
      const uint32_t line = instruction.line;
      if (!before.empty()) append_parallel(function_, code, std::move(before), line);
      code.push_back(std::move(instruction));
      if (!after.empty()) append_parallel(function_, code, std::move(after), line);
    }
    code_ = std::move(code);
  }

  Function& function_;
  std::vector<Instruction>& code_;
  const Flow& flow_;
  std::unordered_map<uint32_t, Value> read_carriers_, written_carriers_;  // The first of each, by position.
};

}  // namespace

void coalesce(Function& function) {
  const Flow flow(function.code);
  if (flow.joins.empty()) return;
  sink_updates(function, flow);
  Coalescer(function, flow).run();
}

}  // namespace vliw5::compiler::backend
