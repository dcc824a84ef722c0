// Plug-ins in C++, and policies in Python.
#include <memory>
#include <stdexcept>

#include "python/bindings/common.hpp"
#include "sim/events/names.hpp"
#include "sim/plugins/build.hpp"
#include "sim/plugins/loader.hpp"
#include "sim/timing/policies/policies.hpp"
#include "support/errors.hpp"

namespace vliw5::python {
namespace {

using timing::CacheAccess;
using timing::Setup;
using timing::WavefrontView;
using timing::WavefrontViews;

// The model runs without the GIL, and drops its policies then too.
template <class Objects>
std::shared_ptr<Objects> dropped_with_gil(Objects objects) {
  return {new Objects(std::move(objects)), [](Objects* kept) {
            const py::gil_scoped_acquire gil;
            delete kept;
          }};
}

template <class Work>
auto with_gil(Work work) {
  const py::gil_scoped_acquire gil;
  try {
    return work();
  } catch (const py::error_already_set& error) {
    if (error.matches(PyExc_KeyboardInterrupt)) throw Interrupted();
    throw std::runtime_error(error.what());
  }
}

// A named tuple that is quick to make and to read.
class TupleType {
 public:
  TupleType(const char* name, std::initializer_list<const char*> names) {
    for (const char* field : names) fields_.push_back({field, nullptr});
    fields_.push_back({});
    PyStructSequence_Desc description{name, nullptr, fields_.data(), static_cast<int>(names.size())};
    type_ = PyStructSequence_NewType(&description);
  }

  template <class... Values>
  py::object operator()(const Values&... values) const {
    auto tuple = py::reinterpret_steal<py::object>(PyStructSequence_New(type_));
    Py_ssize_t index = 0;
    (PyStructSequence_SetItem(tuple.ptr(), index++, py::cast(values).release().ptr()), ...);
    return tuple;
  }

 private:
  std::vector<PyStructSequence_Field> fields_;
  PyTypeObject* type_;
};

py::object as_tuple(const CacheAccess& access) {
  static const TupleType type("vliw5.Access",
                              {"cycle", "wavefront", "line", "outcome", "evicted", "cf_address", "fetch"});
  const std::string_view outcome = events::cache_outcome_names[static_cast<size_t>(access.outcome)];
  const auto evicted = access.evicted == timing::no_line ? std::nullopt : std::optional(access.evicted);
  return type(access.cycle, access.wavefront, access.line, outcome, evicted, access.cf_address, access.fetch);
}

// The second argument of a policy: its SIMD, or its cache.
struct PolicyUnit : timing::CacheShape {
  int number = 0;
  std::string key;
  events::Cycle cycle = 0;
  timing::PolicyCounters counters;
  std::vector<CacheAccess> outcomes;   // Since the last call.
  std::function<py::list()> resident;  // Only during a scheduler's call.
};

// What the three kinds share. `make` gives the function for one unit. It is made with the GIL.
template <class Kind>
class InPython : public Kind {
 public:
  InPython(const py::object& make, const Setup& setup)
      : unit_(std::make_shared<PolicyUnit>(PolicyUnit{setup, setup.unit, setup.key})),
        objects_(dropped_with_gil(Objects{make(), py::cast(unit_)})) {}

  void report(timing::PolicyCounters& counters) override {
    for (const auto& [key, amount] : std::exchange(unit_->counters, {})) counters[key] += amount;
  }

 protected:
  py::object call(const py::object& first) {
    unit_->cycle = this->now();
    return objects_->function(first, objects_->unit);
  }

  // The tuples that stand for its wavefronts or lines, by slot. Making them anew would take most of a call's time.
  py::object& tuple_of(size_t slot) {
    if (objects_->tuples.size() <= slot) objects_->tuples.resize(slot + 1);
    return objects_->tuples[slot];
  }

