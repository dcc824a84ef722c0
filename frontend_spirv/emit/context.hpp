#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "frontend_spirv/emit/memory.hpp"
#include "frontend_spirv/emit/number.hpp"
#include "isa/program.hpp"

namespace vliw5::spirv {

[[noreturn]] void refuse_choice();

// What the parts of the translation of one entry point share.
class Context : public Arithmetic {
 public:
  Context(const Module& source, const EntryPoint& entry, const Dialect& language, const isa::Target& chip);

  const Module& module;
  const Function& function;
  const Dialect& dialect;
  const isa::Target& target;
  isa::Metadata metadata;
  uint32_t line = 0;   // Of the instruction under way.
  int loop_depth = 0;  // Around it.
  // Its block is written out more than once, so its result must have the same registers each time.
  bool is_copied = false;

  struct Value {
    const Type* type;
    Words words;
  };
  const Value& value(Id id);
  Number number(Id id, Reading reading = Reading::as_typed);
  Numbers columns(Id matrix);
  // Nothing if the table has no row for that instruction.
  template <class Code>
  std::optional<Number> evaluate(const Formulas<Code>& table, Code code, std::span<const Id> operands) {
    const auto row =
        std::ranges::find_if(table, [&](const auto& one) { return std::ranges::count(one.codes, code) > 0; });
    if (row == table.end()) return std::nullopt;
    const auto in = [&](size_t i) { return number(Instruction{.operands = operands}[i], row->reading); };
    if (const Unary* unary = std::get_if<Unary>(&row->how)) return (*unary)(in(0));
    if (const Binary* binary = std::get_if<Binary>(&row->how)) return (*binary)(in(0), in(1));
    if (const Ternary* ternary = std::get_if<Ternary>(&row->how)) return (*ternary)(in(0), in(1), in(2));
    return apply(std::get<Spellings>(row->how), {in(0)});
  }
  void define(const Instruction& instruction, Words words);
  bool is_read(Id id) const { return operand_words_.contains(id); }
  // Refuses a module whose translation would take too long.
  void spend(size_t words);

  std::map<Id, Pointer> pointers;
  std::deque<std::vector<Pointer>> resource_arrays;
  const Pointer& pointer(Id id) const;
  std::map<Id, std::pair<Word, uint32_t>> near_indices;  // The index that each is a little past, and how far.

  template <class Kind, class... Arguments>
  Kind& add_memory(Arguments&&... arguments) {
    return static_cast<Kind&>(*memories.emplace_back(new Kind(*this, std::forward<Arguments>(arguments)...)));
  }
  const Layout& add_layout(const Type& type, Packing packing);
  std::vector<std::unique_ptr<Memory>> memories;
  std::vector<Memory*> unsettled;  // Those that hold back a store, or remember a load.
  void settle_memories();

  // The lowest number that is left of `count`, in a family such as "cb".
  uint32_t take_port(const std::string& family, uint32_t count, std::string_view what);
  uint32_t take_uav() { return take_port("uav", 16, "resources that can be written"); }
  uint32_t take_texture() { return take_port("i", 128, "textures and read-only buffers"); }
  isa::Variable& add_variable(isa::Variable variable);
  std::deque<isa::Variable> variables;
  Constants* loose_constants = nullptr;  // Those that the source puts in no buffer.
  uint32_t owned_lds_bytes = 0;          // For each thread, on RV770.

  uint32_t group_threads() const { return (*metadata.group)[0] * (*metadata.group)[1] * (*metadata.group)[2]; }

 private:
  std::map<Id, Value> values_;
  std::map<Id, Words> homes_;
  std::set<uint32_t> operand_words_;  // Literals too, which errs on the safe side.
  std::deque<Layout> layouts_;
  std::map<std::string, uint32_t> ports_;
  size_t spent_ = 0;
};

// The IL of an entry point whose calls are inlined. Throws InputError, which names `file`.
std::string emit_shader(const Module& module, const EntryPoint& entry, const Dialect& dialect,
                        const isa::Target& target, const std::string& file);
// Gives each variable its memory, its names and its first value.
void make_variables(Context& context);
// Writes the function's blocks as IL's ifs, loops and switches.
void emit_flow(Context& context);

// Each writes the instruction and returns true, or returns false if it is not of its kind.
bool emit_operation(Context& context, const Instruction& instruction);
bool emit_intrinsic(Context& context, const Instruction& instruction);
bool emit_access(Context& context, const Instruction& instruction);
bool emit_image(Context& context, const Instruction& instruction);

}  // namespace vliw5::spirv
