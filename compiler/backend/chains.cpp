// A sum that an unrolled loop adds to many times is a chain of values, and each may take any channel. Where registers
// are scarce, they leave gaps that nothing fits. Here the whole chain stays in its variable's register.
#include <map>

#include "compiler/backend/backend.hpp"

namespace vliw5::compiler::backend {
namespace {

using namespace ir;

constexpr uint32_t nowhere = UINT32_MAX;

class ChainJoiner {
 public:
  explicit ChainJoiner(Function& function)
      : code_(function.code),
        uses_(use_counts(function)),
        writes_(function.value_count()),
        last_reader_(function.value_count(), nowhere),
        is_joined_(function.value_count()) {
    for (uint32_t i = 0; i < code_.size(); ++i) {
      for (const Operand source : code_[i].sources)
        if (source.is_value()) last_reader_[source.id] = i;
      for (const Value result : code_[i].results)
        if (result != no_value) ++writes_[result];
    }
  }

  void join_in(const Block& block) {
    std::map<Value, uint32_t> last_reads;  // Since the last write.
    for (uint32_t i = block.begin; i < block.end; ++i) {
      for (const Operand source : code_[i].sources)
        if (source.is_value()) last_reads[source.id] = i;
      for (const Value result : code_[i].results)
        if (const auto read = last_reads.extract(result)) join(result, read.mapped(), i);
    }
  }

 private:
  bool is_link(const Instruction& instruction) const {
    if (!instruction.is_pure_alu() || width(instruction.op) != 1 || instruction.results.size() != 1) return false;
    if (result_channels(instruction.op, 0) != any_channel) return false;
    const Value result = instruction.results[0];
    return result != no_value && writes_[result] == 1 && uses_[result] == 1 && !is_joined_[result];
  }

  // The variable holds nothing from its last read to its next write. A chain that leads from one to the other can use
  // it.
  void join(Value variable, uint32_t read, uint32_t write) {
    std::vector<uint32_t> links;
    for (uint32_t at = read; at != write; at = last_reader_[code_[at].results[0]]) {
      if (at > write || !is_link(code_[at]) || last_reader_[code_[at].results[0]] <= at) return;
      is_joined_[code_[at].results[0]] = true;  // Or it has been looked at, which keeps the work linear.
      links.push_back(at);
    }
    for (const uint32_t at : links) {
      const Value link = std::exchange(code_[at].results[0], variable);
      for (Operand& source : code_[last_reader_[link]].sources)
        if (source.is_value() && source.id == link) source.id = variable;
    }
  }

  std::vector<Instruction>& code_;
  const std::vector<uint32_t> uses_;
  std::vector<uint32_t> writes_, last_reader_;
  std::vector<bool> is_joined_;
};

}  // namespace

void join_chains(Function& function) {
  ChainJoiner joiner(function);
  for (const Block& block : Flow(function.code).blocks)
    if (block.loop_depth > 0) joiner.join_in(block);
}

}  // namespace vliw5::compiler::backend
