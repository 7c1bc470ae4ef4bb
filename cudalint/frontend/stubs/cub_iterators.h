// CUB's iterators that read, or that make up their values.
//
// Mentioned as: cub/CountingInputIterator cub/ConstantInputIterator cub/TransformInputIterator
//   cub/ArgIndexInputIterator cub/CacheModifiedInputIterator
#pragma once
#pragma clang system_header
#include "cub.h"
#include "cub_direct.h"
#pragma clang force_cuda_host_device begin

namespace cub {

// Each iterator has a subscript, and moves by changing its member `position`.
#define __CUDALINT_MOVES(Self, position, ...)                                     \
  using value_type = __VA_ARGS__;                                                 \
  using difference_type = Offset;                                                 \
  value_type operator*() const { return (*this)[0]; }                             \
  Self &operator+=(long count) { return position += count, *this; }               \
  Self &operator-=(long count) { return *this += -count; }                        \
  Self &operator++() { return *this += 1; }                                       \
  Self operator++(int) { return ++*this - 1; }                                    \
  Self operator+(long count) const { return Self(*this) += count; }               \
  Self operator-(long count) const { return Self(*this) -= count; }               \
  Offset operator-(const Self &other) const { return position - other.position; } \
  bool operator==(const Self &other) const { return position == other.position; } \
  bool operator!=(const Self &other) const { return position != other.position; }

template <class T, class Offset = ptrdiff_t> struct CountingInputIterator {
  T __value;
  CountingInputIterator(const T &first) : __value(first) {}
  T operator[](long index) const { return __value + T(index); }
  __CUDALINT_MOVES(CountingInputIterator, __value, T)
};

template <class T, class Offset = ptrdiff_t> struct ConstantInputIterator {
  T __value;
  Offset __offset;
  ConstantInputIterator(T value, Offset offset = 0) : __value(value), __offset(offset) {}
  T operator[](long) const { return __value; }
  __CUDALINT_MOVES(ConstantInputIterator, __offset, T)
};

template <class T, class Function, class Iterator, class Offset = ptrdiff_t>
struct TransformInputIterator {
  Function __function;
  Iterator __from;
  TransformInputIterator(Iterator from, Function function) : __function(function), __from(from) {}
  T operator[](long index) const { return __function(__from[index]); }
  __CUDALINT_MOVES(TransformInputIterator, __from, T)
};

template <class Iterator, class Offset = ptrdiff_t,
          class T = std::decay_t<decltype(*std::declval<Iterator>())>>
struct ArgIndexInputIterator {
  Iterator __from;
  Offset __offset;
  ArgIndexInputIterator(Iterator from, Offset offset = 0) : __from(from), __offset(offset) {}
  KeyValuePair<Offset, T> operator[](long index) const {
    return {Offset(__offset + index), __from[__offset + index]};
  }
  __CUDALINT_MOVES(ArgIndexInputIterator, __offset, KeyValuePair<Offset, T>)
};

template <CacheLoadModifier How, class T, class Offset = ptrdiff_t>
struct CacheModifiedInputIterator {
  T *ptr;
  CacheModifiedInputIterator(const volatile T *from) : ptr(const_cast<T *>(from)) {}
  T operator[](long index) const { return cub::ThreadLoad<How>(ptr + index); }
  __CUDALINT_MOVES(CacheModifiedInputIterator, ptr, T)
};

}  // namespace cub

#pragma clang force_cuda_host_device end
