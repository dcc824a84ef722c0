// The statements are from a forum thread on RV670's doubles; see docs/studies/double-precision.md.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "isa/check.hpp"
#include "studies/dp/elementwise.hpp"
#include "studies/dp/probes.hpp"

namespace vliw5::dp {
namespace {

constexpr double quoted_gflops = 350, one_fifth = 0.2;
constexpr double margin = 0.03;

// How much a verdict tells about real chips.
constexpr std::string_view restates = "restates the model", derived = "follows from the model",
                           outside = "outside evidence";

struct Claim {
  std::string_view name, statement, experiment;
  double measured = 0;
  std::string_view unit;
  bool holds = false;
  std::string detail;
  std::string_view basis, evidence;
};

bool near(double value, double stated) { return std::abs(value / stated - 1) <= margin; }

class Lab {
 public:
  explicit Lab(const config::Config& chip) : chip_(chip) {}

  Claim muladd_rate() const {
    const double ratio = muladd_ / single_;
    return {"muladd-rate",
            "Double multiply-adds run at 1/5 of the single rate.",
            "The probes independent and single.",
            ratio,
            "of the single rate",
            near(ratio, one_fifth),
            fmt::format("{:.1f} against {:.1f} GFLOPS.", muladd_, single_),
            restates,
            "The model takes the four slots of MULADD_64 from AMD's manuals. Cypress measures 541 GFLOPS in "
            "clpeak, a fifth of its peak; no such figure is known for RV670."};
  }

  Claim add_rate() const {
    const double adds = rate("add"), ratio = adds / (single_ / 2);
    return {"add-rate",
            "Double adds run at 2/5 of the single rate.",
            "The probes add and single, counting operations.",
            ratio,
            "of the single rate",
            near(ratio, 2 * one_fifth),
            fmt::format("{:.1f} GFLOPS.", adds),
            restates,
            "The model takes the two slots of ADD_64 from AMD's manuals, and AMD's compiler emits them so."};
  }

  Claim multiply_rate() const {
    const double ratio = rate("multiply") / (muladd_ / 2);
    return {"multiply-rate",
            "Double multiplies run at the rate of multiply-adds.",
            "The probes multiply and independent, counting operations.",
            ratio,
            "of the multiply-add's rate",
            near(ratio, 1),
            "",
            restates,
            "The model takes the four slots of MUL_64 from AMD's manuals, and AMD's compiler emits them so."};
  }

  Claim t_is_free() const {
    const double ratio =
        rate_listing(find_probe("beside-t").mix, chip_).run(chip_).stats().number("gflops.dp") / muladd_;
    return {"t-is-free",
            "Doubles do not use t, so a 32-bit operation can run there beside one.",
            "The doubles of the probe beside-t, against independent.",
            ratio,
            "of the doubles' own rate",
            near(ratio, 1),
            "",
            restates,
            "The model allows it because AMD's compiler does: its divide has RECIP_IEEE beside a MUL_64."};
  }

  Claim single_pass() const {
    const double ratio = rate("chain") / muladd_;
    return {"single-pass",
            "A double multiply-add takes one pass, with no extra stages.",
            "The probes chain and independent.",
            ratio,
            "of the independent rate",
            near(ratio, 1),
            "",
            outside,
            "On Cypress, clpeak runs one chain as fast as four: 540.76 and 535.31 GFLOPS. For RV670 this is assumed."};
  }

  Claim quoted_in_doubles() const {
    const double best = std::max(muladd_, rate("add"));
    return {"350-in-doubles",
            "The chip reaches 350 GFLOPS in doubles.",
            "The faster of the probes independent and add.",
            best,
            "GFLOPS",
            best >= quoted_gflops,
            "",
            restates,
            "It is the 1/5 rate times the clock. AMD's architect withdraws the figure in the thread."};
  }

  // Adds singles to twelve doubles, a full bundle at a time, until the rate is reached or the clause is full.
  Claim quoted_in_a_mix() const {
    constexpr int doubles = 12, most_singles = isa::alu_clause_slots - doubles * isa::channels;
    int singles = 0;
    double gflops = muladd_;
    for (int more = doubles % isa::max_slots; more <= most_singles && gflops < quoted_gflops; more += isa::max_slots) {
      singles = more;
      gflops = measure_gflops({.doubles = doubles, .singles = singles}, chip_);
    }
    const bool holds = gflops >= quoted_gflops;
    return {"350-in-a-mix",
            "A mix of singles and doubles reaches 350 GFLOPS.",
            "Clauses of twelve double multiply-adds, with the fewest single ones that reach it.",
            holds ? 1.0 * doubles / (doubles + singles) : 0,
            "of the operations can be doubles",
            holds,
            fmt::format("{} singles to {} doubles give {:.1f} GFLOPS.", singles, doubles, gflops),
            derived,
            "It needs every slot filled. The applications that AMD measured are not known."};
  }

