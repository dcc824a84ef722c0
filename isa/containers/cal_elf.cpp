#include "isa/containers/cal_elf.hpp"

#include <array>

#include "isa/bytes.hpp"
#include "isa/code.hpp"
#include "isa/metadata_text.hpp"

namespace vliw5::isa::cal_elf {
namespace {

constexpr int first_constant_resource = 128;

// The driver sets up dozens of resources. Only those that the code names are kept.
void bind_fetch_buffers(Program& program, ProgramInfo& info) {
  std::map<int, FetchBuffer> all;
  for (int buffer = 0; buffer < constant_buffers; ++buffer)
    all[first_constant_resource + buffer] = {Resource::constant_buffer(buffer)};
  for (int uav = 0; uav < uavs; ++uav) {
    const auto offer = [&](uint32_t first_key, Resource::Kind kind, uint8_t dwords, bool cached) {
      if (const uint32_t resource = info[first_key + uav])
        all[static_cast<int>(resource)] = {{kind, uav}, 4u * dwords, dwords, cached};
    };
    offer(key::returned, Resource::Kind::return_buffer, 1, false);
    offer(key::uncached, Resource::Kind::uav, 1, false);
    offer(key::cached_128, Resource::Kind::uav, 4, true);
    offer(key::cached_64, Resource::Kind::uav, 2, true);
    offer(key::cached_32, Resource::Kind::uav, 1, true);
  }
  for (const CfInstruction& cf : decode(program).cf)
    for (const FetchInstruction& fetch : cf.fetches)
      if (const auto found = all.find(fetch.resource); found != all.end() && fetch.op == FetchOp::VFETCH)
        program.metadata.fetch_buffers.insert(*found);
}

}  // namespace

std::vector<Encoding> encodings(const Elf& elf) {
  for (const Elf32_Phdr& segment : elf.segments()) {
    if (segment.p_type != dictionary_segment) continue;
    const std::string_view dictionary = slice(elf.bytes(), segment.p_offset, segment.p_filesz, "the dictionary");
    return records<Encoding>(dictionary.substr(0, most_encodings * sizeof(Encoding)));
  }
  return {};
}

std::string_view note_of(const Elf& elf, const Encoding& encoding, Note type) {
  for (const Elf32_Phdr& segment : elf.segments()) {
    if (segment.p_type != PT_NOTE || !encoding.owns(segment.p_offset)) continue;
    const std::string_view notes = slice(elf.bytes(), segment.p_offset, segment.p_filesz, "the notes");
    for (uint64_t at = 0; at < notes.size();) {
      const auto note = record_at<Elf32_Nhdr>(notes, at, "a note");
      const std::string_view payload = slice(notes, at + sizeof note + note.n_namesz, note.n_descsz, "a note");
      if (note.n_type == static_cast<uint32_t>(type)) return payload;
      at += sizeof note + note.n_namesz + note.n_descsz;
    }
    break;
  }
  return {};
}

const Elf32_Shdr* find_section(const Elf& elf, const Encoding& encoding, std::string_view name) {
  for (const Elf32_Shdr& section : elf.sections())
    if (encoding.owns(section.sh_offset) && elf.name(section) == name) return &section;
  return nullptr;
}

std::string_view section_of(const Elf& elf, const Encoding& encoding, std::string_view name) {
  const Elf32_Shdr* section = find_section(elf, encoding, name);
  return section ? elf.contents(*section) : std::string_view();
}

ProgramInfo program_info(const Elf& elf, const Encoding& encoding) {
  ProgramInfo info;
  for (const auto& [name, value] : records<std::array<uint32_t, 2>>(note_of(elf, encoding, Note::program_info)))
    info[name] = value;
  return info;
}

Program amd_program(const Elf& elf, const Encoding& encoding, Generation generation) {
  ProgramInfo info = program_info(elf, encoding);
  Program program{generation, records<uint32_t>(section_of(elf, encoding, ".text"))};
  Metadata& metadata = program.metadata;
  metadata = {.stage = encoding.type == compute_type ? Stage::compute : Stage::pixel, .stage_stated = true};
  if (info.contains(key::resources)) set_resources(metadata, info[key::resources]);
  metadata.scratch_vectors = static_cast<int>(info[key::scratch_vectors] & INT32_MAX);
  metadata.float_mode = float_mode_of(info[key::resources_2]);
  const std::string_view data = section_of(elf, encoding, ".data");
  for (size_t i = 0; i < loop_constants && data.size() > loop_constants_offset; ++i) {
    const auto loop = record_at<LoopConstant>(data, loop_constants_offset + 16 * i, "a loop constant");
    if (loop.count) metadata.loop_constants[static_cast<int>(i)] = loop;
  }
  bind_fetch_buffers(program, info);
  return program;
}

}  // namespace vliw5::isa::cal_elf
