#pragma once

#include <string>

#include "support/temporary_folder.hpp"

namespace vliw5::opencl_c {

// A temporary folder for headers that exist only in memory. Throws InputError.
class HeaderFolder : public TemporaryFolder {
 public:
  // The name may have folders, but none that leads outside. Of two headers with one name, the first stays.
  void add(const std::string& name, const std::string& text) const;
};

}  // namespace vliw5::opencl_c
