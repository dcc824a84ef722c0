// Reads a program once, for what it needs of a launch and for what cannot run.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "isa/operands.hpp"
#include "sim/exec/control_flow.hpp"
#include "sim/exec/coverage.hpp"
#include "sim/exec/decoded.hpp"
#include "sim/exec/memory/element.hpp"
#include "sim/exec/refused_fields.hpp"
#include "sim/exec/resources.hpp"
#include "support/errors.hpp"

namespace vliw5::exec {
namespace {

using isa::CfFormat;
using isa::CfOp;
using isa::FetchFormat;
using isa::FetchOp;
namespace sel = isa::sel;

bool selects_register(const isa::Swizzle& swizzle, int count = isa::channels) {
  return std::any_of(swizzle.begin(), swizzle.begin() + count, [](uint8_t select) { return select < isa::channels; });
}

bool writes_register(const isa::Swizzle& swizzle) {
  return std::ranges::count(swizzle, isa::select_none) < isa::channels;
}

// The texture ops that look at the image, and not only at their source register.
bool needs_image(FetchOp op) {
  using enum FetchOp;
  constexpr std::array others = {GET_GRADIENTS_H, GET_GRADIENTS_V,     SET_GRADIENTS_H,  SET_GRADIENTS_V,
                                 KEEP_GRADIENTS,  SET_TEXTURE_OFFSETS, SET_CUBEMAP_INDEX};
  return std::ranges::count(others, op) == 0;
}

class Survey {
 public:
  Survey(DecodedKernel& kernel, const config::Config& config)
      : kernel_(kernel), metadata_(kernel.program.metadata), needs_(kernel.needs), config_(config) {}

  void run() {
    needs_.gprs = std::max(metadata_.gprs.value_or(1), 1);
    kernel_.scratch_vectors = metadata_.scratch_vectors;
    kernel_.shared_gprs = metadata_.shared_gprs;
    needs_.typed_uavs = metadata_.typed_uavs;
    for (address_ = 0; address_ < kernel_.code.cf.size(); ++address_) visit(kernel_.code.cf[address_]);
    needs_.stack_entries = metadata_.stack_entries.value_or(estimate_stack_entries(kernel_.code));
    report();
  }

 private:
  void refuse(const std::string& cause) {
    auto& [count, place] = refusals_[cause];
    if (count++ == 0) place = kernel_.place(address_, line_);
  }

  void refuse_any(std::string_view cause) {
    if (!cause.empty()) refuse(std::string(cause));
  }

  void report() const {
    const std::string& name = kernel_.program.source_name;
    if (metadata_.stage == isa::Stage::vertex)
      throw InputError({name}, "a vertex or geometry program assembles and disassembles, but does not run");
    if (refusals_.empty()) return;
    std::string message = "this program cannot run:";
    for (const auto& [cause, first] : refusals_)
      message += fmt::format("\n  {}: {}{}", first.second, cause,
                             first.first > 1 ? fmt::format(" ({} times)", first.first) : "");
    throw InputError({name}, message);
  }

  void unsupported(std::string_view name) { refuse(fmt::format("{} is not simulated", name)); }

  // A register that the thread must own.
  void use(int gpr) {
    if (gpr < needs_.gprs) return;
    if (is_temporary(gpr))
      refuse(fmt::format("R{} is a clause temporary, which only plain ALU operands can be", gpr));
    else if (metadata_.gprs)
      refuse(fmt::format("R{} is past the {} registers that the program declares", gpr, *metadata_.gprs));
    else
      needs_.gprs = gpr + 1;
  }

  bool is_temporary(int gpr) const { return gpr >= isa::addressable_gprs - config_.isa.clause_temporaries; }
  void use_shared(int gpr) { kernel_.shared_gprs = std::max(kernel_.shared_gprs, gpr + 1); }
  void use(int gpr, uint8_t relative) { relative == 2 ? use_shared(gpr) : use(gpr); }

  void read_space(isa::Resource resource) {
    using Kind = isa::Resource::Kind;
    const bool own = resource.kind == Kind::code || resource.kind == Kind::return_buffer ||
                     (resource.kind == Kind::constant_buffer && metadata_.constant_data.contains(resource.number));
    if (resource.kind == Kind::texture)
      needs_.textures.insert(resource.number);
    else if (!own)
      needs_.spaces_read.insert(resource);
  }

