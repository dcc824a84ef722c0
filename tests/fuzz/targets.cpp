#include "tests/fuzz/targets.hpp"

#include <algorithm>
#include <boost/crc.hpp>

#include "assembler/assembler.hpp"
#include "drivers/opencl/binary.hpp"
#include "frontend_spirv/compiler.hpp"
#include "frontend_spirv/tools.hpp"
#include "isa/binary.hpp"
#include "isa/bytes.hpp"
#include "isa/check.hpp"
#include "isa/containers/cal_image.hpp"
#include "support/hash.hpp"
#include "support/npy.hpp"
#include "tests/fuzz/any_launch.hpp"
#include "tests/fuzz/debugger_script.hpp"
#include "tests/fuzz/findings.hpp"
#include "tests/fuzz/machine_code.hpp"
#include "tests/fuzz/saved_data.hpp"
#include "tests/fuzz/source_text.hpp"

namespace vliw5::fuzz {
namespace {

using Inputs = std::vector<std::string>;

// The metadata steers the launch, so a program is run a little way too.
void start(const isa::Program& program, Device& device) try {
  accepts([&] {
    const Kernel kernel = device.load(Source{isa::save_binary(program)});
    Launch launch = any_launch(kernel, 0);
    launch.options.functional = program.code.size() % 8 != 0;
    launch.options.max_cycles = 200;
    device.run(kernel, launch);
  });
} catch (const ProgramFault&) {
}

void require_round_trips(const isa::Program& program, const isa::Target& target) {
  const isa::Program stored = isa::load_binary(isa::save_binary(program), "binary").at(0);
  require(stored.code == program.code && stored.metadata == program.metadata, "a binary holds all of a program");
  const std::string listing = assembler::disassemble(program);
  const isa::Program again = assembler::assemble(listing, target);
  require(again.code == program.code && again.metadata == program.metadata, "this assembles back:\n" + listing);
}

// On the chip that the text's length picks or, if that refuses it, on one of the later generations.
bool feed_text(std::string_view text, isa::Program (*translate)(std::string_view, const isa::Target&)) {
  for (size_t turn = 0; turn < isa::generation_count; ++turn) {
    Device& device = devices()[turn == 0 ? text.size() % devices().size() : turn];
    isa::Program program;
    if (!accepts([&] { program = translate(text, device.config().target()); })) continue;
    require_round_trips(program, device.config().target());
    start(program, device);
    return true;
  }
  return false;
}

bool feed_listing(std::string_view input) {
  return feed_text(input,
                   [](std::string_view text, const isa::Target& chip) { return assembler::assemble(text, chip); });
}

bool feed_il(std::string_view input) {
  il::is_il(input);
  return feed_text(input, [](std::string_view text, const isa::Target& chip) {
    return il::compile(text, chip,
                       {.packing = text.size() % 7 ? il::Packing::full : il::Packing::none, .validate = true});
  });
}

// Past spirv-opt, whose validator would keep most mutations from our reader. Compiling and running take far longer
// than reading, so only one in 16 of the modules that are read goes on to them.
bool feed_spirv(std::string_view input) {
  const isa::Target evergreen = devices()[static_cast<size_t>(isa::Generation::evergreen)].config().target();
  if (!accepts([&] { spirv::translate_module({std::string(input), "input.spv"}, evergreen); })) return false;
  if (!content_hash(input).ends_with('0')) return true;
  return feed_text(input, [](std::string_view bytes, const isa::Target& chip) {
    const il::Generated shader = spirv::translate_module({std::string(bytes), "input.spv"}, chip).at(0);
    return il::compile(shader.il, chip, {.validate = true});
  });
}

bool feed_container(std::string_view input) {
  std::vector<isa::Program> programs;
  if (!accepts([&] { programs = isa::load_binary(input, "input"); })) return false;
  programs.resize(std::min<size_t>(programs.size(), 3));
  for (const isa::Program& program : programs) {
    Device& device = devices()[static_cast<size_t>(program.generation)];
    accepts([&] { assembler::disassemble(program); });
    start(program, device);
  }
  return true;
}

// As it is, and again with the last length and the checksum put right, which mutations would never do.
bool feed_binary(std::string_view input) {
  constexpr size_t first_length = 16, last_length = 28, header_bytes = 32;
  if (input.size() < header_bytes + sizeof(uint32_t)) return feed_container(input);
  accepts([&] { isa::load_binary(input, "input"); });
  std::string sealed(input.substr(0, input.size() - sizeof(uint32_t)));
  auto rest = static_cast<uint32_t>(sealed.size() - header_bytes);
  for (const uint32_t length : isa::records<uint32_t>(input.substr(first_length, last_length - first_length)))
    rest -= length;
  std::memcpy(&sealed[last_length], &rest, sizeof rest);
  boost::crc_32_type crc;
  crc.process_bytes(sealed.data(), sealed.size());
  isa::append_record(sealed, uint32_t{crc.checksum()});
  return feed_container(sealed);
}

constexpr std::string_view opencl_header = "vliw5 OpenCL program";

// As it is, and again with its hash put right.
bool feed_opencl_binary(std::string_view input) {
  const isa::Target target = devices()[static_cast<size_t>(isa::Generation::evergreen)].config().target();
  if (accepts([&] { opencl::unpack_binary(input, target); })) return true;
  const size_t hash_bytes = content_hash("").size();
  if (input.size() < hash_bytes + sizeof(uint32_t)) return false;
  const std::string_view unsealed = input.substr(0, input.size() - hash_bytes);
  const std::string hash = content_hash(unsealed.substr(0, unsealed.size() - sizeof(uint32_t)));
  return accepts([&] { opencl::unpack_binary(std::string(unsealed) + hash, target); });
}

// What a program hands a driver. CAL's images come without their length, which the driver finds first.
bool feed_driver_binary(std::string_view input) {
  if (input.starts_with(opencl_header)) return feed_opencl_binary(input);
  const std::optional<size_t> size = isa::cal_image_size(input);
  std::vector<isa::CalKernel> kernels;
  if (!size || !accepts([&] { kernels = isa::load_cal_image(input.substr(0, *size)); })) return false;
  accepts([&] { isa::save_cal_image(kernels); });
  return feed_container(input);
}

bool feed_npy(std::string_view input) {
  const std::string path = memory_file(input);
  Array array;
  if (!accepts([&] { array = read_npy(path); })) return false;
  require(array.bytes().size() <= input.size(), "an array is no larger than its file");
  OutputFile output(memory_file(""));
  write_npy(output, array);
  output.commit();
  const Array again = read_npy(path);
  require(again.description() == array.description() && std::ranges::equal(again.bytes(), array.bytes()),
          "an array reads back as written");
  return true;
}

// The file's kernels, for each generation that takes them.
Inputs from_programs(const std::string& path, std::string (*convert)(const isa::Program&, size_t device)) {
  Inputs inputs;
  accepts([&] {
    const Source source = read_source(path);
    if (isa::is_binary(source.bytes))
      for (const isa::Program& program : isa::load_binary(source.bytes, path))
        inputs.push_back(convert(program, static_cast<size_t>(program.generation)));
    else if (!names_opencl_c(path) && !spirv::names_shader(path))
      for (size_t device = 0; device < isa::generation_count; ++device)
        accepts([&] { inputs.push_back(convert(translate(source, devices()[device].config().target()), device)); });
  });
  return inputs;
}

Inputs file_if(const std::string& path, bool (*wanted)(std::string_view bytes)) {
  const std::string bytes = read_file(path);
  return wanted(bytes) ? Inputs{bytes} : Inputs{};
}

Inputs listing_seeds(const std::string& path) {
  Inputs inputs =
      from_programs(path, [](const isa::Program& program, size_t) { return assembler::disassemble(program); });
  if (std::string text = read_file(path); !inputs.empty() && !isa::is_binary(text) && !il::is_il(text))
    inputs.push_back(std::move(text));
  return inputs;
}

Inputs binary_seeds(const std::string& path) {
  return from_programs(path, [](const isa::Program& program, size_t) { return isa::save_binary(program); });
}

Inputs il_seeds(const std::string& path) { return file_if(path, il::is_il); }
Inputs machine_code_seeds(const std::string& path) { return from_programs(path, as_machine_code_input); }

Inputs elf_seeds(const std::string& path) {
  return file_if(path, [](std::string_view bytes) { return bytes.starts_with("\177ELF"); });
}

Inputs spirv_seeds(const std::string& path) {
  const std::string stage = path.substr(path.rfind('.') + 1);
  if (stage != "comp" && stage != "frag") return file_if(path, spirv::is_spirv);
  const spirv::Input input{read_file(path), path};
  return {spirv::simplify(input, spirv::compile_to_spirv(input, input.bytes, {.stage = stage}, "main"), true)};
}

Inputs driver_binary_seeds(const std::string& path) {
  return file_if(path, [](std::string_view bytes) {
    return bytes.starts_with(opencl_header) || (bytes.starts_with("\177ELF") && isa::cal_image_size(bytes));
  });
}

Inputs file_named(const std::string& path, std::initializer_list<std::string_view> suffixes) {
  const bool is_named = std::ranges::any_of(suffixes, [&](std::string_view suffix) { return path.ends_with(suffix); });
  return is_named ? Inputs{read_file(path)} : Inputs{};
}

Inputs result_seeds(const std::string& path) { return file_named(path, {".json", ".jsonl"}); }
Inputs measurement_seeds(const std::string& path) { return file_named(path, {".csv"}); }
Inputs printed_seeds(const std::string& path) { return file_named(path, {".printed"}); }
Inputs debugger_seeds(const std::string& path) { return file_named(path, {".debug"}); }
Inputs source_text_seeds(const std::string& path) { return file_named(path, {".cu", ".hlsl", ".comp", ".frag"}); }

Inputs npy_seeds(const std::string& path) {
  return file_if(path, [](std::string_view bytes) { return bytes.starts_with("\x93NUMPY"); });
}

constexpr Target all_targets[] = {
    {"listing", Piece::line, feed_listing, listing_seeds},
    {"il", Piece::line, feed_il, il_seeds},
    {"binary", Piece::byte, feed_binary, binary_seeds},
    {"elf", Piece::byte, feed_container, elf_seeds},
    {"spirv", Piece::spirv_instruction, feed_spirv, spirv_seeds},
    {"npy", Piece::byte, feed_npy, npy_seeds},
    {"machine_code", Piece::unit, run_machine_code, machine_code_seeds},
    {"results", Piece::line, feed_results, result_seeds},
    {"measurements", Piece::line, feed_measurements, measurement_seeds},
    {"printf", Piece::byte, feed_printed, printed_seeds},
    {"driver_binary", Piece::byte, feed_driver_binary, driver_binary_seeds},
    {"debugger", Piece::line, feed_debugger, debugger_seeds},
    {"source_text", Piece::line, feed_source_text, source_text_seeds},
};

}  // namespace

std::span<const Target> targets() { return all_targets; }

const Target& find_target(std::string_view name) {
  const Target* found = std::ranges::find(all_targets, name, &Target::name);
  if (found == std::end(all_targets)) throw InputError("there is no fuzz target '" + std::string(name) + "'");
  return *found;
}

}  // namespace vliw5::fuzz
