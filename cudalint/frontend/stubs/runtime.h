// The everyday part of the CUDA runtime: errors, memory, streams and events. Every call succeeds.
//
// Replaces: cuda.h cuda_runtime.h cuda_runtime_api.h cuda_profiler_api.h driver_types.h
#pragma once
#pragma clang system_header

// Projects test for these before they declare their helpers.
#define __CUDA_RUNTIME_H__
#define __DRIVER_TYPES_H__

enum cudaError {
  cudaSuccess = 0,
  cudaErrorInvalidValue = 1,
  cudaErrorMemoryAllocation = 2,
  cudaErrorInvalidConfiguration = 9,
  cudaErrorNoDevice = 100,
  cudaErrorInvalidDevice = 101,
  cudaErrorNotReady = 600,
  cudaErrorLaunchOutOfResources = 701,
  cudaErrorPeerAccessAlreadyEnabled = 704,
  cudaErrorLaunchFailure = 719,
  cudaErrorNotSupported = 801,
  cudaErrorUnknown = 999,
};
using cudaError_t = cudaError;

enum cudaMemcpyKind {
  cudaMemcpyHostToHost,
  cudaMemcpyHostToDevice,
  cudaMemcpyDeviceToHost,
  cudaMemcpyDeviceToDevice,
  cudaMemcpyDefault,
};
enum cudaLimit {
  cudaLimitStackSize,
  cudaLimitPrintfFifoSize,
  cudaLimitMallocHeapSize,
  cudaLimitDevRuntimeSyncDepth,
  cudaLimitDevRuntimePendingLaunchCount,
  cudaLimitMaxL2FetchGranularity,
  cudaLimitPersistingL2CacheSize,
};

using cudaStream_t = struct CUstream_st *;
using cudaEvent_t = struct CUevent_st *;
#define cudaStreamLegacy ((cudaStream_t)1)
#define cudaStreamPerThread ((cudaStream_t)2)
#define cudaStreamDefault 0
#define cudaStreamNonBlocking 1
#define cudaEventDefault 0
#define cudaEventBlockingSync 1
#define cudaEventDisableTiming 2
#define cudaHostAllocDefault 0
#define cudaHostAllocPortable 1
#define cudaHostAllocMapped 2
#define cudaHostAllocWriteCombined 4
#define cudaHostRegisterDefault 0
#define cudaHostRegisterPortable 1
#define cudaHostRegisterMapped 2
#define cudaMemAttachGlobal 1
#define cudaMemAttachHost 2
#define cudaDeviceMapHost 8
#define cudaCpuDeviceId (-1)

// clang calls one of these for `<<<...>>>`, depending on the toolkit that it assumes.
// A kernel with `__block_size__` needs no block.
cudaError_t cudaConfigureCall(dim3 grid, dim3 block = 1, size_t shared = 0, cudaStream_t = 0);
unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block = 1, size_t shared = 0,
                                     cudaStream_t = 0);

// A call that changes nothing of interest, and one that fills in its first argument.
#define __CUDALINT_SUCCEEDS(name) \
  inline cudaError_t name(...) { return cudaSuccess; }
#define __CUDALINT_ANSWERS(name)                          \
  template <class T> cudaError_t name(T *answer, ...) {   \
    *answer = __cudalint::opaque<T>();                    \
    return cudaSuccess;                                   \
  }

__CUDALINT_SUCCEEDS(cudaDeviceSynchronize)
__CUDALINT_SUCCEEDS(cudaThreadSynchronize)
__CUDALINT_SUCCEEDS(cudaSetDeviceFlags)
__CUDALINT_SUCCEEDS(cudaStreamDestroy)
__CUDALINT_SUCCEEDS(cudaEventDestroy)
__CUDALINT_SUCCEEDS(cudaHostUnregister)
__CUDALINT_SUCCEEDS(cudaMemPrefetchAsync)
__CUDALINT_SUCCEEDS(cudaProfilerStart)
__CUDALINT_SUCCEEDS(cudaProfilerStop)
__CUDALINT_ANSWERS(cudaGetDevice)
__CUDALINT_ANSWERS(cudaGetDeviceCount)
__CUDALINT_ANSWERS(cudaEventElapsedTime)
// These have their real parameters, so that a wrapper is converted to its handle.
inline cudaError_t cudaStreamSynchronize(cudaStream_t) { return cudaSuccess; }
inline cudaError_t cudaEventSynchronize(cudaEvent_t) { return cudaSuccess; }
inline cudaError_t cudaEventRecord(cudaEvent_t, cudaStream_t = 0) { return cudaSuccess; }
inline cudaError_t cudaStreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned = 0) {
  return cudaSuccess;
}
inline cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int) {
  *stream = (cudaStream_t)__cudalint::new_handle(__cudalint::stream, flags);
  return cudaSuccess;
}
inline cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, 0);
}
inline cudaError_t cudaStreamCreate(cudaStream_t *stream) {
  return cudaStreamCreateWithPriority(stream, cudaStreamDefault, 0);
}
inline cudaError_t cudaEventCreate(cudaEvent_t *event, unsigned flags = 0) {
  *event = (cudaEvent_t)__cudalint::new_handle(__cudalint::event, flags);
  return cudaSuccess;
}
inline cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
  return cudaEventCreate(event, flags);
}
cudaError_t cudaStreamQuery(cudaStream_t), cudaEventQuery(cudaEvent_t);
const char *cudaGetErrorString(cudaError_t), *cudaGetErrorName(cudaError_t);

