// PyTorch's checks of a function's tensors. Each ends the path if it fails.
//
// The checks for contiguity are left undeclared: the rules know such a check by its tensor, and
// take an unknown call for one.
//
// Mentioned as: ATen/TensorArg at::/TensorArg torch/TensorArg
#pragma once
#pragma clang system_header
#include "torch.h"
#pragma clang force_cuda_host_device begin

namespace at {

using CheckedFrom = const char *;
struct TensorArg {
  const Tensor &tensor;
  const char *name;
  int pos;
  TensorArg(const Tensor &tensor, const char *name, int pos)
      : tensor(tensor), name(name), pos(pos) {}
  const Tensor *operator->() const { return &tensor; }
  const Tensor &operator*() const { return tensor; }
};

#define __CUDALINT_CHECK(name, condition, ...)                                           \
  inline void check##name(CheckedFrom, const TensorArg &it __VA_OPT__(, ) __VA_ARGS__) { \
    TORCH_CHECK(condition);                                                              \
  }
__CUDALINT_CHECK(Defined, it->defined())
__CUDALINT_CHECK(Dim, it->dim() == rank, int64_t rank)
__CUDALINT_CHECK(DimRange, it->dim() >= least && it->dim() < end, int64_t least, int64_t end)
__CUDALINT_CHECK(Size, it->sizes() == sizes, IntArrayRef sizes)
__CUDALINT_CHECK(Size, it->size(axis) == size, int64_t axis, int64_t size)
__CUDALINT_CHECK(Numel, it->numel() == count, int64_t count)
__CUDALINT_CHECK(ScalarType, it->scalar_type() == type, ScalarType type)
__CUDALINT_CHECK(SameDim, it->dim() == other->dim(), const TensorArg &other)
__CUDALINT_CHECK(SameSize, it->sizes() == other->sizes(), const TensorArg &other)
__CUDALINT_CHECK(SameNumel, it->numel() == other->numel(), const TensorArg &other)
__CUDALINT_CHECK(SameType, it->scalar_type() == other->scalar_type(), const TensorArg &other)
__CUDALINT_CHECK(SameGPU, it->is_cuda() && other->is_cuda() && it->device() == other->device(),
                 const TensorArg &other)

// The real ones skip a tensor that is not defined. No kernel can use such a one.
#define __CUDALINT_CHECK_ALL(name, ...)                                          \
  inline void checkAll##name(CheckedFrom caller, ArrayRef<TensorArg> all) {      \
    for (size_t at = 0; at < all.size(); ++at) check##name(caller, __VA_ARGS__); \
  }
__CUDALINT_CHECK_ALL(Defined, all.data()[at])
__CUDALINT_CHECK_ALL(SameSize, all.data()[0], all.data()[at])
__CUDALINT_CHECK_ALL(SameNumel, all.data()[0], all.data()[at])
__CUDALINT_CHECK_ALL(SameType, all.data()[0], all.data()[at])
__CUDALINT_CHECK_ALL(SameGPU, all.data()[0], all.data()[at])

}  // namespace at

#pragma clang force_cuda_host_device end
