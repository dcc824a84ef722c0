#include "isa/metadata_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <span>

#include "isa/launch_constants.hpp"
#include "support/errors.hpp"
#include "support/parse_whole.hpp"
#include "support/text.hpp"

namespace vliw5::isa {
namespace {

using Names = std::span<const std::string_view>;
constexpr std::string_view own_prefix = "vliw5:";
constexpr std::string_view stages[] = {"IL_SHADER_PIXEL", "IL_SHADER_COMPUTE", "IL_SHADER_VERTEX", "BARE",
                                       "IL_SHADER_GEOMETRY"};
constexpr std::string_view conventions[] = {"none", "amd_opencl", "llvm", "vliw5"};
constexpr std::string_view roundings[] = {"nearest_even", "up", "down", "toward_zero"};
constexpr std::string_view denormal_rules[] = {"flush", "keep"};
constexpr std::string_view caching[] = {"uncached", "cached"};
constexpr std::string_view texture_kinds[] = {"1darray", "2darray", "3d"};
constexpr std::string_view argument_kinds[] = {"value",      "global",      "constant", "local",
                                               "read_image", "write_image", "sampler"};
constexpr std::string_view variable_kinds[] = {"buffer", "texture", "constants", "member", "varying",
                                               "size",   "counter", "sampler",   "output"};
constexpr std::string_view printings[] = {"none", "shared", "by_thread"};
constexpr int fetch_buffers = 256, last_rat = 15;
constexpr size_t constant_buffer_dwords = size_t{constants_per_buffer} * channels, dwords_a_line = 8;
constexpr size_t max_arguments = 1024, max_variables = 16384, max_notes = 4096;
constexpr int64_t largest = std::numeric_limits<int32_t>::max(), any_dword = std::numeric_limits<uint32_t>::max();

// Percent-encodes what would end a value, start a comment or not survive a text editor.
std::string escaped(std::string_view text, std::string_view also = "") {
  std::string result;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const bool outer_space = c == ' ' && (i == 0 || i + 1 == text.size());
    const bool plain = c >= ' ' && c <= '~' && !outer_space && std::string_view("%;/=").find(c) == also.npos &&
                       also.find(c) == also.npos;
    result += plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<uint8_t>(c));
  }
  return result;
}

std::string unescaped(std::string_view text) {
  std::string result;
  for (size_t i = 0; i < text.size(); ++i) {
    const bool has_code = text[i] == '%' && i + 2 < text.size();
    const auto byte = has_code ? parse_whole<uint8_t>(text.substr(i + 1, 2), 16) : std::nullopt;
    result += byte ? static_cast<char>(*byte) : text[i];
    if (byte) i += 2;
  }
  return result;
}

std::string_view word(Names names, auto value) { return names[static_cast<size_t>(value)]; }

// The comma-separated items to the right of the equals sign.
class Items {
 public:
  explicit Items(std::string_view text) : items_(split(text, ",")) {}

  bool more() const { return next_ < items_.size(); }
  std::string text() { return unescaped(item()); }

  template <class T = int>
  T number(int64_t least, int64_t most) {
    const std::string_view typed = item();
    const bool hex = typed.starts_with("0x") || typed.starts_with("0X");
    const auto value = hex ? parse_whole<int64_t>(typed.substr(2), 16) : parse_whole<int64_t>(typed);
    if (!value || *value < least || *value > most)
      throw InputError(
          fmt::format("expected a whole number from {} to {}, not '{}'", least, most, escaped(typed.substr(0, 40))));
    return static_cast<T>(*value);
  }

  // A name may leave out its prefix, as COMPUTE does.
  template <class T>
  T choice(Names names) {
    const std::string typed = to_lower(item());
    std::string all;
    for (size_t i = 0; i < names.size(); ++i) {
      if (to_lower(names[i]) == typed || to_lower(names[i]) == "il_shader_" + typed) return static_cast<T>(i);
      all += fmt::format("{}{}", i ? ", " : "", names[i]);
    }
    throw InputError("expected one of " + all);
  }

 private:
  std::string_view item() {
    if (!more()) throw InputError("too few values");
    return trim(items_[next_++]);
  }

  std::vector<std::string_view> items_;
  size_t next_ = 0;
};

