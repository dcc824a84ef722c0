#include "sim/exec/launch_state.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "isa/operands.hpp"
#include "sim/exec/demand.hpp"
#include "support/errors.hpp"

namespace vliw5::exec {
namespace {

using isa::CfFormat;
using isa::CfOp;

Demand launch_demand(const DecodedKernel& kernel, const Bindings& bindings, const config::Config& config,
                     int wavefronts) {
  Demand demand = demand_of(kernel, config, wavefronts, bindings.lds_bytes);
  const int most =
      kernel.program.metadata.gprs ? kernel.needs.gprs : isa::addressable_gprs - config.isa.clause_temporaries;
  for (const auto* columns : {&bindings.registers_in, &bindings.registers_out})
    for (const RegisterColumn& column : *columns) {
      if (column.gpr >= most)
        throw InputError(
            {kernel.program.source_name},
            fmt::format("R{} cannot be loaded or saved: the program's registers end at R{}", column.gpr, most - 1));
      demand.gprs = std::max(demand.gprs, column.gpr + 1);
    }
  return demand;
}

std::shared_ptr<const Lowered> lowered_for(const DecodedKernel& kernel, const config::Config& config,
                                           LoweringOptions options) {
  if (options == kernel.lowered->options) return kernel.lowered;
  return std::make_shared<Lowered>(lower(kernel.code, kernel.program.metadata, config, options));
}

// The last constant of a buffer may be short: its other channels read 0.
uint32_t constant_bits(const Constant& constant, const Resources& resources, const std::string& source_name) {
  uint32_t bits = constant.value;
  if (constant.buffer != Constant::literal) {
    const auto bytes = resources.constants(constant.buffer).bytes;
    const size_t offset = size_t{4} * constant.value;
    if (offset / 16 * 16 >= bytes.size()) {
      const std::string name = constant.buffer == Constant::constant_file ? "c" : fmt::format("cb{}", constant.buffer);
      throw InputError({source_name, static_cast<int>(constant.line)},
                       fmt::format("the kernel reads {}[{}], but {} has only {} bytes, at 16 for each constant", name,
                                   offset / 16, name, bytes.size()));
    }
    bits = 0;
    if (offset < bytes.size()) std::memcpy(&bits, &bytes[offset], std::min<size_t>(4, bytes.size() - offset));
  }
  return (constant.abs ? bits & ~sign_bit : bits) ^ (constant.neg ? sign_bit : 0);
}

Unit unit_of(CfOp op) {
  switch (info(op).format) {
    case CfFormat::alu_clause: return Unit::alu;
    case CfFormat::fetch_clause:
      return op == CfOp::GDS ? Unit::gds : op == CfOp::VTX || op == CfOp::VTX_ACK ? Unit::vertex : Unit::texture;
    case CfFormat::swizzled_export:
    case CfFormat::memory:
    case CfFormat::rat: return Unit::memory;
    default: return op == CfOp::WAIT_ACK ? Unit::wait_ack : Unit::control;
  }
}

std::vector<uint32_t> locked_lines(const isa::Code& code, size_t address, const Resources& resources) {
  constexpr uint32_t line_bytes = 16 * isa::kcache_line_constants;
  std::vector<uint32_t> lines;
  for (const isa::KcacheWindow& window : isa::kcache_windows(code, address))
    for (uint32_t line = 0; line < std::min(static_cast<uint32_t>(window.mode), 2U); ++line)
      lines.push_back(resources.constants(window.buffer).address + (window.line + line) * line_bytes);
  return lines;
}

}  // namespace

LaunchState::LaunchState(const Kernel& the_kernel, const Bindings& bindings, const config::Config& the_config,
                         Options the_options)
    : owner(the_kernel),
      kernel(owner.decoded()),
      config(the_config),
      options(std::move(the_options)),
      resources(kernel, bindings, config),
      layout(kernel.program.metadata.stage, bindings.geometry, config),
      demand(launch_demand(kernel, bindings, config, layout.wavefronts_per_group())),
      lowered(lowered_for(kernel, config, {demand.gprs, options.before_bundle != nullptr, options.check})),
      constants(lowered->constants.size()),
      shared_gprs(config.simd.count, std::vector<Lanes>(static_cast<size_t>(demand.shared_gprs) * isa::channels)),
      constant_lines(kernel.code.cf.size()),
      checker(options.check ? std::make_unique<Checker>(*this) : nullptr),
      groups(config.simd.count) {
  for (size_t i = 0; i < constants.size(); ++i)
    constants[i].fill(constant_bits(lowered->constants[i], resources, kernel.program.source_name));

  for (uint32_t address = 0; address < kernel.code.cf.size(); ++address) {
    const isa::CfInstruction& cf = kernel.code.cf[address];
    if (!cf.bundles.empty()) constant_lines[address] = locked_lines(kernel.code, address, resources);
    next.push_back(
        {unit_of(cf.op), address, cf.barrier, cf.op == CfOp::WAIT_ACK ? cf.target : 0, constant_lines[address]});
  }
  next.push_back({.cf_address = static_cast<uint32_t>(kernel.code.cf.size())});
}

std::string LaunchState::describe(const Wavefront& wavefront, uint32_t line) const {
  return layout.describe(wavefront) + " at " + kernel.place(wavefront.next.cf_address, line);
}

void LaunchState::fault(const Wavefront& wavefront, const std::string& cause, uint32_t line) const {
  throw ProgramFault(describe(wavefront, line) + ": " + cause);
}

}  // namespace vliw5::exec
