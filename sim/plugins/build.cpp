#include "sim/plugins/build.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <boost/algorithm/string/erase.hpp>
#include <cstring>
#include <filesystem>

#include "support/embedded.hpp"
#include "support/environment.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"
#include "support/process.hpp"
#include "support/temporary_folder.hpp"

namespace vliw5 {
std::span<const EmbeddedFile> plugin_headers();
}

namespace vliw5::plugins {
namespace {

namespace fs = std::filesystem;

constexpr std::array compiler_flags = {
    "-std=c++20", "-O2", "-fPIC", "-shared", "-fvisibility=hidden", "-ffp-contract=off", "-Werror=return-type"};
constexpr std::chrono::seconds compile_limit{300};

// Taken at load, before anyone can change the folder.
const std::string own_library = [] {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&plugin_headers), &library);
  return fs::absolute(library.dli_fname).string();
}();

// The version in the mark that vliw5_interface.hpp leaves; empty if there is none.
std::string_view marked_version(std::string_view bytes) {
  constexpr std::string_view mark = "vliw5 plug-in interface ";
  const size_t start = bytes.find(mark);
  if (start == std::string_view::npos) return {};
  bytes = bytes.substr(start + mark.size(), 64);
  return bytes.substr(0, bytes.find_first_not_of("0123456789abcdef.+"));
}

std::string_view own_version() { return marked_version(embedded_text(plugin_headers(), "vliw5_interface.hpp")); }

void check_version(const PluginSource& library) {
  const std::string_view version = marked_version(library.files.at(library.path));
  if (version.empty()) throw InputError("it is not a plug-in, as it was not built with sim/plugin.hpp");
  if (version != own_version())
    throw InputError(
        fmt::format("it was built for version {} of vliw5, and this is {}; build it again", version, own_version()));
}

// Whoever can write there can run code as this user.
fs::path private_cache() {
  const fs::path folder =
      fs::path(environment_variable("XDG_CACHE_HOME", environment_variable("HOME") + "/.cache")) / "vliw5-plugins";
  std::error_code ignored;
  fs::create_directories(folder.parent_path(), ignored);
  struct stat status{};
  const bool exists = (mkdir(folder.c_str(), S_IRWXU) == 0 || errno == EEXIST) && stat(folder.c_str(), &status) == 0;
  if (!exists)
    throw InputError(fmt::format("cannot make {}: {}; set XDG_CACHE_HOME to a folder of your own", folder.string(),
                                 std::strerror(errno)));
  if (status.st_uid != geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH)) != 0)
    throw InputError(fmt::format("{} must belong to you, and no one else may be able to write to it", folder.string()));
  return fs::absolute(folder);
}

void write_with_folders(const fs::path& file, std::string_view bytes) {
  std::error_code reported_below;
  fs::create_directories(file.parent_path(), reported_below);
  write_file(file, bytes);
}

// From a copy of the files, so that what is compiled is what was hashed.
void compile(const PluginSource& source, const std::string& compiler_name, const fs::path& library) {
  const std::string compiler = find_program(compiler_name);
  if (compiler.empty())
    throw InputError(
        fmt::format("there is no compiler '{}'; install g++, or set VLIW5_CXX to one for C++20", compiler_name));
  const TemporaryFolder scratch(library.parent_path());
  const std::string copies = scratch.path() + "/source", headers = scratch.path() + "/include/";
  const std::string output = scratch.path() + "/plugin.so";
  for (const auto& [file, bytes] : source.files) write_with_folders(copies + file, bytes);
  write_headers(headers);

  std::vector<std::string> command = {compiler, "-I" + headers, "-fmacro-prefix-map=" + copies + "=", "-o", output};
  command.insert(command.end(), compiler_flags.begin(), compiler_flags.end());
  command.insert(command.end(), {"-xc++", copies + source.path, "-xnone", own_library});
  Finished finished = run_program(command, "", compile_limit);
  if (!fs::exists(output) || finished.failure.starts_with("killed")) {
    for (const std::string& folder : {copies, headers}) boost::erase_all(finished.messages, folder);
    throw InputError(fmt::format("it does not compile ({}):\n{}", finished.failure, finished.messages));
  }
  fs::rename(output, library);  // Another process may have done the same meanwhile, to the same effect.
}

}  // namespace

std::string build(const PluginSource& source) {
  if (source.is_library()) check_version(source);
  const std::string compiler = environment_variable("VLIW5_CXX", "c++");
  const std::string recipe =
      fmt::format("{} {} {} {}", source.hash(), own_version(), compiler, fmt::join(compiler_flags, " "));
  const fs::path library = private_cache() / fmt::format("{:.64}-{}.so", source.name(), content_hash(recipe));
  if (fs::exists(library)) return library;
  if (source.is_library())
    write_file(library, source.files.at(source.path));
  else
    compile(source, compiler, library);
  return library;
}

void write_headers(const std::string& folder) {
  for (const EmbeddedFile& header : plugin_headers()) write_with_folders(fs::path(folder) / header.name, header.text);
}

const std::string& core_library_path() { return own_library; }

}  // namespace vliw5::plugins