void read_stage(Items& in, Metadata& m) {
  const auto stage = in.choice<Stage>(stages);
  m.stage = stage > Stage::bare ? Stage::vertex : stage;
}

template <int Axis>
void read_group(Items& in, Metadata& m) {
  if (!m.group) m.group = {1, 1, 1};
  for (int axis = Axis; axis < 3 && in.more(); ++axis) (*m.group)[axis] = in.number(1, largest);
}

void read_precision(Items& in, Rounding& rounding, bool& denormals_in, bool& denormals_out) {
  rounding = in.choice<Rounding>(roundings);
  if (!in.more()) return;
  denormals_in = denormals_out = in.choice<bool>(denormal_rules);
  if (in.more()) denormals_out = in.choice<bool>(denormal_rules);
}

void read_loop(Items& in, Metadata& m) {
  LoopConstant& loop = m.loop_constants[in.number(0, loop_constants - 1)];
  loop = {in.number<uint32_t>(0, any_dword), in.number(-largest - 1, largest), in.number(-largest - 1, largest)};
}

void read_texture_kind(Items& in, Metadata& m) {
  TextureKind& kind = m.texture_kinds[in.number(0, fetch_buffers - 1)];
  kind = in.choice<TextureKind>(texture_kinds);
}

void read_fetch_buffer(Items& in, Metadata& m) {
  FetchBuffer& buffer = m.fetch_buffers[in.number(0, fetch_buffers - 1)];
  buffer = {Resource(in.text()), in.number<uint32_t>(0, largest), in.number<uint8_t>(1, channels),
            in.choice<bool>(caching)};
}

void read_constants(Items& in, Metadata& m) {
  std::vector<uint32_t>& data = m.constant_data[in.number(0, constant_buffers - 1)];
  while (in.more()) data.push_back(in.number<uint32_t>(0, any_dword));
  if (data.size() > constant_buffer_dwords) throw InputError("a constant buffer holds at most 4096 constants");
}

void read_tables(Items& in, Metadata& m) {
  while (in.more()) m.tables.push_back(in.number<uint32_t>(0, any_dword));
  if (m.tables.size() > max_table_bytes / word_bytes)
    throw InputError(fmt::format("the tables hold at most {} MiB", max_table_bytes >> 20));
}

void read_argument(Items& in, Metadata& m) {
  constexpr int64_t buffer_bytes = constant_buffer_dwords * 4;
  if (m.arguments.size() == max_arguments) throw InputError(fmt::format("a kernel has at most {}", max_arguments));
  Argument& argument = m.arguments.emplace_back(in.text());
  argument.kind = in.choice<Argument::Kind>(argument_kinds);
  argument.constant_buffer = in.number<uint8_t>(0, constant_buffers - 1);
  argument.offset_bytes = in.number<uint32_t>(0, buffer_bytes - 1);
  argument.size_bytes = in.number<uint32_t>(1, buffer_bytes);
  const int64_t last_target = argument.kind == Argument::Kind::sampler       ? sampler_slots - 1
                              : argument.kind == Argument::Kind::write_image ? last_rat
                                                                             : UINT8_MAX;
  argument.target = in.number<uint8_t>(0, last_target);
  if (in.more()) argument.type = in.text();
  if (argument.is_image()) argument.image_type = in.choice<ImageType>(image_type_names);
  if (in.more()) argument.source_type = in.text();
  if (in.more()) argument.qualifiers = in.text();
}

void read_variable(Items& in, Metadata& m) {
  if (m.variables.size() == max_variables) throw InputError(fmt::format("a shader has at most {}", max_variables));
  Variable& variable = m.variables.emplace_back(in.text());
  variable.kind = in.choice<Variable::Kind>(variable_kinds);
  variable.port = in.text();
  variable.type = in.text();
  if (variable.kind == Variable::Kind::texture) variable.image_type = in.choice<ImageType>(image_type_names);
  variable.offset_bytes = in.number<uint32_t>(0, largest);
  while (in.more()) variable.axes.push_back({in.number<uint32_t>(0, largest), in.number<uint32_t>(1, largest)});
}

