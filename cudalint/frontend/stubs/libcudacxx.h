// libcu++ and the pipeline functions: asynchronous copies, barriers and atomics.
//
// Mentioned as: thread_scope_thread thread_scope_block thread_scope_device thread_scope_system
//   memcpy_async make_pipeline cuda_pipeline cuda_pipeline_primitives __pipeline_commit
// Replaces: cuda/ cuda_pipeline.h cuda_pipeline_primitives.h cuda_awbarrier.h
#pragma once
#pragma clang system_header
#include "std_wrappers.h"
#pragma clang force_cuda_host_device begin

#define __CUDALINT_UNMODELLED(name)                            \
  template <class... Arguments> void name(const Arguments &...) { \
    __cudalint::barrier(__cudalint::unmodelled);               \
  }

__CUDALINT_UNMODELLED(__pipeline_memcpy_async)
__CUDALINT_UNMODELLED(__pipeline_commit)
__CUDALINT_UNMODELLED(__pipeline_wait_prior)

namespace cuda {

namespace std = ::std;
using std::memory_order_acquire, std::memory_order_relaxed, std::memory_order_release;

enum thread_scope {
  thread_scope_system,
  thread_scope_device,
  thread_scope_block,
  thread_scope_thread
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
struct __pipeline {
  __CUDALINT_UNMODELLED(producer_acquire)
  __CUDALINT_UNMODELLED(producer_commit)
  __CUDALINT_UNMODELLED(consumer_wait)
  __CUDALINT_UNMODELLED(consumer_release)
};
template <thread_scope Scope> using pipeline = __pipeline;
template <class... Arguments> __pipeline make_pipeline(const Arguments &...) { return {}; }
template <int Prior> void pipeline_consumer_wait_prior(__pipeline &stages) {
  stages.consumer_wait();
}
__CUDALINT_UNMODELLED(memcpy_async)

template <class T, thread_scope = thread_scope_system> struct atomic_ref {
  T *__address;
  atomic_ref(T &value) : __address(&value) {}
  T load(std::memory_order = {}) const { return __cudalint::update(__address, false); }
  void store(T, std::memory_order = {}) const { __cudalint::update(__address, false); }
  T fetch_add(T, std::memory_order = {}) const { return __cudalint::update(__address, true); }
  T fetch_min(T, std::memory_order = {}) const { return __cudalint::update(__address, false); }
  T fetch_max(T, std::memory_order = {}) const { return __cudalint::update(__address, false); }
};

}  // namespace cuda

#pragma clang force_cuda_host_device end
