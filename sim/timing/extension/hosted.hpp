#pragma once

#include <memory>
#include <optional>
#include <string>

#include "sim/config/registry.hpp"
#include "sim/timing/extension/register.hpp"

namespace vliw5::timing {

inline const Factory& factory_of(const config::Mechanism& mechanism) {
  return *static_cast<const Factory*>(mechanism.factory.get());
}

// Owns a policy for a block: keeps its clock, collects its counters, and names it in whatever goes wrong.
class PolicyHost {
 public:
  PolicyHost() = default;
  PolicyHost(config::ActiveMechanism source, const Setup& setup);

  bool wants_details() const { return factory_of(*source_.mechanism).wants_details; }
  // Adds what it has counted since the last call.
  void report(PolicyCounters& counters, Cycle end);
  // `fault` goes on from its name: "holds a wavefront back for ever".
  [[noreturn]] void fail(const std::string& fault) const;

 protected:
  Policy& policy() const { return *policy_; }

  void set_clock(Cycle now) const { policy_->now_ = now; }

  template <class Call>
  decltype(auto) guarded(Call call) const {
    try {
      return call();
    } catch (...) {
      rethrow_with_name();
    }
  }

 private:
  [[noreturn]] void rethrow_with_name() const;

  config::ActiveMechanism source_;
  std::unique_ptr<Policy> policy_;
};

template <class Kind>
class Hosted : public PolicyHost {
 public:
  using PolicyHost::PolicyHost;
  Hosted(const std::string& name, const Setup& setup)
      : PolicyHost(config::find_policy(setup.config, Kind::kind, name), setup) {}

  // For the block's own side of the interface; the policy's code runs only through call().
  Kind* operator->() const { return &static_cast<Kind&>(policy()); }

  template <class Call>
  decltype(auto) call(Cycle now, Call call) const {
    set_clock(now);
    return call_untimed(call);
  }

  // For a pure function, which several stages may share.
  template <class Call>
  decltype(auto) call_untimed(Call call) const {
    return guarded([&]() -> decltype(auto) { return call(static_cast<Kind&>(policy())); });
  }
};

// For a policy that runs for every line. The chips' usual choice lies in place, so that the compiler can inline it.
template <class Kind, class Usual>
class HostedOrInline {
 public:
  HostedOrInline(const std::string& name, const Setup& setup) {
    if (name == Usual::name)
      usual_.emplace(setup);
    else
      other_ = Hosted<Kind>(name, setup);
  }

  bool is_usual() const { return usual_.has_value(); }
  const auto& usual() const { return *usual_; }
  auto& usual() { return *usual_; }
  const Hosted<Kind>& other() const { return other_; }

  template <class Call>
  decltype(auto) call(Cycle now, Call call) {
    if (usual_) [[likely]]
      return call(*usual_);
    return other_.call(now, call);
  }

  void report(PolicyCounters& counters, Cycle end) {
    if (!usual_) other_.report(counters, end);
  }

 private:
  struct Final final : Usual {
    using Usual::Usual;
  };

  std::optional<Final> usual_;
  Hosted<Kind> other_;
};

}  // namespace vliw5::timing
