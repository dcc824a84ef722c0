#include "frontend_il/warnings.hpp"

#include <fmt/core.h>

namespace vliw5::il {

constexpr size_t most_messages = 10;

std::vector<std::string> Warnings::messages(const std::string& source_name) const {
  std::vector<std::string> texts;
  for (const auto& [line, cause] : by_line_) {
    const size_t left = by_line_.size() - texts.size();
    const bool counts_rest = texts.size() == most_messages && left > 1;
    texts.push_back(describe({source_name, line},
                             "warning: " + (counts_rest ? fmt::format("{} more from this line on", left) : cause)));
    if (counts_rest) break;
  }
  return texts;
}

}  // namespace vliw5::il
