// Reading and writing IL's registers.
#include "frontend_il/lower/context.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "compiler/expand/longs.hpp"
#include "isa/launch_constants.hpp"

namespace vliw5::il {
namespace {

using enum isa::AluOp;
using ir::literal;
using ir::real;

constexpr int default_launch_buffer = 15, first_fetch_buffer = 128;

Scalar saturate(ir::Builder& build, Scalar scalar) {
  return ir::value(build.add({.op = MOV, .clamp = true, .sources = {scalar}}, 1).results[0]);
}

Scalar flatten(ir::Builder& build, const Vector& id, const Vector& size) {
  return build.multiply_add(build.multiply_add(id[2], size[1], id[1]), size[0], id[0]);
}

void survey(Context& context, const Operand& operand) {
  for (const Operand& index : operand.index) survey(context, index);
  context.uses_global |= operand.kind == RegisterKind::global;
  if (operand.kind == RegisterKind::indexed) context.survey_array(operand);
}

void survey(Context& context, const std::vector<Instruction>& block) {
  using enum Opcode;
  for (const Instruction& instruction : block) {
    for (const Opcode store : {uav_raw_store, uav_struct_store, uav_store, uav_arena_store, uav_atomic})
      if (instruction.op == store) context.written_uavs.insert(instruction.id);
    context.uses_append_counters |= instruction.op == append_buf_alloc || instruction.op == append_buf_consume;
    for (const Operand& operand : instruction.results) survey(context, operand);
    for (const Operand& operand : instruction.sources) survey(context, operand);
    survey(context, instruction.body);
    survey(context, instruction.else_body);
  }
}

}  // namespace

Context::Context(const Module& source, const isa::Target& chip) : module(source), target(chip) {
  function.metadata = module.metadata;
  function.amd_shapes = module.amd_shapes;
  if (module.declared.graphics_option && module.stage != Stage::graphics)
    module.fail(*module.declared.graphics_option, "this is not an option that a pixel or compute launch can serve");
  module.for_each_routine([&](const std::vector<Instruction>& body) { survey(*this, body); });

  build.line = module.header.line;
  const std::vector<ir::Value>& inputs = build.add({.kind = ir::Kind::input}, 2 * isa::channels).results;
  for (size_t i = 0; i < inputs.size(); ++i)
    launch_registers_[i / isa::channels][i % isa::channels] = ir::value(inputs[i]);
  for (size_t axis = 0; axis < 2 && module.stage == Stage::pixel && module.declared.whole_positions; ++axis)
    launch_registers_[0][axis] = build(FLOOR, {launch_registers_[0][build.channel = axis]});
}

void Context::require(bool present, Place place, std::string_view what, std::string_view feature,
                      std::string_view chips) const {
  if (!present)
    module.fail(place, fmt::format("{} needs {}, which {} lacks; try {}", what, feature, target.name, chips));
}

void Context::fail_undeclared(Place place, std::string_view name, uint32_t id, std::string_view declaration) const {
  module.fail(place, fmt::format("{}{} has no {}", name, id, declaration));
}

void Context::require_stage(const Operand& operand, Stage stage) const {
  if (module.stage == stage) return;
  module.fail(operand.place, stage == Stage::pixel ? "only a pixel kernel (il_ps_2_0) has this register"
                                                   : "only a compute kernel (il_cs_2_0) has this register");
}

Scalar Context::new_variable() {
  variable_names.emplace_back();
  function.variables += isa::channels;
  return {.kind = Scalar::Kind::variable, .id = function.variables - isa::channels};
}

void Context::assign(Scalar variable, Scalar value) { assign(Vector{variable}, Vector{value}); }

void Context::assign(const Vector& to, const Vector& from) {
  ir::Instruction set{.kind = ir::Kind::set};
  set.results.reserve(from.size());
  set.sources.reserve(from.size());
  for (size_t c = 0; c < from.size(); ++c) {
    if (!from[c].exists()) continue;
    set.results.push_back(to[c].id);
    set.sources.push_back(from[c]);
  }
  build.add(std::move(set));
}

Vector Context::variables(RegisterKind kind, uint32_t number, uint32_t element) {
  const bool scoped = kind != RegisterKind::indexed && kind != RegisterKind::output;
  const uint64_t key = uint64_t{scoped ? scope : element} << 32 | static_cast<uint64_t>(kind) << 26 | number;
  const auto [entry, is_new] = first_variables_.try_emplace(key);
  if (is_new) {
    entry->second = new_variable().id;
    variable_names.back() = {kind, number, element};
  }
  const uint32_t first = entry->second;
  return each_channel([&](uint32_t c) { return Scalar{.kind = Scalar::Kind::variable, .id = first + c}; });
}

Scalar Context::index(const Operand& operand, uint32_t row) {
  const Scalar offset = literal(static_cast<uint32_t>(operand.offset) + row);
  if (operand.index.empty()) return offset;
  const Scalar base = read(operand.index[0], 'i')[0];
  return base.is_literal() ? literal(base.id + offset.id) : build(ADD_INT, {base, offset});
}

Vector Context::read_constant(const Operand& source, uint32_t row) {
  const uint32_t count = declared(module.declared.constant_buffers, source.number, source.place, "cb", "dcl_cb");
  const Scalar element = index(source, row);
  if (!element.is_literal()) {
    ir::Transfer fetch =
        buffer_fetch({.source = isa::Resource::constant_buffer(static_cast<int>(source.number))}, source.place);
    fetch.constant_buffer = static_cast<int>(source.number);
    fetch.constant_count = count;
    return build.fetch(fetch, ir::space::none, false, {element});
  }
  if (element.id >= ir::constants_per_buffer)
    module.fail(source.place, fmt::format("a constant's index is 0 to {}", ir::constants_per_buffer - 1));
  return each_channel([&](uint32_t c) { return ir::constant(source.number, element.id, c); });
}

ir::Transfer Context::buffer_fetch(const isa::FetchBuffer& buffer, Place place) {
  auto& buffers = function.metadata.fetch_buffers;
  auto found = std::find_if(buffers.begin(), buffers.end(), [&](const auto& entry) { return entry.second == buffer; });
  if (found == buffers.end()) found = buffers.emplace(first_fetch_buffer + buffers.size(), buffer).first;
  if (found->first > UINT8_MAX)
    module.fail(place, fmt::format("a kernel reads at most {} buffers", UINT8_MAX + 1 - first_fetch_buffer));
  constexpr uint8_t no_index_offset = 2;
  return {target.features().buffers_in_texture_clauses ? isa::CfOp::TEX : isa::CfOp::VTX,
          {.op = isa::FetchOp::VFETCH, .resource = static_cast<uint8_t>(found->first), .fetch_type = no_index_offset}};
}

Vector Context::launch_constant(uint32_t element) {
  std::optional<int>& buffer = function.metadata.launch_buffer;
  buffer = buffer.value_or(default_launch_buffer);
  return each_channel([&](uint32_t c) { return ir::constant(*buffer, element, c); });
}

Vector Context::read_id(RegisterKind kind) {
  using enum RegisterKind;
  const auto& group = module.declared.group;
  const Vector size = group ? each_channel([&](uint32_t c) { return ir::literal(c < 3 ? (*group)[c] : 1); })
                            : launch_constant(isa::launch_constant::group);
  const Vector local = each_channel(
      [&](uint32_t c) { return c == 3 || size[c].is_literal(1) ? ir::literal(0) : launch_registers_[0][c]; });
  const Vector of_group = each_channel([&](uint32_t c) { return c == 3 ? ir::literal(0) : launch_registers_[1][c]; });
  switch (kind) {
    case id_in_group: return local;
    case group_id: return of_group;
    case absolute_id:
      return each_channel([&](uint32_t c) { return build.multiply_add(of_group[c], size[c], local[c]); });
    case id_in_group_flat: return broadcast(flatten(build, local, size));
    case group_id_flat: return broadcast(flatten(build, of_group, launch_constant(isa::launch_constant::groups)));
    default:
      const Scalar threads = build(MULLO_INT, {build(MULLO_INT, {size[0], size[1]}), size[2]});
      return broadcast(build.multiply_add(read_id(group_id_flat)[0], threads, flatten(build, local, size)));
  }
}

Scalar Context::flat_id_in_group() { return read_id(RegisterKind::id_in_group_flat)[0]; }

Scalar Context::shared_channel(const Operand& operand, uint32_t channel) const {
  if (operand.number >= module.declared.shared_registers)
    module.fail(operand.place, fmt::format("sr{} needs dcl_shared_temp sr{}", operand.number, operand.number + 1));
  return {.kind = Scalar::Kind::shared, .id = operand.number * isa::channels + channel};
}

Vector Context::read_register(const Operand& source, uint32_t row) {
  using enum RegisterKind;
  const auto read_now = [&](Scalar from, uint16_t space) {
    return ir::value(build.add({.op = MOV, .space = space, .sources = {from}}, 1).results[0]);
  };
  switch (source.kind) {
    case temporary:
    case macro_in:
    case macro_out:
    case output: return variables(source.kind, source.number + row);
    case literal:
      if (row != 0) module.fail(source.place, "a matrix is in temporaries, an array or a constant buffer");
      return each_channel([&](uint32_t c) { return ir::literal(source.bits[c]); });
    case constant_buffer: return read_constant(source, row);
    case global: return build.load(ir::space::global, global_dword(source, row));
    case indexed: return read_array(source, row);
    case shared:
      return each_channel([&](uint32_t c) { return read_now(shared_channel(source, c), ir::space::shared); });
    case input:
      require_stage(source, Stage::pixel);
      if (!module.declared.inputs.contains(source.number))
        fail_undeclared(source.place, "v", source.number, "dcl_input");
      return {launch_registers_[0][0], launch_registers_[0][1], real(0), real(1)};
    case timer:
      require(target.features().state_sources, source.place, "Tmr", "Evergreen's clock", "hd5870");
      return {read_now(ir::special(isa::sel::time_lo), ir::space::all),
              read_now(ir::special(isa::sel::time_hi), ir::space::all), real(0), real(0)};
    default: require_stage(source, Stage::compute); return read_id(source.kind);
  }
}

Scalar Context::global_dword(const Operand& operand, uint32_t row) {
  require(target.global_buffer, operand.place, "g[]", "a global buffer", "hd3870, hd4870 or hd5870");
  return build(LSHL_INT, {index(operand, row), literal(2)});
}

Vector Context::apply_float_modifiers(const Operand& source, Vector vector) {
  for (Scalar& scalar : vector) {
    if (source.invert) scalar = build(ADD, {real(1), -scalar});
    if (source.bias) scalar = build(ADD, {scalar, real(-0.5F)});
    if (source.x2) scalar = build(MUL_IEEE, {scalar, real(2)});
    if (source.sign) scalar = sign_of(build, scalar);
  }
  for (size_t c = 0; c < source.divide_by; ++c) vector[c] = divide_floats(build, vector[c], vector[source.divide_by]);
  for (size_t c = 0; c < vector.size(); ++c) {
    vector[c] = vector[c].with_modifiers_of({.neg = (source.neg >> c & 1) != 0, .abs = source.abs});
    if (source.saturate) vector[c] = saturate(build, vector[c]);
  }
  return vector;
}

Vector Context::read(const Operand& source, char type, uint32_t row) {
  const Vector stored = read_register(source, row);
  Vector vector = each_channel([&](uint32_t c) {
    const Select select = source.select[c];
    return select <= Select::w ? stored[static_cast<size_t>(select)] : real(select == Select::one ? 1 : 0);
  });
  if (type == 'f' || type == 'b') return apply_float_modifiers(source, vector);
  if (source.invert || source.bias || source.x2 || source.sign || source.divide_by || source.saturate)
    module.fail(source.place, "this source is not a float, so it takes only _neg and _abs");
  if (type == 'd')
    return broadcast(Pair{vector[0], vector[1].with_modifiers_of({.neg = (source.neg & 2) != 0, .abs = source.abs})});
  if (type == 'l' && source.abs) module.fail(source.place, "a 64-bit integer takes only _neg");
  if (type == 'l') return source.neg & 3 ? broadcast(compiler::expand::Longs(build).negate(pair(vector))) : vector;
  for (size_t c = 0; c < vector.size(); ++c) {
    if (source.abs) vector[c] = build(MAX_INT, {vector[c], build.negate(vector[c])});
    if (source.neg >> c & 1) vector[c] = vector[c].is_literal() ? literal(0 - vector[c].id) : build.negate(vector[c]);
  }
  return vector;
}

Sources Context::read_sources(const Instruction& instruction) {
  first_of_instruction_ = function.code.size();
  Sources sources{};
  for (size_t i = 0; i < instruction.sources.size(); ++i)
    sources[i] = read(instruction.sources[i], instruction.spelling->source_types()[i]);
  return sources;
}

const ir::Instruction* Context::recent_definition(Scalar scalar) const {
  for (size_t i = first_of_instruction_; i < function.code.size() && scalar.is_value(); ++i)
    if (function.code[i].kind == ir::Kind::alu && function.code[i].results == std::vector{scalar.id})
      return &function.code[i];
  return nullptr;
}

// IL promises that one instruction's read and write of a shared register are atomic, so they go into one operation
// wherever the last step reads the very channel that it writes.
void Context::write_shared(const Operand& destination, const Vector& result) {
  for (uint32_t c = 0; c < result.size(); ++c) {
    if (!result[c].exists()) continue;
    const Scalar shared = shared_channel(destination, c);
    ir::Instruction update{.op = MOV, .sources = {result[c]}};
    const ir::Instruction* last = recent_definition(result[c]);
    if (last && last->is_pure() && !result[c].has_modifiers() && info(last->op).width() == 1) update = *last;
    for (Scalar& source : update.sources) {
      const ir::Instruction* read = recent_definition(source);
      if (read && read->sources == std::vector{shared} && !source.has_modifiers()) source = shared;
    }
    update.results.clear();
    update.space = ir::space::shared;
    update.writes = true;
    update.shared_result = static_cast<int16_t>(shared.id);
    build.add(std::move(update));
  }
}

Vector Context::masked(const Operand& destination, Vector result) {
  for (size_t c = 0; c < result.size(); ++c) {
    const Select select = destination.select[c];
    if (!takes(destination, c)) result[c] = select == Select::skip ? Scalar{} : real(select == Select::one ? 1 : 0);
  }
  return result;
}

void Context::write(const Operand& destination, Vector result, uint32_t row) {
  result = masked(destination, result);
  const RegisterKind kind = destination.kind;
  if (kind == RegisterKind::shared) return write_shared(destination, result);
  if (kind == RegisterKind::global) return build.store(ir::space::global, global_dword(destination, row), result);
  if (kind == RegisterKind::indexed) return write_array(destination, result, row);
  if (kind == RegisterKind::mem) module.fail(destination.place, "only a store can write to 'mem'");
  if (kind == RegisterKind::output) {
    require_stage(destination, Stage::pixel);
    // Direct3D 9's style declares none.
    const std::set<uint32_t>& outputs = module.declared.outputs;
    if (outputs.empty() ? destination.number + row > max_output : !outputs.contains(destination.number + row))
      fail_undeclared(destination.place, "o", destination.number + row, "dcl_output_generic");
    output_lines_[destination.number + row] = build.line;
  }
  assign(variables(kind, destination.number + row), result);
}

Vector Context::modified(const Instruction& instruction, Vector result) {
  for (size_t c = 0; c < result.size(); ++c) {
    if (!result[c].exists()) continue;
    build.channel = c;
    if (instruction.scale_log2)
      result[c] = build(MUL_IEEE, {result[c], real(std::ldexp(1.0F, instruction.scale_log2))});
    if (instruction.saturate) result[c] = saturate(build, result[c]);
  }
  return result;
}

void Context::write_result(const Instruction& instruction, const Vector& result) {
  write(instruction.results[0], modified(instruction, result));
}

void Context::export_outputs() {
  for (const auto& [number, line] : output_lines_) {
    build.line = line;
    const isa::CfOp op = number == output_lines_.rbegin()->first ? isa::CfOp::EXPORT_DONE : isa::CfOp::EXPORT;
    build.transfer({.cf = op, .out = {.array_base = static_cast<uint16_t>(number)}}, ir::space::pixels, true,
                   variables(RegisterKind::output, number), {});
  }
}

}  // namespace vliw5::il
