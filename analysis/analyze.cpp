#include "analysis/analyze.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "analysis/code/estimate.hpp"
#include "analysis/code/listing.hpp"
#include "analysis/code/packing.hpp"
#include "assembler/assembler.hpp"
#include "isa/operands.hpp"
#include "isa/slots.hpp"
#include "sim/config/chips.hpp"
#include "sim/exec/demand.hpp"
#include "sim/timing/occupancy.hpp"
#include "support/arithmetic.hpp"

namespace vliw5::analysis {
namespace {

using SlotCounts = std::array<int64_t, slot_use_names.size()>;

void count_slots(const ClausePacking& clause, SlotCounts& counts) {
  for (const BundlePacking& bundle : clause.bundles)
    for (const SlotUse use : bundle.slots) ++counts[static_cast<size_t>(use)];
}

void add_empty_slots(Record& record, const SlotCounts& counts) {
  for (size_t use = 1; use < counts.size(); ++use)
    record.add(fmt::format("empty_slots.{}", slot_use_names[use]), counts[use]);
}

// "y z w: dependence; t: grouping".
std::string empty_slots_text(const BundlePacking& bundle) {
  std::map<SlotUse, std::vector<char>> slots;
  for (int slot = 0; slot < isa::max_slots; ++slot)
    if (bundle.slots[slot] != SlotUse::filled) slots[bundle.slots[slot]].push_back(isa::slot_letters[slot]);
  std::vector<std::string> parts;
  for (const auto& [use, letters] : slots) parts.push_back(fmt::format("{}: {}", fmt::join(letters, " "), name(use)));
  return fmt::format("{}", fmt::join(parts, "; "));
}

// The kernel as one chip has it.
class Study {
 public:
  Study(const Source& source, const config::Config& chip, std::string label)
      : label_(std::move(label)), kernel_(source, chip) {
    const isa::Metadata& metadata = kernel_.program().metadata;
    if (metadata.stage == isa::Stage::vertex) throw InputError({source.name}, "vertex programs cannot be analysed");
    decoded_ = &kernel_.decoded(metadata.stage).decoded();
    numbers_ = first_numbers(code());
    occupancy_ = timing::occupancy(demand(), chip);
    const isa::Target target = chip.target();
    for (const isa::CfInstruction& cf : code().cf) clauses_.push_back(clause_packing(cf.bundles, target));
  }

  const std::string& label() const { return label_; }
  std::string name() const { return kernel_.name(); }

  Record figures(std::optional<uint32_t> trips) const {
    const Record own = kernel_.figures();
    Record row;
    row.add("chip", label_);
    for (const char* key : {"gprs", "stack_entries", "lds_bytes"}) row.add(key, own.at(key));
    row.add("occupancy.wavefronts", int64_t{occupancy_.wavefronts});
    row.add("occupancy.limit", std::string(occupancy_.limit));
    for (const char* key : {"cf_instructions", "alu_clauses", "fetch_clauses", "fetches", "bundles"})
      row.add(key, own.at(key));
    add_packing(row, own.number("bundles"));
    if (own.number("fetches") > 0) row.add("bundles_per_fetch", own.number("bundles") / own.number("fetches"));
    add_estimate(row, trips);
    return row;
  }

  void add_clause_rows(Table& table) const {
    for (size_t address = 0; address < clauses_.size(); ++address) {
      const ClausePacking& clause = clauses_[address];
      if (clause.bundles.empty()) continue;
      Record& row = table.emplace_back(place(address));
      row.add("bundles", int64_t{std::ssize(clause.bundles)});
      row.add("lower_bound", int64_t{clause.lower_bound});
      row.add("critical_path", int64_t{clause.critical_path});
      SlotCounts counts{};
      count_slots(clause, counts);
      add_empty_slots(row, counts);
      row.add("path", path(address));
    }
  }

  void add_bundle_rows(Table& table) const {
    for (size_t address = 0; address < clauses_.size(); ++address) {
      int64_t number = numbers_[address];
      for (const BundlePacking& bundle : clauses_[address].bundles) {
        Record& row = table.emplace_back(place(address));
        row.add("number", number++);
        for (int slot = 0; slot < isa::max_slots; ++slot)
          row.add({isa::slot_letters[slot]}, std::string(analysis::name(bundle.slots[slot])));
        row.add("critical", isa::slot_names(bundle.critical));
      }
    }
  }

