// The block and warp collectives of CUB, as what they do to their storage and their barriers.
//
// A collective touches a few telling slots, which are enough to show who may overtake whom. The
// real storage is at least as large as the one here, but its size is not known.
//
// Mentioned as: cub
// Replaces: cub/
#pragma once
#pragma clang system_header
#include "std.h"
#include "warp.h"
#pragma clang force_cuda_host_device begin

namespace __cudalint {
// See `BlockCall`.
void collective_block(const char *name, const void *storage, int x, int y, int z,
                      long least_threads);
// See `FirstOnly`.
template <class T> T collective_first_only(T result, bool is_of_the_block);
void collective_touch(const void *storage, long offset, size bytes, bool is_write);
}  // namespace __cudalint

namespace cub {

enum BlockLoadAlgorithm {
  BLOCK_LOAD_DIRECT,
  BLOCK_LOAD_STRIPED,
  BLOCK_LOAD_VECTORIZE,
  BLOCK_LOAD_TRANSPOSE,
  BLOCK_LOAD_WARP_TRANSPOSE,
  BLOCK_LOAD_WARP_TRANSPOSE_TIMESLICED,
};
enum BlockStoreAlgorithm {
  BLOCK_STORE_DIRECT,
  BLOCK_STORE_STRIPED,
  BLOCK_STORE_VECTORIZE,
  BLOCK_STORE_TRANSPOSE,
  BLOCK_STORE_WARP_TRANSPOSE,
  BLOCK_STORE_WARP_TRANSPOSE_TIMESLICED,
};
enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };
enum BlockReduceAlgorithm {
  BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY,
  BLOCK_REDUCE_RAKING,
  BLOCK_REDUCE_WARP_REDUCTIONS,
};

struct Sum { template <class T> T operator()(T a, T b) const { return a + b; } };
struct Min { template <class T> T operator()(T a, T b) const { return b < a ? b : a; } };
struct Max { template <class T> T operator()(T a, T b) const { return a < b ? b : a; } };
struct ArgMax { template <class Pair> Pair operator()(const Pair &, const Pair &) const; };
struct ArgMin { template <class Pair> Pair operator()(const Pair &, const Pair &) const; };
struct NullType {};

template <class Key, class Value> struct KeyValuePair {
  Key key;
  Value value;
};

template <class T> struct DoubleBuffer {
  T *d_buffers[2];
  int selector;
  DoubleBuffer(T *current = nullptr, T *alternate = nullptr)
      : d_buffers{current, alternate}, selector(0) {}
  T *Current() { return selector ? d_buffers[1] : d_buffers[0]; }
  T *Alternate() { return selector ? d_buffers[0] : d_buffers[1]; }
};

// Overwrites each argument that is a modifiable variable.
template <class... Arguments> void __overwrite(Arguments &...);

template <class Operation> __cudalint::lanes __picks(const Operation &) { return __cudalint::vote; }
inline __cudalint::lanes __picks(const Min &) { return __cudalint::least; }
inline __cudalint::lanes __picks(const Max &) { return __cudalint::greatest; }

