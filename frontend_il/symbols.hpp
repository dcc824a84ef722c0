#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "compiler/debug/info.hpp"

// The names that a debugger can show: IL's registers, or the variables of the source that the IL was made from.
namespace vliw5::il {

struct DataType {
  enum class Kind : uint8_t {
    bits,
    signed_integer,
    unsigned_integer,
    real,
    half_of_double,  // A channel of an IL register.
    global_pointer,  // These four have one part, which is what they lead to.
    local_pointer,
    in_global,  // The variable itself lies in memory, and its word is the address.
    in_local,
    vector,  // These two have one part, `count` times.
    array,
    structure,
  };
  Kind kind = Kind::bits;
  uint32_t bytes = 4, count = 0;
  std::vector<DataType> parts;
  std::string name;  // Of a structure's member.
  uint32_t offset = 0;
};

struct Symbol {
  std::string name;
  DataType type;
  std::vector<compiler::debug::Storage> words;   // As it would lie in memory. None if it is too large to follow.
  std::vector<compiler::debug::Storage> passed;  // Of an argument: its first value.
  uint32_t first_line = 0, last_line = UINT32_MAX;
  uint32_t first_step = 0;  // Tells the temporaries of one macro call from those of the next.
  // Of an IL register's channels, by line: what the instruction there takes them for.
  std::array<std::map<uint32_t, DataType::Kind>, 4> uses;
};

struct Symbols {
  std::vector<Symbol> all;
  compiler::debug::Info info;
  bool are_registers = false;
};

}  // namespace vliw5::il
