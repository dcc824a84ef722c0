#include "frontend_il/opcodes.hpp"

#include <unordered_map>

namespace vliw5::il {
namespace {

// Indexed by Opcode. A row without a signature is only the pattern for a family of spellings.
std::vector<Spelling> rows() {
  using namespace option;
  using option::uint;
  std::vector<Spelling> table;
  const auto add = [&](std::string_view name, Opcode op, const char* signature, uint32_t options, Needs needs) {
    if (name.ends_with('_')) name.remove_suffix(1);
    table.push_back({std::string(name), op, signature, options, needs});
  };
#define IL_GROUP(...)
#define IL_OP(name, signature, options, needs, meaning) add(#name, Opcode::name, signature, options, Needs::needs);
#include "frontend_il/opcodes.inc"
#undef IL_OP
#undef IL_GROUP
  return table;
}

class Table {
 public:
  Table() {
    for (const Spelling& row : rows_)
      if (!row.signature.empty()) all.push_back(row);
    add_synonyms();
    add_conditional_forms();
    add_atomics();
    for (const Spelling& spelling : all) by_name.emplace(spelling.name, &spelling);
  }

  std::vector<Spelling> all;
  std::unordered_map<std::string_view, const Spelling*> by_name;

 private:
  Spelling& spell(std::string name, Opcode op, const char* signature = nullptr) {
    Spelling& spelling = all.emplace_back(rows_[static_cast<size_t>(op)]);
    spelling.name = std::move(name);
    if (signature) spelling.signature = signature;
    return spelling;
  }

  void add_synonyms() {
    using enum Opcode;
    const std::pair<const char*, Opcode> synonyms[] = {
        {"and", iand},   {"flr", round_neginf}, {"invariant_mov", mov}, {"invariant_move", mov}, {"ret_dyn", ret},
        {"d_add", dadd}, {"f2u4", f_2_u4},      {"sad_hi", sadhi},      {"u64mul", i64mul},      {"colorclamp", mov}};
    for (const auto& [name, op] : synonyms) spell(name, op);
    spell("dxsincos", sincos, "f:fff");
    spell("texld", sample).options = option::stage | option::offset;
  }

  void add_conditional_forms() {
    using enum Opcode;
    const auto stem = [&](Opcode op) { return rows_[static_cast<size_t>(op)].name; };
    for (const Opcode op : {if_, break_, continue_, call, ret, discard}) {
      spell(stem(op) + "_logicalnz", op, ":i").test = Test::nonzero;
      spell(stem(op) + "_logicalz", op, ":i").test = Test::zero;
    }
    for (const Opcode op : {if_, call}) spell(stem(op) + "nz", op, ":i").test = Test::nonzero;
    for (const Opcode op : {if_, break_, continue_}) {
      Spelling& spelling = spell(stem(op) + "c", op, ":ff");
      spelling.test = Test::relop;
      spelling.options = option::relop;
    }
  }

  void add_atomics() {
    using enum Atomic;
    const std::pair<const char*, Atomic> operations[] = {
        {"add", add},          {"sub", sub},      {"rsub", rsub},
        {"inc", inc},          {"uinc", inc},     {"dec", dec},
        {"udec", dec},         {"min", min},      {"max", max},
        {"umin", umin},        {"umax", umax},    {"and", and_},
        {"or", or_},           {"xor", xor_},     {"mskor", mskor},
        {"xchg", xchg},        {"cmp", cmp_xchg}, {"cmp_store", cmp_xchg},
        {"cmp_xchg", cmp_xchg}};
    const std::pair<std::string, Opcode> spaces[] = {
        {"uav_", Opcode::uav_atomic}, {"lds_", Opcode::lds_atomic}, {"gds_", Opcode::gds_atomic}};
    for (const auto& [space, op] : spaces) {
      for (const auto& [name, atomic] : operations) {
        if (atomic == mskor && op == Opcode::uav_atomic) continue;
        const bool two_values = atomic == mskor || atomic == cmp_xchg;
        if (atomic != xchg) spell(space + name, op, two_values ? ":iii" : ":ii").atomic = atomic;
        spell(space + "read_" + name, op, two_values ? "i:iii" : "i:ii").atomic = atomic;
      }
    }
  }

  std::vector<Spelling> rows_ = rows();
};

const Table& table() {
  static const Table instance;
  return instance;
}

}  // namespace

const std::vector<Spelling>& spellings() { return table().all; }

const Spelling* find_spelling(std::string_view name) {
  const auto found = table().by_name.find(name);
  return found == table().by_name.end() ? nullptr : found->second;
}

}  // namespace vliw5::il
