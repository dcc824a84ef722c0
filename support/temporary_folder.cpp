#include "support/temporary_folder.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "support/environment.hpp"
#include "support/errors.hpp"

namespace vliw5 {

TemporaryFolder::TemporaryFolder() : TemporaryFolder(environment_variable("TMPDIR", "/tmp")) {}

TemporaryFolder::TemporaryFolder(const std::string& parent)
    : path_(std::filesystem::absolute(parent) / "vliw5-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr)
    throw InputError(fmt::format("cannot make a folder in {}: {}", parent, std::strerror(errno)));
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace vliw5
