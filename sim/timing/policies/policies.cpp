#include "sim/timing/policies/policies.hpp"

#include "every_policy.hpp"  // The build lists this folder's headers in it.
#include "support/errors.hpp"

namespace vliw5::timing {

template <class Kind>
std::unique_ptr<Kind> make_policy(const std::string& name, const typename Kind::Setup& setup) {
  const auto found = makers<Kind>().find(name);
  if (found == makers<Kind>().end()) throw InternalError("no policy offers itself as " + name);
  return found->second(setup);
}

template std::unique_ptr<Scheduler> make_policy<Scheduler>(const std::string&, const config::Config&);
template std::unique_ptr<Replacement> make_policy<Replacement>(const std::string&, const CacheShape&);
template std::unique_ptr<DramScheduler> make_policy<DramScheduler>(const std::string&, const config::Config&);

}  // namespace vliw5::timing
