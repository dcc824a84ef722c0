// The job of doors.py through a driver: bench_doors_host opencl|cal SOURCE SIDE LAUNCHES
// It fills a square of pairs of doubles, scales it by another factor in each launch, and reads the result back.
#include <algorithm>
#include <fstream>
#include <iterator>
#include <span>
#include <string>
#include <vector>

#include "bench/driver_kernel.hpp"
#include "cal.h"
#include "calcl.h"

namespace {

struct Job {
  std::string source;
  uint32_t side;
  int launches;
};

// Each gives the last value of the result.
double through_opencl(const Job& job) {
  const size_t pairs = size_t{job.side} * job.side, bytes = 2 * sizeof(double) * pairs;
  const vliw5::bench::DriverKernel ready(job.source.c_str(), bytes);
  std::vector<double> values(2 * pairs, 1);
  cl_mem input = clCreateBuffer(ready.context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, bytes, values.data(), nullptr);
  clSetKernelArg(ready.kernel, 1, sizeof(cl_mem), &input);
  for (int turn = 1; turn <= job.launches; ++turn) {
    const double factor = turn;
    clSetKernelArg(ready.kernel, 2, sizeof factor, &factor);
    if (!ready.launch(pairs)) return 0;
  }
  clEnqueueReadBuffer(ready.queue, ready.buffer, CL_TRUE, 0, bytes, values.data(), 0, nullptr, nullptr);
  clReleaseMemObject(input);
  return values.back();
}

class CalSquare {
 public:
  CalSquare(CALdevice device, CALcontext context, CALmodule module, const char* text, uint32_t side) : side_(side) {
    CALname name{};
    CALmem memory{};
    calResAllocLocal2D(&resource_, device, side, side, CAL_FORMAT_DOUBLE_2, 0);
    calModuleGetName(&name, context, module, text);
    calCtxGetMem(&memory, context, resource_);
    calCtxSetMem(context, name, memory);
  }

  void map(auto use) const {
    void* values = nullptr;
    CALuint pitch = 0;
    if (calResMap(&values, &pitch, resource_, 0) != CAL_RESULT_OK) return;
    use(std::span(static_cast<double*>(values), 2 * (size_t{pitch} * (side_ - 1) + side_)));
    calResUnmap(resource_);
  }

 private:
  CALresource resource_{};
  uint32_t side_;
};

double through_cal(const Job& job) {
  CALdeviceinfo info{};
  CALdevice device{};
  CALcontext context{};
  calInit();
  calDeviceGetInfo(&info, 0);
  calDeviceOpen(&device, 0);
  calCtxCreate(&context, device);

  CALobject object{};
  CALimage image{};
  CALmodule module{};
  CALfunc function{};
  calclCompile(&object, CAL_LANGUAGE_IL, job.source.c_str(), info.target);
  calclLink(&image, &object, 1);
  calModuleLoad(&module, context, image);
  calModuleGetEntry(&function, context, module, "main");

  const CalSquare input(device, context, module, "i0", job.side), output(device, context, module, "o0", job.side);
  const CalSquare factor(device, context, module, "cb0", 1);
  input.map([](std::span<double> values) { std::ranges::fill(values, 1); });
  const CALdomain domain{0, 0, job.side, job.side};
  for (int turn = 1; turn <= job.launches; ++turn) {
    factor.map([&](std::span<double> values) { values[0] = turn; });
    CALevent event{};
    if (calCtxRunProgram(&event, context, function, &domain) != CAL_RESULT_OK) return 0;
    while (calCtxIsEventDone(context, event) == CAL_RESULT_PENDING) continue;
  }
  double last = 0;
  output.map([&](std::span<double> values) { last = values.back(); });
  calShutdown();
  return last;
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv, argv + argc);
  if (words.size() != 5) return 2;
  std::ifstream file(words[2]);
  const Job job{{std::istreambuf_iterator(file), {}}, static_cast<uint32_t>(std::stoul(words[3])), std::stoi(words[4])};
  return (words[1] == "cal" ? through_cal : through_opencl)(job) == job.launches ? 0 : 1;
}
