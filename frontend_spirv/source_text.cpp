#include "frontend_spirv/source_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <map>
#include <set>
#include <utility>

#include "support/text.hpp"

namespace vliw5::spirv {
namespace {

struct Token {
  std::string_view space;  // What stands before it, comments too.
  std::string text;
};

bool is_digit(char c) { return std::isdigit(static_cast<unsigned char>(c)) != 0; }
bool is_in_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

// Words, strings and single characters. Empty tokens lie at both ends, so that a rule may look a little way past them.
class Tokens {
 public:
  static constexpr size_t margin = 4;

  explicit Tokens(std::string_view text) : all_(margin) {
    for (size_t start = 0, at = 0; start < text.size(); start = at) {
      const auto skip_past = [&](std::string_view closer, size_t from) {
        at = std::min(text.find(closer, from), text.size() - closer.size()) + closer.size();
      };
      while (at < text.size()) {
        if (text.substr(at).starts_with("//"))
          skip_past("\n", at);
        else if (text.substr(at).starts_with("/*"))
          skip_past("*/", at + 2);
        else if (std::isspace(static_cast<unsigned char>(text[at])))
          ++at;
        else
          break;
      }
      const size_t first = at;
      while (at < text.size() && is_in_word(text[at])) ++at;
      if (at == first && at < text.size() && text[at++] == '"') skip_past("\"", at);
      all_.push_back({text.substr(start, first - start), std::string(text.substr(first, at - first))});
    }
    all_.resize(all_.size() + margin);
  }

  size_t end() const { return all_.size() - margin; }
  std::string& operator[](size_t index) { return all_[index].text; }
  bool touches_previous(size_t index) const { return all_[index].space.empty(); }

  // The first of `wanted` from here on that is outside any bracket opened since, or end().
  size_t find(size_t from, std::string_view wanted) const {
    for (int depth = 0; from < end(); ++from) {
      const std::string& text = all_[from].text;
      if (text.size() != 1) continue;
      if (depth == 0 && wanted.find(text[0]) != wanted.npos) return from;
      depth += (text == "(" || text == "[" || text == "{") - (text == ")" || text == "]" || text == "}");
    }
    return end();
  }

  std::string joined() const {
    std::string text;
    for (const Token& token : all_) text.append(token.space).append(token.text);
    return text;
  }

 private:
  std::vector<Token> all_;
};

// Glslang evaluates the value of Store2, Store3 and Store4 again for each dword, after it has stored those before.
void store_through_a_temporary(Tokens& t, size_t method) {
  const size_t comma = t.find(method + 2, ",;"), close = t.find(comma, ");");
  const std::string& before = t[method - 3];
  const bool is_statement = before == ";" || before == "{" || before == "}" || before == ")" || before == "else";
  if (t[comma] != "," || t[close + 1] != ";" || !is_statement) return;
  const std::string call = t[method - 2] + '.' + t[method];
  t[comma] = fmt::format("; uint{} vliw5_value =", t[method].back());
  t[method - 2] = "{ uint vliw5_address =";
  t[method - 1] = t[method] = t[method + 1] = t[close] = "";
  t[close + 1] = fmt::format("; {}(vliw5_address, vliw5_value); }}", call);
}

void mend_hlsl(Tokens& t, size_t i) {
  if (t[i] == "unsigned") t[i] = t[i + 1].starts_with("int") ? 'u' + std::exchange(t[i + 1], "") : "uint";
  // The preprocessor has parted 1.xx into "1." and "xx".
  const bool is_swizzle =
      !t[i].empty() && (t[i].find_first_not_of('x') == t[i].npos || t[i].find_first_not_of('r') == t[i].npos);
  if (is_swizzle && t[i - 1] == "." && t.touches_previous(i - 1) && is_digit(t[i - 2][0])) t[i - 1] = " .";
  if (t[i - 1] == "." && t[i + 1] == "(" && (t[i] == "Store2" || t[i] == "Store3" || t[i] == "Store4"))
    store_through_a_temporary(t, i);
}

bool is_position(const std::string& semantic) {
  return to_lower(semantic) == "sv_position" || to_lower(semantic) == "position";
}

// Reads the declarations at the top of the file, one by one.
class HlslOutline {
 public:
  HlslOutline(Tokens& tokens, Hlsl& hlsl) : t_(tokens), hlsl_(hlsl) {
    for (size_t first = Tokens::margin; first < t_.end();) {
      const size_t head_end = t_.find(first, ";{");
      const size_t last = t_[head_end] == "{" ? t_.find(head_end + 1, "}") : head_end;
      declaration(first, head_end, last);
      first = last + 1;
    }
  }

