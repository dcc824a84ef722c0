#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// LLVM IR as clang prints it: one instruction a line. It is read as text so that LLVM need not be there to build this.
namespace vliw5::opencl_c {

// The parts between the commas of a list, up to its end or to a bracket that closes it.
std::vector<std::string_view> items(std::string_view text);
// Empty if the mark is not there.
std::string_view after(std::string_view text, std::string_view mark);
std::string_view first_word(std::string_view text);
uint64_t leading_number(std::string_view text);

bool defines_kernel(std::string_view line);
// The module with only its kernel of this number, and any others that are called.
std::string only_kernel(std::string_view ir, size_t number);

// A line such as "  %7 = load volatile i32, ptr %6, align 4", without "volatile" and "tail".
struct Instruction {
  std::string_view line, result, opcode, operands;
  bool is_volatile = false;
};

// The lines that take one instruction's place.
class Replacement {
 public:
  explicit Replacement(std::string prefix) : prefix_(std::move(prefix)) {}

  void add(std::string_view statement);
  void add(std::string_view result, std::string_view expression);
  // Gives the expression a new name, and returns that.
  std::string value(std::string_view expression);
  const std::string& text() const { return text_; }

 private:
  std::string prefix_, text_;
  int values_ = 0;
};

// Calls `mend` for each instruction, with the body of its function. An instruction stays if nothing replaces it.
// `name` sets this pass's values apart from those of the others.
std::string rewrite(std::string_view ir, std::string_view name,
                    const std::function<void(const Instruction&, std::string_view body, Replacement&)>& mend);

}  // namespace vliw5::opencl_c
