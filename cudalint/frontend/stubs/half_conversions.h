// The rarer conversions of the 16-bit floating-point types, in each way of rounding.
//
// Mentioned as: __half2short* __half2u* __half2ll* __half2char_rz __half2int_rd __half2int_ru
//   __bfloat162short* __bfloat162u* __bfloat162ll* __bfloat162char_rz __bfloat162int_rd
//   __bfloat162int_ru __short2* __ushort2* __uint2half* __ll2half* __ull2half* __uint2bfloat*
//   __ll2bfloat* __ull2bfloat* __int2half_rz __int2half_rd __int2half_ru __int2bfloat16_rz
//   __int2bfloat16_rd __int2bfloat16_ru __float2half_rd __float2half_ru __float2bfloat16_rd
//   __float2bfloat16_ru
#pragma once
#pragma clang system_header
#include "half.h"
#pragma clang force_cuda_host_device begin

// They are templates, so that a project's own fallback wins.
#define __CUDALINT_UP_OR_DOWN(To, name, From) \
  template <class = void> To name##_ru(From); \
  template <class = void> To name##_rd(From);
#define __CUDALINT_EACH_ROUNDING(To, name, From) \
  template <class = void> To name##_rn(From);    \
  template <class = void> To name##_rz(From);    \
  __CUDALINT_UP_OR_DOWN(To, name, From)
#define __CUDALINT_BOTH_WAYS(T, name, Integer, spelled)      \
  __CUDALINT_EACH_ROUNDING(Integer, __##name##2##spelled, T) \
  __CUDALINT_EACH_ROUNDING(T, __##spelled##2##name, Integer)

#define __CUDALINT_CONVERSIONS(T, name)                      \
  __CUDALINT_BOTH_WAYS(T, name, short, short)                \
  __CUDALINT_BOTH_WAYS(T, name, unsigned short, ushort)      \
  __CUDALINT_BOTH_WAYS(T, name, unsigned, uint)              \
  __CUDALINT_BOTH_WAYS(T, name, long long, ll)               \
  __CUDALINT_BOTH_WAYS(T, name, unsigned long long, ull)     \
  __CUDALINT_UP_OR_DOWN(int, __##name##2int, T)              \
  __CUDALINT_UP_OR_DOWN(T, __int2##name, int)                \
  __CUDALINT_UP_OR_DOWN(T, __float2##name, float)            \
  template <class = void> T __int2##name##_rz(int);          \
  template <class = void> signed char __##name##2char_rz(T); \
  template <class = void> unsigned char __##name##2uchar_rz(T);
__CUDALINT_CONVERSIONS(__half, half)
__CUDALINT_CONVERSIONS(__nv_bfloat16, bfloat16)

#pragma clang force_cuda_host_device end
