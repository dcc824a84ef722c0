#include "frontend_il/write/writer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "isa/metadata_text.hpp"
#include "support/text.hpp"

namespace vliw5::il {
namespace {

constexpr size_t channels = 4;
constexpr std::string_view letters = "xyzw", line_mark = "; line ";

bool in_one_register(const Words& words) {
  return std::ranges::all_of(words, [&](const Word& word) { return word.name == words[0].name; });
}

std::vector<Words> parts(const std::vector<Words>& sources, size_t first, size_t count) {
  std::vector<Words> result;
  for (const Words& source : sources) result.push_back(source.size() == 1 ? source : part(source, first, count));
  return result;
}

}  // namespace

Words channels_of(const std::string& name, size_t count, size_t first) {
  Words words;
  for (size_t c = first; c < first + count; ++c) words.push_back({name, static_cast<uint32_t>(c)});
  return words;
}

Words part(const Words& words, size_t first, size_t count) {
  return {words.data() + first, words.data() + std::min(first + count, words.size())};
}

void append(Words& words, const Words& more) { words.insert(words.end(), more.begin(), more.end()); }

Words Writer::new_registers(size_t count) {
  Words words;
  while (words.size() < count)
    append(words, channels_of(fmt::format("r{}", registers_++), std::min(channels, count - words.size())));
  return words;
}

std::string Writer::mask(size_t first, size_t count) {
  if (count == channels) return "";
  return "." + std::string(channels, '_').replace(first, count, letters.substr(first, count));
}

// A swizzle's last letter repeats, so a single word serves every position.
std::string Writer::operand_at(const Words& words, size_t first_position) {
  if (words.size() == 1) first_position = 0;
  if (words[0].is_literal()) {
    std::array<uint32_t, channels> bits{};
    for (size_t i = 0; i < words.size(); ++i) bits[first_position + i] = words[i].value;
    return fmt::format("l{}{}", literals_.try_emplace(bits, literals_.size()).first->second,
                       words.size() == 1 ? ".x" : "");
  }
  std::string swizzle(first_position, letters[words[0].value]);
  for (const Word& word : words) swizzle += letters[word.value];
  return swizzle == letters ? words[0].name : fmt::format("{}.{}", words[0].name, swizzle);
}

std::string Writer::operand(const Words& words) {
  return operand_at(in_one_register(words) ? words : each("mov", {words}), 0);
}

// `to` is a run of channels of one register.
void Writer::assign(std::string_view op, const Words& to, const std::vector<Words>& sources,
                    std::string_view modifier) {
  if (!std::ranges::all_of(sources, in_one_register)) {
    for (size_t i = 0; i < to.size(); ++i) assign(op, {to[i]}, parts(sources, i, 1), modifier);
    return;
  }
  std::string text = fmt::format("{} {}{}", op, to[0].name, mask(to[0].value, to.size()));
  for (const Words& source : sources) text += ", " + operand_at(source, to[0].value);
  line(text.append(modifier));
}

Words Writer::each(std::string_view op, const std::vector<Words>& sources, std::string_view modifier) {
  Words result = new_registers(std::ranges::max(sources, {}, &Words::size).size());
  for (size_t first = 0; first < result.size(); first += channels)
    assign(op, part(result, first, channels), parts(sources, first, channels), modifier);
  return result;
}

void Writer::move(const Words& to, const Words& from) {
  for (size_t first = 0; first < to.size(); first += channels)
    assign("mov", part(to, first, channels), {part(from, first, channels)}, "");
}

Word Writer::one(std::string_view op, const Words& sources) {
  std::vector<Words> apart;
  for (const Word& source : sources) apart.push_back({source});
  return each(op, apart)[0];
}

Word Writer::plus(const Word& word, uint32_t number) {
  if (word.is_literal()) return literal(word.value + number);
  return number == 0 ? word : one("iadd", {word, literal(number)});
}

void Writer::write(std::string_view op, const std::string& first_operand, const std::vector<Words>& sources) {
  std::vector<std::string> operands;
  if (!first_operand.empty()) operands.push_back(first_operand);
  for (const Words& source : sources) operands.push_back(operand(source));
  line(operands.empty() ? std::string(op) : fmt::format("{} {}", op, fmt::join(operands, ", ")));
}

Words Writer::once(std::string_view op, const std::vector<Words>& sources, size_t result_words) {
  Words result = new_registers(result_words);
  write(op, result.empty() ? "" : result[0].name + mask(0, result_words), sources);
  return result;
}

Words Writer::atomic(std::string_view space, uint32_t id, const AtomicUpdate& atomic, const Words& address) {
  const auto& [operation, returns, value, compared] = atomic;
  std::vector<Words> sources = {address, value};
  if (!compared.empty()) sources.insert(sources.end() - (space == "lds"), compared);
  return once(fmt::format("{}_{}{}_id({})", space, returns ? "read_" : "", operation, id), sources, returns);
}

Words Writer::each_element(std::string_view op, size_t count, const std::vector<Words>& sources, size_t result_words) {
  Words result = new_registers(count * result_words);
  for (size_t i = 0; i < count; ++i) {
    std::vector<Words> elements;
    for (const Words& source : sources) {
      const size_t words = source.size() / count;
      elements.push_back(part(source, i * words, words));
    }
    const Word& first = result[i * result_words];
    write(op, first.name + mask(first.value, result_words), elements);
  }
  return result;
}

void Writer::declare(const std::string& declaration) {
  if (std::ranges::count(declarations_, declaration) == 0) declarations_.push_back(declaration);
}

void Writer::declare_image(uint32_t id, isa::ImageType type, bool written, bool normalized) {
  constexpr std::string_view names[] = {"1d", "buffer", "1darray", "2d", "2darray", "3d"};  // By isa::ImageType.
  declare(fmt::format("dcl_{}_id({})_type({}{})_fmtx(unknown){}", written ? "uav" : "resource", id,
                      names[static_cast<size_t>(type)], normalized ? "" : ",unnorm",
                      written ? "" : "_fmty(unknown)_fmtz(unknown)_fmtw(unknown)"));
}

size_t Writer::line(std::string_view text) {
  const std::string indent(2 * static_cast<size_t>(depth_), ' ');
  if (source_line_ != marked_line_) lines_.push_back(fmt::format("{}{}{}", indent, line_mark, source_line_));
  marked_line_ = source_line_;
  lines_.push_back(indent + std::string(text));
  return lines_.size() - 1;
}

void Writer::open(std::string_view text) {
  line(text);
  ++depth_;
}

void Writer::otherwise() {
  close("else");
  ++depth_;
}

void Writer::close(std::string_view text) {
  --depth_;
  line(text);
}

std::string Writer::program(bool compute, const isa::Metadata& metadata) const {
  std::string text = compute ? "il_cs_2_0\n" : "il_ps_2_0\n";
  const std::string footer = isa::format_metadata(metadata);
  for (const std::string_view key : split(footer, "\n"))
    if (key.starts_with("vliw5:") && !key.starts_with("vliw5:InferredShaderType")) text += fmt::format(";{}\n", key);
  text += ";vliw5:CodeShapes = amd\n";
  for (const std::string& declaration : declarations_) text += declaration + '\n';
  std::vector<std::string> literals(literals_.size());
  for (const auto& [bits, number] : literals_)
    literals[number] = fmt::format("dcl_literal l{}, {:#x}\n", number, fmt::join(bits, ", "));
  for (const std::string& declaration : literals) text += declaration;
  size_t open_else = 0;  // Where the last line starts, if it is an else.
  for (const std::string& code : lines_) {
    if (code.empty()) continue;
    if (open_else != 0 && code.ends_with("endif")) text.resize(open_else);
    open_else = code.ends_with("else") ? text.size() : 0;
    text += code + '\n';
  }
  return text + "end\n";
}

std::vector<uint32_t> source_line_of_each(std::string_view program) {
  std::vector<uint32_t> lines = {0};
  for (const std::string_view line : split(program, "\n")) {
    const std::string_view code = trim(line);
    lines.push_back(code.starts_with(line_mark) ? std::stoul(std::string(code.substr(line_mark.size())))
                                                : lines.back());
  }
  return lines;
}

}  // namespace vliw5::il
