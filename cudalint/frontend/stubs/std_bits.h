// Functions of the bits of a number: those of `cuda::std`, and from C++20 on those of `std`.
//
// Mentioned as: std::bit_cast std::popcount std::countl_zero
#pragma once
#pragma clang system_header
#include "std.h"
#pragma clang force_cuda_host_device begin

// Before C++20, a project that opens `std` may have these names for itself.
#if __cplusplus >= 202002L
namespace std {
#else
namespace __cudalint::views {
#endif

template <class To, class From> constexpr To bit_cast(const From &from) {
  if (__builtin_is_constant_evaluated()) return __builtin_bit_cast(To, from);
  return *(const To *)&from;
}

template <class T> constexpr int popcount(T bits) {
  if constexpr (sizeof(T) <= 4) return __builtin_popcount(bits);
  else if constexpr (sizeof(T) == 8) return __builtin_popcountll(bits);
  else return __cudalint::opaque<int>();
}

template <class T> constexpr int countl_zero(T bits) {
  constexpr int width = 8 * sizeof(T);
  if constexpr (width <= 32) return bits ? __builtin_clz(bits) - (32 - width) : width;
  else if constexpr (width == 64)
    return bits >> 32 ? countl_zero(unsigned(bits >> 32)) : 32 + countl_zero(unsigned(bits));
  else return __cudalint::opaque<int>();
}

}

#pragma clang force_cuda_host_device end
