// The part of Eigen that TensorFlow hands to an op: its devices, small floats and views of tensors.
//
// Mentioned as: third_party/eigen3/unsupported/CXX11/Tensor
// Replaces: third_party/eigen3/unsupported/Eigen/CXX11/Tensor
#pragma once
#pragma clang system_header
#include "shapes.h"
#pragma clang force_cuda_host_device begin

#define EIGEN_DEVICE_FUNC __host__ __device__
#define EIGEN_STRONG_INLINE inline
#define EIGEN_ALWAYS_INLINE inline

namespace Eigen {

using DenseIndex = long;
using Index = long;
__CUDALINT_SHORT_FLOAT(half)
__CUDALINT_SHORT_FLOAT(bfloat16)

template <class T, class Unit> constexpr T divup(T count, Unit unit) {
  return (count + unit - 1) / unit;
}
namespace numext {
template <class T> constexpr T div_ceil(T count, T unit) { return divup(count, unit); }
template <class T> T mini(const T &a, const T &b) { return b < a ? b : a; }
template <class T> T maxi(const T &a, const T &b) { return a < b ? b : a; }
}  // namespace numext

struct ThreadPoolDevice {
  __cudalint::unsized __contents;
};

#define __CUDALINT_GPU_LIMIT(method, field) \
  int method() const { return __cudalint::target(#field); }
struct GpuDevice {
  __cudalint::unsized __contents;
  cudaStream_t stream() const;
  bool ok() const;
  void synchronize() const { cudaStreamSynchronize(stream()); }
  void memset(void *to, int byte, size_t size) const { cudaMemsetAsync(to, byte, size, stream()); }
  __CUDALINT_GPU_LIMIT(getNumGpuMultiProcessors, multiProcessorCount)
  __CUDALINT_GPU_LIMIT(getNumCudaMultiProcessors, multiProcessorCount)
  __CUDALINT_GPU_LIMIT(maxGpuThreadsPerBlock, maxThreadsPerBlock)
  __CUDALINT_GPU_LIMIT(maxCudaThreadsPerBlock, maxThreadsPerBlock)
  __CUDALINT_GPU_LIMIT(maxGpuThreadsPerMultiProcessor, maxThreadsPerMultiProcessor)
  __CUDALINT_GPU_LIMIT(maxCudaThreadsPerMultiProcessor, maxThreadsPerMultiProcessor)
  __CUDALINT_GPU_LIMIT(sharedMemPerBlock, sharedMemPerBlock)
  __CUDALINT_GPU_LIMIT(majorDeviceVersion, major)
  __CUDALINT_GPU_LIMIT(minorDeviceVersion, minor)
};

struct __Expression {
  template <class Other> void operator=(const Other &) const;
};

// Elements in row-major order. Of the expressions over whole tensors, only fills are described.
template <class T, int Rank, class Size> struct __TensorMap {
  using Scalar = T;
  using Index = Size;
  T *__items;
  Size __sizes[Rank ? Rank : 1];

  T *data() const { return __items; }
  Size dimension(int axis) const { return __sizes[axis]; }
  Size size() const {
    Size count = 1;
    for (int axis = 0; axis < Rank; ++axis) count *= dimension(axis);
    return count;
  }
  template <class... Indices> T &operator()(Indices... indices) const {
    Size at = 0;
    int axis = 0;
    ((at = at * __sizes[axis++] + indices), ...);
    return __items[at];
  }
  __Expression constant(T) const { return {}; }
  void setZero() const { __cudalint::hand_over(__items); }
  template <class Device> __Expression device(const Device &) const {
    __cudalint::hand_over(__items);
    return {};
  }
};

}  // namespace Eigen

#pragma clang force_cuda_host_device end
