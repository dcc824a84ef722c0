// Warnings about the two mistakes that IL's doubles invite.
#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "frontend_il/warnings.hpp"

namespace vliw5::il {
namespace {

// One channel of a literal.
struct LiteralWord {
  uint32_t bits = 0;
  bool written_as_float = false;
};

bool is_everyday_float(uint32_t bits) {
  const float size = std::abs(std::bit_cast<float>(bits));
  return size > 0x1p-30F && size < 0x1p30F;
}

// In hexadecimal, floats give themselves away by filling both words alike, or the low one alone.
bool holds_floats(LiteralWord low, LiteralWord high) {
  if (low.bits == 0 && std::bit_cast<double>(uint64_t{high.bits} << 32) == std::bit_cast<float>(high.bits))
    return false;
  if ((low.written_as_float && low.bits != 0) || (high.written_as_float && high.bits != 0)) return true;
  return is_everyday_float(low.bits) && (high.bits == 0 || high.bits == low.bits);
}

// Whether positions z and w name a double too, and another than x and y do.
bool offers_second_double(const Operand& source) {
  const auto& select = source.select;
  const bool whole =
      (select[2] == Select::x && select[3] == Select::y) || (select[2] == Select::z && select[3] == Select::w);
  if (!whole || select[0] == select[2]) return false;
  if (source.kind != RegisterKind::literal) return true;
  // Zeros only fill up the declaration.
  const bool padded = select[2] == Select::z && source.bits[2] == 0 && source.bits[3] == 0;
  return !padded && (source.bits[0] != source.bits[2] || source.bits[1] != source.bits[3]);
}

class DoubleChecker {
 public:
  explicit DoubleChecker(Warnings& warnings) : warnings_(warnings) {}

  void visit(const std::vector<Instruction>& block) {
    copies_.clear();
    for (const Instruction& instruction : block) {
      const std::string_view types = instruction.spelling->source_types();
      for (size_t i = 0; i < types.size(); ++i)
        if (types[i] == 'd') check_source(instruction, instruction.sources[i]);
      note_results(instruction);
      if (instruction.op == Opcode::call || instruction.op == Opcode::case_) copies_.clear();
      if (instruction.body.empty() && instruction.else_body.empty()) continue;
      visit(instruction.body);
      visit(instruction.else_body);
    }
    copies_.clear();
  }

 private:
  std::optional<LiteralWord> word(const Operand& source, size_t position) const {
    const auto channel = static_cast<size_t>(source.select[position]);
    if (source.select[position] == Select::one) return LiteralWord{std::bit_cast<uint32_t>(1.0F), true};
    if (source.select[position] == Select::zero) return LiteralWord{};
    if (source.kind == RegisterKind::literal)
      return LiteralWord{source.bits[channel], (source.floats >> channel & 1) != 0};
    const auto found = source.kind == RegisterKind::temporary ? copies_.find({source.number, channel}) : copies_.end();
    return found != copies_.end() ? std::optional(found->second) : std::nullopt;
  }

  void note_results(const Instruction& instruction) {
    std::array<std::optional<LiteralWord>, 4> copied;
    for (size_t c = 0; instruction.op == Opcode::mov && c < copied.size(); ++c)
      copied[c] = word(instruction.sources[0], c);
    for (const Operand& result : instruction.results)
      for (size_t c = 0; result.kind == RegisterKind::temporary && c < copied.size(); ++c) {
        if (result.select[c] != Select::skip) copies_.erase({result.number, c});
        if (takes(result, c) && copied[c]) copies_[{result.number, c}] = *copied[c];
      }
  }

  void check_source(const Instruction& instruction, const Operand& source) {
    const std::string& name = instruction.spelling->name;
    const auto low = word(source, 0), high = word(source, 1);
    if (low && high && holds_floats(*low, *high)) {
      const float meant = std::bit_cast<float>(low->bits != 0 ? low->bits : high->bits);
      const auto words = std::bit_cast<std::array<uint32_t, 2>>(double{meant});
      warnings_.add(
          instruction.place.line,
          fmt::format("'{}' reads a float literal as the double {:g}; the double {} is 0x{:08X}, 0x{:08X}", name,
                      std::bit_cast<double>(std::array{low->bits, high->bits}), meant, words[0], words[1]));
    }
    if (asks_for_two(instruction) && offers_second_double(source))
      warnings_.add(instruction.place.line,
                    fmt::format("the mask asks '{}' for two results, but it computes one, from positions x and y, and "
                                "repeats it; give the double in .zw an instruction of its own",
                                name));
  }

  // A result of 32 bits often goes to every channel on purpose, so there only .xy counts.
  static bool asks_for_two(const Instruction& instruction) {
    const Operand& mask = instruction.results[0];
    if (instruction.op == Opcode::dfrexp || !takes(mask, 0) || !takes(mask, 1)) return false;
    return instruction.spelling->result_type() == 'd' ? takes(mask, 2) && takes(mask, 3)
                                                      : !takes(mask, 2) && !takes(mask, 3);
  }

  Warnings& warnings_;
  // Channels of temporaries that hold a literal, in straight code.
  std::map<std::pair<uint32_t, size_t>, LiteralWord> copies_;
};

}  // namespace

void warn_of_doubles(const Module& module, Warnings& warnings) {
  DoubleChecker checker(warnings);
  module.for_each_routine([&](const std::vector<Instruction>& body) { checker.visit(body); });
}

}  // namespace vliw5::il
