// The part of the driver API that bears on a launch by the runtime: its memory and its limits.
//
// Mentioned as: CUresult CUdeviceptr CUfunction CUstream CUtensorMap cuMem* cuCtxSetLimit
//   cuFuncSetAttribute cudaFunction_t cudaGetFuncBySymbol
#pragma once
#pragma clang system_header
#include "launching.h"
#pragma clang force_cuda_host_device begin

enum cudaError_enum {
  CUDA_SUCCESS = 0,
  CUDA_ERROR_INVALID_VALUE = 1,
  CUDA_ERROR_OUT_OF_MEMORY = 2,
  CUDA_ERROR_NOT_INITIALIZED = 3,
  CUDA_ERROR_DEINITIALIZED = 4,
  CUDA_ERROR_NOT_READY = 600,
  CUDA_ERROR_NOT_SUPPORTED = 801,
};
using CUresult = cudaError_enum;
using CUdevice = int;
using CUdeviceptr = unsigned long long;
using CUcontext = struct CUctx_st *;
using CUmodule = struct CUmod_st *;
using CUfunction = struct CUfunc_st *;
using CUstream = cudaStream_t;
using CUevent = cudaEvent_t;
using cudaFunction_t = CUfunction;

// CUDA 13 aligns it to 128 bytes.
struct __align__(64) CUtensorMap_st { unsigned long opaque[16]; };
using CUtensorMap = CUtensorMap_st;

#define CU_MEMHOSTALLOC_PORTABLE 1
#define CU_MEMHOSTALLOC_DEVICEMAP 2
#define CU_MEMHOSTREGISTER_PORTABLE 1
#define CU_MEMHOSTREGISTER_DEVICEMAP 2

inline CUresult cuMemHostRegister(void *memory, size_t bytes, unsigned flags) {
  __cudalint::pin(memory);
  return CUDA_SUCCESS;
}

inline CUresult cuMemAlloc(CUdeviceptr *memory, size_t bytes) {
  *memory = (CUdeviceptr)__cudalint::allocate(__cudalint::device, bytes);
  return CUDA_SUCCESS;
}
inline CUresult cuMemAllocManaged(CUdeviceptr *memory, size_t bytes, unsigned flags) {
  *memory = (CUdeviceptr)__cudalint::allocate(__cudalint::managed, bytes);
  return CUDA_SUCCESS;
}
inline CUresult cuMemFree(CUdeviceptr memory) { return CUresult(cudaFree((void *)memory)); }

#define __CUDALINT_DRIVER_COPY(name, To, From, kind)                       \
  inline CUresult name(To to, From from, size_t bytes) {                   \
    return CUresult(cudaMemcpy((void *)to, (const void *)from, bytes, kind)); \
  }                                                                        \
  inline CUresult name##Async(To to, From from, size_t bytes, CUstream) {  \
    return name(to, from, bytes);                                          \
  }
__CUDALINT_DRIVER_COPY(cuMemcpyHtoD, CUdeviceptr, const void *, cudaMemcpyHostToDevice)
__CUDALINT_DRIVER_COPY(cuMemcpyDtoH, void *, CUdeviceptr, cudaMemcpyDeviceToHost)
__CUDALINT_DRIVER_COPY(cuMemcpyDtoD, CUdeviceptr, CUdeviceptr, cudaMemcpyDeviceToDevice)

enum CUlimit_enum {
  CU_LIMIT_STACK_SIZE,
  CU_LIMIT_PRINTF_FIFO_SIZE,
  CU_LIMIT_MALLOC_HEAP_SIZE,
  CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH,
  CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT,
  CU_LIMIT_MAX_L2_FETCH_GRANULARITY,
  CU_LIMIT_PERSISTING_L2_CACHE_SIZE,
};
using CUlimit = CUlimit_enum;

inline CUresult cuCtxSetLimit(CUlimit limit, size_t bytes) {
  cudaDeviceSetLimit(cudaLimit(limit), bytes);
  return CUDA_SUCCESS;
}

enum CUfunction_attribute_enum {
  CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 0,
  CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES = 1,
  CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES = 3,
  CU_FUNC_ATTRIBUTE_NUM_REGS = 4,
  CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8,
  CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT = 9,
  CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED = 14,
};
using CUfunction_attribute = CUfunction_attribute_enum;

inline cudaError_t cudaGetFuncBySymbol(cudaFunction_t *function, const void *kernel) {
  *function = (cudaFunction_t)kernel;
  return cudaSuccess;
}
inline CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  return CUresult(cudaFuncSetAttribute(function, cudaFuncAttribute(attribute), value));
}

#pragma clang force_cuda_host_device end
