#include "sim/exec/independence.hpp"

#include <algorithm>
#include <functional>
#include <set>

namespace vliw5::exec {
namespace {

bool overlap(const Memory& a, const Memory& b) {
  const std::less before;
  return before(a.bytes.data(), b.bytes.data() + b.bytes.size()) &&
         before(b.bytes.data(), a.bytes.data() + a.bytes.size());
}

// One array may be bound under several names.
class Written {
 public:
  explicit Written(const LaunchState& launch) : all_(writable_memory(launch)) {}

  bool overlaps(const Memory& memory) const { return std::ranges::any_of(all_, std::bind_front(overlap, memory)); }

  bool overlaps(const Space& space) const {
    return std::ranges::any_of(space.parts, [&](const Space::Part& part) { return overlaps(part.memory); });
  }

 private:
  std::vector<Memory> all_;
};

bool reads_fixed_memory(LaunchState& launch, const Written& written, uint32_t clause,
                        const isa::FetchInstruction& fetch) {
  constexpr uint8_t shared_register = 2;
  if (fetch.src_rel == shared_register || fetch.dst_rel == shared_register || fetch.resource_index_mode != 0)
    return false;
  if (info(fetch.op).format == isa::FetchFormat::texture) {
    const Image* image = launch.resources.texture(fetch.resource);
    return image && !written.overlaps(image->memory);
  }
  if (info(fetch.op).format != isa::FetchFormat::vertex) return false;
  const isa::Resource source = fetch_buffer(launch.kernel.program.metadata, fetch, fetch.resource).source;
  if (source.kind == isa::Resource::Kind::return_buffer) return false;
  const Space* space = launch.resources.fetch_buffer(clause, fetch, fetch.resource).space;
  return space && !written.overlaps(*space);
}

// An allow-list. The contents of a clause are judged apart.
bool is_private(isa::CfOp op) {
  using enum isa::CfOp;
  const isa::CfOpInfo& row = info(op);
  const bool starts_clause = row.format == isa::CfFormat::alu_clause || row.format == isa::CfFormat::fetch_clause;
  return starts_clause || row.has(isa::flag::jumps) || op == NOP || op == RETURN || op == KILL || op == WAIT_ACK;
}

// An allow-list too. It also has the launch look up each buffer, which threads could not do later.
bool is_guarded(LaunchState& launch, const Written& written, uint32_t clause, const isa::FetchInstruction& fetch) {
  using enum isa::FetchFormat;
  using Kind = isa::Resource::Kind;
  switch (info(fetch.op).format) {
    case texture: return reads_fixed_memory(launch, written, clause, fetch);
    case vertex: {
      const Kind source = fetch_buffer(launch.kernel.program.metadata, fetch, fetch.resource).source.kind;
      if (fetch.resource_index_mode != 0 || source == Kind::return_buffer || source == Kind::code) return false;
      return launch.resources.fetch_buffer(clause, fetch, fetch.resource).space != nullptr;
    }
    case memory: return fetch.op == isa::FetchOp::MEM_RD_SCATTER;
    case lds_read:
    case lds_write: return true;
    default: return false;
  }
}

// The other atomics are there because wavefronts share a word, in an order that matters.
bool stores_or_adds(isa::RatOp op) {
  using enum isa::RatOp;
  constexpr std::array ops = {NOP,   STORE_TYPED, STORE_RAW, STORE_RAW_FDENORM, STORE_DWORD, STORE_SHORT, STORE_BYTE,
                              MSKOR, ADD,         SUB};
  return std::ranges::count(ops, op) > 0;
}

bool is_guarded(const isa::CfInstruction& cf) {
  using enum isa::CfFormat;
  switch (info(cf.op).format) {
    case swizzled_export: return true;
    case memory: return cf.op != isa::CfOp::MEM_SCRATCH;
    case rat: return stores_or_adds(cf.out.rat_op);
    default: return is_private(cf.op) || cf.op == isa::CfOp::ALU_EXTENDED || cf.op == isa::CfOp::END;
  }
}

bool has_aliased_output(const Bindings& bindings) {
  return std::ranges::any_of(bindings.outputs, [&](const auto& entry) {
    const Image& output = entry.second;
    bool aliased = false;
    bindings.for_each_image([&](const Image& it) { aliased |= &it != &output && overlap(it.memory, output.memory); });
    for (const auto& [resource, space] : bindings.spaces)
      for (const Space::Part& part : space.parts) aliased |= overlap(part.memory, output.memory);
    return aliased;
  });
}

// These watch the order of steps, or save registers over what may be an input.
bool needs_steps_in_order(const LaunchState& launch) {
  return launch.options.check || launch.options.before_bundle || !launch.resources.bindings().registers_out.empty();
}

// The N of the iN whose texels the fetch reads, or -1.
int texture_read(const LaunchState& launch, const isa::FetchInstruction& fetch) {
  using enum isa::FetchOp;
  if (fetch.op == VFETCH) {
    const isa::Resource source = fetch_buffer(launch.kernel.program.metadata, fetch, fetch.resource).source;
    return source.kind == isa::Resource::Kind::texture ? source.number : -1;
  }
  const std::string_view name = info(fetch.op).name;
  const bool reads = fetch.op == LD || fetch.op == FETCH4 || name.starts_with("SAMPLE") || name.starts_with("GATHER");
  return reads ? fetch.resource : -1;
}

}  // namespace

std::vector<Memory> writable_memory(const LaunchState& launch) {
  const Bindings& bindings = launch.resources.bindings();
  const bool any_uav =
      std::ranges::any_of(launch.kernel.code.cf, [](const auto& cf) { return cf.out.rat_index_mode != 0; });
  const auto writes = [&](isa::Resource resource) {
    return launch.kernel.needs.spaces_written.contains(resource) || (any_uav && resource.is_uav()) ||
           resource.kind == isa::Resource::Kind::gds;
  };
  std::vector<Memory> all;
  for (const auto& [resource, space] : bindings.spaces)
    for (size_t i = 0; writes(resource) && i < space.parts.size(); ++i) all.push_back(space.parts[i].memory);
  for (const auto& [number, image] : bindings.outputs) all.push_back(image.memory);
  for (const auto& [number, image] : bindings.typed_uavs)
    if (writes(isa::Resource::uav(number))) all.push_back(image.memory);
  return all;
}

bool writes_its_constants(const LaunchState& launch) {
  const Written written(launch);
  return std::ranges::any_of(launch.resources.bindings().spaces, [&](const auto& entry) {
    return entry.first.holds_constants() && written.overlaps(entry.second);
  });
}

size_t count_written_textures(LaunchState& launch) {
  if (launch.kernel.needs.textures.empty()) return 0;
  const Written written(launch);
  std::set<int> found;
  for (uint32_t address = 0; address < launch.kernel.code.cf.size(); ++address)
    for (const isa::FetchInstruction& fetch : launch.kernel.code.cf[address].fetches) {
      const int number = texture_read(launch, fetch);
      const Image* image = number < 0 ? nullptr : launch.resources.texture(number);
      if (!image || !written.overlaps(image->memory) || !found.insert(number).second) continue;
      if (launch.checker) launch.checker->read_written_texture(address, fetch.line, number);
    }
  return found.size();
}

void mark_independent_steps(LaunchState& launch) {
  if (needs_steps_in_order(launch)) return;
  if (writes_its_constants(launch)) return;  // Any ALU clause may index them.
  const Written written(launch);

  for (uint32_t address = 0; address < launch.kernel.code.cf.size(); ++address) {
    const isa::CfInstruction& cf = launch.kernel.code.cf[address];
    launch.next[address].independent =
        is_private(cf.op) && !cf.end_of_program && !launch.lowered->clauses[address].looks_outside &&
        std::ranges::all_of(cf.fetches,
                            std::bind_front(reads_fixed_memory, std::ref(launch), std::cref(written), address));
  }
}

bool groups_may_run_ahead(LaunchState& launch) {
  const Bindings& bindings = launch.resources.bindings();
  if (needs_steps_in_order(launch) || !bindings.registers_in.empty() || launch.demand.shared_gprs > 0) return false;
  if (writes_its_constants(launch) || has_aliased_output(bindings)) return false;
  if (std::ranges::any_of(launch.lowered->clauses, &Clause::looks_outside_group)) return false;
  const Written written(launch);
  for (uint32_t address = 0; address < launch.kernel.code.cf.size(); ++address) {
    const isa::CfInstruction& cf = launch.kernel.code.cf[address];
    const auto guarded = [&](const isa::FetchInstruction& fetch) {
      return is_guarded(launch, written, address, fetch);
    };
    if (!is_guarded(cf) || !std::ranges::all_of(cf.fetches, guarded)) return false;
  }
  return true;
}

}  // namespace vliw5::exec
