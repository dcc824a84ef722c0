// IL 7.15: UAVs and SRVs. Evergreen writes a UAV through a RAT, while R700's one writable UAV is its global buffer.
#include <fmt/core.h>

#include "compiler/ir/shape.hpp"
#include "frontend_il/lower/context.hpp"

namespace vliw5::il {
namespace {

using enum isa::AluOp;
using ir::literal;
using isa::RatOp;
using Layout = Buffer::Layout;

// A driver would give each writable UAV one of the chip's RATs. Here a UAV keeps its number, which must fit RAT_ID.
constexpr uint32_t rat_count = 12, last_rat_id = 15;

RatOp rat_op(Atomic atomic, bool returns) {
  using enum RatOp;
  if (atomic == Atomic::xchg) return XCHG_RTN;
  // Indexed by Atomic.
  constexpr RatOp ops[] = {
      RatOp::NOP,      RatOp::ADD,      SUB, RSUB, INC_UINT, DEC_UINT, RatOp::MIN_INT, RatOp::MAX_INT,
      RatOp::MIN_UINT, RatOp::MAX_UINT, AND, OR,   XOR,      MSKOR,    RatOp::NOP,     CMPXCHG_INT};
  return static_cast<RatOp>(static_cast<int>(ops[static_cast<size_t>(atomic)]) +
                            (returns ? static_cast<int>(NOP_RTN) : 0));
}

class BufferLowering : InstructionLowering {
 public:
  using InstructionLowering::InstructionLowering;

  bool run() {
    using enum Opcode;
    switch (instruction_.op) {
      case srv_raw_load: return give(load_srv(Layout::raw));
      case srv_struct_load: return give(load_srv(Layout::structured));
      case uav_raw_load: return give(load_raw(byte_address(build_, uav(Layout::raw), address_)));
      case uav_struct_load: return give(load_raw(byte_address(build_, uav(Layout::structured), address_)));
      case uav_load: return give(returning(RatOp::NOP_RTN, {}, index(uav(Layout::typed))));
      case uav_arena_load: return give(broadcast(load_part()));
      case bufinfo: return give(broadcast(element_count()));
      case uav_raw_store: store(uav(Layout::raw)); return true;
      case uav_struct_store: store(uav(Layout::structured)); return true;
      case uav_store: rat(RatOp::STORE_TYPED, sources_[1], index(uav(Layout::typed))); return true;
      case uav_arena_store: store_part(); return true;
      case uav_atomic: return atomic();
      default: return false;
    }
  }

 private:
  const Buffer& declared(bool is_uav) const {
    const Declarations& all = context_.module.declared;
    return is_uav ? context_.declared(all.uavs, instruction_.id, instruction_.place, "UAV ",
                                      "dcl_raw_uav_id, dcl_struct_uav_id or dcl_uav_id")
                  : context_.declared(all.srvs, instruction_.id, instruction_.place, "SRV ",
                                      "dcl_raw_srv_id or dcl_struct_srv_id");
  }

  // An arena is raw too.
  const Buffer& checked(const Buffer& buffer, Layout wanted) const {
    constexpr const char* names[] = {"raw", "structured", "typed", "raw"};
    const std::string_view have = names[static_cast<size_t>(buffer.layout)], want = names[static_cast<size_t>(wanted)];
    if (have != want)
      context_.module.fail(instruction_.place, fmt::format("'{}' needs a {} buffer, but line {} declares a {} one",
                                                           instruction_.spelling->name, want, buffer.place.line, have));
    return buffer;
  }

  const Buffer& uav(Layout wanted) const { return checked(declared(true), wanted); }
  int id() const { return static_cast<int>(instruction_.id); }
  isa::Resource resource() const { return isa::Resource::uav(id()); }
  uint16_t space() const { return static_cast<uint16_t>(ir::space::uav + instruction_.id); }
  bool has_rats() const { return isa::available(isa::CfOp::MEM_RAT, context_.target); }
  Scalar dword(Scalar byte) { return build_(LSHR_INT, {byte, literal(2)}); }

