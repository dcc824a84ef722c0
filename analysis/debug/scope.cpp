#include "analysis/debug/scope.hpp"

#include <algorithm>
#include <cstring>

#include "sim/exec/lane_tools.hpp"

namespace vliw5::analysis {
namespace {

uint32_t with_modifiers(uint32_t word, Storage storage) {
  constexpr uint32_t sign_bit = 0x80000000;
  return (storage.abs ? word & ~sign_bit : word) ^ (storage.neg ? sign_bit : 0);
}

uint32_t read_constant(const exec::Inspection& launch, uint32_t id) {
  constexpr uint32_t words_per_buffer = isa::constants_per_buffer * isa::channels;
  const std::span<std::byte> bytes = launch.constants(static_cast<int>(id / words_per_buffer)).bytes;
  const size_t offset = size_t{id % words_per_buffer} * isa::word_bytes;
  uint32_t word = 0;
  if (offset + sizeof word <= bytes.size()) std::memcpy(&word, &bytes[offset], sizeof word);
  return word;
}

uint32_t read_record(const Scope& scope, uint32_t id, int lane) {
  const std::map<uint32_t, Site>& ready = scope.program.symbols.info.ready_from;
  if (ready.contains(id) && scope.at.site() < ready.at(id)) throw NoValue{not_computed};
  const auto found = scope.records.find(id);
  if (found == scope.records.end() || !(found->second.lanes >> lane & 1)) throw NoValue{not_assigned};
  return found->second.words[lane];
}

Storage present_value(const Scope& scope, uint32_t variable) {
  if (!scope.program.steps) return {Storage::Kind::optimised_away};
  const auto found = scope.program.symbols.info.variables.find(variable);
  if (found == scope.program.symbols.info.variables.end()) return {};
  const auto later = std::ranges::lower_bound(found->second, scope.step(), {}, &compiler::debug::Assignment::step);
  return later == found->second.begin() ? Storage{} : std::prev(later)->value;
}

uint32_t read_bare(const Scope& scope, Storage storage, int lane) {
  using enum Storage::Kind;
  switch (storage.kind) {
    case unassigned: throw NoValue{not_assigned};
    case literal: return storage.id;
    case constant: return read_constant(scope.launch, storage.id);
    case scratch: return scope.at.wavefront->scratch[storage.id][lane];
    case record: return read_record(scope, storage.id, lane);
    case variable: return scope.read(present_value(scope, storage.id), lane);
    case gpr:
    case forwarded:
      if (const exec::Lanes* lanes = scope.find_register(storage)) return (*lanes)[lane];
      throw NoValue{"unwritten"};
    default: throw NoValue{analysis::optimised_away};
  }
}

}  // namespace

const exec::Lanes* Scope::find_register(Storage storage) const {
  const auto id = static_cast<int>(storage.id);
  if (storage.kind == Storage::Kind::gpr && storage.id < at.wavefront->gprs.size()) return &at.wavefront->gprs[id];
  if (!at.bundle) return nullptr;
  if (storage.kind == Storage::Kind::forwarded) return &launch.previous(*at.wavefront, *at.bundle, id);
  return launch.clause_temporary(*at.wavefront, *at.bundle, id / isa::channels, id % isa::channels);
}

uint32_t Scope::read(Storage storage, int lane) const {
  return with_modifiers(read_bare(*this, storage, lane), storage);
}

void Scope::take_copies(Site site, compiler::debug::Probe::Time time, exec::LaneMask lanes) const {
  const auto [first, end] = program.symbols.info.probes.equal_range(site);
  for (const auto& [where, probe] : std::ranges::subrange(first, end)) {
    if (probe.time != time) continue;
    Recorded& copy = records[probe.record];
    const bool is_fixed = probe.from.kind == Storage::Kind::literal || probe.from.kind == Storage::Kind::constant;
    const exec::Lanes* from = is_fixed ? nullptr : find_register(probe.from);
    copy.lanes &= ~lanes;
    if (!is_fixed && !from) continue;
    const uint32_t fixed = is_fixed ? read(probe.from, 0) : 0;
    exec::for_each_lane(lanes,
                        [&](int lane) { copy.words[lane] = from ? with_modifiers((*from)[lane], probe.from) : fixed; });
    copy.lanes |= lanes;
  }
}

}  // namespace vliw5::analysis