void read_sampler(Items& in, Metadata& m) {
  Sampler& sampler = m.samplers[in.number(0, sampler_slots - 1)];
  sampler = {in.choice<bool>(filter_names), in.choice<Addressing>(addressing_names)};
}

struct Key {
  std::string_view name;
  void (*read)(Items&, Metadata&);
};

constexpr Key keys[] = {
    {"ShaderType",
     [](Items& in, Metadata& m) {
       read_stage(in, m);
       m.stage_stated = true;
     }},
    {"SQ_PGM_RESOURCES:NUM_GPRS", [](Items& in, Metadata& m) { m.gprs = in.number(0, largest); }},
    {"SQ_PGM_RESOURCES:STACK_SIZE", [](Items& in, Metadata& m) { m.stack_entries = in.number(0, largest); }},
    {"SQ_PGM_RESOURCES_2",
     [](Items& in, Metadata& m) { m.float_mode = float_mode_of(in.number<uint32_t>(0, any_dword)); }},
    {"SQ_LDS_ALLOC:SIZE", [](Items& in, Metadata& m) { m.lds_bytes = 4 * in.number(0, largest / 4); }},
    {"MaxScratchRegsNeeded", [](Items& in, Metadata& m) { m.scratch_vectors = in.number(0, largest); }},
    {"NumThreadPerGroup", read_group<0>},
    {"NumThreadPerGroup_x", read_group<0>},
    {"NumThreadPerGroup_y", read_group<1>},
    {"NumThreadPerGroup_z", read_group<2>},
    {"vliw5:Name", [](Items& in, Metadata& m) { m.name = in.text(); }},
    {"vliw5:InferredShaderType", read_stage},
    {"vliw5:LdsBytes", [](Items& in, Metadata& m) { m.lds_bytes = in.number(0, largest); }},
    {"vliw5:SharedGprs", [](Items& in, Metadata& m) { m.shared_gprs = in.number(0, largest); }},
    {"vliw5:SingleMode",
     [](Items& in, Metadata& m) {
       FloatMode& mode = m.float_mode;
       read_precision(in, mode.single_rounding, mode.single_denormals_in, mode.single_denormals_out);
     }},
    {"vliw5:DoubleMode",
     [](Items& in, Metadata& m) {
       FloatMode& mode = m.float_mode;
       read_precision(in, mode.double_rounding, mode.double_denormals_in, mode.double_denormals_out);
     }},
    {"vliw5:Loop", read_loop},
    {"vliw5:FetchBuffer", read_fetch_buffer},
    {"vliw5:Texture", read_texture_kind},
    {"vliw5:GlobalSpace", [](Items& in, Metadata& m) { m.global_space = Resource(in.text()); }},
    {"vliw5:TypedUav", [](Items& in, Metadata& m) { m.typed_uavs.insert(in.number(0, last_rat)); }},
    {"vliw5:Constants", read_constants},
    {"vliw5:LaunchBuffer", [](Items& in, Metadata& m) { m.launch_buffer = in.number(0, constant_buffers - 1); }},
    {"vliw5:Convention", [](Items& in, Metadata& m) { m.convention = in.choice<Convention>(conventions); }},
    {"vliw5:Argument", read_argument},
    {"vliw5:Variable", read_variable},
    {"vliw5:Sampler", read_sampler},
    {"vliw5:Printing", [](Items& in, Metadata& m) { m.printing = in.choice<Printing>(printings); }},
    {"vliw5:Attributes", [](Items& in, Metadata& m) { m.attributes = in.text(); }},
    {"vliw5:Tables", read_tables},
    {"vliw5:ThreadMemory", [](Items& in, Metadata& m) { m.thread_memory_bytes = in.number(0, largest); }},
    {"vliw5:GroupMemory", [](Items& in, Metadata& m) { m.group_memory_bytes = in.number(0, largest); }},
    {"vliw5:LargestGroup", [](Items& in, Metadata& m) { m.largest_group = in.number(1, max_group_threads); }},
};

