#include "frontend_il/parse/declarations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "frontend_il/parse/operands.hpp"
#include "isa/check.hpp"
#include "isa/target.hpp"
#include "support/text.hpp"

namespace vliw5::il {
namespace {

constexpr uint32_t max_constant_buffer = 14;
constexpr uint32_t max_share_bytes = 65536;

using isa::max_group_threads;
using Layout = Buffer::Layout;

struct Declaring {
  Scanner& in;
  Declarations& declared;
  Literals& literals;
  Place place;
};

Operand expect_register(Scanner& in, RegisterKind kind, std::string_view example) {
  Operand operand = parse_register(in);
  if (operand.kind != kind || !operand.index.empty())
    in.fail(operand.place, fmt::format("expected a register such as {}", example));
  return operand;
}

void skip_mask(Scanner& in) {
  if (in.accept('.')) in.take_while("xyzwrgba_");
}

void declare_literal(Declaring& c) {
  c.in.accept_word("_float4");
  const Operand operand = expect_register(c.in, RegisterKind::literal, "l0");
  const char letter = static_cast<char>(operand.number >> literal_letter_shift);
  Literals::Value value;
  for (size_t i = 0; i < (letter == 'b' ? 1U : 4U); ++i) {
    if (c.in.at_end()) c.in.fail(c.in.place(), "a literal has four values");
    c.in.expect(',');
    const std::string_view rest = c.in.rest();
    value.bits[i] = letter == 'c' ? std::bit_cast<uint32_t>(c.in.real()) : c.in.literal();
    const std::string_view text = rest.substr(0, rest.size() - c.in.rest().size());
    const bool is_float = text.find('x') == text.npos && text.find_first_of(".en") != text.npos;
    if (is_float || letter == 'c') value.floats |= 1U << i;
  }
  c.literals.declare(operand.number, c.place.line, value);
}

void declare_array(Declaring& c, const Operand& operand, std::map<uint32_t, uint32_t>& sizes, uint32_t max_vectors) {
  const auto size = static_cast<uint32_t>(operand.offset);
  if (size > max_vectors) c.in.fail(operand.place, fmt::format("an array has at most {} vectors", max_vectors));
  sizes[operand.number] = std::max(sizes[operand.number], size);
}

void declare_constant_buffer(Declaring& c) {
  const Operand operand = expect_register(c.in, RegisterKind::constant_buffer, "cb0[4]");
  if (operand.number > max_constant_buffer)
    c.in.fail(operand.place, fmt::format("constant buffers go from cb0 to cb{}", max_constant_buffer));
  declare_array(c, operand, c.declared.constant_buffers, isa::constants_per_buffer);
}

// An option that no launch can serve. Other stages have many, and must still parse.
void skip_graphics_option(Declaring& c) {
  if (!c.declared.graphics_option) c.declared.graphics_option = c.in.place();
  c.in.advance(c.in.peek_word().size());
  if (c.in.peek() != '(') return;
  c.in.advance(std::min(c.in.rest().find(')'), c.in.rest().size()));
  c.in.expect(')');
}

// Reads the word in parentheses, and notes it unless it is one of `served`.
void parse_served(Declaring& c, std::initializer_list<std::string_view> served) {
  c.in.expect('(');
  c.in.skip_blanks();
  if (std::ranges::count(served, c.in.peek_word()) == 0)
    skip_graphics_option(c);
  else
    c.in.advance(c.in.peek_word().size());
  c.in.expect(')');
}

void declare_input_register(Declaring& c) {
  c.declared.inputs.insert(parse_register(c.in).number);
  skip_mask(c.in);
}

// Every input is the position, which all the linear modes interpolate alike.
void declare_input(Declaring& c) {
  while (c.in.peek() == '_') {
    if (c.in.accept_word("_usage"))
      parse_served(c, {"generic", "pos", "position", "wincoord"});
    else if (c.in.accept_word("_interp"))
      parse_served(c, {"notused", "linear", "linear_centroid", "linear_sample", "linear_noperspective",
                       "linear_noperspective_centroid", "linear_noperspective_sample"});
    else if (!c.in.accept_word("_generic") && !c.in.accept_word("_position"))
      skip_graphics_option(c);
  }
  declare_input_register(c);
}

// Direct3D 9's form, where _centered puts the centres of pixels at whole numbers.
void declare_interpolator(Declaring& c) {
  while (c.in.peek() == '_') {
    if (c.in.accept_word("_centered")) {
      c.declared.whole_positions = true;
    } else if (c.in.accept_word("_x") || c.in.accept_word("_y") || c.in.accept_word("_z") || c.in.accept_word("_w")) {
      c.in.expect('(');
      c.in.take_while("*01-_");
      c.in.expect(')');
    } else if (c.in.accept_word("_bias") || c.in.accept_word("_invert")) {
      c.in.fail(c.place, "a launch has no viewport, so dclpi takes no _bias or _invert");
    } else if (!c.in.accept_word("_center")) {
      skip_graphics_option(c);
    }
  }
  declare_input_register(c);
}

void declare_output(Declaring& c) {
  while (c.in.peek() == '_') {
    if (c.in.accept_word("_usage"))
      parse_served(c, {"generic", "color"});
    else if (!c.in.accept_word("_generic") && !c.in.accept_word("_color"))
      skip_graphics_option(c);
  }
  const Operand operand = expect_register(c.in, RegisterKind::output, "o0");
  if (operand.number > max_output) c.in.fail(operand.place, fmt::format("outputs go from o0 to o{}", max_output));
  c.declared.outputs.insert(operand.number);
  skip_mask(c.in);
}

uint32_t parse_id(Scanner& in) {
  if (!in.accept_word("_id")) in.expected("_id(N)");
  return in.number_in_parentheses("an id", 255);
}

Resource parse_type(Declaring& c) {
  Scanner& in = c.in;
  if (!in.accept_word("_type")) in.expected("_type(...)");
  in.expect('(');
  const size_t type = in.choice("a resource type", {"1d", "2d", "3d", "1darray", "2darray", "buffer"});
  constexpr Resource shapes[] = {{1}, {2}, {3}, {2, false, true}, {3, false, true}, {1, true}};
  Resource resource = shapes[type];
  if (in.accept(',')) resource.normalized = in.choice("a coordinate type", {"unnorm", "norm"}) == 1;
  in.expect(')');
  // The launch's array gives the format, and none is sRGB.
  while (in.accept_word("_fmtx") || in.accept_word("_fmty") || in.accept_word("_fmtz") || in.accept_word("_fmtw"))
    parse_served(c, {"unknown", "snorm", "unorm", "sint", "uint", "float", "mixed"});
  return resource;
}

void declare_resource(Declaring& c) {
  const uint32_t id = parse_id(c.in);
  c.declared.resources[id] = parse_type(c);
}

void declare_stage(Declaring& c) {
  if (!c.in.accept_word("_stage")) c.in.expected("_stage(N)");
  Resource& resource = c.declared.resources[c.in.number_in_parentheses("a stage", 17)];
  while (c.in.peek() == '_') {
    if (c.in.accept_word("_type"))
      resource.dimensions = static_cast<uint8_t>(1 + c.in.choice_in_parentheses("a texture type", {"1d", "2d", "3d"}));
    else if (c.in.accept_word("_coordmode"))
      resource.normalized = c.in.choice_in_parentheses("a coordinate type", {"normalized", "unnormalized"}) == 0;
    else
      c.in.expected("_type or _coordmode");
  }
}

uint32_t parse_bytes(Scanner& in, std::string_view what, bool may_be_zero = false) {
  in.skip_blanks();
  const Place place = in.place();
  const uint32_t bytes = in.number(what, max_share_bytes);
  if ((bytes == 0 && !may_be_zero) || bytes % 4 != 0)
    in.fail(place, fmt::format("expected {} that is a positive multiple of 4", what));
  return bytes;
}

template <std::map<uint32_t, Buffer> Declarations::* space, Layout layout>
void declare_buffer(Declaring& c) {
  Buffer& buffer = (c.declared.*space)[parse_id(c.in)];
  // OpenCL's compiler declares one id both raw and as the arena.
  if (layout == Layout::arena && buffer.place.line != 0) return;
  buffer = {.layout = layout, .place = c.place};
  if (layout == Layout::typed) buffer.dimensions = parse_type(c).dimensions;
  if (layout == Layout::structured) buffer.stride_bytes = parse_bytes(c.in, "a stride in bytes");
  if (space != &Declarations::lds && space != &Declarations::gds) return;
  if (layout == Layout::structured) {
    c.in.expect(',');
    buffer.size_bytes = buffer.stride_bytes * c.in.number("a count", max_share_bytes / buffer.stride_bytes);
  } else {
    // The launch may add __local arguments to an LDS.
    buffer.size_bytes = parse_bytes(c.in, "a size in bytes", space == &Declarations::lds);
  }
}

std::array<uint32_t, 3> parse_extent(Scanner& in, uint32_t maximum) {
  std::array<uint32_t, 3> extent{1, 1, 1};
  size_t axis = 0;
  do extent[axis++] = in.number("a size", maximum);
  while (axis < 3 && in.accept(','));
  return extent;
}

void declare_group(Declaring& c) {
  const auto group = parse_extent(c.in, max_group_threads);
  const uint32_t threads = group[0] * group[1] * group[2];
  if (threads == 0 || threads > max_group_threads)
    c.in.fail(c.place, fmt::format("a group has 1 to {} threads, not {}", max_group_threads, threads));
  c.declared.group = group;
  c.declared.largest_group = threads;
  c.declared.group_place = c.place;
}

void declare_lds_per_thread(Declaring& c) {
  const uint32_t dwords = c.in.number("a size in dwords", 64);
  if (dwords % 4 != 0) c.in.fail(c.place, "the LDS size of a thread is a multiple of 4 dwords");
  c.declared.lds_dwords_per_thread = dwords;
  c.declared.lds_per_thread_place = c.place;
}

void declare_shared(Declaring& c) {
  c.declared.shared_registers = expect_register(c.in, RegisterKind::shared, "sr4").number;
  c.declared.shared_place = c.place;
}

// A group that the kernel has fixed must still fit.
void declare_largest_group(Declaring& c) {
  const auto [x, y, z] = c.declared.group.value_or(std::array{1U, 1U, 1U});
  c.declared.largest_group = std::max(c.in.number("a size", max_group_threads), x * y * z);
  c.declared.group_place = c.place;
}

// The launch decides.
void declare_group_count(Declaring& c) { parse_extent(c.in, UINT32_MAX); }

constexpr std::pair<std::string_view, void (*)(Declaring&)> declarations[] = {
    {"dcl_literal", declare_literal},
    {"def", declare_literal},
    {"defb", declare_literal},
    {"dcl_cb", declare_constant_buffer},
    {"dcl_indexed_temp_array",
     [](Declaring& c) {
       declare_array(c, expect_register(c.in, RegisterKind::indexed, "x0[4]"), c.declared.indexed_arrays,
                     isa::max_scratch_vectors);
     }},
    {"dcl_input", declare_input},
    {"dclpi", declare_interpolator},
    {"dclpt", declare_stage},
    {"dcl_output", declare_output},
    {"dcl_resource", declare_resource},
    {"dcl_raw_uav", declare_buffer<&Declarations::uavs, Layout::raw>},
    {"dcl_struct_uav", declare_buffer<&Declarations::uavs, Layout::structured>},
    {"dcl_arena_uav", declare_buffer<&Declarations::uavs, Layout::arena>},
    {"dcl_uav", declare_buffer<&Declarations::uavs, Layout::typed>},
    {"dcl_raw_srv", declare_buffer<&Declarations::srvs, Layout::raw>},
    {"dcl_struct_srv", declare_buffer<&Declarations::srvs, Layout::structured>},
    {"dcl_lds_size_per_thread", declare_lds_per_thread},
    {"dcl_lds_sharing_mode",
     [](Declaring& c) { c.declared.lds_absolute = c.in.choice("a mode", {"_wavefrontrel", "_wavefrontabs"}) == 1; }},
    {"dcl_lds", declare_buffer<&Declarations::lds, Layout::raw>},
    {"dcl_struct_lds", declare_buffer<&Declarations::lds, Layout::structured>},
    {"dcl_gds", declare_buffer<&Declarations::gds, Layout::raw>},
    {"dcl_struct_gds", declare_buffer<&Declarations::gds, Layout::structured>},
    {"dcl_num_thread_per_group", declare_group},
    {"dcl_max_thread_per_group", declare_largest_group},
    {"dcl_total_num_thread_group", declare_group_count},
    {"dcl_shared_temp", declare_shared},
    {"dcl_global_flags", [](Declaring& c) { c.in.advance(c.in.rest().size()); }},
};

}  // namespace

void Literals::resolve(Operand& operand, const Module& module) const {
  for (Operand& index : operand.index) resolve(index, module);
  if (operand.kind != RegisterKind::literal) return;
  const auto found = by_number_.find(operand.number);
  if (found == by_number_.end()) {
    const char letter = static_cast<char>(operand.number >> literal_letter_shift);
    const char* declaration = letter == 'l' ? "dcl_literal" : letter == 'b' ? "defb" : "def";
    module.fail(operand.place,
                fmt::format("{}{} has no {}", letter, operand.number % (1U << literal_letter_shift), declaration));
  }
  auto nearest = found->second.upper_bound(operand.place.line);
  if (nearest != found->second.begin()) --nearest;
  operand.bits = nearest->second.bits;
  operand.floats = nearest->second.floats;
}

bool parse_declaration(Scanner& in, Declarations& declared, Literals& literals) {
  if (in.peek() != 'd') return false;
  Declaring context{in, declared, literals, in.place()};
  for (const auto& [name, parse] : declarations) {
    if (!in.accept_word(name)) continue;
    parse(context);
    return true;
  }
  const std::string_view word = in.peek_word().substr(0, 64);
  if (!word.starts_with("dcl")) return false;
  std::vector<std::string> names;
  for (const auto& declaration : declarations) names.emplace_back(declaration.first);
  in.fail(in.place(), fmt::format("'{}' is not a declaration of a pixel or compute kernel{}", word,
                                  suggestion(word.substr(0, word.rfind("_id")), names)));
}

}  // namespace vliw5::il
