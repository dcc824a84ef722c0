#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "isa/code.hpp"
#include "isa/operands.hpp"
#include "isa/program.hpp"
#include "sim/bind/word_flow.hpp"

namespace vliw5::bind {

using Word = WordFlow::Word;
using Words = std::array<Word, isa::channels>;

// The words that one thread holds while its code is followed, and where they came in and went out.
class TracedThread {
 public:
  // By GPR. Elements of scratch memory at stated addresses follow them, since compilers spill there.
  using Registers = std::map<int, Words>;
  static constexpr int first_scratch = isa::addressable_gprs;

  // It starts with an input in each register that the code names.
  explicit TracedThread(const isa::Code& code);

  Words input(const std::string& name, std::optional<uint32_t> constant = std::nullopt);
  // With no buffer, it is in the constant file.
  Words constant(std::optional<int> buffer, uint32_t number, bool indexed);
  void output(const std::string& name, const Words& words);
  // What is left in a register is not thereby read.
  void note_final_registers();

  Word read_register(int gpr, int channel, bool relative);
  void write_register(int gpr, int channel, bool relative, Word word);
  Words read_swizzled(int gpr, const isa::Swizzle& swizzle, bool relative);
  void write_swizzled(int gpr, const isa::Swizzle& swizzle, bool relative, const Words& words);
  Words read_scratch(int element);
  void write_scratch(int element, const isa::Swizzle& swizzle, const Words& words);
  Word pooled(std::initializer_list<Word> words);

  // Call it once, at the end.
  Usages usages();

  WordFlow flow;
  const Word lds = flow.add_pool();
  Registers registers;

 private:
  struct Site {
    std::string name;
    bool is_write = false;
    std::optional<uint32_t> constant;
    Words words{};
  };

  void own_operands(const isa::AluInstruction& instruction);
  void own(int first, int more = 0);
  uint64_t input_bit(const std::string& name);

  const Word scratch_ = flow.add_pool();
  bool indexes_scratch_ = false;
  std::vector<Site> sites_;
  std::vector<std::string> input_names_;  // By their bit.
  std::map<std::tuple<std::optional<int>, uint32_t, bool>, Words> constants_;
};

// Each moves the thread's words as one part of its code does.
void trace_alu_clause(TracedThread& thread, const isa::Code& code, uint32_t address, isa::Generation generation);
void trace_fetch(TracedThread& thread, const isa::FetchInstruction& fetch, const isa::Metadata& metadata);
void trace_export(TracedThread& thread, const isa::CfInstruction& cf, int step, const isa::Program& program);

}  // namespace vliw5::bind
