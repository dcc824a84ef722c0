// The types that host code uses are not known, so a file is read by its punctuation alone.
#include "frontend_llvm/cuda/device_code.hpp"

#include <fmt/core.h>

#include <map>
#include <set>
#include <utility>

#include "support/text.hpp"
#include "support/tokens.hpp"

namespace vliw5::cuda {
namespace {

constexpr int deepest_class = 32;
constexpr size_t longest_instance = 64;  // In tokens.

class Declaration {
 public:
  // Reads one from `start` on, and cuts out of a class the functions that only the host can call.
  Declaration(Tokens& tokens, size_t start, size_t limit, int depth = 0)
      : first(start), end(start), t_(tokens), depth_(depth) {
    while (end < limit && !ended_) is_among(t_[end], {"(", "[", "{"}) ? read_brackets() : read_token(t_[end]);
  }

  bool has(std::initializer_list<const char*> words) const {
    return std::ranges::any_of(words, [&](const char* word) { return words_.contains(word); });
  }

  bool could_serve_device() const {
    if (is_function_) return has({"__global__", "__device__", "constexpr"}) && !has({"static_assert"});
    return has_body_ || is_among(t_[end - 3], {"struct", "class", "union", "enum"}) ||
           has({"__device__", "__constant__", "__shared__", "const", "constexpr", "typedef", "using"});
  }

  size_t first, end;               // Of its tokens.
  std::string scope;               // Such as "outer::inner::".
  std::vector<std::string> names;  // That it declares. There may be more than that.
  bool is_wanted = false;

 private:
  void read_token(const std::string& token) {
    ended_ = token == ";";
    if (is_word(token) && !is_number(token) && angles_ == 0 && (is_function_ || !in_value_)) read_word(token);
    if (is_function_) {
      in_value_ |= token == ":";
    } else {
      if (!in_value_) angles_ += (token == "<") - (token == ">" && angles_ > 0);
      if (angles_ == 0 && is_among(token, {"=", ","})) in_value_ = token == "=";
    }
    ++end;
  }

  void read_word(const std::string& word) {
    words_.insert(word);
    is_function_ |= word == "operator";
    if (is_function_) return;
    const std::string& next = t_[end + 1];
    const bool names_a_type = has({"struct", "class", "union"}) && is_among(next, {"<", "final"}) && !has({"typedef"});
    if (names_a_type || is_among(next, {";", ",", "=", "[", "{", ":", "__attribute__"})) names.push_back(word);
    last_word_ = word;
  }

  void read_brackets() {
    const size_t open = end, close = t_.find(open + 1, ")]}");
    end = std::min(close + 1, t_.end());
    if (is_function_) {
      // A constructor may give its members values in braces.
      ended_ = t_[open] == "{" && (!in_value_ || is_among(t_[open - 1], {")", "}"}));
    } else if (angles_ == 0 && !in_value_) {
      if (t_[open] == "(") read_parentheses(open + 1);
      if (t_[open] == "{" && has({"struct", "class", "union", "enum"})) read_body(open + 1, close);
    }
  }

  void read_parentheses(size_t inside) {
    if (is_among(last_word_, {"__attribute__", "__declspec", "alignas", "decltype", "asm"})) return;
    const bool is_pointer = t_[inside] == "*";
    if (is_pointer) last_word_ = t_[inside + 1], in_value_ = true;
    is_function_ = !is_pointer && !is_number(t_[inside]) && !has({"typedef"});
    if (is_function_) names.clear();
    names.push_back(last_word_);
  }

  void read_body(size_t at, size_t close) {
    has_body_ = true;
    for (; at < close && has({"enum"}); ++at)
      if (is_among(t_[at - 1], {"{", ","})) names.push_back(t_[at]);
    while (at < close && depth_ < deepest_class) {
      while (is_among(t_[at], {"public", "protected", "private", ":"}) || t_[at].starts_with('#')) ++at;
      const Declaration member(t_, at, close, depth_ + 1);
      if (member.is_function_ && !member.could_serve_device() && !member.has({"virtual", "default", "delete"}))
        t_.cut(member.first, member.end);
      at = member.end;
    }
  }

