#pragma once

#include <string>
#include <string_view>

namespace vliw5::cuda {

struct DeviceCode {
  std::string text;
  std::string template_name;  // Of a kernel in it that is a template, if any is.
};

// Of a preprocessed file, the kernels and what they use, on the lines where they stood. Host code, whose headers are
// not at hand, is gone. If `kernel` names a kernel or an instance such as "sum<float>", the others are gone too.
DeviceCode device_code(std::string_view preprocessed, std::string_view kernel);

}  // namespace vliw5::cuda
