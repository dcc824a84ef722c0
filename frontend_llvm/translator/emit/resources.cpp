#include "frontend_llvm/translator/emit/resources.hpp"

#include "frontend_llvm/translator/calls.hpp"
#include "isa/launch_constants.hpp"

namespace vliw5::translator {
namespace {

void declare_image(Context& context, const isa::Argument& image) {
  const bool written = image.kind == isa::Argument::Kind::write_image;
  if (!written || context.chip.has("images")) context.out.declare_image(image.target, image.image_type, written);
}

bool prints(llvm::Function& kernel) {
  return !calls_of(launch_constant_hook(isa::launch_constant::printing), kernel).empty();
}

}  // namespace

void declare_resources(Context& context) {
  for (const isa::Argument& argument : context.metadata.arguments)
    if (argument.is_image()) declare_image(context, argument);
  if (!prints(context.function)) return;
  const bool shared = context.chip.has("atomics");
  context.metadata.printing = shared ? isa::Printing::shared : isa::Printing::by_thread;
  context.out.declare(shared ? "dcl_raw_uav_id(9)" : "dcl_raw_uav_id(11)");
}

}  // namespace vliw5::translator
