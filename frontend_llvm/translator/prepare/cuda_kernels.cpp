// Gives a CUDA kernel the form of one in OpenCL C: all that the host would pass or fill is an argument.
#include <fmt/core.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

#include <deque>

#include "frontend_llvm/translator/prepare/prepare.hpp"
#include "frontend_llvm/translator/prepare/variables.hpp"
#include "frontend_llvm/translator/refusal.hpp"
#include "frontend_llvm/translator/spaces.hpp"

namespace vliw5::translator {
namespace {

using llvm::DIType;
namespace dwarf = llvm::dwarf;

bool is_pointer(const DIType* type) { return type && type->getTag() == dwarf::DW_TAG_pointer_type; }

// The data members and base classes.
std::vector<const llvm::DIDerivedType*> members_of(const DIType* type) {
  std::vector<const llvm::DIDerivedType*> members;
  if (const auto* structure = llvm::dyn_cast_or_null<llvm::DICompositeType>(without_qualifiers(type)))
    for (const llvm::DINode* element : structure->getElements())
      if (const auto* member = llvm::dyn_cast<llvm::DIDerivedType>(element); member && !member->isStaticMember())
        members.push_back(member);
  return members;
}

bool holds_pointer(const DIType* type) {
  return is_pointer(without_qualifiers(type)) || llvm::any_of(members_of(type), holds_pointer);
}

// AMD's word for the numbers that a type is made of, such as "u32", or "struct" if they differ.
std::string element_word(const DIType* type) {
  type = without_qualifiers(type);
  if (const auto* number = llvm::dyn_cast_or_null<llvm::DIBasicType>(type)) {
    if (number->getEncoding() == dwarf::DW_ATE_float) return number->getSizeInBits() == 32 ? "float" : "double";
    const bool is_signed = number->getSignedness() == llvm::DIBasicType::Signedness::Signed;
    return fmt::format("{}{}", is_signed ? 'i' : 'u', number->getSizeInBits());
  }
  const auto* composite = llvm::dyn_cast_or_null<llvm::DICompositeType>(type);
  if (!composite) return "";
  if (composite->getBaseType()) return element_word(composite->getBaseType());  // An array or an enumeration.
  const auto words = llvm::map_to_vector(members_of(type), element_word);
  return !words.empty() && llvm::all_equal(words) ? words[0] : "struct";
}

const llvm::DIGlobalVariable* source_of(const llvm::GlobalVariable& variable) {
  llvm::SmallVector<llvm::DIGlobalVariableExpression*> found;
  variable.getDebugInfo(found);
  return found.empty() ? nullptr : found[0]->getVariable();
}

std::string name_of(const llvm::GlobalVariable* variable) {
  const llvm::DIGlobalVariable* source = source_of(*variable);
  return source ? source->getName().str() : llvm::demangle(variable->getName());
}

class KernelRewriter {
 public:
  explicit KernelRewriter(Signature& kernel) : kernel_(kernel) {}

  void rewrite() {
    const llvm::DITypeRefArray types = old_.getSubprogram()->getType()->getTypeArray();  // The first is the result's.
    for (llvm::Argument& parameter : old_.args())
      parameter.replaceAllUsesWith(add_parameter(parameter, without_qualifiers(types[parameter.getArgNo() + 1])));
    add_variables();

    const auto argument_types =
        llvm::map_to_vector(stand_ins_, [](const auto& stand_in) { return stand_in.getType(); });
    auto* const type = llvm::FunctionType::get(build_.getVoidTy(), argument_types, false);
    llvm::Function* const function = llvm::Function::Create(type, old_.getLinkage(), "", old_.getParent());
    function->setAttributes(llvm::AttributeList::get(context_, old_.getAttributes().getFnAttrs(), {}, attributes_));
    function->setSubprogram(old_.getSubprogram());
    for (llvm::Argument& argument : function->args()) stand_ins_[argument.getArgNo()].replaceAllUsesWith(&argument);
    function->splice(function->end(), &old_);
    function->takeName(&old_);
    old_.eraseFromParent();
    kernel_.function = function;
    lay_out_arguments(kernel_);
  }

 private:
  using Kind = isa::Argument::Kind;

