// CUB's allocator that keeps freed blocks for reuse. A buffer has the size that was asked for.
//
// Mentioned as: cub/CachingDeviceAllocator
#pragma once
#pragma clang system_header
#pragma clang force_cuda_host_device begin

namespace cub {

struct CachingDeviceAllocator {
  static constexpr unsigned INVALID_BIN = UINT_MAX;
  static constexpr size_t INVALID_SIZE = SIZE_MAX;
  static constexpr int INVALID_DEVICE_ORDINAL = -1;
  __cudalint::unsized __blocks;
  template <class... Settings> CachingDeviceAllocator(Settings...) {}

  cudaError_t DeviceAllocate(void **memory, size_t bytes, cudaStream_t = 0) {
    return cudaMalloc(memory, bytes);
  }
  cudaError_t DeviceAllocate(int device, void **memory, size_t bytes, cudaStream_t = 0) {
    return cudaMalloc(memory, bytes);
  }
  cudaError_t DeviceFree(void *memory) { return cudaFree(memory); }
  cudaError_t DeviceFree(int device, void *memory) { return cudaFree(memory); }
  cudaError_t SetMaxCachedBytes(size_t) { return cudaSuccess; }
  cudaError_t FreeAllCached() { return cudaSuccess; }
};

}  // namespace cub

#pragma clang force_cuda_host_device end
