// The choices of the built-in chips. Their classes are in headers, for blocks to inline and for plug-ins to extend.
#include "sim/timing/policies/interleaved.hpp"
#include "sim/timing/policies/lru.hpp"
#include "sim/timing/policies/modulo.hpp"
#include "sim/timing/policies/oldest.hpp"
#include "sim/timing/policies/oldest_group.hpp"

namespace vliw5::timing {
namespace {

class InOrder : public DispatchOrder {
 public:
  uint64_t pick(uint64_t launched, int /*simd*/, int /*resident*/) override { return launched; }
};

// A cache with this one makes no prefetch unit at all.
class NoPrefetcher : public Prefetcher {
 public:
  void accessed(const CacheAccess& /*access*/) override {}
};

const Register<InOrder> in_order("in-order", {.stateless = true});
const Register<Interleaved> interleaved(Interleaved::name, {.stateless = true});
const Register<Lru> lru(Lru::name, {.stateless = true});
const Register<Modulo> modulo(Modulo::name, {.stateless = true});
const Register<NoPrefetcher> no_prefetcher("none", {.stateless = true});
const Register<Oldest> oldest("oldest", {.stateless = true});
const Register<OldestGroup> oldest_group(OldestGroup::name, {.stateless = true});

}  // namespace
}  // namespace vliw5::timing
