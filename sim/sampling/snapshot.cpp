#include "sim/sampling/snapshot.hpp"

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>

namespace vliw5::sampling {
namespace {

void put_back(std::span<std::byte> memory, const std::byte* copy) {
  constexpr size_t block_bytes = 4096;
  for (size_t offset = 0; offset < memory.size(); offset += block_bytes) {
    const size_t bytes = std::min(block_bytes, memory.size() - offset);
    if (std::memcmp(&memory[offset], copy + offset, bytes) != 0) std::memcpy(&memory[offset], copy + offset, bytes);
  }
}

}  // namespace

Snapshot::Snapshot(std::vector<exec::Memory> memory, std::vector<std::byte>& storage)
    : memory_(std::move(memory)), copies_(storage) {
  storage.clear();
  storage.reserve(total_bytes(memory_));
  for (const exec::Memory& part : memory_) storage.insert(storage.end(), part.bytes.begin(), part.bytes.end());
}

void Snapshot::restore() const { restore(0, UINT64_MAX); }

void Snapshot::restore(uint64_t device_address, uint64_t bytes) const {
  const std::byte* copy = copies_.data();
  for (const exec::Memory& part : memory_) {
    const uint64_t start = part.address;
    const uint64_t from = std::max(device_address, start);
    const uint64_t to = std::min(device_address + bytes, start + part.bytes.size());
    if (from < to) put_back(part.bytes.subspan(from - start, to - from), copy + (from - start));
    copy += part.bytes.size();
  }
}

size_t total_bytes(const std::vector<exec::Memory>& memory) {
  size_t bytes = 0;
  for (const exec::Memory& part : memory) bytes += part.bytes.size();
  return bytes;
}

}  // namespace vliw5::sampling
