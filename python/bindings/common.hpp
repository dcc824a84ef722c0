#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <optional>

#include "sim/launch.hpp"
#include "sim/report/document.hpp"
#include "support/record.hpp"

namespace vliw5::python {

namespace py = pybind11;

// A file of bindings defines one of these, at namespace scope. Types are bound before the parts that use them.
struct Part {
  enum class Order : uint8_t { types, functions };
  Part(Order order, void (*bind)(py::module_&));
};

using WithoutGil = py::call_guard<py::gil_scoped_release>;

template <class Work>
auto without_gil(Work work) {
  const py::gil_scoped_release release;
  return work();
}

// A file's name or a comment may hold bytes that are not UTF-8.
py::str text(std::string_view bytes);

// Keys keep their dots.
py::dict to_dict(const Record& record);
py::list to_list(const Table& table);
Record to_record(const py::dict& flat);
// JSON, and text.
py::tuple both_forms(const report::Document& document);

// A progress callback for a run without the GIL: it stops at Ctrl-C, and calls `report` unless that is None. The
// caller keeps `report` alive.
std::function<void(double)> interruptible(py::handle report);

}  // namespace vliw5::python
