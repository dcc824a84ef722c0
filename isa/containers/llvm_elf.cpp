// Object files of LLVM's R600 back end, bound as Mesa's evergreen_compute.c binds them.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "isa/bytes.hpp"
#include "isa/containers/elf.hpp"
#include "support/arithmetic.hpp"

namespace vliw5::isa {
namespace {

// One entry of .AMDGPU.config. Each function's entries start with its SQ_PGM_RESOURCES register.
struct Setting {
  uint32_t address, value;
};
constexpr uint32_t sq_lds_alloc = 0x288E8;
constexpr uint32_t absolute_32_bits = 6;  // R_AMDGPU_ABS32.
constexpr uint32_t data_alignment = 128;  // That of OpenCL's largest type.
constexpr size_t max_relocations = 1 << 20;

// SQ_PGM_RESOURCES_PS, _VS, _GS and _LS, of R6xx and of Evergreen.
std::optional<Stage> stage_of(uint32_t address) {
  switch (address) {
    case 0x28844:
    case 0x28850: return Stage::pixel;
    case 0x28868:
    case 0x28860:
    case 0x28878: return Stage::vertex;
    case 0x288D4: return Stage::compute;
    default: return std::nullopt;
  }
}

// By EF_AMDGPU_MACH.
Generation generation_of(uint32_t flags) {
  constexpr uint32_t rv670 = 4, rv770 = 7, cayman = 15, turks = 16;
  const uint32_t machine = flags & 0xFF;
  if (machine == 0) throw InputError("the file names no chip; compile it with -mcpu");
  if (machine > turks) throw InputError("the file is for a GCN chip, not a VLIW one");
  if (machine == cayman) return Generation::cayman;
  return machine <= rv670 ? Generation::r600 : machine <= rv770 ? Generation::r700 : Generation::evergreen;
}

std::vector<Metadata> read_settings(const Elf& elf) {
  std::vector<Metadata> all;
  for (const Elf32_Shdr& section : elf.sections()) {
    if (elf.name(section) != ".AMDGPU.config") continue;
    for (const Setting& setting : records<Setting>(elf.contents(section))) {
      if (const auto stage = stage_of(setting.address)) {
        if (all.size() == max_kernels) throw InputError(fmt::format("a file may hold at most {} kernels", max_kernels));
        set_resources(all.emplace_back(Metadata{.stage = *stage, .stage_stated = true}), setting.value);
      } else if (setting.address == sq_lds_alloc && !all.empty()) {
        all.back().lds_bytes = 4 * (setting.value & 0x3FFF);
      }
    }
    break;
  }
  return all;
}

void bind_compute_buffers(Metadata& metadata) {
  metadata.convention = Convention::llvm;
  int number = 0;
  for (const char* source : {"cb0", "uav0", "code", "cb0"}) metadata.fetch_buffers[number++] = {source, 1, 1};
}

// Cuts each function out of the file, with the constant data that it refers to placed after its code.
class Linker {
 public:
  explicit Linker(const Elf& elf) : elf_(elf), symbols_(elf.symbols()) {
    for (const Elf::Symbol& symbol : symbols_) {
      if (ELF32_ST_TYPE(symbol.entry.st_info) != STT_FUNC || symbol.entry.st_size == 0) continue;
      // A global name wins over its "$local" twin.
      const auto [entry, fresh] = functions_.emplace(Place{symbol.entry.st_shndx, symbol.entry.st_value}, symbol);
      if (!fresh && ELF32_ST_BIND(symbol.entry.st_info) != STB_LOCAL) entry->second = symbol;
      uint32_t& start = data_starts_[symbol.entry.st_shndx];
      start = std::max(start, symbol.entry.st_value + symbol.entry.st_size);
    }
    size_t relocations = 0;
    for (const Elf32_Shdr& section : elf.sections()) {
      if (section.sh_type != SHT_REL) continue;
      if ((relocations += section.sh_size / sizeof(Elf32_Rel)) > max_relocations)
        throw InputError(fmt::format("a file may hold at most {} relocations", max_relocations));
      for (const Elf32_Rel& relocation : records<Elf32_Rel>(elf.contents(section)))
        relocations_[{section.sh_info, relocation.r_offset}] = relocation.r_info;
    }
  }

