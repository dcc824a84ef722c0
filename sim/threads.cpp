#include "sim/threads.hpp"

#include "support/environment.hpp"
#include "support/errors.hpp"
#include "support/numbers.hpp"

namespace vliw5 {

int parse_threads(std::string_view text) { return static_cast<int>(parse_count(text, 0, most_threads)); }

int default_threads() {
  return in_context("VLIW5_THREADS", [] { return parse_threads(environment_variable("VLIW5_THREADS", "0")); });
}

}  // namespace vliw5