inline cudaError_t cudaGetLastError() {
  __cudalint::check_launch();
  return cudaSuccess;
}
inline cudaError_t cudaPeekAtLastError() { return cudaGetLastError(); }

inline cudaError_t cudaSetDevice(int device) {
  __cudalint::select_device();
  return cudaSuccess;
}

inline cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t bytes) {
  // If it isn't known which limit is set, neither is the value of any.
  if (!__cudalint::is_constant(limit)) bytes = __cudalint::opaque<size_t>();
  if (limit == cudaLimitStackSize) __cudalint::set_stack_limit(bytes);
  if (limit == cudaLimitMallocHeapSize) __cudalint::set_heap_limit(bytes);
  return cudaSuccess;
}
inline cudaError_t cudaDeviceGetLimit(size_t *bytes, cudaLimit limit) {
  *bytes = limit == cudaLimitStackSize ? __cudalint::stack_limit() : __cudalint::opaque<size_t>();
  return cudaSuccess;
}
inline cudaError_t cudaThreadSetLimit(cudaLimit limit, size_t bytes) {
  return cudaDeviceSetLimit(limit, bytes);
}

#define __CUDALINT_ALLOCATES(name, where)                                   \
  template <class T> cudaError_t name(T **memory, size_t bytes, ...) {      \
    *memory = (T *)__cudalint::allocate(__cudalint::where, bytes);          \
    return cudaSuccess;                                                     \
  }
__CUDALINT_ALLOCATES(cudaMalloc, device)
__CUDALINT_ALLOCATES(cudaMallocAsync, device)
__CUDALINT_ALLOCATES(cudaMallocManaged, managed)
__CUDALINT_ALLOCATES(cudaMallocHost, pinned)
__CUDALINT_ALLOCATES(cudaHostAlloc, pinned)

// The C forms. They also serve for a call whose size could not be read.
inline cudaError_t cudaMalloc(void **memory, size_t bytes) {
  *memory = __cudalint::allocate(__cudalint::device, bytes);
  return cudaSuccess;
}
inline cudaError_t cudaMallocManaged(void **memory, size_t bytes, unsigned flags = 1) {
  *memory = __cudalint::allocate(__cudalint::managed, bytes);
  return cudaSuccess;
}

// Rows are padded to the alignment of a texture, which is 512 bytes.
template <class T>
cudaError_t cudaMallocPitch(T **memory, size_t *pitch, size_t width, size_t rows) {
  *pitch = (width + 511) / 512 * 512;
  return cudaMalloc(memory, *pitch * rows * sizeof(char));
}

struct cudaExtent {
  size_t width, height, depth;
};
struct cudaPitchedPtr {
  void *ptr;
  size_t pitch, xsize, ysize;
};
inline cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth) {
  return {width, height, depth};
}
inline cudaPitchedPtr make_cudaPitchedPtr(void *memory, size_t pitch, size_t width, size_t height) {
  return {memory, pitch, width, height};
}
inline cudaError_t cudaMalloc3D(cudaPitchedPtr *volume, cudaExtent extent) {
  volume->xsize = extent.width;
  volume->ysize = extent.height;
  return cudaMallocPitch(&volume->ptr, &volume->pitch, extent.width, extent.height * extent.depth);
}

inline cudaError_t cudaFree(void *memory) {
  __cudalint::release(memory);
  return cudaSuccess;
}
inline cudaError_t cudaDeviceReset() { return cudaFree(__cudalint::opaque<void *>()); }
inline cudaError_t cudaFreeHost(void *memory) { return cudaFree(memory); }
inline cudaError_t cudaFreeAsync(void *memory, cudaStream_t) { return cudaFree(memory); }

inline cudaError_t cudaHostRegister(void *memory, size_t bytes, unsigned flags) {
  __cudalint::pin(memory);
  return cudaSuccess;
}
template <class T> cudaError_t cudaHostGetDevicePointer(T **mapped, void *host, unsigned flags) {
  *mapped = (T *)host;
  return cudaSuccess;
}

inline cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, cudaMemcpyKind kind) {
  __cudalint::copy(to, from, bytes, __cudalint::direction(kind));
  return cudaSuccess;
}
inline cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind kind,
                                   cudaStream_t = 0) {
  return cudaMemcpy(to, from, bytes, kind);
}
inline cudaError_t cudaMemset(void *to, int value, size_t bytes) {
  __cudalint::fill(to, bytes, __cudalint::device_to_device);
  return cudaSuccess;
}
inline cudaError_t cudaMemsetAsync(void *to, int value, size_t bytes, cudaStream_t = 0) {
  return cudaMemset(to, value, bytes);
}
cudaError_t cudaMemcpy2D(void *to, size_t, const void *from, size_t, size_t, size_t,
                         cudaMemcpyKind);
cudaError_t cudaMemcpy2DAsync(void *to, size_t, const void *from, size_t, size_t, size_t,
                              cudaMemcpyKind, cudaStream_t = 0);
cudaError_t cudaMemset2D(void *to, size_t, int, size_t, size_t);

inline cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes) {
  *free_bytes = __cudalint::opaque<size_t>();
  *total_bytes = __cudalint::target("totalGlobalMem");
  return cudaSuccess;
}
