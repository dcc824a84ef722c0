#include "sim/opencl_c/repacking.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <iterator>
#include <numeric>
#include <span>

#include "isa/target.hpp"
#include "sim/opencl_c/ir_text.hpp"

namespace vliw5::opencl_c {
namespace {

constexpr uint64_t dword_bits = 32;

// A number, a pointer, or a vector of them.
struct Type {
  // The one that `typed` starts with. Any other kind has no bits.
  explicit Type(std::string_view typed)
      : text(leading(typed)), element(is_vector() ? leading(after(text, " x ")) : text) {
    if (is_vector()) count = leading_number(text.substr(1));
    if (element.starts_with('i')) element_bits = leading_number(element.substr(1));
    if (element == "half") element_bits = dword_bits / 2;
    if (element == "float" || is_pointer()) element_bits = dword_bits;
  }

  static std::string_view leading(std::string_view typed) {
    if (typed.starts_with('<')) return typed.substr(0, typed.find('>') + 1);
    return typed.starts_with("ptr addrspace(") ? typed.substr(0, typed.find(')') + 1) : first_word(typed);
  }
  bool is_vector() const { return text.starts_with('<'); }
  bool is_pointer() const { return element.starts_with("ptr"); }
  bool is_narrow_vector() const { return is_vector() && element_bits > 0 && element_bits < dword_bits; }
  uint64_t bits() const { return count * element_bits; }

