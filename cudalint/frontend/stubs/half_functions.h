// The rarer functions of the 16-bit floating-point types.
//
// Mentioned as: __heq* __hne* __hle* __hge* __hlt* __hgt* __hb* __hadd_* __hadd2_* __hsub_*
//   __hsub2_* __hmul_* __hmul2_* __hfma_* __hfma2_* __hmax_nan __hmin_nan __hmax2_nan __hmin2_nan
//   __hisnan2 __hcmadd hceil hfloor htrunc htanh hexp2 hexp10 hlog2 hlog10 h2ceil h2floor h2trunc
//   h2tanh h2exp2 h2exp10 h2log2 h2log10 htanh_approx h2tanh_approx
#pragma once
#pragma clang system_header
#include "half.h"
#pragma clang force_cuda_host_device begin

// They are templates, so that a project's own fallback wins.
#define __CUDALINT_RARE template <class = void>

#define __CUDALINT_RARE_OF_PAIRS(Pair, test)      \
  __CUDALINT_RARE Pair __h##test##2(Pair, Pair);  \
  __CUDALINT_RARE bool __hb##test##2(Pair, Pair); \
  __CUDALINT_RARE unsigned __h##test##2_mask(Pair, Pair);
#define __CUDALINT_RARE_COMPARISON(T, Pair, test) \
  __CUDALINT_RARE bool __h##test##u(T, T);        \
  __CUDALINT_RARE_OF_PAIRS(Pair, test) __CUDALINT_RARE_OF_PAIRS(Pair, test##u)
#define __CUDALINT_RARE_OF_ONE(T, Pair, name) \
  __CUDALINT_RARE T h##name(T);               \
  __CUDALINT_RARE Pair h2##name(Pair);
#define __CUDALINT_RARE_OF_TWO(T, Pair, name, variant) \
  __CUDALINT_RARE T name##variant(T, T);               \
  __CUDALINT_RARE Pair name##2##variant(Pair, Pair);

#define __CUDALINT_RARE_FUNCTIONS(T, Pair)                                                        \
  __CUDALINT_RARE_COMPARISON(T, Pair, eq) __CUDALINT_RARE_COMPARISON(T, Pair, ne)                 \
  __CUDALINT_RARE_COMPARISON(T, Pair, lt) __CUDALINT_RARE_COMPARISON(T, Pair, le)                 \
  __CUDALINT_RARE_COMPARISON(T, Pair, gt) __CUDALINT_RARE_COMPARISON(T, Pair, ge)                 \
  __CUDALINT_RARE_OF_ONE(T, Pair, ceil) __CUDALINT_RARE_OF_ONE(T, Pair, floor)                    \
  __CUDALINT_RARE_OF_ONE(T, Pair, trunc) __CUDALINT_RARE_OF_ONE(T, Pair, tanh)                    \
  __CUDALINT_RARE_OF_ONE(T, Pair, exp2) __CUDALINT_RARE_OF_ONE(T, Pair, exp10)                    \
  __CUDALINT_RARE_OF_ONE(T, Pair, log2) __CUDALINT_RARE_OF_ONE(T, Pair, log10)                    \
  __CUDALINT_RARE_OF_ONE(T, Pair, tanh_approx)                                                    \
  __CUDALINT_RARE_OF_TWO(T, Pair, __hadd, _rn) __CUDALINT_RARE_OF_TWO(T, Pair, __hadd, _sat)      \
  __CUDALINT_RARE_OF_TWO(T, Pair, __hsub, _rn) __CUDALINT_RARE_OF_TWO(T, Pair, __hsub, _sat)      \
  __CUDALINT_RARE_OF_TWO(T, Pair, __hmul, _rn) __CUDALINT_RARE_OF_TWO(T, Pair, __hmul, _sat)      \
  __CUDALINT_RARE_OF_TWO(T, Pair, __hmax, _nan) __CUDALINT_RARE_OF_TWO(T, Pair, __hmin, _nan)     \
  __CUDALINT_RARE T __hfma_sat(T, T, T);                                                          \
  __CUDALINT_RARE T __hfma_relu(T, T, T);                                                         \
  __CUDALINT_RARE Pair __hfma2_sat(Pair, Pair, Pair);                                             \
  __CUDALINT_RARE Pair __hfma2_relu(Pair, Pair, Pair);                                            \
  __CUDALINT_RARE Pair __hcmadd(Pair, Pair, Pair);                                                \
  __CUDALINT_RARE Pair __hisnan2(Pair);
__CUDALINT_RARE_FUNCTIONS(__half, __half2)
__CUDALINT_RARE_FUNCTIONS(__nv_bfloat16, __nv_bfloat162)

#pragma clang force_cuda_host_device end
