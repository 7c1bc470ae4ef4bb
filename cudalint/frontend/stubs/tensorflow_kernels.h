// TensorFlow's helpers for writing kernels and launching them, under their new and old names.
//
// Mentioned as: tensorflow/core/util/gpu_kernel_helper tensorflow/core/util/gpu_device_functions
//   tensorflow/core/util/cuda_kernel_helper tensorflow/core/util/cuda_device_functions
// Replaces: tensorflow/core/util/gpu_kernel_helper.h tensorflow/core/util/gpu_device_functions.h
//   tensorflow/core/util/cuda_kernel_helper.h tensorflow/core/util/cuda_device_functions.h
#pragma once
#pragma clang system_header
#include "atomics.h"
#include "half.h"
#include "tensorflow_grids.h"
#include "warp.h"
#pragma clang force_cuda_host_device begin

using gpuStream_t = cudaStream_t;
using gpuError_t = cudaError_t;
#define gpuSuccess cudaSuccess

#define GPU_AXIS_KERNEL_LOOP(index, count, axis) \
  for (int index : ::tensorflow::GpuGridRange##axis<int>(count))
#define GPU_1D_KERNEL_LOOP(index, count) GPU_AXIS_KERNEL_LOOP(index, count, X)
#define CUDA_AXIS_KERNEL_LOOP GPU_AXIS_KERNEL_LOOP
#define CUDA_1D_KERNEL_LOOP GPU_1D_KERNEL_LOOP
#define GPU_DYNAMIC_SHARED_MEM_DECL(bytes, T, name) extern __shared__ __align__(bytes) T name[]

namespace tensorflow {

cudaStream_t GetGpuStream(const OpKernelContext *), GetCudaStream(const OpKernelContext *);

// An empty grid or block is no error: nothing is launched.
template <class... Parameters>
Status GpuLaunchKernel(void (*kernel)(Parameters...), dim3 grid, dim3 block, size_t shared_bytes,
                       cudaStream_t stream, __cudalint::same<Parameters>... arguments) {
  void *addresses[] = {(void *)&arguments..., nullptr};
  if (grid.x && grid.y && grid.z && block.x && block.y && block.z)
    cudaLaunchKernel(kernel, grid, block, addresses, shared_bytes, stream);
  return {};
}

#define CudaLaunchKernel GpuLaunchKernel

// The indices that one thread takes in a grid-stride loop.
template <class T> struct __Strided {
  T __at, __stride, __end;
  __Strided begin() const { return *this; }
  __Strided end() const { return *this; }
  T operator*() const { return __at; }
  void operator++() { __at += __stride; }
  bool operator!=(const __Strided &) const { return __at < __end; }
};

constexpr unsigned kCudaWarpAll = 0xffffffff;
template <class T> T ldg(const T *address) { return *address; }
template <class T> T tf_min(T a, T b) { return a < b ? a : b; }
template <class T> T tf_max(T a, T b) { return a < b ? b : a; }

#define __CUDALINT_GRID_RANGE(name, axis)                                                       \
  template <class T> __Strided<T> name(T count) {                                               \
    return {T(T(blockIdx.axis) * blockDim.axis + threadIdx.axis),                               \
            T(T(gridDim.axis) * blockDim.axis), count};                                         \
  }
#define __CUDALINT_OP_SHUFFLE(name, intrinsic)                                \
  template <class T> T name(unsigned mask, T value, int lane, int width = 32) { \
    return intrinsic(mask, value, lane, width);                               \
  }
#define __CUDALINT_OP_HELPERS(Gpu)                                                              \
  __CUDALINT_GRID_RANGE(Gpu##GridRangeX, x)                                                     \
  __CUDALINT_GRID_RANGE(Gpu##GridRangeY, y)                                                     \
  __CUDALINT_GRID_RANGE(Gpu##GridRangeZ, z)                                                     \
  __CUDALINT_ATOMIC_IN(Gpu##AtomicAdd, true)                                                    \
  __CUDALINT_ATOMIC_IN(Gpu##AtomicSub, true)                                                    \
  __CUDALINT_ATOMIC_IN(Gpu##AtomicMul, true)                                                    \
  __CUDALINT_ATOMIC_IN(Gpu##AtomicDiv, true)                                                    \
  __CUDALINT_ATOMIC_IN(Gpu##AtomicMin, false)                                                   \
  __CUDALINT_ATOMIC_IN(Gpu##AtomicMax, false)                                                   \
  __CUDALINT_OP_SHUFFLE(Gpu##ShuffleSync, __shfl_sync)                                          \
  __CUDALINT_OP_SHUFFLE(Gpu##ShuffleUpSync, __shfl_up_sync)                                     \
  __CUDALINT_OP_SHUFFLE(Gpu##ShuffleDownSync, __shfl_down_sync)                                 \
  __CUDALINT_OP_SHUFFLE(Gpu##ShuffleXorSync, __shfl_xor_sync)                                   \
  inline void Gpu##SyncWarp(unsigned mask = kCudaWarpAll) { __syncwarp(mask); }                 \
  inline unsigned Gpu##BallotSync(unsigned mask, int vote) { return __ballot_sync(mask, vote); } \
  inline int Gpu##AnySync(unsigned mask, int vote) { return __any_sync(mask, vote); }           \
  inline int Gpu##AllSync(unsigned mask, int vote) { return __all_sync(mask, vote); }           \
  inline unsigned Gpu##LaneId() {                                                               \
    return ((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x) % warpSize;    \
  }                                                                                             \
  template <class T> T Gpu##Ldg(const T *address) { return *address; }
__CUDALINT_OP_HELPERS(Gpu)
__CUDALINT_OP_HELPERS(Cuda)

}  // namespace tensorflow

#pragma clang force_cuda_host_device end

// These two write nothing in sight, or a finding would point into this file.
namespace tensorflow {
template <class T> __global__ void SetZero(int64, T *values) { __cudalint::hand_over(values); }
template <class T, class Value = T> __global__ void SetToValue(int64, T *values, Value) {
  __cudalint::hand_over(values);
}
}  // namespace tensorflow
