#include "cli/options.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "cli/terminal.hpp"
#include "sim/config/settings.hpp"
#include "sim/plugins/loader.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace vliw5::cli {

std::pair<std::string, std::string> split_assignment(std::string_view option, const std::string& text) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos) throw InputError(fmt::format("--{} {}: expected NAME=VALUE", option, text));
  return {std::string(trim(text.substr(0, equals))), text.substr(equals + 1)};
}

Option plugin_option() { return {"plugin", "FILE", "Loads a plug-in: a FILE.cpp, or a FILE.so", true}; }
config::Plugins chosen_plugins(const Arguments& arguments) { return plugins::load(arguments.all("plugin")); }

Options chip_options(std::string_view default_chip) {
  return {{"chip", "CHIP", "A name, a chip FILE.toml or a RESULT.json; default " + std::string(default_chip)},
          {"set", "KEY=VALUE", "Changes a parameter; `vliw5 chips NAME` shows them all", true},
          plugin_option()};
}

config::Config chosen_chip(const Arguments& arguments) {
  return chosen_chip(arguments, arguments.value("chip").value_or(std::string(config::default_chip)));
}

config::Config chosen_chip(const Arguments& arguments, const std::string& chip) {
  const config::Plugins loaded = chosen_plugins(arguments);
  return config::with_settings(plugins::with_plugins(config::load_chip(chip), loaded), arguments.all("set"));
}

Option threads_option() { return {"threads", "N", "Host threads for one run; by default, or with 0, every core"}; }
Option sample_option() { return {"sample", "", "Estimates the timing from a part of the work, with an interval"}; }

Option json_option() { return {"json", "", "Prints one JSON object"}; }

void print_table(const Arguments& arguments, const std::string& name, const Table& table) {
  print(arguments.has("json") ? to_json(name, table) : table_text(table));
}

void print_document(const Arguments& arguments, const report::Document& document) {
  print(arguments.has("json") ? document.json() : document.text);
}

Option kernel_option() { return {"kernel", "NAME", "Which kernel of a file that holds several"}; }
Option build_option() {
  return {"build-options", "TEXT", "For OpenCL C, CUDA and shaders, such as '-D N=4 -cl-mad-enable'"};
}
Option pack_option() {
  return {"pack", "MODE", "full; none for one operation a bundle, as a baseline; or unoptimised"};
}

il::Packing chosen_packing(const Arguments& arguments) {
  return parse_packing(arguments.value("pack").value_or("full"));
}

Source chosen_source(const Arguments& arguments, Language language) {
  Source source = read_source(arguments.operands.at(0));
  source.language = language;
  source.kernel = arguments.value("kernel").value_or("");
  source.packing = chosen_packing(arguments);
  source.build_options = arguments.value("build-options").value_or("");
  source.on_warnings = warn;
  return source;
}

std::string output_path(const Arguments& arguments, const std::string& path) {
  std::error_code absent;
  for (const std::string& input : {arguments.operands.at(0), arguments.value("chip").value_or("")})
    if (std::filesystem::is_regular_file(path, absent) && std::filesystem::equivalent(path, input, absent))
      throw InputError("writing " + path + " would replace the input " + input);
  return path;
}

std::optional<OutputFile> chosen_output(const Arguments& arguments) {
  if (!arguments.has("output")) return std::nullopt;
  return std::optional<OutputFile>(std::in_place, output_path(arguments, *arguments.value("output")));
}

void commit_or_print(std::optional<OutputFile>& output, std::string_view text) {
  if (output)
    output->commit(text);
  else
    print(text);
}

}  // namespace vliw5::cli
