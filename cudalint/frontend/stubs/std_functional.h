// std::function and std::bind, which keep a callable for later.
//
// Mentioned as: function bind
#pragma once
#pragma clang system_header
#include "std.h"
#pragma clang force_cuda_host_device begin

namespace std {

template <class Signature> struct function;
template <class Result, class... Parameters> struct function<Result(Parameters...)> {
  void *__callable = nullptr;
  Result (*__caller)(void *, Parameters &...) = nullptr;
  void *__room[2];  // unused; it gives a function its real size
  static char __kind;

  function(nullptr_t = nullptr) {}
  template <class Callable> function(Callable callable) {
    if constexpr (is_invocable_v<Callable &, Parameters...>) {
      __callable = new Callable(callable), __caller = __call<Callable>;
      if (__cudalint::keep(__callable, &__kind)) return;
    } else {
      __callable = __cudalint::opaque<void *>();
    }
    __cudalint::hand_over(callable);
  }
  Result operator()(Parameters... arguments) const {
    if (__cudalint::recall(__callable, &__kind)) return __caller(__callable, arguments...);
    return __unseen(static_cast<Parameters &&>(arguments)...);
  }
  explicit operator bool() const { return __callable; }
  bool operator==(nullptr_t) const { return !__callable; }
  bool operator!=(nullptr_t) const { return __callable; }

  template <class Callable> static Result __call(void *callable, Parameters &...arguments) {
    return (Result)std::invoke(*(Callable *)callable, static_cast<Parameters &&>(arguments)...);
  }
  Result __unseen(Parameters...) const;
};

template <int Position> struct __placeholder {};
namespace placeholders {
constexpr __placeholder<1> _1;
constexpr __placeholder<2> _2;
constexpr __placeholder<3> _3;
constexpr __placeholder<4> _4;
constexpr __placeholder<5> _5;
constexpr __placeholder<6> _6;
}  // namespace placeholders

// What a bound value stands for in a call with those arguments.
template <class T, class... Given> T &__bound(T &value, Given &...) { return value; }
template <int Position, class First, class... Rest>
auto &__bound(__placeholder<Position> &, First &first, Rest &...rest) {
  __placeholder<Position - 1> in_the_rest;
  if constexpr (Position == 1) return first;
  else return std::__bound(in_the_rest, rest...);
}

template <class Callable, class... Values> auto bind(Callable callable, Values... values) {
  const char *identity = new char;
  if (!__cudalint::keep(identity, identity)) __cudalint::hand_over(callable, values...);
  return [=](auto &&...given) -> decltype(auto) {
    __cudalint::recall(identity, identity);
    return std::invoke(const_cast<Callable &>(callable),
                       std::__bound(const_cast<Values &>(values), given...)...);
  };
}

}  // namespace std

#pragma clang force_cuda_host_device end
