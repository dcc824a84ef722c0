#include "frontend_llvm/cuda/declarations.hpp"

#include <algorithm>
#include <initializer_list>
#include <set>

namespace vliw5::cuda {
namespace {

constexpr int deepest_class = 32;

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

std::string_view text_at(Tokens tokens, size_t i) { return i < tokens.size() ? tokens[i].text : ""; }

// The place of the bracket that closes the one at `open`, or of the last token.
size_t closing(Tokens tokens, size_t open) {
  int depth = 0;
  for (size_t i = open; i < tokens.size(); ++i) {
    depth += is_among(tokens[i].text, {"(", "[", "{"}) - is_among(tokens[i].text, {")", "]", "}"});
    if (depth == 0) return i;
  }
  return tokens.size() - 1;
}

// Reads the declaration that the tokens start with.
class Reader {
 public:
  explicit Reader(Tokens tokens, int depth = 0) : tokens_(tokens), depth_(depth) {
    while (at_ < tokens.size() && !ended_) read_token();
    result.tokens = tokens.first(at_);
    result.is_kernel = has({"__global__"});
    result.is_template = has({"template"});
    if (is_function_)
      result.serves_device = has({"__global__", "__device__", "constexpr"}) && !has({"static_assert"});
    else
      result.serves_device =
          has_body_ || (at_ > 2 && is_type_word(text_at(tokens, at_ - 3))) ||
          has({"__device__", "__constant__", "__shared__", "const", "constexpr", "typedef", "using"});
    result.is_used_unnamed = has({"operator"});
  }

  Declaration result;

 private:
  static bool is_type_word(std::string_view word) { return is_among(word, {"struct", "class", "union", "enum"}); }
  bool has(std::initializer_list<std::string_view> words) const {
    return std::ranges::any_of(words, [&](std::string_view word) { return words_.contains(word); });
  }

  void read_token() {
    const Token& token = tokens_[at_];
    if (is_among(token.text, {"(", "[", "{"})) return read_brackets();
    ended_ = token.text == ";";
    if (token.kind == Token::Kind::word && angles_ == 0 && (is_function_ || !in_value_)) read_word(token.text);
    if (is_function_) {
      in_value_ |= token.text == ":";
    } else {
      if (!in_value_) angles_ += (token.text == "<") - (token.text == ">" && angles_ > 0);
      if (angles_ == 0 && is_among(token.text, {"=", ","})) in_value_ = token.text == "=";
    }
    ++at_;
  }

  void read_word(std::string_view word) {
    words_.insert(word);
    is_function_ |= word == "operator";
    if (is_function_) return;
    const std::string_view next = text_at(tokens_, at_ + 1);
    const bool names_a_type = has({"struct", "class", "union"}) && is_among(next, {"<", "final"}) && !has({"typedef"});
    if (names_a_type || is_among(next, {";", ",", "=", "[", "{", ":", "__attribute__"})) result.names.push_back(word);
    last_word_ = word;
  }

  void read_brackets() {
    const size_t close = closing(tokens_, at_);
    const Tokens inside = tokens_.subspan(at_ + 1, std::max(close - at_, size_t{1}) - 1);
    const std::string_view bracket = tokens_[at_].text, before = text_at(tokens_, at_ - 1);
    at_ = close + 1;
    if (is_function_) {
      // A constructor may give its members values in braces.
      ended_ = bracket == "{" && (!in_value_ || is_among(before, {")", "}"}));
    } else if (angles_ == 0 && !in_value_) {
      if (bracket == "(") read_parentheses(inside);
      if (bracket == "{" && has({"struct", "class", "union", "enum"})) read_body(inside);
    }
  }

  void read_parentheses(Tokens inside) {
    if (is_among(last_word_, {"__attribute__", "__declspec", "alignas", "decltype", "asm"})) return;
    const bool is_pointer = text_at(inside, 0) == "*";
    if (is_pointer) last_word_ = text_at(inside, 1), in_value_ = true;
    const bool has_value = !inside.empty() && inside[0].kind == Token::Kind::number;
    is_function_ = !is_pointer && !has_value && !has({"typedef"});
    if (is_function_) result.names.clear();
    result.names.push_back(last_word_);
  }

  void read_body(Tokens body) {
    has_body_ = true;
    if (has({"enum"})) {
      for (size_t i = 0; i < body.size(); ++i)
        if (i == 0 || body[i - 1].text == ",") result.names.push_back(body[i].text);
      return;
    }
    while (!body.empty() && depth_ < deepest_class) {
      const bool is_label = is_among(body[0].text, {"public", "protected", "private", ":"});
      body = body.subspan(is_label || body[0].kind == Token::Kind::pragma ? 1 : read_member(body));
    }
  }

  size_t read_member(Tokens rest) {
    const Reader member(rest, depth_ + 1);
    const Declaration& found = member.result;
    if (member.is_function_ && !found.serves_device && !member.has({"virtual", "default", "delete"}))
      result.host_members.push_back(found.tokens);
    result.host_members.insert(result.host_members.end(), found.host_members.begin(), found.host_members.end());
    return found.tokens.size();
  }

  Tokens tokens_;
  int depth_;
  size_t at_ = 0;
  int angles_ = 0;
  std::set<std::string_view> words_;  // Those outside every kind of bracket.
  std::string_view last_word_;
  bool is_function_ = false, has_body_ = false, ended_ = false;
  bool in_value_ = false;  // After a variable's "=", or a constructor's ":".
};

// The length of `namespace name {` or `extern "C" {`, or 0.
size_t length_of_opening(Tokens tokens) {
  if (tokens[0].text == "extern") return text_at(tokens, 2) == "{" && tokens[1].text.starts_with('"') ? 3 : 0;
  if (text_at(tokens, tokens[0].text == "inline") != "namespace") return 0;
  const auto end = std::ranges::find_if(tokens, [](const Token& token) { return is_among(token.text, {"{", ";"}); });
  return end != tokens.end() && end->text == "{" ? end - tokens.begin() + 1 : 0;
}

}  // namespace

std::vector<Declaration> declarations_of(Tokens tokens) {
  std::vector<Declaration> all;
  std::vector<std::string> scopes = {""};
  std::set<std::string_view> namespaces;
  while (!tokens.empty()) {
    size_t length = 1;
    if (const size_t opening = length_of_opening(tokens)) {
      length = opening;
      scopes.push_back(scopes.back());
      for (const Token& token : tokens.first(opening)) {
        if (token.kind != Token::Kind::word || is_among(token.text, {"inline", "namespace", "extern"})) continue;
        namespaces.insert(token.text);
        scopes.back().append(token.text).append("::");
      }
    } else if (tokens[0].text == "}") {
      if (scopes.size() > 1) scopes.pop_back();
    } else if (tokens[0].kind != Token::Kind::pragma) {
      Declaration& found = all.emplace_back(Reader(tokens).result);
      length = found.tokens.size();
      found.scope = scopes.back();
      if (is_among("namespace", {tokens[0].text, text_at(tokens, 1)}))
        found.serves_device = found.is_used_unnamed = namespaces.contains(text_at(tokens, length - 2));
    }
    tokens = tokens.subspan(length);
  }
  return all;
}

}  // namespace vliw5::cuda