  void use_scratch(int array_base, int array_size, int burst_count) {
    if (metadata_.scratch_vectors == 0)
      kernel_.scratch_vectors = std::max(kernel_.scratch_vectors, array_base + array_size + burst_count + 1);
  }

  void visit(const isa::CfInstruction& cf) {
    line_ = cf.line;
    if (!can_run(cf.op)) return unsupported(info(cf.op).name);
    refuse_any(refused_field(cf, kernel_.program));
    const CfFormat format = info(cf.op).format;
    if ((cf.op == CfOp::LOOP_START || cf.op == CfOp::LOOP_START_NO_AL) &&
        !metadata_.loop_constants.contains(cf.cf_const))
      needs_.loop_constants.insert(cf.cf_const);
    if (format == CfFormat::swizzled_export || format == CfFormat::memory || format == CfFormat::rat) visit_export(cf);

    const auto windows = isa::kcache_windows(kernel_.code, address_);
    for (const isa::Bundle& bundle : cf.bundles)
      for (const auto& slot : bundle.slots)
        if (slot) visit(*slot, windows);
    size_t accesses = cf.out.burst_count + 1;
    for (const isa::FetchInstruction& fetch : cf.fetches) {
      visit(fetch);
      accesses += fetch.burst_count + 1;
    }
    kernel_.most_accesses = std::max(kernel_.most_accesses, accesses);
  }

  void visit_export(const isa::CfInstruction& cf) {
    const isa::Export& out = cf.out;
    const CfFormat format = info(cf.op).format;
    if (format == CfFormat::swizzled_export) {
      if (out.type != 0) return unsupported("an export of a position or a parameter");
      if (out.array_base + out.burst_count >= pixel_targets && out.array_base != isa::depth_target)
        return refuse(fmt::format("the pixel outputs end at PIX{}", pixel_targets - 1));
      if (selects_register(out.sel)) use(out.gpr + out.burst_count);
      for (int target = out.array_base; target <= out.array_base + out.burst_count && target < pixel_targets; ++target)
        if (writes_register(out.sel)) needs_.outputs.insert(target);
      return;
    }
    if (format == CfFormat::rat && out.rat_op == isa::RatOp::NOP) return;
    use(out.gpr + out.burst_count);
    if (out.type & 1) use(out.index_gpr);
    const bool reads = config_.features().cf_memory_reads ? out.type >= 2 : out.rat_op == isa::RatOp::NOP_RTN;
    auto& spaces = reads ? needs_.spaces_read : needs_.spaces_written;
    if (cf.op == CfOp::MEM_SCRATCH)
      use_scratch(out.array_base, out.type & 1 ? out.array_size : 0, out.burst_count);
    else
      spaces.insert(format == CfFormat::rat ? isa::Resource::uav(out.rat_id) : metadata_.global_space);
    if (out.rat_op == isa::RatOp::STORE_TYPED) needs_.typed_uavs.insert(out.rat_id);
  }

  void visit(const isa::AluInstruction& instruction, const std::array<isa::KcacheWindow, 4>& windows) {
    line_ = instruction.line;
    const isa::AluOpInfo& op = info(instruction.op);
    std::optional<bool>& runs = alu_runs_[static_cast<size_t>(instruction.op)];
    if (!runs) runs = can_run(instruction.op, config_);
    if (!*runs) return unsupported(op.name);
    refuse_any(refused_field(instruction));
    if (instruction.op == isa::AluOp::SET_MODE) return;  // Its selects are not operands.
    kernel_.uses_lds |= op.has(isa::flag::lds);

    const bool shared = instruction.index_mode >= isa::IndexMode::shared;
    if (instruction.write && instruction.dst_rel) shared ? use_shared(instruction.dst_gpr) : use(instruction.dst_gpr);
    for (const isa::Source& source : std::span(instruction.src).first(op.sources)) {
      if (source.sel < isa::addressable_gprs) {
        if (source.rel && shared)
          use_shared(source.sel);
        else if (source.rel || !is_temporary(source.sel))
          use(source.sel);
      } else if (const auto entry = isa::kcache_entry(source.sel, config_.isa.generation)) {
        use_constant_buffer(windows[entry->window].buffer);
      } else if (isa::is_constant_file(source.sel, config_.isa.generation)) {
        read_space(isa::Resource::Kind::constant_file);
      } else if (source.sel > sel::ps || (source.sel > sel::loop_index && source.sel < sel::one_double_low)) {
        unsupported("a source of interpolation state");
      }
    }
  }

