// PyTorch. The other torch_*.h headers hold its parts; this one has its streams and small helpers.
//
// Mentioned as: at:: c10:: torch ATen c10 TORCH_CHECK AT_ASSERTM AT_CUDA_CHECK C10_CUDA_CHECK
//   C10_CUDA_KERNEL_LAUNCH_CHECK AT_DISPATCH_FLOATING_TYPES AT_DISPATCH_FLOATING_TYPES_AND_HALF
// Replaces: torch/ ATen/ c10/ THC/
#pragma once
#pragma clang system_header
#include "atomics.h"
#include "properties.h"
#include "pybind11.h"
#include "torch_dispatch.h"
#include "torch_macros.h"
#include "torch_tensor.h"
#pragma clang force_cuda_host_device begin

namespace c10 {

struct DeviceGuard {
  template <class... Arguments> DeviceGuard(const Arguments &...) {}
  void set_device(Device), reset_device(Device), set_index(int);
};
using OptionalDeviceGuard = DeviceGuard;

// A tensor that may be borrowed.
template <class T> struct MaybeOwned {
  const T *__held;
  MaybeOwned(const T *held) : __held(held) {}
  static MaybeOwned borrowed(const T &held) { return &held; }
  const T &operator*() const { return *__held; }
  const T *operator->() const { return __held; }
};

namespace cuda {
using CUDAGuard = DeviceGuard;
using OptionalCUDAGuard = DeviceGuard;
using CUDAStreamGuard = DeviceGuard;

struct CUDAStream {
  cudaStream_t __stream;
  operator cudaStream_t() const { return __stream; }
  cudaStream_t stream() const { return __stream; }
  void synchronize() const;
  DeviceIndex device_index() const;
};
CUDAStream getCurrentCUDAStream(int device = -1);
inline CUDAStream getDefaultCUDAStream(int device = -1) { return {nullptr}; }
CUDAStream getStreamFromPool(bool urgent = false, int device = -1);
void setCurrentCUDAStream(CUDAStream), device_synchronize(), set_device(int);
DeviceIndex current_device(), device_count();
struct cublasContext *getCurrentCUDABlasHandle();

struct CUDAEvent {
  cudaEvent_t __event;
  CUDAEvent(unsigned flags = 0);
  void record(), record(const CUDAStream &), block(const CUDAStream &), synchronize() const;
  bool query() const;
};

inline cudaDeviceProp *getDeviceProperties(int device) {
  cudaDeviceProp *properties = new cudaDeviceProp;
  cudaGetDeviceProperties(properties, device);
  return properties;
}
inline cudaDeviceProp *getCurrentDeviceProperties() { return getDeviceProperties(0); }
constexpr int warp_size() { return warpSize; }
template <class T> constexpr T ATenCeilDiv(T a, T b) { return (a + b - 1) / b; }

namespace CUDACachingAllocator {
inline void *raw_alloc(size_t bytes) { return __cudalint::allocate(__cudalint::device, bytes); }
inline void raw_delete(void *memory) { __cudalint::release(memory); }
void emptyCache();
}  // namespace CUDACachingAllocator

namespace compat {
using ::abs, ::ceil, ::exp, ::floor, ::log, ::max, ::min, ::pow, ::rsqrt, ::sqrt, ::tanh;
}
namespace detail {
inline bool canUse32BitIndexMath(const at::Tensor &tensor, int64_t most = INT_MAX) {
  return tensor.numel() < most;
}
}  // namespace detail
}  // namespace cuda

template <class T> constexpr T ceil_div(T a, T b) { return (a + b - 1) / b; }
template <class T> constexpr T round_up(T a, T b) { return ceil_div(a, b) * b; }
template <class... Arguments> std::string str(const Arguments &...);

template <class T> struct __counter {
  T __value;
  T operator*() const { return __value; }
  void operator++() { ++__value; }
  bool operator!=(const __counter &end) const { return __value < end.__value; }
};
template <class T> struct __range {
  T __first, __end;
  __counter<T> begin() const { return {__first}; }
  __counter<T> end() const { return {__end}; }
};
template <class T> __range<T> irange(T end) { return {T(0), end}; }
template <class First, class T> __range<T> irange(First first, T end) { return {T(first), end}; }

}  // namespace c10

namespace at::native {
using c10::cuda::detail::canUse32BitIndexMath;
}

namespace torch {
using namespace at;
using Dtype = ScalarType;
}  // namespace torch

template <class T> constexpr T THCCeilDiv(T a, T b) { return (a + b - 1) / b; }
template <class T, class Value> T gpuAtomicAdd(T *to, Value by) { return atomicAdd(to, by); }
template <class T, class Value> void gpuAtomicAddNoReturn(T *to, Value by) { atomicAdd(to, by); }
template <class T, class Value> T gpuAtomicMul(T *to, Value by) { return atomicAdd(to, by); }
template <class T, class Value> T gpuAtomicMax(T *to, Value with) { return atomicMax(to, with); }
template <class T, class Value> T gpuAtomicMin(T *to, Value with) { return atomicMin(to, with); }

#pragma clang force_cuda_host_device end
