// Results that add up.
#include "sim/report/totals.hpp"

#include "drivers/common/settings.hpp"
#include "python/bindings/common.hpp"
#include "sim/config/chips.hpp"
#include "sim/device.hpp"

namespace vliw5::python {
namespace {

void bind_totals(py::module_& module) {
  module.attr("driver_default_chip") = drivers::default_chip;
  module.def("add_results", [](const Result& a, const Result& b) { return a + b; });
  module.def("device_totals", [](const Device& device) { return device.totals(); }, WithoutGil());
  module.def("result_from_stats", [](const py::dict& flat) {
    const Record stats = to_record(flat);
    return Result{report::Measurement::from_stats(stats, config::from_record(stats.under("config")))};
  });
  module.def("read_totals",
             [](const std::vector<std::string>& paths) { return both_forms(report::read_totals(paths).document()); });
  module.def("distinct_names", report::distinct_names);
}

const Part totals_part(Part::Order::functions, bind_totals);

}  // namespace
}  // namespace vliw5::python
