// The standard deviation of each row, by a formula that rounding can break. docs/analysis.md debugs it.
kernel void deviation(global const float* rows, global float* out, int n) {
  int row = get_global_id(0);
  float sum = 0;
  float squares = 0;
  for (int k = 0; k < n; ++k) {
    float value = rows[row * n + k];
    sum += value;
    squares += value * value;
  }
  float mean = sum / n;
  float variance = squares / n - mean * mean;
  out[row] = sqrt(variance);
}
