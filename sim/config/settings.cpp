#include "sim/config/settings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/config/chips.hpp"
#include "sim/config/registry.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace vliw5::config {
namespace {

bool needs_t_word(const Config& config) { return config.simd.t_slot || config.simd.slots > isa::channels; }

std::string unmet_need(const Config& config, const Parameter& parameter, SettingsFrom from);

bool reads(const Plugin& plugin, const Mechanism& mechanism, const Parameter& parameter) {
  return parameter.owner == &plugin || mechanism.reads == parameter.key;
}

// A policy has no effect if none of the keys that name it has.
std::string unmet_need_of_policy(const Config& config, const Mechanism& policy, SettingsFrom from) {
  std::string missing;
  for (const Parameter& row : chip_parameters()) {
    if (row.policy_kind != policy.kind || row.get(config) != Value(policy.name)) continue;
    missing = unmet_need(config, row, from);
    if (missing.empty()) break;
  }
  return missing;
}

// A parameter that belongs to some mechanisms matters only while one of them is in use.
std::string unmet_need_of_readers(const Config& config, const Parameter& parameter, SettingsFrom from) {
  std::vector<std::string> ways;
  for (const auto& plugin : known_plugins()) {
    for (const Mechanism& mechanism : plugin->mechanisms) {
      if (mechanism.enabled_by == parameter.key) return {};
      if (reads(*plugin, mechanism, parameter)) std::ranges::copy(ways_to_use(mechanism), std::back_inserter(ways));
    }
  }
  if (ways.empty()) return {};
  std::string missing = fmt::format("{}", fmt::join(ways, " or "));
  for (const auto& [plugin, mechanism] : active_mechanisms(config)) {
    if (!reads(*plugin, *mechanism, parameter)) continue;
    missing = from == SettingsFrom::user ? unmet_need_of_policy(config, *mechanism, from) : "";
    if (missing.empty()) break;
  }
  return missing;
}

std::string unmet_need(const Config& config, const Parameter& parameter, SettingsFrom from) {
  for (const Condition& condition : parameter.conditions) {
    const bool binds = from == SettingsFrom::user || condition.binds_files;
    if (binds && !condition.holds(config)) return condition.needs;
  }
  return parameter.policy_kind.empty() ? unmet_need_of_readers(config, parameter, from) : "";
}

// Brings along what a setting implies, but never overrides another setting.
void derive(Config& config, const Config& before, std::span<const Setting> settings) {
  const auto unset = [&](std::string_view key) {
    return std::none_of(settings.begin(), settings.end(), [&](const Setting& s) { return s.parameter->key == key; });
  };
  // Cayman's encoding has four slots and no t. A wider design takes Evergreen's.
  if (!config.features().t_word && unset("isa.generation") && needs_t_word(config))
    config.isa.generation = isa::Generation::evergreen;
  if (!config.features().t_word && unset("simd.slots")) config.simd.slots = std::min(config.simd.slots, isa::channels);
  if (!config.features().t_word && unset("simd.t_slot")) config.simd.t_slot = false;
  if (!config.features().vertex_cache && unset("vertex.kib")) config.vertex.kib = 0;
  if (unset("isa.compute") && (config.lds.kib > 0 || config.isa.generation != isa::Generation::r600)) {
    config.isa.compute = true;
  }
  if (unset("isa.global_buffer") && config.isa.compute) config.isa.global_buffer = true;
  if (unset("gds.kib") && !config.features().gds) config.gds.kib = 0;
  if (unset("simd.units")) config.simd.units = std::min(config.simd.units, config.simd.lanes);
  if (unset("simd.engines")) config.simd.engines = std::min(config.simd.engines, config.simd.count);
  if (unset("dram.interleave_bytes")) {
    config.dram.interleave_bytes = std::max(config.dram.interleave_bytes, config.cache.line_bytes);
  }
  if (unset("lds.banks") && config.lds.kib > 0 && config.lds_kind() != before.lds_kind()) {
    config.lds.banks = built_in_chip(config.features().banked_lds ? "cypress" : "rv770").lds.banks;
  }
}

void require(bool holds, const std::string& reason) {
  if (!holds) throw InputError("impossible chip: " + reason);
}

void validate_cache(std::string_view name, int kib, int parts, int ways, int line_bytes) {
  const int lines = kib * 1024 / parts / line_bytes;
  require(kib == 0 || lines >= std::max(ways, 1),
          fmt::format("{}.kib={} leaves {} lines of {} bytes in each cache, too few for a set of {}", name, kib, lines,
                      line_bytes, std::max(ways, 1)));
}

Config applied(Config config, std::span<const Setting> settings) {
  const Config before = config;
  for (const auto& [row, value] : settings) row->write(config, *row, value);
  derive(config, before, settings);
  attach_plugins(config);
  validate(config);
  return config;
}

std::vector<Setting> parse_settings(const std::vector<std::string>& texts) {
  std::vector<Setting> parsed;
  parsed.reserve(texts.size());
  for (const std::string& text : texts) parsed.push_back(parse_setting(text));
  return parsed;
}

}  // namespace

