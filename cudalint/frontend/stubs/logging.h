// Comparisons in the style of glog. A project's own definitions replace these. A bare CHECK is left
// out: as often as not it takes a status, for which zero means success.
//
// Mentioned as: CHECK_EQ CHECK_NE CHECK_LT CHECK_LE CHECK_GT CHECK_GE CHECK_NOTNULL
// Replaces: glog/
#pragma once
#pragma clang system_header
#pragma clang force_cuda_host_device begin

namespace __cudalint {
struct message {
  template <class T> message operator<<(const T &) const { return {}; }
};
inline message checked(bool condition) {
  __CUDALINT_REQUIRE(condition);
  return {};
}
}  // namespace __cudalint

// Functions, so that they give way to a macro even under `#ifndef`, and to a better overload.
#define __CUDALINT_CHECK(name, op)                                                      \
  template <class A, class B, class... Rest>                                            \
  __cudalint::message name(const A &a, const B &b, const Rest &...) {                   \
    return __cudalint::checked(a op b);                                                 \
  }
__CUDALINT_CHECK(CHECK_EQ, ==)
__CUDALINT_CHECK(CHECK_NE, !=)
__CUDALINT_CHECK(CHECK_LT, <)
__CUDALINT_CHECK(CHECK_LE, <=)
__CUDALINT_CHECK(CHECK_GT, >)
__CUDALINT_CHECK(CHECK_GE, >=)
template <class T> T *CHECK_NOTNULL(T *pointer) { return pointer; }

#pragma clang force_cuda_host_device end
