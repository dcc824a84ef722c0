-D N=4 --use_fast_math -I "a folder"
# 1 "host_and_device.cu"
namespace outer { namespace { typedef float real; using index = int; }
struct Pair : Base<1> { real a, b; __device__ real sum() const { return a + b; } Pair(Host h) : a{h.x}, b(2) {} };
__device__ Pair operator+(Pair p, Pair q) { return {p.a + q.a, 1e-3f}; }
}
extern "C" { __constant__ int table[2] = {1, '}'}; }
enum class Mode { one = 1 };
texture<float, 2> image;
template <class T = int> __global__ void __launch_bounds__(64) sum(T* out, outer::Pair p) {
#pragma unroll 2
  for (int i = 0; i < 2; ++i) out[i] = (p + p).sum() + table[i];
}
int main() { sum<float><<<1, 64>>>(0, {}); puts(R"x(")x" "\"{"); }
