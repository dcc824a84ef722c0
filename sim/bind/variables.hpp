#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/program.hpp"
#include "sim/launch.hpp"

// A shader's launch goes by the names in its source. All of these throw InputError.
namespace vliw5::bind {

// What an input or an output of that name is. A port's name, such as "o0", stands for what lies there, and
// a mipmap level's for its texture.
const isa::Variable& find_variable(const isa::Metadata& shader, std::string_view name);
// Such as "s0", or empty for a sampler that the code does not use.
std::string sampler_port(const isa::Metadata& shader, std::string_view name);
// Those that a launch may give or save.
std::vector<std::string> variable_names(const isa::Metadata& shader);

// The same launch by the names of ports, with each array's type checked and the constant buffers packed.
Launch launch_by_ports(const isa::Metadata& shader, const Launch& named);
// The outputs that `named` asks for, from those of that launch.
std::map<std::string, Array> outputs_by_name(const isa::Metadata& shader, const Launch& named,
                                             const std::map<std::string, Array>& by_port);

}  // namespace vliw5::bind
