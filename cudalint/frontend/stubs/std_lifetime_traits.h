// The traits that say how a type can be made, assigned and destroyed.
//
// Mentioned as: is_constructible is_constructible_v is_default_constructible
//   is_default_constructible_v is_copy_constructible is_copy_constructible_v is_move_constructible
//   is_move_constructible_v is_assignable is_assignable_v is_copy_assignable is_copy_assignable_v
//   is_move_assignable is_move_assignable_v is_destructible is_destructible_v
//   is_trivially_constructible is_trivially_constructible_v is_trivially_default_constructible
//   is_trivially_default_constructible_v is_trivially_copy_constructible
//   is_trivially_copy_constructible_v is_trivially_move_constructible
//   is_trivially_move_constructible_v is_trivially_assignable is_trivially_assignable_v
//   is_trivially_copy_assignable is_trivially_copy_assignable_v is_trivially_move_assignable
//   is_trivially_move_assignable_v is_trivially_destructible is_trivially_destructible_v
//   is_nothrow_*
#pragma once
#pragma clang system_header
#include "std.h"
#pragma clang force_cuda_host_device begin

// Each comes in three strengths: `is_`, `is_trivially_` and `is_nothrow_`.
#define __CUDALINT_LIFETIME_TRAITS(is)                                                        \
  template <class T, class... From>                                                           \
  struct is##constructible : bool_constant<__##is##constructible(T, From...)> {};             \
  template <class T, class... From>                                                           \
  constexpr bool is##constructible_v = __##is##constructible(T, From...);                     \
  __CUDALINT_RELATION(is##assignable)                                                         \
  __CUDALINT_TEST(is##default_constructible, __##is##constructible(T))                        \
  __CUDALINT_TEST(is##copy_constructible, __##is##constructible(T, __lvalue<const T>))        \
  __CUDALINT_TEST(is##move_constructible, __##is##constructible(T, __rvalue<T>))              \
  __CUDALINT_TEST(is##copy_assignable, __##is##assignable(__lvalue<T>, __lvalue<const T>))    \
  __CUDALINT_TEST(is##move_assignable, __##is##assignable(__lvalue<T>, __rvalue<T>))          \
  __CUDALINT_TEST(is##destructible, __##is##destructible(T))

namespace std {

template <class T> using __lvalue = __add_lvalue_reference(T);
template <class T> using __rvalue = __add_rvalue_reference(T);
__CUDALINT_LIFETIME_TRAITS(is_)
__CUDALINT_LIFETIME_TRAITS(is_trivially_)
__CUDALINT_LIFETIME_TRAITS(is_nothrow_)

}  // namespace std

#pragma clang force_cuda_host_device end
