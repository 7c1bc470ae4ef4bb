// std::complex.
//
// Mentioned as: std::complex <complex>
#pragma once
#pragma clang system_header
#include "std.h"
#pragma clang force_cuda_host_device begin

namespace std {

template <class T> struct complex {
  using value_type = T;
  T __real_part, __imaginary_part;
  constexpr complex(T real = T(), T imag = T()) : __real_part(real), __imaginary_part(imag) {}
  template <class Other>
  constexpr complex(const complex<Other> &other) : complex(other.real(), other.imag()) {}
  constexpr T real() const { return __real_part; }
  constexpr T imag() const { return __imaginary_part; }
  constexpr void real(T value) { __real_part = value; }
  constexpr void imag(T value) { __imaginary_part = value; }
  constexpr complex &operator+=(complex other) { return *this = *this + other; }
  constexpr complex &operator-=(complex other) { return *this = *this - other; }
  constexpr complex &operator*=(complex other) { return *this = *this * other; }
  constexpr complex &operator/=(complex other) { return *this = *this / other; }
};

template <class T> constexpr T real(complex<T> z) { return z.real(); }
template <class T> constexpr T imag(complex<T> z) { return z.imag(); }
template <class T> constexpr T norm(complex<T> z) {
  return z.real() * z.real() + z.imag() * z.imag();
}
template <class T> constexpr complex<T> conj(complex<T> z) { return {z.real(), -z.imag()}; }
template <class T> constexpr complex<T> operator-(complex<T> z) { return {-z.real(), -z.imag()}; }

// Either operand may be a real number.
#define __CUDALINT_COMPLEX_OPERATOR(Result, op, ...)                                         \
  template <class T> constexpr Result operator op(complex<T> a, complex<T> b) {              \
    return __VA_ARGS__;                                                                      \
  }                                                                                          \
  template <class T> constexpr Result operator op(complex<T> a, T b) {                       \
    return a op complex<T>(b);                                                               \
  }                                                                                          \
  template <class T> constexpr Result operator op(T a, complex<T> b) {                       \
    return complex<T>(a) op b;                                                               \
  }
__CUDALINT_COMPLEX_OPERATOR(complex<T>, +, {a.real() + b.real(), a.imag() + b.imag()})
__CUDALINT_COMPLEX_OPERATOR(complex<T>, -, {a.real() - b.real(), a.imag() - b.imag()})
__CUDALINT_COMPLEX_OPERATOR(complex<T>, *, {a.real() * b.real() - a.imag() * b.imag(),
                                            a.real() * b.imag() + a.imag() * b.real()})
__CUDALINT_COMPLEX_OPERATOR(complex<T>, /, a * std::conj(b) * (T(1) / std::norm(b)))
__CUDALINT_COMPLEX_OPERATOR(bool, ==, a.real() == b.real() && a.imag() == b.imag())
__CUDALINT_COMPLEX_OPERATOR(bool, !=, !(a == b))

template <class T> T abs(complex<T> z) { return ::sqrt(std::norm(z)); }
template <class T> T arg(complex<T> z) { return ::atan2(z.imag(), z.real()); }
template <class T> complex<T> polar(T length, T angle = T()) {
  return complex<T>(length * ::cos(angle), length * ::sin(angle));
}
template <class T> complex<T> exp(complex<T> z) { return std::polar<T>(::exp(z.real()), z.imag()); }
template <class T> complex<T> sqrt(complex<T> z) {
  return std::polar<T>(::sqrt(std::abs(z)), std::arg(z) / 2);
}

}  // namespace std

#pragma clang force_cuda_host_device end
