#pragma once

#include "analysis/debug/object.hpp"

namespace vliw5::analysis {

// A name with its members and indices, or C's arithmetic, bit operations, comparisons and logic on those.
class Expression {
 public:
  // Takes as many of the words as belong to it. Throws InputError.
  explicit Expression(std::vector<std::string>& words);

  const std::string& text() const { return text_; }
  // The object reads through the scope, which must outlive it. Throws InputError and NoValue.
  Object operator()(const Scope& scope, int lane) const;
  bool holds(const Scope& scope, int lane) const;
  // Throws InputError for a name that means nothing anywhere in the kernel.
  void check(const Scope& scope) const;

  using Evaluator = std::function<Object(const Scope&, int lane)>;

 private:
  std::string text_;
  Evaluator evaluate_;
  std::vector<std::string> names_;
};

// What the expression points at or names in memory, for the thread that the user follows. Throws InputError.
Object memory_of(const Scope& scope, const Expression& expression);

}  // namespace vliw5::analysis
