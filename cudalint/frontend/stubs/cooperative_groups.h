// Cooperative groups, in terms of the built-in variables.
//
// Mentioned as: cooperative_groups
// Replaces: cooperative_groups.h cooperative_groups/
#pragma once
#pragma clang system_header
#include "async_copies.h"
#include "warp.h"
#pragma clang force_cuda_host_device begin

namespace cooperative_groups {

inline unsigned __rank_in_block() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}
inline unsigned __threads_in_block() { return blockDim.x * blockDim.y * blockDim.z; }

// A group whose type does not say what it is. It remembers having been a block or a tile.
struct thread_group {
  enum __kind { __other, __whole_block, __lanes } __is = __other;
  unsigned __width = 0;
  unsigned thread_rank() const {
    if (__is == __other) return __cudalint::opaque<unsigned>();
    return __is == __lanes ? __rank_in_block() % __width : __rank_in_block();
  }
  unsigned size() const {
    if (__is == __other) return __cudalint::opaque<unsigned>();
    return __is == __lanes ? __width : __threads_in_block();
  }
  unsigned num_threads() const { return size(); }
  void sync() const {
    if (__is == __whole_block) __cudalint::barrier(__cudalint::block);
    else if (__is == __other || __width > warpSize) __cudalint::barrier(__cudalint::unmodelled);
    else __cudalint::barrier(__cudalint::warp);
  }
};

struct thread_block : thread_group {
  thread_block() { __is = __whole_block; }
  static unsigned thread_rank() { return __rank_in_block(); }
  static unsigned size() { return __threads_in_block(); }
  static unsigned num_threads() { return size(); }
  static dim3 group_index() { return dim3(blockIdx.x, blockIdx.y, blockIdx.z); }
  static dim3 thread_index() { return dim3(threadIdx.x, threadIdx.y, threadIdx.z); }
  static dim3 group_dim() { return dim3(blockDim.x, blockDim.y, blockDim.z); }
  static dim3 dim_threads() { return group_dim(); }
  static void sync() { __cudalint::barrier(__cudalint::block); }
};

struct grid_group : thread_group {
  using count = unsigned long long;
  static count block_rank() {
    return blockIdx.x + count(gridDim.x) * (blockIdx.y + count(gridDim.y) * blockIdx.z);
  }
  static count num_blocks() { return count(gridDim.x) * gridDim.y * gridDim.z; }
  static count thread_rank() {
    return block_rank() * thread_block::size() + thread_block::thread_rank();
  }
  static count size() { return num_blocks() * thread_block::size(); }
  static count num_threads() { return size(); }
  static dim3 block_index() { return thread_block::group_index(); }
  static dim3 group_dim() { return dim3(gridDim.x, gridDim.y, gridDim.z); }
  static dim3 dim_blocks() { return group_dim(); }
  static count cluster_rank() { return __cudalint::opaque<count>(); }
  static count num_clusters() { return __cudalint::opaque<count>(); }
  static bool is_valid() { return __cudalint::opaque<bool>(); }
  static void sync() { __cudalint::barrier(__cudalint::grid); }
};

struct cluster_group : thread_group {
  unsigned block_rank() const, num_blocks() const;
  dim3 dim_blocks() const, block_index() const, dim_threads() const, thread_index() const;
  template <class T> T *map_shared_rank(T *address, int rank) const {
    return __cudalint::opaque<T *>();
  }
};

// It names just the lanes that are there, and counts only those.
struct coalesced_group : thread_group {
  unsigned meta_group_rank() const, meta_group_size() const;
  void sync() const { __cudalint::collective_warp(__cudalint::meet, 0, 0, 0, 0, 32); }
  template <class T> T shfl(T value, int lane) const {
    return __cudalint::reduced(__cudalint::vote, 0, value);
  }
  template <class T> T shfl_up(T value, int lanes) const { return shfl(value, lanes); }
  template <class T> T shfl_down(T value, int lanes) const { return shfl(value, lanes); }
  template <class T> T shfl_xor(T value, int mask) const { return shfl(value, mask); }
  template <class T> unsigned match_any(T value) const { return __ballot(value); }
  int any(int vote) const { return __any(vote); }
  int all(int vote) const { return __all(vote); }
  unsigned ballot(int vote) const { return __ballot(vote); }
};

#define __CUDALINT_TILE_SHUFFLE(name, from)                                                \
  template <class T> T name(T value, int lane) const {                                     \
    return __cudalint::collective_warp<T>(__cudalint::from, ~0u, Size, value, lane, Size); \
  }
template <unsigned Size> struct __tile : coalesced_group {
  __tile() { __is = __lanes, __width = Size; }
  static unsigned thread_rank() { return thread_block::thread_rank() % Size; }
  static constexpr unsigned size() { return Size; }
  static constexpr unsigned num_threads() { return Size; }
  static void sync() {
    if (Size > warpSize) __cudalint::barrier(__cudalint::unmodelled);
    else __cudalint::collective_warp(__cudalint::meet, ~0u, Size, 0, 0, Size);
  }
  __CUDALINT_TILE_SHUFFLE(shfl, pick)
  __CUDALINT_TILE_SHUFFLE(shfl_up, up)
  __CUDALINT_TILE_SHUFFLE(shfl_down, down)
  __CUDALINT_TILE_SHUFFLE(shfl_xor, across)
  int any(int vote) const { return __CUDALINT_POLL(int, ~0u, Size, vote); }
  int all(int vote) const { return __CUDALINT_POLL(int, ~0u, Size, vote); }
  unsigned ballot(int vote) const { return __CUDALINT_POLL(unsigned, ~0u, Size, vote); }
};

