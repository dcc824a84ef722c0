#include "sim/timing/policies/fr_fcfs.hpp"

#include <utility>

namespace vliw5::timing {
namespace {

const Param<int> most_overtakes("dram.overtakes", 64, {1, 4096}, "requests",
                                "How many requests fr-fcfs lets pass the oldest", {.plausible = {16, 256}});
const Counter reordered("dram.reordered", "lines", "Transfers that passed an older request");
const Register<FrFcfs> fr_fcfs("fr-fcfs", {.stateless = true});

}  // namespace

FrFcfs::FrFcfs(const Setup& setup) : most_overtakes_(most_overtakes(setup)) {}

void FrFcfs::report(PolicyCounters& /*counters*/) { count(reordered, std::exchange(reordered_, 0)); }

}  // namespace vliw5::timing
