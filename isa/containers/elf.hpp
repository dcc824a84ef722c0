#pragma once

#include <elf.h>

#include <string_view>
#include <vector>

#include "isa/program.hpp"

namespace vliw5::isa {

constexpr size_t max_kernels = 4096;

// A view of a little-endian ELF32 file. Everything throws InputError for what lies outside the file.
class Elf {
 public:
  struct Symbol {
    std::string_view name;
    Elf32_Sym entry;
  };

  explicit Elf(std::string_view bytes);

  std::string_view bytes() const { return bytes_; }
  const Elf32_Ehdr& header() const { return header_; }
  const std::vector<Elf32_Shdr>& sections() const { return sections_; }
  const Elf32_Shdr& section(size_t index) const;
  std::vector<Elf32_Phdr> segments() const;
  std::vector<Symbol> symbols() const;  // Of the first table.
  std::vector<Symbol> symbols(const Elf32_Shdr& list) const;

  std::string_view name(const Elf32_Shdr& section) const;
  std::string_view contents(const Elf32_Shdr& section) const;
  std::string_view contents(const Symbol& symbol) const;

 private:
  std::string_view string_at(size_t table, uint32_t offset) const;

  std::string_view bytes_;
  Elf32_Ehdr header_;
  std::vector<Elf32_Shdr> sections_;
};

// Stops symbols that overlap from multiplying a small file into a huge one.
class LoadBudget {
 public:
  std::string_view take(std::string_view bytes);

 private:
  size_t taken_ = 0;
};

std::vector<Program> load_amd_kernels(const Elf& elf);
std::vector<Program> load_llvm_kernels(const Elf& elf);

// SQ_PGM_RESOURCES, which both compilers report.
void set_resources(Metadata& metadata, uint32_t sq_pgm_resources);

}  // namespace vliw5::isa
