// Images from files, modules, and their names.
#include <algorithm>

#include "drivers/cal/runtime/state.hpp"
#include "drivers/cal/runtime/targets.hpp"
#include "isa/binary.hpp"
#include "isa/containers/cal_image.hpp"
#include "sim/bind/geometry.hpp"
#include "sim/exec/kernel.hpp"
#include "sim/timing/occupancy.hpp"
#include "support/arithmetic.hpp"

namespace vliw5::cal {
namespace {

// Code for another chip of the same generation will do, if it passes this chip's checks.
isa::CalKernel kernel_for(const config::Config& chip, const std::vector<isa::CalKernel>& kernels) {
  auto found = std::ranges::find(kernels, target_of(chip), &isa::CalKernel::target);
  if (found == kernels.end())
    found =
        std::ranges::find(kernels, chip.isa.generation, [](const auto& kernel) { return kernel.program.generation; });
  if (found == kernels.end())
    throw InputError(fmt::format("the image has code for CAL's target {}, but {} is target {}", kernels.front().target,
                                 chip.name, static_cast<unsigned>(target_of(chip))));
  return *found;
}

CALmodule load_module(Context& context, const std::string& image) {
  isa::CalKernel stored = kernel_for(context.card.config(), isa::load_cal_image(image));
  const Kernel kernel = context.card.load({isa::save_binary(stored.program), "CAL image", Language::binary});
  const CALmodule handle = context.modules.add({kernel, uses_of(kernel)});
  Module& module = context.modules.get(handle);
  module.entry = context.functions.add(handle);
  for (const std::string& text : names_of(kernel)) stored.names.insert(text);
  for (const std::string& text : stored.names) module.names[text] = context.names.add({handle, text});
  return handle;
}

CALfuncInfo function_info(const Kernel& kernel) {
  const config::Config& chip = kernel.config();
  const isa::Metadata& metadata = kernel.program().metadata;
  const exec::Needs& needs = kernel.decoded(metadata.stage).needs();
  const auto group = metadata.group.value_or(std::array{0U, 0U, 0U});
  const auto threads = static_cast<CALuint>(bind::volume(group));
  const timing::Occupancy resident =
      timing::occupancy({.wavefronts = std::max(1, divide_up<int>(static_cast<int>(threads), chip.simd.lanes)),
                         .gprs = needs.gprs,
                         .shared_gprs = metadata.shared_gprs,
                         .stack_entries = needs.stack_entries,
                         .lds_bytes = metadata.lds_bytes,
                         .compute = metadata.stage == isa::Stage::compute},
                        chip);
  const auto count = [](int number) { return static_cast<CALuint>(number); };
  return {.maxScratchRegsNeeded = count(metadata.scratch_vectors),
          .numSharedGPRUser = count(metadata.shared_gprs),
          .numSharedGPRTotal = count(metadata.shared_gprs),
          .numThreadPerGroup = threads,
          .numThreadPerGroupX = group[0],
          .numThreadPerGroupY = group[1],
          .numThreadPerGroupZ = group[2],
          .totalNumThreadGroup = count(resident.groups * chip.simd.count),
          .numWavefrontPerSIMD = count(resident.wavefronts),
          .wavefrontSize = count(chip.simd.lanes),
          .numGPRsAvailable = count(chip.simd.registers - 2 * chip.isa.clause_temporaries),
          .numGPRsUsed = count(needs.gprs),
          .LDSSizeAvailable = count(chip.lds.kib * 1024),
          .LDSSizeUsed = metadata.lds_bytes,
          .stackSizeAvailable = count(chip.simd.stack_entries),
          .stackSizeUsed = count(needs.stack_entries)};
}

}  // namespace

extern "C" {

CALresult calImageRead(CALimage* image, const CALvoid* bytes, CALuint size) {
  return guarded(runtime_error_text, [&] {
    cleared(image);
    const std::string_view file(&pointee(static_cast<const char*>(bytes)), size);
    isa::load_cal_image(file);
    *image = static_cast<CALimage>(new_image(file));
  });
}

CALresult calImageFree(CALimage image) {
  return guarded(runtime_error_text, [&] { free_image(image); });
}

CALresult calModuleLoad(CALmodule* module, CALcontext context, CALimage image) {
  return call([&](State& state) {
    const drivers::SimulatorTime decoding;
    cleared(module);
    Context& owner = state.contexts.get(context);
    *module = load_module(owner, image_bytes(image));
  });
}

CALresult calModuleUnload(CALcontext context, CALmodule module) {
  return call([&](State& state) {
    Context& owner = state.contexts.get(context);
    const Module& loaded = owner.modules.get(module);
    owner.functions.erase(loaded.entry);
    for (const auto& [text, name] : loaded.names) owner.names.erase(name);
    owner.modules.erase(module);
  });
}

CALresult calModuleGetEntry(CALfunc* function, CALcontext context, CALmodule module, const CALchar* text) {
  return call([&](State& state) {
    cleared(function);
    const Module& loaded = state.contexts.get(context).modules.get(module);
    require(std::string_view(&pointee(text)) == "main", CAL_RESULT_ERROR, "a module's only function is 'main'");
    *function = loaded.entry;
  });
}

CALresult calModuleGetName(CALname* name, CALcontext context, CALmodule module, const CALchar* text) {
  return call([&](State& state) {
    cleared(name);
    const Module& loaded = state.contexts.get(context).modules.get(module);
    const auto found = loaded.names.find(&pointee(text));
    if (found == loaded.names.end()) throw Refusal{CAL_RESULT_ERROR, fmt::format("the module has no name '{}'", text)};
    *name = found->second;
  });
}

CALresult calModuleGetFuncInfo(CALfuncInfo* info, CALcontext context, CALmodule module, CALfunc function) {
  return call([&](State& state) {
    const Module& loaded = state.contexts.get(context).modules.get(module);
    require(function == loaded.entry, CAL_RESULT_BAD_HANDLE, "this is not the module's function");
    pointee(info) = function_info(loaded.kernel);
  });
}

}  // extern "C"
}  // namespace vliw5::cal
