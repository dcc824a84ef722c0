// The double-precision experiments. Each gives its JSON and its text.
#include "studies/dp/dp.hpp"

#include "python/bindings/rerun.hpp"

namespace vliw5::python {
namespace {

using Names = std::vector<std::string>;

template <class Experiment>
py::tuple run_experiment(Experiment experiment) {
  return both_forms(without_gil(experiment));
}

void bind_dp(py::module_& module) {
  py::class_<dp::DivideListing>(module, "DivideListing")
      .def(py::init([](const Source& source) { return dp::DivideListing{source}; }))
      .def_readwrite("dividend", &dp::DivideListing::dividend)
      .def_readwrite("divisor", &dp::DivideListing::divisor)
      .def_readwrite("quotient", &dp::DivideListing::quotient)
      .def_readwrite("constants", &dp::DivideListing::constants);
  module.def("dp_claims",
             [](const Device& device) { return run_experiment([&] { return dp::claims(device.config()); }); });
  module.def("dp_rates",
             [](const Device& device) { return run_experiment([&] { return dp::rates(device.config()); }); });
  module.def("dp_target_rates", [](const Device& device, const std::string& name, const py::function& run) {
    return both_forms(dp::rates(device.config(), name, to_rerun(run)));
  });
  module.def("dp_schedule",
             [](const std::vector<Kernel>& kernels) { return run_experiment([&] { return dp::schedule(kernels); }); });
  module.def("dp_accuracy", [](const Device& device, std::optional<uint64_t> samples, std::optional<uint64_t> seed,
                               const std::optional<dp::DivideListing>& listing) {
    dp::AccuracyOptions options{.listing = listing};
    options.samples = samples.value_or(options.samples);
    options.seed = seed.value_or(options.seed);
    return run_experiment([&] { return dp::accuracy(device.config(), options); });
  });
  module.def("dp_discriminate",
             [](const Device& device, const std::string& a, const std::string& b, const std::string& folder) {
               return run_experiment([&] { return dp::discriminate(device.config(), a, b, folder); });
             });
  module.def("dp_fit", [](const std::string& csv, const std::string& file, const std::optional<const Device*>& device,
                          const Names& settings, const Names& hypotheses) {
    const dp::FitOptions options{device ? std::optional((*device)->config()) : std::nullopt, settings, hypotheses};
    return run_experiment([&] { return dp::fit(csv, file, options); });
  });
}

const Part dp_part(Part::Order::functions, bind_dp);

}  // namespace
}  // namespace vliw5::python
