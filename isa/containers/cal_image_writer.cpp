// Programs find the machine code by counting sections or notes, so everything lies in the order of AMD's files.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>

#include "isa/binary.hpp"
#include "isa/bytes.hpp"
#include "isa/containers/cal_elf.hpp"
#include "isa/containers/cal_image.hpp"
#include "isa/metadata_text.hpp"
#include "support/arithmetic.hpp"

namespace vliw5::isa {
namespace {

using cal_elf::Note;
using namespace std::string_view_literals;

constexpr std::string_view section_names = "\0.shstrtab\0.text\0.data\0.symtab\0.strtab\0\0"sv;
constexpr size_t segments_an_encoding = 2, sections_an_encoding = 4;

std::string padded(std::string text) {
  text.resize(round_up(text.size(), word_bytes));
  return text;
}

// The notes of one encoding, and the symbols that name their entries.
struct Tables {
  std::map<Note, std::vector<uint32_t>> notes;
  std::string symbols = std::string(sizeof(Elf32_Sym), '\0'), strings = std::string(1, '\0');

  void add(const std::string& name, Note note, std::initializer_list<uint32_t> entry) {
    std::vector<uint32_t>& words = notes[note];
    append_record(symbols, Elf32_Sym{.st_name = static_cast<uint32_t>(strings.size()),
                                     .st_value = static_cast<uint32_t>(words.size() / entry.size()),
                                     .st_shndx = static_cast<uint16_t>(note)});
    strings.append(name).push_back('\0');
    words.insert(words.end(), entry);
  }
};

Tables tables_of(const std::set<std::string>& names) {
  Tables tables;
  for (const std::string& name : names) {
    const size_t digits = std::min(name.find_first_of("0123456789"), name.size());
    const std::string kind = name.substr(0, digits);
    const auto number = static_cast<uint32_t>(std::strtoul(name.c_str() + digits, nullptr, 10));
    if (kind == "i") tables.add(name, Note::inputs, {number});
    if (kind == "o") tables.add(name, Note::outputs, {number});
    if (kind == "g[]") tables.add(name, Note::global_buffers, {0});
    if (kind == "cb") tables.add(name, Note::constant_buffers, {number, constants_per_buffer});
    if (kind == "s") tables.add(name, Note::samplers, {0, number});
    if (kind == "uav") tables.add(name, Note::uavs, {number, 0, 0, 0});
  }
  return tables;
}

std::vector<uint32_t> program_info_words(const Metadata& metadata) {
  namespace key = cal_elf::key;
  std::vector<uint32_t> words = {key::scratch_vectors, static_cast<uint32_t>(metadata.scratch_vectors), key::lds_dwords,
                                 divide_up(metadata.lds_bytes, word_bytes)};
  if (metadata.gprs) words.insert(words.end(), {key::gprs, static_cast<uint32_t>(*metadata.gprs)});
  if (metadata.stack_entries)
    words.insert(words.end(), {key::stack_entries, static_cast<uint32_t>(*metadata.stack_entries)});
  return words;
}

std::string note_record(std::string owner, Note type, std::string_view payload) {
  constexpr uint32_t owner_bytes = 8;
  owner.resize(owner_bytes);
  std::string bytes;
  append_record(bytes, Elf32_Nhdr{owner_bytes, static_cast<uint32_t>(payload.size()), static_cast<uint32_t>(type)});
  return bytes.append(owner).append(payload);
}

std::string amd_notes(std::map<Note, std::vector<uint32_t>> notes) {
  for (const uint32_t single_word : {4, 8, 13, 15, 17}) notes[Note{single_word}] = {0};
  std::string bytes;
  for (const uint32_t type : {2, 3, 16, 4, 5, 6, 7, 8, 9, 10, 11, 13, 12, 1, 14, 15, 17})
    bytes += note_record("ATI CAL", Note{type}, bytes_of(notes[Note{type}]));
  return bytes;
}

std::string own_note(const Program& program) {
  std::string payload;
  append_record(payload, static_cast<uint32_t>(program.generation));
  return note_record("vliw5", Note::metadata, padded(payload + format_metadata(program.metadata)));
}

// The headers come first: the file's, the segments', the dictionary, the sections' names, and the sections'.
class ImageWriter {
 public:
  explicit ImageWriter(size_t encodings)
      : dictionary_at_(sizeof(Elf32_Ehdr) + (1 + segments_an_encoding * encodings) * sizeof(Elf32_Phdr)),
        names_at_(dictionary_at_ + encodings * sizeof(cal_elf::Encoding)),
        sections_at_(names_at_ + section_names.size()),
        body_at_(sections_at_ + (2 + sections_an_encoding * encodings) * sizeof(Elf32_Shdr)),
        segments_{{.p_type = cal_elf::dictionary_segment,
                   .p_offset = dictionary_at_,
                   .p_filesz = names_at_ - dictionary_at_}},
        sections_{{}, {.sh_name = 1, .sh_type = SHT_STRTAB, .sh_offset = names_at_, .sh_size = section_names.size()}} {}

