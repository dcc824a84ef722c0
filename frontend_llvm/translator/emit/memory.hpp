#pragma once

#include <memory>

#include "frontend_llvm/translator/emit/context.hpp"

namespace vliw5::translator {

// A byte of memory, and what is known of its place.
struct Address {
  Word word;
  uint32_t modulus = 1, residue = 0;  // word % modulus == residue. The modulus is a power of two up to 16.

  uint32_t alignment() const { return residue == 0 ? modulus : residue & (0 - residue); }
  Address plus(Writer& out, uint32_t bytes) const {
    return {out.plus(word, bytes), modulus, (residue + bytes) % modulus};
  }
};

// One address space. Every address is aligned to the size of what it is asked for, up to a dword.
class Memory {
 public:
  explicit Memory(Context& context) : context_(context) {}
  virtual ~Memory() = default;

  // Up to four dwords.
  virtual Words load(const llvm::Instruction& access, const Address& at, unsigned dwords) = 0;
  virtual void store(const llvm::Instruction& access, const Address& at, const Words& dwords) = 0;
  // One byte or two. By default these go through the whole dword, so a store is right only for private memory.
  virtual Word load_part(const llvm::Instruction& access, const Address& at, unsigned bytes);
  virtual void store_part(const llvm::Instruction& access, const Address& at, unsigned bytes, const Word& value);
  virtual Words atomic(const llvm::Instruction& access, const Address& at, const il::AtomicUpdate& atomic);

 protected:
  // The dword that holds a byte, and the byte's first bit in it.
  std::pair<Address, Word> dword_and_bit(const Address& at);
  // Memory that is an array of IL's registers, with `channels` dwords in each: 1 or 4.
  Words load_from_array(const std::string& array, unsigned channels, const Address& at, unsigned dwords);
  void store_in_array(const std::string& array, unsigned channels, const Address& at, const Words& dwords);
  // Memory that is a part of UAV 11, from `start`.
  Words load_from_window(const Word& start, const Address& at, unsigned dwords);
  void store_in_window(const Word& start, const Address& at, const Words& dwords);

  Context& context_;
  Writer& out_ = context_.out;

 private:
  std::string element_of(const std::string& array, unsigned channels, const Address& at);
  Words is_channel(const Address& at);
};

// Each lays out its variables, and enters them in the context.
std::unique_ptr<Memory> global_memory(Context& context);  // With __constant.
std::unique_ptr<Memory> local_memory(Context& context);
std::unique_ptr<Memory> private_memory(Context& context);
std::unique_ptr<Memory> argument_memory(Context& context);
// Null unless each thread can be shown to write only its own part.
std::unique_ptr<Memory> owned_local_memory(Context& context);

// The pointer that a load, store or atomic goes through, or null.
const llvm::Value* accessed_pointer(const llvm::Instruction& instruction);
std::vector<const llvm::Instruction*> accesses_in(const llvm::Function& function, unsigned space);
// The arguments and variables that an access may reach; nothing if that is not known.
std::optional<std::vector<const llvm::Value*>> objects_of(const llvm::Instruction& access);
// The variables of the program that a kernel uses, in this space.
std::vector<const llvm::GlobalVariable*> variables_in(const llvm::Function& function, unsigned space);
// With the word left out.
Address known_place(const llvm::Instruction& access);

// Any load, store or atomic, in the pieces that its alignment allows.
Words emit_access(Context& context, Memory& memory, const llvm::Instruction& access);

}  // namespace vliw5::translator