// The storage has `Slots` slots of `Bytes` each.
template <__cudalint::size Bytes, int Slots, int X, int Y, int Z> struct __block {
  static constexpr int __threads = X * Y * Z, __warps = (__threads + 31) / 32;
  struct TempStorage {
    char __slots[Bytes * Slots];
    __cudalint::unsized __rest;
  };
  const void *__storage;
  __block() : __storage(nullptr) {}
  __block(TempStorage &storage) : __storage(&storage) {}

  static int __rank() {
    return threadIdx.x + (Y > 1 ? threadIdx.y * X : 0) + (Z > 1 ? threadIdx.z * X * Y : 0);
  }
  void __enter(const char *name, long least_threads) {
    __cudalint::collective_block(name, __storage, X, Y, Z, least_threads);
  }
  void __touch(int slot, bool is_write, int count = 1) {
    __cudalint::collective_touch(__storage, slot * long(Bytes), count * Bytes, is_write);
  }
  // Each thread leaves something in its own slots, and then reads another's.
  void __swap(const char *name) {
    __enter(name, __threads);
    __touch(__rank() * (Slots / __threads), true, Slots / __threads);
    __syncthreads();
    __touch(__rank(), false);
    __touch(Slots - 1 - __rank(), false);
  }
  // Between a row of items for each thread, and stripes across a warp or the block.
  void __transpose(const char *name, bool to_rows, bool in_warps) {
    constexpr int items = Slots / __threads;
    int rank = __rank(), stripe = in_warps ? rank / 32 * 32 * items + rank % 32 : rank;
    __enter(name, in_warps ? 0 : __threads);
    __touch(to_rows ? stripe : rank * items, true, to_rows ? 1 : items);
    if (in_warps) __syncwarp();
    else __syncthreads();
    __touch(to_rows ? rank * items : stripe, false, to_rows ? items : 1);
  }
};

// Each warp leaves its result in a slot, and only the first thread reads them.
template <class T, int X, BlockReduceAlgorithm How = BLOCK_REDUCE_WARP_REDUCTIONS, int Y = 1,
          int Z = 1, auto...>
struct BlockReduce : __block<sizeof(T), (X * Y * Z + 31) / 32, X, Y, Z> {
  using __base = __block<sizeof(T), (X * Y * Z + 31) / 32, X, Y, Z>;
  BlockReduce() {}
  BlockReduce(typename __base::TempStorage &storage) : __base(storage) {}
  T __reduce(int valid) {
    constexpr int last = __base::__warps - 1;
    this->__enter("BlockReduce", valid);
    if (last == 0 && How != BLOCK_REDUCE_WARP_REDUCTIONS) return __cudalint::opaque<T>();
    int rank = this->__rank();
    if (rank % 32 == 0) this->__touch(rank / 32, true);
    __syncthreads();
    if (last > 1 && rank == 0 && valid > 32) this->__touch(1, false);
    if (last > 0 && rank == 0 && valid > last * 32) this->__touch(last, false);
    return __cudalint::opaque<T>();
  }
  template <class Items> T Sum(const Items &, int valid = X * Y * Z) {
    return __cudalint::collective_first_only(__reduce(valid), true);
  }
  template <class Items, class Operation>
  T Reduce(const Items &, Operation, int valid = X * Y * Z) {
    return __cudalint::collective_first_only(__reduce(valid), true);
  }
};

template <class T, class Argument> auto __is_prefix(Argument *it)
    -> decltype((*it)(*(T *)0), char());
template <class T> int __is_prefix(...);

#define __CUDALINT_SCANS(name, plain)                                                          \
  template <class... Arguments> void name(Arguments &&...arguments) {                          \
    __scan(sizeof...(arguments) > plain, (... || (sizeof(__is_prefix<T>(&arguments)) == 1)));  \
    __overwrite(arguments...);                                                                 \
  }
