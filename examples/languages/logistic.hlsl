// Takes each value through some steps of the logistic map.
StructuredBuffer<float> start;
RWStructuredBuffer<float> end;
float rate;
int steps;

[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
  float x = start[id.x];
  for (int step = 0; step < steps; ++step) x = rate * x * (1 - x);
  end[id.x] = x;
}
