#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

namespace vliw5 {

struct Finished {
  std::string output, messages;  // Standard output and standard error.
  std::string failure;           // Such as "exit status 1"; empty if the program succeeded.
  std::string result;            // What it wrote to result_file.
};

// For a program that writes its result only to a file.
inline constexpr const char* result_file = "/proc/self/fd/3";

// The path of a program, looked up on the PATH unless its name has a slash. Empty if there is none.
std::string find_program(const std::string& name);

// Runs command[0] without a shell, and leaves no file behind. It gets 2 GiB, and `limit` of CPU time, so
// that a busy host does not change the outcome.
Finished run_program(const std::vector<std::string>& command, std::string_view input, std::chrono::seconds limit);

}  // namespace vliw5
