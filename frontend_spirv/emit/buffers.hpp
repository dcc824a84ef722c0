#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "frontend_spirv/emit/memory.hpp"

// Memory that threads share, which IL addresses by bytes.
namespace vliw5::spirv {

// Within a block, it makes one instruction of the accesses to neighbouring dwords.
class Buffer : public Memory {
 public:
  Buffer(Context& context, bool read_only, bool coherent)
      : Memory(context), read_only_(read_only), may_be_stale_(coherent) {}

  Words load(const Address& at, size_t dwords) override;
  void store(const Address& at, const Words& dwords) override;
  Word atomic(const Atomic& atomic, const Address& at) override;
  Word size_in_bytes() override;
  void settle() override;

 private:
  struct Run {
    Address at;
    Words dwords;
  };

  uint32_t id();
  void write_held();

  bool read_only_;
  bool may_be_stale_;  // What the cache holds of it.
  std::optional<uint32_t> id_;
  isa::Variable* size_ = nullptr;
  std::vector<Run> loaded_;
  std::optional<Run> held_;
};

// The hidden counter of an append, consume or structured buffer.
class Counter : public Memory {
 public:
  using Memory::Memory;
  Word atomic(const Atomic& atomic, const Address& at) override;

 private:
  std::optional<uint32_t> id_;
};

// Evergreen's LDS, where the variables lie one after another.
class BankedLds : public Memory {
 public:
  BankedLds(Context& context, const Layout& layout) : Memory(context), bytes_(layout.bytes) {}
  Words load(const Address& at, size_t dwords) override;
  void store(const Address& at, const Words& dwords) override;
  Word atomic(const Atomic& atomic, const Address& at) override;

 private:
  uint32_t id();

  uint32_t bytes_;
  std::optional<uint32_t> id_;
};

// RV770's LDS. Each thread owns one element of each array, and writes no other.
class OwnedLds : public Memory {
 public:
  OwnedLds(Context& context, const Layout& layout);
  Words load(const Address& at, size_t dwords) override;
  void store(const Address& at, const Words& dwords) override;
  void declare() override;

 private:
  // The element's owner, and the byte in the owner's area.
  std::pair<Word, Word> locate(const Address& at);

  uint32_t element_bytes_ = 0;
  std::optional<uint32_t> start_;
};

}  // namespace vliw5::spirv
