#include "sim/sampling/snapshot.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "support/arithmetic.hpp"

namespace vliw5::sampling {
namespace {

constexpr size_t block_bytes = 4096;
constexpr std::array<std::byte, block_bytes> block_of_zeros{};

uintptr_t start_of(std::span<const std::byte> bytes) { return reinterpret_cast<uintptr_t>(bytes.data()); }

std::vector<std::span<std::byte>> without_overlap(const std::vector<exec::Memory>& memory) {
  std::vector<std::span<std::byte>> all, merged;
  for (const exec::Memory& each : memory)
    if (!each.bytes.empty()) all.push_back(each.bytes);
  std::ranges::sort(all, {}, start_of);
  for (const std::span<std::byte> bytes : all) {
    const size_t offset = merged.empty() ? 0 : start_of(bytes) - start_of(merged.back());
    if (merged.empty() || offset >= merged.back().size())
      merged.push_back(bytes);
    else
      merged.back() = {merged.back().data(), std::max(merged.back().size(), offset + bytes.size())};
  }
  return merged;
}

}  // namespace

Snapshot::Snapshot(const std::vector<exec::Memory>& memory, Storage& spare)
    : spare_(spare), storage_(std::exchange(spare, {})) {
  for (const std::span<std::byte> bytes : without_overlap(memory)) {
    parts_.push_back({bytes, states_.size()});
    states_.resize(states_.size() + divide_up(bytes.size(), block_bytes));
    size_ += bytes.size();
  }
  if (const size_t needed = states_.size() * block_bytes; storage_.size < needed)
    storage_ = {std::make_unique_for_overwrite<std::byte[]>(needed), needed};
}

Snapshot::~Snapshot() { spare_ = std::move(storage_); }

// Most outputs hold zeros at first, and a copy of those would cost the host new pages.
void Snapshot::keep_block(const Part& part, size_t place) {
  const size_t block = part.first_block + place, offset = place * block_bytes;
  if (states_[block] != State::untouched) return;
  const std::span bytes = part.bytes.subspan(offset, std::min(block_bytes, part.bytes.size() - offset));
  const bool holds_zeros = std::memcmp(bytes.data(), block_of_zeros.data(), bytes.size()) == 0;
  if (!holds_zeros) std::ranges::copy(bytes, &storage_.bytes[block * block_bytes]);
  states_[block] = holds_zeros ? State::zeros : State::copied;
  kept_.push_back({block, bytes});
}

void Snapshot::keep(std::span<const std::byte> bytes) {
  for (const Part& part : parts_) {
    const size_t offset = start_of(bytes) - start_of(part.bytes);
    if (offset >= part.bytes.size()) continue;
    const size_t end = std::min(offset + bytes.size(), part.bytes.size());
    for (size_t place = offset / block_bytes; place * block_bytes < end; ++place) keep_block(part, place);
  }
}

void Snapshot::keep_all() {
  for (const Part& part : parts_) keep(part.bytes);
}

void Snapshot::restore() {
  for (const auto& [block, bytes] : kept_) {
    const bool held_zeros = std::exchange(states_[block], State::untouched) == State::zeros;
    const std::byte* copy = held_zeros ? block_of_zeros.data() : &storage_.bytes[block * block_bytes];
    if (std::memcmp(bytes.data(), copy, bytes.size()) != 0) std::memcpy(bytes.data(), copy, bytes.size());
  }
  kept_.clear();
}

}  // namespace vliw5::sampling
