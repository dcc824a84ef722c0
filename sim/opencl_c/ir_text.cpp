#include "sim/opencl_c/ir_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "support/text.hpp"

namespace vliw5::opencl_c {
namespace {

bool take(std::string_view& text, std::string_view word) {
  if (!text.starts_with(word)) return false;
  text.remove_prefix(word.size());
  return true;
}

Instruction read_instruction(std::string_view line) {
  Instruction instruction{line};
  std::string_view rest = trim(line);
  if (rest.starts_with('%')) {
    instruction.result = first_word(rest);
    rest = after(rest, " = ");
  }
  take(rest, "tail ");
  instruction.opcode = first_word(rest);
  instruction.operands = after(rest, " ");
  instruction.is_volatile = take(instruction.operands, "volatile ");
  return instruction;
}

}  // namespace

std::vector<std::string_view> items(std::string_view text) {
  std::vector<std::string_view> all;
  size_t start = 0;
  int depth = 0;
  bool quoted = false;
  for (size_t i = 0; i <= text.size() && depth >= 0; ++i) {
    const char letter = i < text.size() ? text[i] : ')';
    quoted ^= letter == '"';
    if (quoted) continue;
    depth += std::ranges::count("([{<", letter) - std::ranges::count(")]}>", letter);
    if (depth > 0 || (depth == 0 && letter != ',')) continue;
    if (const std::string_view item = trim(text.substr(start, i - start)); !item.empty()) all.push_back(item);
    start = i + 1;
  }
  return all;
}

std::string_view after(std::string_view text, std::string_view mark) {
  const size_t at = text.find(mark);
  return at == text.npos ? "" : text.substr(at + mark.size());
}

std::string_view first_word(std::string_view text) { return text.substr(0, text.find_first_of(" ,*()]>")); }

uint64_t leading_number(std::string_view text) {
  uint64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

bool defines_kernel(std::string_view line) {
  return line.starts_with("define ") && line.find(" amdgpu_kernel ") != line.npos;
}

std::string only_kernel(std::string_view ir, size_t number) {
  std::string kept;
  size_t kernels = 0;
  bool dropping = false;
  for (const std::string_view line : split(ir, "\n")) {
    if (defines_kernel(line) && kernels++ != number) {
      const std::string call = fmt::format("@{}(", first_word(after(line, "@")));
      dropping = ir.find(call) == ir.rfind(call);
    }
    if (!dropping) kept.append(line) += '\n';
    if (line == "}") dropping = false;
  }
  return kept;
}

void Replacement::add(std::string_view statement) { text_ += fmt::format("  {}\n", statement); }

void Replacement::add(std::string_view result, std::string_view expression) {
  add(fmt::format("{} = {}", result, expression));
}

std::string Replacement::value(std::string_view expression) {
  std::string name = fmt::format("{}.{}", prefix_, values_++);
  add(name, expression);
  return name;
}

std::string rewrite(std::string_view ir, std::string_view name,
                    const std::function<void(const Instruction&, std::string_view body, Replacement&)>& mend) {
  std::string mended;
  std::string_view body;
  for (const std::string_view line : split(ir, "\n")) {
    const size_t at = line.data() - ir.data();
    if (line.starts_with("define ")) body = ir.substr(at, ir.find("\n}", at) - at);
    if (line.starts_with("  ")) {
      Replacement replacement(fmt::format("%{}.{}", name, at));
      mend(read_instruction(line), body, replacement);
      mended += replacement.text();
      if (!replacement.text().empty()) continue;
    }
    mended.append(line) += '\n';
  }
  return mended;
}

}  // namespace vliw5::opencl_c
