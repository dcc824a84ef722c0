#pragma once

#include "sim/timing/policies/policies.hpp"

namespace vliw5::timing {

// ATI's arbiter goes by age (US patent 8,072,461), and a group's wavefronts are equally old. Of those it takes the one
// that issued longest ago, so that they finish together and their room is soon free for the next group.
class OldestGroup : public Scheduler {
 public:
  static constexpr const char* name = "oldest-group";

  size_t pick(WavefrontViews ready, WavefrontViews /*resident*/) override { return choose(ready); }

  static size_t choose(WavefrontViews ready) {
    size_t chosen = ready.size() - 1;
    for (size_t i = chosen; i-- > 0 && ready[i]->group == ready.back()->group;)
      chosen = ready[i]->last_issue < ready[chosen]->last_issue ? i : chosen;
    return chosen;
  }
};

}  // namespace vliw5::timing
