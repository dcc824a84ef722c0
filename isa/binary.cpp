#include "isa/binary.hpp"

#include <elf.h>
#include <fmt/core.h>

#include <algorithm>
#include <boost/crc.hpp>
#include <utility>

#include "isa/bytes.hpp"
#include "isa/code.hpp"
#include "isa/containers/cal_elf.hpp"
#include "isa/containers/cal_image.hpp"
#include "isa/containers/elf.hpp"
#include "isa/metadata_text.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace vliw5::isa {
namespace {

constexpr std::string_view magic = "\x7FVLIW5\r\n";
constexpr uint32_t format_version = 2;

// It follows the magic. Then come the code, the line table, the source's name, the metadata and a CRC-32 of it all.
struct Header {
  uint32_t version, generation, code_bytes, line_table_bytes, source_name_bytes, metadata_bytes;
};

uint32_t checksum(std::string_view bytes) {
  boost::crc_32_type crc;
  crc.process_bytes(bytes.data(), bytes.size());
  return crc.checksum();
}

bool kills_pixels(const CfInstruction& cf) {
  const auto kills = [](const auto& slot) { return slot && info(slot->op).has(flag::kills); };
  return cf.op == CfOp::KILL || std::ranges::any_of(cf.bundles, [&](const Bundle& bundle) {
           return std::ranges::any_of(bundle.slots, kills);
         });
}

// Version 1's code counted on killed pixels writing no memory, which takes VALID_PIXEL_MODE.
void upgrade_version_1(Program& program) {
  Code code = decode(program);
  if (program.metadata.stage == Stage::compute || std::ranges::none_of(code.cf, kills_pixels)) return;
  for (CfInstruction& cf : code.cf) {
    const bool reads = features(program.generation).cf_memory_reads && (cf.out.type & memory_read_or_ack);
    if (info(cf.op).format == CfFormat::rat || (cf.op == CfOp::MEM_EXPORT && !reads)) cf.valid_pixel_mode = true;
  }
  program.code = encode(code, program.generation).code;
}

Program load_container(std::string_view bytes) {
  size_t at = magic.size();
  const auto next = [&](size_t size, std::string_view what) {
    return slice(bytes, std::exchange(at, at + size), size, what);
  };
  const auto header = record_at<Header>(next(sizeof(Header), "the header"), 0, "the header");
  if (header.version == 0 || header.version > format_version)
    throw InputError(
        fmt::format("the file has format version {}, but this release reads 1 to {}", header.version, format_version));
  Program program{.generation = static_cast<Generation>(header.generation)};
  program.code = records<uint32_t>(next(header.code_bytes, "the code"));
  program.source_lines = records<uint32_t>(next(header.line_table_bytes, "the line table"));
  program.source_name = next(header.source_name_bytes, "the source's name");
  const std::string_view metadata = next(header.metadata_bytes, "the metadata");
  if (record_at<uint32_t>(bytes, at, "the checksum") != checksum(bytes.substr(0, at)))
    throw InputError("the file is damaged: its checksum is wrong");
  if (at + sizeof(uint32_t) != bytes.size()) throw InputError("the file is damaged: something follows its checksum");
  if (header.generation >= generation_count) throw InputError(fmt::format("unknown generation {}", header.generation));
  for (const std::string& line : source_lines(metadata)) read_metadata_line(line, program.metadata);
  if (header.version == 1) upgrade_version_1(program);
  return program;
}

std::vector<Program> load_any(std::string_view bytes) {
  if (bytes.size() > max_source_bytes)
    throw InputError(fmt::format("a binary may have at most {} MiB", max_source_bytes >> 20));
  if (bytes.starts_with(magic)) return {load_container(bytes)};
  if (!bytes.starts_with(ELFMAG))
    throw InputError(is_binary(bytes) ? "the file is truncated or damaged: its signature is incomplete"
                                      : "this is not a kernel binary: it is neither vliw5's own nor an ELF file");
  const Elf elf(bytes);
  if (elf.header().e_machine == cal_elf::machine) {
    std::vector<Program> programs;
    for (CalKernel& kernel : load_cal_image(bytes)) programs.push_back(std::move(kernel.program));
    return programs;
  }
  return elf.header().e_machine == EM_AMDGPU ? load_llvm_kernels(elf) : load_amd_kernels(elf);
}

}  // namespace

std::string raw_code(const Program& program) { return std::string(bytes_of(program.code)); }

std::string save_binary(const Program& program) {
  const std::string parts[] = {raw_code(program), std::string(bytes_of(program.source_lines)), program.source_name,
                               format_metadata(program.metadata)};
  const auto size = [&](int part) { return static_cast<uint32_t>(parts[part].size()); };
  const Header header = {format_version, static_cast<uint32_t>(program.generation), size(0), size(1), size(2), size(3)};
  std::string bytes(magic);
  append_record(bytes, header);
  for (const std::string& part : parts) bytes += part;
  append_record(bytes, checksum(bytes));
  return bytes;
}

bool is_binary(std::string_view bytes) { return bytes.starts_with(magic.front()); }

std::vector<Program> load_binary(std::string_view bytes, const std::string& source_name) {
  std::vector<Program> programs = in_context(source_name, [&] { return load_any(bytes); });
  for (Program& program : programs)
    if (program.source_lines.empty() || program.source_name.empty()) program.source_name = source_name;
  return programs;
}

}  // namespace vliw5::isa
