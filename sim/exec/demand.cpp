#include "sim/exec/demand.hpp"

#include <algorithm>

#include "sim/exec/decoded.hpp"

namespace vliw5::exec {
namespace {

// A listing need not state its LDS.
uint32_t implied_lds_bytes(const DecodedKernel& kernel, const config::Config& config, int wavefronts) {
  if (!kernel.uses_lds || kernel.program.metadata.convention != isa::Convention::none) return 0;
  return kernel.lds_stride ? 4 * kernel.lds_stride * config.simd.lanes * wavefronts : config.lds.kib * 1024;
}

}  // namespace

Demand demand_of(const DecodedKernel& kernel, const config::Config& config, int wavefronts, uint32_t launch_lds_bytes) {
  const isa::Metadata& metadata = kernel.program.metadata;
  const uint32_t stated_lds_bytes = std::max(launch_lds_bytes, metadata.lds_bytes);
  return {.wavefronts = wavefronts,
          .gprs = kernel.needs.gprs,
          .shared_gprs = kernel.shared_gprs,
          .stack_entries = kernel.needs.stack_entries,
          .lds_bytes = stated_lds_bytes > 0 ? stated_lds_bytes : implied_lds_bytes(kernel, config, wavefronts),
          .compute = metadata.stage == isa::Stage::compute};
}

}  // namespace vliw5::exec
