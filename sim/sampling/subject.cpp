#include "sim/sampling/subject.hpp"

#include <algorithm>
#include <functional>

#include "sim/exec/decoded.hpp"
#include "sim/exec/inspection.hpp"
#include "sim/timing/occupancy.hpp"

namespace vliw5::sampling {
namespace {

Amount one_execution(const isa::CfInstruction& cf) {
  using enum isa::CfFormat;
  const isa::CfFormat format = info(cf.op).format;
  const bool exports = format == swizzled_export || format == memory || format == rat;
  return {.steps = 1,
          .passes = static_cast<double>(cf.bundles.size()),
          .accesses = static_cast<double>(cf.fetches.size()) + (exports ? 1 : 0)};
}

bool overlap(const exec::Memory& a, const exec::Memory& b) {
  const std::less before;
  return before(a.bytes.data(), b.bytes.data() + b.bytes.size()) &&
         before(b.bytes.data(), a.bytes.data() + a.bytes.size());
}

bool may_be_read(const exec::Memory& memory, const exec::Bindings& bindings) {
  for (const auto& [number, texture] : bindings.textures)
    if (overlap(memory, texture.memory)) return true;
  for (const auto& [resource, space] : bindings.spaces)
    for (const exec::Space::Part& part : space.parts)
      if (overlap(memory, part.memory)) return true;
  return false;
}

}  // namespace

Subject::Subject(const exec::Kernel& kernel, const exec::Executor& whole, const config::Config& chip,
                 const exec::RunControl& run_control, Storage& spare_storage)
    : config(chip),
      control(run_control),
      groups(whole.group_count()),
      wavefronts_per_group(whole.demand().wavefronts),
      groups_per_simd(timing::occupancy(whole.demand(), chip).groups),
      kernel_(kernel),
      bindings_(exec::Inspection(whole).bindings()),
      trial_bindings_(bindings_) {
  for (const isa::CfInstruction& cf : kernel.decoded().code.cf) instructions_.push_back(one_execution(cf));

  std::vector<exec::Memory> writable = exec::Inspection(whole).writable_memory();
  // Exports to an output without bytes are timed and dropped, so there is nothing to undo.
  for (auto& [number, output] : trial_bindings_.outputs) {
    if (output.memory.remote || may_be_read(output.memory, bindings_)) continue;
    std::erase_if(writable, [&memory = output.memory](const exec::Memory& other) {
      return other.bytes.data() == memory.bytes.data();
    });
    output.memory.bytes = {};
  }
  memory_ = std::make_unique<Snapshot>(writable, spare_storage);
}

exec::RunControl Subject::trial_control() const {
  exec::RunControl trial{.max_cycles = control.max_cycles, .threads = 1};
  if (control.progress) trial.progress = [this](double /*share*/) { control.progress(0); };
  return trial;
}

bool Subject::groups_communicate() const {
  const exec::DecodedKernel& decoded = kernel_.decoded();
  const auto learns_from_an_atomic = [](const isa::CfInstruction& cf) {
    const bool only_reads = cf.out.rat_op == isa::RatOp::NOP_RTN;
    return info(cf.op).format == isa::CfFormat::rat && isa::returns_value(cf.out.rat_op) && !only_reads;
  };
  return decoded.needs.gds || decoded.shared_gprs > 0 || std::ranges::any_of(decoded.code.cf, learns_from_an_atomic);
}

Amount Subject::amount(const events::Work& work) const {
  Amount sum;
  for (size_t address = 0; address < instructions_.size(); ++address)
    sum += instructions_[address] * static_cast<double>(work.by_address[address].executions);
  return sum;
}

Trial::Trial(const Subject& subject, exec::Excerpt& excerpt)
    : Executor(subject.kernel_, subject.trial_bindings_, subject.config, {.excerpt = &excerpt}),
      memory_(subject.memory()) {
  excerpt.before_write = std::bind_front(&Snapshot::keep, &memory_);
}

exec::Excerpt consecutive_groups(uint64_t first, uint64_t count) {
  exec::Excerpt excerpt;
  for (uint64_t group = first; group < first + count; ++group) excerpt.groups.push_back({.group = group});
  return excerpt;
}

}  // namespace vliw5::sampling
