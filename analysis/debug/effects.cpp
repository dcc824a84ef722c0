#include "analysis/debug/effects.hpp"

#include <algorithm>

#include "sim/exec/lane_tools.hpp"

namespace vliw5::analysis {
namespace {

// Arithmetic sets the quiet bit, which is in a double's high word.
exec::LaneMask nan_lanes(const Scope& scope, Storage from, bool is_double, exec::LaneMask lanes) {
  const exec::Lanes* words = scope.find_register(from);
  const uint32_t infinity = is_double ? 0x7FF00000 : 0x7F800000;
  exec::LaneMask nans = 0;
  exec::for_each_lane(words ? lanes : 0, [&](int lane) {
    if (((*words)[lane] & INT32_MAX) > infinity) nans |= exec::lane_bit(lane);
  });
  return nans;
}

// Of machine code, whose every operation is the user's own.
std::vector<Effect> nans_of_bundle(const Scope& scope, const isa::Bundle& bundle, exec::LaneMask lanes) {
  std::vector<Effect> effects;
  for (uint32_t slot = 0; slot < isa::max_slots; ++slot) {
    const std::optional<isa::AluInstruction>& alu = bundle.slots[slot];
    if (!alu || info(alu->op).kind == isa::OpKind::move) continue;
    const bool is_high_word = info(alu->op).result == isa::ValueType::f64 && slot % 2 == 1;
    if (!is_high_word && info(alu->op).result != isa::ValueType::f32) continue;
    const Storage from = scope.at.bundle || !alu->write || alu->dst_rel
                             ? Storage{Storage::Kind::forwarded, slot}
                             : Storage{Storage::Kind::gpr, uint32_t{alu->dst_gpr} * isa::channels + alu->dst_chan};
    effects.push_back({nan_lanes(scope, from, is_high_word, lanes), alu->line});
  }
  return effects;
}

bool is_write(const exec::Access& access, const isa::CfInstruction& cf) {
  using enum exec::AccessKind;
  const bool only_reads = info(cf.op).format == isa::CfFormat::rat && cf.out.rat_op == isa::RatOp::NOP_RTN;
  return access.kind == pixel_write || access.kind == buffer_write || access.kind == complete_write ||
         (access.kind == atomic && !only_reads);
}

bool touches(const exec::Access& access, int lane, uint8_t mask, uint64_t first, uint64_t end) {
  uint64_t address = access.x[lane];
  if (const exec::Image* image = access.image)
    address = image->memory.address + (uint64_t{access.y[lane]} * image->pitch() + address) * image->texel_bytes();
  const bool is_masked = !access.image && access.bytes_per_lane > isa::word_bytes;
  for (uint64_t byte = std::max(address, first); byte < std::min(address + access.bytes_per_lane, end); ++byte)
    if (!is_masked || (mask >> (byte - address) / isa::word_bytes & 1)) return true;
  return false;
}

}  // namespace

std::vector<Effect> nans_made(const Scope& scope, Site site, exec::LaneMask lanes) {
  const isa::CfInstruction& cf = scope.program.kernel->code.cf[site.cf];
  if (!scope.program.steps)
    return cf.bundles.empty() ? std::vector<Effect>() : nans_of_bundle(scope, cf.bundles[site.bundle], lanes);
  const compiler::debug::Info& info = scope.program.symbols.info;
  std::vector<Effect> effects;
  const auto [first, end] = info.real_results.equal_range(site);
  for (const auto& [where, result] : std::ranges::subrange(first, end))
    effects.push_back({nan_lanes(scope, result.from, result.is_double, lanes), info.lines[result.step], result.step});
  std::ranges::sort(effects, {}, &Effect::step);
  return effects;
}

std::vector<Effect> writes_made(const Scope& scope, Site site, uint64_t first, uint64_t end) {
  const isa::CfInstruction& cf = scope.program.kernel->code.cf[site.cf];
  if (!cf.bundles.empty()) return {};
  Effect effect{.line = cf.line};
  if (scope.program.steps) effect.step = scope.program.steps->cf[site.cf].line;
  for (const exec::Access& access : scope.launch.accesses())
    exec::for_each_lane(is_write(access, cf) ? access.lanes : 0, [&](int lane) {
      if (touches(access, lane, cf.out.comp_mask, first, end)) effect.lanes |= exec::lane_bit(lane);
    });
  return {effect};
}

}  // namespace vliw5::analysis
