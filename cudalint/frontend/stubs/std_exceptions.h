// The rarer exceptions, and the pointer that carries one to another thread.
//
// Mentioned as: domain_error range_error underflow_error bad_cast exception_ptr current_exception
//   rethrow_exception
#pragma once
#pragma clang system_header
#include "std.h"
#pragma clang force_cuda_host_device begin

namespace std {

__CUDALINT_EXCEPTION(domain_error)
__CUDALINT_EXCEPTION(range_error)
__CUDALINT_EXCEPTION(underflow_error)
struct bad_cast : exception {};

struct exception_ptr {
  void *__thrown;
  exception_ptr(nullptr_t = nullptr) : __thrown(nullptr) {}
  explicit operator bool() const { return __thrown; }
  bool operator==(exception_ptr other) const { return __thrown == other.__thrown; }
  bool operator!=(exception_ptr other) const { return __thrown != other.__thrown; }
};
inline exception_ptr current_exception() { return __cudalint::opaque<exception_ptr>(); }
[[noreturn]] void rethrow_exception(exception_ptr);

}  // namespace std

#pragma clang force_cuda_host_device end
