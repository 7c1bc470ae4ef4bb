// The 4-bit and 6-bit floating-point types, and the rarer types and conversions of 8 bits.
//
// Mentioned as: __nv_cvt_* __nv_fp4* __nv_fp6* __nv_fp8_e8m0 __nv_fp8x2_e8m0 __nv_fp8x4_e8m0
//   __nv_fp8x2_storage_t __nv_fp8x4_storage_t __NV_E2M* __NV_E3M2 cudaRound*
// Replaces: cuda_fp6.h
#pragma once
#pragma clang system_header
#include "half.h"
#pragma clang force_cuda_host_device begin

enum cudaRoundMode { cudaRoundNearest, cudaRoundZero, cudaRoundPosInf, cudaRoundMinInf };
enum __nv_fp4_interpretation_t { __NV_E2M1 };
enum __nv_fp6_interpretation_t { __NV_E2M3, __NV_E3M2 };

using __nv_fp4_storage_t = unsigned char;
using __nv_fp4x2_storage_t = unsigned char;
using __nv_fp4x4_storage_t = unsigned short;
using __nv_fp6_storage_t = unsigned char;
using __nv_fp6x2_storage_t = unsigned short;
using __nv_fp6x4_storage_t = unsigned;
using __nv_fp8x2_storage_t = unsigned short;
using __nv_fp8x4_storage_t = unsigned;

#define __CUDALINT_NARROW_TYPES(fp, format)                              \
  __CUDALINT_TINY_FLOAT(__nv_##fp##_##format, __nv_##fp##_storage_t)     \
  __CUDALINT_TINY_FLOAT(__nv_##fp##x2_##format, __nv_##fp##x2_storage_t) \
  __CUDALINT_TINY_FLOAT(__nv_##fp##x4_##format, __nv_##fp##x4_storage_t)
__CUDALINT_NARROW_TYPES(fp4, e2m1)
__CUDALINT_NARROW_TYPES(fp6, e2m3)
__CUDALINT_NARROW_TYPES(fp6, e3m2)
__CUDALINT_NARROW_TYPES(fp8, e8m0)

// They are templates, so that a project's own fallback wins. The further parameters say how.
#define __CUDALINT_NARROWS(from, One, Two, to, Storage, ...)                         \
  template <class = void> unsigned char __nv_cvt_##from##_to_##to(One, __VA_ARGS__); \
  template <class = void> Storage __nv_cvt_##from##2_to_##to##x2(Two, __VA_ARGS__);
#define __CUDALINT_NARROW_CONVERSIONS(fp, Storage, ...)                               \
  __CUDALINT_NARROWS(float, float, float2, fp, Storage, __VA_ARGS__)                  \
  __CUDALINT_NARROWS(double, double, double2, fp, Storage, __VA_ARGS__)               \
  __CUDALINT_NARROWS(halfraw, __half_raw, __half2_raw, fp, Storage, __VA_ARGS__)      \
  __CUDALINT_NARROWS(bfloat16raw, __nv_bfloat16_raw, __nv_bfloat162_raw, fp, Storage, \
                     __VA_ARGS__)                                                     \
  template <class = void>                                                             \
  __half_raw __nv_cvt_##fp##_to_halfraw(unsigned char, __nv_##fp##_interpretation_t); \
  template <class = void>                                                             \
  __half2_raw __nv_cvt_##fp##x2_to_halfraw2(Storage, __nv_##fp##_interpretation_t);
__CUDALINT_NARROW_CONVERSIONS(fp4, unsigned char, __nv_fp4_interpretation_t, cudaRoundMode)
__CUDALINT_NARROW_CONVERSIONS(fp6, unsigned short, __nv_fp6_interpretation_t, cudaRoundMode)
__CUDALINT_NARROW_CONVERSIONS(fp8, unsigned short, __nv_saturation_t, __nv_fp8_interpretation_t)

__CUDALINT_NARROWS(float, float, float2, e8m0, unsigned short, __nv_saturation_t, cudaRoundMode)
__CUDALINT_NARROWS(double, double, double2, e8m0, unsigned short, __nv_saturation_t, cudaRoundMode)
template <class = void>
unsigned char __nv_cvt_bfloat16raw_to_e8m0(__nv_bfloat16_raw, __nv_saturation_t, cudaRoundMode);
template <class = void>
unsigned short __nv_cvt_bfloat162raw_to_e8m0x2(__nv_bfloat162_raw, __nv_saturation_t,
                                               cudaRoundMode);
template <class = void> __nv_bfloat162_raw __nv_cvt_e8m0x2_to_bf162raw(unsigned short);

#pragma clang force_cuda_host_device end
