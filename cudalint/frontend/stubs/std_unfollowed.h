// Types that are declared only so that a class can have one as a member or a base. What is done
// with them is not followed, so their other methods are left undeclared.
//
// Mentioned as: condition_variable std::promise std::variant monostate enable_shared_from_this
#pragma once
#pragma clang system_header
#include "std.h"
#pragma clang force_cuda_host_device begin

namespace std {

struct condition_variable {
  void *__state[6];
  void notify_one() {}
  void notify_all() {}
};

template <class T> struct promise {
  void *__state[3];
};

template <class T> struct enable_shared_from_this {
  void *__owner[2];
};

struct monostate {};
template <class... Types> struct variant {
  __cudalint::unsized __contents;
  variant() {}
  template <class T, class = enable_if_t<(__is_convertible(T, Types) || ...)>>
  variant(T value) { __cudalint::hand_over(value); }
};

}  // namespace std

#pragma clang force_cuda_host_device end