  // Gives a value that stands for the argument until the new function is made.
  llvm::Value* add(isa::Argument argument, llvm::Type* type, llvm::ArrayRef<llvm::Attribute> attributes = {}) {
    kernel_.metadata.arguments.push_back(std::move(argument));
    attributes_.push_back(llvm::AttributeSet::get(context_, attributes));
    return &stand_ins_.emplace_back(type);
  }

  llvm::Value* add_buffer(const std::string& name, const DIType* elements, unsigned in, bool is_alone) {
    const Kind kind = in == space::local ? Kind::local : in == space::constant ? Kind::constant : Kind::global;
    const bool is_const = elements && elements->getTag() == dwarf::DW_TAG_const_type;
    const isa::Argument buffer{
        .name = name, .kind = kind, .type = element_word(elements), .qualifiers = is_const ? "const" : ""};
    if (!is_alone) return add(buffer, build_.getPtrTy(in));
    return add(buffer, build_.getPtrTy(in), llvm::Attribute::get(context_, llvm::Attribute::NoAlias));
  }

  llvm::Value* add_pointer(const std::string& name, const DIType* type, bool is_restricted) {
    const DIType* const elements = llvm::cast<llvm::DIDerivedType>(type)->getBaseType();
    return build_.CreateAddrSpaceCast(add_buffer(name, elements, space::global, is_restricted), build_.getPtrTy());
  }

  llvm::Type* bytes_of(const DIType* type) {
    return llvm::ArrayType::get(build_.getInt8Ty(), type->getSizeInBits() / 8);
  }

  // No launch can put a pointer among a structure's bytes, so one that holds a pointer is passed member by member.
  void add_structure(const std::string& name, const DIType* type, llvm::Value* place) {
    if (is_pointer(type)) return void(build_.CreateStore(add_pointer(name, type, false), place));
    if (!holds_pointer(type)) {
      const auto by_value = llvm::Attribute::getWithByValType(context_, bytes_of(type));
      llvm::Value* const passed = add({.name = name, .type = element_word(type)}, build_.getPtrTy(), by_value);
      return void(build_.CreateMemCpy(place, {}, passed, {}, type->getSizeInBits() / 8));
    }
    for (const llvm::DIDerivedType* member : members_of(type)) {
      if (member->isBitField()) refuse(old_, fmt::format("the parameter '{}' has both pointers and bit-fields", name));
      add_structure(member->getName().empty() ? name : name + "." + member->getName().str(), without_qualifiers(member),
                    build_.CreatePtrAdd(place, build_.getInt32(member->getOffsetInBits() / 8)));
    }
  }

  llvm::Value* add_parameter(const llvm::Argument& parameter, const DIType* type) {
    const std::string name = parameter.hasName() ? parameter.getName().str() : "unnamed";
    if (is_pointer(type)) return add_pointer(name, type, parameter.hasNoAliasAttr());
    const isa::Argument number{.name = name, .type = element_word(type)};
    if (parameter.getType()->isIntegerTy(1)) return build_.CreateIsNotNull(add(number, build_.getInt8Ty()));
    if (!parameter.getType()->isPointerTy()) return add(number, parameter.getType());
    llvm::AllocaInst* const copy = build_.CreateAlloca(bytes_of(type));
    copy->setAlignment(std::max(llvm::Align(isa::register_bytes), parameter.getParamAlign().valueOrOne()));
    add_structure(name, type, copy);
    return copy;
  }

  bool is_in_kernel(const llvm::User* user) const {
    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(user);
    return instruction && instruction->getFunction() == &old_;
  }

  // The variables without a value of their own, by name; then one array for every `extern __shared__`.
  void add_variables() {
    std::vector<llvm::GlobalVariable*> filled, dynamic;
    for (llvm::GlobalVariable& variable : old_.getParent()->globals()) {
      llvm::convertUsersOfConstantsToInstructions({&variable}, &old_);
      if (llvm::none_of(variable.users(), [&](const llvm::User* user) { return is_in_kernel(user); })) continue;
      const bool is_shared = variable.getAddressSpace() == space::local;
      if (is_shared && variable.isDeclaration()) dynamic.push_back(&variable);
      if (!is_shared && !variable.isConstant() &&
          (variable.isDeclaration() || variable.getInitializer()->isNullValue()))
        filled.push_back(&variable);
    }
    std::ranges::stable_sort(filled, {}, name_of);
    for (llvm::GlobalVariable* variable : filled) add_in_place_of({variable});
    if (!dynamic.empty()) add_in_place_of(dynamic);
  }

