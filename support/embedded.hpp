#pragma once

#include <span>
#include <string>
#include <string_view>

#include "support/errors.hpp"

namespace vliw5 {

// A text file that the build compiled in; see vliw5_embed in cmake/targets.cmake.
struct EmbeddedFile {
  std::string_view name;
  std::string_view text;
};

inline std::string_view embedded_text(std::span<const EmbeddedFile> files, std::string_view name) {
  for (const EmbeddedFile& file : files)
    if (file.name == name) return file.text;
  throw InternalError("the build embedded no file " + std::string(name));
}

}  // namespace vliw5