  Vector fetch(const isa::FetchBuffer& buffer, uint16_t ordered_in, Scalar index) {
    return build_.fetch(context_.buffer_fetch(buffer, instruction_.place), ordered_in, false, {index});
  }

  Vector fetch_bytes(isa::Resource source, bool cached, uint16_t ordered_in, Scalar byte) {
    const bool by_index = context_.function.amd_shapes;
    return fetch({.source = source, .stride_bytes = by_index ? isa::word_bytes : 1U, .cached = cached}, ordered_in,
                 by_index ? dword(byte) : byte);
  }

  Vector load_srv(Layout layout) {
    return fetch_bytes(isa::Resource::texture(id()), true, ir::space::none,
                       byte_address(build_, checked(declared(false), layout), address_));
  }

  void claim_global_buffer() {
    context_.require(context_.target.global_buffer, instruction_.place, "a writable UAV", "a global buffer",
                     "hd3870, hd4870 or hd5870");
    context_.require(context_.written_uavs.size() == 1 && !context_.uses_global, instruction_.place,
                     "a second writable UAV, or one beside g[],", "Evergreen's RATs", "hd5870");
    context_.function.metadata.global_space = resource();
  }

  Vector load_raw(Scalar byte) {
    const bool written = context_.written_uavs.contains(instruction_.id);
    if (!written) return fetch_bytes(resource(), true, ir::space::none, byte);
    if (!has_rats()) claim_global_buffer();
    const uint16_t ordered_in = has_rats() ? space() : ir::space::global;
    if (instruction_.cached || has_rats()) return fetch_bytes(resource(), instruction_.cached, ordered_in, byte);
    return build_.load(ir::space::global, dword(byte));
  }

  void store(const Buffer& buffer) {
    const Vector data = Context::masked(instruction_.results[0], context_.modified(instruction_, sources_[1]));
    if (has_rats()) return rat(RatOp::STORE_RAW, data, index(buffer), isa::CfOp::MEM_RAT_CACHELESS);
    claim_global_buffer();
    build_.store(ir::space::global, index(buffer)[0], data);
  }

  Vector index(const Buffer& buffer) {
    if (buffer.layout != Layout::typed) return {dword(byte_address(build_, buffer, address_))};
    context_.function.metadata.typed_uavs.insert(id());
    return {address_[0], buffer.dimensions > 1 ? address_[1] : literal(0),
            buffer.dimensions > 2 ? address_[2] : literal(0)};
  }

  void rat(RatOp op, const Vector& data, const Vector& index, isa::CfOp path = isa::CfOp::MEM_RAT) {
    if (instruction_.id > last_rat_id)
      context_.module.fail(instruction_.place, fmt::format("writable UAVs go from 0 to {}", last_rat_id));
    if (context_.written_uavs.size() > rat_count)
      context_.module.fail(instruction_.place, fmt::format("a kernel writes at most {} UAVs", rat_count));
    build_.transfer({.cf = path, .out = {.rat_op = op, .rat_id = static_cast<uint8_t>(instruction_.id)}}, space(), true,
                    data, index);
  }

  // The old value goes to this thread's slot of a buffer in memory, and is fetched from there (ACCEG 3.1).
  Vector returning(RatOp op, Vector data, const Vector& index) {
    const Scalar engine = build_(MOV, {ir::special(isa::sel::engine_id)}),
                 wavefront = build_(MOV, {ir::special(isa::sel::hw_wave_id)});
    const Scalar on_chip = build_(MULADD_UINT24, {engine, literal(256), wavefront});
    data[1] = build_(MULADD_UINT24,
                     {on_chip, literal(isa::wavefront_lanes), build_(ir::lane_number, {literal(ir::all_ones)})});
    rat(op, data, index);
    ir::Transfer read =
        context_.buffer_fetch({{isa::Resource::Kind::return_buffer, id()}, 4, 1, false}, instruction_.place);
    // A typed load has the UAV's format.
    read.fetch.use_const_fields = op == RatOp::NOP_RTN && declared(true).layout == Layout::typed;
    return build_.fetch(read, space(), false, {data[1]});
  }