  void use_constant_buffer(int buffer) {
    if (!(constant_buffers_ >> buffer & 1)) read_space(isa::Resource::constant_buffer(buffer));
    constant_buffers_ |= 1U << buffer;
  }

  void visit(const isa::FetchInstruction& fetch) {
    line_ = fetch.line;
    const isa::FetchOpInfo& op = info(fetch.op);
    if (!can_run(fetch.op)) return unsupported(op.name);
    refuse_any(refused_field(fetch, kernel_.program));
    const bool returns =
        op.format == FetchFormat::gds ? op.number(config_.isa.generation) >= 32 : op.format != FetchFormat::lds_write;
    if (returns && writes_register(fetch.dst_sel)) use(fetch.dst_gpr + fetch.burst_count, fetch.dst_rel);
    if (op.format == FetchFormat::memory ? fetch.indexed : selects_register(fetch.src_sel))
      use(fetch.src_gpr + (op.format == FetchFormat::lds_write ? fetch.burst_count : 0), fetch.src_rel);

    if (op.format == FetchFormat::texture && needs_image(fetch.op)) needs_.textures.insert(fetch.resource);
    if (fetch.op == FetchOp::GET_GRADIENTS_H || fetch.op == FetchOp::GET_GRADIENTS_V ||
        fetch.op == FetchOp::GET_COMP_TEX_LOD) {
      kernel_.needs_whole_quads = true;
      if (config_.pixel.order == config::PixelOrder::rows)
        refuse("gradients need 2 x 2 quads, which pixel.order=rows lacks");
    }
    if (op.format == FetchFormat::vertex) read_space(fetch_buffer(metadata_, fetch, fetch.resource).source);
    if (fetch.op == FetchOp::MEM_RD_SCATTER) read_space(metadata_.global_space);
    if (fetch.op == FetchOp::MEM_RD_SCRATCH)
      use_scratch(fetch.array_base, fetch.indexed ? fetch.array_size : 0, fetch.burst_count);
    if (states_format(fetch) && !stated_element(fetch))
      unsupported(fmt::format("the packed data format {}", fetch.data_format));
    if (op.format == FetchFormat::gds) needs_.gds = true;
    kernel_.uses_lds |= op.format == FetchFormat::lds_write || op.format == FetchFormat::lds_read;
    if (op.format == FetchFormat::lds_write)
      kernel_.lds_stride = std::max<uint32_t>(kernel_.lds_stride, fetch.lds_stride);
  }

  DecodedKernel& kernel_;
  const isa::Metadata& metadata_;
  Needs& needs_;
  const config::Config& config_;
  uint32_t address_ = 0, line_ = 0, constant_buffers_ = 0;
  std::array<std::optional<bool>, isa::alu_op_count> alu_runs_;
  std::map<std::string, std::pair<int, std::string>> refusals_;  // By cause: how often, and where first.
};

}  // namespace

void survey(DecodedKernel& kernel, const config::Config& config) { Survey(kernel, config).run(); }

isa::FetchBuffer fetch_buffer(const isa::Metadata& metadata, const isa::FetchInstruction& fetch, int number) {
  if (const auto found = metadata.fetch_buffers.find(number); found != metadata.fetch_buffers.end())
    return found->second;
  // An array of the elements that the fetch reads.
  const uint32_t mega_dwords = fetch.mega_fetch ? std::clamp((fetch.mega_fetch_count + 1) / 4, 1, 4) : 4;
  const auto element = stated_element(fetch);
  return {{isa::Resource::Kind::fetch_buffer, number},
          element ? element->bytes() : 4 * mega_dwords,
          static_cast<uint8_t>(mega_dwords)};
}

}  // namespace vliw5::exec
