#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "isa/program.hpp"

// The ELF files that are CAL's objects and images (docs/programs.md).
namespace vliw5::isa {

struct CalKernel {
  uint32_t target = 0;  // CAL's number for the chip.
  Program program;
  std::set<std::string> names;  // Those that a program may bind: "i0", "o0", "cb0", "g[]", "uav0" and "s0".
  std::string il;               // Empty if it was assembled.
};

std::string save_cal_image(const std::vector<CalKernel>& kernels);

// A kernel for each target; never none. Throws InputError.
std::vector<CalKernel> load_cal_image(std::string_view bytes);

// How long an image that starts so is, as far as the start tells: ask again with that much. None if it is no image.
std::optional<size_t> cal_image_size(std::string_view start);

}  // namespace vliw5::isa
