// Devices, kernels, results and workloads.
#include "isa/binary.hpp"
#include "python/bindings/common.hpp"
#include "sim/bind/parse.hpp"
#include "sim/config/chips.hpp"
#include "sim/config/settings.hpp"
#include "sim/report/catalogue.hpp"
#include "sim/report/chip_label.hpp"
#include "sim/report/cost.hpp"
#include "sim/report/keys.hpp"
#include "sim/report/version.hpp"
#include "sim/threads.hpp"
#include "workloads/workload.hpp"

namespace vliw5::python {
namespace {

using Settings = std::vector<std::string>;

void bind_sources(py::module_& module) {
  py::enum_<Language>(module, "Language")
      .value("detect", Language::detect)
      .value("il", Language::il)
      .value("listing", Language::listing)
      .value("binary", Language::binary)
      .value("opencl", Language::opencl)
      .value("shader", Language::shader);
  py::class_<Source>(module, "Source")
      .def(py::init([](std::string bytes, std::string name, Language language, std::string kernel,
                       std::string_view pack, std::string build_options) {
        return Source{std::move(bytes),  std::move(name),     language,
                      std::move(kernel), parse_packing(pack), std::move(build_options)};
      }));
  module.def("read_source_file", [](const std::string& path) { return py::bytes(read_source(path).bytes); });
  module.def("disassemble", [](const Source& source, const std::optional<const Device*>& raw_for) {
    return text(disassemble(source, raw_for ? std::optional((*raw_for)->config().isa.generation) : std::nullopt));
  });
}

void bind_kernels(py::module_& module) {
  py::class_<Kernel>(module, "Kernel")
      .def("listing", [](const Kernel& kernel) { return text(kernel.listing()); })
      .def("figures", [](const Kernel& kernel) { return to_dict(kernel.figures()); })
      .def("config", [](const Kernel& kernel) { return to_dict(config::to_record(kernel.config())); })
      .def("source",
           [](const Kernel& kernel) {
             const Source& source = kernel.source();
             return py::make_tuple(py::bytes(source.bytes), py::bytes(source.name), source.language, source.kernel,
                                   packing_name(source.packing), source.build_options);
           })
      .def("included_files",
           [](const Kernel& kernel) {
             const std::vector<std::string> files = included_files(kernel.source(), kernel.config().target());
             return std::vector<py::bytes>(files.begin(), files.end());
           })
      .def("warnings",
           [](const Kernel& kernel) {
             return std::vector<py::bytes>(kernel.warnings().begin(), kernel.warnings().end());
           })
      .def("binary",
           [](const Kernel& kernel, bool raw) {
             return py::bytes(raw ? isa::raw_code(kernel.program()) : isa::save_binary(kernel.program()));
           })
      .def("compile",
           [](const Kernel& kernel, const std::string& dump_after) {
             const Compilation compiled = compile(kernel.source(), kernel.config().target(), dump_after).front();
             return py::make_tuple(to_dict(compiled.figures), text(compiled.dump));
           })
      .def("check_argument_count",
           [](const Kernel& kernel, size_t count) { bind::check_argument_count(kernel.program(), count); })
      .def("parse_input", [](const Kernel& kernel, std::string_view name, std::string_view typed,
                             const Shape& shape) { return bind::parse_input(kernel, name, typed, shape); })
      .def("parse_argument", [](const Kernel& kernel, size_t index, std::string_view typed) {
        return bind::parse_argument(kernel.program(), index, typed);
      });
}

// A notebook shows only what goes to sys.stdout.
void print_to_python(std::string_view printed) {
  const py::gil_scoped_acquire gil;
  py::print(text(std::string(printed)), py::arg("end") = "");
}

void bind_results(py::module_& module) {
  py::class_<Result>(module, "Result")
      .def("stats", [](const Result& result) { return to_dict(result.stats()); })
      .def("summary", [](const Result& result) { return text(result.summary()); })
      .def("outputs", [](const Result& result) { return result.outputs; })
      .def("kernels", [](const Result& result) { return result.kernels; })
      .def("mismatch", [](const Result& result) { return result.workload ? result.workload->mismatch : ""; });
  py::class_<RunOptions>(module, "RunOptions")
      .def(py::init([](bool functional, bool check, std::optional<uint64_t> max_cycles, py::handle progress,
                       std::optional<int> threads, bool sample) {
             return RunOptions{.functional = functional,
                               .check = check,
                               .max_cycles = max_cycles,
                               .progress = interruptible(progress),
                               .print = print_to_python,
                               .threads = threads,
                               .sample = sample};
           }),
           py::keep_alive<1, 5>())
      .def_readwrite("outputs_unread", &RunOptions::outputs_unread);
}

void bind_device(py::module_& module) {
  py::class_<Device>(module, "Device")
      .def(py::init([](const py::dict& record, const Settings& settings) {
        return Device(config::with_settings(config::from_record(to_record(record)), settings));
      }))
      .def(py::init<std::string_view, const Settings&>())
      .def(py::init([](const Device& base, const Settings& settings) {
        return Device(config::with_settings(base.config(), settings));
      }))
      .def("config", [](const Device& device) { return to_dict(config::to_record(device.config())); })
      .def("have_effect", [](const Device& device,
                             const Settings& settings) { return config::have_effect(device.config(), settings); })
      .def("toml", [](const Device& device) { return text(config::to_toml(device.config())); })
      .def("parameters", [](const Device& device) { return to_list(report::parameter_table(device.config())); })
      .def(
          "load", [](const Device& device, const Source& source) { return device.load(source); }, WithoutGil())
      .def(
          "run",
          [](Device& device, const Kernel& kernel, Launch& launch, const RunOptions& options) {
            launch.options = options;
            return device.run(kernel, launch);
          },
          WithoutGil())
      .def(
          "run_workload",
          [](Device& device, std::string_view name, std::optional<uint64_t> size, std::optional<uint64_t> seed,
             std::string_view pack, const RunOptions& run) {
            workloads::Options options{.size = size, .packing = parse_packing(pack), .run = run};
            options.seed = seed.value_or(options.seed);
            return workloads::run(workloads::find(name), device, options);
          },
          WithoutGil());
}

void bind_simulator(py::module_& module) {
  bind_sources(module);
  bind_kernels(module);
  bind_results(module);
  bind_device(module);
  module.attr("version") = report::product_version();
  module.attr("commit") = report::product_commit();
  module.attr("most_threads") = most_threads;
  module.attr("default_chip") = config::default_chip;
  module.def("chips", [] { return to_list(report::chip_table()); });
  module.def("area", [](const Device& device) { return to_dict(report::area_record(device.config())); });
  module.def("chip_label",
             py::overload_cast<const std::string&, const std::string&, const Settings&>(report::chip_label));
  module.def("counters", [] { return to_list(report::key_table()); });
  module.def("workloads", [] { return to_list(workloads::table()); });
  module.def("workload_name", [](const std::string& target) {
    return workloads::names_a_workload(target) ? std::optional(workloads::find(target).name) : std::nullopt;
  });
}

const Part device_part(Part::Order::types, bind_simulator);

}  // namespace
}  // namespace vliw5::python