// One slip away from a key that matters, which would otherwise be kept as a note and have no effect.
bool is_near_miss(std::string_view lower) {
  return std::any_of(std::begin(keys), std::end(keys), [&](const Key& key) {
    const std::string known = to_lower(key.name);
    const size_t same_start = std::ranges::mismatch(known, lower).in1 - known.begin();
    const size_t same_end =
        std::mismatch(known.rbegin(), known.rend(), lower.rbegin(), lower.rend()).first - known.rbegin();
    const size_t slip = known.size() == lower.size() ? 2 : 1;  // Two letters may be swapped.
    return same_start + same_end + slip >= std::max(known.size(), lower.size());
  });
}

[[noreturn]] void unknown_key(std::string_view name) {
  std::vector<std::string> known;
  for (const Key& key : keys) known.emplace_back(key.name);
  throw InputError(fmt::format("unknown key '{}'{}", escaped(name.substr(0, 80)), suggestion(name, known)));
}

std::string format_float_mode(const FloatMode& mode) {
  if (mode == FloatMode{}) return "";
  const auto line = [](std::string_view key, Rounding rounding, bool in, bool out) {
    return fmt::format("vliw5:{} = {}, {}, {}\n", key, word(roundings, rounding), word(denormal_rules, in),
                       word(denormal_rules, out));
  };
  return line("SingleMode", mode.single_rounding, mode.single_denormals_in, mode.single_denormals_out) +
         line("DoubleMode", mode.double_rounding, mode.double_denormals_in, mode.double_denormals_out);
}

std::string format_resources(const Metadata& m) {
  std::string text;
  if (m.gprs) text += fmt::format("SQ_PGM_RESOURCES:NUM_GPRS = {}\n", *m.gprs);
  if (m.stack_entries) text += fmt::format("SQ_PGM_RESOURCES:STACK_SIZE = {}\n", *m.stack_entries);
  if (m.lds_bytes % 4)
    text += fmt::format("vliw5:LdsBytes = {}\n", m.lds_bytes);
  else if (m.lds_bytes)
    text += fmt::format("SQ_LDS_ALLOC:SIZE = 0x{:08X}\n", m.lds_bytes / 4);
  if (m.scratch_vectors) text += fmt::format("MaxScratchRegsNeeded = {}\n", m.scratch_vectors);
  if (m.shared_gprs) text += fmt::format("vliw5:SharedGprs = {}\n", m.shared_gprs);
  if (m.group) text += fmt::format("NumThreadPerGroup = {}, {}, {}\n", (*m.group)[0], (*m.group)[1], (*m.group)[2]);
  if (m.largest_group) text += fmt::format("vliw5:LargestGroup = {}\n", *m.largest_group);
  if (m.thread_memory_bytes) text += fmt::format("vliw5:ThreadMemory = {}\n", m.thread_memory_bytes);
  if (m.group_memory_bytes) text += fmt::format("vliw5:GroupMemory = {}\n", *m.group_memory_bytes);
  return text;
}

std::string format_argument(const Argument& a) {
  std::string text =
      fmt::format("vliw5:Argument = {}, {}, {}, {}, {}, {}, {}", escaped(a.name, ","), word(argument_kinds, a.kind),
                  a.constant_buffer, a.offset_bytes, a.size_bytes, a.target, escaped(a.type, ","));
  if (a.is_image()) text += fmt::format(", {}", word(image_type_names, a.image_type));
  if (!a.source_type.empty()) text += ", " + escaped(a.source_type, ",");
  if (!a.qualifiers.empty())
    text += fmt::format("{}, {}", a.source_type.empty() ? ", " : "", escaped(a.qualifiers, ","));
  return text + '\n';
}

std::string format_variable(const Variable& v) {
  std::string text = fmt::format("vliw5:Variable = {}, {}, {}, {}", escaped(v.name, ","), word(variable_kinds, v.kind),
                                 escaped(v.port, ","), escaped(v.type, ","));
  if (v.kind == Variable::Kind::texture) text += fmt::format(", {}", word(image_type_names, v.image_type));
  text += fmt::format(", {}", v.offset_bytes);
  for (const auto& [count, stride_bytes] : v.axes) text += fmt::format(", {}, {}", count, stride_bytes);
  return text + '\n';
}

