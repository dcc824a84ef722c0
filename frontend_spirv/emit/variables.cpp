#include <functional>

#include "frontend_spirv/emit/buffers.hpp"
#include "frontend_spirv/emit/registers.hpp"
#include "isa/launch_constants.hpp"

namespace vliw5::spirv {
namespace {

using Kind = isa::Variable::Kind;

// One vector that nothing writes. An array of them repeats it.
class InputVector : public Registers {
 public:
  InputVector(Context& context, std::function<Words()> make) : Registers(context), make_(std::move(make)) {}

 private:
  std::string register_at(const Address&) override { return out_.each("mov", {make_()})[0].name; }

  std::function<Words()> make_;
};

// For each variable that the code writes: the one value that is always stored in the whole of it, or else 0.
std::map<Id, Id> stored_values(const Function& function) {
  std::map<Id, Id> roots, stored;
  const auto root_of = [&](Id pointer) { return roots.contains(pointer) ? roots[pointer] : pointer; };
  for (const Id label : function.order) {
    for (const Instruction& instruction : function.blocks.at(label).body) {
      const Op op = instruction.op;
      if (op == OpAccessChain || op == OpInBoundsAccessChain || op == OpCopyObject) {
        roots[instruction.id] = root_of(instruction[0]);
      } else if (op == OpStore && !roots.contains(instruction[0])) {
        Id& value = stored.try_emplace(instruction[0], instruction[1]).first->second;
        if (value != instruction[1]) value = 0;
      } else if (op == OpStore || op == OpCopyMemory) {
        stored[root_of(instruction[0])] = 0;
      } else if (op == OpExtInst) {  // Modf and frexp end with a pointer.
        stored[root_of(instruction[instruction.operands.size() - 1])] = 0;
      }
    }
  }
  return stored;
}

// The one type of all its numbers, or "".
std::string common_type(const Type& type) {
  if (type.scalar) return type_name(*type.scalar);
  std::set<std::string> all;
  for (const Type* part : type.parts) all.insert(common_type(*part));
  if (all.contains("int32")) all.erase("uint32");
  return all.size() == 1 ? *all.begin() : "";
}

bool is_handle(const Type& type) {
  return type.is(OpTypeImage) || type.is(OpTypeSampler) || type.is(OpTypeSampledImage);
}

bool holds_handle(const Type* type) { return is_handle(*type) || std::ranges::any_of(type->parts, holds_handle); }

std::string without_prefix(std::string name, std::initializer_list<std::string_view> prefixes) {
  for (const std::string_view prefix : prefixes)
    if (name.starts_with(prefix)) name.erase(0, prefix.size());
  return name;
}

class VariableMaker {
 public:
  explicit VariableMaker(Context& context) : context_(context) {
    context.loose_constants = &context.add_memory<Constants>();
  }

  void add(const Instruction& variable) {
    const Pointer& pointer = context_.pointers[variable.id] = place(variable, module_.type(variable.type).element());
    // The launch gives every uniform.
    if (variable.or_zero(1) != 0 && variable[0] != StorageClassUniformConstant)
      store(pointer, context_.value(variable[1]).words);
  }

 private:
  Pointer place(const Instruction& variable, const Type& type) {
    switch (variable[0]) {
      case StorageClassFunction:
      case StorageClassPrivate: return own(variable, type);
      case StorageClassWorkgroup: return shared(type);
      case StorageClassInput: return input(variable.id, type);
      case StorageClassOutput: return output(variable.id, type);
      case StorageClassUniform:
      case StorageClassUniformConstant:
      case StorageClassStorageBuffer:
      case StorageClassPushConstant: return resource(variable.id, variable[0], type, module_.name(variable.id));
      default: return refused(type, fmt::format("variables of storage class {} are not supported", variable[0]));
    }
  }

  Pointer refused(const Type& type, const std::string& cause) {
    return {&context_.add_memory<Memory>(cause), &context_.add_layout(type, Packing::spread)};
  }

