#include "sim/exec/lower/lowered.hpp"

#include <algorithm>

#include "isa/operands.hpp"
#include "isa/slots.hpp"
#include "sim/exec/alu/float_mode.hpp"
#include "sim/exec/lower/bundle.hpp"

namespace vliw5::exec {
namespace {

const isa::AluInstruction* find(const isa::Bundle& bundle, isa::AluOp op) {
  for (const auto& slot : bundle.slots)
    if (slot && slot->op == op) return &*slot;
  return nullptr;
}

// An allow-list: an op with any other flag, or any other op without a result, is taken to look outside.
bool is_private(isa::AluOp op) {
  using enum isa::AluOp;
  using namespace isa::flag;
  constexpr isa::OpFlags harmless = sets_predicate | kills | loads_ar | chained | needs_doubles;
  if ((info(op).flags & ~harmless) != 0) return false;
  return info(op).result != isa::ValueType::none || op == NOP || op == SET_MODE || op == SET_CF_IDX0 ||
         op == SET_CF_IDX1;
}

// Registers, constants, literals, PV and PS.
bool is_private_source(uint16_t select) { return select < isa::sel::kcache_end || select >= isa::sel::one_double_low; }

bool looks_outside(const std::optional<isa::AluInstruction>& slot) {
  return slot && !(is_private(slot->op) && slot->index_mode <= isa::IndexMode::loop &&
                   std::ranges::all_of(slot->src, is_private_source, &isa::Source::sel));
}

bool belongs_to_group(isa::AluOp op) {
  using enum isa::AluOp;
  return is_private(op) || info(op).has(isa::flag::lds) || op == GROUP_BARRIER || op == SET_LDS_SIZE;
}

bool is_source_of_group(uint16_t select) {
  using namespace isa::sel;
  const bool is_lds = select >= lds_base && select <= lds_direct_b;
  constexpr std::array others = {clause_global, mask_hi, mask_lo, wave_in_group, waves_in_group, loop_index};
  return is_private_source(select) || is_lds || std::ranges::count(others, select) > 0;
}

bool looks_outside_group(const std::optional<isa::AluInstruction>& slot) {
  return slot && !(belongs_to_group(slot->op) && slot->index_mode <= isa::IndexMode::loop &&
                   std::ranges::all_of(slot->src, is_source_of_group, &isa::Source::sel));
}

void count_flops(const isa::Bundle& bundle, Segment& segment) {
  for (int slot = 0; slot < isa::max_slots; ++slot) {
    if (!bundle.slots[slot]) continue;
    const isa::AluOpInfo& op = info(bundle.slots[slot]->op);
    if (isa::operation_at(bundle, slot).first == slot)
      (op.kind == isa::OpKind::fp64 ? segment.flops_dp : segment.flops_sp) += op.flops;
  }
}

Segment begin_segment(std::span<const isa::Bundle> clause, uint32_t first, const config::Config& config) {
  const auto rest = clause.subspan(first);
  const auto barrier =
      std::ranges::find_if(rest, [](const auto& bundle) { return find(bundle, isa::AluOp::GROUP_BARRIER); });
  Segment segment{.ends_at_barrier = barrier != rest.end(), .first_bundle = first};
  segment.bundles = static_cast<uint32_t>(barrier - rest.begin()) + segment.ends_at_barrier;
  if (segment.ends_at_barrier) segment.barrier_line = find(*barrier, isa::AluOp::GROUP_BARRIER)->line;
  segment.schedule = issue::schedule(rest.first(segment.bundles), config);
  return segment;
}

}  // namespace

Lowered lower(const isa::Code& code, const isa::Metadata& metadata, const config::Config& config,
              LoweringOptions options) {
  const isa::FloatMode& mode = metadata.float_mode;
  const Modes program_modes{{mode.single_rounding, mode.single_denormals_in, mode.single_denormals_out},
                            {mode.double_rounding, mode.double_denormals_in, mode.double_denormals_out}};
  Lowered lowered{.options = options, .control_word = control_word(program_modes.singles)};
  lowered.clauses.resize(code.cf.size());
  Emitter emitter(lowered, config);

  for (size_t address = 0; address < code.cf.size(); ++address) {
    const std::vector<isa::Bundle>& bundles = code.cf[address].bundles;
    if (bundles.empty()) continue;
    Clause& clause = lowered.clauses[address];
    clause.first_segment = static_cast<uint32_t>(lowered.segments.size());
    Operands operands(emitter, lowered.options, config, isa::kcache_windows(code, address));
    Modes modes = program_modes;

    for (uint32_t index = 0; index < bundles.size(); ++clause.segments) {
      Segment& segment = lowered.segments.emplace_back(begin_segment(bundles, index, config));
      emitter.begin_segment();
      for (const uint32_t pass : segment.schedule.pass_of_bundle) {
        const isa::Bundle& bundle = bundles[index];
        if (options.stepping) {
          segment.previous.push_back(operands.previous());
          segment.clause_temporaries.push_back(operands.clause_temporaries());
        }
        // It acts on its own bundle too (EG 4.13.1).
        if (const auto* set = find(bundle, isa::AluOp::SET_MODE))
          modes = {mode_from_bits(set->src[0].sel), mode_from_bits(set->src[1].sel)};
        operands.begin_bundle(bundle, index++, pass);
        operands.end_bundle(lower_bundle(bundle, emitter, operands, modes, config.isa.generation));
        count_flops(bundle, segment);
        segment.tally.add(bundle);
        clause.looks_outside |= std::ranges::any_of(bundle.slots, looks_outside);
        clause.looks_outside_group |= std::ranges::any_of(bundle.slots, looks_outside_group);
      }
    }
    emitter.end_clause(clause);
  }
  return lowered;
}

}  // namespace vliw5::exec
