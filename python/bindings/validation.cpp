#include "python/bindings/common.hpp"
#include "studies/validation/validate.hpp"

namespace vliw5::python {
namespace {

py::tuple validate(std::vector<std::string> rows, std::vector<std::string> settings, uint32_t scale,
                   const py::object& progress, std::string programs) {
  const validation::Options options{std::move(rows), std::move(settings), scale, interruptible(progress),
                                    std::move(programs)};
  const validation::Report report = without_gil([&] { return validation::validate(options); });
  return py::make_tuple(to_list(report.rows), to_list(report.means), to_list(report.omitted), to_list(report.not_run));
}

const Part validation_part(Part::Order::functions, [](py::module_& module) { module.def("validate", validate); });

}  // namespace
}  // namespace vliw5::python
