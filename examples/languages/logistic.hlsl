// Takes each value through some steps of the logistic map.
StructuredBuffer<float> start;
RWStructuredBuffer<float> end;
float rate;
int steps;

[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
  float x = start[id.x];
  // Clang moves a loop's test to its end by itself. A shader's stays where it is written, as it did on the card.
  if (steps > 0) {
    int step = 0;
    do x = rate * x * (1 - x);
    while (++step != steps);
  }
  end[id.x] = x;
}
