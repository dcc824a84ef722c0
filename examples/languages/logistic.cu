// Takes each value through some steps of the logistic map.
__global__ void logistic(const float* start, float* end, float rate, int steps) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = start[i];
  for (int step = 0; step < steps; ++step) x = rate * x * (1 - x);
  end[i] = x;
}
