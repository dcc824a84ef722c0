// The accesses of a block whose addresses differ by constants share one computation, and the differences go into the
// instructions' fields where they have them.
#include <algorithm>
#include <map>

#include "compiler/ir/builder.hpp"
#include "compiler/ir/flow.hpp"
#include "compiler/passes/facts.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/passes/sums.hpp"

namespace vliw5::compiler::passes {
namespace {

using namespace ir;
using enum isa::AluOp;
using isa::FetchFormat;

constexpr uint32_t offset_bytes_limit = 1 << 16, lds_offset_limit = 64;
constexpr int64_t farthest_offset = 1 << 28;

// The source that holds an access's index, and the field that is added to it.
struct Addressing {
  Operand* index = nullptr;
  uint16_t* field = nullptr;
  uint32_t field_limit = 0, field_unit = 1;
  uint32_t index_bytes = 0;  // 0 if the access is not to be compared with others.
  bool index_is_optional = false;
  uint32_t field_step = 1;  // The field is a multiple of this.
};

Addressing addressing(Function& function, Instruction& access) {
  if (access.kind == Kind::alu)
    return info(access.op).has(isa::flag::lds) ? Addressing{&access.sources[0]} : Addressing{};
  if (access.kind != Kind::fetch && access.kind != Kind::transfer) return {};
  Transfer& transfer = function.transfers[access.transfer];
  const uint32_t element_bytes = access.space == space::scratch ? isa::register_bytes : isa::word_bytes;
  if (access.kind == Kind::transfer) {
    Operand* index = &access.sources[index_source];
    if (info(transfer.cf).format == isa::CfFormat::memory)
      return {index, &transfer.out.array_base, array_base_limit, 1, element_bytes, true};
    return transfer.out.rat_op == isa::RatOp::STORE_RAW ? Addressing{.index = index, .index_bytes = 4} : Addressing{};
  }
  isa::FetchInstruction& fetch = transfer.fetch;
  if (info(fetch.op).format == FetchFormat::memory)
    return {&access.sources[0], &fetch.array_base, array_base_limit, 1, element_bytes, true};
  if (fetch.op == isa::FetchOp::LDS_READ)
    return {.index = &access.sources[1], .field = &fetch.lds_index, .field_limit = lds_offset_limit, .field_step = 4};
  if (fetch.op != isa::FetchOp::VFETCH) return {};
  const isa::FetchBuffer& buffer = function.metadata.fetch_buffers.at(fetch.resource);
  return {&access.sources[0], &fetch.offset_bytes, offset_bytes_limit, buffer.stride_bytes,
          buffer.source.is_uav() ? buffer.stride_bytes : 0U};
}

class AddressFolder {
 public:
  AddressFolder(Function& function, const isa::Target& target)
      : function_(function),
        facts_(seen_, function.value_count()),
        sums_(facts_, function.value_count()),
        build_(function, code_, target) {
    code_.reserve(function.code.size());
    seen_.reserve(function.code.size());
  }

  void run() {
    for (const Block& block : Flow(function_.code).blocks) {
      families_.clear();
      std::vector<Member> members;
      for (uint32_t i = block.begin; i < block.end; ++i) {
        seen_.push_back(function_.code[i]);
        facts_.learn();
        sums_.learn(seen_.back());
        members.push_back(enrol(function_.code[i]));
      }
      for (uint32_t i = block.begin; i < block.end; ++i) {
        if (members[i - block.begin].family) rewrite(function_.code[i], members[i - block.begin]);
        code_.push_back(std::move(function_.code[i]));
      }
    }
    function_.code = std::move(code_);
  }

 private:
  // Offsets count from the sum of the terms alone.
  struct Family {
    Operand first;          // The first member's address.
    bool in_bytes = false;  // The index is that, shifted to dwords.
    int64_t lowest = 0, highest = 0;
    int size = 0;
    std::map<int64_t, Operand> indices;  // Those that have been built.
  };
  struct Member {
    Family* family = nullptr;
    int64_t offset = 0;
  };

  Member enrol(Instruction& access) {
    const Addressing where = addressing(function_, access);
    if (!where.index || !where.index->exists()) return {};
    const Instruction* shift = where.index_bytes == 4 ? facts_.definition(*where.index, LSHR_INT) : nullptr;
    const bool in_bytes = shift && shift->sources[1].is_literal(2);
    const Operand address = in_bytes ? shift->sources[0] : *where.index;
    const Sum sum = sums_.of(address);
    if (where.index_bytes != 0) note_extent(access, sum, in_bytes ? 1 : where.index_bytes);
    const int64_t offset = static_cast<int32_t>(sum.offset);
    if (std::abs(offset) > farthest_offset) return {};
    const uint32_t remainder = sum.offset % (in_bytes ? 4 : where.field_step);
    Family& family = families_
                         .try_emplace({sum.terms, in_bytes, where.field_limit, where.field_unit, remainder},
                                      Family{address, in_bytes, offset, offset})
                         .first->second;
    family.lowest = std::min(family.lowest, offset);
    family.highest = std::max(family.highest, offset);
    ++family.size;
    return {&family, offset};
  }

