// IL 7.16 and 7.17: both kinds of LDS, the GDS with its append counters, and fences.
#include <fmt/core.h>

#include "frontend_il/lower/context.hpp"
#include "support/arithmetic.hpp"

namespace vliw5::il {
namespace {

using enum isa::AluOp;
using ir::literal;
using isa::FetchOp;

constexpr uint32_t entry_bytes = 16, owned_banks = 4, max_owned_dwords = 64, gds_bytes = 65536;
constexpr uint32_t append_counters = 16;

uint32_t total_bytes(const std::map<uint32_t, Buffer>& parts) {
  uint32_t total = 0;
  for (const auto& [id, part] : parts) total += part.size_bytes;
  return total;
}

// LDS and GDS ops have the same names.
template <class Op>
Op atomic_op(std::string_view space, Atomic atomic, bool returns) {
  // Indexed by Atomic.
  constexpr const char* names[] = {"",         "ADD",      "SUB", "RSUB", "INC", "DEC",   "MIN_INT", "MAX_INT",
                                   "MIN_UINT", "MAX_UINT", "AND", "OR",   "XOR", "MSKOR", "XCHG",    "CMP_XCHG"};
  const char* name = atomic == Atomic::cmp_xchg && !returns ? "CMP_STORE" : names[static_cast<size_t>(atomic)];
  return isa::find_op<Op>(fmt::format("{}_{}{}", space, name, returns ? "_RET" : "")).value();
}

class ShareLowering : InstructionLowering {
 public:
  using InstructionLowering::InstructionLowering;

