// Barriers, atomics and a warp's collectives. What the chips lack is built from parts, as in the cuda-* workloads.
__device__ bool __has_atomics() asm("feature.atomics") __attribute__((const));
__device__ bool __has_warps() asm("feature.warps") __attribute__((const));
__device__ void __refuse_warps() asm("refuse.{} has wavefronts of under 32 threads, so it has no warps; try hd5870");
__device__ void __barrier(uint spaces) asm("_Z7barrierj");
__device__ void __fence(uint spaces) asm("_Z9mem_fencej");
__device__ int __unknown_to_llvm(int) asm("il.mov");
constexpr uint __shared_memory = 1, __all_memory = 3;

#define __syncthreads() __barrier(__all_memory)
__API void __threadfence() { __fence(__all_memory); }
__API void __threadfence_block() { __threadfence(); }
__API void __threadfence_system() { __threadfence(); }

#define __ATOMIC(name, operation) \
  __API int name(int* p, int x) { return __atomic_##operation(p, x, __ATOMIC_SEQ_CST); } \
  __API uint name(uint* p, uint x) { return __atomic_##operation(p, x, __ATOMIC_SEQ_CST); }
__ATOMIC(atomicAdd, fetch_add) __ATOMIC(atomicSub, fetch_sub) __ATOMIC(atomicExch, exchange_n)
__ATOMIC(atomicMin, fetch_min) __ATOMIC(atomicMax, fetch_max)
__ATOMIC(atomicAnd, fetch_and) __ATOMIC(atomicOr, fetch_or) __ATOMIC(atomicXor, fetch_xor)
__API int atomicCAS(int* p, int expected, int x) { return __sync_val_compare_and_swap(p, expected, x); }
__API uint atomicCAS(uint* p, uint expected, uint x) { return __sync_val_compare_and_swap(p, expected, x); }
__API float atomicExch(float* p, float x) { return __int_as_float(atomicExch((int*)p, __float_as_int(x))); }

// Any other update of 32 bits, by compare-and-swap.
template <class T, class Update> __INLINE T __swapping(T* p, Update update) {
  uint seen = *(volatile uint*)p, guess;
  do {
    guess = seen;
    seen = atomicCAS((uint*)p, guess, __builtin_bit_cast(uint, update(__builtin_bit_cast(T, guess))));
  } while (seen != guess);
  return __builtin_bit_cast(T, seen);
}

// An update of 64 bits, under one of a few locks.
struct __Locks {
  int is_free[256];
  constexpr __Locks() : is_free() { for (int& lock : is_free) lock = 1; }
};
__device__ __Locks __locks;
template <class T, class Update> __INLINE T __locking(T* p, Update update) {
  int* const lock = &__locks.is_free[(uintptr_t)p / sizeof(T) % 256];
  T old = 0;
  int has_lock;
  // The release must stay inside the loop: past it, a thread waits for the rest of its wavefront, which wait for it.
  do {
    has_lock = atomicExch(lock, 0);
    if (has_lock) {
      __threadfence();
      old = *(volatile T*)p;
      *(volatile T*)p = update(old);
      __threadfence();
      atomicOr(lock, 1);
    }
  } while (!__unknown_to_llvm(has_lock));
  return old;
}

#define __UPDATE(how, value) { return how(p, [=](auto old) __attribute__((nodebug)) { return value; }); }
__API float atomicAdd(float* p, float x) __UPDATE(__swapping, old + x)
__API uint atomicInc(uint* p, uint last) __UPDATE(__swapping, old >= last ? 0 : old + 1)
__API uint atomicDec(uint* p, uint last) __UPDATE(__swapping, old == 0 || old > last ? last : old - 1)
__API double atomicAdd(double* p, double x) __UPDATE(__locking, old + x)
__API ulong atomicAdd(ulong* p, ulong x) __UPDATE(__locking, old + x)
__API ulong atomicExch(ulong* p, ulong x) __UPDATE(__locking, x)
__API ulong atomicCAS(ulong* p, ulong expected, ulong x) __UPDATE(__locking, old == expected ? x : old)
__API ulong atomicMin(ulong* p, ulong x) __UPDATE(__locking, min(old, x))
__API ulong atomicMax(ulong* p, ulong x) __UPDATE(__locking, max(old, x))
__API long atomicMin(long* p, long x) __UPDATE(__locking, min(old, x))
__API long atomicMax(long* p, long x) __UPDATE(__locking, max(old, x))
__API ulong atomicAnd(ulong* p, ulong x) __UPDATE(__locking, old & x)
__API ulong atomicOr(ulong* p, ulong x) __UPDATE(__locking, old | x)
__API ulong atomicXor(ulong* p, ulong x) __UPDATE(__locking, old ^ x)

// A warp is 32 threads of a wavefront. They run in lockstep, so they exchange words in shared memory without a barrier.
__API void __syncwarp(uint = 0) { __has_warps() ? __threadfence() : __refuse_warps(); }
__API uint __thread_in_block() { return __umul24(__umul24(threadIdx.z, blockDim.y) + threadIdx.y, blockDim.x) + threadIdx.x; }
__API uint __block_size() { return blockDim.x * blockDim.y * blockDim.z; }
__API uint __own_lane() { return __thread_in_block() % warpSize; }
__API volatile uint* __words_of_warp() {
  __shared__ uint words[1024];
  if (!__has_warps()) __refuse_warps();
  return words + (__thread_in_block() - __own_lane());
}

__API uint __ballot(int vote) {
  volatile uint* const mask = __words_of_warp();
  *mask = 0;
  if (__has_atomics()) {
    // A thread without a vote aims at its own word, where it delays nobody.
    atomicOr((uint*)mask + (vote ? 0 : __own_lane()), uint(vote != 0) << __own_lane());
    __fence(__shared_memory);
  } else {
    for (int lane = 0; lane < warpSize; ++lane)
      if (vote && __unknown_to_llvm(lane) == __own_lane()) *mask = *mask | 1U << lane;
  }
  return *mask;
}
__API int __any(int vote) { return __ballot(vote) != 0; }
__API int __all(int vote) { return !__any(!vote); }
__API uint __activemask() { return __ballot(1); }
__API uint __ballot_sync(uint members, int vote) { return __ballot(vote) & members; }
__API int __any_sync(uint members, int vote) { return __ballot_sync(members, vote) != 0; }
__API int __all_sync(uint members, int vote) { return !__any_sync(members, !vote); }

// What a lane outside `members` gives is undefined, but NVIDIA's own reductions count on 0.
template <class T> __INLINE T __from_lane(T value, uint lane, uint members) {
  struct Words { uint word[sizeof(T) / 4]; } words = __builtin_bit_cast(Words, value);
  for (uint& word : words.word) {
    __words_of_warp()[__own_lane()] = word;
    word = __words_of_warp()[lane % warpSize];
  }
  return ~members >> lane % warpSize & 1 ? T() : __builtin_bit_cast(T, words);
}
// A warp is cut into parts of `width` lanes. `place` is the thread's own in its part.
#define __SHUFFLE(name, source) \
  template <class T> __INLINE auto name##_sync(uint members, T value, uint n, uint width = warpSize) { \
    const uint lane = __own_lane(), place = lane & (width - 1); \
    return __from_lane(+value, source, members); \
  } \
  template <class T> __INLINE auto name(T value, uint n, uint width = warpSize) { return name##_sync(~0U, value, n, width); }
__SHUFFLE(__shfl, lane - place + (n & (width - 1)))
__SHUFFLE(__shfl_up, n <= place ? lane - n : lane)
__SHUFFLE(__shfl_down, n < width - place ? lane + n : lane)
__SHUFFLE(__shfl_xor, (lane ^ n) < lane - place + width ? lane ^ n : lane)

// Each warp counts in its first word.
__API int __syncthreads_count(int vote) {
  const uint threads = __block_size(), votes = __ballot(vote);
  volatile uint* const counts = __words_of_warp() - (__thread_in_block() - __own_lane());
  *__words_of_warp() = __popc(votes);
  __syncthreads();
  int count = 0;
  for (uint first = 0; first < threads; first += warpSize) count += counts[first];
  __syncthreads();
  return count;
}
__API int __syncthreads_or(int vote) { return __syncthreads_count(vote) != 0; }
__API int __syncthreads_and(int vote) { return !__syncthreads_or(!vote); }