std::string format_bindings(const Metadata& m) {
  std::string text;
  if (m.convention != Convention::none) text += fmt::format("vliw5:Convention = {}\n", word(conventions, m.convention));
  if (m.launch_buffer) text += fmt::format("vliw5:LaunchBuffer = {}\n", *m.launch_buffer);
  for (const Argument& argument : m.arguments) text += format_argument(argument);
  for (const Variable& variable : m.variables) text += format_variable(variable);
  for (const auto& [number, sampler] : m.samplers)
    text += fmt::format("vliw5:Sampler = {}, {}, {}\n", number, word(filter_names, sampler.linear),
                        word(addressing_names, sampler.addressing));
  if (m.printing != Printing::none) text += fmt::format("vliw5:Printing = {}\n", word(printings, m.printing));
  if (!m.attributes.empty()) text += fmt::format("vliw5:Attributes = {}\n", escaped(m.attributes, ","));
  for (const auto& [number, loop] : m.loop_constants)
    text += fmt::format("vliw5:Loop = {}, {}, {}, {}\n", number, loop.count, loop.start, loop.step);
  for (const auto& [number, buffer] : m.fetch_buffers)
    text += fmt::format("vliw5:FetchBuffer = {}, {}, {}, {}, {}\n", number, buffer.source.name(), buffer.stride_bytes,
                        buffer.element_dwords, word(caching, buffer.cached));
  for (const auto& [number, kind] : m.texture_kinds)
    text += fmt::format("vliw5:Texture = {}, {}\n", number, word(texture_kinds, kind));
  if (m.global_space != Metadata{}.global_space) text += fmt::format("vliw5:GlobalSpace = {}\n", m.global_space.name());
  for (const int uav : m.typed_uavs) text += fmt::format("vliw5:TypedUav = {}\n", uav);
  for (const auto& [number, data] : m.constant_data) {
    size_t i = 0;
    do {
      text += fmt::format("vliw5:Constants = {}", number);
      for (const size_t end = std::min(i + dwords_a_line, data.size()); i < end; ++i)
        text += fmt::format(", 0x{:08X}", data[i]);
      text += '\n';
    } while (i < data.size());
  }
  for (size_t i = 0; i < m.tables.size(); i += dwords_a_line)
    text +=
        fmt::format("vliw5:Tables = 0x{:08X}\n",
                    fmt::join(std::span(m.tables).subspan(i, std::min(dwords_a_line, m.tables.size() - i)), ", 0x"));
  return text;
}

}  // namespace

FloatMode float_mode_of(uint32_t bits) {
  const auto is_set = [&](int bit) { return (bits >> bit & 1) != 0; };
  return {static_cast<Rounding>(bits & 3),
          static_cast<Rounding>(bits >> 2 & 3),
          is_set(4),
          is_set(5),
          is_set(6),
          is_set(7)};
}

std::string format_metadata(const Metadata& m) {
  std::string text =
      fmt::format("{} = {}\n", m.stage_stated ? "ShaderType" : "vliw5:InferredShaderType", word(stages, m.stage));
  if (!m.name.empty()) text += fmt::format("vliw5:Name = {}\n", escaped(m.name, ","));
  text += format_resources(m) + format_float_mode(m.float_mode) + format_bindings(m);
  for (const auto& [key, value] : m.notes) text += fmt::format("{} = {}\n", escaped(key, "#<"), escaped(value));
  return text;
}

void read_metadata_line(std::string_view line, Metadata& metadata) {
  const size_t equals = line.find('=');
  if (equals == line.npos) throw InputError("expected KEY = value");
  const std::string_view name = trim(line.substr(0, equals)), value = trim(line.substr(equals + 1));
  const std::string lower = to_lower(name);
  const Key* key = std::ranges::find_if(
      keys, [&](const Key& k) { return k.name.size() == lower.size() && to_lower(k.name) == lower; });
  if (key == std::end(keys)) {
    if (lower.starts_with(own_prefix) || is_near_miss(lower)) unknown_key(name);
    metadata.notes[unescaped(name)] = unescaped(value);
    if (metadata.notes.size() > max_notes) throw InputError(fmt::format("a kernel has at most {} keys", max_notes));
    return;
  }
  in_context(std::string(key->name), [&] {
    Items items(value);
    key->read(items, metadata);
    if (items.more()) throw InputError("too many values");
  });
}

}  // namespace vliw5::isa
