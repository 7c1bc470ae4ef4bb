// Operators as objects, beside the four of std_algorithm.h.
//
// Mentioned as: equal_to not_equal_to less_equal greater_equal std::minus std::divides
//   std::modulus std::logical_and std::logical_or std::bit_and std::bit_or std::bit_xor
#pragma once
#pragma clang system_header
#include "std.h"
#pragma clang force_cuda_host_device begin

#define __CUDALINT_OPERATOR(name, Result, op)                                                   \
  template <class T = void> struct name {                                                       \
    constexpr Result operator()(const T &a, const T &b) const { return a op b; }                \
  };                                                                                            \
  template <> struct name<void> {                                                               \
    template <class A, class B> constexpr auto operator()(A a, B b) const { return a op b; }    \
  };

namespace std {

__CUDALINT_OPERATOR(equal_to, bool, ==)
__CUDALINT_OPERATOR(not_equal_to, bool, !=)
__CUDALINT_OPERATOR(less_equal, bool, <=)
__CUDALINT_OPERATOR(greater_equal, bool, >=)
__CUDALINT_OPERATOR(logical_and, bool, &&)
__CUDALINT_OPERATOR(logical_or, bool, ||)
__CUDALINT_OPERATOR(minus, T, -)
__CUDALINT_OPERATOR(divides, T, /)
__CUDALINT_OPERATOR(modulus, T, %)
__CUDALINT_OPERATOR(bit_and, T, &)
__CUDALINT_OPERATOR(bit_or, T, |)
__CUDALINT_OPERATOR(bit_xor, T, ^)

}  // namespace std

#pragma clang force_cuda_host_device end
