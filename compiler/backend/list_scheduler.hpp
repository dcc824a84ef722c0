#pragma once

#include <cstdint>
#include <vector>

#include "compiler/backend/plan.hpp"

namespace vliw5::compiler::backend {

// No one way of choosing is best on every block, so the scheduler tries several.
struct Strategy {
  enum class Priority : uint8_t { packed_path, path, order };  // Ties of `path` go by the order of the code.
  Priority priority = Priority::packed_path;
  bool fullest = false;  // Drafts each bundle in several ways and takes the fullest.
  size_t most_members = isa::max_slots;
  uint32_t shuffle = 0;  // If not 0, it seeds small changes to the packed paths.
};

struct Scheduled {
  uint32_t position = 0;
  uint8_t slot = 0, channel = 0;
  bool joins_bundle = false, joins_clause = false;
};

struct BlockSchedule {
  std::vector<Scheduled> order;
  std::vector<std::pair<ir::Value, uint8_t>> channels;  // Of the values that had none.
  int bundles = 0, clauses = 0;
  int registers = 0;               // The most values live in one channel.
  bool is_register_bound = false;  // A slot stayed empty for want of registers.
};

// Leaves `placement` as it found it.
BlockSchedule schedule_block(const ir::Function& function, const Plan& plan, Placement& placement,
                             const isa::Target& target, const Strategy& strategy);

}  // namespace vliw5::compiler::backend
