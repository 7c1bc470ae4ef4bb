// Loads and stores with a cache hint, which are otherwise plain.
//
// Mentioned as: __ld* __stc* __stw*
#pragma once
#pragma clang system_header
#pragma clang force_cuda_host_device begin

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

#pragma clang force_cuda_host_device end