  void note_extent(const Instruction& access, Sum sum, uint32_t unit) {
    sum = sum.times(unit);
    uint32_t dwords = 0;
    for (uint32_t c = 0; c < isa::channels; ++c)
      if (access.writes ? access.sources[c].exists() : access.results[c] != no_value) dwords = c + 1;
    const uint32_t base = bases_.try_emplace(sum.terms, bases_.size()).first->second;
    function_.transfers[access.transfer].extent = {base, sum.offset, sum.offset + 4 * dwords};
  }

  Operand plus(Operand integer, int64_t number) {
    if (integer.is_literal()) return literal(integer.id + static_cast<uint32_t>(number));
    return number == 0 ? integer : build_(ADD_INT, {integer, literal(static_cast<uint32_t>(number))});
  }

  // The first address without its last constant, or without any if that takes no more than a shift.
  struct Root {
    Operand operand;
    uint32_t shift = 0;
    int64_t offset = 0;
  };

  Root root_of(const Family& family) const {
    const Sum sum = sums_.of(family.first);
    if (sum.terms[0].scale == 0) return {literal(0)};
    if (sum.offset != 0 && sum.terms[1].scale == 0 && std::has_single_bit(sum.terms[0].scale))
      return {sum.terms[0].operand, static_cast<uint32_t>(std::countr_zero(sum.terms[0].scale))};
    const Instruction* last = facts_.with_literal(family.first, ADD_INT);
    const Operand rest = last ? last->sources[0] : family.first;
    return {rest, 0, static_cast<int32_t>(sums_.of(rest).offset)};
  }

  Operand address_at(const Family& family, int64_t offset) {
    const Root root = root_of(family);
    if (offset != root.offset && offset == static_cast<int32_t>(sums_.of(family.first).offset)) return family.first;
    return plus(root.shift == 0 ? root.operand : build_(LSHL_INT, {root.operand, literal(root.shift)}),
                offset - root.offset);
  }

  // A lower address may be below zero, where a shift would lose its sign. So dwords count down from the highest.
  Operand index_at(Family& family, int64_t offset) {
    if (const auto found = family.indices.find(offset); found != family.indices.end()) return found->second;
    if (!family.in_bytes) return family.indices[offset] = address_at(family, offset);
    if (offset == family.highest)
      return family.indices[offset] = build_(LSHR_INT, {address_at(family, offset), literal(2)});
    return family.indices[offset] = plus(index_at(family, family.highest), (offset - family.highest) / 4);
  }

  void rewrite(Instruction& access, Member member) {
    Family& family = *member.family;
    const Addressing where = addressing(function_, access);
    build_.line = access.line;
    if (family.size == 1 && (family.in_bytes || !where.field)) return;
    if (!where.field) {
      *where.index = index_at(family, member.offset);
      return;
    }
    const Root root = root_of(family);
    // An index that a stride multiplies does not wrap, so a field cannot bring a negative one back.
    if (where.field_unit > 1 && (family.lowest < root.offset || facts_.limit(root.operand) >= sign_bit >> root.shift))
      return;
    const int64_t per_index = family.in_bytes ? 4 : 1, reach = where.field_limit / where.field_unit * per_index;
    const bool root_serves = !family.in_bytes && root.offset <= family.lowest && family.highest < root.offset + reach &&
                             (family.lowest - root.offset) % where.field_step == 0;
    const int64_t start = root_serves ? root.offset : member.offset - (member.offset - family.lowest) % reach;
    *where.field = static_cast<uint16_t>((member.offset - start) / per_index * where.field_unit);
    *where.index = index_at(family, start);
    if (where.index_is_optional && where.index->is_literal(0)) *where.index = {};
  }

  Function& function_;
  std::vector<Instruction> seen_, code_;  // As it was, and as it becomes.
  Facts facts_;
  Sums sums_;
  Builder build_;
  std::map<std::tuple<Terms, bool, uint32_t, uint32_t, uint32_t>, Family> families_;
  std::map<Terms, uint32_t> bases_{{Terms{}, 0}};
};

}  // namespace

void fold_addresses(Function& function, const isa::Target& target) { AddressFolder(function, target).run(); }

}  // namespace vliw5::compiler::passes
