// Pointers, loads, stores, atomics and barriers.
#include "frontend_spirv/emit/registers.hpp"

namespace vliw5::spirv {
namespace {

// Calls visit(first word, count, address) for each run of up to four words that lie in a row.
void for_each_run(const Pointer& pointer, auto visit) {
  if (pointer.elements) throw InputError("an array of resources cannot be copied whole");
  const std::vector<uint32_t> offsets = pointer.layout->word_offsets();
  for (size_t first = 0, count = 0; first < offsets.size(); first += count) {
    count = 1;
    while (count < isa::channels && first + count < offsets.size() &&
           offsets[first + count] == offsets[first] + count * isa::word_bytes)
      ++count;
    visit(first, count, pointer.address.plus(offsets[first]));
  }
}

void step_into(Context& context, Pointer& pointer, Id index_id) {
  const Word index = context.number(index_id).words[0];
  if (pointer.elements) {
    if (!index.is_literal() || index.value >= pointer.elements->size())
      throw InputError("an index into an array of resources must be a constant inside it, as in Shader Model 5.0");
    pointer = (*pointer.elements)[index.value];
    return;
  }
  const Layout& whole = *pointer.layout;
  Address& address = pointer.address;
  if (!whole.type->repeats()) {
    expect(index.is_literal() && index.value < whole.parts.size(), "a structure has no such member");
    pointer.layout = &whole.parts[index.value];
    address.offset += pointer.layout->offset;
    return;
  }
  pointer.layout = whole.parts.data();
  // Compilers make Load4 and Store4 into four accesses, at one index plus 0 to 3.
  const Instruction& sum = context.module.definition(index_id);
  const bool may_be_near = sum.op == OpIAdd && whole.type->count == 0;
  const Word step = may_be_near ? context.number(sum[1]).words[0] : index;
  if (index.is_literal()) {
    address.offset += index.value * whole.stride;
  } else if (step.is_literal() && step.value < isa::channels) {
    address.terms.push_back({context.number(sum[0]).words[0], whole.stride});
    address.offset += step.value * whole.stride;
  } else {
    address.terms.push_back({index, whole.stride});
  }
}

Word array_length(Context& context, const Instruction& instruction) {
  const Pointer& block = context.pointer(instruction[0]);
  expect(!block.elements && instruction[1] < block.layout->parts.size(), "a structure has no such member");
  const Layout& array = block.layout->parts[instruction[1]];
  const Word bytes = context.out.plus(block.memory->size_in_bytes(), 0 - array.offset);
  const bool counts_bytes = context.dialect.is_untyped(block.memory->names.at(0)->name);
  return counts_bytes ? bytes : context.out.one("udiv", {bytes, literal(array.stride)});
}

std::optional<Words> emit_atomic(Context& context, const Instruction& instruction) {
  // From OpAtomicExchange on.
  constexpr std::string_view names[] = {"xchg", "cmp_xchg", "cmp_xchg", "add",  "sub", "add", "sub",
                                        "min",  "umin",     "max",      "umax", "and", "or",  "xor"};
  if (instruction.op < OpAtomicExchange || instruction.op > OpAtomicXor) return std::nullopt;
  AtomicUpdate atomic{names[instruction.op - OpAtomicExchange], false, {literal(1)}};
  if (context.module.type(instruction.type).words != 1) throw InputError("these chips have no 64-bit atomics");
  atomic.returns = context.function.operand_words.contains(instruction.id) || instruction.op == OpAtomicExchange;
  if (atomic.operation == "cmp_xchg") {
    atomic.value = context.number(instruction[4])[0].words;
    atomic.compared = context.number(instruction[5])[0].words;
  } else if (instruction.op != OpAtomicIIncrement && instruction.op != OpAtomicIDecrement) {
    atomic.value = context.number(instruction[3])[0].words;
  }
  const Pointer& pointer = context.pointer(instruction[0]);
  expect(!pointer.elements, "an atomic needs a number");
  context.settle_memories();
  const Words old = pointer.memory->atomic(atomic, pointer.address);
  return old.empty() ? Words{literal(0)} : old;
}

// A group of one wavefront has nothing to wait for, and AMD's compiler knew it (OpenCL guide 4.7).
void emit_fence(Context& context, Id semantics, bool meets) {
  const uint32_t global = MemorySemanticsUniformMemoryMask | MemorySemanticsImageMemoryMask;
  const bool waits = meets && context.metadata.group && std::cmp_greater(context.group_threads(), context.target.lanes);
  const bool is_global = (context.module.number(semantics) & global) != 0;
  context.settle_memories();
  context.out.line(fmt::format("fence{}_lds{}", waits ? "_threads" : "", is_global ? "_memory" : ""));
}

}  // namespace

Word Address::in_units(il::Writer& out, uint32_t unit) const {
  Word sum = literal(0);
  for (const auto& [index, stride] : terms) {
    const Word term = stride == unit ? index : out.one("imul", {index, literal(stride / unit)});
    sum = sum.is_literal() ? term : out.one("iadd", {sum, term});
  }
  return out.plus(sum, offset / unit);
}

Words Memory::sizes() {
  if (!size_) size_ = &context_.add_variable({names.at(0)->name, isa::Variable::Kind::size});
  return context_.loose_constants->add_filled(*size_);
}

Words load(const Pointer& from) {
  Words words;
  for_each_run(from, [&](size_t, size_t count, const Address& at) { il::append(words, from.memory->load(at, count)); });
  from.memory->note_read(*from.layout);
  return words;
}

void store(const Pointer& to, const Words& words) {
  expect(to.elements || words.size() == to.layout->type->words, "a value does not fit where it is stored");
  for_each_run(
      to, [&](size_t first, size_t count, const Address& at) { to.memory->store(at, il::part(words, first, count)); });
}

std::optional<Words> emit_access(Context& context, const Instruction& instruction) {
  const auto pointer = [&](size_t operand) { return context.pointer(instruction[operand]); };
  if (instruction.op == OpAtomicLoad || instruction.op == OpAtomicStore) context.settle_memories();
  switch (instruction.op) {
    case OpVariable: break;  // Made before the code.
    case OpCopyObject:
      if (!context.pointers.contains(instruction[0])) return std::nullopt;
      [[fallthrough]];
    case OpAccessChain:
    case OpInBoundsAccessChain: {
      Pointer chain = pointer(0);
      for (const Id index : instruction.from(1)) step_into(context, chain, index);
      context.pointers[instruction.id] = std::move(chain);
      break;
    }
    case OpLoad:
    case OpAtomicLoad: return load(pointer(0));
    case OpStore: store(pointer(0), context.value(instruction[1]).words); break;
    case OpAtomicStore: store(pointer(0), context.value(instruction[3]).words); break;
    case OpCopyMemory:
      store(pointer(0), load(pointer(1)));
      context.spend(pointer(0).layout->type->words);
      break;
    case OpArrayLength: return Words{array_length(context, instruction)};
    case OpControlBarrier: emit_fence(context, instruction[2], true); break;
    case OpMemoryBarrier: emit_fence(context, instruction[1], false); break;
    default: return emit_atomic(context, instruction);
  }
  return Words();
}

}  // namespace vliw5::spirv