  Pointer own(const Instruction& variable, const Type& type) {
    const Id first = variable.or_zero(1);
    const Id value = stored_.contains(variable.id) ? stored_.at(variable.id) : first;
    const Instruction& constant = module_.definition(value);
    const bool is_table = type.is_array() && constant.op == OpConstantComposite &&
                          constant.type == type.definition.id && (first == 0 || first == value);
    if (is_table && tables_.contains(value)) return tables_[value];
    const Layout& layout = context_.add_layout(type, Packing::spread);
    if (!is_table) return {&context_.add_memory<Private>(layout.bytes), &layout};
    return tables_[value] = table_buffer_.add(layout, context_.value(value).words);
  }

  Pointer shared(const Type& type) {
    if (!context_.metadata.group) return refused(type, "only a compute shader has shared memory");
    const Layout& layout = context_.add_layout(type, Packing::tight);
    if (context_.target.lds == isa::LdsKind::owned) return {&context_.add_memory<OwnedLds>(layout), &layout};
    return {&context_.add_memory<BankedLds>(layout), &layout};
  }

  static Words position(Context& context) {
    context.out.declare("dcl_input_position_interp(linear_noperspective) vWinCoord0.xy__");
    return il::channels_of("vWinCoord0", isa::channels);
  }

  static Words built_in(Context& context, uint32_t number, Constants& launch) {
    const auto id = [](const char* name) { return il::channels_of(name, isa::channels); };
    switch (number) {
      case BuiltInGlobalInvocationId: return id("vAbsTid");
      case BuiltInLocalInvocationId: return id("vTidInGrp");
      case BuiltInLocalInvocationIndex: return id("vTidInGrpFlat");
      case BuiltInWorkgroupId: return id("vThreadGrpId");
      case BuiltInNumWorkgroups:
        context.metadata.launch_buffer = launch.id();
        return launch.load({{}, isa::launch_constant::groups * register_bytes}, 3);
      case BuiltInFragCoord: return position(context);
      case BuiltInFrontFacing: return {literal(UINT32_MAX)};
      case BuiltInHelperInvocation: return {literal(0)};
      default: break;
    }
    const std::string name = name_in("BuiltIn", number);
    throw InputError(name.find("ubgroup") != name.npos
                         ? fmt::format("these chips have no wave intrinsics, such as {}", name)
                         : fmt::format("a launch has no built-in input {}", name));
  }

  // Over a quad that fills the domain, a varying runs from 0 to what the launch gives it.
  Pointer input(Id id, const Type& type) {
    std::function<Words()> make;
    if (const std::optional<uint32_t> number = module_.decoration(id, DecorationBuiltIn)) {
      make = [&context = context_, &launch = launch_buffer_, number] { return built_in(context, *number, launch); };
    } else if (const std::string name = source_name(id); common_type(type) != "float32") {
      return refused(type, fmt::format("the input '{}' comes from the pixel's position, so it must hold floats", name));
    } else {
      isa::Variable& varying = context_.add_variable({name, Kind::varying, "", "float32", 0, {{2, word_bytes}}});
      make = [&context = context_, &varying] {
        const Number pixel{&context.out, Scalar::f32, position(context)};
        const Number step{&context.out, Scalar::f32, context.loose_constants->add_filled(varying)};
        return joined({pixel.slice(0, 2) * step.slice(0, 2), pixel.constant(0), pixel.constant(1)}).words;
      };
    }
    return {&context_.add_memory<InputVector>(make), &context_.add_layout(type, Packing::spread)};
  }

  Pointer output(Id id, const Type& type) {
    if (const std::optional<uint32_t> number = module_.decoration(id, DecorationBuiltIn))
      return refused(type, fmt::format("a launch has no built-in output {}", name_in("BuiltIn", *number)));
    const Type& vector = type.is_array() ? type.element() : type;
    const uint32_t count = type.is_array() ? type.count : 1;
    if (!vector.scalar || vector.words > isa::channels || count > 8 || module_.decoration(id, DecorationComponent) > 0U)
      return refused(type, "an output is one vector of up to 16 bytes, or an array of up to 8");
    const uint32_t location = module_.decoration(id, DecorationLocation).value_or(0);
    const Layout& layout = context_.add_layout(type, Packing::spread);
    auto& memory = context_.add_memory<Outputs>(layout.bytes, location);
    for (uint32_t i = 0; i < count; ++i) {
      std::vector<std::string> names = {source_name(id) + (type.is_array() ? fmt::format("[{}]", i) : "")};
      if (context_.dialect.direct3d) names.push_back(fmt::format("SV_Target{}", location + i));
      if (context_.dialect.direct3d && location + i == 0) names.emplace_back("SV_Target");
      if (names[0].empty()) names[0] = fmt::format("o{}", location + i);
      const isa::Variable::Axis numbers{vector.count, word_bytes * words_of(*vector.scalar)};
      for (const std::string& name : names)
        memory.names_by_register[i].push_back(
            &context_.add_variable({name, Kind::output, "", common_type(vector), 0, {numbers}}));
    }
    return {&memory, &layout};
  }