template <class T, int X, BlockScanAlgorithm How = BLOCK_SCAN_RAKING, int Y = 1, int Z = 1, auto...>
struct BlockScan
    : __block<sizeof(T), How == BLOCK_SCAN_WARP_SCANS ? (X * Y * Z + 31) / 32 + 1 : X * Y * Z, X, Y,
              Z> {
  using __base =
      __block<sizeof(T), How == BLOCK_SCAN_WARP_SCANS ? (X * Y * Z + 31) / 32 + 1 : X * Y * Z, X, Y,
              Z>;
  BlockScan() {}
  BlockScan(typename __base::TempStorage &storage) : __base(storage) {}
  // A thread's prefix needs only the threads before it. A total needs all.
  void __scan(bool has_total, bool has_prefix) {
    constexpr int threads = __base::__threads, warps = __base::__warps;
    constexpr bool rakes = How != BLOCK_SCAN_WARP_SCANS || threads % 32;
    int rank = this->__rank();
    this->__enter("BlockScan", has_total || has_prefix ? threads : 0);
    if constexpr (rakes) {
      // Before the first barrier and after the last, a thread keeps to its own slot.
      if (threads <= 32) return;
      if (How != BLOCK_SCAN_WARP_SCANS) this->__touch(rank, true);
      __syncthreads();
      if (How != BLOCK_SCAN_WARP_SCANS && rank > 0) this->__touch(rank - 1, false);
      __syncthreads();
      if (How != BLOCK_SCAN_WARP_SCANS) this->__touch(rank, false);
    } else {
      if (rank % 32 == 31) this->__touch(rank / 32, true);
      __syncthreads();
      if (rank >= 32) this->__touch(0, false);
      if (has_total) this->__touch(warps - 1, false);
      if (!has_prefix) return;
      if (rank == 0) this->__touch(warps, true);
      __syncthreads();
      this->__touch(warps, false);
    }
  }
  __CUDALINT_SCANS(InclusiveSum, 2)
  __CUDALINT_SCANS(ExclusiveSum, 2)
  __CUDALINT_SCANS(InclusiveScan, 4)
  __CUDALINT_SCANS(ExclusiveScan, 4)
};

// `BlockLoadAlgorithm` and `BlockStoreAlgorithm` have the same values.
template <class T, int X, int Items, int How, int Y, int Z> struct __mover
    : __block<sizeof(T),
              How == BLOCK_LOAD_TRANSPOSE || How == BLOCK_LOAD_WARP_TRANSPOSE ? X * Y * Z * Items
                                                                              : 1,
              X, Y, Z> {
  using __base =
      __block<sizeof(T),
              How == BLOCK_LOAD_TRANSPOSE || How == BLOCK_LOAD_WARP_TRANSPOSE ? X * Y * Z * Items
                                                                              : 1,
              X, Y, Z>;
  __mover() {}
  __mover(typename __base::TempStorage &storage) : __base(storage) {}
  static int __index(int item) {
    return How == BLOCK_LOAD_STRIPED ? item * X * Y * Z + __base::__rank()
                                     : __base::__rank() * Items + item;
  }
  void __exchange(const char *name, bool to_rows) {
    if constexpr (How == BLOCK_LOAD_WARP_TRANSPOSE_TIMESLICED) __syncthreads();
    else if constexpr (How >= BLOCK_LOAD_TRANSPOSE)
      this->__transpose(name, to_rows, How != BLOCK_LOAD_TRANSPOSE);
  }
  template <bool IsCounted, class Iterator> static void __load(Iterator, int valid) {}
  template <bool IsCounted, class U> static void __load(U *from, int valid) {
    for (int item = 0; item < Items; ++item)
      if (int index = __index(item); !IsCounted || index < valid) U loaded = from[index];
  }
  template <bool IsCounted, class Iterator> static void __store(Iterator to, int valid) {
    __overwrite(to);
  }
  template <bool IsCounted, class U> static void __store(U *to, int valid) {
    for (int item = 0; item < Items; ++item)
      if (int index = __index(item); !IsCounted || index < valid)
        to[index] = __cudalint::opaque<U>();
  }
};

template <class T, int X, int Items, BlockLoadAlgorithm How = BLOCK_LOAD_DIRECT, int Y = 1,
          int Z = 1, auto...>
struct BlockLoad : __mover<T, X, Items, How, Y, Z> {
  BlockLoad() {}
  BlockLoad(typename __mover<T, X, Items, How, Y, Z>::TempStorage &storage)
      : __mover<T, X, Items, How, Y, Z>(storage) {}
  template <class Iterator, class Row> void Load(Iterator from, Row &items) {
    this->template __load<false>(from, 0);
    this->__exchange("BlockLoad", true);
    __overwrite(items);
  }
  template <class Iterator, class Row, class... Filler>
  void Load(Iterator from, Row &items, int valid, Filler...) {
    this->template __load<true>(from, valid);
    this->__exchange("BlockLoad", true);
    __overwrite(items);
  }
};

