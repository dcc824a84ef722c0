#include "frontend_spirv/source_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <map>
#include <set>
#include <utility>

#include "frontend_spirv/tools.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace vliw5::spirv {
namespace {

struct Token {
  std::string space;  // What stands before it: comments too, and what is put in for no later rule to see.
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
      all_.push_back({std::string(text.substr(start, first - start)), std::string(text.substr(first, at - first))});
    }
    all_.resize(all_.size() + margin);
  }

  size_t end() const { return all_.size() - margin; }
  std::string& operator[](size_t index) { return all_[index].text; }
  std::string& before(size_t index) { return all_[index].space; }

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

  // The first token of the name, member or element that ends at `last`.
  size_t operand_start(size_t last) const {
    for (int depth = 0; last > margin; --last) {
      const std::string& text = all_[last].text;
      depth += (text == ")" || text == "]") - (text == "(" || text == "[");
      const bool continues =
          text == "." || text == "[" || all_[last - 1].text == "." || (text == "(" && is_name(last - 1));
      if (depth == 0 && !continues) break;
    }
    return last;
  }

  bool is_name(size_t index) const {
    const std::string& text = all_[index].text;
    return is_in_word(text[0]) && text != "return" && text != "else";
  }

  std::string joined() const {
    std::string text;
    for (const Token& token : all_) text.append(token.space).append(token.text);
    return text;
  }

 private:
  std::vector<Token> all_;
};

// The rules search for closing brackets, which would take quadratic time in a deep nest.
void check_nesting(Tokens& t) {
  constexpr size_t deepest = 256;
  std::string closers;
  for (size_t i = Tokens::margin; i < t.end(); ++i) {
    if (t[i] == "(" || t[i] == "[" || t[i] == "{") closers += t[i] == "(" ? ')' : t[i] == "[" ? ']' : '}';
    if (t[i].size() == 1 && closers.ends_with(t[i])) closers.pop_back();
    if (closers.size() > deepest) throw InputError(fmt::format("brackets nest more than {} deep", deepest));
  }
}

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

// Glslang reads only one element of a matrix at a time, so m._11_22 becomes a call on m._11 and m._22.
void read_elements_apart(Tokens& t, size_t swizzle) {
  const std::vector<std::string_view> elements = split(t[swizzle], "_");
  const auto is_element = [](std::string_view name) {
    return name.size() == 2U + name.starts_with('m') && is_digit(name.back()) && is_digit(name[name.size() - 2]);
  };
  const bool is_assigned = t[swizzle + 1] == "=" && t[swizzle + 2] != "=";
  if (is_assigned || elements.size() < 3 || !std::all_of(elements.begin() + 1, elements.end(), is_element)) return;
  std::string matrix;
  const size_t first = t.operand_start(swizzle - 2);
  for (size_t i = first; i < swizzle; ++i)
    matrix += (i == first ? "" : std::exchange(t.before(i), "")) + std::exchange(t[i], "");
  // Each element gets a copy, so a chain of these would double the text at each link.
  if (constexpr size_t longest = 1000; matrix.size() * elements.size() > longest)
    throw InputError(fmt::format("the matrix before .{} is too long an expression; give it a variable", t[swizzle]));
  t[swizzle] = fmt::format("vliw5_vector({0}_{1})", matrix,
                           fmt::join(elements.begin() + 1, elements.end(), ", " + matrix + '_'));
}

void mend_call(Tokens& t, size_t name) {
  const std::set<std::string_view> folded_wrongly = {"any", "all", "dot", "atan2", "fmod"};  // If given only literals.
  if (t[name - 1] == "." && (t[name] == "Store2" || t[name] == "Store3" || t[name] == "Store4")) {
    store_through_a_temporary(t, name);
  } else if (t[name] == "InterlockedCompareStore") {
    t[name] = "InterlockedCompareExchange";
    t.before(t.find(name + 2, ");")) += ", vliw5_unused";
  } else if (folded_wrongly.contains(t[name]) && t[name + 2] != ")") {
    const size_t end = t.find(name + 2, ",);");
    for (size_t i = name + 2; i < end; ++i)
      if (t.is_name(i) && !is_digit(t[i][0]) && t[i + 1] != "(") return;
    t.before(name + 2) += "vliw5_one * (";
    t.before(end) += ')';
  }
}

// In Shader Model 4 a loop's counter outlives its loop, and the next loop often starts it again.
void declare_counters_again(Tokens& t) {
  std::vector<std::map<std::string, std::string>> scopes(1);  // The type of each counter; empty for other variables.
  for (size_t i = Tokens::margin; i < t.end(); ++i) {
    if (t[i] == "{") scopes.emplace_back();
    if (t[i] == "}" && scopes.size() > 1) scopes.pop_back();
    if (t.is_name(i - 1) && t.is_name(i)) scopes.back().emplace(t[i], t[i - 3] == "for" ? t[i - 1] + ' ' : "");
    if (t[i - 2] != "for" || t[i + 1] != "=") continue;
    const auto scope =
        std::find_if(scopes.rbegin(), scopes.rend(), [&](const auto& names) { return names.contains(t[i]); });
    if (scope != scopes.rend()) t.before(i) += scope->at(t[i]);
  }
}