  std::string_view text, element;
  uint64_t count = 1, element_bits = 0;
};

// A value as integers of one width, lowest first.
struct Pieces {
  uint64_t bits = 0;
  std::vector<std::string> values;
};

// Elements are frozen, or an undefined one, such as the fourth of a char3, would spoil those that it is packed with.
// The back end cannot freeze a half.
Pieces pieces_of(std::string_view typed, Replacement& out) {
  const Type type(typed);
  Pieces pieces{type.element_bits};
  for (uint64_t index = 0; index < type.count; ++index) {
    std::string element(typed);
    if (type.is_vector())
      element = fmt::format("{} {}", type.element, out.value(fmt::format("extractelement {}, i32 {}", typed, index)));
    element = out.value(fmt::format("{} {} to i{}", type.is_pointer() ? "ptrtoint" : "bitcast", element, pieces.bits));
    if (type.is_vector() && type.element != "half")
      element = out.value(fmt::format("freeze i{} {}", pieces.bits, element));
    pieces.values.push_back(element);
  }
  return pieces;
}

Pieces narrowed(const Pieces& wide, uint64_t bits, Replacement& out) {
  if (bits == wide.bits) return wide;
  Pieces narrow{bits};
  for (const std::string& value : wide.values)
    for (uint64_t low = 0; low < wide.bits; low += bits) {
      const std::string shifted = out.value(fmt::format("lshr i{} {}, {}", wide.bits, value, low));
      narrow.values.push_back(out.value(fmt::format("trunc i{} {} to i{}", wide.bits, shifted, bits)));
    }
  return narrow;
}

Pieces regrouped(const Pieces& pieces, uint64_t bits, Replacement& out) {
  Pieces narrow = narrowed(pieces, std::gcd(pieces.bits, bits), out), wide{bits};
  if (bits == narrow.bits) return narrow;
  for (size_t index = 0; index < narrow.values.size(); ++index) {
    const uint64_t low = index * narrow.bits % bits;
    const std::string extended = out.value(fmt::format("zext i{} {} to i{}", narrow.bits, narrow.values[index], bits));
    if (low == 0) {
      wide.values.push_back(extended);
      continue;
    }
    const std::string shifted = out.value(fmt::format("shl i{} {}, {}", bits, extended, low));
    wide.values.back() = out.value(fmt::format("or i{} {}, {}", bits, wide.values.back(), shifted));
  }
  return wide;
}

// Returns the value with its type.
std::string assembled(const Pieces& pieces, const Type& type, Replacement& out) {
  std::string whole = "poison";
  uint64_t index = 0;
  for (const std::string& bits : regrouped(pieces, type.element_bits, out).values) {
    const std::string element = out.value(fmt::format("{} i{} {} to {}", type.is_pointer() ? "inttoptr" : "bitcast",
                                                      type.element_bits, bits, type.element));
    whole = type.is_vector() ? out.value(fmt::format("insertelement {} {}, {} {}, i32 {}", type.text, whole,
                                                     type.element, element, index++))
                             : element;
  }
  return fmt::format("{} {}", type.text, whole);
}

void define(std::string_view result, const Pieces& pieces, const Type& type, Replacement& out) {
  out.add(result, fmt::format("bitcast {} to {}", assembled(pieces, type, out), type.text));
}

bool is_private(std::string_view pointer) { return pointer.starts_with("ptr addrspace(5) "); }

// "TYPE [VALUE], POINTER, align N".
void repack_access(const Instruction& access, Replacement& out) {
  const std::vector<std::string_view> parts = items(access.operands);
  const Type type(parts.at(0));
  if (type.bits() == 0 || type.bits() % 8 != 0) return;
  const uint64_t aligned_bits = 8 * leading_number(after(parts.at(2), "align "));
  const bool merges =
      access.opcode == "store" && is_private(parts[1]) && (type.bits() % dword_bits != 0 || aligned_bits < dword_bits);
  if (aligned_bits >= std::min(dword_bits, type.bits()) && !type.is_narrow_vector() && !merges) return;

  // Aligned dwords still go together.
  const uint64_t bits = std::gcd(std::min(aligned_bits, dword_bits), type.bits()), count = type.bits() / bits;
  const uint64_t together = bits == dword_bits && std::has_single_bit(count) ? count : 1;
  const std::string unit = together > 1 ? fmt::format("<{} x i{}>", together, bits) : fmt::format("i{}", bits);
  const char* manner = access.is_volatile || merges ? "volatile " : "";
  Pieces pieces = access.opcode == "store" ? regrouped(pieces_of(parts[0], out), bits, out) : Pieces{bits};
  for (uint64_t first = 0; first < count; first += together) {
    const std::string pointer =
        out.value(fmt::format("getelementptr inbounds i8, {}, i32 {}", parts[1], first * bits / 8));
    const std::string place =
        fmt::format("{} {}, align {}", Type::leading(parts[1]), pointer, (first == 0 ? aligned_bits : bits) / 8);
    if (access.opcode == "store") {
      const std::span<const std::string> own = std::span(pieces.values).subspan(first, together);
      out.add(
          fmt::format("store {}{}, {}", manner, assembled({bits, {own.begin(), own.end()}}, Type(unit), out), place));
    } else {
      const std::string loaded = out.value(fmt::format("load {}{}, {}", manner, unit, place));
      std::ranges::move(pieces_of(fmt::format("{} {}", unit, loaded), out).values, std::back_inserter(pieces.values));
    }
  }
  if (access.opcode == "load") define(access.result, pieces, type, out);
}

// "TYPE VALUE to TYPE".
void repack_cast(const Instruction& cast, Replacement& out) {
  const size_t middle = cast.operands.rfind(" to ");
  const Type from(cast.operands), to(after(cast.operands.substr(middle), " to "));
  if (from.count != to.count && (from.is_narrow_vector() || to.is_narrow_vector()))
    define(cast.result, pieces_of(cast.operands.substr(0, middle), out), to, out);
}

// "VECTOR, [ELEMENT,] INDEX", each with its type.
void repack_indexing(const Instruction& indexing, Replacement& out) {
  const bool inserts = indexing.opcode == "insertelement";
  const std::vector<std::string_view> parts = items(indexing.operands);
  const Type type(parts.at(0));
  const std::string_view index = parts.at(inserts ? 2 : 1);
  const bool is_small = type.element_bits > 0 && type.count <= isa::channels;
  if (!(type.is_narrow_vector() || is_small) || index.find('%') == index.npos) return;
  Pieces pieces = pieces_of(parts[0], out);
  std::string element = inserts ? pieces_of(parts[1], out).values[0] : pieces.values[0];
  for (size_t place = 0; place < type.count; ++place) {
    std::string &changed = inserts ? pieces.values[place] : element, &source = inserts ? element : pieces.values[place];
    const std::string here = out.value(fmt::format("icmp eq {}, {}", index, place));
    changed = out.value(fmt::format("select i1 {0}, i{1} {2}, i{1} {3}", here, pieces.bits, source, changed));
  }
  if (!inserts) pieces.values = {element};
  define(indexing.result, pieces, inserts ? type : Type(type.element), out);
}

uint64_t alignment_of(std::string_view argument) {
  return std::max<uint64_t>(leading_number(after(argument, " align ")), 1);
}

// An argument of a call, such as "ptr addrspace(5) noundef align 2 %7", as the end of a load or a store.
std::string as_place(std::string_view argument) {
  const std::string_view type = Type::leading(argument);
  const size_t expression = argument.find(" getelementptr ");
  const std::string_view value = argument.substr(expression == argument.npos ? argument.rfind(' ') : expression);
  return fmt::format("{}{}, align {}", type, value, alignment_of(argument));
}

// "void @llvm.memcpy...(TO, FROM, SIZE, ...)", or memmove, or memset with a byte as its source. The back end copies
// longer ones in a loop, byte by byte.
void expand_fill(const Instruction& call, Replacement& out) {
  constexpr uint64_t most_bytes = 64;
  if (!call.operands.starts_with("void @llvm.mem")) return;
  const std::vector<std::string_view> parts = items(after(call.operands, "("));
  const uint64_t size = leading_number(after(parts.at(2), " "));
  const bool copies = parts[1].starts_with("ptr");
  const uint64_t grain = std::gcd(size, std::min(alignment_of(parts[0]), alignment_of(parts[copies ? 1 : 0])));
  if (size == 0 || size > most_bytes || grain * 8 % dword_bits == 0) return;
  const std::string type = fmt::format("<{} x i8>", size);
  const std::string bytes =
      copies
          ? fmt::format("{} {}", type, out.value(fmt::format("load {}, {}", type, as_place(parts[1]))))
          : assembled({8, std::vector(size, std::string(parts[1].substr(parts[1].rfind(' ') + 1)))}, Type(type), out);
  out.add(fmt::format("store {}, {}", bytes, as_place(parts[0])));
}

}  // namespace

std::string repack(std::string_view ir) {
  const std::string filled =
      rewrite(ir, "fill", [](const Instruction& call, std::string_view /*body*/, Replacement& out) {
        if (call.opcode == "call") expand_fill(call, out);
      });
  return rewrite(filled, "piece", [](const Instruction& instruction, std::string_view /*body*/, Replacement& out) {
    const std::string_view opcode = instruction.opcode;
    if (opcode == "load" || opcode == "store") repack_access(instruction, out);
    if (opcode == "bitcast") repack_cast(instruction, out);
    if (opcode == "extractelement" || opcode == "insertelement") repack_indexing(instruction, out);
  });
}

bool has_narrow_accesses(std::string_view ir) {
  bool found = false;
  rewrite(ir, "", [&](const Instruction& access, std::string_view /*body*/, Replacement& /*out*/) {
    if (access.opcode == "load" || access.opcode == "store") found |= Type(access.operands).bits() % dword_bits != 0;
  });
  return found;
}

}  // namespace vliw5::opencl_c
