// What CUB works out about numbers and types, and the storage that it lays out for its users.
//
// Mentioned as: cub/Log2 cub/PowerOfTwo cub/Int2Type cub/Uninitialized cub/UnitWord cub/FpLimits
//   cub/Traits cub/NumericTraits cub/BlockRakingLayout cub/Equality cub/Inequality
//   cub/DivideAndRoundUp CUB_PTX_WARP_THREADS CUB_WARP_THREADS
#pragma once
#pragma clang system_header
#include "std.h"
#pragma clang force_cuda_host_device begin

#define CUB_PTX_WARP_THREADS 32
#define CUB_WARP_THREADS(arch) 32

namespace cub {

constexpr int __bits_for(long count) { return count > 1 ? 1 + __bits_for((count + 1) / 2) : 0; }
template <int N> struct Log2 { enum { VALUE = __bits_for(N) }; };
template <int N> struct PowerOfTwo { enum { VALUE = (N & (N - 1)) == 0 }; };
template <int N> struct Int2Type { enum { VALUE = N }; };
template <class A, class B> constexpr A DivideAndRoundUp(A dividend, B divisor) {
  return A((long(dividend) + divisor - 1) / divisor);
}

struct Equality {
  template <class A, class B> bool operator()(const A &a, const B &b) const { return a == b; }
};
struct Inequality {
  template <class A, class B> bool operator()(const A &a, const B &b) const { return a != b; }
};

template <class T> struct FpLimits {
  static constexpr T Max() { return std::numeric_limits<T>::max(); }
  static constexpr T Lowest() { return std::numeric_limits<T>::lowest(); }
};

template <size_t Bytes>
using __word = std::conditional_t<
    (Bytes >= 8), unsigned long long,
    std::conditional_t<Bytes == 4, unsigned,
                       std::conditional_t<Bytes == 2, unsigned short, unsigned char>>>;

template <class T> struct NumericTraits : FpLimits<T> {
  using UnsignedBits = __word<sizeof(T)>;
};
template <class T> struct Traits : NumericTraits<std::remove_cv_t<T>> {};

// The widest words in which a `T` can be moved.
template <class T> struct UnitWord {
  using ShuffleWord = __word<(alignof(T) < 4 ? alignof(T) : 4)>;
  using VolatileWord = __word<alignof(T)>;
  using DeviceWord = std::conditional_t<(alignof(T) >= 16), ulonglong2, VolatileWord>;
};

// It holds a real `T` where that runs no constructor, so that the members keep their bounds.
template <class T, bool = __is_trivial(T)> struct __room { T __contents; };
template <class T> struct __room<T, false> { alignas(T) char __contents[sizeof(T)]; };
template <class T> struct Uninitialized : __room<T> {
  T &Alias() { return reinterpret_cast<T &>(this->__contents); }
};

// Each thread leaves an item, and the lanes of one warp then go through a segment each.
template <class T, int Threads, auto...> struct BlockRakingLayout {
  enum {
    SHARED_ELEMENTS = Threads,
    MAX_RAKING_THREADS = Threads < 32 ? Threads : 32,
    SEGMENT_LENGTH = (Threads + 31) / 32,
    RAKING_THREADS = (Threads + SEGMENT_LENGTH - 1) / SEGMENT_LENGTH,
    USE_SEGMENT_PADDING = SEGMENT_LENGTH > 2 && SEGMENT_LENGTH % 2 == 0,
    __pitch = SEGMENT_LENGTH + USE_SEGMENT_PADDING,
    GRID_ELEMENTS = RAKING_THREADS * __pitch,
    UNGUARDED = Threads % RAKING_THREADS == 0,
  };
  struct __align__(16) __segments { T items[GRID_ELEMENTS]; };
  struct TempStorage : Uninitialized<__segments> {};

  static T *PlacementPtr(TempStorage &storage, unsigned rank) {
    return storage.Alias().items + (USE_SEGMENT_PADDING ? rank + rank / SEGMENT_LENGTH : rank);
  }
  static T *RakingPtr(TempStorage &storage, unsigned rank) {
    return storage.Alias().items + rank * __pitch;
  }
};

}  // namespace cub

#pragma clang force_cuda_host_device end
