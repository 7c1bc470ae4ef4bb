// `cuda::std::complex`, which unlike `std::complex` is aligned to its whole size.
//
// Mentioned as: cuda::std/complex
#pragma once
#pragma clang system_header
#include "libcudacxx.h"
#include "std_complex.h"
#pragma clang force_cuda_host_device begin

namespace cuda::std {

template <class T> struct alignas(2 * sizeof(T)) complex : ::std::complex<T> {
  constexpr complex(T real = T(), T imag = T()) : ::std::complex<T>(real, imag) {}
  template <class Other>
  constexpr complex(const ::std::complex<Other> &other) : ::std::complex<T>(other) {}
};

}  // namespace cuda::std

#pragma clang force_cuda_host_device end
