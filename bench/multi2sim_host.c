// Launches one kernel under Multi2Sim. That cannot run today's C library, so this makes its OpenCL system calls itself.
// multi2sim.py defines KERNEL, GRID, GROUP, BUFFER_BYTES, and ARGUMENTS in terms of the three functions below.
enum { exit_call = 1, opencl_call = 325 };
enum {
  get_platforms = 1000,
  get_devices = 1002,
  create_context = 1004,
  create_queue = 1009,
  create_buffer = 1014,
  create_program = 1028,
  build_program = 1032,
  create_kernel = 1036,
  set_argument = 1040,
  finish = 1052,
  enqueue_kernel = 1067,
};

static long system_call(long number, long first, const long* second) {
  __asm__ volatile("int $0x80" : "+a"(number) : "b"(first), "c"(second) : "memory");
  return number;
}

// OpenCL's arguments, a word each. Those left out are zero.
#define CL(function, ...) system_call(opencl_call, function, (const long[9]){__VA_ARGS__})

static long context, kernel, next;

static void number(long value) { CL(set_argument, kernel, next++, sizeof value, (long)&value); }
static void local(long bytes) { CL(set_argument, kernel, next++, bytes); }
static void buffer(void) { number(CL(create_buffer, context, 1, BUFFER_BYTES)); }

void _start(void) {
  const long version = 0x10000, gpu = 4, grid[] = {GRID}, group[] = {GROUP};
  const char* source = "";  // Its --evg-kernel-binary takes the place of this.
  long platform = 0, device = 0;
  CL(get_platforms, 1, (long)&platform, 0, version);
  CL(get_devices, platform, gpu, 1, (long)&device);
  context = CL(create_context, 0, 1, (long)&device);
  const long queue = CL(create_queue, context, device), program = CL(create_program, context, 1, (long)&source);
  CL(build_program, program, 1, (long)&device);
  kernel = CL(create_kernel, program, (long)KERNEL);
  ARGUMENTS;
  CL(enqueue_kernel, queue, kernel, sizeof grid / sizeof *grid, 0, (long)grid, (long)group);
  CL(finish, queue);
  system_call(exit_call, 0, 0);
}
