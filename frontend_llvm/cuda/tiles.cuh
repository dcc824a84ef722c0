// Cooperative groups: a block, and the tiles of a warp.
namespace cooperative_groups {

struct thread_block {
  static __INLINE void sync() { __syncthreads(); }
  static __INLINE uint size() { return __block_size(); }
  static __INLINE uint num_threads() { return size(); }
  static __INLINE uint thread_rank() { return __thread_in_block(); }
  static __INLINE dim3 thread_index() { return threadIdx; }
  static __INLINE dim3 group_index() { return blockIdx; }
  static __INLINE dim3 group_dim() { return blockDim; }
};

template <uint width> struct thread_block_tile {
  static_assert(width > 0 && warpSize % width == 0, "a tile has 1, 2, 4, 8, 16 or 32 threads");
  uint tiles, number;  // In the block or tile that it was cut from.
  static __INLINE void sync() { __syncwarp(); }
  static __INLINE constexpr uint size() { return width; }
  static __INLINE constexpr uint num_threads() { return width; }
  static __INLINE uint thread_rank() { return __thread_in_block() % width; }
  __INLINE uint meta_group_size() const { return tiles; }
  __INLINE uint meta_group_rank() const { return number; }
  static __INLINE uint ballot(int vote) { return __ballot(vote) >> (__own_lane() - thread_rank()) & ~0U >> (warpSize - width); }
  static __INLINE int any(int vote) { return ballot(vote) != 0; }
  static __INLINE int all(int vote) { return !any(!vote); }
  template <class T> static __INLINE T shfl(T value, uint n) { return __shfl(value, n, width); }
  template <class T> static __INLINE T shfl_up(T value, uint n) { return __shfl_up(value, n, width); }
  template <class T> static __INLINE T shfl_down(T value, uint n) { return __shfl_down(value, n, width); }
  template <class T> static __INLINE T shfl_xor(T value, uint n) { return __shfl_xor(value, n, width); }
};

__API thread_block this_thread_block() { return {}; }
template <uint width, class Parent> __INLINE thread_block_tile<width> tiled_partition(Parent parent) {
  return {(parent.size() + width - 1) / width, parent.thread_rank() / width};
}
template <class Group> __INLINE void sync(Group group) { group.sync(); }

}
