// std::async, which starts a thread and keeps its result.
//
// Mentioned as: future
#pragma once
#pragma clang system_header
#include "std_thread.h"
#pragma clang force_cuda_host_device begin

namespace std {

enum class launch { async = 1, deferred = 2 };
constexpr launch operator|(launch one, launch other) { return launch(int(one) | int(other)); }

template <class T> struct future {
  T *__result;
  void *__room;  // unused; it gives a future its real size
  T get() const {
    if constexpr (!__is_void(T)) return *__result;
  }
  void wait() const {}
  bool valid() const { return __cudalint::opaque<bool>(); }
};

template <class Callable, class... Arguments>
auto async(launch policy, Callable callable, Arguments... arguments) {
  using Result = decay_t<decltype(std::invoke(callable, static_cast<Arguments &&>(arguments)...))>;
  future<Result> promised{__cudalint::opaque<Result *>()};
  // A deferred call is made only when its result is asked for.
  if (policy != launch::deferred && __cudalint::start_thread()) {
    if constexpr (__is_void(Result)) std::invoke(callable, static_cast<Arguments &&>(arguments)...);
    else promised.__result =
        new Result(std::invoke(callable, static_cast<Arguments &&>(arguments)...));
    __cudalint::end_thread();
  } else {
    __cudalint::hand_over(callable, arguments...);
  }
  return promised;
}
template <class Callable, class... Arguments, class = enable_if_t<!__is_same(Callable, launch)>>
auto async(Callable callable, Arguments... arguments) {
  return std::async(launch::async, callable, arguments...);
}

}  // namespace std

#pragma clang force_cuda_host_device end