  bool atomic() {
    const Atomic atomic = instruction_.spelling->atomic;
    const bool returns = !instruction_.results.empty();
    const bool compares = rat_op(atomic, false) == RatOp::CMPXCHG_INT;
    Vector data = {sources_[1][0]};
    data[compares ? context_.target.features().comparand_channel : 3] = sources_[2][0];
    const Vector where = index(declared(true));
    if (returns) return give(broadcast(returning(rat_op(atomic, true), data, where)[0]));
    rat(rat_op(atomic, false), data, where);
    return true;
  }

  Scalar bit_in_dword() { return build_(LSHL_INT, {build_(AND_INT, {address_[0], literal(3)}), literal(3)}); }

  // An arena that the kernel writes is read and written on the CompletePath (OCL 4.6.1).
  Scalar load_part() {
    const Buffer& arena = uav(Layout::arena);
    const bool complete = context_.written_uavs.contains(instruction_.id) && !instruction_.cached;
    const Scalar byte = instruction_.size_bytes == 4 ? address_[0] : build_(AND_INT, {address_[0], literal(~3U)});
    const Scalar word = (complete ? returning(RatOp::NOP_RTN, {}, index(arena)) : load_raw(byte))[0];
    if (instruction_.size_bytes == 4) return word;
    return build_(BFE_UINT, {word, bit_in_dword(), literal(8U * instruction_.size_bytes)});
  }

  void store_part() {
    const Buffer& arena = uav(Layout::arena);
    const RatOp narrow = instruction_.size_bytes == 1 ? RatOp::STORE_BYTE : RatOp::STORE_SHORT;
    if (instruction_.size_bytes < 4 && isa::available(narrow, context_.target))
      return rat(narrow, {sources_[1][0]}, {address_[0]});
    const Vector where = index(arena);
    if (instruction_.size_bytes == 4) return rat(RatOp::STORE_RAW, {sources_[1][0]}, where);
    const Scalar mask = build_(BFM_INT, {literal(8U * instruction_.size_bytes), bit_in_dword()});
    rat(RatOp::MSKOR, {build_(AND_INT, {build_(LSHL_INT, {sources_[1][0], bit_in_dword()}), mask}), {}, {}, mask},
        where);
  }

  // A raw buffer's size is in bytes. A typed one's elements have the size that the launch gives them.
  Scalar element_count() {
    const bool is_uav = instruction_.has(option::uav);
    if (!is_uav && context_.module.declared.resources.contains(instruction_.id)) {
      const isa::FetchInstruction size{.op = isa::FetchOp::GET_TEXTURE_RESINFO,
                                       .resource = static_cast<uint8_t>(instruction_.id)};
      return build_.fetch({.fetch = size}, ir::space::none, false, {literal(0)})[0];
    }
    const Buffer& buffer = declared(is_uav);
    if (buffer.layout == Layout::typed) context_.function.metadata.typed_uavs.insert(id());
    const uint32_t stride = buffer.layout == Layout::structured ? buffer.stride_bytes : 1;
    ir::Transfer query =
        context_.buffer_fetch({is_uav ? resource() : isa::Resource::texture(id()), stride}, instruction_.place);
    query.fetch.op = isa::FetchOp::GET_BUFFER_RESINFO;
    return build_.fetch(query, ir::space::none, false, {})[0];
  }

  const Vector& address_ = sources_[0];
};

}  // namespace

Scalar byte_address(ir::Builder& build, const Buffer& buffer, const Vector& address) {
  return buffer.layout == Layout::structured ? build.multiply_add(address[0], literal(buffer.stride_bytes), address[1])
                                             : address[0];
}

bool lower_buffer(Context& context, const Instruction& instruction, const Sources& sources) {
  return BufferLowering(context, instruction, sources).run();
}

}  // namespace vliw5::il
