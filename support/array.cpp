#include "support/array.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace vliw5 {
namespace {

const std::array<std::string, 11> dtype_names = {"int8",   "int16",  "int32",   "int64",   "uint8",  "uint16",
                                                 "uint32", "uint64", "float16", "float32", "float64"};

template <class Predicate>
std::optional<DType> first_dtype(Predicate matches) {
  for (size_t i = 0; i < dtype_names.size(); ++i)
    if (matches(static_cast<DType>(i))) return static_cast<DType>(i);
  return std::nullopt;
}

// Many hosts give huge pages only on request. Without them, page faults take a tenth of a simple kernel's time.
void ask_for_huge_pages(void* memory, size_t size) {
  constexpr size_t huge_page_bytes = size_t{2} << 20;
  if (std::align(huge_page_bytes, huge_page_bytes, memory, size))
    madvise(memory, size / huge_page_bytes * huge_page_bytes, MADV_HUGEPAGE);
}

}  // namespace

std::string_view dtype_name(DType dtype) { return dtype_names[static_cast<size_t>(dtype)]; }
char dtype_kind(DType dtype) { return dtype_name(dtype).front(); }

size_t item_bytes(DType dtype) {
  return visit_dtype(dtype, [](auto zero) { return sizeof zero; });
}

std::optional<DType> find_dtype(std::string_view name) {
  return first_dtype([lower = to_lower(name)](DType dtype) { return dtype_name(dtype) == lower; });
}

std::optional<DType> find_dtype(char kind, size_t bytes) {
  return first_dtype([=](DType dtype) { return dtype_kind(dtype) == kind && item_bytes(dtype) == bytes; });
}

DType parse_dtype(std::string_view name) {
  if (const auto dtype = find_dtype(name)) return *dtype;
  const std::string nearest = suggestion(name, dtype_names);
  throw InputError(fmt::format("unknown type '{}'{}", name,
                               nearest.empty() ? fmt::format("; use {}", fmt::join(dtype_names, ", ")) : nearest));
}

std::string shape_text(const Shape& shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

size_t array_bytes(DType dtype, const Shape& shape) {
  if (std::ranges::count(shape, 0) > 0) return 0;
  size_t bytes = item_bytes(dtype);
  for (const size_t extent : shape)
    if (__builtin_mul_overflow(bytes, extent, &bytes) || bytes > max_array_bytes)
      throw InputError(
          fmt::format("an array of {} {} is past the limit of 2 GiB", shape_text(shape), dtype_name(dtype)));
  return bytes;
}

// calloc leaves the pages of a large array untouched until they are used.
Array::Array(DType dtype, Shape shape) : dtype_(dtype), shape_(std::move(shape)) {
  const size_t size = array_bytes(dtype_, shape_);
  owner_.reset(std::calloc(std::max<size_t>(size, 1), 1), [](void* memory) { std::free(memory); });
  if (!owner_) throw std::bad_alloc();
  ask_for_huge_pages(owner_.get(), size);
  bytes_ = {static_cast<std::byte*>(owner_.get()), size};
}

Array::Array(DType dtype, Shape shape, void* data, std::shared_ptr<void> owner)
    : dtype_(dtype),
      shape_(std::move(shape)),
      bytes_(static_cast<std::byte*>(data), array_bytes(dtype_, shape_)),
      owner_(std::move(owner)) {}

std::string Array::description() const { return fmt::format("{} {}", shape_text(shape_), dtype_name(dtype_)); }

double Array::number_at(size_t index) const {
  return visit_dtype(dtype_, [&]<class T>(T) { return static_cast<double>(as<T>()[index]); });
}

Array Array::copy() const {
  Array result(dtype_, shape_);
  std::ranges::copy(bytes_, result.bytes_.begin());
  return result;
}

Array Array::viewed_as(DType dtype, Shape shape) const {
  if (array_bytes(dtype, shape) != bytes_.size())
    throw InputError(fmt::format("the {} bytes of {} do not make {} {}", bytes_.size(), description(),
                                 shape_text(shape), dtype_name(dtype)));
  return {dtype, std::move(shape), bytes_.data(), owner_};
}

Array Array::viewed_as(DType dtype) const {
  if (item_bytes(dtype) == item_bytes(dtype_)) return viewed_as(dtype, shape_);
  if (shape_.empty() || shape_.back() * item_bytes(dtype_) % item_bytes(dtype) != 0)
    return viewed_as(dtype, {bytes_.size() / item_bytes(dtype)});
  Shape shape = shape_;
  shape.back() = shape.back() * item_bytes(dtype_) / item_bytes(dtype);
  return viewed_as(dtype, std::move(shape));
}

}  // namespace vliw5
