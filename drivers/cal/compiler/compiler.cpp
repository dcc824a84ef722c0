// libaticalcl.so. It needs neither calInit nor a device.
#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "assembler/assembler.hpp"
#include "drivers/cal/include/calcl.h"
#include "drivers/cal/runtime/calls.hpp"
#include "drivers/cal/runtime/images.hpp"
#include "drivers/cal/runtime/targets.hpp"
#include "drivers/common/clock.hpp"
#include "frontend_il/parser.hpp"
#include "isa/containers/cal_image.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace vliw5::cal {
namespace {

thread_local ErrorText compiler_error_text;

template <class Body>
CALresult compiler_call(Body body) {
  const drivers::SimulatorTime compiling;
  return guarded(compiler_error_text, body);
}

// A program may bind what the kernel declares and never uses.
std::set<std::string> declared_names(const std::string& il) {
  const il::Declarations declared = il::parse(il, "IL").declared;
  std::set<std::string> names;
  const auto add = [&](std::string_view prefix, const auto& numbered) {
    for (const auto& entry : numbered) names.insert(fmt::format("{}{}", prefix, entry.first));
  };
  add("cb", declared.constant_buffers);
  add("i", declared.resources);
  add("i", declared.srvs);
  add("uav", declared.uavs);
  for (const uint32_t number : declared.outputs) names.insert(fmt::format("o{}", number));
  if (il.find("g[") != std::string::npos) names.insert("g[]");
  return names;
}

// CAL's kernels have no names. One that comes from the text is the same on every chip and in every run.
CALobject new_object(const Kernel& kernel, isa::CalKernel stored) {
  constexpr size_t hash_digits = 6;
  isa::Metadata& metadata = stored.program.metadata;
  if (metadata.name.empty())
    metadata.name = fmt::format("{}_{}", metadata.stage == isa::Stage::compute ? "cs" : "ps",
                                content_hash(kernel.source().bytes).substr(0, hash_digits));
  for (const std::string& name : names_of(kernel)) stored.names.insert(name);
  return static_cast<CALobject>(new_image(isa::save_cal_image({stored})));
}

void disassemble_to(const void* image, CALLogFunction log) {
  require(log != nullptr, CAL_RESULT_INVALID_PARAMETER, "there is no function to take the lines");
  for (const isa::CalKernel& kernel : isa::load_cal_image(image_bytes(image)))
    for (const std::string& line : source_lines(assembler::disassemble(kernel.program))) log((line + '\n').c_str());
}

}  // namespace

extern "C" {

CALresult calclGetVersion(CALuint* major, CALuint* minor, CALuint* build) {
  return compiler_call([&] { report_version(major, minor, build); });
}

const CALchar* calclGetErrorString() { return compiler_error_text.get(); }

CALresult calclCompile(CALobject* object, CALlanguage language, const CALchar* source, CALtarget target) {
  return compiler_call([&] {
    cleared(object);
    require(language == CAL_LANGUAGE_IL, CAL_RESULT_INVALID_PARAMETER, "the only language is IL");
    const std::string il = &pointee(source);
    const Kernel kernel({il, "IL", Language::il}, chip_for(target));
    *object = new_object(kernel, {target, kernel.program(), declared_names(il), il});
  });
}

CALresult calclAssembleObject(CALobject* object, CALCLprogramType type, const CALchar* listing, CALtarget target) {
  return compiler_call([&] {
    cleared(object);
    require(type == CAL_PROGRAM_TYPE_PS || type == CAL_PROGRAM_TYPE_CS, CAL_RESULT_INVALID_PARAMETER,
            "a program is of the type PS or CS");
    const Kernel kernel({&pointee(listing), "listing", Language::listing}, chip_for(target));
    isa::Program program = kernel.program();
    program.metadata.stage = type == CAL_PROGRAM_TYPE_CS ? isa::Stage::compute : isa::Stage::pixel;
    program.metadata.stage_stated = true;
    *object = new_object(kernel, {target, std::move(program)});
  });
}

CALresult calclLink(CALimage* image, CALobject* objects, CALuint count) {
  return compiler_call([&] {
    cleared(image);
    require(objects != nullptr && count > 0, CAL_RESULT_INVALID_PARAMETER, "there are no objects");
    std::vector<isa::CalKernel> kernels;
    for (CALobject object : std::span(objects, count))
      for (isa::CalKernel& kernel : isa::load_cal_image(image_bytes(object))) kernels.push_back(std::move(kernel));
    *image = static_cast<CALimage>(new_image(isa::save_cal_image(kernels)));
  });
}

CALresult calclFreeObject(CALobject object) {
  return compiler_call([&] { free_image(object); });
}

CALresult calclFreeImage(CALimage image) {
  return compiler_call([&] { free_image(image); });
}

void calclDisassembleObject(const CALobject* object, CALLogFunction log) {
  compiler_call([&] { disassemble_to(pointee(object), log); });
}

void calclDisassembleImage(CALimage image, CALLogFunction log) {
  compiler_call([&] { disassemble_to(image, log); });
}

CALresult calclImageGetSize(CALuint* size, CALimage image) {
  return compiler_call([&] {
    cleared(size);
    *size = image_bytes(image).size();
  });
}

CALresult calclImageWrite(CALvoid* bytes, CALuint size, CALimage image) {
  return compiler_call([&] {
    const std::string file = image_bytes(image);
    require(size >= file.size(), CAL_RESULT_ERROR, "the buffer is smaller than the image");
    std::ranges::copy(file, &pointee(static_cast<char*>(bytes)));
  });
}

CALresult calclExtSupported(CALuint /*extension*/) {
  compiler_error_text.set("the compiler has no extensions");
  return CAL_RESULT_NOT_SUPPORTED;
}

CALresult calclExtGetProc(CALvoid** function, CALuint extension, const CALchar* /*name*/) {
  if (function) *function = nullptr;
  return calclExtSupported(extension);
}

}  // extern "C"
}  // namespace vliw5::cal