  void add_encoding(const CalKernel& kernel, std::string_view notes, std::string_view text, const Tables& tables) {
    const uint32_t start = end();
    body_ += notes;
    const uint32_t loaded = end();
    add_section(".text", SHT_PROGBITS, text);
    add_section(".data", SHT_PROGBITS, std::string(cal_elf::data_bytes, '\0'));
    Elf32_Shdr& symbols = add_section(".symtab", SHT_SYMTAB, tables.symbols);
    symbols.sh_link = sections_.size();
    symbols.sh_info = tables.symbols.size() / sizeof(Elf32_Sym);
    symbols.sh_entsize = sizeof(Elf32_Sym);
    add_section(".strtab", SHT_STRTAB, padded(tables.strings));
    segments_.push_back({.p_type = PT_NOTE, .p_offset = start, .p_filesz = loaded - start});
    segments_.push_back({.p_type = PT_LOAD, .p_offset = loaded, .p_filesz = end() - loaded, .p_memsz = end() - loaded});
    const bool is_compute = kernel.program.metadata.stage == Stage::compute;
    dictionary_.push_back(
        {kernel.target + 1, is_compute ? cal_elf::compute_type : cal_elf::pixel_type, start, end() - start, 0});
  }

  std::string file() const {
    constexpr uint8_t cal_abi = 0x64, abi_version = 1;
    std::string bytes;
    append_record(bytes, Elf32_Ehdr{.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32, ELFDATA2LSB, EV_CURRENT,
                                                cal_abi, abi_version},
                                    .e_type = ET_EXEC,
                                    .e_machine = cal_elf::machine,
                                    .e_version = EV_CURRENT,
                                    .e_phoff = sizeof(Elf32_Ehdr),
                                    .e_shoff = sections_at_,
                                    .e_flags = 1,
                                    .e_ehsize = sizeof(Elf32_Ehdr),
                                    .e_phentsize = sizeof(Elf32_Phdr),
                                    .e_phnum = static_cast<uint16_t>(segments_.size()),
                                    .e_shentsize = sizeof(Elf32_Shdr),
                                    .e_shnum = static_cast<uint16_t>(sections_.size()),
                                    .e_shstrndx = 1});
    bytes += bytes_of(segments_);
    bytes += bytes_of(dictionary_);
    bytes += section_names;
    bytes += bytes_of(sections_);
    return bytes + body_;
  }

 private:
  uint32_t end() const { return body_at_ + body_.size(); }

  Elf32_Shdr& add_section(std::string_view name, uint32_t type, std::string_view contents) {
    sections_.push_back({.sh_name = static_cast<uint32_t>(section_names.find(name)),
                         .sh_type = type,
                         .sh_offset = end(),
                         .sh_size = static_cast<uint32_t>(contents.size())});
    body_ += contents;
    return sections_.back();
  }

  const uint32_t dictionary_at_, names_at_, sections_at_, body_at_;
  std::vector<Elf32_Phdr> segments_;
  std::vector<Elf32_Shdr> sections_;
  std::vector<cal_elf::Encoding> dictionary_;
  std::string body_;
};

}  // namespace

std::string save_cal_image(const std::vector<CalKernel>& kernels) {
  if (2 * kernels.size() > cal_elf::most_encodings)
    throw InputError(fmt::format("an image holds at most {} kernels", cal_elf::most_encodings / 2));
  ImageWriter writer(2 * kernels.size());
  for (const CalKernel& kernel : kernels) {
    Tables tables = tables_of(kernel.names);
    writer.add_encoding(kernel, amd_notes(tables.notes), padded(kernel.il), tables);
    tables.notes[Note::program_info] = program_info_words(kernel.program.metadata);
    writer.add_encoding(kernel, own_note(kernel.program) + amd_notes(tables.notes), raw_code(kernel.program), tables);
  }
  return writer.file();
}

}  // namespace vliw5::isa
