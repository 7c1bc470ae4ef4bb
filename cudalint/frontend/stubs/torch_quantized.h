// PyTorch's quantized and packed types of elements.
//
// Mentioned as: c10/qint8 c10/quint8 c10/qint32 c10/quint4x2 c10/quint2x4 kQInt* kQUInt*
//   Float4_e2m1fn_x2 kFloat4_e2m1fn_x2
#pragma once
#pragma clang system_header
#include "torch_types.h"
#pragma clang force_cuda_host_device begin

namespace c10 {

#define __CUDALINT_QUANTIZED(name, T, Bits) \
  struct T {                                \
    using underlying = Bits;                \
    Bits val_;                              \
    T() = default;                          \
    explicit T(Bits bits) : val_(bits) {}   \
  };                                        \
  __CUDALINT_SCALAR(name, , T)
__CUDALINT_QUANTIZED(QInt8, qint8, int8_t)
__CUDALINT_QUANTIZED(QUInt8, quint8, uint8_t)
__CUDALINT_QUANTIZED(QInt32, qint32, int32_t)
__CUDALINT_QUANTIZED(QUInt4x2, quint4x2, uint8_t)
__CUDALINT_QUANTIZED(QUInt2x4, quint2x4, uint8_t)
__CUDALINT_QUANTIZED(Float4_e2m1fn_x2, Float4_e2m1fn_x2, uint8_t)

}  // namespace c10

#pragma clang force_cuda_host_device end
