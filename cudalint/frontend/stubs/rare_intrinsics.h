// The rarer instructions on numbers: packed integers, dynamic programming and pairs of floats.
//
// Mentioned as: __vsetl* __vsetg* __vhaddu* __vabsss* __vnegss* __vimax* __vimin* __viadd* __vibm*
//   __rhadd __uhadd __urhadd __nv_bswap* __fadd2_* __fmul2_* __ffma2_*
#pragma once
#pragma clang system_header
#pragma clang force_cuda_host_device begin

// They are templates, so that a project's own fallback for older GPUs wins.
#define __CUDALINT_ON_PARTS(name, ...)                   \
  template <class = void> unsigned name##2(__VA_ARGS__); \
  template <class = void> unsigned name##4(__VA_ARGS__);
#define __CUDALINT_COMPARES_PARTS(name) \
  __CUDALINT_ON_PARTS(name##s, unsigned, unsigned) __CUDALINT_ON_PARTS(name##u, unsigned, unsigned)
__CUDALINT_COMPARES_PARTS(__vsetlt)
__CUDALINT_COMPARES_PARTS(__vsetle)
__CUDALINT_COMPARES_PARTS(__vsetgt)
__CUDALINT_COMPARES_PARTS(__vsetge)
__CUDALINT_ON_PARTS(__vhaddu, unsigned, unsigned)
__CUDALINT_ON_PARTS(__vabsss, unsigned)
__CUDALINT_ON_PARTS(__vnegss, unsigned)

#define __CUDALINT_OF_THREE(T, pick, kind)                 \
  template <class = void> T __vi##pick##3_##kind(T, T, T); \
  template <class = void> T __viadd##pick##_##kind(T, T, T);
#define __CUDALINT_PICKS(pick)                                                               \
  __CUDALINT_OF_THREE(int, pick, s32) __CUDALINT_OF_THREE(int, pick, s32_relu)               \
  __CUDALINT_OF_THREE(unsigned, pick, u32) __CUDALINT_OF_THREE(unsigned, pick, u16x2)        \
  __CUDALINT_OF_THREE(unsigned, pick, s16x2) __CUDALINT_OF_THREE(unsigned, pick, s16x2_relu) \
  template <class = void> int __vi##pick##_s32_relu(int, int);                               \
  template <class = void> unsigned __vi##pick##_s16x2_relu(unsigned, unsigned);              \
  template <class = void> int __vib##pick##_s32(int, int, bool *);                           \
  template <class = void> unsigned __vib##pick##_u32(unsigned, unsigned, bool *);            \
  template <class = void> unsigned __vib##pick##_s16x2(unsigned, unsigned, bool *, bool *);  \
  template <class = void> unsigned __vib##pick##_u16x2(unsigned, unsigned, bool *, bool *);
__CUDALINT_PICKS(max)
__CUDALINT_PICKS(min)

template <class = void> int __rhadd(int, int);
template <class = void> unsigned __uhadd(unsigned, unsigned);
template <class = void> unsigned __urhadd(unsigned, unsigned);
template <class = void> unsigned short __nv_bswap16(unsigned short);
template <class = void> unsigned __nv_bswap32(unsigned);
template <class = void> unsigned long long __nv_bswap64(unsigned long long);

#define __CUDALINT_ON_TWO_FLOATS(rounding)                           \
  template <class = void> float2 __fadd2_##rounding(float2, float2); \
  template <class = void> float2 __fmul2_##rounding(float2, float2); \
  template <class = void> float2 __ffma2_##rounding(float2, float2, float2);
__CUDALINT_ON_TWO_FLOATS(rn)
__CUDALINT_ON_TWO_FLOATS(rz)
__CUDALINT_ON_TWO_FLOATS(ru)
__CUDALINT_ON_TWO_FLOATS(rd)

#pragma clang force_cuda_host_device end
