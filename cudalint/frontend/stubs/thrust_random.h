// Thrust's random numbers. A draw reads and writes its engine, and its value is not known.
//
// Mentioned as: thrust/default_random_engine thrust/minstd_rand thrust/minstd_rand0
//   thrust/uniform_int_distribution thrust/uniform_real_distribution thrust/normal_distribution
#pragma once
#pragma clang system_header
#include "std.h"
#pragma clang force_cuda_host_device begin

namespace __cudalint {
template <class Result, class State> Result drawn_from(State);

// On the host it would be an input that may have any value, even outside the distribution's range.
template <class Result, class State> Result random_number(State state) {
  return is_on_device() ? drawn_from<Result>(state) : opaque<Result>();
}
}  // namespace __cudalint

namespace thrust {
namespace random {

template <class T, T Multiplier, T Increment, T Modulus> struct linear_congruential_engine {
  using result_type = T;
  static constexpr T min = Increment == 0, max = Modulus - 1, default_seed = 1;
  T __state;
  explicit linear_congruential_engine(T value = default_seed) { seed(value); }
  void seed(T value = default_seed) { __state = __cudalint::random_number<T>(value); }
  void discard(unsigned long long count) { seed(__state); }
  T operator()() { return seed(__state), __state; }
};
using minstd_rand0 = linear_congruential_engine<uint32_t, 16807, 0, 2147483647>;
using minstd_rand = linear_congruential_engine<uint32_t, 48271, 0, 2147483647>;
using default_random_engine = minstd_rand;

#define __CUDALINT_THRUST_DISTRIBUTION(name, Default, first, second, usual_second)       \
  template <class T = Default> struct name {                                             \
    using result_type = T;                                                               \
    T __first, __second;                                                                 \
    explicit name(T first = 0, T second = usual_second) : __first(first), __second(second) {} \
    T first() const { return __first; }                                                  \
    T second() const { return __second; }                                                \
    void reset() {}                                                                      \
    template <class Engine> T operator()(Engine &engine) {                               \
      return __cudalint::random_number<T>(engine());                                     \
    }                                                                                    \
  };
__CUDALINT_THRUST_DISTRIBUTION(uniform_int_distribution, int, a, b, std::numeric_limits<T>::max())
__CUDALINT_THRUST_DISTRIBUTION(uniform_real_distribution, double, a, b, 1)
__CUDALINT_THRUST_DISTRIBUTION(normal_distribution, double, mean, stddev, 1)

}  // namespace random

using random::linear_congruential_engine, random::minstd_rand0, random::minstd_rand;
using random::default_random_engine, random::uniform_int_distribution;
using random::uniform_real_distribution, random::normal_distribution;

}  // namespace thrust

#pragma clang force_cuda_host_device end
