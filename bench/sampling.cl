// Kernels for sampling.py, each awkward for sampling in its own way. Their inputs are zeros.

uint hash(uint x) {
  x = (x ^ x >> 16) * 0x45d9f3b;
  x = (x ^ x >> 16) * 0x45d9f3b;
  return x ^ x >> 16;
}

float iterate(float x, int steps) {
  for (int i = 0; i < steps; ++i) x = x * x * 0.25f + sin(x) * 0.5f;
  return x;
}

// Divergent: each thread follows a Collatz chain of its own length.
kernel void collatz(global uint* out, int chains) {
  uint steps = 0;
  for (int chain = 0; chain < chains; ++chain)
    for (uint n = hash(get_global_id(0) * chains + chain) % 50000 + 1; n != 1; ++steps) n = n & 1 ? 3 * n + 1 : n / 2;
  out[get_global_id(0)] = steps;
}

// Uneven: the work grows with the thread's number.
kernel void triangle(global float* out, int divisor) {
  int id = get_global_id(0);
  out[id] = iterate(id * 1e-7f, id / divisor);
}

// Uneven: one group in 16 has 20 times the work.
kernel void lumpy(global float* out, int steps) {
  int id = get_global_id(0);
  out[id] = iterate(id * 1e-7f, hash(get_group_id(0)) % 16 == 0 ? 20 * steps : steps);
}

// Bound by memory: reads at random. The size of the table is a power of two.
kernel void gather(global uint* out, global const uint* table, int size, int reads) {
  uint state = get_global_id(0), sum = 0;
  for (int i = 0; i < reads; ++i) sum += table[hash(state * reads + i) & size - 1];
  out[get_global_id(0)] = sum;
}

// Bound by memory in its first half, and by arithmetic in its second.
kernel void halves(global float* out, global const float* table, int size, int steps) {
  int id = get_global_id(0);
  float sum = id * 1e-7f;
  if (id < get_global_size(0) / 2)
    for (int i = 0; i < steps; ++i) sum += table[hash(id * steps + i) & size - 1];
  else
    sum = iterate(sum, 8 * steps);
  out[id] = sum;
}

// Groups share cache lines only while they keep in step.
kernel void product(global float* c, global const float* a, global const float* b, int order) {
  int column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int k = 0; k < order; ++k) sum += a[row * order + k] * b[k * order + column];
  c[row * order + column] = sum;
}

// Bound by memory: a product with a transpose, whose rows are read across the threads.
kernel void gram(global float* c, global const float* a, int order) {
  int column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int k = 0; k < order; ++k) sum += a[row * order + k] * a[column * order + k];
  c[row * order + column] = sum;
}

// Bound by latency: each read waits for the last, and the groups' local memory leaves room for few wavefronts.
kernel void chase(global uint* out, global const uint* table, int size, int reads, local uint* ballast) {
  uint at = hash(get_group_id(0));
  for (int i = 0; i < reads; ++i) at = hash(at + i) + table[at + get_local_id(0) & size - 1];
  ballast[get_local_id(0)] = at;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = ballast[get_local_id(0) ^ 1];
}

// Divergent and bound by memory: a sparse matrix times a vector, with rows of any length and columns near the diagonal.
kernel void sparse(global float* out, global const float* vector, int size, int longest) {
  int row = get_global_id(0), length = hash(row) % longest;
  float sum = 0;
  for (int i = 0; i < length; ++i) sum += vector[row + hash(row + i * size) % 65536 & size - 1];
  out[row] = sum;
}

// Bound by the LDS and its barriers: heat spreads along a ring of 256 cells.
kernel void ring(global float* out, int steps) {
  local float cells[256];
  int id = get_local_id(0);
  float heat = get_global_id(0) % 7;
  for (int i = 0; i < steps; ++i) {
    cells[id] = heat;
    barrier(CLK_LOCAL_MEM_FENCE);
    heat = 0.5f * heat + 0.25f * (cells[id + 1 & 255] + cells[2 * id & 255]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[get_global_id(0)] = heat;
}

// Divergent and uneven: rays march through a lattice of balls, furthest near the horizon.
kernel void rays(global float* out, int most_steps) {
  int x = get_global_id(0), y = get_global_id(1), side = get_global_size(0);
  float3 direction = normalize((float3)((float)x / side - 0.5f, (float)y / side - 0.3f, 1));
  float way = 0;
  for (int i = 0; i < most_steps && way < 200; ++i) {
    float3 at = direction * way + (float3)(0.3f, 1.5f, 0);
    float gap = length((float3)(at.x - floor(at.x) - 0.5f, at.y, at.z - floor(at.z) - 0.5f)) - 0.2f;
    if (gap < 1e-3f) break;
    way += 0.1f * gap;
  }
  out[y * side + x] = way;
}

// Uneven and bound by memory: the lower triangle of a product, whose upper groups have nothing to do.
kernel void lower(global float* c, global const float* a, global const float* b, int order) {
  int column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int k = column; k <= row; ++k) sum += a[row * order + k] * b[k * order + column];
  c[row * order + column] = sum;
}
