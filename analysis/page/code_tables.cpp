#include "analysis/page/code_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>
#include <set>

#include "analysis/code/listing.hpp"
#include "analysis/code/packing.hpp"
#include "assembler/assembler.hpp"
#include "assembler/operands.hpp"
#include "isa/operands.hpp"
#include "isa/slots.hpp"

namespace vliw5::analysis {
namespace {

// With these the page stays under 5 MB, even if JSON escapes every byte of the source.
constexpr size_t most_rows = 2500, most_line_bytes = 120, most_source_bytes = 250'000;

using Shown = std::set<const KernelProfile::Address*>;

size_t rows_of(const isa::CfInstruction& cf) { return 1 + cf.bundles.size() + cf.fetches.size(); }

Shown busiest_addresses(const std::list<KernelProfile>& kernels) {
  std::vector<std::pair<const KernelProfile::Address*, size_t>> all;
  for (const KernelProfile& profile : kernels)
    for (size_t address = 0; address < profile.addresses.size(); ++address)
      all.emplace_back(&profile.addresses[address], rows_of(profile.code->cf[address]));
  std::ranges::stable_sort(all, std::greater(), [](const auto& entry) { return entry.first->executions(); });
  Shown shown;
  size_t total = 0;
  for (const auto& [address, rows] : all) {
    total += rows;
    if (total > most_rows) break;
    shown.insert(address);
  }
  return shown;
}

std::optional<uint32_t> constant_word(const isa::Bundle& bundle, const isa::Source& source) {
  const auto high_word = [](double number) { return static_cast<uint32_t>(std::bit_cast<uint64_t>(number) >> 32); };
  if (source.sel == isa::sel::literal) return bundle.literals[source.chan];
  if (source.sel == isa::sel::one_double_low || source.sel == isa::sel::half_double_low) return 0;
  if (source.sel == isa::sel::one_double_high) return high_word(1);
  if (source.sel == isa::sel::half_double_high) return high_word(0.5);
  for (const assembler::InlineConstant& constant : assembler::inline_constants)
    if (constant.select == source.sel) return constant.bits;
  return std::nullopt;
}

// For each source, its value if it is a constant double, or else nothing. The first slot reads the high word.
std::vector<std::string> double_constants(const isa::Bundle& bundle, isa::SlotRun run) {
  const isa::AluInstruction &first = *bundle.slots[run.first], &last = *bundle.slots[run.end() - 1];
  std::vector<std::string> texts(info(first.op).sources);
  for (size_t i = 0; i < texts.size(); ++i) {
    const std::optional<uint32_t> high = constant_word(bundle, first.src[i]), low = constant_word(bundle, last.src[i]);
    if (info(first.op).source_types[i] != isa::ValueType::f64 || !high || !low) continue;
    const auto stored = std::bit_cast<double>(uint64_t{*high} << 32 | *low);
    const double magnitude = first.src[i].abs ? std::abs(stored) : stored;
    texts[i] = fmt::format("{}", first.src[i].neg ? -magnitude : magnitude);
    if (texts[i].find_first_not_of("-0123456789") == std::string::npos) texts[i] += ".0";
  }
  return texts;
}

class KernelTables {
 public:
  KernelTables(const KernelProfile& profile, CodeTables& tables)
      : profile_(profile),
        tables_(tables),
        index_(std::ssize(tables.kernels)),
        target_(profile.kernel.config().target()),
        numbers_(first_numbers(*profile.code)) {}

  void add(const Shown& shown, size_t& source_bytes) {
    int64_t left_out = 0;
    for (size_t address = 0; address < profile_.addresses.size(); ++address) {
      if (shown.contains(&profile_.addresses[address]))
        add_instruction(address);
      else
        ++left_out;
    }
    add_lines(source_bytes);
    Record& row = tables_.kernels.emplace_back();
    row.add("name", profile_.kernel.name());
    row.add("cf_instructions", int64_t{std::ssize(profile_.addresses)});
    row.add("left_out", left_out);
  }

