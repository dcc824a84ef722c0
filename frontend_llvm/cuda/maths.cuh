// The maths functions and intrinsics. C++ and OpenCL C give sin(float) the same label, so to declare it is enough.
__device__ float __real_type(float);
template <class T> __device__ double __real_type(T);

#define __OF_FLOAT(name) __API auto name##f(float x) { return name(x); }
#define __UNARY(name) \
  __device__ float name(float); \
  __device__ double name(double); \
  template <class T> __INLINE auto name(T x) -> decltype(__real_type(+x)) { return name((double)x); } \
  __OF_FLOAT(name) \
  namespace std { using ::name; using ::name##f; }
__UNARY(sqrt) __UNARY(rsqrt) __UNARY(cbrt) __UNARY(fabs) __UNARY(logb)
__UNARY(exp) __UNARY(exp2) __UNARY(exp10) __UNARY(expm1) __UNARY(log) __UNARY(log2) __UNARY(log10) __UNARY(log1p)
__UNARY(sin) __UNARY(cos) __UNARY(tan) __UNARY(sinpi) __UNARY(cospi) __UNARY(asin) __UNARY(acos) __UNARY(atan)
__UNARY(sinh) __UNARY(cosh) __UNARY(tanh) __UNARY(asinh) __UNARY(acosh) __UNARY(atanh)
__UNARY(erf) __UNARY(erfc) __UNARY(tgamma) __UNARY(lgamma)
__UNARY(floor) __UNARY(ceil) __UNARY(trunc) __UNARY(round) __UNARY(rint)

#define __BINARY(name) \
  __device__ float name(float, float); \
  __device__ double name(double, double); \
  template <class X, class Y, class R = decltype(__real_type(X() + Y()))> \
  __INLINE R name(X x, Y y) { return name((R)x, (R)y); } \
  __API float name##f(float x, float y) { return name(x, y); } \
  namespace std { using ::name; using ::name##f; }
__BINARY(pow) __BINARY(atan2) __BINARY(hypot) __BINARY(fmod) __BINARY(remainder) __BINARY(nextafter)
__BINARY(fmin) __BINARY(fmax) __BINARY(fdim) __BINARY(copysign)

// What the library stores to must be private, which a caller's pointer need not be.
#define __OTHERS(T, f) \
  __device__ T fma(T, T, T); \
  __device__ T ldexp(T, int); \
  __device__ int isnan(T); \
  __device__ int isinf(T); \
  __device__ int isfinite(T); \
  __device__ int signbit(T); \
  __API void sincos(T x, T* sine, T* cosine) { *sine = sin(x), *cosine = cos(x); } \
  __API T modf(T x, T* whole) { return *whole = trunc(x), copysign(isinf(x) ? 0 : x - trunc(x), x); } \
  __device__ T __split(T, int*) asm("_Z5frexp" f "Pi"); \
  __API T frexp(T x, int* exponent) { int own; x = __split(x, &own); return *exponent = own, x; }
__OTHERS(float, "f") __OTHERS(double, "d")
__API float fmaf(float x, float y, float z) { return fma(x, y, z); }
__API float ldexpf(float x, int exponent) { return ldexp(x, exponent); }
__API float frexpf(float x, int* exponent) { return frexp(x, exponent); }
__API float modff(float x, float* whole) { return modf(x, whole); }
template <class T> __INLINE auto nearbyint(T x) { return rint(x); }
template <class T> __INLINE long lrint(T x) { return rint(x); }
template <class T> __INLINE long lround(T x) { return round(x); }
template <class T> __INLINE T normcdf(T x) { return erfc(x * T(-M_SQRT1_2)) / 2; }
__OF_FLOAT(nearbyint) __OF_FLOAT(lrint) __OF_FLOAT(lround) __OF_FLOAT(normcdf)
__API void sincosf(float x, float* sine, float* cosine) { sincos(x, sine, cosine); }

// A program's own template of these, with one type for both arguments, is the better match.
template <class X, class Y, class R = decltype(X() + Y())> __INLINE R min(X x, Y y) {
  if constexpr (__is_floating_point(R)) return fmin((R)x, (R)y); else return (R)y < (R)x ? y : x;
}
template <class X, class Y, class R = decltype(X() + Y())> __INLINE R max(X x, Y y) {
  if constexpr (__is_floating_point(R)) return fmax((R)x, (R)y); else return (R)x < (R)y ? y : x;
}
__API uint umin(uint x, uint y) { return min(x, y); }
__API uint umax(uint x, uint y) { return max(x, y); }
__API int abs(int x) { return __builtin_abs(x); }
__API long abs(long x) { return __builtin_llabs(x); }
__API float abs(float x) { return fabs(x); }
__API double abs(double x) { return fabs(x); }
__API long labs(long x) { return abs(x); }
__API long llabs(long x) { return abs(x); }
namespace std { using ::min, ::max, ::abs, ::fma, ::ldexp, ::frexp, ::modf, ::isnan, ::isinf, ::isfinite, ::signbit; }

// The fast forms, on the t unit.
__device__ float __sinf(float) asm("_Z10native_sinf");
__device__ float __cosf(float) asm("_Z10native_cosf");
__device__ float __tanf(float) asm("_Z10native_tanf");
__device__ float __expf(float) asm("_Z10native_expf");
__device__ float __exp10f(float) asm("_Z12native_exp10f");
__device__ float __logf(float) asm("_Z10native_logf");
__device__ float __log2f(float) asm("_Z11native_log2f");
__device__ float __log10f(float) asm("_Z12native_log10f");
__device__ float __powf(float, float) asm("_Z11native_powrff");
__device__ float __fdividef(float, float) asm("_Z13native_divideff");
__API void __sincosf(float x, float* sine, float* cosine) { *sine = __sinf(x), *cosine = __cosf(x); }
__API float __saturatef(float x) { return fmin(fmax(x, 0.0f), 1.0f); }
#ifdef __USE_FAST_MATH__
#define sinf __sinf
#define cosf __cosf
#define tanf __tanf
#define sincosf __sincosf
#define expf __expf
#define exp10f __exp10f
#define logf __logf
#define log2f __log2f
#define log10f __log10f
#define powf __powf
#endif

// These never become part of a multiply-add.
#define __ALONE(name, T, sign) __API T name(T x, T y) { _Pragma("clang fp contract(off)") return x sign y; }
__ALONE(__fadd_rn, float, +) __ALONE(__fsub_rn, float, -) __ALONE(__fmul_rn, float, *)
__ALONE(__dadd_rn, double, +) __ALONE(__dsub_rn, double, -) __ALONE(__dmul_rn, double, *)
__API float __fmaf_rn(float x, float y, float z) { return fma(x, y, z); }
__API double __fma_rn(double x, double y, double z) { return fma(x, y, z); }

#define __SAME_BITS(name, To, From) __API To name(From x) { return __builtin_bit_cast(To, x); }
__SAME_BITS(__float_as_int, int, float) __SAME_BITS(__int_as_float, float, int)
__SAME_BITS(__float_as_uint, uint, float) __SAME_BITS(__uint_as_float, float, uint)
__SAME_BITS(__double_as_longlong, long, double) __SAME_BITS(__longlong_as_double, double, long)
__API int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
__API int __double2loint(double x) { return __double_as_longlong(x); }
__API double __hiloint2double(int high, int low) { return __longlong_as_double((ulong)high << 32 | (uint)low); }

// Conversions in each of the four directions of rounding. A label is OpenCL C's, in the parts around the direction.
#define __ROUNDED(name, To, From, label, from) \
  __device__ To name##_rn(From) asm(label "_rte" from); \
  __device__ To name##_rz(From) asm(label "_rtz" from); \
  __device__ To name##_ru(From) asm(label "_rtp" from); \
  __device__ To name##_rd(From) asm(label "_rtn" from);
#define __INTEGER(name, T, label, letter) \
  __ROUNDED(__float2##name, T, float, label, "f") __ROUNDED(__##name##2float, float, T, "_Z17convert_float", letter) \
  __ROUNDED(__double2##name, T, double, label, "d") __ROUNDED(__##name##2double, double, T, "_Z18convert_double", letter)
__INTEGER(int, int, "_Z19convert_int_sat", "i") __INTEGER(uint, uint, "_Z20convert_uint_sat", "j")
__INTEGER(ll, long, "_Z20convert_long_sat", "l") __INTEGER(ull, ulong, "_Z21convert_ulong_sat", "m")
__ROUNDED(__double2float, float, double, "_Z17convert_float", "d")

__device__ uint __umul24(uint, uint) asm("_Z5mul24jj");
__device__ int __mulhi(int, int) asm("_Z6mul_hiii");
__device__ uint __umulhi(uint, uint) asm("_Z6mul_hijj");
__device__ long __mul64hi(long, long) asm("_Z6mul_hill");
__device__ ulong __umul64hi(ulong, ulong) asm("_Z6mul_himm");
__API int __mul24(int x, int y) { return (uint)(x << 8 >> 8) * (y << 8 >> 8); }
__API int __popc(uint x) { return __builtin_popcount(x); }
__API int __popcll(ulong x) { return __builtin_popcountll(x); }
__API int __clz(uint x) { return __builtin_clzg(x, 32); }
__API int __clzll(ulong x) { return __builtin_clzg(x, 64); }
__API int __ffs(uint x) { return __builtin_ffs(x); }
__API int __ffsll(ulong x) { return __builtin_ffsll(x); }
__API uint __brev(uint x) { return __builtin_bitreverse32(x); }
__API ulong __brevll(ulong x) { return __builtin_bitreverse64(x); }
__API uint __sad(int x, int y, uint sum) { return sum + max(x, y) - min(x, y); }
__API uint __usad(uint x, uint y, uint sum) { return sum + max(x, y) - min(x, y); }
__API uint __byte_perm(uint low, uint high, uint picks) {
  uint result = 0;
  for (int i = 0; i < 4; ++i) result |= (uint8_t)((picks >> 4 * i & 4 ? high : low) >> 8 * (picks >> 4 * i & 3)) << 8 * i;
  return result;
}
__API uint __funnelshift_l(uint low, uint high, uint count) { return high << count % 32 | low >> 1 >> ~count % 32; }
__API uint __funnelshift_r(uint low, uint high, uint count) { return low >> count % 32 | high << 1 << ~count % 32; }
__API uint __funnelshift_lc(uint low, uint high, uint count) { return count < 32 ? __funnelshift_l(low, high, count) : low; }
__API uint __funnelshift_rc(uint low, uint high, uint count) { return count < 32 ? __funnelshift_r(low, high, count) : high; }
