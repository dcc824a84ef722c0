// A kernel's arguments, laid out as AMD's OpenCL runtime does: each starts a new constant of buffer 1.
#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

#include "frontend_llvm/translator/prepare/prepare.hpp"
#include "frontend_llvm/translator/refusal.hpp"
#include "frontend_llvm/translator/spaces.hpp"

namespace vliw5::translator {
namespace {

using ArgumentKind = isa::Argument::Kind;

constexpr uint32_t max_argument_bytes = isa::constants_per_buffer * isa::register_bytes;
constexpr size_t max_arguments = 1024;

llvm::StringRef described(const llvm::Argument& argument, llvm::StringRef key) {
  const llvm::MDNode* list = argument.getParent()->getMetadata(key);
  return llvm::cast<llvm::MDString>(list->getOperand(argument.getArgNo()))->getString();
}

// AMD's word for the type of a value's elements, or of those that a pointer leads to.
std::string type_word(llvm::StringRef type) {
  return llvm::StringSwitch<std::string>(type.take_while(llvm::isAlnum).rtrim("0123456789"))
      .Case("char", "i8")
      .Case("uchar", "u8")
      .Case("short", "i16")
      .Case("ushort", "u16")
      .Case("int", "i32")
      .Case("uint", "u32")
      .Case("long", "i64")
      .Case("ulong", "u64")
      .Case("half", "half")
      .Case("float", "float")
      .Case("double", "double")
      .Cases("struct", "union", "struct")
      .Default("");
}

std::optional<isa::ImageType> image_type_of(const llvm::Argument& argument) {
  const std::string_view type = described(argument, "kernel_arg_base_type");
  const auto* name = std::ranges::find(isa::image_type_names, type);
  if (name == std::end(isa::image_type_names)) return std::nullopt;
  return static_cast<isa::ImageType>(name - isa::image_type_names);
}

ArgumentKind kind_of(const llvm::Argument& argument) {
  if (image_type_of(argument))
    return described(argument, "kernel_arg_access_qual") == "write_only" ? ArgumentKind::write_image
                                                                         : ArgumentKind::read_image;
  if (described(argument, "kernel_arg_base_type") == "sampler_t") return ArgumentKind::sampler;
  if (!argument.getType()->isPointerTy() || argument.hasByValAttr()) return ArgumentKind::value;
  switch (argument.getType()->getPointerAddressSpace()) {
    case space::local: return ArgumentKind::local;
    case space::constant: return ArgumentKind::constant;
    default: return ArgumentKind::global;
  }
}

// Each gets the next resource, UAV or sampler.
void number_arguments(Signature& kernel, ArgumentKind kind, uint32_t limit, std::string_view what) {
  uint32_t next = 0;
  for (isa::Argument& argument : kernel.metadata.arguments)
    if (argument.kind == kind) argument.target = next++;
  if (next > limit) refuse(*kernel.function, fmt::format("a kernel takes at most {} {}", limit, what));
}

uint32_t number_at(const llvm::MDNode& list, unsigned index) {
  return llvm::mdconst::extract<llvm::ConstantInt>(list.getOperand(index))->getZExtValue();
}

std::array<uint32_t, 3> sizes_in(const llvm::MDNode& list) {
  return {number_at(list, 0), number_at(list, 1), number_at(list, 2)};
}

// The hint is a value of the type, and whether that is signed.
std::string hinted_type(const llvm::MDNode& hint) {
  const llvm::Type* type = llvm::cast<llvm::ValueAsMetadata>(hint.getOperand(0))->getType();
  const unsigned size = llvm::Log2_32(type->getScalarSizeInBits() / 8);
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  const std::string count = vector ? std::to_string(vector->getNumElements()) : "";
  if (type->isFPOrFPVectorTy()) return std::array{"", "half", "float", "double"}[size] + count;
  return fmt::format("{}{}{}", number_at(hint, 1) ? "" : "u", std::array{"char", "short", "int", "long"}[size], count);
}

std::string attributes_of(const llvm::Function& function) {
  std::vector<std::string> all;
  for (const char* name : {"reqd_work_group_size", "work_group_size_hint"})
    if (const llvm::MDNode* sizes = function.getMetadata(name))
      all.push_back(fmt::format("{}({})", name, fmt::join(sizes_in(*sizes), ",")));
  if (const llvm::MDNode* hint = function.getMetadata("vec_type_hint"))
    all.push_back(fmt::format("vec_type_hint({})", hinted_type(*hint)));
  return llvm::join(all, " ");
}

Signature signature_of(llvm::Function& function) {
  Signature signature{&function, {.name = function.getName().str()}};
  for (const llvm::Argument& argument : function.args())
    signature.metadata.arguments.push_back(
        {.name = described(argument, "kernel_arg_name").str(),
         .kind = kind_of(argument),
         .type = argument.hasByValAttr() ? "struct" : type_word(described(argument, "kernel_arg_base_type")),
         .source_type = described(argument, "kernel_arg_type").str(),
         .qualifiers = described(argument, "kernel_arg_type_qual").str(),
         .image_type = image_type_of(argument).value_or(isa::ImageType{})});
  lay_out_arguments(signature);
  number_arguments(signature, ArgumentKind::read_image, isa::max_read_images, "images to read");
  number_arguments(signature, ArgumentKind::write_image, isa::max_written_images, "images to write");
  number_arguments(signature, ArgumentKind::sampler, isa::sampler_slots, "samplers");
  if (const llvm::MDNode* group = function.getMetadata("reqd_work_group_size"))
    signature.metadata.group = sizes_in(*group);
  signature.metadata.attributes = attributes_of(function);
  return signature;
}

}  // namespace

void lay_out_arguments(Signature& kernel) {
  const llvm::Function& function = *kernel.function;
  uint64_t offset = 0;
  for (const llvm::Argument& argument : function.args()) {
    isa::Argument& place = kernel.metadata.arguments[argument.getArgNo()];
    llvm::Type* type = argument.hasByValAttr() ? argument.getParamByValType() : argument.getType();
    const uint64_t bytes = place.is_image() ? isa::image_argument_bytes
                                            : std::max<uint64_t>(function.getDataLayout().getTypeAllocSize(type), 1);
    place.offset_bytes = offset;
    place.size_bytes = bytes;
    offset += llvm::alignTo(bytes, isa::register_bytes);
  }
  if (offset > max_argument_bytes || function.arg_size() > max_arguments)
    refuse(function,
           fmt::format("a kernel has at most {} arguments, of {} bytes in all", max_arguments, max_argument_bytes));
}

std::vector<Signature> read_signatures(llvm::Module& module) {
  std::vector<Signature> kernels;
  for (llvm::Function& function : module)
    if (!function.isDeclaration() && function.hasMetadata("kernel_arg_name")) kernels.push_back(signature_of(function));
  return kernels;
}

}  // namespace vliw5::translator
