#pragma once

#include <bit>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "support/errors.hpp"

// Little-endian records in a file. Reading refuses any that the file is too short for.
namespace vliw5::isa {

static_assert(std::endian::native == std::endian::little);

inline std::string_view slice(std::string_view bytes, uint64_t offset, uint64_t size, std::string_view what) {
  if (offset > bytes.size() || size > bytes.size() - offset)
    throw InputError("the file is truncated or damaged: " + std::string(what) + " needs " + std::to_string(size) +
                     " bytes from offset " + std::to_string(offset) + ", but there are " +
                     std::to_string(bytes.size()));
  return bytes.substr(offset, size);
}

template <class T>
T record_at(std::string_view bytes, uint64_t offset, std::string_view what) {
  T record;
  std::memcpy(&record, slice(bytes, offset, sizeof(T), what).data(), sizeof(T));
  return record;
}

// As many whole records as there are.
template <class T>
std::vector<T> records(std::string_view bytes) {
  std::vector<T> all(bytes.size() / sizeof(T));
  if (!all.empty()) std::memcpy(all.data(), bytes.data(), all.size() * sizeof(T));
  return all;
}

template <class T>
std::string_view bytes_of(const std::vector<T>& records) {
  return {reinterpret_cast<const char*>(records.data()), records.size() * sizeof(T)};
}

template <class T>
void append_record(std::string& bytes, const T& record) {
  static_assert(std::is_trivially_copyable_v<T>);
  bytes.append(reinterpret_cast<const char*>(&record), sizeof record);
}

}  // namespace vliw5::isa
