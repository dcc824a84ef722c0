#include <fmt/format.h>

#include <algorithm>

#include "frontend_spirv/emit/context.hpp"
#include "support/errors.hpp"

namespace vliw5::spirv {
namespace {

std::array<uint32_t, 3> group_size(const Module& module, const EntryPoint& entry) {
  for (const auto& [id, constant] : module.constants) {
    const bool is_size =
        module.decoration(id, spv::Decoration::BuiltIn) == static_cast<uint32_t>(spv::BuiltIn::WorkgroupSize);
    if (is_size && constant.words.size() == 3) return {constant.words[0], constant.words[1], constant.words[2]};
  }
  for (const Instruction& mode : module.modes) {
    const auto kind = static_cast<spv::ExecutionMode>(mode[1]);
    if (mode[0] != entry.function) continue;
    if (kind == spv::ExecutionMode::LocalSize) return {mode[2], mode[3], mode[4]};
    if (kind == spv::ExecutionMode::LocalSizeId)
      return {module.number(mode[2]), module.number(mode[3]), module.number(mode[4])};
  }
  malformed("a compute shader has no group size");
}

void declare_stage(Context& context, const EntryPoint& entry) {
  if (entry.model == spv::ExecutionModel::Fragment) return;
  if (entry.model != spv::ExecutionModel::GLCompute)
    throw InputError(fmt::format("'{}' is of the stage {}; only compute and fragment shaders run", entry.name,
                                 name_in("ExecutionModel", static_cast<uint32_t>(entry.model))));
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
  std::optional<Context> context;
  try {
    declare_stage(context.emplace(module, entry, dialect, target), entry);
    make_variables(*context);
    emit_flow(*context);
  } catch (const InputError& error) {
    throw InputError({file, context ? static_cast<int>(context->line) : 0}, error.what());
  }
  for (const std::unique_ptr<Memory>& memory : context->memories) memory->declare();
  isa::Metadata& metadata = context->metadata;
  metadata.variables.assign(context->variables.begin(), context->variables.end());
  // Direct3D 11 asks for them.
  if (context->used_doubles && target.features().float_modes)
    metadata.float_mode.double_denormals_in = metadata.float_mode.double_denormals_out = true;
  return context->out.program(metadata.group.has_value(), metadata);
}

}  // namespace vliw5::spirv
