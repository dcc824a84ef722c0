#include "sim/threads.hpp"

#include <cstdlib>

#include "support/errors.hpp"
#include "support/numbers.hpp"

namespace vliw5 {

int parse_threads(std::string_view text) { return static_cast<int>(parse_count(text, 0, most_threads)); }

int default_threads() {
  const char* text = std::getenv("VLIW5_THREADS");
  if (text == nullptr || *text == '\0') return 0;
  return in_context("VLIW5_THREADS", [text] { return parse_threads(text); });
}

}  // namespace vliw5
