#include "cli/saved_arrays.hpp"

#include <fmt/core.h>

#include "cli/options.hpp"
#include "support/npy.hpp"

namespace vliw5::cli {

SavedArrays::SavedArrays(const Arguments& arguments) {
  for (const std::string& text : arguments.all("out")) add(arguments, text);
}

void SavedArrays::add(const Arguments& arguments, const std::string& text) {
  auto [name, path] = split_assignment("out", text);
  Output request;
  const size_t mark = path.find_last_of(":./");
  if (mark != std::string::npos && path[mark] == ':') {
    request.dtype = in_context("--out " + name, [type = path.substr(mark + 1)] { return parse_dtype(type); });
    path.resize(mark);
  }
  if (path == "-" || path.ends_with(".csv") || path.ends_with(".txt"))
    throw InputError(fmt::format("--out writes NumPy's format, not text, so name a FILE.npy in place of '{}'", path));
  if (!requests_.emplace(name, request).second) throw InputError(fmt::format("--out {} is given twice", name));
  const OutputFile& added = files_.emplace_back(name, output_path(arguments, path)).second;
  for (const auto& [other, file] : files_)
    if (other != name && file.same_file(added))
      throw InputError(fmt::format("{} and {} would both be saved to {}", other, name, path));
}

void SavedArrays::require_other_files(const analysis::Views& views) const {
  for (const auto& [name, file] : files_)
    if (views.writes(file)) throw InputError(name + " and a report or trace would be saved to one file");
}

void SavedArrays::save(const Result& result) {
  for (auto& [name, file] : files_) {
    write_npy(file, result.outputs.at(name));
    file.flush();
  }
  for (auto& [name, file] : files_) file.commit();
}

}  // namespace vliw5::cli
