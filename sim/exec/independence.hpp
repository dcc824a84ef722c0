#pragma once

#include "sim/exec/launch_state.hpp"

namespace vliw5::exec {

// Sets Next::independent for each CF instruction of the launch.
void mark_independent_steps(LaunchState& launch);

// Whether a group's steps depend on nothing but its number and the memory that RaceGuard watches.
bool groups_may_run_ahead(LaunchState& launch);

// Gives Work::written_textures, and tells the checker where each is first read.
size_t count_written_textures(LaunchState& launch);

std::vector<Memory> writable_memory(const LaunchState& launch);
bool writes_its_constants(const LaunchState& launch);

}  // namespace vliw5::exec