  const auto& functions() const { return functions_; }

  std::vector<uint32_t> link(const Elf::Symbol& function) {
    image_.clear();
    data_origins_.clear();
    pieces_.clear();
    append(function.entry.st_shndx, function.entry.st_value, elf_.contents(function));
    for (size_t i = 0; i < pieces_.size(); ++i) relocate(pieces_[i]);
    image_.resize(round_up(image_.size(), 8));
    return records<uint32_t>(image_);
  }

 private:
  using Place = std::pair<uint32_t, uint32_t>;  // A section and an offset in it.
  struct Piece {
    uint32_t section, offset, size, origin;  // `origin` is where the section's byte 0 would lie in the image.
  };

  uint32_t append(uint32_t section, uint32_t offset, std::string_view bytes) {
    if (!image_.empty()) image_.append((offset - image_.size()) % data_alignment, 0);
    pieces_.push_back(
        {section, offset, static_cast<uint32_t>(bytes.size()), static_cast<uint32_t>(image_.size()) - offset});
    image_ += budget_.take(bytes);
    return pieces_.back().origin;
  }

  uint32_t address_of(const Elf::Symbol& symbol) {
    const uint32_t section = symbol.entry.st_shndx;
    if (section == SHN_UNDEF || elf_.section(section).sh_type != SHT_PROGBITS)
      throw InputError(fmt::format("the code refers to '{}', which has no data in this file", symbol.name));
    if (!data_origins_.contains(section)) {
      const std::string_view bytes = elf_.contents(elf_.section(section));
      const uint32_t start = std::min<size_t>(data_starts_[section], bytes.size());
      data_origins_[section] = append(section, start, bytes.substr(start));
    }
    return data_origins_[section] + symbol.entry.st_value;
  }

  void relocate(Piece piece) {
    const auto end = relocations_.lower_bound({piece.section, piece.offset + piece.size});
    for (auto it = relocations_.lower_bound({piece.section, piece.offset}); it != end; ++it) {
      const uint32_t at = piece.origin + it->first.second, symbol = ELF32_R_SYM(it->second);
      if (ELF32_R_TYPE(it->second) != absolute_32_bits || symbol >= symbols_.size())
        throw InputError(fmt::format("unknown relocation 0x{:X}", it->second));
      const uint32_t addend = record_at<uint32_t>(image_, at, "a relocation");
      const uint32_t address = address_of(symbols_[symbol]) + addend;
      std::memcpy(&image_[at], &address, sizeof address);
    }
  }

  const Elf& elf_;
  const std::vector<Elf::Symbol> symbols_;
  std::map<Place, Elf::Symbol> functions_;
  std::map<Place, uint32_t> relocations_;
  std::map<uint32_t, uint32_t> data_starts_;  // By section: data follows the last function.
  LoadBudget budget_;

  std::string image_;
  std::vector<Piece> pieces_;
  std::map<uint32_t, uint32_t> data_origins_;
};

}  // namespace

std::vector<Program> load_llvm_kernels(const Elf& elf) {
  const Generation generation = generation_of(elf.header().e_flags);
  const std::vector<Metadata> settings = read_settings(elf);
  Linker linker(elf);
  if (linker.functions().empty()) throw InputError("the file holds no kernel");
  if (settings.size() != linker.functions().size())
    throw InputError(fmt::format("the file has {} functions, but .AMDGPU.config describes {}",
                                 linker.functions().size(), settings.size()));
  std::vector<Program> programs;
  for (const auto& [place, function] : linker.functions()) {
    Program program{generation, linker.link(function), settings[programs.size()]};
    program.metadata.name = function.name;
    if (program.metadata.stage == Stage::compute) bind_compute_buffers(program.metadata);
    programs.push_back(std::move(program));
  }
  return programs;
}

}  // namespace vliw5::isa
