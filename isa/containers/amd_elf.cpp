// AMD's OpenCL binaries: an outer ELF that holds, for each kernel, a text about its arguments and an inner CAL ELF.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "isa/bytes.hpp"
#include "isa/containers/cal_elf.hpp"
#include "isa/containers/elf.hpp"
#include "support/arithmetic.hpp"
#include "support/text.hpp"

namespace vliw5::isa {
namespace {

constexpr size_t constant_buffer_bytes = size_t{constants_per_buffer} * register_bytes;
constexpr std::string_view symbol_prefix = "__OpenCL_";

// e_machine is 1001 plus CAL's number for the chip.
Generation generation_of_machine(uint32_t machine) {
  constexpr uint32_t first = 1001, cypress = 1009, cayman = 1016, caicos = 1020, last_gpu = 2000;
  if (machine < first || machine > last_gpu)
    throw InputError(fmt::format("this ELF file is not for an AMD GPU (machine {})", machine));
  if (machine < cypress || machine > caicos)
    throw InputError(fmt::format("this OpenCL binary is for {} chip, and only those for Evergreen and Cayman load",
                                 machine < cypress ? "an R600 or R700" : "a GCN or later"));
  return machine == cayman ? Generation::cayman : Generation::evergreen;
}

Program load_inner(std::string_view image, Generation generation) {
  const Elf elf(image);
  for (const cal_elf::Encoding& encoding : cal_elf::encodings(elf)) {
    if (cal_elf::program_info(elf, encoding).empty()) continue;
    Program program = cal_elf::amd_program(elf, encoding, generation);
    program.metadata.stage = Stage::compute;
    program.metadata.launch_buffer = 0;
    program.metadata.convention = Convention::amd_opencl;
    return program;
  }
  throw InputError("it holds no machine code");
}

// A line of the text about a kernel, such as ";value:width:u32:1:1:48".
class Description {
 public:
  explicit Description(std::string_view line) : line_(line), fields_(split(line, ":")) {}

  std::string_view word(size_t index) const { return index < fields_.size() ? fields_[index] : ""; }

  uint32_t number(size_t index, uint32_t most) const {
    uint32_t value = 0;
    const std::string_view text = word(index);
    if (std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc() || value > most)
      throw InputError(fmt::format("field {} of '{}' should be a number up to {}", index, line_.substr(0, 100), most));
    return value;
  }

