#include "analysis/debug/expression.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <cmath>
#include <cstdlib>

#include "analysis/debug/names.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace vliw5::analysis {
namespace {

using Evaluator = Expression::Evaluator;

constexpr size_t longest_expression = 500;

// A long double holds every 64-bit integer exactly.
struct Number {
  long double value = 0;
  bool is_integer = true;
};

Cell only_cell(const Object& object, std::optional<Form> form = std::nullopt) {
  const std::vector<Cell> cells = cells_of(object, form);
  if (cells.size() != 1)
    throw InputError(fmt::format("{} is more than one number; choose one, as in {}{}", object.name, object.name,
                                 cells.empty() ? "" : cells[0].label));
  return cells[0];
}

Number number_of(const Object& object) {
  const Cell cell = only_cell(object);
  return {cell.number(object), cell.kind != DataType::Kind::real};
}

Object object_of(Number number) {
  constexpr uint32_t bytes = 8;
  if (!number.is_integer || !(std::abs(number.value) < 0x1p64L) || number.value < -0x1p63L)
    return object_of_bits(DataType::Kind::real, bytes, std::bit_cast<uint64_t>(static_cast<double>(number.value)));
  if (number.value >= 0)
    return object_of_bits(DataType::Kind::unsigned_integer, bytes, static_cast<uint64_t>(number.value));
  return object_of_bits(DataType::Kind::signed_integer, bytes, static_cast<int64_t>(number.value));
}

Object truth(bool holds) { return object_of({holds ? 1.0L : 0.0L}); }
bool is_true(const Object& object) { return number_of(object).value != 0; }

[[noreturn]] void refuse_real(std::string_view op) {
  throw InputError(fmt::format("{} takes integers; int(...) takes a register's bits as one", op));
}

// In two's complement, with as many bits as it takes.
Number apply_to_bits(std::string_view op, Number a, Number b) {
  constexpr int bits = 64;
  if (!a.is_integer || !b.is_integer) refuse_real(op);
  const auto left = static_cast<__int128>(a.value), right = static_cast<__int128>(b.value);
  if (op == "&") return {static_cast<long double>(left & right)};
  if (op == "|") return {static_cast<long double>(left | right)};
  if (op == "^") return {static_cast<long double>(left ^ right)};
  if (right < 0 || right >= bits) throw InputError(fmt::format("a shift is by 0 to {} bits", bits - 1));
  return {std::floor(std::ldexp(a.value, static_cast<int>(op == "<<" ? right : -right)))};
}

Object apply(std::string_view op, Number a, Number b) {
  if (op == "&" || op == "|" || op == "^" || op == "<<" || op == ">>") return object_of(apply_to_bits(op, a, b));
  const bool integers = a.is_integer && b.is_integer;
  if (op == "+") return object_of({a.value + b.value, integers});
  if (op == "-") return object_of({a.value - b.value, integers});
  if (op == "*") return object_of({a.value * b.value, integers});
  if (op == "/") return object_of({integers ? std::trunc(a.value / b.value) : a.value / b.value, integers});
  if (op == "%") return object_of({std::fmod(a.value, b.value), integers});
  const std::partial_ordering order = a.value <=> b.value;
  if (op == "!=") return truth(order != 0);
  return truth((op[0] == '<' && order < 0) || (op[0] == '>' && order > 0) || (op.back() == '=' && order == 0));
}

Evaluator binary(std::string_view op, const Evaluator& a, const Evaluator& b) {
  return [=](const Scope& scope, int lane) {
    if (op == "||") return truth(is_true(a(scope, lane)) || is_true(b(scope, lane)));
    if (op == "&&") return truth(is_true(a(scope, lane)) && is_true(b(scope, lane)));
    const Number left = number_of(a(scope, lane));
    return apply(op, left, number_of(b(scope, lane)));
  };
}

Evaluator complement(const Evaluator& operand) {
  return [=](const Scope& scope, int lane) {
    const Number number = number_of(operand(scope, lane));
    if (!number.is_integer) refuse_real("~");
    return object_of({-1 - number.value});
  };
}

// A form's name takes the same bits as another type.
Evaluator call(const std::string& function, const Evaluator& argument) {
  if (function == "isnan")
    return [=](const Scope& scope, int lane) { return truth(std::isnan(number_of(argument(scope, lane)).value)); };
  const auto form = std::ranges::find(form_names(), function);
  if (form == form_names().end())
    throw InputError(fmt::format("there is no function '{}', only isnan, {}", function, fmt::join(form_names(), ", ")));
  return [argument, as = static_cast<Form>(form - form_names().begin())](const Scope& scope, int lane) {
    const Object object = argument(scope, lane);
    const Cell cell = only_cell(object, as);
    return object_of_bits(cell.kind, cell.bytes, cell.bits(object));
  };
}

Object indexed(const Scope& scope, Object array, Number index) {
  if (!index.is_integer || !(std::abs(index.value) < 0x1p31L))
    throw InputError("an index must be an integer below 2147483648; int(...) takes a register's bits as one");
  const auto number = static_cast<int32_t>(index.value);
  const bool goes_back = number < 0 && array.type.kind != DataType::Kind::array;
  return element_of(pointed_at(scope, std::move(array), goes_back ? -number : 0), goes_back ? 0 : number);
}

class ExpressionParser {
 public:
  explicit ExpressionParser(std::string_view text) : rest_(text) {}

  std::vector<std::string> names;

  std::string_view rest() const { return rest_; }

