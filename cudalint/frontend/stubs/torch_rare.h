// PyTorch's less common helpers for launchers.
//
// Mentioned as: ATen/getApplyBlock at::/getApplyBlock borrow_from_optional_tensor
#pragma once
#pragma clang system_header
#include "torch.h"
#pragma clang force_cuda_host_device begin

namespace c10::cuda {
inline dim3 getApplyBlock(int threads = 512) { return dim3(threads); }
}  // namespace c10::cuda

namespace at {
inline c10::MaybeOwned<Tensor> borrow_from_optional_tensor(const std::optional<Tensor> &tensor) {
  return tensor.has_value() ? &*tensor : new Tensor();
}
}  // namespace at

#pragma clang force_cuda_host_device end
