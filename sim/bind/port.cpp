#include "sim/bind/port.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "isa/target.hpp"
#include "support/errors.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"

namespace vliw5::bind {
namespace {

using Kind = Port::Kind;

constexpr std::string_view level_mark = ".mip";

struct Family {
  std::string_view typed, name;
  Kind kind;
  int count;  // 0 for a name without a number.
};

constexpr Family families[] = {
    {"i", "i", Kind::texture, 256},       {"t", "i", Kind::texture, 256},
    {"o", "o", Kind::pixel_output, 8},    {"cb", "cb", Kind::constants, isa::constant_buffers},
    {"c", "c", Kind::constants, 0},       {"fc", "fc", Kind::memory, 256},
    {"g", "g", Kind::memory, 0},          {"gds", "gds", Kind::memory, 0},
    {"uav", "uav", Kind::uav, 16},        {"loop", "loop", Kind::loop, isa::loop_constants},
    {"bool", "bool", Kind::boolean, 32},  {"r", "R", Kind::gpr, isa::addressable_gprs},
    {"arg", "arg", Kind::argument, 1024},
};

[[noreturn]] void refuse(std::string_view name, std::string_view digits) {
  std::vector<std::string> known;
  for (const Family& family : families)
    known.push_back(std::string(family.name).append(family.count == 0 ? "" : digits.empty() ? "0" : digits));
  throw InputError(fmt::format("'{}' is not iN, oN, cbN, c, fcN, g, uavN, gds, loopN, boolN, argN or a register{}",
                               name, suggestion(name, known)));
}

std::vector<uint8_t> parse_channels(std::string_view letters) {
  constexpr std::string_view all = "xyzw";
  std::vector<uint8_t> channels;
  for (const char letter : letters) {
    const size_t channel = all.find(letter, channels.empty() ? 0 : channels.back() + 1);
    if (channel == std::string_view::npos) break;
    channels.push_back(channel);
  }
  if (channels.empty() || channels.size() < letters.size())
    throw InputError("expected channels in the order xyzw after the dot, such as .x or .zw");
  return channels;
}

}  // namespace

DType Port::default_dtype() const {
  if (kind == Kind::loop || kind == Kind::boolean) return DType::int32;
  return channels.size() == 2 ? DType::float64 : DType::float32;
}

uint32_t take_level(std::string_view& name) {
  constexpr uint32_t last_level = 14;  // Of a texture of 16,384 texels a side.
  const size_t digits = name.find_last_not_of("0123456789") + 1;
  if (digits == name.size() || !to_lower(name.substr(0, digits)).ends_with(level_mark)) return 0;
  const auto level = in_context(std::string(name), [&] { return parse_count(name.substr(digits), 1, last_level); });
  name = name.substr(0, digits - level_mark.size());
  return static_cast<uint32_t>(level);
}

std::string name_of_level(std::string_view texture, uint32_t level) {
  return level == 0 ? std::string(texture) : fmt::format("{}{}{}", texture, level_mark, level);
}

Port parse_port(std::string_view name) {
  std::string_view whole = trim(name);
  const uint32_t level = take_level(whole);
  const std::string lower = to_lower(whole);
  const size_t dot = lower.find('.');
  const std::string stem = lower.substr(0, dot);
  const size_t letters = stem.find_last_not_of("0123456789") + 1;
  const std::string digits = stem.substr(letters);
  const Family* family = std::ranges::find(families, stem.substr(0, letters), &Family::typed);
  if (family == std::end(families) || digits.empty() != (family->count == 0) ||
      (dot != std::string::npos && family->kind != Kind::gpr) || (level > 0 && family->kind != Kind::texture))
    refuse(name, digits);

  return in_context(std::string(name), [&] {
    Port port{family->kind, std::string(family->name)};
    if (family->count > 0) {
      port.number = static_cast<int>(parse_count(digits, 0, family->count - 1));
      port.name += std::to_string(port.number);
    }
    if (port.kind == Kind::gpr) {
      port.channels = parse_channels(dot == std::string::npos ? "xyzw" : lower.substr(dot + 1));
      if (port.channels.size() < isa::channels) port.name += lower.substr(dot);
    }
    port.level = level;
    port.name = name_of_level(port.name, level);
    return port;
  });
}

}  // namespace vliw5::bind
