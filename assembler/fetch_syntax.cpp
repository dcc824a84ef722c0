#include "assembler/fetch_syntax.hpp"

#include <fmt/core.h>

#include <cmath>

#include "assembler/assembler.hpp"
#include "assembler/operands.hpp"

namespace vliw5::assembler {
namespace {

using namespace isa;

// clang-format off
constexpr std::string_view data_formats[] = {  // R7 10.3.
    "INVALID", "8", "4_4", "3_3_2", "RESERVED_4", "16", "16_FLOAT", "8_8", "5_6_5", "6_5_5", "1_5_5_5", "4_4_4_4",
    "5_5_5_1", "32", "32_FLOAT", "16_16", "16_16_FLOAT", "8_24", "8_24_FLOAT", "24_8", "24_8_FLOAT", "10_11_11",
    "10_11_11_FLOAT", "11_11_10", "11_11_10_FLOAT", "2_10_10_10", "8_8_8_8", "10_10_10_2", "X24_8_32_FLOAT", "32_32",
    "32_32_FLOAT", "16_16_16_16", "16_16_16_16_FLOAT", "RESERVED_33", "32_32_32_32", "32_32_32_32_FLOAT", "RESERVED_36",
    "1", "1_REVERSED", "GB_GR", "BG_RG", "32_AS_8", "32_AS_8_8", "5_9_9_9_SHAREDEXP", "8_8_8", "16_16_16",
    "16_16_16_FLOAT", "32_32_32", "32_32_32_FLOAT", "BC1", "BC2", "BC3", "BC4", "BC5", "APC0", "APC1", "APC2", "APC3",
    "APC4", "APC5", "APC6", "APC7", "CTX1", "RESERVED_63"};
// clang-format on
constexpr uint8_t four_dwords_format = 34;
constexpr std::string_view number_formats[] = {"NORM", "INT", "SCALED", "RESERVED"};
constexpr std::string_view signs[] = {"UNSIGNED", "SIGNED"}, srf_modes[] = {"ZERO_CLAMP_MINUS_ONE", "NO_ZERO"};
constexpr std::string_view endian_swaps[] = {"NONE", "8IN16", "8IN32", "8IN64"};
constexpr std::string_view fetch_types[] = {"VERTEX_DATA", "INSTANCE_DATA", "NO_INDEX_OFFSET", "RESERVED"};
constexpr std::string_view offset_names[] = {"XOFFSET", "YOFFSET", "ZOFFSET"};
constexpr Swizzle nothing = {select_none, select_none, select_none, select_none};
constexpr int last_resource = 255, last_sampler = 31, most_fetch_bytes = 64;

// What an instruction without flags means.
FetchInstruction usual(FetchOp op, Generation generation) {
  FetchInstruction fetch{.op = op};
  switch (info(op).format) {
    case FetchFormat::vertex: fetch.use_const_fields = true; break;
    case FetchFormat::memory:
      fetch.data_format = four_dwords_format;
      fetch.elem_size = 3;
      fetch.mega_fetch = generation == Generation::r700;  // R7 10.5 demands it.
      break;
    case FetchFormat::lds_write: fetch.lds_group_relative = true; break;
    default: break;
  }
  return fetch;
}

void fixed_point_flag(Flags& flags, std::string_view name, int8_t& field, int steps) {
  if (flags.writing() && field) flags.put(name, fmt::format("{}", static_cast<double>(field) / steps));
  if (!flags.custom(name)) return;
  Scanner& scanner = flags.scanner();
  scanner.expect("(");
  const size_t start = scanner.position();
  const float scaled = scanner.real() * static_cast<float>(steps);
  if (scaled != std::round(scaled) || std::abs(scaled) > INT8_MAX)
    Scanner::fail_at(start, fmt::format("{} must be a small multiple of 1/{}", name, steps));
  field = static_cast<int8_t>(scaled);
  scanner.expect(")");
}

void coordinate_flags(Flags& flags, std::array<bool, channels>& normalized) {
  std::string letters;
  for (int i = 0; i < channels; ++i)
    if (!normalized[i]) letters += "XYZW"[i];
  if (flags.writing() && !letters.empty()) flags.put("UNNORM", letters);
  const bool names_normalized = flags.custom("NORM");
  if (!names_normalized && !flags.custom("UNNORM DENORM")) return;
  flags.scanner().expect("(");
  const uint8_t set = flags.scanner().channel_set();
  for (int i = 0; i < channels; ++i) normalized[i] = (set >> i & 1) == names_normalized;
  flags.scanner().expect(")");
}

void resource_flags(Flags& flags, FetchInstruction& fetch, Generation generation) {
  flags.word("WHOLE_QUAD WHOLE_QUAD_MODE", fetch.whole_quad);
  if (features(generation).alternate_constants) flags.word("ALT_CONST", fetch.alt_const);
  if (features(generation).indexed_resources) flags.choice("RESOURCE_INDEX", fetch.resource_index_mode, cf_index_names);
}

void texture_flags(Flags& flags, FetchInstruction& fetch, Generation generation) {
  coordinate_flags(flags, fetch.normalized);
  for (size_t i = 0; i < std::size(offset_names); ++i)
    fixed_point_flag(flags, offset_names[i], fetch.offset_half_texels[i], 2);
  fixed_point_flag(flags, "LOD", fetch.lod_bias, 16);
  resource_flags(flags, fetch, generation);
  if (!features(generation).texture_modifiers) {
    flags.word("BC_FRAC_MODE", fetch.inst_mod);
    return;
  }
  flags.number("INST_MOD", fetch.inst_mod);
  flags.choice("SAMPLER_INDEX", fetch.sampler_index_mode, cf_index_names);
}

void conversion_flags(Flags& flags, FetchInstruction& fetch) {
  flags.choice("NUM_FORMAT", fetch.num_format, number_formats);
  flags.choice("FORMAT_COMP", fetch.format_signed, signs);
  flags.choice("SRF_MODE", fetch.srf_mode, srf_modes);
  flags.choice("ENDIAN_SWAP", fetch.endian_swap, endian_swaps);
}

void mega_fetch_flags(Flags& flags, FetchInstruction& fetch) {
  if (flags.writing() && (fetch.mega_fetch || fetch.mega_fetch_count))
    flags.put(fetch.mega_fetch ? "MEGA" : "MINI", std::to_string(fetch.mega_fetch_count + 1));
  if (const bool mega = flags.custom("MEGA"); mega || flags.custom("MINI")) {
    fetch.mega_fetch = mega;
    fetch.mega_fetch_count = static_cast<uint8_t>(flags.scanner().integer_in_brackets(1, most_fetch_bytes) - 1);
  }
}

void routing_flags(Flags& flags, FetchInstruction& fetch) {
  constexpr std::string_view channel_names[] = {"X", "Y", "Z", "W"};
  flags.word("COALESCED_READ COALESCED", fetch.coalesced);
  flags.word("LDS_REQ", fetch.to_lds);
  flags.choice("SRC_SEL_Y", fetch.lds_address_sel, channel_names);
}

void vertex_flags(Flags& flags, FetchInstruction& fetch, Generation generation) {
  // Without FORMAT, the resource supplies it.
  if (flags.choice("FORMAT", fetch.data_format, data_formats, fetch.use_const_fields ? 0 : -1))
    fetch.use_const_fields = false;
  if (flags.custom("USE_CONST_FIELDS", fetch.use_const_fields && fetch.data_format)) fetch.use_const_fields = true;
  if (features(generation).mega_fetch) {
    mega_fetch_flags(flags, fetch);
  } else {
    flags.number("STRUCTURED_READ", fetch.structured);
    routing_flags(flags, fetch);
  }
  flags.number("OFFSET", fetch.offset_bytes);
  conversion_flags(flags, fetch);
  flags.choice("FETCH_TYPE", fetch.fetch_type, fetch_types);
  flags.word("CONST_BUF_NO_STRIDE", fetch.no_stride);
  resource_flags(flags, fetch, generation);
}

void burst_flag(Flags& flags, FetchInstruction& fetch) {
  flags.number("BURST_CNT BURSTCNT BRSTCNT", fetch.burst_count);
}

void memory_flags(Flags& flags, FetchInstruction& fetch, Generation generation) {
  flags.number("ARRAY_SIZE", fetch.array_size);
  flags.number("ELEM_SIZE", fetch.elem_size, -1);
  flags.word("UNCACHED", fetch.uncached);
  burst_flag(flags, fetch);
  flags.choice("FORMAT", fetch.data_format, data_formats, four_dwords_format);
  conversion_flags(flags, fetch);
  if (features(generation).mega_fetch)
    flags.number("MEM_REQ_SIZE", fetch.request_size);
  else
    routing_flags(flags, fetch);
  flags.word("WHOLE_QUAD WHOLE_QUAD_MODE", fetch.whole_quad);
  if (generation == Generation::r700) flags.word("MINI", fetch.mega_fetch, false);
}

void lds_write_flags(Flags& flags, FetchInstruction& fetch) {
  flags.number("STRIDE", fetch.lds_stride, -1);
  flags.word("SIMD_REL", fetch.lds_group_relative, true);
  flags.word("SIMD_ABS", fetch.lds_group_relative, false);
  flags.custom("FFT_PERMUTE");  // AMD prints it on a write, but only a read has the field (docs/conformance.md).
  burst_flag(flags, fetch);
}

void lds_read_flags(Flags& flags, FetchInstruction& fetch) {
  flags.number("OFFSET RD_OFFSET", fetch.lds_index);
  flags.word("WATERFALL", fetch.waterfall);
  flags.word("BROADCAST", fetch.broadcast);
  flags.word("FFT_PERMUTE", fetch.lds_mux, 1);
  flags.word("WORD_SELECT", fetch.lds_mux, 2);
  flags.number("MUX_CNTL", fetch.lds_mux, fetch.lds_mux > 2 ? 0 : fetch.lds_mux);
  burst_flag(flags, fetch);
}

void gds_flags(Flags& flags, FetchInstruction& fetch) {
  flags.number("OFFSET_GPR", fetch.second_gpr);
  flags.number("UAV", fetch.resource);
  flags.choice("RESOURCE_INDEX", fetch.resource_index_mode, cf_index_names);
  flags.word("ALLOC_CONSUME", fetch.alloc_consume);
  flags.word("BCAST_FIRST_REQ BROADCAST", fetch.broadcast);
}

void read_result(Scanner& scanner, FetchInstruction& fetch) {
  if (fetch.op == FetchOp::SEMANTIC) {
    const auto semantic = scanner.numbered("SEM", UINT8_MAX);
    if (!semantic) scanner.expected("a semantic such as SEM0");
    fetch.semantic_id = static_cast<uint8_t>(*semantic);
  } else if (scanner.peek() == '_') {
    scanner.channel_set();
    fetch.dst_sel = nothing;
    return scanner.expect(",");
  } else {
    const Register reg = read_register(scanner);
    fetch.dst_gpr = reg.gpr;
    fetch.dst_rel = reg.rel;
  }
  if (fetch.op != FetchOp::LDS_READ) {
    fetch.dst_sel = scanner.swizzle(select_none);
  } else if (scanner.accept(".")) {
    const uint8_t set = scanner.channel_set();
    for (int i = 0; i < channels; ++i)
      if (!(set >> i & 1)) fetch.dst_sel[i] = select_none;
  }
  scanner.expect(",");
}

// Only the first `selects` are encoded.
void read_address(Scanner& scanner, FetchInstruction& fetch, int selects, uint8_t padding = select_zero) {
  const Register reg = read_register(scanner);
  fetch.src_gpr = reg.gpr;
  fetch.src_rel = reg.rel;
  const Swizzle swizzle = scanner.swizzle(padding);
  std::copy_n(swizzle.begin(), selects, fetch.src_sel.begin());
}

uint8_t read_numbered(Scanner& scanner, std::initializer_list<std::string_view> prefixes, int most,
                      std::string_view what) {
  scanner.expect(",");
  for (const std::string_view prefix : prefixes)
    if (const auto number = scanner.numbered(prefix, most)) return static_cast<uint8_t>(*number);
  scanner.expected(what);
}

void read_texture_operands(Scanner& scanner, FetchInstruction& fetch) {
  read_result(scanner, fetch);
  read_address(scanner, fetch, channels);
  fetch.resource = read_numbered(scanner, {"T"}, last_resource, "a texture such as t0");
  const bool needs_sampler = info(fetch.op).name.starts_with("SAMPLE");
  if (needs_sampler || scanner.peek() == ',')
    fetch.sampler = read_numbered(scanner, {"S"}, last_sampler, "a sampler such as s0");
}

void read_memory_operands(Scanner& scanner, FetchInstruction& fetch) {
  read_result(scanner, fetch);
  const Pointer pointer = read_pointer(scanner);
  fetch.array_base = pointer.base;
  fetch.indexed = pointer.index.has_value();
  fetch.src_gpr = pointer.index.value_or(Register{}).gpr;
  fetch.src_rel = pointer.index.value_or(Register{}).rel;
  fetch.src_sel[0] = pointer.channel;
}

// An op that returns nothing may leave out its destination.
void read_gds_operands(Scanner& scanner, FetchInstruction& fetch) {
  const size_t start = scanner.position();
  bool has_result = scanner.peek() == '_' || info(fetch.op).name.ends_with("_RET");
  if (!has_result) {
    read_address(scanner, fetch, 3);
    has_result = scanner.accept(",") && at_register(scanner);
    scanner.rewind(start);
  }
  fetch.dst_sel = nothing;
  if (has_result) read_result(scanner, fetch);
  read_address(scanner, fetch, 3);
}

void read_operands(Scanner& scanner, FetchInstruction& fetch) {
  switch (info(fetch.op).format) {
    case FetchFormat::texture: return read_texture_operands(scanner, fetch);
    case FetchFormat::memory: return read_memory_operands(scanner, fetch);
    case FetchFormat::vertex:
      read_result(scanner, fetch);
      read_address(scanner, fetch, 1);
      fetch.resource = read_numbered(scanner, {"FC", "B"}, last_resource, "a fetch buffer such as fc0");
      return;
    case FetchFormat::lds_write:
      if (scanner.peek() == '(') fetch.lds_index = static_cast<uint16_t>(scanner.integer_in_brackets(0, UINT16_MAX));
      return read_address(scanner, fetch, channels, select_none);
    case FetchFormat::lds_read: read_result(scanner, fetch); return read_address(scanner, fetch, 2);
    case FetchFormat::gds:
    case FetchFormat::tessellation: return read_gds_operands(scanner, fetch);
  }
}

std::string format_operands(const FetchInstruction& fetch) {
  const Register source = {fetch.src_gpr, fetch.src_rel};
  const auto address = [&](int selects) { return format_register(source) + format_swizzle(fetch.src_sel, selects); };
  const std::string result = (fetch.op == FetchOp::SEMANTIC ? fmt::format("SEM{}", fetch.semantic_id)
                                                            : format_register({fetch.dst_gpr, fetch.dst_rel})) +
                             format_swizzle(fetch.dst_sel);
  switch (info(fetch.op).format) {
    case FetchFormat::texture:
      return fmt::format("{}, {}, t{}, s{}", result, address(channels), fetch.resource, fetch.sampler);
    case FetchFormat::vertex: return fmt::format("{}, {}, fc{}", result, address(1), fetch.resource);
    case FetchFormat::memory: {
      const Pointer pointer = {fetch.array_base, fetch.indexed ? std::optional(source) : std::nullopt,
                               fetch.src_sel[0]};
      return fmt::format("{}, {},", result, format_pointer(pointer, fetch.op != FetchOp::MEM_RD_SCATTER));
    }
    case FetchFormat::lds_write: return fmt::format("({}) {},", fetch.lds_index, address(channels));
    case FetchFormat::lds_read: return fmt::format("{}, {}", result, address(2));
    case FetchFormat::gds:
    case FetchFormat::tessellation: break;
  }
  return fmt::format("{}, {}", result, address(3));
}

}  // namespace

void fetch_flags(Flags& flags, FetchInstruction& fetch, Generation generation) {
  switch (info(fetch.op).format) {
    case FetchFormat::texture: texture_flags(flags, fetch, generation); break;
    case FetchFormat::vertex: vertex_flags(flags, fetch, generation); break;
    case FetchFormat::memory: memory_flags(flags, fetch, generation); break;
    case FetchFormat::lds_write: lds_write_flags(flags, fetch); break;
    case FetchFormat::lds_read: lds_read_flags(flags, fetch); break;
    case FetchFormat::gds:
    case FetchFormat::tessellation: gds_flags(flags, fetch); break;
  }
  flags.odd_bits(fetch.odd_bits, 3);
}

FetchInstruction read_fetch(Scanner& scanner, FetchOp op, Generation generation) {
  FetchInstruction fetch = usual(op, generation);
  scanner.accept(":");
  read_operands(scanner, fetch);
  Flags::read(scanner, info(op).name, [&](Flags& flags) { fetch_flags(flags, fetch, generation); });
  return fetch;
}

std::string format_fetch(const FetchInstruction& fetch, Generation generation) {
  FetchInstruction copy = fetch;
  return fmt::format("{} {}{}", info(fetch.op).name, format_operands(fetch),
                     Flags::write([&](Flags& flags) { fetch_flags(flags, copy, generation); }));
}

}  // namespace vliw5::assembler