 private:
  bool any(size_t first, size_t end, auto holds) {
    while (first < end && !holds(t_[first])) ++first;
    return first < end;
  }

  bool has(size_t first, size_t end, std::string_view word) {
    return any(first, end, [&](const std::string& text) { return text == word; });
  }

  void declaration(size_t first, size_t head_end, size_t last) {
    for (size_t i = first; i < head_end; ++i) {
      if (t_[i].ends_with("ByteAddressBuffer") && t_[head_end] == ";") hlsl_.dialect.untyped_buffers.insert(t_[i + 1]);
      if (t_[i] != "cbuffer" && t_[i] != "tbuffer" && t_[i] != "struct") continue;
      if (has(head_end, last, "packoffset")) hlsl_.dialect.placed_buffers.insert(t_[i + 1]);
      if (any(head_end, last, is_position)) vertex_types_.insert(t_[i + 1]);
      return;
    }
    const size_t open = t_.find(first, "({;=");
    if (t_[open] == "(" && t_[head_end] == "{") hlsl_.functions.push_back({t_[open - 1], stage(first, open, head_end)});
  }

  std::string_view stage(size_t first, size_t open, size_t body) {
    const auto has_attribute = [&](std::string_view name) {
      return any(first, open, [&](const std::string& text) { return to_lower(text) == name; });
    };
    if (has_attribute("numthreads")) return "compute";
    if (has_attribute("maxvertexcount")) return "geometry";
    if (has_attribute("domain")) return "tessellation";
    const auto is_vertex = [&](const std::string& text) { return is_position(text) || vertex_types_.contains(text); };
    bool gives_position = is_vertex(t_[open - 2]) || (t_[body - 2] == ":" && is_position(t_[body - 1]));
    for (size_t i = open; i < body; ++i)
      gives_position |=
          t_[i] == "out" && (vertex_types_.contains(t_[i + 1]) || (t_[i + 3] == ":" && is_position(t_[i + 4])));
    return gives_position ? "vertex" : "pixel";
  }

  Tokens& t_;
  Hlsl& hlsl_;
  std::set<std::string> vertex_types_;
};

}  // namespace

Hlsl read_hlsl(std::string_view text) {
  Hlsl hlsl;
  Tokens tokens(text);
  HlslOutline(tokens, hlsl);
  for (size_t i = Tokens::margin; i < tokens.end(); ++i) mend_hlsl(tokens, i);
  hlsl.text = tokens.joined();
  return hlsl;
}

std::string modern_glsl(std::string_view text) {
  constexpr int oldest_version = 330;
  static const std::map<std::string, std::string_view> old_variables = {
      {"gl_FragColor", "layout(location = 0) out vec4 {};"},
      {"gl_FragData", "layout(location = 0) out vec4 {}[8];"},
      {"gl_TexCoord", "in vec4 {}[8];"}};
  Tokens t(text);
  std::string version = fmt::format("#version {}", oldest_version);
  std::set<std::string> declarations;
  for (size_t i = Tokens::margin; i < t.end(); ++i) {
    if (t[i] == "#" && t[i + 1] == "version") {
      const bool has_profile = t[i + 3] == "es" || t[i + 3] == "core" || t[i + 3] == "compatibility";
      if (t[i + 3] == "es")
        version = fmt::format("#version {} es", t[i + 2] == "300" ? "310" : t[i + 2]);
      else if (std::atoi(t[i + 2].c_str()) > oldest_version)
        version = "#version " + t[i + 2];
      for (size_t word = 0; word < 3U + has_profile; ++word) t[i + word].clear();
    }
    if (const auto old = old_variables.find(t[i]); old != old_variables.end())
      declarations.insert(fmt::format(fmt::runtime(old->second), t[i].insert(0, old_built_in_prefix)));
    if (t[i] == "varying") t[i] = "in";
    for (const std::string_view stem : {"texture2DRect", "texture1D", "texture2D", "texture3D"})
      if (t[i].starts_with(stem) && t[i + 1] == "(") t[i].replace(0, stem.size(), "texture");
  }
  for (const std::string& declaration : declarations) version += '\n' + declaration;
  return fmt::format("{}\n#line 1\n{}", version, t.joined());
}

}  // namespace vliw5::spirv
