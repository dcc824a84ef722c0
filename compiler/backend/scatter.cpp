#include <algorithm>

#include "compiler/backend/backend.hpp"
#include "compiler/backend/liveness.hpp"

namespace vliw5::compiler::backend {

using namespace ir;

bool scatter_fetches(Function& function, int percent) {
  const std::vector<bool> long_lived = long_lived_values(function);
  const auto is_long_lived = [&](Value id) { return id != no_value && long_lived[id]; };
  std::vector<uint32_t> fetches;
  for (uint32_t i = 0; i < function.code.size(); ++i) {
    const Instruction& instruction = function.code[i];
    if (instruction.kind == Kind::fetch &&
        std::ranges::count_if(instruction.results, is_long_lived) == isa::channels - 1)
      fetches.push_back(i);
  }
  Insertions copies;
  int seen = 0, taken = 0;
  for (const uint32_t i : fetches) {
    if (100 * taken >= percent * ++seen) continue;
    ++taken;
    std::vector<Value>& results = function.code[i].results;
    // One may stay where it lands.
    for (auto result = std::ranges::find_if(results, is_long_lived) + 1; result != results.end(); ++result) {
      if (!is_long_lived(*result)) continue;
      const Value fetched = function.new_value(function.hints[*result]);
      copies[i + 1].push_back(copy(std::exchange(*result, fetched), value(fetched), function.code[i].line));
    }
  }
  insert(function.code, copies);
  return !copies.empty();
}

}  // namespace vliw5::compiler::backend
