#pragma once

#include <map>
#include <string>
#include <vector>

#include "tests/oracle/evaluator/evaluator.hpp"
#include "tests/oracle/evaluator/memory.hpp"

namespace vliw5::oracle {

// What the threads of a launch share.
struct World {
  const il::Module& module;
  const Setup& setup;
  const Machine& machine;
  std::map<std::string, Memory> memories;  // Buffers, "gdsN", and the current group's "ldsN" and "owned".
  uint64_t steps = 0;
};

// A thread's place in the launch. A pixel is a group of its own.
struct Identity {
  Extent absolute{}, in_group{}, group{};
  uint32_t flat_absolute = 0, flat_in_group = 0, flat_group = 0;
};

class Thread {
 public:
  Thread(World& world, const Identity& identity);

  // Runs to the next instruction that needs the rest of the group, and returns it; or to the end, and returns null.
  const il::Instruction* run();
  // Of an lds_read_vec_neighborExch: what this thread read, and what it gets after the exchange.
  const Vector& offered() const { return offered_; }
  void receive(const il::Instruction& instruction, const Vector& value) { write_result(instruction, value); }

  bool discarded() const { return discarded_; }
  Vector output(uint32_t number) { return registers_[{il::RegisterKind::output, number, 0}]; }

 private:
  using Block = std::vector<il::Instruction>;
  using Registers = std::map<std::tuple<il::RegisterKind, uint32_t, uint32_t>, Vector>;  // By kind, number, element.

  struct Frame {
    const Block* block = nullptr;
    const il::Instruction* owner = nullptr;  // Null for main.
    size_t next = 0;
    uint32_t repeats = 0;  // That a counted loop has left.
  };

  struct Address {
    Memory& memory;
    uint64_t byte;

    uint64_t dword(uint32_t alignment = 4) const {
      if (byte % alignment != 0) throw Undefined("an address is not aligned");
      return byte / 4;
    }
  };

  // thread.cpp
  bool step(const il::Instruction& instruction);
  bool passes(const il::Instruction& instruction);
  void finish_block();
  void unwind_to(std::initializer_list<il::Opcode> owners);
  void enter_switch(const il::Instruction& instruction);
  void enter_macro(const il::Instruction& call);
  void leave_macro(const il::Instruction& call);
  void calculate(const il::Instruction& instruction);

  // operands.cpp
  Vector& storage(const il::Operand& operand);
  uint32_t element(const il::Operand& operand);
  Vector fetch(const il::Operand& operand);
  Vector read(const il::Operand& operand, char type);
  Vector source(const il::Instruction& instruction, size_t index);
  void write(const il::Operand& operand, const Vector& value, unsigned channels = 15);
  void write_result(const il::Instruction& instruction, const Vector& value);
  Vector load(const Address& at, const il::Operand& mask);
  void store(const Address& at, const il::Operand& mask, const Vector& value);

  // transfers.cpp
  bool transfer(const il::Instruction& instruction);
  Address address(const il::Instruction& instruction);
  void load_part(const il::Instruction& instruction, uint32_t bytes, bool is_signed);
  void store_part(const il::Instruction& instruction, uint32_t bytes);
  void atomic(const il::Instruction& instruction);
  Address owned_address(const il::Instruction& instruction, uint32_t owner, uint32_t dword);

  World& world_;
  Identity identity_;
  Accessor who_;
  std::vector<Frame> frames_;
  Registers registers_;
  std::vector<Registers> macro_registers_;
  Vector offered_;
  bool discarded_ = false;
};

// The result of a sample, fetch4, load or resinfo whose first source is `at`.
Vector read_texture(const il::Instruction& instruction, const Vector& at, const il::Resource& resource,
                    const Texture& texture);

}  // namespace vliw5::oracle
