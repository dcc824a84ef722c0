#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

namespace vliw5::exec {

// Plain values, first in and first out, packed as closely as the host's caches like them.
class Tape {
 public:
  bool empty() const { return begin_ == end_; }
  size_t size() const { return static_cast<size_t>(end_ - begin_); }
  std::span<const std::byte> bytes() const { return {begin_, end_}; }
  void clear() { begin_ = end_ = storage_.get(); }

  // Gives room for a value that the caller makes there.
  std::byte* extend(size_t bytes) {
    if (static_cast<size_t>(limit_ - end_) < bytes) [[unlikely]]
      make_room(bytes);
    return std::exchange(end_, end_ + bytes);
  }

  template <class Value>
  void write(std::span<const Value> values) {
    static_assert(std::is_trivially_copyable_v<Value> && alignof(Value) <= alignment);
    if (!values.empty()) std::memcpy(extend(values.size_bytes()), values.data(), values.size_bytes());
  }

  // What these give lasts until the next write.
  template <class Value>
  const Value& front() const {
    return *reinterpret_cast<const Value*>(begin_);
  }

  template <class Value>
  std::span<const Value> read(size_t count) {
    static_assert(sizeof(Value) % alignment == 0);
    const std::span values(reinterpret_cast<const Value*>(begin_), count);
    begin_ += values.size_bytes();
    return values;
  }

 private:
  static constexpr size_t alignment = 4;

  [[gnu::noinline]] void make_room(size_t more) {
    const std::span held = bytes();
    std::unique_ptr<std::byte[]> old;
    if (const size_t wanted = held.size() + more; static_cast<size_t>(limit_ - storage_.get()) < wanted + wanted / 2) {
      old = std::exchange(storage_, std::make_unique_for_overwrite<std::byte[]>(2 * wanted + 256));
      limit_ = storage_.get() + 2 * wanted + 256;
    }
    begin_ = storage_.get();
    end_ = std::copy(held.begin(), held.end(), begin_);  // In GCC 12, std::ranges::copy goes byte by byte.
  }

  std::byte *begin_ = nullptr, *end_ = nullptr, *limit_ = nullptr;
  std::unique_ptr<std::byte[]> storage_;
};

}  // namespace vliw5::exec
