#pragma once

#include "cli/command.hpp"
#include "sim/config/chips.hpp"
#include "sim/config/registry.hpp"
#include "sim/report/document.hpp"
#include "sim/source.hpp"
#include "support/files.hpp"
#include "support/record.hpp"

// Options that several commands take, and what they mean.
namespace vliw5::cli {

// The two sides of an option's "NAME=VALUE".
std::pair<std::string, std::string> split_assignment(std::string_view option, const std::string& text);

Option plugin_option();
config::Plugins chosen_plugins(const Arguments& arguments);  // Loads them.

Options chip_options(std::string_view default_chip = config::default_chip);
config::Config chosen_chip(const Arguments& arguments);
// For a command that names the chip in another way.
config::Config chosen_chip(const Arguments& arguments, const std::string& chip);

Option threads_option();
Option sample_option();

Option json_option();
// As aligned columns, or with --json as a list under `name`.
void print_table(const Arguments& arguments, const std::string& name, const Table& table);
void print_document(const Arguments& arguments, const report::Document& document);

Option kernel_option();
Option build_option();
Option pack_option();
il::Packing chosen_packing(const Arguments& arguments);
// The file that the first operand names.
Source chosen_source(const Arguments& arguments, Language language = Language::detect);

// The path itself. Throws InputError if it is the kernel's file or the chip's.
std::string output_path(const Arguments& arguments, const std::string& path);
// What -o names, opened, so that a bad path is refused before the work.
std::optional<OutputFile> chosen_output(const Arguments& arguments);
void commit_or_print(std::optional<OutputFile>& output, std::string_view text);

}  // namespace vliw5::cli
