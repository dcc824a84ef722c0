// An ordinary CAL program: it scales a matrix of doubles, checks the result, and times the kernel. docs/programs.md
// says how to build and run it.
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

#include "cal.h"
#include "calcl.h"

enum { width = 100, height = 200 };  // In elements of two doubles.

static const char kernel[] =
    "il_ps_2_0\n"
    "dcl_input_position_interp(linear_noperspective) v0.xy\n"
    "dcl_output_generic o0\n"
    "dcl_cb cb0[1]\n"
    "dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)\n"
    "sample_resource(0)_sampler(0) r0, v0.xy\n"
    "dmul r1.xy, r0.xy, cb0[0].xy\n"
    "dmul r1.zw, r0.zw, cb0[0].xy\n"
    "mov o0, r1\n"
    "end\n";

static void check(CALresult result) {
  if (result == CAL_RESULT_OK) return;
  fprintf(stderr, "CAL's runtime: %s\nCAL's compiler: %s\n", calGetErrorString(), calclGetErrorString());
  exit(1);
}

static double seconds(void) {
  struct timeval now;
  gettimeofday(&now, NULL);
  return now.tv_sec + now.tv_usec / 1e6;
}

static CALmodule load(CALcontext context, CALtarget target) {
  CALobject object;
  CALimage image;
  CALmodule module;
  check(calclCompile(&object, CAL_LANGUAGE_IL, kernel, target));
  check(calclLink(&image, &object, 1));
  check(calModuleLoad(&module, context, image));
  check(calclFreeImage(image));
  check(calclFreeObject(object));
  return module;
}

static void bind_resource(CALcontext context, CALmodule module, const char* text, CALresource resource) {
  CALname name;
  CALmem memory;
  check(calModuleGetName(&name, context, module, text));
  check(calCtxGetMem(&memory, context, resource));
  check(calCtxSetMem(context, name, memory));
}

// A row starts `pitch` elements after the one before.
static double* map(CALresource resource, CALuint* pitch) {
  void* values;
  check(calResMap(&values, pitch, resource, 0));
  return values;
}

int main(void) {
  CALdeviceinfo info;
  CALdevice device;
  CALcontext context;
  check(calInit());
  check(calDeviceGetInfo(&info, 0));
  check(calDeviceOpen(&device, 0));
  check(calCtxCreate(&context, device));

  CALresource input, output, factor;
  check(calResAllocLocal2D(&input, device, width, height, CAL_FORMAT_DOUBLE_2, 0));
  check(calResAllocLocal2D(&output, device, width, height, CAL_FORMAT_DOUBLE_2, 0));
  check(calResAllocRemote1D(&factor, &device, 1, 1, CAL_FORMAT_DOUBLE_2, 0));

  CALuint pitch;
  double* values = map(input, &pitch);
  for (int y = 0; y < height; ++y)
    for (int x = 0; x < 2 * width; ++x) values[2 * pitch * y + x] = 1000 * y + x;
  check(calResUnmap(input));
  *map(factor, &pitch) = 2.5;
  check(calResUnmap(factor));

  const CALmodule module = load(context, info.target);
  CALfunc function;
  check(calModuleGetEntry(&function, context, module, "main"));
  bind_resource(context, module, "i0", input);
  bind_resource(context, module, "o0", output);
  bind_resource(context, module, "cb0", factor);

  const CALdomain domain = {0, 0, width, height};
  const double start = seconds();
  CALevent event;
  check(calCtxRunProgram(&event, context, function, &domain));
  while (calCtxIsEventDone(context, event) == CAL_RESULT_PENDING) continue;
  const double elapsed = seconds() - start;

  int wrong = 0;
  values = map(output, &pitch);
  for (int y = 0; y < height; ++y)
    for (int x = 0; x < 2 * width; ++x) wrong += values[2 * pitch * y + x] != 2.5 * (1000 * y + x);
  check(calResUnmap(output));
  check(calShutdown());
  printf("%d wrong values; the kernel took %.0f us\n", wrong, 1e6 * elapsed);
  return wrong > 0;
}
