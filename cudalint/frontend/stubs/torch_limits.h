// PyTorch's limits of numbers for kernels.
//
// Mentioned as: ATen/NumericLimits
#pragma once
#pragma clang system_header
#include "torch_types.h"
#pragma clang force_cuda_host_device begin

namespace at {

template <class T> struct numeric_limits {
  static T lowest() { return std::numeric_limits<T>::lowest(); }
  static T max() { return std::numeric_limits<T>::max(); }
  static T lower_bound() {
    if constexpr (__is_integral(T)) return lowest();
    else return -INFINITY;
  }
  static T upper_bound() {
    if constexpr (__is_integral(T)) return max();
    else return INFINITY;
  }
};

}  // namespace at

#pragma clang force_cuda_host_device end