  Claim better_by_scheduling() const {
    const double ratio = rate("chain") / measure_gflops({.singles = isa::alu_clause_slots, .chained = true}, chip_);
    return {"better-by-scheduling",
            "Doubles can do better than 1/5, depending on how the singles pack.",
            "One dependent chain in each precision.",
            ratio,
            "of the single rate",
            ratio > one_fifth * (1 + margin),
            "A chain fills one slot of five in singles.",
            outside,
            "On Cypress, one chain in clpeak gives 542.26 GFLOPS in singles and 540.76 in doubles."};
  }

  Claim worse_by_width() const {
    Mix singles = find_probe("single").mix, doubles = find_probe("independent").mix;
    doubles.gprs = std::min(chip_.simd.registers / 2, isa::addressable_gprs - chip_.isa.clause_temporaries);
    singles.gprs = doubles.gprs / 2;
    const Result narrow = rate_listing(singles, chip_).run(chip_), wide = rate_listing(doubles, chip_).run(chip_);
    const double ratio = total_gflops(wide) / total_gflops(narrow);
    return {"worse-by-width",
            "Doubles can do worse than 1/5, because the data is wider.",
            "The probes single and independent, the second with twice the registers.",
            ratio,
            "of the single rate",
            ratio < one_fifth * (1 - margin),
            fmt::format("{} registers leave {} wavefronts to hide latency, and {} leave {}. Streaming alone cannot do "
                        "it: twice the bytes cost at most half the rate.",
                        singles.gprs, narrow.main.resident_wavefronts, doubles.gprs, wide.main.resident_wavefronts),
            derived,
            "It rests on the size of the register file and on the latency of a clause switch."};
  }

  Claim no_transcendentals() const {
    int native = 0;
    for (size_t op = 0; op < isa::alu_ops.size(); ++op) {
      const isa::AluOpInfo& row = isa::alu_ops[op];
      native += row.kind == isa::OpKind::fp64 && row.grouping == isa::Grouping::single &&
                isa::available(static_cast<isa::AluOp>(op), chip_.target());
    }
    return {"no-transcendentals",
            "There are no native double transcendentals.",
            "The chip's 64-bit opcodes that run in t; and IL macros for sin and exp.",
            1.0 * native,
            "opcodes",
            native == 0,
            fmt::format("sin takes {} bundles, and exp {}.", bundles_of(functions::sin, chip_),
                        bundles_of(functions::exp, chip_)),
            outside,
            "AMD's manuals list none before Evergreen, which adds rough reciprocals and roots."};
  }

  Claim divide_cost() const {
    const double bundles = bundles_of(functions::divide, chip_);
    return {"divide-cost",
            "A double divide is a long sequence of other operations.",
            "IL's ddiv, as our compiler expands it.",
            bundles,
            "bundles",
            bundles > bundles_of(functions::muladd, chip_),
            "",
            outside,
            "AMD's own expansion in the thread has 12 bundles; `dp accuracy LISTING` measures it."};
  }

 private:
  double rate(std::string_view probe) const { return measure_gflops(find_probe(probe).mix, chip_); }

  const config::Config& chip_;
  const double single_ = rate("single"), muladd_ = rate("independent");
};

}  // namespace

Report claims(const config::Config& chip) {
  require_doubles(chip);
  const Lab lab(chip);
  Report report{Record{{"chip", chip.name}, {"rule", chip.fp64.issue}},
                {{"claims", {}}},
                fmt::format("The thread's claims, on {} under {}:\n", chip.name, chip.fp64.issue)};
  for (const Claim& claim : {lab.muladd_rate(), lab.add_rate(), lab.multiply_rate(), lab.t_is_free(), lab.single_pass(),
                             lab.quoted_in_doubles(), lab.quoted_in_a_mix(), lab.better_by_scheduling(),
                             lab.worse_by_width(), lab.no_transcendentals(), lab.divide_cost()}) {
    const std::string verdict = claim.holds ? "holds" : "fails";
    report.tables[0].second.push_back(Record{{"name", std::string(claim.name)},
                                             {"claim", std::string(claim.statement)},
                                             {"experiment", std::string(claim.experiment)},
                                             {"measured", claim.measured},
                                             {"unit", std::string(claim.unit)},
                                             {"detail", claim.detail},
                                             {"verdict", verdict},
                                             {"basis", std::string(claim.basis)},
                                             {"evidence", std::string(claim.evidence)}});
    const std::string indent(verdict.size() + 2, ' ');
    report.text += fmt::format("\n{}  {}\n", verdict, claim.statement) +
                   paragraph(fmt::format("{} Measured: {:.3g} {}.{}{}", claim.experiment, claim.measured, claim.unit,
                                         claim.detail.empty() ? "" : " ", claim.detail),
                             indent) +
                   paragraph(fmt::format("Basis: {}. {}", claim.basis, claim.evidence), indent);
  }
  return report;
}

}  // namespace vliw5::dp