  // It still assembles: the notes are comments.
  std::string annotated_listing() const {
    constexpr int note_column = 68;
    std::string text;
    for (const assembler::ListingLine& line : assembler::listing(code(), kernel_.program().generation)) {
      const std::string note = line.kind == assembler::ListingLine::Kind::alu ? note_on(line) : "";
      text += note.empty() ? line.text + '\n' : fmt::format("{:<{}} ;{}\n", line.text, note_column, note);
    }
    return text;
  }

 private:
  const isa::Code& code() const { return decoded_->code; }

  exec::Demand demand() const {
    const isa::Metadata& metadata = kernel_.program().metadata;
    const auto [x, y, z] = metadata.group.value_or(std::array<uint32_t, 3>{1, 1, 1});
    const auto wavefronts = static_cast<int>(divide_up(x * y * z, kernel_.config().simd.lanes));
    return exec::demand_of(*decoded_, kernel_.config(), wavefronts);
  }

  Record place(size_t address) const {
    Record row;
    row.add("chip", label_);
    row.add("cf", static_cast<int64_t>(address));
    return row;
  }

  void add_packing(Record& row, double bundles) const {
    int64_t lower_bound = 0, critical_path = 0;
    SlotCounts counts{};
    std::array<double, isa::max_slots> filled{};
    for (const ClausePacking& clause : clauses_) {
      lower_bound += clause.lower_bound;
      critical_path += clause.critical_path;
      count_slots(clause, counts);
      for (const BundlePacking& bundle : clause.bundles)
        for (int slot = 0; slot < isa::max_slots; ++slot) filled[slot] += bundle.slots[slot] == SlotUse::filled;
    }
    row.add("lower_bound", lower_bound);
    row.add("critical_path", critical_path);
    row.add("packing", isa::packing(code(), kernel_.config().target()));
    for (int slot = 0; slot < isa::max_slots; ++slot)
      row.add(fmt::format("slots.{}", isa::slot_letters[slot]), ratio(filled[slot], bundles));
    add_empty_slots(row, counts);
  }

  void add_estimate(Record& row, std::optional<uint32_t> trips) const {
    const std::vector<Cost> costs = estimate(*decoded_, kernel_.config(), occupancy_, trips);
    for (const Cost& cost : costs) row.add(fmt::format("cycles.{}", cost.resource), cost.cycles);
    const double fetching = std::max(row.number("cycles.texture"), row.number("cycles.l1"));
    if (fetching > 0) row.add("alu_fetch_ratio", row.number("cycles.alu") / fetching);
    row.add("bottleneck", std::string(std::ranges::max(costs, {}, &Cost::cycles).resource));
  }

  // "12.x MUL", "13.xyzw MULADD_64" and so on.
  std::vector<std::string> path(size_t address) const {
    std::vector<std::string> steps;
    for (size_t index = 0; index < clauses_[address].bundles.size(); ++index) {
      const isa::SlotMask slots = clauses_[address].bundles[index].critical;
      if (slots == 0) continue;
      const isa::AluOp op = code().cf[address].bundles[index].slots[std::countr_zero(slots)]->op;
      steps.push_back(fmt::format("{}.{} {}", numbers_[address] + index, isa::slot_names(slots), info(op).name));
    }
    return steps;
  }

  std::string note_on(const assembler::ListingLine& line) const {
    const BundlePacking& bundle = clauses_[line.cf].bundles[line.index];
    const auto& slots = code().cf[line.cf].bundles[line.index].slots;
    const bool first = std::none_of(slots.begin(), slots.begin() + line.slot, [](const auto& slot) { return slot; });
    const std::string empty = first ? empty_slots_text(bundle) : "";
    const bool critical = bundle.critical >> line.slot & 1;
    return empty.empty() ? (critical ? " *" : "") : fmt::format(" {} {}", critical ? '*' : ' ', empty);
  }

