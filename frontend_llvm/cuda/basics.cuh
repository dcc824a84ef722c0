// What CUDA's headers would give a kernel: keywords, types and ids. C's types and limits come from clang's headers.
// __global__, __device__, __host__, __shared__ and __constant__ get their meaning later, in clang.cpp.
// A function that is only declared comes from ../library, whose il.h explains the labels.
#define __CUDACC__ 1
#define CUDA_VERSION 9000
#define CUDART_VERSION 9000
#define _POSIX_VERSION 200809L  // Host code stops with #error if unistd.h, which is left out, has not given this.
#define __forceinline__ inline
#define __grid_constant__
#define __managed__ __device__
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define assert(...) ((void)0)

// Without lines of its own, its code counts to the caller's. As a template, it gives way to a program's own function.
#define __INLINE __device__ inline __attribute__((nodebug))
#define __API template <int = 0> __INLINE

typedef unsigned short ushort;
typedef unsigned uint;
typedef unsigned long ulong;

#undef __LONG_MAX__
#define __LONG_MAX__ __LONG_LONG_MAX__
#define INFINITY __builtin_inff()
#define HUGE_VAL __builtin_inf()
#define NAN __builtin_nanf("")
#define M_E 2.71828182845904523536
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_LOG2E 1.44269504088896340736
#define M_PI 3.14159265358979323846
#define M_PI_2 (M_PI / 2)
#define M_PI_4 (M_PI / 4)
#define M_1_PI (1 / M_PI)
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 (M_SQRT2 / 2)

#define __VECTORS(name, T) \
  struct name##1 { T x; }; \
  struct __align__(2 * sizeof(T)) name##2 { T x, y; }; \
  struct name##3 { T x, y, z; }; \
  struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; }; \
  __API constexpr name##1 make_##name##1(T x) { return {x}; } \
  __API constexpr name##2 make_##name##2(T x, T y) { return {x, y}; } \
  __API constexpr name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
  __API constexpr name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
__VECTORS(char, int8_t) __VECTORS(uchar, uint8_t) __VECTORS(short, short) __VECTORS(ushort, ushort)
__VECTORS(int, int) __VECTORS(uint, uint) __VECTORS(long, long) __VECTORS(ulong, ulong)
__VECTORS(longlong, long) __VECTORS(ulonglong, ulong) __VECTORS(float, float) __VECTORS(double, double)

struct dim3 {
  uint x, y, z;
  constexpr dim3(uint x = 1, uint y = 1, uint z = 1) : x(x), y(y), z(z) {}
  constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
};

#define __AXIS(axis, value) \
  __declspec(property(get = get_##axis)) uint axis; \
  static __INLINE uint get_##axis() { return value; }
#define __ID(name, label) \
  __device__ uint __##name##_along(uint axis) asm(label) __attribute__((const)); \
  struct __##name { \
    __AXIS(x, __##name##_along(0)) __AXIS(y, __##name##_along(1)) __AXIS(z, __##name##_along(2)) \
    __INLINE operator uint3() const { return {x, y, z}; } \
    __INLINE operator dim3() const { return {x, y, z}; } \
  }; \
  constexpr __##name name;
__ID(threadIdx, "_Z12get_local_idj")
__ID(blockIdx, "_Z12get_group_idj")
__ID(blockDim, "_Z14get_local_sizej")
__ID(gridDim, "_Z14get_num_groupsj")
constexpr int warpSize = 32;

__device__ int printf(const char* format, ...) asm("printf");
#define memcpy __builtin_memcpy
#define memset __builtin_memset
template <class T> __INLINE T __ldg(const T* p) { return *p; }

typedef ulong cudaTextureObject_t;
#define __NO_TEXTURES static_assert(false, "CUDA's textures are not supported; pass a pointer")
template <class T, class... Where> __INLINE T tex1D(Where...) { __NO_TEXTURES; }
#define tex1D(...) ({ __NO_TEXTURES; 0; })
#define tex1Dfetch tex1D
#define tex2D tex1D
#define tex3D tex1D

namespace std {
using ::size_t, ::ptrdiff_t, ::printf;
using ::int8_t, ::int16_t, ::int32_t, ::int64_t, ::uint8_t, ::uint16_t, ::uint32_t, ::uint64_t;
}
