#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#define SPV_ENABLE_UTILITY_CODE
#include <spirv/unified1/spirv.hpp>

#include "frontend_il/write/number.hpp"

// A SPIR-V module as its words give it. Nothing here trusts them: whatever is amiss throws InputError.
namespace vliw5::spirv {

using namespace spv;
using namespace il::typed;

// Spirv-opt refuses a source language that is newer than itself, such as Slang. The limits are checked here too.
std::string without_language(std::string_view bytes);
[[noreturn]] void malformed(std::string_view what);
inline void expect(bool holds, std::string_view otherwise) {
  if (!holds) malformed(otherwise);
}

// As the specification spells it. The family is "Op", "BuiltIn" or "ExecutionModel".
std::string name_in(std::string_view family, uint32_t number);

struct Instruction {
  Op op = OpNop;
  Id type = 0, id = 0;
  std::span<const uint32_t> operands;  // Those after the type and the id.
  uint32_t line = 0;

  uint32_t operator[](size_t index) const;
  uint32_t or_zero(size_t index) const { return index < operands.size() ? operands[index] : 0; }
  std::span<const uint32_t> from(size_t index) const;
  std::string text(size_t index) const;
};

// As NumPy's.
inline std::string type_name(Scalar scalar) {
  constexpr const char* names[] = {"uint32", "int32", "uint32", "int64", "uint64", "float32", "float64"};
  return names[static_cast<size_t>(scalar)];
}

constexpr uint32_t max_value_words = 1 << 16;

struct Type {
  Instruction definition;
  std::optional<Scalar> scalar;    // Of a number, vector or matrix.
  std::vector<const Type*> parts;  // A structure's members, or else the one type that it repeats, points at or samples.
  uint32_t count = 1;              // Of a vector, matrix or array; 0 if the launch gives it.
  uint32_t words = 0;              // Of a value, up to max_value_words + 1. An image or a sampler is one.
  uint32_t nodes = 1, depth = 1;   // Of the tree of its parts.

  bool is(Op op) const { return definition.op == op; }
  bool is_array() const { return is(OpTypeArray) || is(OpTypeRuntimeArray); }
  bool repeats() const { return is_array() || is(OpTypeVector) || is(OpTypeMatrix); }
  const Type& element() const;
};

struct Block {
  std::vector<Instruction> phis, body;
  std::optional<Instruction> merge;
  Instruction exit;

  bool is_loop() const { return merge && merge->op == OpLoopMerge; }
};

struct Function {
  std::map<Id, Block> blocks;
  std::vector<Id> order;             // A block follows those that dominate it.
  std::set<uint32_t> operand_words;  // The ids that it reads, and its literals too.
};

struct EntryPoint {
  std::string name;
  uint32_t model = 0;
  Id function = 0;
};

// What the source says and glslang's SPIR-V does not.
struct Dialect {
  // HLSL lays out its buffers by Direct3D's rules, and its remainders have the dividend's sign.
  bool direct3d = false;
  bool marks_mul = false;
  std::set<std::string> placed_buffers;   // The constant buffers that use packoffset.
  std::set<std::string> untyped_buffers;  // The byte-address buffers.

  bool is_untyped(const std::string& name) const { return untyped_buffers.contains(name.substr(0, name.find('['))); }
};

// What is added to a source for glslang's sake has names that start so.
constexpr std::string_view own_prefix = "vliw5_";

// To carry its meaning past glslang, a value in HLSL is multiplied by one of these variables.
namespace mark {
constexpr std::string_view mul = "vliw5_mul";        // A mul, since glslang makes mul(b, a) of a * b too.
constexpr std::string_view update = "vliw5_update";  // The x of n *= x, which glslang rounds to the type of n.
constexpr std::string_view stride = "vliw5_stride";  // The length of a buffer, where its stride is meant.
}  // namespace mark

class Module {
 public:
  static constexpr uint32_t whole = UINT32_MAX;  // In place of a member's number.

  // Instructions get their lines in `main_file`, and in no other.
  Module(std::string_view bytes, std::string_view main_file);
  Module(const Module&) = delete;

  const Type& type(Id id) const;
  const Instruction& definition(Id id) const;  // An OpNop if there is none.
  std::string name(Id id, uint32_t member = whole) const;
  // Its first operand, or 0 if it has none.
  std::optional<uint32_t> decoration(Id id, Decoration kind, uint32_t member = whole) const;
  uint32_t number(Id constant) const;
  // Its bytes, with each innermost loop that is short marked to be unrolled. Empty if no loop is so marked.
  std::string with_loops_to_unroll() const;

  std::map<Id, Function> functions;
  std::vector<EntryPoint> entry_points;
  std::vector<Instruction> constants, variables, modes;

 private:
  void read_global(const Instruction& instruction);
  void read_local(const Instruction& instruction);
  void add_type(const Instruction& instruction);
  bool is_short_loop(const Function& function, size_t header) const;

  std::vector<uint32_t> words_;
  std::map<Id, Instruction> definitions_;
  std::map<Id, Type> types_;
  std::map<std::pair<Id, uint32_t>, std::string> names_;
  std::map<std::tuple<Id, uint32_t, uint32_t>, uint32_t> decorations_;
  Function* open_function_ = nullptr;
  Block* open_block_ = nullptr;
};

}  // namespace vliw5::spirv
