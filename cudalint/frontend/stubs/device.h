// Barriers, warp functions, atomics and cache hints.
//
// Replaces: device_functions.h device_atomic_functions.h sm_20_intrinsics.h sm_30_intrinsics.h
#pragma once
#pragma clang system_header

namespace __cudalint {
// A value that the threads of a warp or block work out together.
template <class T> T agreed(scope among) {
  barrier(among);
  return opaque<T>();
}
template <class T> T update(const volatile T *address, bool accumulates) {
  atomic(address, sizeof(T), accumulates);
  return opaque<T>();
}
}  // namespace __cudalint

// In the global namespace itself, this would redefine one of clang's builtins.
inline namespace __barriers {
inline void __syncthreads() { __cudalint::barrier(__cudalint::block); }
}
inline int __syncthreads_or(int) { return __cudalint::agreed<int>(__cudalint::block); }
inline int __syncthreads_and(int) { return __cudalint::agreed<int>(__cudalint::block); }
inline int __syncthreads_count(int) { return __cudalint::agreed<int>(__cudalint::block); }
inline void __syncwarp(unsigned mask = 0xffffffff) { __cudalint::barrier(__cudalint::warp); }

void __threadfence(), __threadfence_block(), __threadfence_system(), __nanosleep(unsigned);
[[noreturn]] void __trap();
void __brkpt();
unsigned __activemask();
long long clock64();
size_t __cvta_generic_to_shared(const void *);

#define __CUDALINT_SHUFFLE(name)                                          \
  template <class T> T name(T value, int lane, int width = 32) {          \
    return __cudalint::agreed<T>(__cudalint::warp);                       \
  }                                                                       \
  template <class T> T name##_sync(unsigned mask, T value, int lane, int width = 32) { \
    return __cudalint::agreed<T>(__cudalint::warp);                       \
  }
__CUDALINT_SHUFFLE(__shfl)
__CUDALINT_SHUFFLE(__shfl_up)
__CUDALINT_SHUFFLE(__shfl_down)
__CUDALINT_SHUFFLE(__shfl_xor)

#define __CUDALINT_VOTE(Result, name) \
  template <class T, class... Rest> Result name(T, Rest...) { \
    return __cudalint::agreed<Result>(__cudalint::warp);      \
  }
__CUDALINT_VOTE(int, __all)
__CUDALINT_VOTE(int, __any)
__CUDALINT_VOTE(unsigned, __ballot)
__CUDALINT_VOTE(int, __all_sync)
__CUDALINT_VOTE(int, __any_sync)
__CUDALINT_VOTE(unsigned, __ballot_sync)
__CUDALINT_VOTE(unsigned, __match_any_sync)
__CUDALINT_VOTE(unsigned, __match_all_sync)
__CUDALINT_VOTE(int, __reduce_add_sync)
__CUDALINT_VOTE(int, __reduce_min_sync)
__CUDALINT_VOTE(int, __reduce_max_sync)
__CUDALINT_VOTE(unsigned, __reduce_and_sync)
__CUDALINT_VOTE(unsigned, __reduce_or_sync)

// Templates, so that a project's own overload for another type wins.
#define __CUDALINT_ATOMIC_IN(name, accumulates)                           \
  template <class T, class... Operands> T name(T *address, Operands...) { \
    return __cudalint::update<T>(address, accumulates);                   \
  }
#define __CUDALINT_ATOMIC(name, accumulates)      \
  __CUDALINT_ATOMIC_IN(name, accumulates)         \
  __CUDALINT_ATOMIC_IN(name##_block, accumulates) \
  __CUDALINT_ATOMIC_IN(name##_system, accumulates)
__CUDALINT_ATOMIC(atomicAdd, true)
__CUDALINT_ATOMIC(atomicSub, true)
__CUDALINT_ATOMIC(atomicInc, true)
__CUDALINT_ATOMIC(atomicDec, true)
__CUDALINT_ATOMIC(atomicXor, true)
__CUDALINT_ATOMIC(atomicMin, false)
__CUDALINT_ATOMIC(atomicMax, false)
__CUDALINT_ATOMIC(atomicAnd, false)
__CUDALINT_ATOMIC(atomicOr, false)
__CUDALINT_ATOMIC(atomicExch, false)
__CUDALINT_ATOMIC(atomicCAS, false)

#define __CUDALINT_LOAD(name) \
  template <class T> T name(const T *address) { return *address; }
#define __CUDALINT_STORE(name) \
  template <class T> void name(T *address, __cudalint::same<T> value) { *address = value; }
__CUDALINT_LOAD(__ldg)
__CUDALINT_LOAD(__ldca)
__CUDALINT_LOAD(__ldcg)
__CUDALINT_LOAD(__ldcs)
__CUDALINT_LOAD(__ldcv)
__CUDALINT_LOAD(__ldlu)
__CUDALINT_STORE(__stcg)
__CUDALINT_STORE(__stcs)
__CUDALINT_STORE(__stwb)
__CUDALINT_STORE(__stwt)
