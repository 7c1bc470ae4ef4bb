// Clocks, locks and random numbers.
//
// Mentioned as: chrono mutex once_flag mt19937 mt19937_64 default_random_engine random_device
#pragma once
#pragma clang system_header
#include "std.h"
#pragma clang force_cuda_host_device begin

namespace std {

template <long Numerator, long Denominator = 1> struct ratio {};
using milli = ratio<1, 1000>;
using micro = ratio<1, 1000000>;
using nano = ratio<1, 1000000000>;

namespace chrono {
template <class T, class Unit = ratio<1>> struct duration {
  using rep = T;
  T __ticks;
  duration(T = 0);
  template <class Other, class OtherUnit> duration(duration<Other, OtherUnit>);
  T count() const;
  duration &operator+=(duration);
};
using seconds = duration<long>;
using milliseconds = duration<long, milli>;
using microseconds = duration<long, micro>;
using nanoseconds = duration<long, nano>;
template <class To, class From> To duration_cast(From);

struct steady_clock {
  using duration = nanoseconds;
  struct time_point {
    long __ticks;
    nanoseconds operator-(time_point) const, time_since_epoch() const;
  };
  static time_point now();
};
using system_clock = steady_clock;
using high_resolution_clock = steady_clock;
template <class Clock> using time_point = typename Clock::time_point;
}  // namespace chrono

struct mutex {
  void *__state[5];
  void lock(), unlock();
  bool try_lock() { return lock(), __cudalint::opaque<bool>(); }
};
template <class Mutex> struct lock_guard {
  lock_guard(Mutex &) {}
  void lock(), unlock();
};
template <class Mutex> struct unique_lock : lock_guard<Mutex> {
  unique_lock(Mutex &mutex) : lock_guard<Mutex>(mutex) {}
};
struct once_flag {};
template <class Function> void call_once(once_flag &, Function function) { function(); }

struct random_device {
  unsigned __state;
  random_device(unsigned long seed = 0);
  unsigned operator()();
  void seed(unsigned long);
};
using mt19937 = random_device;
using mt19937_64 = random_device;
using default_random_engine = random_device;

#define __CUDALINT_DISTRIBUTION(name, Default) \
  template <class T = Default> struct name {   \
    name(T = 0, T = 1) {}                      \
    T operator()(random_device &);             \
  };
__CUDALINT_DISTRIBUTION(uniform_int_distribution, int)
__CUDALINT_DISTRIBUTION(uniform_real_distribution, double)
__CUDALINT_DISTRIBUTION(normal_distribution, double)

}  // namespace std

#pragma clang force_cuda_host_device end