  struct Objects {
    py::object function, unit;
    std::vector<py::object> tuples;
  };
  std::shared_ptr<PolicyUnit> unit_;
  std::shared_ptr<Objects> objects_;
};

[[noreturn]] void refuse_answer(const py::object& answer, const char* expected) {
  throw std::runtime_error("it returned " + py::repr(answer).cast<std::string>() + ", which is not " + expected);
}

class PythonScheduler : public InPython<timing::Scheduler> {
 public:
  using InPython::InPython;

  void accessed(const CacheAccess& access) override { unit_->outcomes.push_back(access); }

  size_t pick(WavefrontViews ready, WavefrontViews resident) override {
    return with_gil([&] {
      py::list offered(ready.size());  // Oldest first, as `resident` is.
      for (size_t i = 0; i < ready.size(); ++i) offered[ready.size() - 1 - i] = shown(*ready[i]);
      const py::object answer = call_with_residents(offered, resident);
      if (answer.is_none()) return hold;
      for (size_t i = 0; i < ready.size(); ++i)
        if (answer.is(tuple_of(ready[i]->slot))) return i;
      refuse_answer(answer, "one of the ready wavefronts");
    });
  }

 private:
  py::object call_with_residents(const py::list& offered, const WavefrontViews& resident) {
    const auto end_call = [](PolicyUnit* unit) {
      unit->resident = nullptr;
      unit->outcomes.clear();
    };
    const std::unique_ptr<PolicyUnit, decltype(end_call)> during_call(unit_.get());
    unit_->resident = [this, &resident] {
      py::list all;
      for (const WavefrontView* wavefront : resident) all.append(shown(*wavefront));
      return all;
    };
    return call(offered);
  }

  const py::object& shown(const WavefrontView& w) {
    static const TupleType type("vliw5.Wavefront", {"number", "launch_order", "group", "slot", "unit", "cf_address",
                                                    "last_issue", "outstanding_fetches"});
    py::object& tuple = tuple_of(w.slot);
    versions_.resize(objects_->tuples.size());
    const Version version{w.number, w.last_issue, w.next.unit, w.next.cf_address, w.outstanding_fetches};
    if (std::exchange(versions_[w.slot], version) != version || !tuple)
      tuple = type(w.number, w.launch_order, w.group, w.slot, events::step_kind_names[static_cast<size_t>(w.next.unit)],
                   w.next.cf_address, w.last_issue, w.outstanding_fetches);
    return tuple;
  }

  using Version =
      std::tuple<uint64_t, events::Cycle, exec::Unit, uint32_t, int>;  // A wavefront changes only with one of these.
  std::vector<Version> versions_;
};

class PythonReplacement : public InPython<timing::Replacement> {
 public:
  PythonReplacement(const py::object& make, const Setup& setup)
      : InPython(make, setup), ways_(setup.ways), slots_(size_t{setup.sets} * setup.ways) {}

  void fill(uint32_t /*set*/, uint32_t slot, uint64_t wavefront) override {
    ++accesses_;
    slots_[slot] = {wavefront, accesses_, accesses_};
  }

  void hit(uint32_t /*set*/, uint32_t slot, uint64_t /*wavefront*/) override {
    slots_[slot].used = ++accesses_;
    ++slots_[slot].hits;
  }

  uint32_t evict(uint32_t set, uint64_t /*wavefront*/) override {
    return with_gil([&] {
      py::list offered(ways_);
      for (uint32_t way = 0; way < ways_; ++way) offered[way] = shown(set * ways_ + way);
      const py::object answer = call(offered);
      for (uint32_t slot = set * ways_; slot < (set + 1) * ways_; ++slot)
        if (answer.is(tuple_of(slot))) return slot;
      refuse_answer(answer, "one of the set's lines");
    });
  }

 private:
  struct Slot {
    uint64_t wavefront = 0, filled = 0, used = 0, hits = 0;
    uint64_t shown = 0;  // `used`, when its tuple was made.
  };

