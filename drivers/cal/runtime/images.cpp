#include "drivers/cal/runtime/images.hpp"

#include <fmt/core.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <new>
#include <optional>

#include "drivers/cal/runtime/calls.hpp"
#include "isa/code.hpp"
#include "isa/containers/cal_image.hpp"
#include "support/files.hpp"
#include "support/fork_safe_mutex.hpp"

namespace vliw5::cal {
namespace {

struct Images {
  ForkSafeMutex changing;
  std::map<const void*, size_t> sizes;
};

// Never destroyed, since programs free images while they exit.
Images& own_images() {
  static auto* const all = new Images;
  return *all;
}

// The kernel of the operating system does the reading, so a wild pointer gives an error.
std::optional<std::string> try_to_read(const void* memory, size_t size) {
  if (size > max_source_bytes) return std::nullopt;
  std::string bytes(size, '\0');
  const iovec to{bytes.data(), size}, from{const_cast<void*>(memory), size};
  if (process_vm_readv(getpid(), &to, 1, &from, 1, 0) != static_cast<ssize_t>(size)) return std::nullopt;
  return bytes;
}

std::string programs_own_image(const void* image) {
  for (std::string start;;) {
    const std::optional<size_t> size = isa::cal_image_size(start);
    if (size && *size <= start.size()) return start;
    const std::optional<std::string> more = size ? try_to_read(image, *size) : std::nullopt;
    require(more.has_value(), CAL_RESULT_BAD_HANDLE, "this is not an image or an object, or it has been freed");
    start = *more;
  }
}

}  // namespace

void* new_image(std::string_view bytes) {
  // No call gives an object's size, so programs that patch one scan a fixed length.
  constexpr size_t spare_bytes = 1 << 20;
  void* image = std::calloc(bytes.size() + spare_bytes, 1);
  if (!image) throw std::bad_alloc();
  std::memcpy(image, bytes.data(), bytes.size());
  const std::scoped_lock lock(own_images().changing);
  own_images().sizes[image] = bytes.size();
  return image;
}

void free_image(void* image) {
  const std::scoped_lock lock(own_images().changing);
  if (own_images().sizes.erase(image) == 0) {
    programs_own_image(image);  // It may lie anywhere, so it stays.
    return;
  }
  explicit_bzero(image, 1);
  std::free(image);
}

std::string image_bytes(const void* image) {
  const std::scoped_lock lock(own_images().changing);
  const auto found = own_images().sizes.find(image);
  if (found == own_images().sizes.end()) return programs_own_image(image);
  return {static_cast<const char*>(image), found->second};
}

std::vector<Use> uses_of(const Kernel& kernel) {
  const Record figures = kernel.figures();
  std::map<std::string, bool> written;
  for (const std::string& port : std::get<std::vector<std::string>>(figures.at("reads"))) written[port] = false;
  for (const std::string& port : std::get<std::vector<std::string>>(figures.at("writes"))) written[port] = true;
  std::vector<Use> uses;
  for (const auto& [port, is_written] : written) uses.push_back({port == "g" ? "g[]" : port, port, is_written});
  return uses;
}

std::vector<std::string> names_of(const Kernel& kernel) {
  std::vector<std::string> names;
  for (const Use& use : uses_of(kernel)) names.push_back(use.name);
  for (const isa::CfInstruction& cf : isa::decode(kernel.program()).cf)
    for (const isa::FetchInstruction& fetch : cf.fetches)
      if (info(fetch.op).format == isa::FetchFormat::texture) names.push_back(fmt::format("s{}", fetch.sampler));
  return names;
}

}  // namespace vliw5::cal
