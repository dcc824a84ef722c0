// Takes each value through some steps of the logistic map.
kernel void logistic(global const float* start, global float* end, float rate, int steps) {
  const size_t i = get_global_id(0);
  float x = start[i];
  for (int step = 0; step < steps; ++step) x = rate * x * (1 - x);
  end[i] = x;
}
