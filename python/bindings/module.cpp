// The extension module: conversions, and the translation of errors.
#include <chrono>
#include <map>

#include "python/bindings/common.hpp"
#include "sim/result.hpp"

namespace vliw5::python {
namespace {

std::multimap<Part::Order, void (*)(py::module_&)>& parts() {
  static std::multimap<Part::Order, void (*)(py::module_&)> all;
  return all;
}

void raise(const py::object& exception, const py::object& partial) {
  if (!partial.is_none()) exception.attr("result") = py::module_::import("vliw5").attr("Result")(partial);
  PyErr_SetObject(py::type::handle_of(exception).ptr(), exception.ptr());
}

void raise(const char* kind, const Error& error, const py::object& partial = py::none()) {
  raise(py::module_::import("vliw5").attr(kind)(text(error.what())), partial);
}

void translate(std::exception_ptr thrown) {
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    raise("InputError", error);
  } catch (const LaunchFault& fault) {
    raise("ProgramFault", fault, py::cast(fault.partial(), py::return_value_policy::copy));
  } catch (const ProgramFault& fault) {
    raise("ProgramFault", fault);
  } catch (const LaunchInterrupted& interruption) {
    raise(py::handle(PyExc_KeyboardInterrupt)(), py::cast(interruption.partial(), py::return_value_policy::copy));
  } catch (const Interrupted&) {
    if (PyErr_CheckSignals() == 0) PyErr_SetNone(PyExc_KeyboardInterrupt);
  } catch (const Error& error) {
    raise("InternalError", error);
  }
}

}  // namespace

Part::Part(Order order, void (*bind)(py::module_&)) { parts().emplace(order, bind); }

py::str text(std::string_view bytes) {
  return py::reinterpret_steal<py::str>(PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "replace"));
}

py::dict to_dict(const Record& record) {
  py::dict flat;
  for (const auto& [key, value] : record) {
    if (const auto* one = std::get_if<std::string>(&value)) {
      flat[text(key)] = text(*one);
    } else if (const auto* several = std::get_if<std::vector<std::string>>(&value)) {
      py::list list;
      for (const std::string& element : *several) list.append(text(element));
      flat[text(key)] = list;
    } else {
      flat[text(key)] = py::cast(value);
    }
  }
  return flat;
}

py::list to_list(const Table& table) {
  py::list rows;
  for (const Record& row : table) rows.append(to_dict(row));
  return rows;
}

Record to_record(const py::dict& flat) {
  Record record;
  for (const auto& [key, value] : flat) record.add(key.cast<std::string>(), value.cast<Value>());
  return record;
}

py::tuple both_forms(const report::Document& document) { return py::make_tuple(document.json(), text(document.text)); }

// Taking the GIL from a busy thread costs milliseconds, so it is taken seldom.
std::function<void(double)> interruptible(py::handle report) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds interval(50);
  const Clock::time_point first = report.is_none() ? Clock::now() + interval : Clock::now();
  return [report, interval, next = first](double share) mutable {
    if (Clock::now() < next) return;
    const py::gil_scoped_acquire gil;
    try {
      if (PyErr_CheckSignals() != 0) throw py::error_already_set();
      if (!report.is_none()) report(share);
    } catch (const py::error_already_set& error) {
      if (error.type().ptr() == PyExc_KeyboardInterrupt) throw Interrupted();  // A launch adds its counters to this.
      throw;
    }
    next = Clock::now() + interval;
  };
}

}  // namespace vliw5::python

PYBIND11_MODULE(_core, module) {
  pybind11::register_local_exception_translator(vliw5::python::translate);
  for (const auto& [order, bind] : vliw5::python::parts()) bind(module);
}