  Tokens& t_;
  int depth_, angles_ = 0;
  std::set<std::string> words_;  // Those outside every kind of bracket.
  std::string last_word_;
  bool is_function_ = false, has_body_ = false, ended_ = false;
  bool in_value_ = false;  // After a variable's "=", or a constructor's ":".
};

// Those inside namespaces too. Some are wanted from the start, since code uses them without their names.
std::vector<Declaration> declarations_of(Tokens& t) {
  std::vector<Declaration> all;
  std::vector<std::string> scopes = {""};
  std::set<std::string> namespaces;
  for (size_t at = Tokens::margin; at < t.end(); ++at) {
    const bool has_namespace = t[at] == "namespace" || t[at + 1] == "namespace";
    const bool may_open = t[at + (t[at] == "inline")] == "namespace" || (t[at] == "extern" && t[at + 2] == "{");
    if (const size_t brace = may_open ? t.find(at, "{;") : 0; t[brace] == "{") {
      for (scopes.push_back(scopes.back()); at < brace; ++at)
        if (is_word(t[at]) && !is_among(t[at], {"inline", "namespace", "extern"}))
          scopes.back() += *namespaces.insert(t[at]).first + "::";
    } else if (t[at] == "}") {
      if (scopes.size() > 1) scopes.pop_back();
    } else if (!t[at].starts_with('#')) {
      Declaration& found = all.emplace_back(t, at, t.end());
      found.scope = scopes.back();
      found.is_wanted = found.has({"operator"}) && found.could_serve_device();
      if (has_namespace) found.names.clear(), found.is_wanted = namespaces.contains(t[found.end - 2]);
      at = found.end - 1;
    }
  }
  return all;
}

// A long has 64 bits in CUDA on Linux, but clang gives it the size of a pointer.
std::string with_wide_longs(Tokens t) {
  for (size_t i = Tokens::margin; i < t.end(); ++i) {
    if (t[i] == "long" && t[i - 1] != "long" && !is_among(t[i + 1], {"long", "double"})) t.before(i) += "long ";
    const size_t suffix = is_number(t[i]) && t[i - 1] != "." ? t[i].find_first_of("lL") : t[i].npos;
    if (suffix != t[i].npos && suffix == t[i].find_last_of("lL")) t[i].insert(suffix, 1, t[i][suffix]);
  }
  return t.joined();
}

class Selection {
 public:
  explicit Selection(std::string_view text) : whole_(text) {
    for (Declaration& declaration : declarations_)
      if (declaration.could_serve_device())
        for (const std::string& name : declaration.names)
          if (is_word(name)) declared_[name].push_back(&declaration);
  }

  DeviceCode for_kernel(Tokens asked) {
    const Declaration* const chosen = kernel_named(asked[Tokens::margin]);
    DeviceCode code;
    for (Declaration& kernel : declarations_) {
      if (!kernel.has({"__global__"}) || (chosen && kernel.names != chosen->names)) continue;
      kernel.is_wanted = true;
      if (kernel.has({"template"}) && !kernel.names.empty()) code.template_name = kernel.names[0];
    }
    if (chosen && chosen->has({"template"}) && asked.end() > Tokens::margin + 1)
      instantiate(*chosen, asked, Tokens::margin, asked.end(), "chosen.kernel");
    else
      instantiate_launched(chosen);
    cut_what_is_not_wanted();
    code.text = with_wide_longs(Tokens(kept_.joined() + "\n#line 1 \"the kernel's name\"\n" + instances_));
    return code;
  }

 private:
  const Declaration* kernel_named(const std::string& name) const {
    const auto found = declared_.find(name);
    return found != declared_.end() && found->second[0]->has({"__global__"}) ? found->second[0] : nullptr;
  }

  // Taking its address makes an instance. The translator knows the one that was asked for by its label.
  void instantiate(const Declaration& kernel, Tokens& t, size_t first, size_t end, std::string_view label) {
    instances_ += fmt::format("__device__ auto __instance{} asm(\"{}\") = &{}{};\n", instances_.size(), label,
                              kernel.scope, t[first] + t.joined(first + 1, end));
    used_.push_back(t.between(first, end));
  }

  // Those that host code launches, as in sum<float><<<...>>>, if their arguments mean the same outside that code.
  void instantiate_launched(const Declaration* only) {
    const auto stands_alone = [&](const std::string& token) {
      return (!is_word(token) && token != ";") || is_number(token) || declared_.contains(token) ||
             is_among(token, {"bool", "char", "short", "int", "long", "signed", "unsigned"}) ||
             is_among(token, {"float", "double", "true", "false"});
    };
    for (size_t first = Tokens::margin; first < whole_.end(); ++first) {
      const Declaration* const kernel = whole_[first + 1] == "<" ? kernel_named(whole_[first]) : nullptr;
      if (!kernel || (only && kernel != only)) continue;
      const auto rest = whole_.between(first, std::min(first + longest_instance, whole_.end()));
      const std::span instance(rest.begin(), std::ranges::search_n(rest, 3, "<").begin());
      if (instance.size() < rest.size() && instance.back() == ">" && std::ranges::all_of(instance, stands_alone))
        instantiate(*kernel, whole_, first, first + instance.size(), fmt::format("launched.{}", first));
    }
  }

  void cut_what_is_not_wanted() {
    for (const Declaration& declaration : declarations_)
      if (declaration.is_wanted) used_.push_back(kept_.between(declaration.first, declaration.end));
    while (!used_.empty()) {
      const std::span<std::string> tokens = used_.back();
      used_.pop_back();
      for (const std::string& token : tokens)
        for (Declaration* named : std::exchange(declared_[token], {}))
          if (!std::exchange(named->is_wanted, true)) used_.push_back(kept_.between(named->first, named->end));
    }
    for (const Declaration& declaration : declarations_)
      if (!declaration.is_wanted) kept_.cut(declaration.first, declaration.end);
  }

  Tokens whole_, kept_ = whole_;
  std::vector<Declaration> declarations_ = declarations_of(kept_);
  std::map<std::string, std::vector<Declaration*>> declared_;  // By name, until that is used.
  std::vector<std::span<std::string>> used_;                   // Code whose names are yet to be followed.
  std::string instances_;
};

}  // namespace

DeviceCode device_code(std::string_view preprocessed, std::string_view kernel) {
  return Selection(preprocessed).for_kernel(Tokens(kernel));
}

}  // namespace vliw5::cuda
