// The arithmetic of PyTorch's complex numbers. Their values are not followed.
//
// Mentioned as: c10/complex
#pragma once
#pragma clang system_header
#include "torch_types.h"
#pragma clang force_cuda_host_device begin

namespace c10 {

#define __CUDALINT_TORCH_COMPLEX(op)                                               \
  template <class T> complex<T> operator op(complex<T>, __cudalint::same<T>);      \
  template <class T> complex<T> operator op(__cudalint::same<T>, complex<T>);      \
  template <class T, class By> complex<T> &operator op##=(complex<T> &to, By by) { \
    return to = to op by;                                                          \
  }
template <class T> complex<T> operator/(complex<T>, complex<T>);
__CUDALINT_TORCH_COMPLEX(+)
__CUDALINT_TORCH_COMPLEX(-)
__CUDALINT_TORCH_COMPLEX(*)
__CUDALINT_TORCH_COMPLEX(/)
template <class T> complex<T> operator-(complex<T>);
template <class T> bool operator==(complex<T>, complex<T>);
template <class T> bool operator!=(complex<T>, complex<T>);

template <class T> struct scalar_value_type { using type = T; };
template <class T> struct scalar_value_type<complex<T>> { using type = T; };

}  // namespace c10

namespace std {
template <class T> T real(c10::complex<T> number) { return number.real(); }
template <class T> T imag(c10::complex<T> number) { return number.imag(); }
template <class T> T norm(c10::complex<T>);
template <class T> c10::complex<T> conj(c10::complex<T>);
}  // namespace std

#pragma clang force_cuda_host_device end
