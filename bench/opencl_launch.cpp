// What the OpenCL driver adds to a launch: the same kernel through the ICD loader, and straight through Device.
#define CL_TARGET_OPENCL_VERSION 110
#include <CL/cl.h>
#include <benchmark/benchmark.h>

#include <cstdlib>

#include "sim/device.hpp"

namespace {

const char* source = R"(kernel void k(global float* a) {
  float x = a[get_global_id(0)];
  for (int i = 0; i < 64; ++i) x = mad(x, x, 0.1f);
  a[get_global_id(0)] = x;
  if (get_global_id(0) == 0) a[1 << 23] += 1;  // The driver would not repeat a launch that changed nothing.
})";

// Large, so that any cost in proportion to the buffer would show.
constexpr size_t elements = 16 << 20;

void through_the_driver(benchmark::State& state) {
  setenv("OCL_ICD_VENDORS", ICD_FILE, 1);
  cl_device_id device{};
  clGetDeviceIDs(nullptr, CL_DEVICE_TYPE_GPU, 1, &device, nullptr);
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  clBuildProgram(program, 0, nullptr, "", nullptr, nullptr);
  cl_kernel kernel = clCreateKernel(program, "k", nullptr);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, elements * sizeof(float), nullptr, nullptr);
  const size_t grid = state.range(), group = 64;
  for ([[maybe_unused]] const auto launch : state) {
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
    if (clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &grid, &group, 0, nullptr, nullptr) != CL_SUCCESS) {
      state.SkipWithError("the launch failed");
      break;
    }
    clFinish(queue);
  }
  clReleaseKernel(kernel);
  clReleaseMemObject(buffer);
  clReleaseProgram(program);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
}

void through_device(benchmark::State& state) {
  using namespace vliw5;
  Device gpu("hd5870");
  const Kernel kernel = gpu.load(Source{source, "k.cl"});
  const Launch launch{.grid = {static_cast<uint32_t>(state.range())},
                      .arguments = {Input(Buffer(Array(DType::float32, {elements})))},
                      .options = {.hash_inputs = false}};
  double simulating = 0;
  for ([[maybe_unused]] const auto each : state) simulating += gpu.run(kernel, launch).host_seconds;
  state.counters["simulation_us"] = {1e6 * simulating, benchmark::Counter::kAvgIterations};
}

BENCHMARK(through_the_driver)->Arg(64)->Arg(1 << 20)->Unit(benchmark::kMicrosecond);
BENCHMARK(through_device)->Arg(64)->Arg(1 << 20)->Unit(benchmark::kMicrosecond);

}  // namespace

BENCHMARK_MAIN();
