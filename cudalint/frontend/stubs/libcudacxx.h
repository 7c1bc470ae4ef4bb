// libcu++: `cuda::std`, which is the C++ library for kernels, and the arithmetic of `cuda`.
//
// Mentioned as: cuda::std cuda::ceil_div cuda::round_up cuda::round_down cuda::minimum
//   cuda::maximum cuda::proclaim_return_type
// Replaces: cuda/
#pragma once
#pragma clang system_header
#include "std.h"
#pragma clang force_cuda_host_device begin

namespace __cudalint::views {}

namespace cuda {

namespace std {
using namespace ::std;
using namespace __cudalint::views;
}  // namespace std

// The real one never wraps on the way, so this one counts in 64 bits.
template <class A, class B> constexpr auto ceil_div(A dividend, B divisor) {
  return decltype(dividend / divisor)((long(dividend) + divisor - 1) / divisor);
}
template <class A, class B> constexpr auto round_up(A value, B unit) {
  return ::cuda::ceil_div(value, unit) * unit;
}
template <class A, class B> constexpr auto round_down(A value, B unit) {
  return value / unit * unit;
}

template <class T = void> struct minimum {
  template <class A, class B> constexpr auto operator()(A a, B b) const { return b < a ? b : a; }
};
template <class T = void> struct maximum {
  template <class A, class B> constexpr auto operator()(A a, B b) const { return a < b ? b : a; }
};

template <class Result, class Function> Function proclaim_return_type(Function it) { return it; }

}  // namespace cuda

#pragma clang force_cuda_host_device end
