// Evergreen's LDS and GDS, which have the same operations (EG 10.2, LDS_OP). Outside the allocation a write is
// dropped and a read gives 0.
#include <algorithm>

#include "sim/exec/alu/state_ops.hpp"
#include "sim/exec/memory/atomics.hpp"
#include "sim/exec/memory/space.hpp"
#include "sim/exec/memory/transfers.hpp"

namespace vliw5::exec {
namespace {

// Up to two requests for each lane. The second one's address is a source, or the first plus a distance.
struct Shape {
  struct Request {
    Touch touch = Touch::read;
    int data = 0;  // The source that it writes.
  };
  std::array<Request, 2> requests{};
  int count = 1;
  uint32_t bytes = 4;
  uint32_t distance_dwords = 0;  // For each unit of the instruction's offset; 0 takes the address from source 1.
  Atomic atomic = Atomic::exchange;
  bool sign_extends = false;
};

constexpr int write_number = 13, read_number = 50, read_two_number = 52;

constexpr Shape shape_of(int number) {
  constexpr Shape::Request read{}, write{Touch::write, 1}, write_second{Touch::write, 2};
  constexpr Shape::Request update{Touch::atomic, 1}, update_second{Touch::atomic, 2};
  switch (number) {
    case write_number: return {{write}};
    case 14: return {{write, write_second}, 2, 4, 1};
    case 15: return {{write, write_second}, 2, 4, 64};
    case 18: return {{write}, 1, 1};
    case 19: return {{write}, 1, 2};
    case 16:
    case 48: return {.requests = {update}, .atomic = Atomic::compare_int};
    case 17:
    case 49: return {.requests = {update}, .atomic = Atomic::compare_float};
    case 45: return {{update}};
    case 46: return {{update, update_second}, 2, 4, 1};
    case 47: return {{update, update_second}, 2, 4, 64};
    case read_number: return {{read}};
    case 51: return {{read, read}, 2, 4, 1};
    case read_two_number: return {{read, read}, 2};
    case 53: return {{read, write_second}, 2};
    case 54:
    case 55: return {.bytes = 1, .sign_extends = number == 54};
    case 56:
    case 57: return {.bytes = 2, .sign_extends = number == 56};
    default: return {.requests = {update}, .atomic = static_cast<Atomic>(number % 32)};
  }
}

constexpr auto shapes = [] {
  std::array<Shape, 64> all{};
  for (size_t number = 0; number < all.size(); ++number) all[number] = shape_of(static_cast<int>(number));
  return all;
}();

struct Operation {
  const Shape& shape;
  std::array<const Lanes*, 3> sources;
  uint32_t offset;
  std::array<Lanes*, 2> results;  // Null if unwanted.
};

// Where its requests went.
struct Places {
  std::array<Lanes, 2> offsets;  // Aligned, and valid in every lane.
  std::array<LaneMask, 2> inside;
};

[[gnu::noinline]] LaneMask lanes_inside(Context& context, Lanes& offsets, uint32_t bytes, size_t size, LaneMask lanes) {
  if (!lanes || size_t{context.tools.confine(offsets, lanes).most} + bytes <= size) return lanes;
  LaneMask inside = 0;
  for_each_lane(lanes, [&](int lane) { inside |= size_t{offsets[lane]} + bytes <= size ? lane_bit(lane) : 0; });
  context.count_out_of_range(lanes & ~inside);
  inside ? static_cast<void>(context.tools.confine(offsets, inside)) : offsets.fill(0);
  return inside;
}

LaneMask locate(Context& context, Lanes& offsets, const Lanes& addresses, uint32_t distance, uint32_t bytes,
                size_t size, LaneMask lanes) {
  const auto last = static_cast<uint32_t>(size - bytes);
  const bool all_inside = context.tools.offset_within(offsets, addresses, distance, ~(bytes - 1), last);
  if (all_inside && size >= bytes && lanes == all_lanes) return lanes;
  return lanes_inside(context, offsets, bytes, size, lanes);
}

Places serve(Context& context, std::span<std::byte> memory, LaneMask lanes, const Operation& op) {
  const Shape& shape = op.shape;
  Places places;
#pragma GCC unroll 2
  for (int i = 0; i < shape.count; ++i) {
    const Lanes& addresses = *op.sources[shape.distance_dwords ? 0 : i];
    const uint32_t distance = 4 * i * shape.distance_dwords * op.offset;
    places.inside[i] = locate(context, places.offsets[i], addresses, distance, shape.bytes, memory.size(), lanes);
  }
#pragma GCC unroll 2
  for (int i = 0; i < shape.count; ++i) {
    const auto [touch, data] = shape.requests[i];
    const Lanes& offsets = places.offsets[i];
    const LaneMask inside = places.inside[i];
    Lanes unwanted;
    Lanes* const result = op.results[i] ? op.results[i] : &unwanted;
    if (touch == Touch::atomic)
      apply_atomic(shape.atomic, memory.data(), offsets, inside, *op.sources[data], *op.sources[2], *result);
    else if (touch == Touch::write && shape.bytes == 4)
      context.tools.scatter(memory.data(), offsets, ConstChannels{op.sources[data]}.data(), inside);
    else if (touch == Touch::write)
      scatter_narrow(memory.data(), offsets, *op.sources[data], inside, shape.bytes);
    else if (inside && shape.bytes == 4)
      context.tools.gather_dwords(*result, memory.data(), offsets);
    else if (inside)
      gather_bytes(context.tools, {result}, memory.data(), offsets, shape.bytes);
    if (shape.sign_extends) decode({shape.bytes == 1 ? ChannelFormat::sint8 : ChannelFormat::sint16, 1}, {result});
    if (inside != lanes) context.tools.blend(*result, Lanes{}, ~inside);
  }
  return places;
}

std::span<std::byte> lds_of(const Wavefront& wavefront) {
  return std::as_writable_bytes(std::span(wavefront.group->lds)).first(wavefront.lds_bytes);
}

Use use_of(const Operation& op, int request) {
  const Touch touch = op.shape.requests[request].touch;
  if (touch == Touch::read) return Use::read;
  const bool only_adds = touch == Touch::atomic && adds(op.shape.atomic) && op.results[request] == nullptr;
  return only_adds ? Use::add : Use::write;
}

// Whatever follows the requests: the guard of host threads, a trial run, or the checker.
[[gnu::noinline]] void announce(const Frame& frame, Operation op, const Places& places, uint32_t line) {
  const Context& context = *frame.context;
  for (int i = 0; i < op.shape.count; ++i) {
    const Touch touch = op.shape.requests[i].touch;
    const Lanes& offsets = places.offsets[i];
    if (context.guard && places.inside[i]) context.guard->touch_lds(use_of(op, i), offsets, op.shape.bytes);
    if (context.after_lds_request) context.after_lds_request(*frame.wavefront, touch, offsets, places.inside[i]);
    if (context.launch.checker)
      context.launch.checker->touch_lds(*frame.wavefront, touch, offsets, op.shape.bytes, places.inside[i], line);
  }
}

void use_lds(const MicroOp& micro_op, Frame& frame, const Site& site, const Operation& op) {
  Context& context = *frame.context;
  const Places places = serve(context, lds_of(*frame.wavefront), guarded_lanes(micro_op, frame), op);

  const bool atomic = op.shape.requests[0].touch == Touch::atomic;
  const auto offsets = std::span(places.offsets).first(op.shape.count);
  const auto cycles = static_cast<uint16_t>(context.bank_conflicts.cycles(offsets, places.inside[0], atomic));
  context.lds_uses.push_back({site.pass + frame.extra_passes, cycles, atomic, op.results[0] != nullptr});
  ++context.work.lds_ops;
  const bool may_race = context.guard && frame.wavefront->group->members.size() > 1;
  if (may_race || context.after_lds_request || context.launch.checker)
    announce(frame, op, places, site.instruction.line);
}

constexpr int any_number = -1;

template <int Number>
[[gnu::flatten]] void lds_operation(const MicroOp& micro_op, Frame& frame) {
  const LaunchState& launch = frame.context->launch;
  const Site& site = launch.lowered->sites[micro_op.immediate];
  const int number = Number != any_number ? Number : info(site.instruction.op).number(launch.config.isa.generation);
  const auto in = [&](int i) { return &frame[micro_op.in[micro_op.in[i].exists() ? i : 0]]; };
  const auto out = [&](int i) { return micro_op.out[i].exists() ? &frame[micro_op.out[i]] : nullptr; };
  use_lds(micro_op, frame, site,
          {shapes[number], {in(0), in(1), in(2)}, site.instruction.lds_offset, {out(0), out(1)}});
}

}  // namespace

// The plain reads and writes are compiled apart, each for its own shape.
Behaviour lds_behaviour(int number) {
  switch (number) {
    case write_number: return lds_operation<write_number>;
    case read_number: return lds_operation<read_number>;
    case read_two_number: return lds_operation<read_two_number>;
    default: return lds_operation<any_number>;
  }
}

// The literal holds a dword offset, a stride for each thread, and whether threads count from the group's first.
void lds_direct_read(const MicroOp& micro_op, Frame& frame) {
  const Site& site = frame.context->launch.lowered->sites[micro_op.immediate];
  const uint32_t literal = site.literal;
  const uint32_t lanes = frame.context->launch.config.simd.lanes;
  const uint32_t first_thread = literal >> 22 & 1 ? frame.wavefront->index_in_group * lanes : 0;
  Lanes addresses;
  for (uint32_t lane = 0; lane < lane_count; ++lane)
    addresses[lane] = 4 * ((literal & 0x1FFF) + (literal >> 13 & 0x7F) * (first_thread + lane));
  use_lds(micro_op, frame, site,
          {shapes[read_number], {&addresses, &addresses, &addresses}, 0, {&frame[micro_op.out[0]]}});
}

void set_lds_size(const MicroOp& op, Frame& frame) {
  frame.wavefront->lds_bytes =
      std::min(frame[op.in[0]][std::countr_zero(frame.active)], frame.context->launch.demand.lds_bytes);
}

void gds_operation(const Transfer& transfer, const isa::FetchInstruction& fetch) {
  Context& context = transfer.context;
  const int number = info(fetch.op).number(context.launch.config.isa.generation);
  const Shape& shape = shapes[number];
  const bool returns = number >= 32;
  const auto source = [&](int i) { return &transfer.read(fetch.src_gpr, fetch.src_rel, fetch.src_sel[i]); };
  // Append counter N is dword N.
  Lanes addresses;
  const uint32_t counter = fetch.resource + transfer.wavefront.cf_index[fetch.resource_index_mode % 3];
  context.tools.offset(addresses, *source(0), fetch.alloc_consume && returns ? 4 * counter : 0, ~0U);

  const LaneMask asking = transfer.lanes & transfer.wavefront.valid;
  const LaneMask lanes = fetch.broadcast ? asking & -asking : asking;
  const bool compares = shape.atomic >= Atomic::compare_int || shape.atomic == Atomic::mskor;
  std::array<Lanes, isa::channels> results{};
  const Operation op{shape,
                     {&addresses, source(1), source(shape.count > 1 || compares ? 2 : 1)},
                     fetch.second_gpr,
                     {&results[0], &results[1]}};
  const Places places = serve(context, std::as_writable_bytes(context.launch.resources.gds()), lanes, op);
  context.add_access(AccessKind::gds, places.inside[0], shape.bytes * shape.count).x = places.offsets[0];
  ++context.work.gds_ops;
  if (!returns) return;

  const Transfer returning{context, transfer.wavefront, fetch.broadcast ? all_lanes : transfer.lanes, fetch.line};
  const Destination destination(returning, fetch.dst_gpr, fetch.dst_rel, fetch.dst_sel);
  for (int i = 0; i < isa::channels; ++i) {
    if (fetch.broadcast && lanes) results[i].fill(uint32_t{results[i][std::countr_zero(lanes)]});
    *destination.components()[i] = results[i];
  }
  destination.commit();
}

}  // namespace vliw5::exec