  void add_in_place_of(const std::vector<llvm::GlobalVariable*>& variables) {
    const llvm::GlobalVariable& first = *variables[0];
    const llvm::DIGlobalVariable* source = source_of(first);
    llvm::Value* buffer =
        add_buffer(name_of(&first), source ? source->getType() : nullptr, first.getAddressSpace(), true);
    for (llvm::GlobalVariable* variable : variables)
      variable->replaceUsesWithIf(buffer, [&](const llvm::Use& use) { return is_in_kernel(use.getUser()); });
  }

  Signature& kernel_;
  llvm::Function& old_ = *kernel_.function;
  llvm::LLVMContext& context_ = old_.getContext();
  // Constants become instructions just before their users, so the first instruction stays a place before them all.
  llvm::IRBuilder<> build_{
      llvm::IRBuilder<>(&old_.getEntryBlock().front()).CreateAlloca(llvm::Type::getInt8Ty(context_))};
  std::deque<llvm::Argument> stand_ins_;
  std::vector<llvm::AttributeSet> attributes_;
};

// Clang leaves strings and the values of local arrays in no address space.
void settle_constants(llvm::Module& module) {
  for (llvm::GlobalVariable& variable : llvm::make_early_inc_range(module.globals())) {
    if (variable.isDeclaration()) continue;
    variable.setExternallyInitialized(false);
    if (variable.getAddressSpace() == space::constant && !variable.getInitializer()->isNullValue())
      variable.setConstant(true);
    if (variable.getAddressSpace() != space::private_) continue;
    auto* const moved = new llvm::GlobalVariable(module, variable.getValueType(), true, variable.getLinkage(),
                                                 variable.getInitializer(), "", &variable, {}, space::constant);
    moved->setAlignment(variable.getAlign());
    variable.replaceAllUsesWith(llvm::ConstantExpr::getAddrSpaceCast(moved, variable.getType()));
    variable.eraseFromParent();
  }
}

}  // namespace

std::vector<Signature> read_cuda_kernels(llvm::Module& module, const std::string& asked) {
  std::vector<Signature> kernels;
  llvm::StringMap<int> namesakes;
  llvm::DenseMap<const llvm::Function*, uint32_t> launch_bounds;
  for (const llvm::MDNode* note : module.getOrInsertNamedMetadata("nvvm.annotations")->operands()) {
    auto* const function = llvm::mdconst::dyn_extract_or_null<llvm::Function>(note->getOperand(0));
    if (!function || !function->getSubprogram()) continue;
    const llvm::StringRef key = llvm::cast<llvm::MDString>(note->getOperand(1))->getString();
    if (key == "maxntidx")
      launch_bounds[function] = llvm::mdconst::extract<llvm::ConstantInt>(note->getOperand(2))->getZExtValue();
    if (key != "kernel") continue;
    kernels.push_back({function, {.name = function->getSubprogram()->getName().str()}});
    ++namesakes[kernels.back().metadata.name];
  }
  const llvm::GlobalVariable* const chosen = module.getNamedGlobal("chosen.kernel");
  for (auto& [function, metadata] : kernels) {
    if (namesakes[metadata.name] > 1) metadata.name = llvm::demangle(function->getName());
    if (chosen && chosen->getInitializer() == function) metadata.name = asked;
    if (const uint32_t bound = launch_bounds.lookup(function))
      metadata.largest_group = std::min(bound, isa::max_group_threads);
  }
  if (llvm::GlobalVariable* kept = module.getNamedGlobal("llvm.compiler.used")) kept->eraseFromParent();
  settle_constants(module);
  return kernels;
}

void give_opencl_form(Signature& kernel) { KernelRewriter(kernel).rewrite(); }

}  // namespace vliw5::translator
