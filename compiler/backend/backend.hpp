#pragma once

#include <cstdint>
#include <vector>

#include "compiler/backend/placement.hpp"
#include "compiler/ir/ir.hpp"

// The back end's passes, in order; place() comes after spill().
namespace vliw5::compiler::backend {

// Leaves single-assignment form: the values that meet at a join become one, with copies where their lives overlap.
void coalesce(ir::Function& function);

// Moves a short else, or what follows a loop's last break, above its branch, where the other lanes do not mind.
void speculate(ir::Function& function);

// Keeps each sum of an unrolled loop in one register from its first step to its last.
void join_chains(ir::Function& function);

// The results of a fetch must share a register, and two sets of three cannot. This copies the long-lived results of
// `percent` of such fetches, so that they may fill the holes that the others leave. Gives whether there were any.
bool scatter_fetches(ir::Function& function, int percent);

// Lets the fetches of a loop that share a coordinate share its register too. Gives whether any do.
bool share_coordinates(ir::Function& function, const isa::Target& target);

// Has each trip of a loop compute addresses for the next: those of `percent` of a clause of its first fetches. Gives
// whether any loop does.
bool rotate_addresses(ir::Function& function, const isa::Target& target, int percent);

// Keeps values in scratch memory until those left take about `most_live` channels at any point. Gives how many it
// moved.
int spill(ir::Function& function, const isa::Target& target, int most_live);

// What a wavefront runs, with what is in loops counted many times.
struct Cost {
  double bundles = 0, fewest_bundles = 0;
  int static_bundles = 0;  // With each counted once.
  double clauses = 0;      // Of every kind.
  double fetches = 0, fetch_clauses = 0, fewest_fetch_clauses = 0;
  int registers_needed = 0;        // At least, by the block that needs most.
  bool is_register_bound = false;  // More registers might give a better schedule.
};

enum class Effort : uint8_t {
  unpacked,  // One operation to a bundle.
  quick,
  thorough,    // Tries several strategies on each block.
  exhaustive,  // Plans by channel too, and tries small departures from the plan.
};

// In live values.
struct Budget {
  int most_live = 0;
  int around_loops = 0;  // For the blocks before and after them.
};

// The order in which fetches are gathered into clauses. share_coordinates() counts on that of the code.
enum class FetchOrder : uint8_t { by_need, as_written };

// Orders each block into clauses and bundles, and settles every value's channel. It batches fetches and overlaps work
// only as far as the budget allows.
Cost schedule(ir::Function& function, Placement& placement, const isa::Target& target, Effort effort, Budget budget,
              FetchOrder fetch_order);

struct Allocation {
  std::vector<uint8_t> gprs;  // Of each value.
  int count = 1;              // Clause temporaries aside. Above the limit, `gprs` is not valid.
};

// Also drops the results that only PV and PS carry.
Allocation allocate(ir::Function& function, const Placement& placement, const isa::Target& target);

// Fills in the registers and the stack of the function's metadata too.
isa::Code emit(ir::Function& function, const Placement& placement, const Allocation& allocation,
               const isa::Target& target);

}  // namespace vliw5::compiler::backend