  // Without what glslang and Microsoft's compiler put before it.
  std::string source_name(Id id) const {
    return without_prefix(module_.name(id), {own_prefix, "@entryPointOutput", ".", "in.var.", "out.var."});
  }

  std::string name_or_binding(Id id, const std::string& name) const {
    if (!name.empty()) return name;
    const uint32_t set = module_.decoration(id, DecorationDescriptorSet).value_or(0);
    const std::optional<uint32_t> binding = module_.decoration(id, DecorationBinding);
    if (!binding) return fmt::format("uniform{}", module_.decoration(id, DecorationLocation).value_or(0));
    return fmt::format("{}binding{}", set == 0 ? "" : fmt::format("set{}_", set), *binding);
  }

  Pointer resource(Id id, uint32_t storage, const Type& type, const std::string& name) {
    const bool is_loose = storage == StorageClassUniformConstant;
    const std::string whole = name_or_binding(id, name);
    if (is_loose && !holds_handle(&type)) return uniform(type, whole);
    if (is_handle(type)) {
      // Glslang has a texture twice under one name if it is in a structure, or is read both with and without comparing.
      Memory*& handle = handles_[{whole, type.definition.op}];
      if (!handle) handle = &add_handle(context_, type, whole);
      return {handle, &context_.add_layout(type, Packing::spread)};
    }
    if (type.is_array() || is_loose) {
      if (type.count == 0) return refused(type, "an array of resources needs a length, as in Shader Model 5.0");
      std::vector<Pointer>& elements = context_.resource_arrays.emplace_back();
      for (uint32_t i = 0; type.is_array() && i < type.count; ++i)
        elements.push_back(resource(id, storage, type.element(), fmt::format("{}[{}]", whole, i)));
      for (uint32_t i = 0; !type.is_array() && i < type.parts.size(); ++i)
        elements.push_back(resource(id, storage, *type.parts[i], whole + '.' + module_.name(type.definition.id, i)));
      return {.elements = &elements};
    }
    expect(type.is(OpTypeStruct), "a buffer is not a structure");
    const bool is_buffer =
        storage == StorageClassStorageBuffer || module_.decoration(type.definition.id, DecorationBufferBlock);
    return is_buffer ? buffer(id, type, name) : constant_buffer(id, type, name);
  }

  // A block goes by the name of its variable and, in GLSL, by its own.
  std::vector<std::string> block_names(Id id, const Type& type, const std::string& name) const {
    const std::string own = module_.name(type.definition.id);
    const bool has_own = !own.empty() && own != name && !own.starts_with("type.") && !name.ends_with(']');
    if (!has_own || (context_.dialect.direct3d && !name.empty())) return {name_or_binding(id, name)};
    return name.empty() ? std::vector{own} : std::vector{name, own};
  }

