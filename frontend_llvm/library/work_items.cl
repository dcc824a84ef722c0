// Ids and sizes, from the launch's constants (isa/launch_constants.hpp).
#include "il.h"

uint4 grid_size(void) REGISTER("cb0[0]");
uint4 group_size(void) REGISTER("cb0[1]");
uint4 group_count(void) REGISTER("cb0[2]");
uint4 grid_offset(void) REGISTER("cb0[6]");
uint2 pixel_domain(void) REGISTER("cb0[7]");
uint4 id_in_group(void) REGISTER("vTidInGrp");
uint4 id_of_group(void) REGISTER("vThreadGrpId");
float2 pixel_position(void) REGISTER("vWinCoord0");
// Gives its argument, and marks where the program asks for a size (translator/prepare/amd_shapes.cpp).
uint asked_size(uint size) __asm__("asked.size") __attribute__((const));

static uint along(uint axis, uint3 values, uint beyond) {
  return axis == 0 ? values.x : axis == 1 ? values.y : axis == 2 ? values.z : beyond;
}

// The low three bits, with a gap after each.
static uint spread(uint bits) { return (bits & 1) | (bits & 2) << 1 | (bits & 4) << 2; }

// A tile of 8 by 8 pixels takes 64 threads in a row, in Z order. A wavefront is such a tile, or a run of its threads.
static uint thread_of_pixel(void) {
  const uint x = pixel_position().x, y = pixel_position().y;
  return (y & ~7) * pixel_domain().x + (x & ~7) * 8 + spread(y) * 2 + spread(x);
}

bool __outside_grid(void) { return thread_of_pixel() >= pixel_domain().y; }

static uint place_of_pixel(uint axis) {
  const uint thread = thread_of_pixel(), row = thread / grid_size().x;
  return along(axis, (uint3)(thread - row * grid_size().x, row % grid_size().y, row / grid_size().y), 0);
}

static uint group_extent(uint axis) { return along(axis, group_size().xyz, 1); }

OVERLOADED uint get_work_dim(void) { return grid_size().w; }
OVERLOADED size_t get_global_size(uint axis) { return asked_size(along(axis, grid_size().xyz, 1)); }
OVERLOADED size_t get_local_size(uint axis) { return asked_size(group_extent(axis)); }
OVERLOADED size_t get_num_groups(uint axis) { return along(axis, group_count().xyz, 1); }
OVERLOADED size_t get_global_offset(uint axis) { return along(axis, grid_offset().xyz, 0); }

OVERLOADED size_t get_local_id(uint axis) {
  return has_compute() ? along(axis, id_in_group().xyz, 0) : place_of_pixel(axis) % group_extent(axis);
}

OVERLOADED size_t get_group_id(uint axis) {
  return has_compute() ? along(axis, id_of_group().xyz, 0) : place_of_pixel(axis) / group_extent(axis);
}

OVERLOADED size_t get_global_id(uint axis) {
  if (!has_compute()) return place_of_pixel(axis) + get_global_offset(axis);
  return get_group_id(axis) * group_extent(axis) + get_local_id(axis) + get_global_offset(axis);
}