  std::string label_;
  Kernel kernel_;
  const exec::DecodedKernel* decoded_ = nullptr;
  std::vector<uint32_t> numbers_;
  timing::Occupancy occupancy_;
  std::vector<ClausePacking> clauses_;  // By CF address.
};

std::vector<config::Config> every_chip() {
  std::vector<config::Config> chips;
  for (const config::Chip& chip : config::chips()) chips.push_back(config::built_in_chip(chip.name));
  std::ranges::stable_partition(chips, [](const auto& chip) { return chip.name == config::default_chip; });
  return chips;
}

// A column for each chip.
std::string side_by_side(const Table& chips) {
  Table table;
  for (const auto& [key, first] : chips.front()) {
    if (key == "chip") continue;
    Record& row = table.emplace_back();
    row.add("", key);
    for (const Record& chip : chips) {
      const Value* value = chip.find(key);
      if (!value) continue;
      const double* real = std::get_if<double>(value);
      row.add(chip.text("chip"), real ? fmt::format("{:.{}f}", *real, key.starts_with("cycles.") ? 0 : 2) : *value);
    }
  }
  return table_text(table);
}

std::string clauses_text(const Table& clauses, const std::string& chip) {
  Table table;
  const Record* longest = nullptr;
  for (const Record& clause : clauses) {
    if (clause.text("chip") != chip) break;
    if (!longest || clause.number("critical_path") > longest->number("critical_path")) longest = &clause;
    Record& row = table.emplace_back();
    for (const char* key : {"cf", "bundles", "lower_bound", "critical_path"}) row.add(key, clause.at(key));
    std::vector<std::string> reasons;
    for (const auto& [reason, count] : clause.under("empty_slots"))
      if (std::get<int64_t>(count) > 0) reasons.push_back(fmt::format("{} {}", value_text(count), reason));
    row.add("empty slots", reasons);
  }
  if (!longest) return "";
  std::string text = fmt::format("\nALU clauses on {}\n{}\nThe longest critical path, in CF {:02}", chip,
                                 table_text(table), longest->number("cf"));
  constexpr size_t steps_a_line = 4;
  const auto& steps = std::get<std::vector<std::string>>(longest->at("path"));
  for (size_t i = 0; i < steps.size(); ++i)
    text += fmt::format("{} {} {}", i % steps_a_line ? "" : "\n", i ? "->" : "", steps[i]);
  return text + '\n';
}

std::string refusals_text(const Table& refused) {
  std::string text = refused.empty() ? "" : "\n";
  for (const Record& row : refused) {
    const std::string cause = row.text("cause");
    text += fmt::format("Not on {}: {}\n", row.text("chip"), cause.substr(0, cause.find('\n')));
  }
  return text;
}

}  // namespace

Document analyze(const Source& source, AnalyzeOptions options) {
  if (options.chips.empty()) options.chips = every_chip();
  std::vector<Study> studies;
  Table chips, clauses, bundles, refused;
  std::map<std::string, int> namesakes;
  for (const config::Config& chip : options.chips) {
    const int count = ++namesakes[chip.name];
    const std::string label = count == 1 ? chip.name : fmt::format("{}#{}", chip.name, count);
    try {
      studies.emplace_back(source, chip, label);
    } catch (const InputError& error) {
      Record& row = refused.emplace_back();
      row.add("chip", label);
      row.add("cause", std::string(error.what()));
    }
  }
  if (studies.empty()) throw InputError(refused.front().text("cause"));
  for (const Study& study : studies) {
    chips.push_back(study.figures(options.trips));
    study.add_clause_rows(clauses);
    if (options.listing) study.add_bundle_rows(bundles);
  }

  const Study& first = studies.front();
  Document document{.tables = {{"chips", chips}, {"clauses", clauses}, {"refused", refused}}};
  document.values.add("kernel", first.name());
  document.text = fmt::format("{}, without running it\n\n", first.name()) + side_by_side(chips) +
                  refusals_text(refused) + clauses_text(clauses, first.label());
  if (options.listing) {
    document.tables.emplace_back("bundles", std::move(bundles));
    document.text += fmt::format("\n; On {}. A * marks the critical path; the rest says why slots are empty.\n{}",
                                 first.label(), first.annotated_listing());
  }
  return document;
}

}  // namespace vliw5::analysis
