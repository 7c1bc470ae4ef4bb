// libcu++'s pipelines, barriers and atomics.
//
// Mentioned as: thread_scope_thread thread_scope_block thread_scope_device thread_scope_system
//   memcpy_async make_pipeline cuda_pipeline
//   cuda::atomic cuda::atomic_ref cuda::barrier cuda::pipeline cuda::std/std::atomic
//   cuda::std/std::atomic_ref
// Replaces: cuda_pipeline.h cuda_awbarrier.h
#pragma once
#pragma clang system_header
#include "async_copies.h"
#include "libcudacxx.h"
#include "std_wrappers.h"
#pragma clang force_cuda_host_device begin

#define __CUDALINT_UNMODELLED(name)                            \
  template <class... Arguments> void name(const Arguments &...) { \
    __cudalint::barrier(__cudalint::unmodelled);               \
  }

namespace cuda {

using std::memory_order, std::memory_order_relaxed, std::memory_order_acquire;
using std::memory_order_release, std::memory_order_acq_rel, std::memory_order_seq_cst;

enum thread_scope {
  thread_scope_system,
  thread_scope_device,
  thread_scope_block,
  thread_scope_thread = 10,
};
template <size_t Alignment> using aligned_size_t = size_t;

template <thread_scope Scope> struct barrier {
  using arrival_token = unsigned long;
  unsigned long __state;
  arrival_token arrive() { return __cudalint::agreed<arrival_token>(__cudalint::unmodelled); }
  __CUDALINT_UNMODELLED(wait)
  __CUDALINT_UNMODELLED(arrive_and_wait)
  friend void init(barrier *, ptrdiff_t expected) {}
};

template <thread_scope Scope, int Stages> struct pipeline_shared_state {
  __cudalint::unsized __state;
};
// A pipeline that threads share orders them by barriers of its own, which are not followed.
struct __pipeline {
  bool __is_shared;
  void __meet() {
    if (__is_shared) __cudalint::barrier(__cudalint::unmodelled);
  }
  void producer_acquire() { __meet(); }
  void producer_commit() { __cudalint::async_commit(); }
  void consumer_wait() { __meet(), __cudalint::async_wait(-1); }
  void consumer_release() { __meet(); }
  bool quit() { return __meet(), __cudalint::opaque<bool>(); }
};
template <thread_scope Scope> using pipeline = __pipeline;
inline __pipeline make_pipeline() { return {false}; }
template <class Group, class... Rest> __pipeline make_pipeline(const Group &, const Rest &...) {
  return {true};
}
template <int Prior> void pipeline_consumer_wait_prior(__pipeline &) {
  __cudalint::async_wait(Prior);
}
__CUDALINT_UNMODELLED(pipeline_producer_commit)

template <class To, class Sync> void memcpy_async(To *to, const void *from, size_t bytes, Sync &) {
  __cudalint::async_copy(to, from, bytes, 1, 0);
}
template <class Group, class Sync>
void memcpy_async(const Group &, void *to, const void *from, size_t bytes, Sync &) {
  __cudalint::async_group_copy(to, from, bytes);
}

#define __CUDALINT_UPDATES(Result, name, accumulates, address)  \
  template <class... Operands> Result name(Operands...) const { \
    return Result(__cudalint::update(address, accumulates));    \
  }
#define __CUDALINT_ATOMIC_METHODS(address)                                  \
  __CUDALINT_UPDATES(T, load, false, address)                               \
  __CUDALINT_UPDATES(void, store, false, address)                           \
  __CUDALINT_UPDATES(T, exchange, false, address)                           \
  __CUDALINT_UPDATES(T, fetch_add, true, address)                           \
  __CUDALINT_UPDATES(T, fetch_sub, true, address)                           \
  __CUDALINT_UPDATES(T, fetch_xor, true, address)                           \
  __CUDALINT_UPDATES(T, fetch_and, false, address)                          \
  __CUDALINT_UPDATES(T, fetch_or, false, address)                           \
  __CUDALINT_UPDATES(T, fetch_min, false, address)                          \
  __CUDALINT_UPDATES(T, fetch_max, false, address)                          \
  operator T() const { return load(); }                                     \
  T operator+=(T step) const { return fetch_add(step); }                    \
  T operator-=(T step) const { return fetch_sub(step); }                    \
  T operator++() const { return fetch_add(1); }                             \
  T operator++(int) const { return fetch_add(1); }                          \
  template <class... Rest> bool compare_exchange_strong(T &seen, Rest...) const { \
    seen = load();                                                          \
    return __cudalint::opaque<bool>();                                      \
  }                                                                         \
  template <class... Rest> bool compare_exchange_weak(T &seen, Rest...) const { \
    return compare_exchange_strong(seen);                                   \
  }

template <class T, thread_scope = thread_scope_system> struct atomic_ref {
  T *__address;
  explicit atomic_ref(T &value) : __address(&value) {}
  T operator=(T value) const { return exchange(value); }
  __CUDALINT_ATOMIC_METHODS(__address)
};
template <class T, thread_scope = thread_scope_system> struct atomic {
  T __value;
  atomic() = default;
  constexpr atomic(T value) : __value(value) {}
  T operator=(T value) { return exchange(value); }
  __CUDALINT_ATOMIC_METHODS(&__value)
};
inline void atomic_thread_fence(memory_order, thread_scope = thread_scope_system) {
  __threadfence();
}

// These hide the host's own, which `cuda::std` would find otherwise.
namespace std {
template <class T> using atomic = ::cuda::atomic<T>;
template <class T> using atomic_ref = ::cuda::atomic_ref<T>;
}  // namespace std

}  // namespace cuda

#pragma clang force_cuda_host_device end
