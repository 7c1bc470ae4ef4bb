// Threads of the host. Each runs to its end where it is started, if it waits for no other.
//
// Mentioned as: join detach jthread hardware_concurrency
#pragma once
#pragma clang system_header
#include "std.h"
#pragma clang force_cuda_host_device begin

namespace std {

template <class Callable, class... Arguments>
void __run_thread(Callable callable, Arguments... arguments) {
  if constexpr (is_invocable_v<Callable &, Arguments...>) {
    if (__cudalint::start_thread()) {
      std::invoke(callable, static_cast<Arguments &&>(arguments)...);
      return __cudalint::end_thread();
    }
  }
  __cudalint::hand_over(callable, arguments...);
}

struct thread {
  unsigned long __id;
  thread() {}
  template <class Callable, class... Arguments>
  explicit thread(Callable callable, Arguments... arguments) {
    std::__run_thread(callable, arguments...);
  }
  void join() const {}
  void detach() const {}
  bool joinable() const { return __cudalint::opaque<bool>(); }
  static unsigned hardware_concurrency() { return __cudalint::opaque<unsigned>(); }
};
using jthread = thread;

}  // namespace std

#pragma clang force_cuda_host_device end
