#pragma once

#include <functional>

#include "analysis/debug/scope.hpp"

namespace vliw5::analysis {

using il::DataType;

// What a name or an expression stands for, in one thread.
struct Object {
  std::string name;
  DataType type;
  std::function<uint32_t(uint32_t dword)> read;  // Of what it is a part of. Throws NoValue.
  uint32_t offset = 0;                           // In bytes, within that.
  std::optional<uint32_t> address;               // Of that, if it lies in device memory.
  bool in_memory = false;                        // There, or in the LDS.
  bool is_machine_register = false;
};

enum class Form : uint8_t { float32, float64, int32, uint32, hex };
const std::vector<std::string>& form_names();

// One number of an object.
struct Cell {
  std::string label;  // What follows the object's name: ".xy", "[2].a" or nothing.
  DataType::Kind kind = DataType::Kind::bits;
  uint32_t bytes = 4;
  uint32_t offset = 0, high_offset = 0;  // The second is that of the upper half of 8 bytes.

  // These throw NoValue. A real number has the fewest digits that read back as the same bits.
  uint64_t bits(const Object& of) const;
  long double number(const Object& of) const;
  std::string text(const Object& of) const;
};

// The rest throw InputError for what the type does not allow.
std::vector<Cell> cells_of(const Object& object, std::optional<Form> form = std::nullopt);
Object member_of(Object object, const std::string& name);
Object element_of(Object array, int64_t index);

DataType array_of(DataType element, size_t count, DataType::Kind kind = DataType::Kind::array);
Object object_in(std::string name, DataType type, const exec::Memory& memory);
Object object_of_bits(DataType::Kind kind, uint32_t bytes, uint64_t bits);

}  // namespace vliw5::analysis
