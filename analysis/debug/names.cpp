#include "analysis/debug/names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <set>

#include "support/errors.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"

namespace vliw5::analysis {
namespace {

using NameKind = DataType::Kind;

DataType vector_of(NameKind kind, size_t count = isa::channels, uint32_t bytes = isa::word_bytes) {
  return array_of({kind, bytes}, count, NameKind::vector);
}

bool is_numbered(const std::string& name, char letter) {
  return name.size() > 1 && name[0] == letter && name.find_first_not_of("0123456789", 1) == std::string::npos;
}

bool is_visible(const il::Symbol& symbol, uint32_t line) {
  return symbol.first_line <= line && line <= symbol.last_line;
}

// The innermost that the line can see. Otherwise the one with the widest scope, such as a caller's.
const il::Symbol* find_symbol(const Scope& scope, const std::string& name) {
  const uint32_t line = scope.line(), step = scope.step();
  const auto rank = [&](const il::Symbol& symbol) {
    const bool visible = is_visible(symbol, line);
    return std::tuple(visible, visible ? symbol.first_line : symbol.last_line - symbol.first_line,
                      symbol.first_step <= step ? symbol.first_step : 0);
  };
  const il::Symbol* best = nullptr;
  for (const il::Symbol& symbol : scope.program.symbols.all)
    if (symbol.name == name && (!best || rank(symbol) > rank(*best))) best = &symbol;
  return best;
}

// A channel is what the last instruction before the line took it for, or else the first after it.
DataType type_of_register(const il::Symbol& symbol, uint32_t line) {
  DataType type{NameKind::vector, isa::register_bytes};
  for (uint32_t c = 0; c < isa::channels; ++c) {
    const std::map<uint32_t, NameKind>& uses = symbol.uses[c];
    const auto later = uses.upper_bound(line);
    const NameKind kind = uses.empty() ? NameKind::real : (later == uses.begin() ? later : std::prev(later))->second;
    type.parts.push_back({.kind = kind, .name = std::string(1, "xyzw"[c]), .offset = c * isa::word_bytes});
  }
  return symbol.name[0] == 'x' ? array_of(type, symbol.words.size() / isa::channels) : type;
}

uint32_t read_symbol(const Scope& scope, const il::Symbol& symbol, uint32_t dword, int lane) {
  try {
    if (dword < symbol.words.size()) return scope.read(symbol.words[dword], lane);
  } catch (const NoValue& missing) {
    if (missing.reason != not_assigned || dword >= symbol.passed.size()) throw;
  }
  if (dword < symbol.passed.size()) return scope.read(symbol.passed[dword], lane);
  constexpr uint32_t most_followed_bytes = 256;
  throw NoValue{symbol.type.bytes > most_followed_bytes ? "too large to follow"
                : scope.program.optimised               ? optimised_away
                                                        : not_assigned};
}

Object variable_object(const Scope& scope, const il::Symbol& symbol, int lane) {
  Object object{symbol.name, scope.program.symbols.are_registers ? type_of_register(symbol, scope.line()) : symbol.type,
                [&scope, &symbol, lane](uint32_t dword) { return read_symbol(scope, symbol, dword, lane); }};
  if (object.type.kind != NameKind::in_global && object.type.kind != NameKind::in_local) return object;
  object.type.kind = object.type.kind == NameKind::in_local ? NameKind::local_pointer : NameKind::global_pointer;
  return element_of(pointed_at(scope, object), 0);
}

Object image_object(const std::string& name, const exec::Image& image) {
  const bool is_wide = image.format == exec::ChannelFormat::bits32;
  const NameKind kind = !is_wide ? NameKind::bits : image.integer ? NameKind::signed_integer : NameKind::real;
  const uint32_t channels = is_packed(image.format) ? 1 : image.channels;
  const DataType row = array_of(vector_of(kind, channels, image.texel_bytes() / channels), image.pitch());
  return object_in(name, array_of(row, size_t{image.height} * image.depth), image.memory);
}

// Buffers count as IL indexes them, but UAVs in dwords.
std::map<std::string, Object> buffers_of(const exec::Inspection& launch) {
  const exec::Bindings& bindings = launch.bindings();
  std::map<std::string, Object> all;
  for (const auto& [resource, space] : bindings.spaces) {
    if (space.parts.size() != 1) continue;
    const DataType element = resource.is_uav() ? DataType{NameKind::real} : vector_of(NameKind::real);
    const exec::Memory& memory = space.parts[0].memory;
    const size_t count = (memory.bytes.size() + element.bytes - 1) / element.bytes;
    all[resource.name()] = object_in(resource.name(), array_of(element, count), memory);
  }
  for (const auto& [prefix, images] :
       {std::pair{"i", &bindings.textures}, {"o", &bindings.outputs}, {"uav", &bindings.typed_uavs}})
    for (const auto& [number, image] : *images) {
      const std::string name = fmt::format("{}{}", prefix, number);
      all.try_emplace(name, image_object(name, image));
    }
  for (const int number : launch.kernel().needs.outputs) {
    const std::string name = fmt::format("o{}", number);
    if (const auto [entry, is_dropped] = all.try_emplace(name, image_object(name, launch.output(number))); is_dropped)
      entry->second.read = [name](uint32_t) -> uint32_t {
        throw NoValue{fmt::format("not kept without --out {}", name)};
      };
  }
  return all;
}

// `name` is in lower case.
std::optional<Object> thread_object(const Scope& scope, const std::string& name, int lane) {
  const exec::Wavefront& wavefront = *scope.at.wavefront;
  const ThreadId thread = wavefront.positions.of_lane(lane), group = wavefront.group->id;
  const auto vector = [&](NameKind kind, ThreadId words, size_t count) {
    return Object{name, vector_of(kind, count), [words](uint32_t dword) { return words[dword]; }};
  };
  const auto centre = [&](size_t axis) { return std::bit_cast<uint32_t>(static_cast<float>(thread[axis]) + 0.5F); };
  const auto in_group = [&](size_t axis) { return thread[axis] % scope.launch.geometry().group[axis]; };
  if (name == "thread" || name == "vabstid") return vector(NameKind::signed_integer, thread, 3);
  if (name == "vtidingrp") return vector(NameKind::signed_integer, {in_group(0), in_group(1), in_group(2)}, 3);
  if (name == "vthreadgrpid") return vector(NameKind::signed_integer, group, 3);
  if (name == "v0" || name == "vwincoord0") return vector(NameKind::real, {centre(0), centre(1)}, 2);
  return std::nullopt;
}

// "r3", "t0", "pv" or "ps".
std::optional<Object> machine_register(const Scope& scope, const std::string& name, int lane) {
  Object object{.name = to_upper(name), .type = vector_of(NameKind::real), .is_machine_register = true};
  Storage first{Storage::Kind::forwarded};
  if (name == "ps") {
    object.type = {.kind = NameKind::vector, .parts = {{.kind = NameKind::real, .name = "t"}}};
    first.id = isa::t_slot;
  } else if (is_numbered(name, 'r') || is_numbered(name, 't')) {
    const auto number = static_cast<uint32_t>(parse_count(name.substr(1), 0, isa::addressable_gprs - 1));
    first = {Storage::Kind::gpr, (name[0] == 'r' ? number : isa::addressable_gprs - 1 - number) * isa::channels};
  } else if (name != "pv") {
    return std::nullopt;
  }
  const size_t owned = scope.at.wavefront->gprs.size() / isa::channels, gpr = first.id / isa::channels;
  const bool lasts = first.kind == Storage::Kind::gpr && gpr < owned;
  if (!lasts && first.kind == Storage::Kind::gpr &&
      std::cmp_less(gpr, isa::addressable_gprs - scope.launch.clause_temporaries()))
    throw InputError(fmt::format("there is no {}: the kernel's registers end at R{}", object.name, owned - 1));
  object.read = [&scope, first, lane, lasts, title = object.name](uint32_t dword) {
    if (!lasts && !scope.at.bundle)
      throw InputError(title + " exists only within an ALU clause, for the wavefront that stopped there");
    return scope.read({first.kind, first.id + dword}, lane);
  };
  return object;
}

std::pair<exec::Memory, uint32_t> buffer_holding(const Scope& scope, uint32_t pointer) {
  for (const auto& [resource, space] : scope.launch.bindings().spaces)
    for (const auto& [start, memory] : space.parts)
      if (resource.is_uav() && pointer >= start && pointer - start <= memory.bytes.size())
        return {memory, pointer - start};
  throw NoValue{"points into no buffer"};
}

}  // namespace

Object object_named(const Scope& scope, const std::string& name, int lane) {
  const std::string lower = to_lower(name);
  const bool means_image = scope.prefers_buffers && scope.program.symbols.are_registers && is_numbered(name, 'o');
  if (const il::Symbol* symbol = find_symbol(scope, name); symbol && !means_image)
    return variable_object(scope, *symbol, lane);
  if (scope.program.symbols.are_registers && is_numbered(name, 'r'))
    throw InputError(fmt::format("the IL has no {}; the machine's register is {}", name, to_upper(name)));
  if (std::optional<Object> machine = machine_register(scope, lower, lane)) return *machine;
  if (std::optional<Object> place = thread_object(scope, lower, lane)) return *place;
  const std::map<std::string, Object> buffers = buffers_of(scope.launch);
  if (buffers.contains(lower)) return buffers.at(lower);
  std::vector<std::string> known;
  for (const il::Symbol& symbol : scope.program.symbols.all) known.push_back(symbol.name);
  for (const auto& buffer : buffers) known.push_back(buffer.first);
  if (scope.program.steps && scope.program.symbols.all.empty())
    throw InputError(
        fmt::format("this kernel's variables have no names here. Try a machine register such as R1, or a buffer: {}",
                    fmt::join(known, ", ")));
  throw InputError(
      fmt::format("expected a register, a variable or a buffer, not '{}'{}", name, suggestion(name, known)));
}

std::vector<std::string> visible_variables(const Scope& scope) {
  std::vector<std::string> names;
  std::set<std::string> seen;
  for (const il::Symbol& symbol : scope.program.symbols.all) {
    const bool is_literal = scope.program.symbols.are_registers && symbol.name[0] == 'l';
    if (!is_literal && is_visible(symbol, scope.line()) && seen.insert(symbol.name).second)
      names.push_back(symbol.name);
  }
  return names;
}

uint64_t device_address(const Scope& scope, uint32_t number) {
  try {
    const auto [memory, offset] = buffer_holding(scope, number);
    return offset == number ? number : uint64_t{memory.address} + offset;
  } catch (const NoValue&) {
    return number;
  }
}

Object lds_of(const Scope& scope) {
  std::vector<uint32_t>& lds = scope.at.wavefront->group->lds;
  if (lds.empty()) throw InputError("this kernel has no LDS");
  return object_in("lds", array_of({}, lds.size()), {std::as_writable_bytes(std::span(lds))});
}

Object pointed_at(const Scope& scope, Object pointer, uint32_t back) {
  const bool is_local = pointer.type.kind == NameKind::local_pointer;
  if (!is_local && pointer.type.kind != NameKind::global_pointer) return pointer;
  const DataType element = pointer.type.parts[0];
  Object array{pointer.name, array_of(element, 1)};
  try {
    const uint32_t address = pointer.read(pointer.offset / isa::word_bytes) - back * element.bytes;
    const bool is_banked = isa::features(scope.program.kernel->program.generation).rats;
    if (is_local && !is_banked) throw NoValue{"not followed on this chip"};
    const std::span<std::byte> lds = std::as_writable_bytes(std::span(scope.at.wavefront->group->lds));
    const auto [memory, offset] = is_local ? std::pair(exec::Memory{lds}, address) : buffer_holding(scope, address);
    const size_t room = memory.bytes.size() - std::min<size_t>(offset, memory.bytes.size());
    array = object_in(pointer.name, array_of(element, room / std::max(element.bytes, 1U)), memory);
    array.offset = offset;
    if (is_local) array.address.reset();
  } catch (const NoValue& missing) {
    array.type.count = INT32_MAX;
    array.in_memory = true;
    array.read = [missing](uint32_t) -> uint32_t { throw missing; };
  }
  return array;
}

}  // namespace vliw5::analysis
