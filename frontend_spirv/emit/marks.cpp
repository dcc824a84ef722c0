// What HLSL means where glslang's SPIR-V says something else. The text has put marks there.
#include "frontend_spirv/emit/context.hpp"
#include "support/text.hpp"

namespace vliw5::spirv {
namespace {

// The instruction that made a value, before it was converted, spread or cut short.
const Instruction& origin(const Module& module, Id value) {
  const Instruction& made = module.definition(value);
  const bool converts = made.op >= OpConvertFToU && made.op <= OpBitcast;
  const bool reshapes = made.op >= OpVectorShuffle && made.op <= OpCompositeExtract;
  return converts || reshapes ? origin(module, made[0]) : made;
}

std::string variable_read_by(const Module& module, const Instruction& load) {
  return load.op == OpLoad ? module.name(load[0]) : "";
}

std::string mark_on(const Module& module, const Instruction& product) {
  const Op op = product.op;
  const bool multiplies = op == OpIMul || op == OpFMul || op == OpVectorTimesScalar || op == OpMatrixTimesScalar;
  return multiplies ? variable_read_by(module, origin(module, product[1])) : "";
}

// The update is done in the value's type, if that ranks higher.
std::optional<Words> updated(Context& context, const Instruction& update, In whole_value) {
  const Number old = context.number(update[0]);
  if (is_real(old.scalar) || whole_value.scalar <= old.scalar) return std::nullopt;
  const Number b = whole_value.slice(0, std::min(whole_value.size(), old.size())), a = converted(old, b.scalar);
  switch (update.op) {
    case OpIAdd: return converted(a + b, old.scalar).words;
    case OpISub: return converted(a - b, old.scalar).words;
    case OpIMul: return converted(a * b, old.scalar).words;
    case OpSDiv:
    case OpUDiv: return converted(a / b, old.scalar).words;
    case OpSMod:
    case OpUMod: return converted(remainder(a, b), old.scalar).words;
    default: throw InputError("glslang cannot update a matrix of integers with floats");
  }
}

bool may_be_star(Context& context, const Instruction& product) {
  return product.op == OpMatrixTimesMatrix && context.value(product[0]).type == context.value(product[1]).type;
}

}  // namespace

std::optional<Words> emit_marked(Context& context, const Instruction& instruction) {
  const Module& module = context.module;
  if (!context.dialect.direct3d) return std::nullopt;
  const auto is_mark = [](std::string_view name) { return is_among(name, {mark::mul, mark::update, mark::stride}); };
  if (is_mark(variable_read_by(module, instruction))) return Words{literal(1)};
  if (const std::string name = mark_on(module, instruction); is_mark(name)) {
    const Instruction &marked = module.definition(instruction[0]), &length = origin(module, instruction[0]);
    if (name == mark::stride && length.op == OpArrayLength)
      return Words{literal(context.pointer(length[0]).layout->parts.back().stride)};
    const bool was_taken_for_star = name == mark::mul && may_be_star(context, marked);
    return was_taken_for_star ? emit_operation(context, marked) : context.value(instruction[0]).words;
  }
  if (instruction.op < OpIAdd || instruction.op > OpMatrixTimesMatrix) return std::nullopt;
  if (const Instruction& value = origin(module, instruction[1]); mark_on(module, value) == mark::update)
    if (std::optional<Words> words = updated(context, instruction, context.number(value.id))) return words;
  if (!may_be_star(context, instruction)) return std::nullopt;
  if (context.dialect.marks_mul) return (context.number(instruction[0]) * context.number(instruction[1])).words;
  throw InputError("glslang cannot tell mul from * of matrices beside the file's own mul; give that another name");
}

}  // namespace vliw5::spirv
