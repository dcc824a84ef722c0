#include "frontend_llvm/translator/emit/variables.hpp"

#include <fmt/format.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugProgramInstruction.h>

#include <algorithm>

#include "frontend_il/symbols.hpp"
#include "frontend_llvm/translator/spaces.hpp"

namespace vliw5::translator {
namespace {

using TypeKind = il::DataType::Kind;

constexpr unsigned word_bits = 32;

// In the form of a comment. `parts` holds each part's name, offset and type.
std::string type_text(TypeKind kind, uint64_t bits, uint64_t count = 0, const std::vector<std::string>& parts = {}) {
  return fmt::format("{} {} {} {} {}", static_cast<int>(kind), bits / 8, count, parts.size(), fmt::join(parts, " "));
}

std::string only_part(const std::string& type) { return "- 0 " + type; }

uint64_t bits_of(const llvm::DIType* type) {
  return without_qualifiers(type) ? without_qualifiers(type)->getSizeInBits() : 0;
}

std::string describe_type(const llvm::DIType* type, unsigned space = space::private_);

std::string describe_array(const llvm::DICompositeType& array) {
  std::string text = describe_type(array.getBaseType());
  uint64_t bits = bits_of(array.getBaseType());
  for (unsigned i = array.getElements().size(); i-- > 0;) {
    const auto* count = llvm::cast<llvm::DISubrange>(array.getElements()[i])->getCount().dyn_cast<llvm::ConstantInt*>();
    const uint64_t elements = count && !count->isNegative() ? count->getZExtValue() : 0;
    bits = array.isVector() ? array.getSizeInBits() : bits * elements;
    text = type_text(array.isVector() ? TypeKind::vector : TypeKind::array, bits, elements, {only_part(text)});
  }
  return text;
}

std::string describe_structure(const llvm::DICompositeType& structure) {
  std::vector<std::string> members;
  for (const llvm::DINode* node : structure.getElements())
    if (const auto* member = llvm::dyn_cast<llvm::DIDerivedType>(node))
      if (member->getTag() == llvm::dwarf::DW_TAG_member && !member->getName().empty() && !member->isBitField() &&
          !member->isStaticMember())
        members.push_back(fmt::format("{} {} {}", member->getName().str(), member->getOffsetInBits() / 8,
                                      describe_type(member->getBaseType())));
  return type_text(TypeKind::structure, structure.getSizeInBits(), 0, members);
}

// A pointer can be followed only if its space is known.
std::string describe_type(const llvm::DIType* type, unsigned space) {
  type = without_qualifiers(type);
  if (!type) return type_text(TypeKind::bits, word_bits);
  if (const auto* pointer = llvm::dyn_cast<llvm::DIDerivedType>(type); pointer && space != space::private_)
    return type_text(space == space::local ? TypeKind::local_pointer : TypeKind::global_pointer, word_bits, 0,
                     {only_part(describe_type(pointer->getBaseType()))});
  if (const auto* basic = llvm::dyn_cast<llvm::DIBasicType>(type)) {
    const bool is_signed = basic->getSignedness() == llvm::DIBasicType::Signedness::Signed;
    const TypeKind integer = is_signed ? TypeKind::signed_integer : TypeKind::unsigned_integer;
    const TypeKind real = type->getSizeInBits() < word_bits ? TypeKind::bits : TypeKind::real;
    return type_text(basic->getEncoding() == llvm::dwarf::DW_ATE_float ? real : integer, type->getSizeInBits());
  }
  const auto* composite = llvm::dyn_cast<llvm::DICompositeType>(type);
  if (!composite) return type_text(TypeKind::bits, word_bits);
  if (type->getTag() == llvm::dwarf::DW_TAG_enumeration_type)
    return type_text(TypeKind::signed_integer, type->getSizeInBits());
  return type->getTag() == llvm::dwarf::DW_TAG_array_type ? describe_array(*composite) : describe_structure(*composite);
}

VariablePart part_of(const llvm::DbgVariableRecord& record) {
  const llvm::DIExpression& expression = *record.getExpression();
  const auto fragment = expression.getFragmentInfo();
  constexpr unsigned fragment_elements = 3;
  const bool is_plain = !record.isAddressOfVariable() && !record.hasArgList() &&
                        expression.getNumElements() == (fragment ? fragment_elements : 0);
  return {record.getVariable(), static_cast<unsigned>(fragment ? fragment->OffsetInBits : 0),
          static_cast<unsigned>(fragment ? fragment->SizeInBits : bits_of(record.getVariable()->getType())),
          is_plain ? record.getVariableLocationOp(0) : nullptr};
}

unsigned space_of(const llvm::Value& value) {
  if (!value.getType()->isPointerTy()) return space::private_;
  // CUDA's generic pointers have the same numbers as global ones.
  const bool is_global = llvm::getUnderlyingObject(&value)->getType()->getPointerAddressSpace() == space::global;
  return is_global ? space::global : value.getType()->getPointerAddressSpace();
}

}  // namespace

Variables::Variables(Context& context) : context_(context), dominators_(context.function) {}

// Of the source's own file, and not of its headers.
bool Variables::is_users(const llvm::DILocalVariable& variable) const {
  return !variable.getName().empty() && variable.getFilename() == context_.function.getParent()->getSourceFileName();
}

void Variables::enter_scope(const llvm::DILocation& at) {
  if (at.getFilename() != context_.function.getParent()->getSourceFileName()) return;
  const llvm::DISubprogram* function = at.getScope()->getSubprogram();
  if (!last_lines_.contains(function))
    for (const llvm::DINode* node : function->getRetainedNodes())
      if (const auto* variable = llvm::dyn_cast<llvm::DILocalVariable>(node); variable && is_users(*variable))
        variables_.insert({variable, {}});
  for (const llvm::DIScope* scope = at.getScope(); scope; scope = scope->getScope())
    last_lines_[scope] = std::max(last_lines_[scope], at.getLine());
}

bool Variables::note(const llvm::Instruction& instruction) {
  for (const llvm::DILocation* at = instruction.getDebugLoc(); at; at = at->getInlinedAt()) enter_scope(*at);
  for (const llvm::DbgVariableRecord& record : llvm::filterDbgVars(instruction.getDbgRecordRange())) {
    enter_scope(*record.getDebugLoc());
    assign(part_of(record), instruction);
  }
  const std::optional<VariablePart> kept = kept_part(instruction);
  if (kept) assign(*kept, instruction);
  return kept.has_value();
}

bool Variables::is_known(const llvm::Value* value, const llvm::Instruction& at) const {
  if (!value || value->getType()->isAggregateType() || llvm::isa<llvm::UndefValue>(value)) return false;
  if (llvm::isa<llvm::Instruction>(value)) return dominators_.dominates(value, &at);
  return llvm::isa<llvm::Argument, llvm::ConstantData, llvm::ConstantVector>(value) ||
         context_.addresses.contains(value);
}

void Variables::assign(const VariablePart& part, const llvm::Instruction& at) {
  const uint64_t all_bits = bits_of(part.variable->getType());
  if (!is_users(*part.variable) || all_bits > uint64_t{8} * most_followed_bytes) return;
  Writer& out = context_.out;
  Variable& variable = variables_[part.variable];
  if (variable.words.empty()) variable.words = out.new_registers(llvm::divideCeil(all_bits, word_bits));

  const unsigned end_bit = part.first_bit + part.bits;
  const bool fills_words = part.first_bit % word_bits == 0 && (end_bit % word_bits == 0 || end_bit == all_bits);
  Words value;
  if (fills_words && is_known(part.value, at)) {
    value = packed(out, context_.value(part.value), Shape(part.value->getType()));
    variable.space = std::max(variable.space, space_of(*part.value));
  }
  const size_t first = part.first_bit / word_bits;
  for (size_t i = first; i < std::min<size_t>(llvm::divideCeil(end_bit, word_bits), variable.words.size()); ++i) {
    // A result that nothing reads is what the debugger calls optimised away.
    const Word word = i - first < value.size() ? value[i - first] : out.one("inot", {literal(0)});
    out.move({variable.words[i]}, {word});
  }
}

std::string Variables::comment(const llvm::DILocalVariable& source, const Variable& variable) const {
  std::string words;
  for (size_t i = 0; i < variable.words.size(); i += isa::channels) words += " r " + variable.words[i].name.substr(1);
  unsigned space = variable.space;
  const std::vector<isa::Argument>& arguments = context_.metadata.arguments;
  const auto found = std::ranges::find(arguments, source.getName().str(), &isa::Argument::name);
  if (source.isParameter() && source.getScope() == context_.function.getSubprogram() && found != arguments.end()) {
    const isa::Argument& argument = *found;
    for (uint32_t byte = 0; byte < argument.size_bytes; byte += isa::word_bytes)
      words += fmt::format(" passed {}", (argument.offset_bytes + byte) / isa::word_bytes);
    const llvm::Argument& passed = *context_.function.getArg(static_cast<unsigned>(found - arguments.begin()));
    if (!argument.is_image() && argument.kind != isa::Argument::Kind::sampler) space = space_of(passed);
  }
  return fmt::format(";variable {} {} {} {}{}\n", source.getName().str(), source.getLine(),
                     std::max(last_lines_.lookup(source.getScope()), source.getLine()),
                     describe_type(source.getType(), space), words);
}

std::string Variables::comment(const llvm::GlobalVariable& variable) const {
  llvm::SmallVector<llvm::DIGlobalVariableExpression*> described;
  variable.getDebugInfo(described);
  if (described.empty() || !context_.addresses.contains(&variable)) return "";
  const llvm::DIGlobalVariable& source = *described[0]->getVariable();
  if (source.getName().empty()) return "";
  const TypeKind kind = space_of(variable) == space::local ? TypeKind::in_local : TypeKind::in_global;
  return fmt::format(";variable {} 0 {} {} literal {}\n", source.getName().str(), UINT32_MAX,
                     type_text(kind, word_bits, 0, {only_part(describe_type(source.getType()))}),
                     context_.addresses.lookup(&variable));
}

std::string Variables::comments() const {
  std::string text;
  for (const auto& [source, variable] : variables_) text += comment(*source, variable);
  for (const llvm::GlobalVariable& variable : context_.function.getParent()->globals()) text += comment(variable);
  return text;
}

}  // namespace vliw5::translator
