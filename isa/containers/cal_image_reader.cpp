#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "isa/bytes.hpp"
#include "isa/containers/cal_elf.hpp"
#include "isa/containers/cal_image.hpp"
#include "isa/metadata_text.hpp"
#include "support/text.hpp"

namespace vliw5::isa {
namespace {

bool is_cal_header(const Elf32_Ehdr& header) {
  return std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_machine == cal_elf::machine;
}

std::string_view unpadded(std::string_view text) { return text.substr(0, text.find('\0')); }

Program own_program(std::string_view note, std::string_view code) {
  const auto generation = record_at<uint32_t>(note, 0, "the generation");
  if (generation >= generation_count) throw InputError(fmt::format("unknown generation {}", generation));
  Program program{static_cast<Generation>(generation), records<uint32_t>(code)};
  for (const std::string& line : source_lines(unpadded(note.substr(sizeof generation))))
    read_metadata_line(line, program.metadata);
  return program;
}

Generation generation_of_target(uint32_t target) {
  constexpr uint32_t first_r700 = 4, cypress = 8, cayman = 15, caicos = 19;
  if (target > caicos) throw InputError(fmt::format("the image is for CAL's target {}, which is no VLIW chip", target));
  if (target < first_r700) return Generation::r600;
  if (target < cypress) return Generation::r700;
  return target == cayman ? Generation::cayman : Generation::evergreen;
}

Program amd_image_program(const Elf& elf, const cal_elf::Encoding& encoding, cal_elf::ProgramInfo info) {
  Program program = cal_elf::amd_program(elf, encoding, generation_of_target(encoding.machine - 1));
  program.metadata.lds_bytes = (info[cal_elf::key::lds_dwords] & UINT16_MAX) * word_bytes;
  return program;
}

std::set<std::string> symbol_names(const Elf& elf, const cal_elf::Encoding& encoding) {
  std::set<std::string> names;
  const Elf32_Shdr* table = cal_elf::find_section(elf, encoding, ".symtab");
  if (!table) return names;
  for (const Elf::Symbol& symbol : elf.symbols(*table))
    if (!symbol.name.empty()) names.emplace(symbol.name);
  return names;
}

}  // namespace

std::vector<CalKernel> load_cal_image(std::string_view bytes) {
  const Elf elf(bytes);
  if (!is_cal_header(elf.header())) throw InputError("this ELF file is not a CAL image");
  std::vector<CalKernel> kernels;
  LoadBudget budget;
  std::string_view il;
  for (const cal_elf::Encoding& encoding : cal_elf::encodings(elf)) {
    const std::string_view text = budget.take(cal_elf::section_of(elf, encoding, ".text"));
    const cal_elf::ProgramInfo info = cal_elf::program_info(elf, encoding);
    if (info.empty()) {
      il = text;
      continue;
    }
    const std::string_view note = budget.take(cal_elf::note_of(elf, encoding, cal_elf::Note::metadata));
    Program program = note.empty() ? amd_image_program(elf, encoding, info) : own_program(note, text);
    // A program that patches the code may raise these too.
    const auto take = [&](uint32_t key, std::optional<int>& value) {
      if (info.contains(key)) value = static_cast<int>(info.at(key) & INT32_MAX);
    };
    take(cal_elf::key::gprs, program.metadata.gprs);
    take(cal_elf::key::stack_entries, program.metadata.stack_entries);
    kernels.push_back(
        {encoding.machine - 1, std::move(program), symbol_names(elf, encoding), std::string(unpadded(il))});
  }
  if (kernels.empty()) throw InputError("the image holds no machine code");
  return kernels;
}

std::optional<size_t> cal_image_size(std::string_view start) {
  if (start.size() < sizeof(Elf32_Ehdr)) return sizeof(Elf32_Ehdr);
  const auto header = record_at<Elf32_Ehdr>(start, 0, "the ELF header");
  if (!is_cal_header(header)) return std::nullopt;
  size_t size = std::max(header.e_phoff + header.e_phnum * sizeof(Elf32_Phdr),
                         header.e_shoff + header.e_shnum * sizeof(Elf32_Shdr));
  if (size > start.size()) return size;
  for (const Elf32_Phdr& segment :
       records<Elf32_Phdr>(start.substr(header.e_phoff, header.e_phnum * sizeof(Elf32_Phdr))))
    size = std::max(size, size_t{segment.p_offset} + segment.p_filesz);
  return size;
}

}  // namespace vliw5::isa