template <class T, int X, int Items, BlockStoreAlgorithm How = BLOCK_STORE_DIRECT, int Y = 1,
          int Z = 1, auto...>
struct BlockStore : __mover<T, X, Items, How, Y, Z> {
  BlockStore() {}
  BlockStore(typename __mover<T, X, Items, How, Y, Z>::TempStorage &storage)
      : __mover<T, X, Items, How, Y, Z>(storage) {}
  template <class Iterator, class Row> void Store(Iterator to, Row &items) {
    this->__exchange("BlockStore", false);
    this->template __store<false>(to, 0);
  }
  // The count goes through the storage, and takes a barrier of its own.
  template <class Iterator, class Row> void Store(Iterator to, Row &items, int valid) {
    this->__exchange("BlockStore", false);
    if (How >= BLOCK_STORE_TRANSPOSE) __syncthreads();
    this->template __store<true>(to, valid);
  }
};

#define __CUDALINT_COOPERATES(name, ...)                              \
  template <class... Arguments> void name(Arguments &&...arguments) { \
    __VA_ARGS__;                                                      \
    __overwrite(arguments...);                                        \
  }
#define __CUDALINT_MADE_FROM(name, ...) \
  name() {}                             \
  name(typename __VA_ARGS__::TempStorage &storage) : __VA_ARGS__(storage) {}

// With time slicing, the warps take turns at a smaller storage, each turn behind a barrier.
#define __CUDALINT_EXCHANGES(name, ...) \
  __CUDALINT_COOPERATES(name, if constexpr (TakesTurns) __syncthreads(); else this->__VA_ARGS__)
template <class T, int X, int Items, bool TakesTurns = false, int Y = 1, int Z = 1, auto...>
struct BlockExchange : __block<sizeof(T), TakesTurns ? 1 : X * Y * Z * Items, X, Y, Z> {
  __CUDALINT_MADE_FROM(BlockExchange,
                       __block<sizeof(T), TakesTurns ? 1 : X * Y * Z * Items, X, Y, Z>)
  __CUDALINT_EXCHANGES(StripedToBlocked, __transpose("BlockExchange", true, false))
  __CUDALINT_EXCHANGES(BlockedToStriped, __transpose("BlockExchange", false, false))
  __CUDALINT_EXCHANGES(WarpStripedToBlocked, __transpose("BlockExchange", true, true))
  __CUDALINT_EXCHANGES(BlockedToWarpStriped, __transpose("BlockExchange", false, true))
  __CUDALINT_EXCHANGES(ScatterToBlocked, __swap("BlockExchange"))
  __CUDALINT_EXCHANGES(ScatterToStriped, __swap("BlockExchange"))
};

template <class Key, int X, int Items, class Value = NullType, int Bits = 4, bool Memoize = true,
          BlockScanAlgorithm Scan = BLOCK_SCAN_WARP_SCANS, auto Banks = 0, int Y = 1, int Z = 1,
          auto...>
struct BlockRadixSort : __block<sizeof(Key), X * Y * Z * Items, X, Y, Z> {
  __CUDALINT_MADE_FROM(BlockRadixSort, __block<sizeof(Key), X * Y * Z * Items, X, Y, Z>)
  __CUDALINT_COOPERATES(Sort, this->__swap("BlockRadixSort"))
  __CUDALINT_COOPERATES(SortDescending, this->__swap("BlockRadixSort"))
  __CUDALINT_COOPERATES(SortBlockedToStriped, this->__swap("BlockRadixSort"))
  __CUDALINT_COOPERATES(SortDescendingBlockedToStriped, this->__swap("BlockRadixSort"))
};

// It starts with a barrier, so its storage may be in use when it is called.
template <class Key, int X, int Items, class Value = NullType, int Y = 1, int Z = 1>
struct BlockMergeSort : __block<sizeof(Key), X * Y * Z * Items, X, Y, Z> {
  __CUDALINT_MADE_FROM(BlockMergeSort, __block<sizeof(Key), X * Y * Z * Items, X, Y, Z>)
  __CUDALINT_COOPERATES(Sort, __syncthreads(), this->__swap("BlockMergeSort"))
  __CUDALINT_COOPERATES(StableSort, __syncthreads(), this->__swap("BlockMergeSort"))
};

