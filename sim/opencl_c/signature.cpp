#include "sim/opencl_c/signature.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <map>

#include "sim/opencl_c/ir_text.hpp"
#include "support/arithmetic.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace vliw5::opencl_c {
namespace {

using Kind = isa::Argument::Kind;

constexpr uint64_t max_argument_bytes = 65000;  // With the launch's own constants, they fill a constant buffer.

struct Layout {
  uint64_t size = 0, alignment = 1;
};

// A name or a string, in which LLVM writes unusual bytes as \XX.
std::string unquoted(std::string_view text) {
  std::string plain;
  for (size_t i = text.starts_with('!'); i < text.size(); ++i) {
    if (text[i] == '"') continue;
    if (text[i] != '\\') {
      plain += text[i];
      continue;
    }
    plain += static_cast<char>(std::strtoul(std::string(text.substr(i + 1, 2)).c_str(), nullptr, 16));
    i += 2;
  }
  return plain;
}

// AMD's word for the elements of an OpenCL type.
std::string element_type(std::string_view base_type) {
  static const std::map<std::string_view, std::string> words = {
      {"char", "i8"},  {"uchar", "u8"}, {"short", "i16"}, {"ushort", "u16"}, {"int", "i32"},
      {"uint", "u32"}, {"long", "i64"}, {"ulong", "u64"}, {"float", "float"}};
  const auto found = words.find(first_word(base_type));
  return found == words.end() ? "" : found->second;
}

class Module {
 public:
  explicit Module(std::string_view ir) {
    for (const std::string_view line : split(ir, "\n")) {
      if (line.starts_with('%') || line.starts_with('!')) definitions_[first_word(line)] = after(line, " = ");
      if (defines_kernel(line)) kernels_.push_back(line);
    }
  }

  std::vector<Signature> signatures() {
    std::vector<Signature> all;
    for (const std::string_view line : kernels_) {
      const std::string_view header = after(line, "@");
      Signature& signature = all.emplace_back(Signature{unquoted(first_word(header))});
      signature.arguments = in_context("kernel " + signature.name, [&] { return arguments(header); });
      if (const auto sizes = attached(header, "reqd_work_group_size"); sizes.size() == 3)
        std::ranges::transform(sizes, signature.group.emplace().begin(), integer);
    }
    return all;
  }

 private:
  static uint32_t integer(std::string_view item) { return leading_number(after(item, " ")); }

  std::vector<std::string_view> attached(std::string_view header, std::string_view kind) {
    return items(after(definitions_[first_word(after(header, fmt::format("!{} ", kind)))], "{"));
  }

  // Each argument is aligned as if the first were at offset 0 (LLVM's analyzeFormalArgumentsCompute).
  std::vector<isa::Argument> arguments(std::string_view header) {
    constexpr std::array by_address_space = {Kind::value, Kind::global, Kind::constant, Kind::local};
    const auto parameters = items(after(header, "(")), names = attached(header, "kernel_arg_name"),
               spaces = attached(header, "kernel_arg_addr_space"), types = attached(header, "kernel_arg_base_type");
    if (std::min({names.size(), spaces.size(), types.size()}) != parameters.size())
      throw InputError("the compiler did not describe each argument");
    std::vector<isa::Argument> all;
    uint64_t end = 0;
    for (size_t i = 0; i < parameters.size(); ++i) {
      const std::string type = unquoted(types[i]);
      if (type == "sampler_t" || type == "image2d_t" || type == "image3d_t")
        throw InputError("images and samplers are not supported in OpenCL C; IL kernels can sample textures");
      const Layout layout = layout_of(parameters[i]);
      const uint64_t offset = round_up(end, layout.alignment);
      end = offset + layout.size;
      if (end > max_argument_bytes)
        throw InputError(fmt::format("the arguments are past the limit of {} bytes", max_argument_bytes));
      all.push_back({.name = unquoted(names[i]),
                     .kind = by_address_space[integer(spaces[i]) % by_address_space.size()],
                     .constant_buffer = 0,
                     .offset_bytes = static_cast<uint32_t>(first_argument_offset + offset),
                     .size_bytes = static_cast<uint32_t>(layout.size),
                     .type = element_type(type)});
    }
    return all;
  }

  // Of the type that `text` starts with, by the R600 data layout.
  Layout layout_of(std::string_view text) {
    static const std::map<std::string_view, uint64_t> scalars = {{"i8", 1},  {"i16", 2},  {"i32", 4},  {"i64", 8},
                                                                 {"ptr", 4}, {"half", 2}, {"float", 4}};
    if (text.starts_with('{') || text.starts_with("<{")) return record(items(after(text, "{")), text[0] == '<');
    if (text.starts_with('[') || text.starts_with('<')) {
      const Layout element = layout_of(after(text, " x "));
      const uint64_t size = element.size * leading_number(text.substr(1));
      return text[0] == '[' ? Layout{size, element.alignment} : Layout{std::bit_ceil(size), std::bit_ceil(size)};
    }
    const std::string_view name = first_word(text);
    if (const auto scalar = scalars.find(name); scalar != scalars.end()) return {scalar->second, scalar->second};
    if (!name.starts_with('%')) throw InputError(fmt::format("an argument has the unknown type '{}'", name));
    if (!records_.contains(name)) records_[name] = layout_of(after(definitions_[name], "type "));
    return records_[name];
  }

  Layout record(const std::vector<std::string_view>& members, bool packed) {
    Layout whole;
    for (const std::string_view member : members) {
      const Layout layout = layout_of(member);
      const uint64_t alignment = packed ? 1 : layout.alignment;
      whole = {round_up(whole.size, alignment) + layout.size, std::max(whole.alignment, alignment)};
    }
    return {round_up(whole.size, whole.alignment), whole.alignment};
  }

  std::vector<std::string_view> kernels_;
  std::map<std::string_view, std::string_view> definitions_;  // Of named types and of metadata.
  std::map<std::string_view, Layout> records_;
};

}  // namespace

std::vector<Signature> read_signatures(std::string_view ir) { return Module(ir).signatures(); }

}  // namespace vliw5::opencl_c
