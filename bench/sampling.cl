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
