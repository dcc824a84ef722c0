#include "isa/containers/elf.hpp"

#include "isa/bytes.hpp"
#include "support/files.hpp"

namespace vliw5::isa {
namespace {

constexpr size_t longest_name = 4096, max_symbols = 16 * max_kernels;

template <class T>
std::vector<T> table(std::string_view bytes, uint32_t offset, size_t count, std::string_view what) {
  return records<T>(slice(bytes, offset, count * sizeof(T), what));
}

}  // namespace

Elf::Elf(std::string_view bytes) : bytes_(bytes), header_(record_at<Elf32_Ehdr>(bytes, 0, "the ELF header")) {
  if (!bytes.starts_with(ELFMAG) || header_.e_ident[EI_CLASS] != ELFCLASS32 || header_.e_ident[EI_DATA] != ELFDATA2LSB)
    throw InputError("this is not a 32-bit little-endian ELF file, so it holds no VLIW5 kernel");
  sections_ = table<Elf32_Shdr>(bytes, header_.e_shoff, header_.e_shnum, "the section table");
}

const Elf32_Shdr& Elf::section(size_t index) const {
  if (index >= sections_.size()) throw InputError("the file is damaged: it has no section " + std::to_string(index));
  return sections_[index];
}

std::vector<Elf32_Phdr> Elf::segments() const {
  return table<Elf32_Phdr>(bytes_, header_.e_phoff, header_.e_phnum, "the segment table");
}

std::vector<Elf::Symbol> Elf::symbols() const {
  for (const Elf32_Shdr& list : sections_)
    if (list.sh_type == SHT_SYMTAB) return symbols(list);
  return {};
}

std::vector<Elf::Symbol> Elf::symbols(const Elf32_Shdr& list) const {
  if (list.sh_size / sizeof(Elf32_Sym) > max_symbols)
    throw InputError("a file may hold at most " + std::to_string(max_symbols) + " symbols");
  std::vector<Symbol> symbols;
  for (const Elf32_Sym& entry : records<Elf32_Sym>(contents(list)))
    symbols.push_back({string_at(list.sh_link, entry.st_name), entry});
  return symbols;
}

std::string_view Elf::name(const Elf32_Shdr& section) const { return string_at(header_.e_shstrndx, section.sh_name); }

std::string_view Elf::contents(const Elf32_Shdr& section) const {
  return slice(bytes_, section.sh_offset, section.sh_size, "a section");
}

std::string_view Elf::contents(const Symbol& symbol) const {
  return slice(contents(section(symbol.entry.st_shndx)), symbol.entry.st_value, symbol.entry.st_size, "a symbol");
}

std::string_view Elf::string_at(size_t table, uint32_t offset) const {
  const std::string_view strings = contents(section(table));
  slice(strings, offset, 1, "a name");
  const std::string_view name = strings.substr(offset, longest_name);
  return name.substr(0, name.find('\0'));
}

std::string_view LoadBudget::take(std::string_view bytes) {
  taken_ += bytes.size();
  if (taken_ > max_source_bytes) throw InputError("the kernels add up to more than a binary may hold");
  return bytes;
}

void set_resources(Metadata& metadata, uint32_t sq_pgm_resources) {
  metadata.gprs = sq_pgm_resources & 0xFF;
  metadata.stack_entries = sq_pgm_resources >> 8 & 0xFF;
}

}  // namespace vliw5::isa
