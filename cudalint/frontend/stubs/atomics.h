// Atomic updates.
//
// Mentioned as: atomic*
#pragma once
#pragma clang system_header
#pragma clang force_cuda_host_device begin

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

#pragma clang force_cuda_host_device end
