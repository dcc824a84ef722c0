// The platform, and the symbols by which the loader finds it (cl_khr_icd).
#include <algorithm>
#include <string_view>
#include <vector>

#include "drivers/common/system.hpp"
#include "drivers/opencl/device.hpp"
#include "frontend_llvm/compiler.hpp"
#include "sim/report/version.hpp"

namespace vliw5::opencl {
namespace {

template <class Handle>
void give_list(const std::vector<Handle>& all, cl_uint capacity, Handle* handles, cl_uint* count) {
  require(handles ? capacity > 0 : count != nullptr, CL_INVALID_VALUE);
  if (handles) std::copy_n(all.begin(), std::min<size_t>(capacity, all.size()), handles);
  if (count) *count = all.size();
}

Platform& platform_or_default(cl_platform_id handle) { return handle ? Platform::from(handle) : Platform::instance(); }

void check_platform(cl_platform_id handle) { Platform::from(handle); }

void get_platform_ids(cl_uint capacity, cl_platform_id* platforms, cl_uint* count) {
  give_list({Platform::instance().handle()}, capacity, platforms, count);
}

void get_platform_info(cl_platform_id platform, cl_platform_info name, size_t capacity, void* value, size_t* size) {
  platform_or_default(platform);
  const Reply reply{capacity, value, size};
  switch (name) {
    case CL_PLATFORM_PROFILE: return reply.text("FULL_PROFILE");
    case CL_PLATFORM_VERSION: return reply.text("OpenCL 1.2 vliw5 " + std::string(report::product_version()));
    case CL_PLATFORM_NAME:
    case CL_PLATFORM_VENDOR: return reply.text("vliw5");
    case CL_PLATFORM_EXTENSIONS: return reply.text("cl_khr_icd");
    case CL_PLATFORM_ICD_SUFFIX_KHR: return reply.text("VLIW5");
    default: throw Refusal{CL_INVALID_VALUE};
  }
}

void get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint capacity, cl_device_id* devices,
                    cl_uint* count) {
  if (count) *count = 0;
  give_list(platform_or_default(platform).devices_of_type(type), capacity, devices, count);
}

void* extension_function(const char* name) {
  const std::string_view wanted = name ? name : "";
  if (wanted == "clIcdGetPlatformIDsKHR") return reinterpret_cast<void*>(call<get_platform_ids>);
  if (wanted == "clGetPlatformInfo") return reinterpret_cast<void*>(call<get_platform_info>);
  return nullptr;
}

}  // namespace

Platform& Platform::instance() {
  static Platform* const platform = [] {
    auto* made = new Platform;
    try {
      drivers::System& system = drivers::System::instance();
      opencl_c::require_global_memory(system.settings().chip.target());
      for (drivers::Card& card : system.cards()) made->gpus.emplace_back(card, system.settings());
    } catch (const InputError& error) {
      drivers::complain(std::string("there is no OpenCL device: ") + error.what());
    }
    return made;
  }();
  return *platform;
}

std::vector<cl_device_id> Platform::devices_of_type(cl_device_type type) {
  constexpr cl_device_type ours = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_GPU,
                           others = CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
  require(type == CL_DEVICE_TYPE_ALL || (type != 0 && (type & ~(ours | others)) == 0), CL_INVALID_DEVICE_TYPE);
  require(!gpus.empty() && (type & ours), CL_DEVICE_NOT_FOUND);
  if (!(type & CL_DEVICE_TYPE_GPU)) return {gpus.front().handle()};
  std::vector<cl_device_id> devices;
  for (Gpu& gpu : gpus) devices.push_back(gpu.handle());
  return devices;
}

void add_platform_calls(cl_icd_dispatch& table) {
  table.clGetPlatformIDs = call<get_platform_ids>;
  table.clGetPlatformInfo = call<get_platform_info>;
  table.clUnloadPlatformCompiler = call<check_platform>;
  table.clGetDeviceIDs = call<get_device_ids>;
  table.clGetExtensionFunctionAddress = extension_function;
  table.clGetExtensionFunctionAddressForPlatform = [](cl_platform_id platform, const char* name) {
    return platform == Platform::instance().handle() ? extension_function(name) : nullptr;
  };
}

}  // namespace vliw5::opencl

extern "C" {

[[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(const char* name) {
  return vliw5::opencl::extension_function(name);
}

[[gnu::visibility("default")]] cl_int clIcdGetPlatformIDsKHR(cl_uint capacity, cl_platform_id* platforms,
                                                             cl_uint* count) {
  return vliw5::opencl::dispatch_table().clGetPlatformIDs(capacity, platforms, count);
}

[[gnu::visibility("default")]] cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t capacity,
                                                        void* value, size_t* size) {
  return vliw5::opencl::dispatch_table().clGetPlatformInfo(platform, name, capacity, value, size);
}
}