void mend_hlsl(Tokens& t, size_t i) {
  if (t[i] == "unsigned") t[i] = t[i + 1].starts_with("int") ? 'u' + std::exchange(t[i + 1], "") : "uint";
  if (t[i] == "VPOS" && t[i - 1] == ":") t[i] = "SV_Position";
  // The preprocessor has parted 1.xx into "1." and "xx".
  const bool is_swizzle =
      !t[i].empty() && (t[i].find_first_not_of('x') == t[i].npos || t[i].find_first_not_of('r') == t[i].npos);
  if (is_swizzle && t[i - 1] == "." && t.before(i - 1).empty() && is_digit(t[i - 2][0])) t[i - 1] = " .";
  if (t[i - 1] == "." && t[i].starts_with('_')) read_elements_apart(t, i);
  if (t[i + 1] == "(") mend_call(t, i);
}

// Glslang's min, max, clamp and saturate would take doubles as floats. Ours hide the first three, so they cover every
// pair of types.
std::string extremes_of_doubles() {
  constexpr std::string_view by_rank[] = {"int", "uint", "float", "double"};
  constexpr std::pair<std::string_view, std::string_view> widths[] = {
      {"", ""}, {"2", "2"}, {"3", "3"}, {"4", "4"}, {"2", ""}, {"3", ""}, {"4", ""}, {"", "2"}, {"", "3"}, {"", "4"}};
  std::string text;
  for (size_t pair = 0; pair < 16; ++pair) {
    const size_t a = pair / 4, b = pair % 4;
    for (const auto& [left, right] : widths)
      for (const auto& [name, sign] : {std::pair{"min", '<'}, {"max", '>'}})
        text += fmt::format(
            "{0}{1} vliw5_{2}({3}{4} a, {5}{6} b) {{ {0}{1} x = a, y = b; return {7}; }}\n", by_rank[std::max(a, b)],
            std::max(left, right), name, by_rank[a], left, by_rank[b], right,
            std::max(a, b) < 3 ? fmt::format("{}(x, y)", name) : fmt::format("x {} y || y != y ? x : y", sign));
  }
  for (const std::string_view width : {"", "2", "3", "4"})
    text += fmt::format("double{0} saturate(double{0} x) {{ return vliw5_min(vliw5_max(x, 0), 1); }}\n", width);
  return text + "#define min vliw5_min\n#define max vliw5_max\n#define clamp(x, low, high) min(max(x, low), high)\n";
}

// What the mended text calls, and overloads that glslang lacks.
std::string prelude(std::string_view text) {
  std::string all = "static uint vliw5_unused; static int vliw5_one = 1;\n";
  for (const std::string_view width : {"", "2", "3", "4"})
    all += fmt::format(
        "int{0} sign(uint{0} x) {{ return x != 0; }} int{0} sign(double{0} x) {{ return (int{0})(x > 0) - (int{0})(x < "
        "0); }}\n",
        width);
  for (const std::string_view type : {"bool", "int", "uint", "float", "double"})
    all += fmt::format(
        "{0}2 vliw5_vector({0} x, {0} y) {{ return {0}2(x, y); }}"
        "{0}3 vliw5_vector({0} x, {0} y, {0} z) {{ return {0}3(x, y, z); }}"
        "{0}4 vliw5_vector({0} x, {0} y, {0} z, {0} w) {{ return {0}4(x, y, z, w); }}\n",
        type);
  return text.find("double") != text.npos ? all + extremes_of_doubles() : all;
}

bool is_position(const std::string& semantic) {
  return to_lower(semantic) == "sv_position" || to_lower(semantic) == "position";
}

// Reads the declarations at the top of the file, one by one.
class HlslOutline {
 public:
  HlslOutline(Tokens& tokens, Hlsl& hlsl) : t_(tokens), hlsl_(hlsl) {}

  void read() {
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

Hlsl read_hlsl(std::string_view text, std::string_view build_options) {
  Hlsl hlsl;
  Tokens tokens(text);
  check_nesting(tokens);
  HlslOutline(tokens, hlsl).read();
  for (size_t i = Tokens::margin; i < tokens.end(); ++i) mend_hlsl(tokens, i);
  declare_counters_again(tokens);
  const bool by_rows = std::ranges::count(split(build_options, " \t"), "-Zpr") > 0;
  hlsl.text =
      fmt::format("#line 1 \"vliw5\"\n{}{}#line 1 \"{}\"\n{}", by_rows ? "#pragma pack_matrix(row_major)\n" : "",
                  prelude(text), glslang_main_file, tokens.joined());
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
        version = "#version " + (t[i + 2] == "430" ? "450" : t[i + 2]);  // Glslang has more built-in functions there.
      for (size_t word = 0; word < 3U + has_profile; ++word) t[i + word].clear();
    }
    if (const auto old = old_variables.find(t[i]); old != old_variables.end())
      declarations.insert(fmt::format(fmt::runtime(old->second), t[i].insert(0, own_prefix)));
    if (t[i] == "varying") t[i] = "in";
    for (const std::string_view stem : {"texture2DRect", "texture1D", "texture2D", "texture3D"})
      if (t[i].starts_with(stem) && t[i + 1] == "(") t[i].replace(0, stem.size(), "texture");
  }
  for (const std::string& declaration : declarations) version += '\n' + declaration;
  return fmt::format("{}\n#line 1\n{}", version, t.joined());
}

}  // namespace vliw5::spirv
