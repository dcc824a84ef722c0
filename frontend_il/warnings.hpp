#pragma once

#include <map>
#include <string>
#include <vector>

#include "frontend_il/ast.hpp"

namespace vliw5::il {

// What compiles, but is probably a mistake. A line keeps its first warning, however often a macro or function repeats
// it.
class Warnings {
 public:
  void add(int line, std::string cause) { by_line_.try_emplace(line, std::move(cause)); }

  // The first few, as "k.il:5: warning: ...", and then a count of the rest.
  std::vector<std::string> messages(const std::string& source_name) const;

 private:
  std::map<int, std::string> by_line_;
};

// Of a float literal that is read as a double, and of a mask that asks one double operation for two results.
void warn_of_doubles(const Module& module, Warnings& warnings);

}  // namespace vliw5::il
