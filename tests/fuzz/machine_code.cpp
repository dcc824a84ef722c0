#include "tests/fuzz/machine_code.hpp"

#include <algorithm>
#include <optional>
#include <set>

#include "isa/binary.hpp"
#include "isa/bytes.hpp"
#include "isa/check.hpp"
#include "isa/metadata_text.hpp"
#include "isa/slots.hpp"
#include "isa/words.hpp"
#include "support/text.hpp"
#include "tests/fuzz/any_launch.hpp"
#include "tests/fuzz/findings.hpp"

namespace vliw5::fuzz {
namespace {

using isa::CfFormat;

struct Choices {
  uint8_t device, compute, launch, float_mode, scratch_vectors, lds_kib, check, step;
};

using Unit = std::array<uint32_t, 2>;

template <class Unpack>
auto unless_refused(Unpack unpack) -> std::optional<decltype(unpack())> {
  try {
    return unpack();
  } catch (const InputError&) {
    return std::nullopt;
  }
}

// An instruction's line is the number of its unit, from 1, so a refusal says which to leave out.
class StreamReader {
 public:
  StreamReader(std::span<const Unit> units, const isa::Target& target, const std::set<uint32_t>& refused_lines)
      : units_(units), target_(target), refused_lines_(refused_lines) {}

  isa::Code code() {
    isa::Code code;
    while (at_ < units_.size()) code.cf.push_back(cf_instruction().value_or(isa::CfInstruction{}));
    code.cf.push_back({.op = target_.features().end_bit ? isa::CfOp::NOP : isa::CfOp::END, .end_of_program = true});
    for (isa::CfInstruction& cf : code.cf)
      if (info(cf.op).has(isa::flag::jumps)) cf.target %= code.cf.size();
    return code;
  }

 private:
  Unit next() { return at_++ < units_.size() ? units_[at_ - 1] : Unit{}; }

  std::optional<isa::CfInstruction> cf_instruction() {
    const auto [low, high] = next();
    const uint32_t line = at_;
    isa::CfLinks links;
    auto cf = unless_refused([&] { return isa::unpack_cf({low, high}, links, target_.generation); });
    if (!cf) return cf;
    cf->line = line;
    const CfFormat format = info(cf->op).format;
    if (format == CfFormat::alu_clause) read_bundles(*cf, links.clause_last + 1);
    if (format == CfFormat::fetch_clause) read_fetches(*cf, links.clause_last % 16 + 1);
    const bool has_clause = format == CfFormat::alu_clause || format == CfFormat::fetch_clause;
    if (refused_lines_.contains(line) || (has_clause && cf->bundles.empty() && cf->fetches.empty())) return {};
    return cf;
  }

  void read_bundles(isa::CfInstruction& cf, size_t units) {
    for (isa::KcacheWindow& window : cf.kcache)
      if (window.mode == isa::KcacheMode::none) window = {isa::KcacheMode::two_lines, 2};
    for (const size_t end = std::min(at_ + units, units_.size()); at_ < end;) {
      isa::Bundle bundle = read_bundle(end);
      for (int i = 0, literals = isa::literal_count(bundle); i < literals; i += 2)
        std::ranges::copy(next(), &bundle.literals[i]);
      for (auto& slot : bundle.slots)
        if (slot && refused_lines_.contains(slot->line)) slot.reset();
      while (const auto violation = isa::fit_bundle(bundle, target_)) bundle.slots[violation->slot].reset();
      if (bundle.slots != isa::Bundle{}.slots) cf.bundles.push_back(bundle);
    }
  }

  isa::Bundle read_bundle(size_t end) {
    isa::Bundle bundle;
    for (bool last = false; !last && at_ < end;) {
      const auto [low, high] = next();
      last = low & isa::last_in_bundle;
      auto alu = unless_refused([&] { return isa::unpack_alu({low, high}, target_.generation); });
      if (!alu) continue;
      alu->line = at_;
      const bool in_t = slots(alu->op, target_.generation) == isa::t_slot_only || bundle.slots[alu->dst_chan];
      bundle.slots[in_t ? isa::t_slot : alu->dst_chan] = alu;
    }
    for (int slot = 0; slot < isa::channels; ++slot)
      if (bundle.slots[slot]) complete_group(bundle, slot);
    return bundle;
  }

  static void complete_group(isa::Bundle& bundle, int slot) {
    const isa::AluInstruction model = *bundle.slots[slot];
    const isa::SlotRun run = isa::operation_at(bundle, slot);
    for (int other = run.first; other < run.end(); ++other) {
      if (bundle.slots[other] && bundle.slots[other]->op == model.op) continue;
      bundle.slots[other] = model;
      bundle.slots[other]->dst_chan = other;
    }
  }

