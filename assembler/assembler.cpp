#include "assembler/assembler.hpp"

#include "assembler/parser.hpp"
#include "isa/check.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace vliw5::assembler {

isa::Program assemble(std::string_view text, const isa::Target& target, std::string source_name) {
  if (text.size() > max_source_bytes)
    throw InputError({source_name}, "a listing may have at most " + std::to_string(max_source_bytes >> 20) + " MiB");
  const std::vector<std::string> lines = source_lines(text, source_name);
  const auto located = [&](uint32_t line, size_t column, const std::string& cause) {
    return InputError({source_name, static_cast<int>(line), static_cast<int>(column), line ? lines[line - 1] : ""},
                      cause);
  };
  uint32_t line = 0;
  try {
    Parser parser(target);
    for (const std::string& line_text : lines) parser.read_line(line_text, ++line);
    isa::Program program = parser.finish();
    isa::check(program, target);
    program.source_name = std::move(source_name);
    return program;
  } catch (const SyntaxError& error) {
    throw located(line, error.column, error.cause);
  } catch (const isa::CodeError& error) {
    throw located(error.line, 0, error.cause);
  }
}

}  // namespace vliw5::assembler
