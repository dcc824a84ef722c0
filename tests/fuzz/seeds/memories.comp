#version 450
layout(local_size_x = 8) in;
layout(std430) buffer Data { uint count; vec4 v[]; };
layout(r32ui) uniform uimage2D marks;
uniform mat2 m;
uniform double d;
shared float tile[8];
const int table[3] = int[](3, 1, 4);

void main() {
  uint i = gl_LocalInvocationIndex;
  float own[9];
  for (int k = 0; k < count; ++k) {
    switch (table[k % 3]) {
      case 1: continue;
      case 3: own[k] = atan(v[k].x, 2.0);
      default: if (k > i) break; tile[i] = (inverse(m) * v[i].zw).x;
    }
  }
  barrier();
  imageAtomicAdd(marks, ivec2(i), atomicMax(count, v.length()));
  v[i] = vec4(own[i], tile[7 - i], floor(d * i), unpackHalf2x16(i).y);
}
