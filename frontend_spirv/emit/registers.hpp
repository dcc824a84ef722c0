#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "frontend_spirv/emit/memory.hpp"

// Memory that IL addresses by whole registers of four dwords.
namespace vliw5::spirv {

class Registers : public Memory {
 public:
  Registers(Context& context, uint32_t bytes);
  Words load(const Address& at, size_t dwords) override;

 protected:
  virtual std::string declared_name() = 0;  // Such as "x3".
  // The register that holds an address whose strides are whole registers.
  std::string register_at(const Address& at);
  // For any other address: the register, and the number of the channel.
  std::pair<std::string, Number> locate_dword(const Address& at);

  uint32_t count_;
};

// A thread's own variable, as an indexed array. The compiler keeps it in registers where it can.
class Private : public Registers {
 public:
  using Registers::Registers;
  void store(const Address& at, const Words& dwords) override;

 protected:
  std::string declared_name() override;

 private:
  std::string name_;
};

// Pixel outputs from `location` on, one for each register. Only those that are written are exported.
class Outputs : public Private {
 public:
  Outputs(Context& context, uint32_t bytes, uint32_t location) : Private(context, bytes), location_(location) {}
  void store(const Address& at, const Words& dwords) override;
  void finish() override;

  std::multimap<uint32_t, isa::Variable*> names_by_register;

 private:
  uint32_t location_;
  std::set<uint32_t> written_;
};

class Constants : public Registers {
 public:
  using Registers::Registers;
  void note_read(const Layout& part) override;
  void declare() override;

  // Makes it longer, and gives the first of the new bytes.
  uint32_t reserve(uint32_t bytes);
  // Four dwords that the launch fills for that variable.
  Words add_filled(isa::Variable& variable);
  uint32_t number();

  std::map<const Layout*, isa::Variable*> members;  // By the layout of their numbers.
  std::vector<uint32_t> contents;                   // If the shader brings them itself.

 private:
  std::string declared_name() override;
};

}  // namespace vliw5::spirv
