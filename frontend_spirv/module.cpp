#include "frontend_spirv/module.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "frontend_spirv/compiler.hpp"
#include "support/errors.hpp"

namespace vliw5::spirv {
namespace {

constexpr size_t header_words = 5, max_module_bytes = size_t{16} << 20;
constexpr uint32_t max_type_nodes = 8192, max_type_depth = 32;

Instruction take_instruction(std::span<const uint32_t>& rest) {
  const uint32_t length = rest[0] >> WordCountShift;
  expect(length > 0 && length <= rest.size(), "it is cut short");
  const Instruction all{.op = static_cast<Op>(rest[0] & OpCodeMask), .operands = rest.subspan(1, length - 1)};
  rest = rest.subspan(length);
  bool has_id = false, has_type = false;
  HasResultAndType(all.op, &has_id, &has_type);
  return {all.op, has_type ? all[0] : 0, has_id ? all[has_type] : 0, all.from(has_type + has_id)};
}

Scalar scalar_of(const Instruction& type) {
  using enum Scalar;
  if (type.op == OpTypeBool) return boolean;
  const uint32_t bits = type[0];
  if (bits != 32 && bits != 64) throw InputError(fmt::format("these chips have no {}-bit arithmetic", bits));
  if (type.op == OpTypeFloat) return bits == 32 ? f32 : f64;
  if (type[1] != 0) return bits == 32 ? i32 : i64;
  return bits == 32 ? u32 : u64;
}

bool ends_block(Op op) { return (op >= OpBranch && op <= OpUnreachable) || op == OpTerminateInvocation; }

std::vector<uint32_t> host_words(std::string_view bytes) {
  if (!is_spirv(bytes)) throw InputError("this is not SPIR-V: it does not start with the magic number");
  if (bytes.size() > max_module_bytes)
    throw InputError(fmt::format("a SPIR-V module has at most {} MiB", max_module_bytes >> 20));
  expect(bytes.size() % sizeof(uint32_t) == 0 && bytes.size() >= header_words * sizeof(uint32_t), "it is cut short");
  std::vector<uint32_t> words(bytes.size() / sizeof(uint32_t));
  std::memcpy(words.data(), bytes.data(), bytes.size());
  if (words[0] != MagicNumber)
    for (uint32_t& word : words) word = __builtin_bswap32(word);
  return words;
}

}  // namespace

std::string without_language(std::string_view bytes) {
  std::vector<uint32_t> words = host_words(bytes);
  for (auto rest = std::span<const uint32_t>(words).subspan(header_words); !rest.empty();)
    if (const Instruction in = take_instruction(rest); in.op == OpSource && !in.operands.empty())
      words[in.operands.data() - words.data()] = SourceLanguageUnknown;
  return {reinterpret_cast<const char*>(words.data()), bytes.size()};
}

void malformed(std::string_view what) { throw InputError(fmt::format("the SPIR-V is malformed: {}", what)); }

std::string name_in(std::string_view family, uint32_t number) {
  static constexpr std::tuple<const char*, const char*, uint32_t> rows[] = {
#include "spirv_names.inc"
  };
  for (const auto& [its_family, name, its_number] : rows)
    if (its_number == number && its_family == family) return name;
  return std::to_string(number);
}

bool is_spirv(std::string_view bytes) {
  return bytes.starts_with("\x03\x02\x23\x07") || bytes.starts_with("\x07\x23\x02\x03");
}

uint32_t Instruction::operator[](size_t index) const {
  from(std::min(index, operands.size()) + 1);  // Throws if it is not there.
  return operands[index];
}

std::span<const uint32_t> Instruction::from(size_t index) const {
  if (index > operands.size()) malformed(fmt::format("an Op{} has too few operands", name_in("Op", op)));
  return operands.subspan(index);
}

std::string Instruction::text(size_t index) const {
  const std::span<const uint32_t> words = from(index);
  const std::string_view bytes(reinterpret_cast<const char*>(words.data()), words.size_bytes());
  return std::string(bytes.substr(0, bytes.find('\0')));
}

const Type& Type::element() const {
  expect(parts.size() == 1, "a type has no element");
  return *parts[0];
}

Module::Module(std::string_view bytes, std::string_view main_file) : words_(host_words(bytes)) {
  std::optional<Id> main_file_id;
  uint32_t line = 0;
  for (auto rest = std::span<const uint32_t>(words_).subspan(header_words); !rest.empty();) {
    Instruction instruction = take_instruction(rest);
    instruction.line = line;
    expect(instruction.id == 0 || definitions_.emplace(instruction.id, instruction).second, "two results have one id");
    if (instruction.op == OpString) {
      if (!main_file.empty() && instruction.text(0) == main_file) main_file_id = instruction.id;
    } else if (instruction.op == OpLine) {
      if (instruction[0] == main_file_id) line = instruction[1];
    } else if (instruction.op != OpNoLine) {
      open_function_ ? read_local(instruction) : read_global(instruction);
    }
  }
  expect(!open_function_, "it is cut short");
  for (const EntryPoint& entry : entry_points)
    expect(!functions[entry.function].order.empty(), "an entry point has no code");
}

void Module::read_global(const Instruction& in) {
  switch (in.op) {
    case OpEntryPoint: entry_points.push_back({in.text(2), in[0], in[1]}); break;
    case OpExecutionMode:
    case OpExecutionModeId: modes.push_back(in); break;
    case OpExtInstImport: names_[{in.id, whole}] = in.text(0); break;
    case OpName: names_[{in[0], whole}] = in.text(1); break;
    case OpMemberName: names_[{in[0], in[1]}] = in.text(2); break;
    case OpDecorate: decorations_[{in[0], whole, in[1]}] = in.or_zero(2); break;
    case OpMemberDecorate: decorations_[{in[0], in[1], in[2]}] = in.or_zero(3); break;
    case OpVariable: variables.push_back(in); break;
    case OpFunction: open_function_ = &(functions[in.id] = {}); break;
    case OpUndef: constants.push_back(in); break;
    default:
      if (in.op >= OpTypeVoid && in.op <= OpTypeFunction) add_type(in);
      if (in.op >= OpConstantTrue && in.op <= OpSpecConstantComposite) constants.push_back(in);
  }
}

void Module::read_local(const Instruction& instruction) {
  open_function_->operand_words.insert(instruction.operands.begin(), instruction.operands.end());
  if (!open_block_) {
    if (instruction.op == OpFunctionEnd) open_function_ = nullptr;
    if (instruction.op != OpLabel) return;
    expect(instruction.id != 0, "a block has no label");
    open_block_ = &open_function_->blocks[instruction.id];
    open_function_->order.push_back(instruction.id);
  } else if (ends_block(instruction.op)) {
    open_block_->exit = instruction;
    open_block_ = nullptr;
  } else if (instruction.op == OpSelectionMerge || instruction.op == OpLoopMerge) {
    open_block_->merge = instruction;
  } else {
    (instruction.op == OpPhi ? open_block_->phis : open_block_->body).push_back(instruction);
  }
}

void Module::add_type(const Instruction& instruction) {
  Type made{instruction};
  uint64_t words = 0;
  switch (instruction.op) {
    case OpTypeBool:
    case OpTypeInt:
    case OpTypeFloat: words = words_of(made.scalar.emplace(scalar_of(instruction))); break;
    case OpTypeVector:
    case OpTypeMatrix:
      made.parts = {&type(instruction[0])};
      made.scalar = made.element().scalar;
      made.count = instruction[1];
      expect(
          made.scalar && made.count >= 1 && made.count <= 4 && made.element().depth < (made.is(OpTypeVector) ? 2 : 3),
          "a vector or matrix has 1 to 4 numbers each way");
      break;
    case OpTypeArray:
    case OpTypeRuntimeArray:
      made.parts = {&type(instruction[0])};
      made.count = made.is(OpTypeArray) ? number(instruction[1]) : 0;
      break;
    case OpTypeStruct:
      for (const Id member : instruction.operands) words += made.parts.emplace_back(&type(member))->words;
      break;
    case OpTypeImage:
    case OpTypeSampledImage:
      made.parts = {&type(instruction[0])};
      words = made.is(OpTypeImage) ? 1 : 2;
      break;
    case OpTypeSampler: words = 1; break;
    case OpTypePointer: made.parts = {&type(instruction[1])}; break;
    default: break;
  }
  if (made.repeats()) words = uint64_t{made.count} * made.element().words;
  made.words = std::min<uint64_t>(words, max_value_words + 1);
  for (const Type* part : made.parts) {
    made.nodes += part->nodes;
    made.depth = std::max(made.depth, part->depth + 1);
  }
  if (made.nodes > max_type_nodes || made.depth > max_type_depth)
    throw InputError(fmt::format("a type has at most {} parts, nested {} deep", max_type_nodes, max_type_depth));
  types_.emplace(instruction.id, std::move(made));
}

const Instruction& Module::definition(Id id) const {
  static const Instruction none;
  const auto found = definitions_.find(id);
  return found == definitions_.end() ? none : found->second;
}

const Type& Module::type(Id id) const {
  const auto found = types_.find(id);
  if (found == types_.end()) throw InputError(fmt::format("%{} is no type that these chips have", id));
  return found->second;
}

std::string Module::name(Id id, uint32_t member) const {
  const auto found = names_.find({id, member});
  return found == names_.end() ? "" : found->second;
}

std::optional<uint32_t> Module::decoration(Id id, Decoration kind, uint32_t member) const {
  const auto found = decorations_.find({id, member, kind});
  return found == decorations_.end() ? std::nullopt : std::optional(found->second);
}

uint32_t Module::number(Id constant) const {
  const Instruction& made = definition(constant);
  expect(made.op == OpConstant || made.op == OpSpecConstant || made.op == OpConstantNull, "a constant is needed");
  return made.or_zero(0);
}

// Whether it counts by ones or more between constants, holds no other loop, and would stay small.
bool Module::is_short_loop(const Function& function, size_t header) const {
  constexpr int64_t most_instructions = 1024;
  const Block& head = function.blocks.at(function.order[header]);
  if (head.exit.op != OpBranchConditional || head.body.empty() || head.body.back().operands.size() != 2) return false;
  const Instruction& test = head.body.back();
  const Instruction& counter = definition(test[0]);
  if (counter.op != OpPhi || definition(counter[0]).op != OpConstant || definition(test[1]).op != OpConstant)
    return false;
  int64_t size = 0;
  for (size_t i = header; i < function.order.size() && function.order[i] != (*head.merge)[0]; ++i) {
    const Block& block = function.blocks.at(function.order[i]);
    size += block.is_loop() && i != header ? most_instructions : std::ssize(block.body);
  }
  const auto steps = static_cast<int32_t>(number(test[1]) - number(counter[0]));
  return size * (std::abs(int64_t{steps}) + 1) <= most_instructions;
}

std::string Module::with_loops_to_unroll() const {
  std::vector<uint32_t> words = words_;
  bool is_marked = false;
  for (const auto& [id, function] : functions) {
    for (size_t i = 0; i < function.order.size(); ++i) {
      const Block& block = function.blocks.at(function.order[i]);
      if (!block.is_loop()) continue;
      const bool unrolls =
          (*block.merge)[2] == 0 ? is_short_loop(function, i) : (*block.merge)[2] == LoopControlUnrollMask;
      if (unrolls) words[&block.merge->operands[2] - words_.data()] = LoopControlUnrollMask;
      is_marked |= unrolls;
    }
  }
  return {reinterpret_cast<const char*>(words.data()), is_marked ? std::span(words).size_bytes() : 0};
}

}  // namespace vliw5::spirv
