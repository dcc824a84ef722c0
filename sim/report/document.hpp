#pragma once

#include <string>
#include <utility>
#include <vector>

#include "support/json.hpp"
#include "support/record.hpp"

namespace vliw5::report {

// One answer in two forms: values and named tables for programs, and text for people.
struct Document {
  Record values;
  std::vector<std::pair<std::string, Table>> tables;
  std::string text;

  std::string json() const { return to_json(tables, values); }
};

}  // namespace vliw5::report
