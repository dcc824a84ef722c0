#include "frontend_spirv/source_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>
#include <utility>

#include "frontend_spirv/tools.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "support/tokens.hpp"

namespace vliw5::spirv {
namespace {

using Names = std::set<std::string>;

// What the text declares, anywhere.
struct Declared {
  Names functions, structures = {"void"}, structured_buffers, textures;
  bool has_doubles = false;
  bool marks_mul = true;  // Not if the file's own mul gives no number, or does not take two arguments.
};

bool is_name(const std::string& token) { return is_word(token) && !is_among(token, {"return", "else"}); }
bool precedes_statement(const std::string& token) { return is_among(token, {";", "{", "}", ")", ":", "else"}); }

// The first token of the name, member or element that ends at `last`.
size_t operand_start(Tokens& t, size_t last) {
  for (int depth = 0; last > Tokens::margin && t[last - 1] != ";"; --last) {
    depth += is_among(t[last], {")", "]"}) - is_among(t[last], {"(", "["});
    const bool continues =
        is_among(t[last], {".", "["}) || t[last - 1] == "." || (t[last] == "(" && is_name(t[last - 1]));
    if (depth == 0 && !continues) break;
  }
  return last;
}

// Takes the tokens out of the text.
std::string take(Tokens& t, size_t first, size_t end) {
  std::string text = std::exchange(t[first], "");
  for (size_t i = first + 1; i < end; ++i) text += std::exchange(t.before(i), "") + std::exchange(t[i], "");
  return text;
}

// The rules search for closing brackets, which would take quadratic time in a deep nest.
void check_nesting(Tokens& t) {
  constexpr size_t deepest = 256;
  std::string closers;
  for (size_t i = Tokens::margin; i < t.end(); ++i) {
    if (is_among(t[i], {"(", "[", "{"})) closers += t[i] == "(" ? ')' : t[i] == "[" ? ']' : '}';
    if (t[i].size() == 1 && closers.ends_with(t[i])) closers.pop_back();
    if (closers.size() > deepest) throw InputError(fmt::format("brackets nest more than {} deep", deepest));
  }
}

// Glslang evaluates the value of Store2, Store3 and Store4 again for each dword, after it has stored those before.
void store_through_a_temporary(Tokens& t, size_t method) {
  const size_t comma = t.find(method + 2, ",;"), close = t.find(comma, ");");
  const size_t first = t[comma] == "," && t[close + 1] == ";" ? operand_start(t, method - 2) : 0;
  if (first == 0 || !precedes_statement(t[first - 1])) return;
  t[comma] = fmt::format("; uint{} vliw5_value =", t[method].back());
  t[close] = fmt::format("; {}vliw5_address, vliw5_value)", take(t, first, method + 2));
  t[first] = "{ uint vliw5_address =";
  t.before(close + 2).insert(0, "}");
}

// Glslang reads only one element of a matrix at a time, so m._11_22 becomes a call on m._11 and m._22.
void read_elements_apart(Tokens& t, size_t swizzle) {
  const std::vector<std::string_view> elements = split(t[swizzle], "_");
  const auto is_element = [](std::string_view name) {
    return name.size() == 2U + name.starts_with('m') && name.find_first_not_of("m01234") == name.npos;
  };
  const bool is_assigned = t[swizzle + 1] == "=" && t[swizzle + 2] != "=";
  if (is_assigned || elements.size() < 3 || !std::all_of(elements.begin() + 1, elements.end(), is_element)) return;
  const std::string matrix = take(t, operand_start(t, swizzle - 2), swizzle);
  // Each element gets a copy, so a chain of these would double the text at each link.
  if (constexpr size_t longest = 1000; matrix.size() * elements.size() > longest)
    throw InputError(fmt::format("the matrix before .{} is too long an expression; give it a variable", t[swizzle]));
  t[swizzle] = fmt::format("vliw5_vector({0}_{1})", matrix,
                           fmt::join(elements.begin() + 1, elements.end(), ", " + matrix + '_'));
}

bool may_have_effects(Tokens& t, size_t first, size_t end, const Names& functions) {
  for (size_t i = first; i < end; ++i) {
    const bool compares = t[i + 1] == "=" || (is_among(t[i - 1], {"=", "!", "<", ">"}) && t[i - 2] != t[i - 1]);
    const bool calls_method = t[i] == "(" && t[i - 2] == "." && !t[i - 1].starts_with("Load");
    if (is_among(t[i] + t[i + 1], {"++", "--"}) || (t[i] == "=" && !compares)) return true;
    if (calls_method || functions.contains(t[i])) return true;
  }
  return false;
}

// Such as 0.1 or 1e-3 / 7.
bool is_real_literal(Tokens& t, size_t first, size_t end) {
  const auto is_variable = [](const std::string& token) { return is_word(token) && !is_number(token); };
  const std::string text = to_lower(t.joined(first, end));
  const bool is_real = text.find_first_of(".e") != text.npos && text.find('x') == text.npos;
  return is_real && std::ranges::none_of(t.between(first, end), is_variable);
}

// In x *= 0.5, glslang would first make an integer of 0.5 if x is one. So it becomes x = x * (0.5). Where side effects
// forbid that, the value gets a mark, which keeps a loop from being unrolled and a literal from staying a double.
void mend_update(Tokens& t, size_t sign, const Declared& declared) {
  const size_t first = operand_start(t, sign - 1), value = sign + 2;
  const size_t end = t.find(value, t[first - 1] == "?" ? ":" : ";,)]}");
  if (end == t.end()) return;
  if (may_have_effects(t, first, sign, declared.functions) || may_have_effects(t, value, end, declared.functions)) {
    const bool needs_precision = declared.has_doubles && is_real_literal(t, value, end);
    t.before(end).insert(0, fmt::format(") {} * {}", needs_precision ? "* 1.0L" : "", mark::update));
  } else {
    t.before(value) += fmt::format(" {} {} ", fmt::join(t.between(first, sign), ""), t[sign]);
    t.before(end).insert(0, ")");
    t[sign] = "";
  }
  t.before(value) += '(';
}

// Glslang gives the stride of Vulkan's layout, so the stride is asked for with a mark on the count.
void mark_stride(Tokens& t, size_t method) {
  const size_t comma = t.find(method + 2, ",;"), close = t.find(comma, ");");
  if (t[comma] != "," || t[close] != ")") return;
  t[method + 1] = "(vliw5_count, vliw5_unused), ";
  t[comma] = " = vliw5_count, ";
  t[close] = fmt::format(" = vliw5_count * {}", mark::stride);
}

bool is_scalar(std::string_view type) { return is_among(type, {"float", "half", "double", "int", "uint", "bool"}); }

bool is_matrix(std::string_view type) {
  const bool has_sizes = type.size() > 3 && type.end()[-2] == 'x' && is_number(type.substr(type.size() - 3));
  return type == "matrix" || (has_sizes && is_scalar(type.substr(0, type.size() - 3)));
}

void mend_call(Tokens& t, size_t name) {
  // If given only literals.
  const bool is_folded_wrongly = is_among(t[name], {"any", "all", "dot", "atan2", "fmod"}) || is_matrix(t[name]);
  if (t[name - 1] == "." && is_among(t[name], {"Store2", "Store3", "Store4"})) {
    store_through_a_temporary(t, name);
  } else if (t[name] == "InterlockedCompareStore") {
    t[name] = "InterlockedCompareExchange";
    t.before(t.find(name + 2, ");")) += ", vliw5_unused";
  } else if (is_folded_wrongly && t[name + 2] != ")") {
    const size_t end = t.find(name + 2, ",);");
    for (size_t i = name + 2; i < end; ++i)
      if (is_name(t[i]) && !is_number(t[i]) && t[i + 1] != "(") return;
    t.before(name + 2) += "vliw5_one * (";
    t.before(end) += ')';
  }
}

// The commas of matrix<float, 2, 3> would pass for those between arguments, so it becomes float2x3.
void shorten_templates(Tokens& t) {
  for (size_t i = Tokens::margin; i < t.end(); ++i) {
    const size_t close = i + (t[i] == "matrix" ? 7 : 5);
    if (!is_among(t[i], {"matrix", "vector"}) || close >= t.end() || t[i + 1] != "<" || t[close] != ">") continue;
    if (t[i + 2] == "dword") t[i + 2] = "uint";
    if (!is_scalar(t[i + 2]) || !is_number(t[i + 4]) || !is_number(t[close - 1])) continue;
    t[i] = t[i + 2] + t[i + 4] + (t[i] == "matrix" ? 'x' + t[i + 6] : "") + ' ';
    t.cut(i + 1, close + 1);
  }
}

bool has_two_arguments(Tokens& t, size_t name) {
  const size_t comma = t.find(name + 2, ",)");
  return t[comma] == "," && t[t.find(comma + 1, ",)")] == ")";
}

Declared declarations_of(Tokens& t) {
  Declared all;
  Names* resources = nullptr;  // Of the kind that is being declared.
  for (size_t i = Tokens::margin; i < t.end(); ++i) {
    if (t[i].starts_with(own_prefix)) throw InputError(fmt::format("names such as '{}' are reserved", t[i]));
    all.has_doubles |= t[i].find("double") != std::string::npos;
    if (t[i - 1] == "struct") all.structures.insert(t[i]);
    if (t[i].find("Texture") != std::string::npos) resources = &all.textures;
    if (t[i].ends_with("StructuredBuffer")) resources = &all.structured_buffers;
    if (is_among(t[i], {";", ")", "{"})) resources = nullptr;
    if (resources && is_among(t[i + 1], {",", ";", ":", ")"})) resources->insert(t[i]);
    if (!is_name(t[i]) || t[i + 1] != "(") continue;
    if (is_name(t[i - 1])) all.functions.insert(t[i]);
    if (t[i] == "mul") all.marks_mul &= has_two_arguments(t, i) && !all.structures.contains(t[i - 1]);
  }
  return all;
}

// In Shader Model 4 a loop's counter outlives its loop, and the next loop often starts it again.
void declare_counters_again(Tokens& t) {
  std::vector<std::map<std::string, std::string>> scopes(1);  // The type of each counter; empty for other variables.
  for (size_t i = Tokens::margin; i < t.end(); ++i) {
    if (t[i] == "{") scopes.emplace_back();
    if (t[i] == "}" && scopes.size() > 1) scopes.pop_back();
    if (is_name(t[i - 1]) && is_name(t[i])) scopes.back().emplace(t[i], t[i - 3] == "for" ? t[i - 1] + ' ' : "");
    if (t[i - 2] != "for" || t[i + 1] != "=") continue;
    const auto scope =
        std::find_if(scopes.rbegin(), scopes.rend(), [&](const auto& names) { return names.contains(t[i]); });
    if (scope != scopes.rend()) t.before(i) += scope->at(t[i]);
  }
}

// Glslang would take 0xFFFFFFFF for -1.
bool needs_unsigned(Tokens& t, size_t i) {
  if (!is_number(t[i]) || t[i - 1] == "." || t[i + 1] == "." || t[i - 1] + t[i] == "-2147483648") return false;
  char* suffix = nullptr;
  return std::strtoull(t[i].c_str(), &suffix, 0) > INT32_MAX && *suffix == '\0';
}

void mend_hlsl(Tokens& t, size_t i, const Declared& declared) {
  if (t[i] == "unsigned") t[i] = t[i + 1].starts_with("int") ? 'u' + std::exchange(t[i + 1], "") : "uint";
  if (needs_unsigned(t, i)) t[i] += 'u';
  if (t[i] == "VPOS" && t[i - 1] == ":") t[i] = "SV_Position";
  // The preprocessor has parted 1.xx into "1." and "xx".
  const bool is_swizzle =
      !t[i].empty() && (t[i].find_first_not_of('x') == t[i].npos || t[i].find_first_not_of('r') == t[i].npos);
  if (is_swizzle && t[i - 1] == "." && t.before(i - 1).empty() && is_number(t[i - 2])) t[i - 1] = " .";
  if (t[i - 1] == "." && t[i].starts_with('_')) read_elements_apart(t, i);
  if (t[i + 1] == "=" && is_among(t[i], {"+", "-", "*", "/", "%"})) mend_update(t, i, declared);
  if (t[i] == "const" && is_matrix(t[i + 1])) t[i] = "";  // Glslang would fold a * b as it does mul.
  const bool calls_mul = t[i] == "mul" && t[i + 1] == "(" && !is_name(t[i - 1]) && t[i - 1] != ".";
  if (calls_mul && declared.marks_mul) t[i] = "vliw5_marked_mul";
  const bool is_structured = declared.structured_buffers.contains(t[i - 2]) && !declared.textures.contains(t[i - 2]);
  if (t[i] == "GetDimensions" && t[i + 1] == "(" && is_structured) mark_stride(t, i);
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

// What the mended text calls, and what glslang lacks or has wrong.
std::string prelude(const Declared& declared) {
  std::string all = "static uint vliw5_unused, vliw5_count; static int vliw5_one = 1;\n";
  all += fmt::format("groupshared int {}, {}, {};\n", mark::mul, mark::update, mark::stride);
  all += fmt::format("#define vliw5_marked_mul(a, b) (mul(a, b) * {})\n", mark::mul);
  if (!declared.functions.contains("select")) all += "#define select(test, a, b) ((test) ? (a) : (b))\n";
  if (!declared.functions.contains("lit"))
    all += "float4 lit(float l, float h, float m) { return float4(1, max(l, 0), min(l, h) < 0 ? 0 : pow(h, m), 1); }\n";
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
  return declared.has_doubles ? all + extremes_of_doubles() : all;
}

bool is_position(const std::string& colon, const std::string& semantic) {
  return colon == ":" && is_among(to_lower(semantic), {"sv_position", "position"});
}

// Of the function that starts at `first`, whose parameters and body start at those brackets.
std::string_view stage_of(Tokens& t, size_t first, size_t open, size_t body, const Names& vertices) {
  for (const std::string& attribute : t.between(first, open)) {
    if (to_lower(attribute) == "numthreads") return "compute";
    if (to_lower(attribute) == "maxvertexcount") return "geometry";
    if (to_lower(attribute) == "domain") return "tessellation";
  }
  bool gives_position = vertices.contains(t[open - 2]) || is_position(t[body - 2], t[body - 1]);
  for (size_t i = open; i < body; ++i)
    gives_position |= t[i] == "out" && (vertices.contains(t[i + 1]) || is_position(t[i + 3], t[i + 4]));
  return gives_position ? "vertex" : "pixel";
}

// Reads the declarations at the top of the file, one by one.
Hlsl outline(Tokens& t) {
  Hlsl hlsl;
  Names untyped = {"ByteAddressBuffer", "RWByteAddressBuffer", "RasterizerOrderedByteAddressBuffer"};  // And typedefs.
  Names vertices;  // The structures that hold a position.
  for (size_t first = Tokens::margin, last = 0; first < t.end(); first = last + 1) {
    const size_t body = t.find(first, ";{"), open = t.find(first, "({;=");
    last = t[body] == "{" ? t.find(body + 1, "}") : body;
    const auto head = t.between(first, body), inside = t.between(body, last);
    const auto keyword =
        std::ranges::find_if(head, [](auto& word) { return is_among(word, {"cbuffer", "tbuffer", "struct"}); });
    if (is_among(t[first], {"technique", "technique10", "technique11"})) {
      t.cut(first, last + 1);
    } else if (keyword != head.end()) {
      const std::string& name = t[first + (keyword - head.begin()) + 1];
      if (std::ranges::count(inside, "packoffset") > 0) hlsl.dialect.placed_buffers.insert(name);
      if (std::ranges::adjacent_find(inside, is_position) != inside.end()) vertices.insert(name);
    } else if (t[open] == "(" && t[body] == "{") {
      hlsl.functions.push_back({t[open - 1], stage_of(t, first, open, body, vertices)});
    } else if (std::ranges::any_of(head, [&](auto& word) { return untyped.contains(word); })) {
      Names& declared = t[first] == "typedef" ? untyped : hlsl.dialect.untyped_buffers;
      for (size_t i = first; i < body; ++i)
        if (is_among(t[i + 1], {",", ";", ":", "["})) declared.insert(t[i]);
    }
  }
  return hlsl;
}

}  // namespace

Hlsl read_hlsl(std::string_view text, std::string_view build_options) {
  Tokens written(text);
  shorten_templates(written);
  Tokens tokens(written.joined());
  check_nesting(tokens);
  Hlsl hlsl = outline(tokens);
  const Declared declared = declarations_of(tokens);
  hlsl.dialect.marks_mul = declared.marks_mul;
  for (size_t i = Tokens::margin; i < tokens.end(); ++i) mend_hlsl(tokens, i, declared);
  declare_counters_again(tokens);
  const bool by_rows = std::ranges::count(split(build_options, " \t"), "-Zpr") > 0;
  hlsl.text =
      fmt::format("#line 1 \"vliw5\"\n{}{}#line 1 \"{}\"\n{}", by_rows ? "#pragma pack_matrix(row_major)\n" : "",
                  prelude(declared), glslang_main_file, tokens.joined());
  return hlsl;
}

std::string modern_glsl(std::string_view text) {
  static const std::map<std::string, std::string_view> old_variables = {
      {"gl_FragColor", "layout(location = 0) out vec4 {};"},
      {"gl_FragData", "layout(location = 0) out vec4 {}[8];"},
      {"gl_TexCoord", "in vec4 {}[8];"}};
  Tokens t(text, false);
  int version = 330;  // The oldest that SPIR-V has, but in OpenGL ES.
  bool is_es = false;
  Names declarations;
  for (size_t i = Tokens::margin; i < t.end(); ++i) {
    if (t[i] == "#" && t[i + 1] == "version") {
      const bool has_profile = is_among(t[i + 3], {"es", "core", "compatibility"});
      is_es = t[i + 3] == "es";
      version = std::max(std::atoi(t[i + 2].c_str()), is_es ? 310 : version);
      for (size_t word = 0; word < 3U + has_profile; ++word) t[i + word].clear();
    }
    if (const auto old = old_variables.find(t[i]); old != old_variables.end())
      declarations.insert(fmt::format(fmt::runtime(old->second), t[i].insert(0, own_prefix)));
    if (!is_es && is_among(t[i], {"local_size_x", "GL_ARB_gpu_shader5"})) version = std::max(version, 430);
    if (t[i] == "varying") t[i] = "in";
    for (const std::string_view stem : {"texture2DRect", "texture1D", "texture2D", "texture3D"})
      if (t[i].starts_with(stem) && t[i + 1] == "(") t[i].replace(0, stem.size(), "texture");
  }
  if (version == 430) version = 450;  // Glslang has more built-in functions there.
  return fmt::format("#version {}{}\n{}\n#line 1\n{}", version, is_es ? " es" : "", fmt::join(declarations, ""),
                     t.joined());
}

}  // namespace vliw5::spirv
