#pragma once

#include <string>

#include "drivers/common/settings.hpp"
#include "support/temporary_folder.hpp"

namespace vliw5::cli {

// Sets this process's environment so that a program which it starts finds the drivers, and they find their settings.
// The files that the variables name last as long as this does.
class ProgramEnvironment {
 public:
  // Gives `settings` its folder. Throws InputError.
  ProgramEnvironment(drivers::Settings& settings, bool simulated_clock);

 private:
  TemporaryFolder folder_;
};

}  // namespace vliw5::cli
