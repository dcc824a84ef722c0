#include "tests/oracle/trial/trial.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "frontend_il/parser.hpp"
#include "tests/oracle/trial/inputs.hpp"

namespace vliw5::oracle {
namespace {

using Lines = std::vector<std::string>;

std::string text_of(const Lines& lines) { return fmt::format("{}\n", fmt::join(lines, "\n")); }

const char* name_of(il::Packing packing) {
  if (packing == il::Packing::unoptimised) return "unoptimised";
  return packing == il::Packing::full ? "packed" : "not packed";
}

// The first line of a message, without the numbers that deleting lines would change.
std::string gist(const Verdict& verdict) {
  std::string text = verdict.refused ? verdict.difference.substr(0, verdict.difference.find('\n')) : "";
  std::erase_if(text, [](unsigned char c) { return std::isdigit(c); });
  return text;
}

class Shrinker {
 public:
  Shrinker(Rig& rig, const std::string& text, uint64_t seed, const Outcome& failure)
      : rig_(rig),
        failure_(failure),
        lines_(il::parse(text, "IL").lines),
        setup_(random_setup(il::parse(text, "IL"), seed)) {}

  std::string run() {
    for (size_t before = 0; before != lines_.size();) {
      before = lines_.size();
      for (size_t length = lines_.size() / 2; length > 0; length = length > 4 ? length * 2 / 3 : length - 1)
        delete_runs(length);
      unwrap_blocks();
    }
    const Variant variant = *failure_.failed;
    return fmt::format("{}; {}, {}: {}\n", text_of(lines_), name_of(variant.packing),
                       variant.functional ? "functional" : "timed", failure_.verdict.difference);
  }

 private:
  void delete_runs(size_t length) {
    const size_t stride = length > 4 ? length / 2 : 1;
    for (size_t end = lines_.size(); end >= length; end = std::min(end - stride, lines_.size())) {
      Lines shorter = lines_;
      shorter.erase(shorter.begin() + (end - length), shorter.begin() + end);
      adopt_if_failing(shorter);
    }
  }

  // Deletes an opening line together with a later closing one.
  void unwrap_blocks() {
    const auto opens = [](const std::string& line) { return line.starts_with("if") || line.find("loop") < 6; };
    for (size_t first = 0; first < lines_.size(); ++first) {
      for (size_t last = first + 1; last < lines_.size() && opens(lines_[first]); ++last) {
        if (!lines_[last].starts_with("end")) continue;
        Lines shorter = lines_;
        shorter.erase(shorter.begin() + last);
        shorter.erase(shorter.begin() + first);
        adopt_if_failing(shorter);
      }
    }
  }

  void adopt_if_failing(const Lines& lines) {
    const std::string text = text_of(lines);
    try {
      const il::Module module = il::parse(text, "IL");
      const Verdict verdict = rig_.compare(text, setup_, rig_.expect(module, setup_), *failure_.failed);
      if (verdict.difference.empty() || gist(verdict) != gist(failure_.verdict)) return;
      lines_ = lines;
      failure_.verdict = verdict;
    } catch (const std::exception&) {
      // What is left is no longer a program, or no longer defined.
    }
  }

  Rig& rig_;
  Outcome failure_;
  Lines lines_;
  Setup setup_;
};

}  // namespace

Outcome try_program(Rig& rig, const std::string& text, uint64_t seed) {
  const il::Module module = il::parse(text, "IL");
  const Setup setup = random_setup(module, seed);
  const Outputs expected = rig.expect(module, setup);
  std::vector<Variant> variants{{il::Packing::full, seed % 2 == 0}};
  if (seed % 5 == 0) variants.insert(variants.begin(), {il::Packing::none, seed % 2 != 0});
  if (seed % 5 == 1) variants.insert(variants.begin(), {il::Packing::unoptimised, seed % 2 != 0});
  Outcome outcome;
  for (const Variant variant : variants) {
    outcome.verdict = rig.compare(text, setup, expected, variant);
    if (!outcome.verdict.difference.empty()) return {variant, outcome.verdict};
  }
  return outcome;
}

std::string shrink(Rig& rig, const std::string& text, uint64_t seed, const Outcome& failure) {
  return Shrinker(rig, text, seed, failure).run();
}

}  // namespace vliw5::oracle