 private:
  std::string_view line_;
  std::vector<std::string_view> fields_;
};

uint32_t value_bytes(std::string_view type, uint32_t count) {
  if (type == "struct") return count;
  const uint32_t each = type.ends_with("8") || type == "i1"        ? 1
                        : type.ends_with("16")                     ? 2
                        : type.ends_with("64") || type == "double" ? 8
                                                                   : 4;
  return each * (count == 3 ? 4 : count);
}

Argument argument_of(const Description& line) {
  Argument argument{.name = std::string(line.word(1)),
                    .constant_buffer = static_cast<uint8_t>(line.number(4, constant_buffers - 1)),
                    .offset_bytes = line.number(5, constant_buffer_bytes - 1),
                    .type = std::string(line.word(2))};
  if (line.word(0) == ";value") {
    argument.size_bytes = std::max(1u, value_bytes(argument.type, line.number(3, constant_buffer_bytes / 8)));
    return argument;
  }
  const std::string_view space = line.word(6);
  argument.kind = space == "hl"   ? Argument::Kind::local
                  : space == "hc" ? Argument::Kind::constant
                                  : Argument::Kind::global;
  if (argument.kind != Argument::Kind::local)
    argument.target = static_cast<uint8_t>(line.number(7, constant_buffers - 1));
  return argument;
}

// Such as ";image:input:2D:RO:0:1:32".
Argument image_of(const Description& line) {
  constexpr std::string_view types[] = {"1D", "1DB", "1DA", "2D", "2DA", "3D"};  // By ImageType.
  const auto* type = std::ranges::find(types, line.word(2));
  const bool written = line.word(3) == "WO";
  if (type == std::end(types) || (!written && line.word(3) != "RO"))
    throw InputError(fmt::format("the image '{}' is of an unknown kind", line.word(1).substr(0, 100)));
  return {.name = std::string(line.word(1)),
          .kind = written ? Argument::Kind::write_image : Argument::Kind::read_image,
          .constant_buffer = static_cast<uint8_t>(line.number(5, constant_buffers - 1)),
          .offset_bytes = line.number(6, constant_buffer_bytes - 1),
          .size_bytes = image_argument_bytes,
          .target = static_cast<uint8_t>(line.number(4, written ? cal_elf::uavs - 1 : max_read_images - 1)),
          .image_type = static_cast<ImageType>(type - types)};
}

// Such as ";sampler:name:0:1:22". Unless the kernel defines it, it is the value argument of that name.
void add_sampler(Metadata& metadata, const Description& line) {
  const auto slot = static_cast<uint8_t>(line.number(2, sampler_slots - 1));
  const auto argument = std::ranges::find(metadata.arguments, line.word(1), &Argument::name);
  const bool is_own = line.number(3, 1) == 1;
  std::optional<Sampler> sampler = is_own ? sampler_of_word(line.number(4, UINT32_MAX)) : std::nullopt;
  if (is_own ? !sampler : argument == metadata.arguments.end())
    throw InputError(fmt::format("the sampler '{}' has no known mode", line.word(1).substr(0, 100)));
  if (sampler) {
    metadata.samplers[slot] = {sampler->linear, sampler->addressing};
    return;
  }
  argument->kind = Argument::Kind::sampler;
  argument->target = slot;
  argument->type.clear();
}

// The program info's LDS size is no use: it claims the whole LDS if there is a __local argument.
void describe_kernel(Metadata& metadata, std::string_view text) {
  for (const std::string_view text_line : split(text, "\n")) {
    const Description line(text_line);
    const std::string_view kind = line.word(0);
    if (kind == ";value" || kind == ";pointer") metadata.arguments.push_back(argument_of(line));
    if (kind == ";memory" && line.word(1) == "hwlocal") metadata.lds_bytes = line.number(2, INT32_MAX);
    if (kind == ";cws")
      metadata.group = {line.number(1, INT32_MAX), line.number(2, INT32_MAX), line.number(3, INT32_MAX)};
    if (kind == ";image") metadata.arguments.push_back(image_of(line));
    if (kind == ";sampler") add_sampler(metadata, line);
    if (kind == ";counter") throw InputError("counter arguments are not supported");
  }
  for (const Argument& argument : metadata.arguments) {
    if (argument.kind == Argument::Kind::write_image) metadata.typed_uavs.insert(argument.target);
    if (argument.kind != Argument::Kind::read_image || argument.image_type == ImageType::plane) continue;
    if (coordinate_count(argument.image_type) > 1)
      metadata.texture_kinds[argument.target] = argument.image_type == ImageType::volume       ? TextureKind::volume
                                                : argument.image_type == ImageType::line_array ? TextureKind::array_1d
                                                                                               : TextureKind::array_2d;
  }
}

}  // namespace

std::vector<Program> load_amd_kernels(const Elf& elf) {
  const Generation generation = generation_of_machine(elf.header().e_machine);
  const std::vector<Elf::Symbol> symbols = elf.symbols();
  std::map<std::string_view, const Elf::Symbol*> by_name;
  for (const Elf::Symbol& symbol : symbols) by_name[symbol.name] = &symbol;
  LoadBudget budget;
  const auto part = [&](const auto& name, std::string_view suffix) {
    const auto found = by_name.find(fmt::format("{}{}_{}", symbol_prefix, name, suffix));
    return found == by_name.end() ? std::string_view() : budget.take(elf.contents(*found->second));
  };

  constexpr std::string_view kernel_suffix = "_kernel";
  std::vector<Program> programs;
  for (const Elf::Symbol& symbol : symbols) {
    const std::string_view rest = symbol.name.substr(std::min(symbol.name.size(), symbol_prefix.size()));
    if (!symbol.name.starts_with(symbol_prefix) || !rest.ends_with(kernel_suffix)) continue;
    if (programs.size() == max_kernels)
      throw InputError(fmt::format("a file may hold at most {} kernels", max_kernels));
    const std::string name(rest.substr(0, rest.size() - kernel_suffix.size()));
    in_context("kernel " + name, [&] {
      Metadata& metadata = programs.emplace_back(load_inner(part(name, "kernel"), generation)).metadata;
      metadata.name = name;
      describe_kernel(metadata, part(name, "metadata"));
      for (int buffer = 2; buffer < constant_buffers; ++buffer) {
        std::string data(part(buffer, "global").substr(0, constant_buffer_bytes));
        data.resize(round_up(data.size(), register_bytes));
        if (!data.empty()) metadata.constant_data[buffer] = records<uint32_t>(data);
      }
    });
  }
  if (programs.empty()) throw InputError("the file holds no kernel in machine code");
  return programs;
}

}  // namespace vliw5::isa