Setting parse_setting(std::string_view text) {
  const size_t equals = text.find('=');
  if (equals == std::string_view::npos) throw InputError(fmt::format("a setting is KEY=VALUE, not '{}'", text));
  const Parameter& row = parameter(trim(text.substr(0, equals)));
  return {&row, row.parse(trim(text.substr(equals + 1)))};
}

Config with_settings(Config config, std::span<const Setting> settings, SettingsFrom from) {
  const Config before = config;
  config = applied(std::move(config), settings);
  for (const Setting& setting : settings) {
    const Parameter& row = *setting.parameter;
    const std::string missing = unmet_need(config, row, from);
    const bool new_rule = config.rules != before.rules && row.key.starts_with(rule_key_prefix);
    if (!missing.empty() && (new_rule || row.get(config) != row.get(before))) {
      throw InputError(fmt::format("{} would have no effect on {}: it needs {}", row.key, config.name, missing));
    }
  }
  return config;
}

Config with_settings(const Config& config, const std::vector<std::string>& settings) {
  return with_settings(config, std::span<const Setting>(parse_settings(settings)));
}

std::vector<bool> have_effect(const Config& config, const std::vector<std::string>& settings) {
  const std::vector<Setting> parsed = parse_settings(settings);
  const Config changed = applied(config, parsed);
  std::vector<bool> effects;
  for (const Setting& setting : parsed) effects.push_back(missing_for(changed, *setting.parameter).empty());
  return effects;
}

void validate(const Config& config) {
  for (const Parameter* row : parameters(config)) row->check(row->get(config));
  validate_issue_rules(config);
  require(config.isa.compute || config.lds.kib == 0, "an LDS (lds.kib) needs compute mode (isa.compute)");
  require(config.isa.compute || config.isa.generation == isa::Generation::r600,
          "R700 and later chips always have compute mode (isa.compute)");
  require(config.isa.global_buffer || !config.isa.compute,
          "compute mode (isa.compute) needs the global buffer (isa.global_buffer) for its results");
  require(config.gds.kib == 0 || config.features().gds,
          "only isa.generation=evergreen or cayman has instructions for gds.kib");
  require(config.vertex.kib == 0 || config.features().vertex_cache,
          "isa.generation=cayman has no clause that uses vertex.kib");
  require(config.features().t_word || !needs_t_word(config),
          "isa.generation=cayman encodes at most four simd.slots, and no simd.t_slot");
  require(config.simd.units <= config.simd.lanes, "simd.units is more than simd.lanes");
  require(config.simd.engines <= config.simd.count, "simd.engines is more than simd.count");
  require(config.simd.registers > 2 * config.isa.clause_temporaries,
          "two sets of isa.clause_temporaries leave none of simd.registers");
  require(config.cache.line_bytes <= config.dram.interleave_bytes,
          "a line (cache.line_bytes) must lie on one channel (dram.interleave_bytes)");
  require(config.dram.interleave_bytes <= config.dram.row_bytes, "dram.interleave_bytes is more than dram.row_bytes");
  require(2 * config.dram.refresh_ns <= config.dram.refresh_interval_ns,
          "dram.refresh_ns is more than half of dram.refresh_interval_ns");
  validate_cache("l1", config.l1.kib, 1, config.l1.ways, config.cache.line_bytes);
  validate_cache("vertex", config.vertex.kib, 1, config.l1.ways, config.cache.line_bytes);
  validate_cache("l2", config.l2.kib, config.l2_slices(), config.l2.ways, config.cache.line_bytes);
}

Config checked(Config config) {
  if (config.plugins.empty()) attach_plugins(config);
  validate(config);
  return config;
}

std::string missing_for(const Config& config, const Parameter& parameter) {
  return unmet_need(config, parameter, SettingsFrom::user);
}

}  // namespace vliw5::config