 private:
  int64_t note_line(uint32_t line) { return *lines_.insert(line).first; }

  void add_instruction(size_t address) {
    const isa::CfInstruction& cf = profile_.code->cf[address];
    const KernelProfile::Address& counts = profile_.addresses[address];
    const ClausePacking packing = clause_packing(cf.bundles, target_);
    Record& row = tables_.instructions.emplace_back();
    row.add("kernel", index_);
    row.add("cf", static_cast<int64_t>(address));
    row.add("text", assembler::format_cf(cf, target_.generation));
    row.add("line", note_line(cf.line));
    row.add("executions", static_cast<int64_t>(counts.executions()));
    row.add("active_lanes", static_cast<int64_t>(counts.active_lanes));
    row.add("cycles", static_cast<int64_t>(counts.cycles));
    row.add("bundles", int64_t{std::ssize(cf.bundles)});
    row.add("fetches", int64_t{std::ssize(cf.fetches)});
    row.add("lower_bound", int64_t{packing.lower_bound});
    row.add("first_number", int64_t{numbers_[address]});
    for (size_t index = 0; index < cf.bundles.size(); ++index) add_bundle(cf.bundles[index], packing.bundles[index]);
    for (const isa::FetchInstruction& fetch : cf.fetches) {
      Record& cell = tables_.rows.emplace_back();
      cell.add("text", assembler::format_fetch(fetch, target_.generation));
      cell.add("line", note_line(fetch.line));
    }
  }

  // Under each slot's letter: why it is empty, or the operation that starts there.
  void add_bundle(const isa::Bundle& bundle, const BundlePacking& packing) {
    Record& row = tables_.rows.emplace_back();
    for (int slot = 0; slot < isa::max_slots; ++slot) {
      const std::string letter(1, isa::slot_letters[slot]);
      if (packing.slots[slot] != SlotUse::filled) {
        row.add(letter, std::string(name(packing.slots[slot])));
        continue;
      }
      const isa::AluOpInfo& op = info(bundle.slots[slot]->op);
      const isa::SlotRun run = isa::operation_at(bundle, slot);
      if (run.first != slot) continue;
      std::vector<std::string> texts;
      for (int part = slot; part < run.end(); ++part)
        texts.push_back(assembler::format_alu(bundle, part, target_.generation));
      row.add(letter + ".slots", std::move(texts));
      if (op.kind == isa::OpKind::fp64) row.add(letter + ".doubles", double_constants(bundle, run));
      row.add(letter + ".kind", static_cast<int64_t>(op.kind));
      row.add(letter + ".line", note_line(bundle.slots[slot]->line));
      if (packing.critical >> slot & 1) row.add(letter + ".critical", true);
    }
  }

  // A short file shows whole, comments and declarations too.
  void add_lines(size_t& source_bytes) {
    constexpr size_t short_file = 600, row_bytes = 8;
    const std::vector<std::string> source = kernel_source_lines(profile_.kernel);
    for (uint32_t line = 1; source.size() <= short_file && line <= source.size(); ++line) note_line(line);
    for (const uint32_t line : lines_) {
      if (line == 0 || line > source.size()) continue;
      const std::string text = source[line - 1].substr(0, most_line_bytes);
      source_bytes += row_bytes + text.size();
      if (source_bytes > most_source_bytes) return;
      Record& row = tables_.lines.emplace_back();
      row.add("kernel", index_);
      row.add("line", int64_t{line});
      row.add("text", text);
    }
  }

  const KernelProfile& profile_;
  CodeTables& tables_;
  const int64_t index_;
  const isa::Target target_;
  const std::vector<uint32_t> numbers_;
  std::set<uint32_t> lines_;
};

}  // namespace

CodeTables code_tables(const std::list<KernelProfile>& kernels) {
  const Shown shown = busiest_addresses(kernels);
  CodeTables tables;
  size_t source_bytes = 0;
  for (const KernelProfile& profile : kernels) KernelTables(profile, tables).add(shown, source_bytes);
  return tables;
}

}  // namespace vliw5::analysis
