// Arrays and the parts of a launch. Only the buffer protocol is used, so the module suits any version of NumPy.
#include "python/bindings/common.hpp"
#include "sim/bind/parse.hpp"
#include "sim/kernel.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"
#include "support/json.hpp"
#include "support/numbers.hpp"

namespace vliw5::python {
namespace {

// The caller has made it contiguous, aligned and native.
Array borrow(const py::buffer& buffer, std::string_view dtype) {
  const std::shared_ptr<py::buffer_info> view(new py::buffer_info(buffer.request()), [](py::buffer_info* released) {
    const py::gil_scoped_acquire gil;
    delete released;
  });
  return {parse_dtype(dtype), Shape(view->shape.begin(), view->shape.end()), view->ptr, view};
}

void bind_arrays(py::module_& module) {
  py::class_<Array>(module, "Array", py::buffer_protocol())
      .def(py::init(&borrow))
      .def_property_readonly("dtype", [](const Array& array) { return dtype_name(array.dtype()); })
      .def_property_readonly("shape", &Array::shape)
      .def_buffer([](const Array& array) {
        return py::buffer_info(reinterpret_cast<uint8_t*>(array.bytes().data()), std::ssize(array.bytes()));
      });
  py::class_<Buffer>(module, "Buffer").def(py::init<Array>());
  py::class_<Input>(module, "Input")
      .def(py::init<Array>())
      .def(py::init<const Buffer&>())
      .def_readonly("array", &Input::array)
      .def_readwrite("raw", &Input::raw);
  py::class_<LocalMemory>(module, "LocalMemory").def_readonly("bytes", &LocalMemory::bytes);
}

void bind_launch(py::module_& module) {
  py::class_<Launch>(module, "Launch")
      .def(py::init<std::vector<uint32_t>, std::vector<uint32_t>, std::vector<uint32_t>>())
      .def("add_input",
           [](Launch& launch, const std::string& name, const Input& input) { launch.inputs.emplace(name, input); })
      .def("add_output",
           [](Launch& launch, const std::string& name, const std::optional<std::string>& dtype,
              const std::optional<Input>& into) {
             Output& output = launch.outputs[name];
             if (dtype) output.dtype = parse_dtype(*dtype);
             output.into = into;
           })
      .def("add_sampler", [](Launch& launch, const Kernel& kernel, std::string_view name,
                             std::string_view mode) { bind::add_sampler(launch, kernel.program(), name, mode); })
      .def("add_argument", [](Launch& launch, const Input& input) { launch.arguments.emplace_back(input); })
      .def("add_argument", [](Launch& launch, const LocalMemory& local) { launch.arguments.emplace_back(local); });
}

void bind_data(py::module_& module) {
  bind_arrays(module);
  bind_launch(module);
  module.def("parse_input", py::overload_cast<std::string_view, std::string_view>(&bind::parse_input));
  module.def("parse_extents", &parse_extents);
  module.def("parse_count", &parse_count);
  module.def("content_hash", [](std::string_view bytes) { return content_hash(bytes); });
  module.def("write_file", &write_file);
  module.def("to_json", [](const py::dict& flat) { return to_json(to_record(flat)); });
}

const Part data_part(Part::Order::types, bind_data);

}  // namespace
}  // namespace vliw5::python