  Evaluator parse(size_t level = 0) {
    static const std::vector<std::vector<std::string_view>> operators = {
        {"||"},       {"&&"},     {"|"},          {"^"}, {"&"}, {"==", "!="}, {"<=", ">=", "<", ">"},
        {"<<", ">>"}, {"+", "-"}, {"*", "/", "%"}};
    if (level == operators.size()) return unary();
    Evaluator left = parse(level + 1);
    while (true) {
      const auto op =
          std::ranges::find_if(operators[level], [&](std::string_view each) { return take_operator(each); });
      if (op == operators[level].end()) return left;
      left = binary(*op, left, parse(level + 1));
    }
  }

 private:
  bool take(std::string_view token) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  bool take_operator(std::string_view op) {
    const bool is_half = (op == "&" && trim(rest_).starts_with("&&")) || (op == "|" && trim(rest_).starts_with("||"));
    return !is_half && take(op);
  }

  [[noreturn]] void expected(std::string_view what) const {
    throw InputError(
        fmt::format("expected {} {}", what, rest_.empty() ? "at the end" : fmt::format("before '{}'", rest_)));
  }

  Evaluator closed_by(std::string_view bracket) {
    Evaluator inner = parse();
    if (!take(bracket)) expected(fmt::format("'{}'", bracket));
    return inner;
  }

  std::string name() {
    rest_ = trim(rest_);
    const auto in_name = [](unsigned char letter) { return std::isalnum(letter) || letter == '_' || letter > 127; };
    std::string word(rest_.begin(), std::ranges::find_if_not(rest_, in_name));
    if (word.empty()) expected("a name or a number");
    rest_.remove_prefix(word.size());
    return word;
  }

  bool starts_number() const {
    const std::string_view digits = rest_.substr(rest_.starts_with('.') ? 1 : 0);
    return !digits.empty() && std::isdigit(static_cast<unsigned char>(digits[0]));
  }

  Evaluator number() {
    const std::string digits(rest_);
    char* end = nullptr;
    const long double value = std::strtold(digits.c_str(), &end);
    const std::string_view taken = rest_.substr(0, end - digits.c_str());
    rest_.remove_prefix(taken.size());
    const bool is_integer = taken.find_first_of(to_lower(taken).starts_with("0x") ? ".pP" : ".eE") == taken.npos;
    const bool is_single = !is_integer && rest_.starts_with('f') && take("f");
    if (is_integer) rest_.remove_prefix(std::min(rest_.find_first_not_of("uUlL"), rest_.size()));
    return [=](const Scope&, int) { return object_of({is_single ? static_cast<float>(value) : value, is_integer}); };
  }

  Evaluator unary() {
    const auto zero = [](const Scope&, int) { return object_of({}); };
    if (take("-")) return binary("-", zero, unary());
    if (take("!")) return binary("==", zero, unary());
    if (take("~")) return complement(unary());
    if (take("*")) return index(unary(), zero);
    if (starts_number()) return number();
    if (take("(")) return suffixes(closed_by(")"));
    const std::string word = name();
    if (take("(")) return call(word, closed_by(")"));
    names.push_back(word);
    return suffixes([word](const Scope& scope, int lane) { return object_named(scope, word, lane); });
  }

  static Evaluator index(const Evaluator& array, const Evaluator& by, const std::string& text = "0]") {
    return [=](const Scope& scope, int lane) {
      Object element = indexed(scope, array(scope, lane), number_of(by(scope, lane)));
      element.name += '[' + text;
      return element;
    };
  }

  Evaluator suffixes(Evaluator object) {
    if (take("[")) {
      const std::string_view start = rest_;
      const Evaluator by = closed_by("]");
      return suffixes(index(object, by, std::string(start.data(), rest_.data())));
    }
    if (take("->"))
      object = index(object, [](const Scope&, int) { return object_of({}); });
    else if (!take("."))
      return object;
    return suffixes(
        [object, member = name()](const Scope& scope, int lane) { return member_of(object(scope, lane), member); });
  }

  std::string_view rest_;
};

}  // namespace

Expression::Expression(std::vector<std::string>& words) {
  const std::string all = fmt::format("{}", fmt::join(words, " "));
  if (all.size() > longest_expression)
    throw InputError(fmt::format("an expression has at most {} characters", longest_expression));
  ExpressionParser parser(all);
  evaluate_ = parser.parse();
  names_ = parser.names;
  text_ = trim(std::string_view(all).substr(0, all.size() - parser.rest().size()));
  words.clear();
  for (const std::string_view word : split(parser.rest(), " "))
    if (!word.empty()) words.emplace_back(word);
}

Object Expression::operator()(const Scope& scope, int lane) const {
  Object object = evaluate_(scope, lane);
  if (object.name.empty()) object.name = text_;
  return object;
}

bool Expression::holds(const Scope& scope, int lane) const { return is_true(evaluate_(scope, lane)); }

void Expression::check(const Scope& scope) const {
  for (const std::string& name : names_) object_named(scope, name, 0);
}

Object memory_of(const Scope& scope, const Expression& expression) {
  Scope in_memory = scope;
  in_memory.prefers_buffers = true;
  try {
    const Object object = pointed_at(in_memory, expression(in_memory, scope.at.chosen_lane()));
    if (!object.in_memory) throw InputError(expression.text() + " is not in memory; `print` shows it");
    if (!object.address) object.read(object.offset / isa::word_bytes);
    return object;
  } catch (const NoValue& missing) {
    throw InputError(fmt::format("{}: {}", expression.text(), missing.reason));
  }
}

}  // namespace vliw5::analysis