  const py::object& shown(uint32_t index) {
    static const TupleType type("vliw5.Line", {"line", "wavefront", "filled", "used", "hits"});
    Slot& slot = slots_[index];
    py::object& tuple = tuple_of(index);
    if (std::exchange(slot.shown, slot.used) != slot.used)
      tuple = type(line_in(index), slot.wavefront, slot.filled, slot.used, slot.hits);
    return tuple;
  }

  uint32_t ways_;
  std::vector<Slot> slots_;
  uint64_t accesses_ = 0;
};

class PythonPrefetcher : public InPython<timing::Prefetcher> {
 public:
  using InPython::InPython;

  void accessed(const CacheAccess& access) override {
    with_gil([&] {
      const py::object answer = call(as_tuple(access));
      if (answer.is_none()) return;
      if (!py::isinstance<py::iterable>(answer)) refuse_answer(answer, "a list of lines");
      for (const py::handle line : answer) {
        const Py_ssize_t number = PyNumber_AsSsize_t(line.ptr(), nullptr);
        if (PyErr_Occurred() != nullptr) throw py::error_already_set();
        prefetch(number);
      }
    });
  }
};

template <class Policy>
void add_policy(const std::string& plugin_name, const std::string& hash, const std::string& name,
                const py::object& make) {
  const auto factory = [kept = dropped_with_gil(make)](const Setup& setup) {
    return with_gil([&] { return std::make_unique<Policy>(*kept, setup); });
  };
  const auto plugin = std::make_shared<config::Plugin>(config::Plugin{plugin_name, hash});
  plugin->mechanisms.push_back({.kind = Policy::kind,
                                .name = name,
                                .factory = std::make_shared<timing::Factory>(timing::Factory{factory, {}, true})});
  config::install(plugin);
}

void bind_policy_unit(py::module_& module) {
  py::class_<PolicyUnit, std::shared_ptr<PolicyUnit>>(module, "PolicyUnit")
      .def_readonly("number", &PolicyUnit::number)
      .def_readonly("key", &PolicyUnit::key)
      .def_readonly("cycle", &PolicyUnit::cycle)
      .def_property_readonly("sets", [](const PolicyUnit& unit) { return unit.sets; })
      .def_property_readonly("ways", [](const PolicyUnit& unit) { return unit.ways; })
      .def_property_readonly("resident",
                             [](const PolicyUnit& unit) {
                               if (!unit.resident) throw InputError("only a scheduler has `resident`, during its call");
                               return unit.resident();
                             })
      .def_property_readonly("outcomes",
                             [](const PolicyUnit& unit) {
                               py::list all;
                               for (const CacheAccess& access : unit.outcomes) all.append(as_tuple(access));
                               return all;
                             })
      .def(
          "count",
          [](PolicyUnit& unit, const std::string& key, uint64_t amount) {
            if (!unit.counters.contains(key)) config::check_key(key);
            unit.counters[key] += amount;
          },
          py::arg("key"), py::arg("amount") = 1);
}

void bind_plugins(py::module_& module) {
  bind_policy_unit(module);
  module.attr("library_file") = py::bytes(plugins::core_library_path());
  module.def("read_plugin", [](const std::string& path) {
    const plugins::PluginSource source = plugins::read_plugin(path);
    py::dict files;
    for (const auto& [file, bytes] : source.files) files[py::bytes(file)] = py::bytes(bytes);
    return py::make_tuple(py::bytes(source.path), files);
  });
  module.def(
      "load_plugin",
      [](const std::string& path, const std::map<std::string, std::string>& files) {
        return plugins::load(plugins::PluginSource{path, files})->name;
      },
      WithoutGil());
  module.def("add_scheduler", add_policy<PythonScheduler>);
  module.def("add_replacement", add_policy<PythonReplacement>);
  module.def("add_prefetcher", add_policy<PythonPrefetcher>);
}

const Part plugins_part(Part::Order::types, bind_plugins);

}  // namespace
}  // namespace vliw5::python
