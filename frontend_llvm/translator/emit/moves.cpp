// Instructions that choose and rearrange words, and the library's calls of IL itself.
#include <llvm/IR/IntrinsicInst.h>

#include "frontend_llvm/translator/calls.hpp"
#include "frontend_llvm/translator/emit/context.hpp"

namespace vliw5::translator {
namespace {

// Of an instruction on the element of a vector whose index is not known.
Number number_at(Context& context, const llvm::Instruction& instruction, unsigned operand) {
  const Shape shape(instruction.getOperand(operand)->getType());
  if (shape.bits > 64) refuse_unhandled(instruction);
  return {&context.out, shape.bits > 32 ? Scalar::u64 : Scalar::u32, context.operand(instruction, operand)};
}

Number index_of(Context& context, const llvm::Value* index) {
  return {&context.out, Scalar::u32, {zero_extended(context.out, context.value(index), Shape(index->getType()))[0]}};
}

Words extract_element(Context& context, const llvm::ExtractElementInst& instruction) {
  const Shape shape(instruction.getVectorOperandType());
  const auto* index = llvm::dyn_cast<llvm::ConstantInt>(instruction.getIndexOperand());
  if (!index) return pick(number_at(context, instruction, 0), index_of(context, instruction.getOperand(1))).words;
  const unsigned words = shape.element_words();
  return part(context.operand(instruction, 0), index->getLimitedValue(shape.count - 1) * words, words);
}

Words insert_element(Context& context, const llvm::InsertElementInst& instruction) {
  const auto* index = llvm::dyn_cast<llvm::ConstantInt>(instruction.getOperand(2));
  if (!index) {
    const Number vector = number_at(context, instruction, 0), element = number_at(context, instruction, 1);
    return with_element(vector, index_of(context, instruction.getOperand(2)), element).words;
  }
  Words vector = context.operand(instruction, 0);
  const Words element = context.operand(instruction, 1);
  std::ranges::copy(element, &vector[index->getLimitedValue(Shape(instruction.getType()).count - 1) * element.size()]);
  return vector;
}

Words shuffle(Context& context, const llvm::ShuffleVectorInst& instruction) {
  const size_t words = Shape(instruction.getType()).element_words();
  Words both = context.operand(instruction, 0), result;
  append(both, context.operand(instruction, 1));
  for (const int index : instruction.getShuffleMask())
    append(result, index < 0 ? Words(words, literal(0)) : part(both, index * words, words));
  return result;
}

unsigned first_word_of_member(const llvm::Type* type, llvm::ArrayRef<unsigned> path) {
  unsigned first = 0;
  for (const unsigned index : path) {
    const auto member = [&](unsigned i) { return type->getContainedType(type->isArrayTy() ? 0 : i); };
    for (unsigned i = 0; i < index; ++i) first += words_of(member(i));
    type = member(index);
  }
  return first;
}

Words select(Context& context, const llvm::SelectInst& instruction) {
  Words conditions = context.operand(instruction, 0);
  const Words yes = context.operand(instruction, 1), no = context.operand(instruction, 2);
  if (yes.empty()) return {};
  conditions = from_columns(std::vector(yes.size() / conditions.size(), conditions));
  if (Shape(instruction.getType()).bits == 1) {
    if (no == Words(no.size(), literal(0))) return context.out.each("iand", {conditions, yes});
    if (yes == Words(yes.size(), literal(~0U))) return context.out.each("ior", {conditions, no});
  }
  return context.out.each("cmov_logical", {conditions, yes, no});
}

Words bit_cast(Context& context, const llvm::Instruction& instruction) {
  const Shape from(instruction.getOperand(0)->getType()), to(instruction.getType());
  const Words value = context.operand(instruction, 0);
  return from.bits == to.bits ? value : unpacked(context.out, packed(context.out, value, from), to);
}

std::optional<Words> call(Context& context, const llvm::CallInst& instruction) {
  if (const auto* hint = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction); hint && hint->isAssumeLikeIntrinsic())
    return Words(words_of(hint->getType()), literal(0));
  llvm::StringRef name = callee_name(instruction);
  const unsigned words = words_of(instruction.getType());
  if (name.consume_front("register.")) return channels_of(name.str(), words);
  if (!name.consume_front("il.")) return {};
  std::vector<Words> sources;
  for (const llvm::Value* argument : instruction.args()) sources.push_back(context.value(argument));
  return context.out.once(name, sources, words);
}

}  // namespace

std::optional<Words> emit_move(Context& context, const llvm::Instruction& instruction) {
  using llvm::cast;
  using llvm::Instruction;
  switch (instruction.getOpcode()) {
    case Instruction::AddrSpaceCast:  // Only of a table, as a constant.
    case Instruction::Freeze: return context.operand(instruction, 0);
    case Instruction::BitCast: return bit_cast(context, instruction);
    case Instruction::Select: return select(context, cast<llvm::SelectInst>(instruction));
    case Instruction::ExtractElement: return extract_element(context, cast<llvm::ExtractElementInst>(instruction));
    case Instruction::InsertElement: return insert_element(context, cast<llvm::InsertElementInst>(instruction));
    case Instruction::ShuffleVector: return shuffle(context, cast<llvm::ShuffleVectorInst>(instruction));
    case Instruction::ExtractValue: {
      const llvm::ArrayRef<unsigned> path = cast<llvm::ExtractValueInst>(instruction).getIndices();
      return part(context.operand(instruction, 0), first_word_of_member(instruction.getOperand(0)->getType(), path),
                  words_of(instruction.getType()));
    }
    case Instruction::InsertValue: {
      const llvm::ArrayRef<unsigned> path = cast<llvm::InsertValueInst>(instruction).getIndices();
      Words whole = context.operand(instruction, 0);
      std::ranges::copy(context.operand(instruction, 1),
                        whole.data() + first_word_of_member(instruction.getType(), path));
      return whole;
    }
    case Instruction::Call: return call(context, cast<llvm::CallInst>(instruction));
    default: return {};
  }
}

}  // namespace vliw5::translator