  bool run() {
    using enum Opcode;
    const Vector& address = sources_[0];
    const Scalar data = sources_[1][0];
    const Vector split_address = {address[0], data};
    const bool returns = !instruction_.results.empty();
    switch (instruction_.op) {
      case lds_read_vec: return give(read_own_layout(address));
      case lds_write_vec: return write_own_layout(to_store(sources_[0]));
      case lds_load: return give(broadcast(load_dwords(address, 1)[0]));
      case lds_load_vec: return give(load_dwords(split_address, isa::channels));
      case lds_store: return store_dwords(address, {data});
      case lds_store_vec: return store_dwords(split_address, to_store(sources_[2]));
      case lds_load_byte: return banked(LDS_BYTE_READ_RET);
      case lds_load_ubyte: return banked(LDS_UBYTE_READ_RET);
      case lds_load_short: return banked(LDS_SHORT_READ_RET);
      case lds_load_ushort: return banked(LDS_USHORT_READ_RET);
      case lds_store_byte: return banked(LDS_BYTE_WRITE);
      case lds_store_short: return banked(LDS_SHORT_WRITE);
      case lds_atomic: return banked(atomic_op<isa::AluOp>("LDS", instruction_.spelling->atomic, returns));
      case gds_load: return global(FetchOp::GDS_READ_RET);
      case gds_store: return global(FetchOp::GDS_WRITE);
      case gds_atomic: return global(atomic_op<FetchOp>("GDS", instruction_.spelling->atomic, returns));
      case append_buf_alloc: return give(broadcast(count(FetchOp::GDS_ADD_RET)));
      // The slot last appended is one below the counter (docs/conformance.md).
      case append_buf_consume: return give(broadcast(build_(SUB_INT, {count(FetchOp::GDS_SUB_RET), literal(1)})));
      case fence: return add_fence();
      default: return false;
    }
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const { context_.module.fail(instruction_.place, cause); }
  Vector to_store(const Vector& data) const { return Context::masked(instruction_.results[0], data); }
  bool is_owned() const { return context_.target.lds == isa::LdsKind::owned; }
  const Buffer& lds() const {
    return context_.declared(declared_.lds, instruction_.id, instruction_.place, "LDS ",
                             "dcl_lds_id or dcl_struct_lds_id");
  }

  // The declared parts lie one after another, by id.
  Scalar locate(const std::map<uint32_t, Buffer>& parts, const Buffer& buffer, const Vector& address, uint32_t first) {
    for (const auto& [id, part] : parts)
      if (id < instruction_.id) first += part.size_bytes;
    return build_(ADD_INT, {byte_address(build_, buffer, address), literal(first)});
  }

  Scalar banked_address(const Vector& address) { return locate(declared_.lds, lds(), address, 0); }

  Scalar banked_op(isa::AluOp op, std::vector<Scalar> sources, bool writes) {
    sources.resize(info(op).sources);
    const bool returns = info(op).has(isa::flag::pushes_a);
    const ir::Instruction& added = build_.add({.op = op,
                                               .space = ir::space::lds,
                                               .writes = writes,
                                               .lds_offset = op == LDS_WRITE_REL,
                                               .sources = std::move(sources)},
                                              returns);
    return returns ? ir::value(added.results[0]) : Scalar{};
  }

  bool banked(isa::AluOp op) {
    const Scalar result =
        banked_op(op, {banked_address(sources_[0]), sources_[1][0], sources_[2][0]}, info(op).sources > 1);
    return !result.exists() || give(broadcast(result));
  }

  Scalar plus(Scalar byte, size_t dwords) {
    return build_(ADD_INT, {byte, literal(static_cast<uint32_t>(4 * dwords))});
  }

  Vector read_banked(Scalar byte, size_t count) {
    Vector result;
    for (size_t c = 0; c < count; ++c) {
      build_.channel = c;
      result[c] = banked_op(LDS_READ_RET, {plus(byte, c)}, false);
    }
    return result;
  }

  bool write_banked(Scalar byte, const Vector& data) {
    for (size_t c = 0; c < data.size(); ++c) {
      if (!data[c].exists()) continue;
      const bool two = c + 1 < data.size() && data[c + 1].exists();
      banked_op(two ? LDS_WRITE_REL : LDS_WRITE, {plus(byte, c), data[c], two ? data[c + 1] : Scalar{}}, true);
      c += two;
    }
    return true;
  }

  bool group_relative() const {
    return !(instruction_.has(option::sharing_mode) ? instruction_.lds_absolute : declared_.lds_absolute);
  }

  Vector read_owned(Scalar owner, Scalar dword, uint32_t stride_dwords) {
    const bool transposes = instruction_.has(option::neighbor_exchange);
    const Scalar in_bank = build_.multiply_add(build_(LSHR_INT, {owner, literal(2)}), literal(stride_dwords), dword);
    return build_.fetch({.fetch = {.op = FetchOp::LDS_READ, .waterfall = true, .lds_mux = transposes}}, ir::space::lds,
                        false, {owner, in_bank});
  }

  void write_owned(uint32_t dword, uint32_t stride_dwords, const Vector& data) {
    const isa::FetchInstruction words{.op = FetchOp::LDS_WRITE,
                                      .lds_index = static_cast<uint16_t>(dword),
                                      .lds_stride = static_cast<uint16_t>(stride_dwords),
                                      .lds_group_relative = group_relative()};
    build_.fetch({.fetch = words}, ir::space::lds, true, data, 0);
  }

  uint32_t dwords_per_thread() {
    if (declared_.lds_dwords_per_thread == 0) fail("this needs dcl_lds_size_per_thread");
    return declared_.lds_dwords_per_thread;
  }

  // On Evergreen, a thread's area is a row of an array.
  Scalar area_byte(Scalar owner, Scalar dword, uint32_t stride) {
    return build_(LSHL_INT, {build_.multiply_add(owner, literal(stride), dword), literal(2)});
  }

  Vector read_own_layout(const Vector& address) {
    const uint32_t stride = dwords_per_thread();
    if (is_owned()) return read_owned(address[0], address[1], stride);
    context_.require(!instruction_.has(option::neighbor_exchange), instruction_.place, "_neighborExch", "R700's LDS",
                     "hd4870");
    return read_banked(area_byte(address[0], build_(AND_INT, {address[1], literal(~3U)}), stride), isa::channels);
  }

  bool write_own_layout(const Vector& data) {
    const uint32_t stride = dwords_per_thread(), dword = instruction_.lds_offset;
    if (dword % 4 != 0 || dword >= stride)
      fail(fmt::format("_lOffset is a multiple of 4 below the thread's {} dwords", stride));
    if (is_owned()) {
      write_owned(dword, stride, data);
      return true;
    }
    const Scalar owner = build_(
        AND_INT, {context_.flat_id_in_group(), literal(group_relative() ? ir::all_ones : context_.target.lanes - 1)});
    return write_banked(area_byte(owner, literal(dword), stride), data);
  }

  // On R700 each structure is a thread's own area. Gives the area's size in dwords.
  uint32_t structure_dwords() {
    const Buffer& buffer = lds();
    const uint32_t dwords = round_up(buffer.stride_bytes, entry_bytes) / 4;
    context_.require(declared_.lds.size() == 1 && buffer.layout == Buffer::Layout::structured &&
                         dwords <= max_owned_dwords &&
                         buffer.size_bytes / buffer.stride_bytes <= declared_.largest_group,
                     buffer.place, "any LDS but one array with a structure of up to 256 bytes for each thread",
                     "Evergreen's LDS", "hd5870");
    return dwords;
  }

  Vector load_dwords(const Vector& address, size_t count) {
    if (!is_owned()) return read_banked(banked_address(address), count);
    // The chip reads whole entries, so unless the offset is known, the dwords may lie in either of two.
    const uint32_t stride = structure_dwords();
    const Scalar first = build_(LSHR_INT, {address[1], literal(2)}), entry = build_(AND_INT, {first, literal(~3U)});
    const Scalar next = build_(MIN_UINT, {build_(ADD_INT, {entry, literal(4)}), literal(stride - 4)});
    const Vector low = read_owned(address[0], entry, stride), high = read_owned(address[0], next, stride);
    const Scalar odd = build_(AND_INT, {first, literal(1)}), upper = build_(AND_INT, {first, literal(2)});
    const auto from = [&](size_t i) { return i < low.size() ? low[i] : high[i - low.size()]; };
    const auto one_of_two = [&](size_t i) { return build_.select(odd, from(i + 1), from(i)); };
    Vector result;
    for (size_t c = 0; c < count; ++c) result[c] = build_.select(upper, one_of_two(c + 2), one_of_two(c));
    return result;
  }

  bool store_dwords(const Vector& address, const Vector& data) {
    if (!is_owned()) return write_banked(banked_address(address), data);
    const uint32_t stride = structure_dwords();
    context_.require(address[1].is_literal(), instruction_.place, "a store at an offset that is not a literal",
                     "Evergreen's LDS", "hd5870");
    build_.require_zero(
        build_(SUB_INT, {address[0], context_.flat_id_in_group()}), true,
        fmt::format("on {} a thread stores only to structure vTidInGrpFlat.x; try hd5870", context_.target.name));
    std::map<uint32_t, Vector> entries;
    for (uint32_t c = 0; c < data.size(); ++c) {
      const uint32_t dword = address[1].id / 4 + c;
      if (data[c].exists() && dword >= stride) fail("this store runs past the end of the structure");
      if (data[c].exists()) entries[dword / 4 * 4][dword % 4] = data[c];
    }
    for (const auto& [dword, entry] : entries) write_owned(dword, stride, entry);
    return true;
  }

  Scalar gds_op(const isa::FetchInstruction& words, const Vector& sources) {
    return build_.fetch({isa::CfOp::GDS, words}, ir::space::gds, words.op != FetchOp::GDS_READ_RET, sources,
                        instruction_.results.empty() ? 0 : isa::channels)[0];
  }

  bool global(FetchOp op) {
    const Buffer& buffer = context_.declared(declared_.gds, instruction_.id, instruction_.place, "GDS ",
                                             "dcl_gds_id or dcl_struct_gds_id");
    const uint32_t first = context_.uses_append_counters ? 4 * append_counters : 0,
                   total = first + total_bytes(declared_.gds);
    if (total > gds_bytes) fail(fmt::format("the kernel needs {} bytes of GDS, but there are {}", total, gds_bytes));
    const Scalar result =
        gds_op({.op = op}, {locate(declared_.gds, buffer, sources_[0], first), sources_[1][0], sources_[2][0]});
    return !result.exists() || give(broadcast(result));
  }

  Scalar count(FetchOp op) {
    if (instruction_.id >= append_counters) fail(fmt::format("append buffers go from 0 to {}", append_counters - 1));
    return gds_op({.op = op, .resource = static_cast<uint8_t>(instruction_.id), .alloc_consume = true},
                  {literal(0), literal(1)});
  }

  // Only a compute kernel has a group to wait for.
  bool add_fence() {
    const auto add = [&](ir::Kind kind, isa::AluOp op, bool memory) {
      build_.add({.kind = kind, .op = op, .space = ir::space::all, .writes = true, .awaits_writes = memory});
    };
    add(ir::Kind::fence, NOP, instruction_.has(option::fence_memory));
    if (instruction_.has(option::fence_threads) && context_.module.stage == Stage::compute)
      add(ir::Kind::alu, GROUP_BARRIER, false);
    return true;
  }

  const Declarations& declared_ = context_.module.declared;
};

}  // namespace

uint32_t declared_lds_bytes(const Module& module, const isa::Target& target) {
  const Declarations& declared = module.declared;
  const Place place = declared.lds.empty() ? declared.lds_per_thread_place : declared.lds.begin()->second.place;
  const uint32_t areas = round_up(declared.largest_group, owned_banks);
  uint32_t bytes = total_bytes(declared.lds);
  if (declared.lds_dwords_per_thread != 0) {
    if (bytes != 0) module.fail(place, "a kernel declares its LDS either by thread or by id");
    if (declared.group_place.line == 0)
      module.fail(place, "an LDS size for each thread needs dcl_num_thread_per_group");
    bytes = areas * declared.lds_dwords_per_thread * 4;
  } else if (bytes != 0 && target.lds == isa::LdsKind::owned) {
    bytes = std::max(bytes, areas * round_up(std::min(declared.lds.begin()->second.stride_bytes, 4 * max_owned_dwords),
                                             entry_bytes));
  }
  if (bytes > static_cast<uint32_t>(target.lds_bytes))
    module.fail(place, fmt::format("the kernel takes {} bytes of LDS, but {} has {}{}", bytes, target.name,
                                   target.lds_bytes, target.lds == isa::LdsKind::owned ? "; hd5870 has more" : ""));
  return bytes;
}

bool lower_data_share(Context& context, const Instruction& instruction, const Sources& sources) {
  return ShareLowering(context, instruction, sources).run();
}

}  // namespace vliw5::il
