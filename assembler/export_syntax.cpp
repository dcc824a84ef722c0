#include "assembler/export_syntax.hpp"

#include <fmt/core.h>

#include "assembler/operands.hpp"

namespace vliw5::assembler {
namespace {

using namespace isa;

constexpr std::string_view target_names[] = {"PIX", "POS", "PARAM"};  // By Export::type.
constexpr int last_base = 8191, last_rat = 15;
constexpr uint8_t all_channels = 0xF;

void read_data_register(Scanner& scanner, Export& out) {
  const size_t start = scanner.position();
  const Register reg = read_register(scanner);
  if (reg.rel > 1) Scanner::fail_at(start, "an export cannot use a shared register");
  out.gpr = reg.gpr;
  out.gpr_rel = reg.rel;
}

// It may follow the address or the register.
void read_mask(Scanner& scanner, Export& out) {
  if (scanner.accept(".")) out.comp_mask &= scanner.channel_set();
}

void set_index(Export& out, Register index, size_t position) {
  if (index.rel) Scanner::fail_at(position, "the address must be in a plain register");
  out.type |= memory_indexed;
  out.index_gpr = index.gpr;
}

void read_target(Scanner& scanner, Export& out) {
  out.array_base = depth_target;
  if (scanner.accept_word("Z") || scanner.accept_word("DEPTH")) return;
  for (out.type = export_pixel; out.type <= export_parameter; ++out.type)
    if (const auto number = scanner.numbered(target_names[out.type], last_base)) {
      const bool from_zero = out.type == export_position && *number < first_position;
      out.array_base = static_cast<uint16_t>(*number + (from_zero ? first_position : 0));
      return;
    }
  scanner.expected("a target such as PIX0, POS0 or PARAM0");
}

void read_address(Scanner& scanner, const CfName& name, Export& out) {
  const size_t start = scanner.position();
  const Pointer pointer = read_pointer(scanner);
  if (pointer.channel != 0) Scanner::fail_at(start, "a CF memory instruction takes its index from channel x");
  if (name.indexed && !pointer.index) Scanner::fail_at(start, "the _IND form needs an index register");
  out.array_base = pointer.base;
  if (pointer.index) set_index(out, *pointer.index, start);
  read_mask(scanner, out);
}

void read_memory_operands(Scanner& scanner, const CfName& name, Export& out, Generation generation) {
  const bool reads = name.reads || (!name.writes && at_register(scanner));
  const bool r6xx = features(generation).cf_memory_reads;
  if (reads && !r6xx)
    scanner.fail(
        "only R6xx reads memory with a CF instruction; use MEM_SCATTER_READ_VF or MEM_SCRATCH_READ_VF in a VTX clause");
  if (name.acknowledged && r6xx) scanner.fail("R6xx has no acknowledged writes; leave out _ACK");
  out.type = reads || name.acknowledged ? memory_read_or_ack : 0;
  out.elem_size = 3;
  if (!reads) {
    read_address(scanner, name, out);
    scanner.expect(",");
  }
  read_data_register(scanner, out);
  read_mask(scanner, out);
  if (reads) {
    scanner.expect(",");
    read_address(scanner, name, out);
  }
}

// RAT(1)[R3].x___, R4
void read_rat_operands(Scanner& scanner, const CfName& name, Export& out) {
  out.rat_op = name.rat_op;
  out.type = name.acknowledged ? memory_read_or_ack : 0;
  scanner.expect("RAT");
  scanner.expect("(");
  out.rat_id = static_cast<uint8_t>(scanner.integer(0, last_rat));
  if (scanner.accept("+")) {
    const auto index = scanner.numbered("IDX", 2);
    if (!index) scanner.expected("IDX0 or IDX1");
    out.rat_index_mode = static_cast<uint8_t>(*index + 1);
  }
  scanner.expect(")");
  if (scanner.accept("[")) {
    const size_t start = scanner.position();
    set_index(out, read_register(scanner), start);
    if (scanner.channel().value_or(0) != 0) Scanner::fail_at(start, "a RAT's address starts in channel x");
    scanner.expect("]");
  }
  read_mask(scanner, out);
  scanner.expect(",");
  read_data_register(scanner, out);
  read_mask(scanner, out);
}

// ARRAY_SIZE(4), or ARRAY_SIZE(4,2) with the dwords of an element.
void array_size_flag(Flags& flags, Export& out) {
  if (flags.writing() && out.array_size) flags.put("ARRAY_SIZE", std::to_string(out.array_size));
  if (!flags.custom("ARRAY_SIZE")) return;
  Scanner& scanner = flags.scanner();
  scanner.expect("(");
  out.array_size = static_cast<uint16_t>(scanner.integer(0, UINT16_MAX));
  if (scanner.accept(",")) out.elem_size = static_cast<uint8_t>(scanner.integer(1, channels) - 1);
  scanner.expect(")");
}

std::string format_memory(const CfInstruction& cf, const std::string& data, const std::string& mask,
                          Generation generation) {
  const Export& out = cf.out;
  const bool indexed = out.type & memory_indexed, second_kind = out.type & memory_read_or_ack;
  const bool reads = second_kind && features(generation).cf_memory_reads;
  const std::string pointer =
      format_pointer({out.array_base, indexed ? std::optional(Register{out.index_gpr}) : std::nullopt},
                     cf.op == CfOp::MEM_SCRATCH || cf.op == CfOp::MEM_REDUCTION);
  return fmt::format("{}_{}{}{}: {}{}, {},", cf.op == CfOp::MEM_EXPORT ? "MEM_GLOBAL" : info(cf.op).name,
                     reads ? "READ" : "WRITE", indexed ? "_IND" : "", second_kind && !reads ? "_ACK" : "",
                     reads ? data : pointer, mask, reads ? pointer : data);
}

}  // namespace

void read_export(Scanner& scanner, const CfName& name, CfInstruction& cf, Generation generation) {
  if (info(cf.op).format == CfFormat::memory) return read_memory_operands(scanner, name, cf.out, generation);
  if (info(cf.op).format == CfFormat::rat) return read_rat_operands(scanner, name, cf.out);
  read_target(scanner, cf.out);
  scanner.expect(",");
  read_data_register(scanner, cf.out);
  cf.out.sel = scanner.swizzle(select_none);
}

void export_flags(Flags& flags, CfInstruction& cf, Generation generation) {
  const CfFormat format = info(cf.op).format;
  if (format != CfFormat::swizzled_export) array_size_flag(flags, cf.out);
  flags.number("ELEM_SIZE", cf.out.elem_size, format == CfFormat::memory ? -1 : 0);
  flags.number("BURST_CNT BURSTCNT BRSTCNT", cf.out.burst_count);
  if (features(generation).wide_cf_fields) flags.word("MARK", cf.out.mark);
}

std::string format_export(const CfInstruction& cf, Generation generation) {
  const Export& out = cf.out;
  const std::string data = format_register({out.gpr, out.gpr_rel});
  const std::string mask = out.comp_mask == all_channels ? "" : "." + format_channel_set(out.comp_mask);
  if (info(cf.op).format == CfFormat::memory) return format_memory(cf, data, mask, generation);
  if (info(cf.op).format == CfFormat::rat)
    return fmt::format("{}_{}{}: RAT({}{}){}{}, {}", info(cf.op).name, info(out.rat_op).name,
                       out.type & memory_read_or_ack ? "_ACK" : "", out.rat_id,
                       out.rat_index_mode ? fmt::format("+idx{}", out.rat_index_mode - 1) : "",
                       out.type & memory_indexed ? fmt::format("[R{}]", out.index_gpr) : "", mask, data);
  const bool from_zero =
      out.type == export_position && out.array_base >= first_position && out.array_base < 2 * first_position;
  return fmt::format("{}: {}{}, {}{}", cf.op == CfOp::EXPORT ? "EXP" : "EXP_DONE",
                     target_names[out.type % std::size(target_names)],
                     out.array_base - (from_zero ? first_position : 0), data, format_swizzle(out.sel));
}

}  // namespace vliw5::assembler
