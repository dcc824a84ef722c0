#include "frontend_llvm/translator/emit/kernel.hpp"

#include <fmt/format.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>

#include "frontend_llvm/translator/emit/flow.hpp"
#include "frontend_llvm/translator/emit/memory.hpp"
#include "frontend_llvm/translator/emit/resources.hpp"
#include "frontend_llvm/translator/emit/variables.hpp"
#include "frontend_llvm/translator/spaces.hpp"
#include "isa/launch_constants.hpp"

namespace vliw5::translator {
namespace {

bool uses_doubles(const llvm::Function& function) {
  const auto is_double = [](const llvm::Value* value) { return value->getType()->getScalarType()->isDoubleTy(); };
  return llvm::any_of(llvm::instructions(function), [&](const llvm::Instruction& instruction) {
    return is_double(&instruction) || llvm::any_of(instruction.operand_values(), is_double);
  });
}

void declare_launch(Context& context) {
  Writer& out = context.out;
  isa::Metadata& metadata = context.metadata;
  metadata.convention = isa::Convention::own;
  metadata.launch_buffer = 0;
  if (context.chip.has("double_denormals") && uses_doubles(context.function))
    metadata.float_mode.double_denormals_in = metadata.float_mode.double_denormals_out = true;
  if (metadata.group &&
      (std::ranges::max(*metadata.group) > isa::max_group_threads || context.largest_group() > isa::max_group_threads))
    refuse(context.function, fmt::format("a group has at most {} threads", isa::max_group_threads));

  if (!context.chip.has("compute"))
    out.declare("dcl_input_position_interp(linear_noperspective) vWinCoord0.xy__");
  else if (metadata.group)
    out.declare(fmt::format("dcl_num_thread_per_group {}", fmt::join(*metadata.group, ", ")));
  else
    out.declare(fmt::format("dcl_max_thread_per_group {}", context.largest_group()));
  out.declare(fmt::format("dcl_cb cb0[{}]", isa::launch_constant::count));
  if (metadata.arguments.empty()) return;
  const isa::Argument& last = metadata.arguments.back();
  out.declare(
      fmt::format("dcl_cb cb1[{}]", llvm::divideCeil(last.offset_bytes + last.size_bytes, isa::register_bytes)));
}

}  // namespace

std::string emit_kernel(Signature& kernel, const Chip& chip) {
  Context context(kernel, chip);
  if (const llvm::DISubprogram* source = context.function.getSubprogram())
    if (source->getFilename() == context.function.getParent()->getSourceFileName())
      context.out.set_source_line(source->getLine());
  declare_launch(context);
  declare_resources(context);
  const std::shared_ptr<Memory> global = global_memory(context);
  const std::map<unsigned, std::shared_ptr<Memory>> spaces = {{space::global, global},
                                                              {space::constant, global},
                                                              {space::local, local_memory(context)},
                                                              {space::private_, private_memory(context)},
                                                              {space::arguments, argument_memory(context)}};
  Variables variables(context);
  emit_flow(context, [&](const llvm::Instruction& instruction) {
    if (variables.note(instruction) || instruction.isTerminator() || llvm::isa<llvm::AllocaInst>(instruction)) return;
    const llvm::Value* pointer = accessed_pointer(instruction);
    if (!pointer) return context.define(instruction, emit_operation(context, instruction));
    const auto memory = spaces.find(pointer->getType()->getPointerAddressSpace());
    if (memory == spaces.end()) refuse_unhandled(instruction);
    context.define(instruction, emit_access(context, *memory->second, instruction));
  });
  return context.out.program(chip.has("compute"), context.metadata) + variables.comments();
}

}  // namespace vliw5::translator
