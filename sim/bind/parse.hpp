#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "isa/program.hpp"
#include "sim/launch.hpp"

// The parts of a launch as users type them, on the command line or as Python strings. All throw InputError.
namespace vliw5::bind {

// "FILE.npy", "FILE.npy:raw", "1,2,3", "1,2,3:int32" or "zeros:64x64:float64". Nothing else refers to the array, so
// the kernel may work in place.
// Plain numbers and zeros take the type that the kernel reads. `shape` arranges the numbers, if they are not one row.
Input parse_input(const Kernel& kernel, std::string_view name, std::string_view text, const Shape& shape = {});
// With no kernel to ask, they take Port::default_dtype.
Input parse_input(std::string_view name, std::string_view text);

// The same for argument `index`, "local:BYTES", or a sampler such as "linear,wrap,normalized". Plain numbers take the
// type that the kernel declares.
Argument parse_argument(const isa::Program& program, size_t index, std::string_view text);

// "s0" and "linear,wrap".
std::pair<int, exec::Sampler> parse_sampler(std::string_view name, std::string_view text);
// The same, or by a shader's own name for the sampler.
void add_sampler(Launch& launch, const isa::Program& program, std::string_view name, std::string_view text);
std::string sampler_text(const exec::Sampler& sampler);

// Of the argument's elements; none if the program does not say.
std::optional<DType> declared_dtype(const isa::Argument& argument);
std::string argument_name(const isa::Program& program, size_t index);  // "arg2 (matrixC)", for messages.
// "arg2" for an output that is asked for by that argument's name in the source. Any other name stays as it is.
std::string output_port(const isa::Program& program, const Launch& launch, const std::string& name);
void check_argument_count(const isa::Program& program, size_t given);

}  // namespace vliw5::bind
