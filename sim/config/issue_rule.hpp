#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// How 64-bit operations share the ALU: the values of fp64.issue. See docs/model.md.
namespace vliw5::config {

struct Config;
struct Parameter;

// The slots that one operation blocks.
enum class Slots : uint8_t {
  one,   // Any one of x, y, z and w.
  pair,  // xy or zw.
  xyzw,
  t,
  xyzwt,
  pipe,  // A sixth, which does nothing else.
};

// The times are in passes, from the operation's issue.
struct IssueCost {
  Slots slots = Slots::xyzw;
  int interval = 1;  // Until its slots are free.
  int latency = 1;   // Until its result can be used; at least the interval.
  bool operator==(const IssueCost&) const = default;
};

struct IssueCosts {
  IssueCost add{Slots::pair}, multiply, muladd;  // The defaults are fused4's.
  bool operator==(const IssueCosts&) const = default;
};

struct IssueRule {
  std::string name;
  IssueCosts costs;
  bool operator==(const IssueRule&) const = default;
};

// The built-in rules, then the chip's own.
std::vector<IssueRule> issue_rules(const Config& config);
// Those of the rule that fp64.issue names.
IssueCosts issue_costs(const Config& config);

// Throws InputError for a rule that is unknown or impossible.
void validate_issue_rules(const Config& config);

// A chip's own rules are set by keys of the form "fp64.rules.NAME.muladd.latency".
constexpr std::string_view rule_key_prefix = "fp64.rules.";
// Throws InputError for a key that is not of that form.
const Parameter& rule_parameter(const std::string& key);
std::vector<const Parameter*> rule_parameters(const Config& config);

}  // namespace vliw5::config
