#include "sim/opencl_c/atomics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "isa/operands.hpp"
#include "sim/opencl_c/ir_text.hpp"

namespace vliw5::opencl_c {
namespace {

using isa::RatOp;

// A typed store, which only images need, stands in for an atomic with a result: its RAT's number is the row here.
constexpr std::pair<std::string_view, RatOp> returning[] = {{"cmpxchg", RatOp::CMPXCHG_INT_RTN},
                                                            {"xchg", RatOp::XCHG_RTN},
                                                            {"add", RatOp::ADD_RTN},
                                                            {"sub", RatOp::SUB_RTN},
                                                            {"min", RatOp::MIN_INT_RTN},
                                                            {"umin", RatOp::MIN_UINT_RTN},
                                                            {"max", RatOp::MAX_INT_RTN},
                                                            {"umax", RatOp::MAX_UINT_RTN},
                                                            {"and", RatOp::AND_RTN},
                                                            {"or", RatOp::OR_RTN},
                                                            {"xor", RatOp::XOR_RTN}};
constexpr size_t wait_rat = std::size(returning);  // A store to this one stands in for WAIT_ACK.

// The channels of the first constant of a buffer that nothing else reads stand in for these.
enum Special : uint8_t { engine, wavefront, zero };
constexpr uint16_t special_selects[] = {isa::sel::engine_id, isa::sel::hw_wave_id, isa::sel::zero};
constexpr int special_buffer = 15, special_address_space = 8 + special_buffer;

// A 64-bit fetch from the arguments, which LLVM otherwise reads as constants, stands in for that of the result.
constexpr uint8_t argument_buffer = 3, return_buffer = 4, format_32 = 0x0D, format_32_32 = 0x1D;

std::string special(Special which, Replacement& out) {
  return out.value(fmt::format("load i32, ptr addrspace({0}) inttoptr (i32 {1} to ptr addrspace({0})), align 4",
                               special_address_space, which * sizeof(uint32_t)));
}

// (engine x 256 + wavefront) x 64 + lane. The lanes take a group's threads in order, x fastest.
std::string return_slot(Replacement& out) {
  const auto read = [&](const char* name) { return out.value(fmt::format("call i32 @llvm.r600.read.{}()", name)); };
  const auto scaled = [&](const std::string& number, const std::string& unit, const std::string& rest) {
    const std::string product = out.value(fmt::format("mul i32 {}, {}", number, unit));
    return out.value(fmt::format("add i32 {}, {}", product, rest));
  };
  const std::string x = read("tidig.x"), y = read("tidig.y"), z = read("tidig.z");
  const std::string width = read("local.size.x"), height = read("local.size.y");
  const std::string thread = scaled(scaled(z, height, y), width, x);
  const std::string lane = out.value(fmt::format("and i32 {}, {}", thread, isa::wavefront_lanes - 1));
  const std::string its_engine = special(engine, out), on_chip = scaled(its_engine, "256", special(wavefront, out));
  return scaled(on_chip, std::to_string(isa::wavefront_lanes), lane);
}

// The back end cannot build a vector straight from a thread's id, so each word passes through an operation.
std::string with_word(const std::string& vector, int channel, std::string_view word, Replacement& out) {
  const std::string copy = out.value(fmt::format("or {}, {}", word, special(zero, out)));
  return out.value(fmt::format("insertelement <4 x i32> {}, i32 {}, i32 {}", vector, copy, channel));
}

bool is_used(std::string_view value, std::string_view body) {
  int mentions = 0;
  for (size_t at = body.find(value); at != body.npos && mentions < 2; at = body.find(value, at + 1))
    mentions += first_word(body.substr(at, body.find('\n', at) - at)) == value;
  return mentions > 1;
}

// `operands` are typed: the new value alone, or the comparand and the new value.
void add_returning(const Instruction& atomic, size_t rat, const std::string& index,
                   std::span<const std::string_view> operands, Replacement& out) {
  const bool compares = operands.size() > 1;
  const std::string slot = return_slot(out);
  std::string data = with_word("poison", 0, operands.back(), out);
  if (compares) data = with_word(data, 3, operands.front(), out);
  data = out.value(fmt::format("insertelement <4 x i32> {}, i32 {}, i32 1", data, slot));
  const std::string where = out.value(fmt::format("insertelement <4 x i32> poison, i32 {}, i32 0", index));
  for (const size_t number : {rat, wait_rat})
    out.add(
        fmt::format("call void @llvm.r600.rat.store.typed(<4 x i32> {}, <4 x i32> {}, i32 {})", data, where, number));

  const std::string pointer = out.value(fmt::format("inttoptr i32 {} to ptr addrspace(7)", slot));
  const std::string fetched = out.value(fmt::format("load volatile <2 x i32>, ptr addrspace(7) {}, align 8", pointer));
  const std::string extract = fmt::format("extractelement <2 x i32> {}, i32 0", fetched);
  if (!compares) return out.add(atomic.result, extract);
  const std::string old = out.value(extract), same = out.value(fmt::format("icmp eq {}, {}", operands.front(), old));
  const std::string half = out.value(fmt::format("insertvalue {{ i32, i1 }} poison, i32 {}, 0", old));
  out.add(atomic.result, fmt::format("insertvalue {{ i32, i1 }} {}, i1 {}, 1", half, same));
}

// "atomicrmw add ptr addrspace(1) %p, i32 1 seq_cst" or "cmpxchg ptr addrspace(1) %p, i32 3, i32 4 seq_cst seq_cst".
bool stand_in(const Instruction& atomic, std::string_view body, Replacement& out) {
  const bool compares = atomic.opcode == "cmpxchg";
  if (!compares && atomic.opcode != "atomicrmw") return false;
  std::vector<std::string_view> parts = items(atomic.operands);
  const std::string_view pointer = after(parts.at(0), "ptr addrspace(1) ");
  if (pointer.empty() || !parts.at(1).starts_with("i32 ")) return false;
  const std::string bytes = out.value(fmt::format("ptrtoint ptr addrspace(1) {} to i32", pointer));
  const std::string index = out.value(fmt::format("lshr i32 {}, 2", bytes));

  const std::string_view name = compares ? atomic.opcode : first_word(atomic.operands);
  const size_t rat = std::ranges::find(returning, name, &std::pair<std::string_view, RatOp>::first) - returning;
  if (rat < wait_rat && is_used(atomic.result, body)) {
    parts.resize(compares ? 3 : 2);
    parts.back() = parts.back().substr(0, parts.back().find(" seq_cst"));
    add_returning(atomic, rat, index, std::span(parts).subspan(1), out);
  } else {
    std::string line(atomic.line);
    out.add(line.replace(pointer.data() - atomic.line.data(), pointer.size(),
                         out.value(fmt::format("inttoptr i32 {} to ptr addrspace(1)", index))));
  }
  return true;
}

void mend_rat(isa::CfInstruction& cf) {
  isa::Export& out = cf.out;
  if (isa::returns_value(out.rat_op)) {
    // An exchange without a result is a raw store, of x alone.
    if (out.rat_op == RatOp::XCHG_RTN) out.comp_mask = 1;
    out.rat_op = static_cast<RatOp>(static_cast<int>(out.rat_op) - static_cast<int>(RatOp::NOP_RTN));
  } else if (out.rat_op == RatOp::STORE_TYPED && out.rat_id < wait_rat) {
    out.rat_op = returning[std::exchange(out.rat_id, 0)].second;
    out.type |= isa::memory_read_or_ack;
    out.comp_mask = out.rat_op == RatOp::CMPXCHG_INT_RTN ? 0b1011 : 0b0011;
  } else if (out.rat_op == RatOp::STORE_TYPED) {
    cf = {.op = isa::CfOp::WAIT_ACK};
  }
}

void mend_specials(isa::CfInstruction& clause) {
  for (int window = 0; window < std::ssize(clause.kcache); ++window) {
    if (clause.kcache[window].buffer != special_buffer) continue;
    clause.kcache[window] = {};
    for (isa::Bundle& bundle : clause.bundles)
      for (auto& alu : bundle.slots)
        for (isa::Source& source : alu ? std::span(alu->src).first(info(alu->op).sources) : std::span<isa::Source>())
          if (source.sel == isa::kcache_select({window, 0})) source = {special_selects[source.chan]};
  }
}

bool mend_fetch(isa::FetchInstruction& fetch) {
  if (fetch.resource != argument_buffer || fetch.data_format != format_32_32) return false;
  fetch.resource = return_buffer;
  fetch.data_format = format_32;
  fetch.dst_sel[1] = isa::select_none;
  fetch.mega_fetch_count = sizeof(uint32_t) - 1;
  return true;
}

}  // namespace

bool stand_in_for_atomics(std::string& ir) {
  bool any = false;
  ir = rewrite(ir, "atomic",
               [&](const auto& instruction, auto body, auto& out) { any |= stand_in(instruction, body, out); });
  return any;
}

void mend_atomics(isa::Code& code, isa::Metadata& metadata) {
  for (isa::CfInstruction& cf : code.cf) {
    if (cf.op == isa::CfOp::MEM_RAT) mend_rat(cf);
    mend_specials(cf);
    for (isa::FetchInstruction& fetch : cf.fetches)
      if (mend_fetch(fetch)) metadata.fetch_buffers[return_buffer] = {"return0", sizeof(uint32_t), 1, false};
  }
}

}  // namespace vliw5::opencl_c
