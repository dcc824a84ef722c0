#include "frontend_spirv/emit/memory.hpp"

namespace vliw5::spirv {
namespace {

std::array<uint32_t, 3> group_size(const Module& module, const EntryPoint& entry) {
  for (const Instruction& constant : module.constants)
    if (module.decoration(constant.id, DecorationBuiltIn) == BuiltInWorkgroupSize)
      return {module.number(constant[0]), module.number(constant[1]), module.number(constant[2])};
  for (const Instruction& mode : module.modes) {
    if (mode[0] != entry.function) continue;
    if (mode[1] == ExecutionModeLocalSize) return {mode[2], mode[3], mode[4]};
    if (mode[1] == ExecutionModeLocalSizeId)
      return {module.number(mode[2]), module.number(mode[3]), module.number(mode[4])};
  }
  malformed("a compute shader has no group size");
}

void declare_stage(Context& context, const EntryPoint& entry) {
  if (entry.model == ExecutionModelFragment) return;
  if (entry.model != ExecutionModelGLCompute)
    throw InputError(fmt::format("'{}' is of the stage {}; only compute and fragment shaders run", entry.name,
                                 name_in("ExecutionModel", entry.model)));
  if (!context.target.compute)
    throw InputError(
        fmt::format("a compute shader needs compute mode, which {} lacks; try hd4870 or hd5870", context.target.name));
  const auto& group = context.metadata.group.emplace(group_size(context.module, entry));
  if (std::ranges::max(group) > isa::max_group_threads || context.group_threads() - 1 >= isa::max_group_threads)
    throw InputError(fmt::format("a group has 1 to {} threads, not {}", isa::max_group_threads, fmt::join(group, "x")));
  context.out.declare(fmt::format("dcl_num_thread_per_group {}", fmt::join(group, ", ")));
}

}  // namespace

std::string emit_shader(const Module& module, const EntryPoint& entry, const Dialect& dialect,
                        const isa::Target& target, const std::string& file) {
  Context context(module, entry, dialect, target);
  try {
    declare_stage(context, entry);
    for (const Instruction& constant : module.constants)
      if (const std::optional<Words> words = emit_operation(context, constant)) context.define(constant, *words);
    make_variables(context);
    emit_flow(context);
  } catch (const InputError& error) {
    throw InputError({file, static_cast<int>(context.line)}, error.what());
  }
  for (const auto& memory : context.memories) memory->declare();
  isa::Metadata& metadata = context.metadata;
  metadata.name = entry.name;
  metadata.variables.assign(context.variables.begin(), context.variables.end());
  // Direct3D 11 asks for them.
  if (context.used_doubles && target.features().float_modes)
    metadata.float_mode.double_denormals_in = metadata.float_mode.double_denormals_out = true;
  return context.out.program(metadata.group.has_value(), metadata);
}

}  // namespace vliw5::spirv