  void read_fetches(isa::CfInstruction& cf, size_t count) {
    for (; count > 0 && at_ < units_.size(); --count) {
      const Unit first = next(), second = next();
      auto fetch =
          unless_refused([&] { return isa::unpack_fetch({first[0], first[1], second[0]}, target_.generation); });
      if (!fetch || refused_lines_.contains(at_)) continue;
      fetch->line = at_;
      cf.fetches.push_back(*fetch);
    }
  }

  const std::span<const Unit> units_;
  const isa::Target& target_;
  const std::set<uint32_t>& refused_lines_;
  size_t at_ = 0;
};

isa::Metadata metadata_of(const Choices& choices, const isa::Target& target) {
  return {.stage = target.compute && choices.compute % 2 ? isa::Stage::compute : isa::Stage::pixel,
          .scratch_vectors = choices.scratch_vectors,
          .lds_bytes = std::min<uint32_t>(choices.lds_kib % 8 * 1024, target.lds_bytes),
          .float_mode = isa::float_mode_of(target.features().float_modes ? choices.float_mode : 0)};
}

std::optional<Kernel> runnable_kernel(std::span<const Unit> units, const Choices& choices, const Device& device) {
  constexpr int attempts = 12;
  const isa::Target target = device.config().target();
  std::set<uint32_t> refused_lines;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    const size_t known = refused_lines.size();
    try {
      isa::Program program = isa::encode(StreamReader(units, target, refused_lines).code(), target.generation);
      program.metadata = metadata_of(choices, target);
      program.source_name = "@";
      return device.load(Source{isa::save_binary(program), "code"});
    } catch (const isa::CodeError& error) {
      refused_lines.insert(error.line);
    } catch (const InputError& error) {
      for (const std::string_view part : split(error.what(), "@"))
        if (part.starts_with(':')) refused_lines.insert(std::atoi(&part[1]));
    }
    if (refused_lines.size() == known) break;
  }
  return std::nullopt;
}

bool reads_clock_or_placement(const isa::Program& program) {
  for (const isa::CfInstruction& cf : isa::decode(program).cf)
    for (const isa::Bundle& bundle : cf.bundles)
      for (const auto& slot : bundle.slots)
        for (int i = 0; slot && i < info(slot->op).sources; ++i)
          if (slot->src[i].sel >= isa::sel::time_hi && slot->src[i].sel <= isa::sel::odd_pipe) return true;
  return false;
}

std::optional<Result> run_to_end(Device& device, const Kernel& kernel, const Launch& launch) {
  try {
    return device.run(kernel, launch);
  } catch (const ProgramFault&) {
    return std::nullopt;
  }
}

void run_both_ways(Device& device, const Kernel& kernel, const Choices& choices) {
  Launch launch = any_launch(kernel, choices.launch);
  launch.options.max_cycles = 8000;
  const std::optional<Result> timed = run_to_end(device, kernel, launch);
  launch.options = {.functional = true, .check = choices.check % 2 != 0, .max_cycles = 2000, .hash_inputs = false};
  if (choices.step % 2) launch.options.before_bundle = [](const exec::Wavefront&, uint32_t) {};
  const std::optional<Result> functional = run_to_end(device, kernel, launch);

  const bool one_wavefront = (choices.launch & 3) < 2;
  if (!timed || !functional || !one_wavefront || reads_clock_or_placement(kernel.program())) return;
  for (const auto& [name, array] : timed->outputs)
    if (!std::ranges::equal(array.bytes(), functional->outputs.at(name).bytes()))
      throw InternalError(name + " differs between the timed and the functional run of\n" + kernel.listing());
}

}  // namespace

bool run_machine_code(std::string_view input) {
  if (input.size() < sizeof(Choices)) return false;
  const auto choices = isa::record_at<Choices>(input, 0, "");
  Device& device = devices()[choices.device % devices().size()];
  const auto kernel = runnable_kernel(isa::records<Unit>(input.substr(sizeof choices)), choices, device);
  return kernel && accepts([&] { run_both_ways(device, *kernel, choices); });
}

std::string as_machine_code_input(const isa::Program& program, size_t device) {
  const Choices choices = {static_cast<uint8_t>(device), program.metadata.stage == isa::Stage::compute};
  std::string input(reinterpret_cast<const char*>(&choices), sizeof choices);
  const std::string code = isa::raw_code(program);
  size_t address = 0;
  for (const isa::CfInstruction& cf : isa::decode(program).cf) {
    const size_t units = isa::clause_length(cf, program.generation) * (cf.fetches.empty() ? 1 : 2);
    input += code.substr(sizeof(Unit) * address++, sizeof(Unit));
    input += code.substr(sizeof(Unit) * cf.clause_address.value_or(0), sizeof(Unit) * units);
  }
  return input;
}

}  // namespace vliw5::fuzz
