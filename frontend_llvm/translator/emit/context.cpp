#include "frontend_llvm/translator/emit/context.hpp"

#include <fmt/core.h>

#include "frontend_llvm/translator/spaces.hpp"

namespace vliw5::translator {
namespace {

// Local memory starts at 0, so its null pointer is another number.
constexpr uint32_t local_null = 0xFFFFFFFF;

Words words_of_number(const llvm::APInt& number) {
  if (number.getBitWidth() == 1) return {literal(number.isOne() ? ~0U : 0)};
  Words words;
  for (unsigned bit = 0; bit < number.getBitWidth(); bit += 32)
    words.push_back(literal(number.extractBitsAsZExtValue(std::min(number.getBitWidth() - bit, 32U), bit)));
  return words;
}

}  // namespace

Words Context::value(const llvm::Value* of) {
  if (const auto found = addresses.find(of); found != addresses.end()) return {literal(found->second)};
  if (const auto* known = llvm::dyn_cast<llvm::Constant>(of)) return constant(*known);
  if (const auto* passed = llvm::dyn_cast<llvm::Argument>(of)) return argument(*passed);
  // Only a phi is used before it is defined.
  const auto [entry, is_new] = values_.try_emplace(of);
  if (is_new) entry->second = out.new_registers(words_of(of->getType()));
  return entry->second;
}

std::optional<uint32_t> Context::constant_address(const llvm::Constant& constant) const {
  if (!constant.getType()->isPointerTy()) return {};
  llvm::APInt offset(32, 0);
  const auto found = addresses.find(constant.stripAndAccumulateConstantOffsets(layout, offset, true));
  if (found == addresses.end()) return {};
  return found->second + static_cast<uint32_t>(offset.getZExtValue());
}

Words Context::constant(const llvm::Constant& constant) {
  const llvm::Type* type = constant.getType();
  if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&constant)) return words_of_number(integer->getValue());
  if (const auto* real = llvm::dyn_cast<llvm::ConstantFP>(&constant))
    return words_of_number(real->getValue().bitcastToAPInt());
  if (llvm::isa<llvm::ConstantPointerNull>(constant) && type->getPointerAddressSpace() == space::local)
    return {literal(local_null)};
  if (constant.isNullValue() || llvm::isa<llvm::UndefValue>(constant)) return Words(words_of(type), literal(0));
  if (const std::optional<uint32_t> address = constant_address(constant)) return {literal(*address)};
  if (const auto* expression = llvm::dyn_cast<llvm::ConstantExpr>(&constant)) {
    llvm::Instruction* computed = expression->getAsInstruction();
    computed->insertBefore(function.getEntryBlock().getTerminator());
    Words words = emit_operation(*this, *computed);
    computed->eraseFromParent();
    return words;
  }
  if (llvm::isa<llvm::GlobalValue>(constant))
    refuse(function, fmt::format("'{}' is not defined", constant.getName().str()));
  Words words;
  for (unsigned i = 0; const llvm::Constant* member = constant.getAggregateElement(i); ++i)
    append(words, value(member));
  return words;
}

Words Context::argument(const llvm::Argument& argument) {
  const isa::Argument& place = metadata.arguments[argument.getArgNo()];
  Words dwords;
  for (uint32_t byte = 0; byte < place.size_bytes; byte += isa::register_bytes)
    append(dwords,
           channels_of(fmt::format("cb1[{}]", (place.offset_bytes + byte) / isa::register_bytes), isa::channels));
  return unpacked(out, dwords, Shape(argument.getType()));
}

uint32_t Context::largest_group() const {
  if (!metadata.group) return metadata.largest_group.value_or(default_largest_group);
  return (*metadata.group)[0] * (*metadata.group)[1] * (*metadata.group)[2];
}

void Context::require(std::string_view feature, const llvm::Instruction& at, std::string_view what,
                      std::string_view chips) const {
  if (!chip.has(feature)) refuse(at, fmt::format("{} has no {}; try {}", chip.name, what, chips));
}

Words emit_operation(Context& context, const llvm::Instruction& instruction) {
  for (const auto emit : {emit_move, emit_integer, emit_float})
    if (std::optional<Words> result = emit(context, instruction)) return std::move(*result);
  refuse_unhandled(instruction);
}

}  // namespace vliw5::translator
