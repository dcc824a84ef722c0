#pragma once

#include <cstdint>
#include <map>
#include <memory_resource>
#include <set>
#include <string_view>
#include <unordered_map>

#include "compiler/ir/builder.hpp"
#include "frontend_il/ast.hpp"
#include "frontend_il/lower/unwritten.hpp"
#include "frontend_il/symbols.hpp"

namespace vliw5::il {

namespace ir = compiler::ir;

using ir::Pair;
using ir::Vector;
using Scalar = ir::Operand;
using Sources = std::array<Vector, 4>;

constexpr Pair pair(const Vector& vector) { return {vector[0], vector[1]}; }
constexpr Vector broadcast(Scalar scalar) { return {scalar, scalar, scalar, scalar}; }
constexpr Vector broadcast(Pair pair) { return {pair.low, pair.high, pair.low, pair.high}; }

template <class Make>
Vector each_channel(Make make) {
  return {make(0U), make(1U), make(2U), make(3U)};
}

// What the parts of the lowering share.
class Context {
 public:
  Context(const Module& source, const isa::Target& chip);

  const Module& module;
  const isa::Target& target;
  ir::Function function;
  ir::Builder build{function, function.code, target};
  std::vector<VariableName> variable_names;  // One for every four variables.
  uint32_t scope = 0;                        // Each macro call has temporaries of its own.

  // What the whole program does, found beforehand.
  std::set<uint32_t> written_uavs;
  bool uses_global = false, uses_append_counters = false;
  void survey_array(const Operand& array);
  const std::map<uint32_t, uint32_t>& scratch_bases() const { return scratch_bases_; }

  // `type` is a letter of the instruction's signature. `row` steps to a later register of a matrix.
  Vector read(const Operand& source, char type, uint32_t row = 0);
  Sources read_sources(const Instruction& instruction);
  // Channels of `result` that do not exist are left as they are.
  void write(const Operand& destination, Vector result, uint32_t row = 0);
  // Applies the instruction's scale and saturation to floats.
  Vector modified(const Instruction& instruction, Vector result);
  void write_result(const Instruction& instruction, const Vector& result);
  // Keeps the channels that a write mask takes, and adds those that it forces to 0 or 1.
  static Vector masked(const Operand& destination, Vector result);

  Scalar new_variable();
  void assign(Scalar variable, Scalar value);
  void export_outputs();
  Scalar flat_id_in_group();
  // A vertex fetch from this buffer, which it enters in the metadata.
  ir::Transfer buffer_fetch(const isa::FetchBuffer& buffer, Place place);

  // Fails, naming a chip that has the feature.
  void require(bool present, Place place, std::string_view what, std::string_view feature,
               std::string_view chips) const;

  template <class Declared>
  const Declared& declared(const std::map<uint32_t, Declared>& all, uint32_t id, Place place, std::string_view name,
                           std::string_view declaration) const {
    const auto found = all.find(id);
    if (found == all.end()) fail_undeclared(place, name, id, declaration);
    return found->second;
  }

 private:
  [[noreturn]] void fail_undeclared(Place place, std::string_view name, uint32_t id,
                                    std::string_view declaration) const;
  void require_stage(const Operand& operand, Stage stage) const;

  Vector variables(RegisterKind kind, uint32_t number, uint32_t element = 0);
  Vector read_register(const Operand& source, uint32_t row);
  Vector read_constant(const Operand& source, uint32_t row);
  Vector read_id(RegisterKind kind);
  Vector launch_constant(uint32_t element);
  Vector apply_float_modifiers(const Operand& source, Vector vector);
  Scalar index(const Operand& operand, uint32_t row);
  Scalar global_dword(const Operand& operand, uint32_t row);
  uint32_t array_size(const Operand& array) const;
  Scalar array_element(const Operand& array, uint32_t row);
  Vector select_element(uint32_t array, Scalar element, uint32_t first, uint32_t count);
  Vector read_array(const Operand& array, uint32_t row);
  void write_array(const Operand& array, const Vector& data, uint32_t row);
  void assign(const Vector& to, const Vector& from);
  Scalar shared_channel(const Operand& operand, uint32_t channel) const;
  const ir::Instruction* recent_definition(Scalar scalar) const;
  void write_shared(const Operand& destination, const Vector& result);

  std::pmr::monotonic_buffer_resource arena_;  // Each macro call adds entries, and none is ever removed.
  std::pmr::unordered_map<uint64_t, uint32_t> first_variables_{&arena_};
  std::map<uint32_t, uint32_t> scratch_bases_;  // Of the arrays that live in scratch.
  std::array<Vector, 2> launch_registers_{};
  std::map<uint32_t, uint32_t> output_lines_;  // Where each output was last written.
  size_t first_of_instruction_ = 0;
};

// What the lowering of one instruction works from.
class InstructionLowering {
 public:
  InstructionLowering(Context& context, const Instruction& instruction, const Sources& sources)
      : context_(context), build_(context.build), instruction_(instruction), sources_(sources) {}

 protected:
  // Writes the result, which ends the lowering.
  bool give(const Vector& result) {
    context_.write_result(instruction_, result);
    return true;
  }

  Context& context_;
  ir::Builder& build_;
  const Instruction& instruction_;
  const Sources& sources_;
};

// Each lowers the instruction and returns true, or returns false if it is not of its kind.
bool lower_float(Context& context, const Instruction& instruction, const Sources& sources);
bool lower_integer(Context& context, const Instruction& instruction, const Sources& sources);
bool lower_double(Context& context, const Instruction& instruction, const Sources& sources);
bool lower_texture(Context& context, const Instruction& instruction, const Sources& sources);
bool lower_buffer(Context& context, const Instruction& instruction, const Sources& sources);
bool lower_data_share(Context& context, const Instruction& instruction, const Sources& sources);

// Lists what a debugger can show, and marks those variables in the function.
void name_variables(Context& context, Symbols& symbols);

// The LDS that a group takes, whether or not the kernel uses it.
uint32_t declared_lds_bytes(const Module& module, const isa::Target& target);
// The byte that an access names: position x, or for a structured buffer x times the stride, plus y.
Scalar byte_address(ir::Builder& build, const Buffer& buffer, const Vector& address);
// All ones or zero.
Scalar compare_floats(ir::Builder& build, Relop relop, Scalar a, Scalar b);
Scalar divide_floats(ir::Builder& build, Scalar a, Scalar b);
Scalar sign_of(ir::Builder& build, Scalar a);

// Calls operation(sources in one channel), for each channel that the mask takes, until it gives nothing.
template <class Operation>
bool lower_by_channel(Context& context, const Instruction& instruction, const Sources& sources, Operation operation) {
  Vector result;
  for (size_t c = 0; c < result.size(); ++c) {
    if (!takes(instruction.results[0], c)) continue;
    context.build.channel = c;
    result[c] = operation(Vector{sources[0][c], sources[1][c], sources[2][c], sources[3][c]});
    if (!result[c].exists()) return false;
  }
  context.write_result(instruction, result);
  return true;
}

}  // namespace vliw5::il
