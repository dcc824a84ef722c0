#pragma once

#include <string_view>

// What traces and Python call the values of observer.hpp's enumerations, in their order.
namespace vliw5::events {

constexpr std::string_view step_kind_names[] = {"control", "alu", "texture", "vertex", "gds", "memory", "wait_ack"};
constexpr std::string_view cache_level_names[] = {"kcache", "l1", "l2", "read_write"};
constexpr std::string_view cache_outcome_names[] = {"hit", "merge", "miss", "uncached"};

}  // namespace vliw5::events
