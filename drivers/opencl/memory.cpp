#include "drivers/opencl/memory.hpp"

#include <bit>
#include <cstring>

#include "drivers/opencl/device.hpp"
#include "drivers/opencl/image.hpp"
#include "support/arithmetic.hpp"

namespace vliw5::opencl {
namespace {

constexpr cl_mem_flags access_flags = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
constexpr cl_mem_flags host_flags = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;
constexpr cl_mem_flags host_access_flags = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;

cl_mem create_buffer(cl_context handle, cl_mem_flags flags, size_t size, void* host) {
  Context& context = Context::from(handle);
  flags = checked_flags(flags);
  require(size > 0 && size <= context.gpu.max_buffer_bytes(), CL_INVALID_BUFFER_SIZE);
  check_host_pointer(flags, host);
  const drivers::SimulatorTime copying;
  const Array array = flags & CL_MEM_USE_HOST_PTR ? Array(DType::uint8, {size}, host, nullptr) : new_storage(size);
  if (flags & CL_MEM_COPY_HOST_PTR) std::memcpy(array.bytes().data(), host, size);
  if (host) upload_first_contents(context, size);
  return (new Memory{{}, &context, flags, Buffer(array), size, flags & CL_MEM_USE_HOST_PTR ? host : nullptr})->handle();
}

cl_mem create_sub_buffer(cl_mem handle, cl_mem_flags flags, cl_buffer_create_type type, const void* description) {
  Memory& parent = Memory::from(handle);
  require(!parent.parent && !parent.image, CL_INVALID_MEM_OBJECT);
  flags = inherited_flags(flags, parent);
  require(type == CL_BUFFER_CREATE_TYPE_REGION && description, CL_INVALID_VALUE);
  const auto [origin, size] = *static_cast<const cl_buffer_region*>(description);
  require(size > 0, CL_INVALID_BUFFER_SIZE);
  require(size <= parent.size && origin <= parent.size - size, CL_INVALID_VALUE);
  require(origin % buffer_alignment_bytes == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET);
  void* host = flags & CL_MEM_USE_HOST_PTR ? parent.data() + origin : nullptr;
  return (new Memory{{}, parent.context, flags, parent.storage, size, host, origin, &parent})->handle();
}

void set_destructor_callback(cl_mem handle, void (*notify)(cl_mem, void*), void* data) {
  Memory& memory = Memory::from(handle);
  require(notify, CL_INVALID_VALUE);
  const std::scoped_lock lock(memory.changing);
  memory.destructors.emplace_back([=] { notify(handle, data); });
}

void get_memory_info(cl_mem handle, cl_mem_info name, size_t capacity, void* value, size_t* size) {
  Memory& memory = Memory::from(handle);
  const Reply reply{capacity, value, size};
  const std::scoped_lock lock(memory.changing);
  switch (name) {
    case CL_MEM_TYPE:
      return reply.as<cl_mem_object_type>(memory.image ? memory_type(memory.image->type) : CL_MEM_OBJECT_BUFFER);
    case CL_MEM_FLAGS: return reply.as<cl_mem_flags>(memory.flags);
    case CL_MEM_SIZE: return reply.as<size_t>(memory.size);
    case CL_MEM_HOST_PTR: return reply.as<void*>(memory.host);
    case CL_MEM_MAP_COUNT: return reply.as<cl_uint>(memory.maps.size());
    case CL_MEM_REFERENCE_COUNT: return reply.as<cl_uint>(memory.references());
    case CL_MEM_CONTEXT: return reply.as<cl_context>(memory.context->handle());
    case CL_MEM_ASSOCIATED_MEMOBJECT: return reply.as<cl_mem>(memory.parent ? memory.parent->handle() : nullptr);
    case CL_MEM_OFFSET: return reply.as<size_t>(memory.image ? 0 : memory.origin);
    default: throw Refusal{CL_INVALID_VALUE};
  }
}

}  // namespace

cl_mem_flags checked_flags(cl_mem_flags flags) {
  require((flags & ~(access_flags | host_flags | host_access_flags)) == 0, CL_INVALID_VALUE);
  require(std::popcount(flags & access_flags) <= 1 && std::popcount(flags & host_access_flags) <= 1, CL_INVALID_VALUE);
  require(!(flags & CL_MEM_USE_HOST_PTR) || (flags & host_flags) == CL_MEM_USE_HOST_PTR, CL_INVALID_VALUE);
  return flags == 0 ? CL_MEM_READ_WRITE : flags;
}

cl_mem_flags inherited_flags(cl_mem_flags flags, const Memory& parent) {
  checked_flags(flags);
  require(!(flags & host_flags), CL_INVALID_VALUE);
  const cl_mem_flags access = parent.flags & access_flags, host_access = parent.flags & host_access_flags;
  if (!(flags & access_flags)) flags |= access;
  if (!(flags & host_access_flags)) flags |= host_access;
  // It may allow less than its parent, but not more.
  require(!(access & ~CL_MEM_READ_WRITE) || (flags & access), CL_INVALID_VALUE);
  require(!host_access || (flags & (host_access | CL_MEM_HOST_NO_ACCESS)), CL_INVALID_VALUE);
  return checked_flags(flags | (parent.flags & host_flags));
}

void check_host_pointer(cl_mem_flags flags, const void* host) {
  require((host != nullptr) == ((flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0), CL_INVALID_HOST_PTR);
}

void upload_first_contents(Context& context, size_t size) {
  const drivers::CommandTimes times = context.gpu.card.transfer(drivers::Transfer::to_device, size);
  drivers::wait_until(drivers::now() + times.end - times.start);
}

Array new_storage(size_t size) {
  const size_t whole = round_up(size, isa::word_bytes);
  size_t room = whole + buffer_alignment_bytes;
  const auto owner = std::make_shared<Array>(DType::uint8, Shape{room});
  void* start = owner->bytes().data();
  return {DType::uint8, {whole}, std::align(buffer_alignment_bytes, whole, start, room), owner};
}

Input Memory::as_argument() const {
  Input input(storage);
  if (!image) {
    input.pointer_offset = origin;
    if (parent) input.pointer_bytes = size;
    return input;
  }
  Shape shape = {image->channels};
  for (unsigned axis = 0; axis < isa::coordinate_count(image->type); ++axis)
    shape.insert(shape.begin(), image->size[axis]);
  input.array = Array(image->dtype, shape, data(), nullptr);
  input.raw = image->raw;
  input.channel_order = static_cast<isa::ChannelOrder>(image->format.image_channel_order);
  return input;
}

Memory::~Memory() {
  watched.reset();
  for (cl_device_id device : context->devices) Gpu::from(device).card.note_freed_buffer();
  for (; !destructors.empty(); destructors.pop_back()) destructors.back()();
}

void add_memory_calls(cl_icd_dispatch& table) {
  table.clCreateBuffer = call<create_buffer>;
  table.clCreateSubBuffer = call<create_sub_buffer>;
  table.clRetainMemObject = call<Memory::retain>;
  table.clReleaseMemObject = call<Memory::release>;
  table.clSetMemObjectDestructorCallback = call<set_destructor_callback>;
  table.clGetMemObjectInfo = call<get_memory_info>;
}

}  // namespace vliw5::opencl