  Pointer buffer(Id id, const Type& type, const std::string& name) {
    const Layout& layout = context_.add_layout(type, context_.dialect.direct3d ? Packing::tight : Packing::decorated);
    if (name.ends_with("@count") || name.starts_with("counter.var.")) {
      Memory& counter = context_.add_memory<Counter>();
      const std::string owner = without_prefix(name.substr(0, name.find('@')), {"counter.var."});
      counter.names = {&context_.add_variable({owner + ".counter", Kind::counter, "", "uint32"})};
      return {&counter, &layout};
    }
    const auto members_with = [&](Decoration kind) {
      size_t count = 0;
      for (uint32_t i = 0; i < type.parts.size(); ++i)
        count += module_.decoration(id, kind) || module_.decoration(type.definition.id, kind, i);
      return count;
    };
    Memory& memory =
        context_.add_memory<Buffer>(members_with(DecorationNonWritable) == type.parts.size(),
                                    members_with(DecorationCoherent) + members_with(DecorationVolatile) > 0);
    isa::Variable variable{.kind = Kind::buffer, .offset_bytes = layout.bytes};
    if (!context_.dialect.is_untyped(name)) variable.type = common_type(type);
    if (!type.parts.empty() && type.parts.back()->count == 0) {
      variable.offset_bytes = layout.parts.back().offset;
      add_axes(layout.parts.back(), variable);
    }
    std::vector<std::string> names = block_names(id, type, name);
    const std::string member = module_.name(type.definition.id, 0);
    if (type.parts.size() == 1 && !member.empty() && member != "@data")
      names.insert(name.empty() ? names.begin() : names.end(), name.empty() ? member : name + '.' + member);
    for (const std::string& each : names) {
      variable.name = each;
      memory.names.push_back(&context_.add_variable(variable));
    }
    return {&memory, &layout};
  }

  Pointer constant_buffer(Id id, const Type& type, const std::string& name) {
    const std::vector<std::string> names = block_names(id, type, name);
    const Packing direct3d = context_.dialect.placed_buffers.contains(names[0]) ? Packing::placed : Packing::constants;
    const Layout& layout = context_.add_layout(type, context_.dialect.direct3d ? direct3d : Packing::decorated);
    auto& memory = context_.add_memory<Constants>();
    memory.reserve(layout.bytes);
    for (const std::string& each : names)
      memory.names.push_back(&context_.add_variable({each, Kind::constants, "", common_type(type), layout.bytes}));
    const bool has_member_names = !module_.name(type.definition.id, 0).empty();
    add_members(memory, layout, {has_member_names ? name : names[0], Kind::member});
    return {&memory, &layout};
  }

  // One of OpenGL's, outside any block.
  Pointer uniform(const Type& type, const std::string& name) {
    const Layout& layout = context_.add_layout(type, Packing::constants);
    const uint32_t start = context_.loose_constants->reserve(layout.bytes);
    add_members(*context_.loose_constants, layout, {.name = name, .kind = Kind::member, .offset_bytes = start});
    return {context_.loose_constants, &layout, {{}, start}};
  }

  // Gives what lies inside the arrays and vectors.
  static const Layout& add_axes(const Layout& layout, isa::Variable& variable) {
    if (!layout.type->repeats()) return layout;
    variable.axes.push_back({layout.type->count, std::max<uint32_t>(layout.stride, word_bytes)});
    return add_axes(layout.parts[0], variable);
  }

  // The member of an array of structures is an array.
  void add_members(Constants& memory, const Layout& layout, isa::Variable variable) {
    const Layout& inner = add_axes(layout, variable);
    if (inner.type->scalar) {
      variable.type = type_name(*inner.type->scalar);
      memory.members[&inner] = &context_.add_variable(variable);
    }
    for (uint32_t i = 0; i < inner.parts.size(); ++i) {
      const std::string own = module_.name(inner.type->definition.id, i);
      isa::Variable member = variable;
      member.name += (member.name.empty() ? "" : ".") + (own.empty() ? std::to_string(i) : own);
      member.offset_bytes += inner.parts[i].offset;
      add_members(memory, inner.parts[i], std::move(member));
    }
  }

  Context& context_;
  const Module& module_ = context_.module;
  const std::map<Id, Id> stored_ = stored_values(context_.function);
  Tables& table_buffer_ = context_.add_memory<Tables>();
  Constants& launch_buffer_ = context_.add_memory<Constants>(isa::launch_constant::count * register_bytes);
  std::map<std::pair<std::string, Op>, Memory*> handles_;
  std::map<Id, Pointer> tables_;  // By their constants.
};

}  // namespace

void make_variables(Context& context) {
  VariableMaker maker(context);
  for (const Instruction& variable : context.module.variables) maker.add(variable);
  for (const Instruction& instruction : context.function.blocks.at(context.function.order[0]).body)
    if (instruction.op == OpVariable) maker.add(instruction);
}

}  // namespace vliw5::spirv
