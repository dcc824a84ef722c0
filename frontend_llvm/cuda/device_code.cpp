#include "frontend_llvm/cuda/device_code.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "frontend_llvm/cuda/declarations.hpp"

namespace vliw5::cuda {
namespace {

constexpr size_t longest_instance = 64;  // In tokens.

class Selection {
 public:
  explicit Selection(std::string_view text) : text_(text) {
    for (const Declaration& declaration : declarations_) {
      mark(declaration.tokens, false);
      if (!declaration.serves_device) continue;
      for (const std::string_view name : declaration.names) declared_[name].push_back(&declaration);
      if (declaration.is_used_unnamed) wanted_.push_back(&declaration);
    }
  }

  DeviceCode for_kernel(std::string_view kernel) {
    const std::vector<Token> asked = tokens_of(kernel);
    const Declaration* const chosen = asked.empty() ? nullptr : kernel_named(asked[0].text);
    DeviceCode code;
    for (const Declaration& declaration : declarations_) {
      if (!declaration.is_kernel || (chosen && declaration.names != chosen->names)) continue;
      wanted_.push_back(&declaration);
      if (declaration.is_template && !declaration.names.empty()) code.template_name = declaration.names[0];
    }
    if (chosen && chosen->is_template && asked.size() > 1)
      instantiate(*chosen, asked, "chosen.kernel");
    else
      instantiate_launched(chosen);
    keep_what_is_wanted();
    code.text = kept_text() + "\n#line 1 \"the kernel's name\"\n" + instances_;
    return code;
  }

 private:
  void mark(Tokens run, bool kept) { std::fill_n(is_kept_.begin() + (run.data() - tokens_.data()), run.size(), kept); }

  const Declaration* kernel_named(std::string_view name) const {
    const auto found = declared_.find(name);
    return found != declared_.end() && found->second[0]->is_kernel ? found->second[0] : nullptr;
  }

  void want(std::string_view name) {
    if (auto found = declared_.extract(name))
      wanted_.insert(wanted_.end(), found.mapped().begin(), found.mapped().end());
  }

  // Taking its address makes an instance. The translator knows the one that was asked for by its label.
  void instantiate(const Declaration& kernel, Tokens instance, std::string_view label) {
    instances_ += fmt::format("__device__ auto __instance{} asm(\"{}\") = &{}", instances_.size(), label, kernel.scope);
    for (size_t i = 0; i < instance.size(); ++i) {
      const bool touches = i == 0 || instance[i - 1].text.end() == instance[i].text.begin();
      instances_ += (touches ? "" : " ") + spelling(instance, i);
      in_instances_.push_back(instance[i].text);
    }
    instances_ += ";\n";
  }

  // Whether a template's argument means the same outside the host function that has it.
  bool stands_alone(const Token& token) const {
    static const std::set<std::string_view> keywords = {"bool",   "char",   "short",    "int",  "long", "float",
                                                        "double", "signed", "unsigned", "true", "false"};
    return token.kind != Token::Kind::word || keywords.contains(token.text) || declared_.contains(token.text);
  }

  // Those that host code launches, as in sum<float><<<...>>>.
  void instantiate_launched(const Declaration* only) {
    for (size_t start = 0; start + 1 < tokens_.size(); ++start) {
      const Declaration* const kernel = tokens_[start + 1].text == "<" ? kernel_named(tokens_[start].text) : nullptr;
      if (!kernel || (only && kernel != only)) continue;
      const Tokens rest = Tokens(tokens_).subspan(start, std::min(longest_instance, tokens_.size() - start));
      const auto launch = std::ranges::search_n(rest, 3, "<", {}, &Token::text);
      const Tokens instance(rest.begin(), launch.begin());
      if (!launch.empty() && instance.back().text == ">" && std::ranges::count(instance, ";", &Token::text) == 0 &&
          std::ranges::all_of(instance, [&](const Token& token) { return stands_alone(token); }))
        instantiate(*kernel, instance, fmt::format("launched.{}", start));
    }
  }

  void keep_what_is_wanted() {
    for (const std::string_view name : in_instances_) want(name);
    std::set<const Declaration*> kept;
    while (!wanted_.empty()) {
      const Declaration& declaration = *wanted_.back();
      wanted_.pop_back();
      if (!kept.insert(&declaration).second) continue;
      mark(declaration.tokens, true);
      for (const Tokens member : declaration.host_members) mark(member, false);
      for (const Token& token : declaration.tokens)
        if (token.kind == Token::Kind::word && is_kept_[&token - tokens_.data()]) want(token.text);
    }
  }

  // A long has 64 bits in CUDA on Linux, but clang gives it the size of a pointer.
  static std::string spelling(Tokens tokens, size_t i) {
    std::string text(tokens[i].text);
    const std::string_view before = i > 0 ? tokens[i - 1].text : "";
    const std::string_view after = i + 1 < tokens.size() ? tokens[i + 1].text : "";
    if (text == "long" && before != "long" && after != "long" && after != "double") return "long long";
    const size_t suffix = text.find_first_of("lL");
    const bool is_integer = tokens[i].kind == Token::Kind::number && text.find('.') == text.npos;
    if (is_integer && suffix != text.npos && suffix == text.find_last_of("lL")) text.insert(suffix, 1, text[suffix]);
    return text;
  }

  std::string kept_text() const {
    std::string text;
    const char* done = text_.data();
    for (size_t i = 0; i < tokens_.size(); ++i) {
      const std::string_view token = tokens_[i].text;
      text.append(done, token.data());
      text += is_kept_[i] ? spelling(tokens_, i) : std::string(std::ranges::count(token, '\n'), '\n');
      done = token.data() + token.size();
    }
    return text.append(done, text_.data() + text_.size());
  }

  std::string_view text_;
  const std::vector<Token> tokens_ = tokens_of(text_);
  const std::vector<Declaration> declarations_ = declarations_of(tokens_);
  std::vector<bool> is_kept_ = std::vector(tokens_.size(), true);
  std::map<std::string_view, std::vector<const Declaration*>> declared_;  // By name, until that is wanted.
  std::vector<const Declaration*> wanted_;
  std::string instances_;
  std::vector<std::string_view> in_instances_;
};

}  // namespace

DeviceCode device_code(std::string_view preprocessed, std::string_view kernel) {
  return Selection(preprocessed).for_kernel(kernel);
}

}  // namespace vliw5::cuda