// Tiles are counted within the group that was partitioned, which may be a tile itself.
template <unsigned Size, class Parent = void> struct thread_block_tile : __tile<Size> {
  thread_block_tile() : __tile<Size>() {}
  static unsigned meta_group_rank() { return Parent::thread_rank() / Size; }
  static unsigned meta_group_size() { return (Parent::size() + Size - 1) / Size; }
};
// One whose type has dropped its parent remembers its place.
template <unsigned Size> struct thread_block_tile<Size, void> : __tile<Size> {
  unsigned __rank, __tiles;
  template <class Parent>
  thread_block_tile(const thread_block_tile<Size, Parent> &tile)
      : __tile<Size>(), __rank(tile.meta_group_rank()), __tiles(tile.meta_group_size()) {}
  unsigned meta_group_rank() const { return __rank; }
  unsigned meta_group_size() const { return __tiles; }
};
template <unsigned MaxBlockSize = 1024> struct block_tile_memory {
  __cudalint::unsized __state;
};

inline thread_block this_thread_block() { return {}; }
template <unsigned Size> thread_block this_thread_block(block_tile_memory<Size> &) { return {}; }
inline grid_group this_grid() { return {}; }
inline cluster_group this_cluster() { return {}; }
inline coalesced_group coalesced_threads() { return {}; }
inline thread_group tiled_partition(const thread_group &parent, unsigned size) {
  return {parent.__is == thread_group::__other ? parent.__is : thread_group::__lanes, size};
}
template <unsigned Size, class Parent>
thread_block_tile<Size, Parent> tiled_partition(const Parent &) {
  return {};
}
inline thread_block_tile<1> this_thread() { return tiled_partition<1>(this_thread_block()); }
template <class Group> coalesced_group binary_partition(const Group &, bool) { return {}; }
template <class Group, class Label> coalesced_group labeled_partition(const Group &, Label) {
  return {};
}
template <class Group> void sync(const Group &group) { group.sync(); }

// Any one thread may be chosen. The first stands for it.
template <class Group, class Function, class... Arguments>
void invoke_one(const Group &group, Function &&function, Arguments &&...arguments) {
  if (group.thread_rank() == 0) function(static_cast<Arguments &&>(arguments)...);
}

template <class T> struct plus { T operator()(T a, T b) const { return a + b; } };
template <class T> struct less { T operator()(T a, T b) const { return b < a ? b : a; } };
template <class T> struct greater { T operator()(T a, T b) const { return a < b ? b : a; } };
template <class T> struct bit_and { T operator()(T a, T b) const { return a & b; } };
template <class T> struct bit_xor { T operator()(T a, T b) const { return a ^ b; } };
template <class T> struct bit_or { T operator()(T a, T b) const { return a | b; } };

template <class Operation> __cudalint::lanes __picks(const Operation &) { return __cudalint::vote; }
template <class T> __cudalint::lanes __picks(const less<T> &) { return __cudalint::least; }
template <class T> __cudalint::lanes __picks(const greater<T> &) { return __cudalint::greatest; }

template <class T> T __combined(const coalesced_group &, __cudalint::lanes, T value) {
  return __cudalint::reduced(__cudalint::vote, 0, value);
}
template <unsigned Size, class T>
T __combined(const __tile<Size> &, __cudalint::lanes from, T value) {
  if (Size > warpSize) return __cudalint::agreed<T>(__cudalint::unmodelled);
  return __cudalint::reduced(from, Size, value);
}
template <class Group, class T, class Operation>
T reduce(const Group &group, T value, Operation operation) {
  return __combined(group, cooperative_groups::__picks(operation), value);
}
#define __CUDALINT_SCAN(name)                          \
  template <class Group, class T, class... Operation>  \
  T name(const Group &group, T value, Operation...) {  \
    return __combined(group, __cudalint::vote, value); \
  }
__CUDALINT_SCAN(inclusive_scan)
__CUDALINT_SCAN(exclusive_scan)

// A size with an alignment is not followed, and the copy may then write anywhere in its target.
void __fills(void *to);
template <class Group, class To, class... Rest> void memcpy_async(const Group &, To *to, Rest...) {
  __fills(to);
  thread_group().sync();
}
template <class Group, class To, class From, class Size, class = decltype(Size() * 1.0)>
void memcpy_async(const Group &, To *to, From *from, Size bytes) {
  __cudalint::async_group_copy(to, from, bytes);
  __cudalint::async_commit();
}
template <class Group, class To, class From, class Room, class Count,
          class = decltype(Room() * Count() * 1.0)>
void memcpy_async(const Group &group, To *to, Room room, From *from, Count count) {
  memcpy_async(group, to, from, (room < count ? room : count) * sizeof(To));
}
template <unsigned Pending, class Group> void wait_prior(const Group &group) {
  __cudalint::async_wait(Pending);
  group.sync();
}
template <class Group> void wait(const Group &group) { wait_prior<0>(group); }

}  // namespace cooperative_groups

#pragma clang force_cuda_host_device end
