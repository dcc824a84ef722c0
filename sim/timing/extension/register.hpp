#pragma once

#include <functional>
#include <memory>
#include <type_traits>

#include "sim/timing/extension/policy.hpp"

namespace vliw5::timing {

enum class Side : uint8_t { requester, responder };

// What a registration may say beside the name, in this order.
struct Traits {
  const AnyParam* enabled_by = nullptr;      // A block or a probe is there while this is not 0.
  const char* link = "";                     // That a block goes on.
  Side side = Side::requester;               // There is a block for each unit at this end of the link,
  int distance = 1;                          // this many cycles from it.
  const char* reads = "";                    // A chip's parameter that matters only to the policies that name it here.
  bool stateless = false;                    // Nothing of it outlives a launch: no static variable, and no output.
  config::ChipFigure transistors = nullptr;  // What all its copies add to the chip; see docs/model.md.
};

// Makes the objects of one registration.
struct Factory {
  std::function<std::unique_ptr<Policy>(const Setup&)> make;
  Traits traits;
  bool wants_details = false;  // It has the hook whose events cost time: Scheduler::accessed, or Probe::bundle.
};

void register_mechanism(const char* kind, const char* name, Factory factory, const char* file);

// Gives a class its name. Define it at namespace scope. The class is made from a Setup, or from nothing.
template <class Class>
class Register {
 public:
  explicit Register(const char* name, const Traits& traits = {}, const char* file = __builtin_FILE()) {
    static_assert(!std::is_abstract_v<Class>, "the class lacks a function that its kind requires");
    register_mechanism(Class::kind, name, {make, traits, wants_details()}, file);
  }

 private:
  static std::unique_ptr<Policy> make(const Setup& setup) {
    if constexpr (std::is_constructible_v<Class, const Setup&>)
      return std::make_unique<Class>(setup);
    else
      return std::make_unique<Class>();
  }

  static constexpr bool wants_details() {
    if constexpr (requires { Class::template inherits_detail_hook<Class>; })
      return !Class::template inherits_detail_hook<Class>;
    else
      return false;
  }
};

}  // namespace vliw5::timing
