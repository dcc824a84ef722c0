#include "studies/validation/programs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <filesystem>

#include "frontend_llvm/toolchain.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace vliw5::validation {

Programs::Programs(const std::string& folder) : folder_(folder) {
  namespace fs = std::filesystem;
  if (folder.empty()) return;
  try {
    for (const auto& entry : fs::recursive_directory_iterator(folder, fs::directory_options::skip_permission_denied))
      paths_.push_back(entry.path());
  } catch (const fs::filesystem_error& error) {
    throw InputError(fmt::format("cannot look for programs in '{}': {}", folder, error.code().message()));
  }
  std::ranges::sort(paths_);
}

std::string Programs::find(const std::string& ending) const {
  if (folder_.empty()) throw MissingProgram(fmt::format("It needs its author's {}; see --programs", ending));
  const auto found =
      std::ranges::find_if(paths_, [&](const std::string& path) { return path.ends_with("/" + ending); });
  if (found == paths_.end()) throw MissingProgram(fmt::format("{} is not under {}", ending, folder_));
  return *found;
}

std::string Programs::strings_of(const std::string& ending, const std::vector<std::string>& defines) const {
  const std::string text = read_file(find(ending));
  const std::string clang = opencl_c::Toolchain({}).clang;
  if (clang.empty()) throw MissingProgram(fmt::format("{} holds its kernel as C, which needs clang-19", ending));
  std::vector<std::string> command = {clang, "-E", "-P", "-x", "c", "-"};
  command.insert(command.end(), defines.begin(), defines.end());
  std::string log;
  const std::string code = opencl_c::output_of(run_program(command, text, std::chrono::seconds(30)), log);

  const std::vector<std::string_view> parts = split(code, "\"");
  std::string joined;
  for (size_t inside = 1; inside < parts.size(); inside += 2) joined += parts[inside];
  return boost::replace_all_copy(joined, "\\n", "\n");
}

}  // namespace vliw5::validation
