#include "frontend_llvm/header_folder.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "support/errors.hpp"
#include "support/files.hpp"

namespace vliw5::opencl_c {

void HeaderFolder::add(const std::string& name, const std::string& text) const {
  const std::filesystem::path relative = std::filesystem::path(name).lexically_normal();
  if (relative.is_absolute() || !relative.has_filename() || *relative.begin() == ".." || relative == ".")
    throw InputError(fmt::format("a header's name is a relative path that does not go up, not '{}'", name));
  const std::filesystem::path file = path() / relative;
  std::error_code left_to_the_write;
  std::filesystem::create_directories(file.parent_path(), left_to_the_write);
  if (!std::filesystem::is_regular_file(file, left_to_the_write)) write_file(file, text);
}

}  // namespace vliw5::opencl_c