// A power of two of lanes shuffles, and leaves the storage alone. No other number is followed.
template <class T, int Lanes> struct __warp {
  static constexpr int __span = Lanes & (Lanes - 1) ? 0 : Lanes;
  struct TempStorage { __cudalint::unsized __rest; };
  __warp(TempStorage &) {}
  static T __all_take_part() {
    return __cudalint::reduced(__cudalint::vote, __span, __cudalint::opaque<T>());
  }
};
template <class T, int Lanes = 32, auto...> struct WarpReduce : __warp<T, Lanes> {
  WarpReduce(typename __warp<T, Lanes>::TempStorage &storage) : __warp<T, Lanes>(storage) {}
  template <class... Arguments> T Sum(const Arguments &...) {
    return __cudalint::collective_first_only(this->__all_take_part(), false);
  }
  template <class... Arguments> T HeadSegmentedSum(const Arguments &...) {
    return this->__all_take_part();
  }
  template <class... Arguments> T TailSegmentedSum(const Arguments &...) {
    return this->__all_take_part();
  }
  template <class Operation> T Reduce(T, Operation, int valid) { return this->__all_take_part(); }
  template <class Operation> T Reduce(T value, Operation operation) {
    T result = __cudalint::reduced(cub::__picks(operation), this->__span, value);
    return __cudalint::collective_first_only(result, false);
  }
};
template <class T, int Lanes = 32, auto...> struct WarpScan : __warp<T, Lanes> {
  WarpScan(typename __warp<T, Lanes>::TempStorage &storage) : __warp<T, Lanes>(storage) {}
  __CUDALINT_COOPERATES(InclusiveSum, this->__all_take_part())
  __CUDALINT_COOPERATES(ExclusiveSum, this->__all_take_part())
  __CUDALINT_COOPERATES(InclusiveScan, this->__all_take_part())
  __CUDALINT_COOPERATES(ExclusiveScan, this->__all_take_part())
  __CUDALINT_COOPERATES(Scan, this->__all_take_part())
  T Broadcast(T, unsigned lane) { return this->__all_take_part(); }
};

#define __CUDALINT_DEVICE_WIDE(name) \
  template <class... Arguments> static cudaError_t name(void *storage, size_t &bytes, Arguments...);
struct __device_wide {
  __CUDALINT_DEVICE_WIDE(Sum)
  __CUDALINT_DEVICE_WIDE(Min)
  __CUDALINT_DEVICE_WIDE(Max)
  __CUDALINT_DEVICE_WIDE(Reduce)
  __CUDALINT_DEVICE_WIDE(InclusiveSum)
  __CUDALINT_DEVICE_WIDE(ExclusiveSum)
  __CUDALINT_DEVICE_WIDE(InclusiveScan)
  __CUDALINT_DEVICE_WIDE(ExclusiveScan)
  __CUDALINT_DEVICE_WIDE(SortKeys)
  __CUDALINT_DEVICE_WIDE(SortKeysDescending)
  __CUDALINT_DEVICE_WIDE(SortPairs)
  __CUDALINT_DEVICE_WIDE(SortPairsDescending)
  __CUDALINT_DEVICE_WIDE(Flagged)
  __CUDALINT_DEVICE_WIDE(If)
  __CUDALINT_DEVICE_WIDE(Unique)
};
using DeviceReduce = __device_wide;
using DeviceScan = __device_wide;
using DeviceSelect = __device_wide;
using DeviceRadixSort = __device_wide;
using DeviceSegmentedReduce = __device_wide;
using DeviceSegmentedSort = __device_wide;
using DeviceSegmentedRadixSort = __device_wide;

}  // namespace cub

#pragma clang force_cuda_host_device end
