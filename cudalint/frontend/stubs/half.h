// The 16-bit and 8-bit floating-point types. Their sizes matter; their values never do.
//
// Mentioned as: cuda_fp16 cuda_bf16 cuda_fp8 cublas_v2 __half half2 __half2 __float2half
//   __half2float __nv_bfloat16 nv_bfloat16 __nv_bfloat162 __nv_fp8_e4m3 __nv_fp8_e5m2 nv_half*
//   __nv_half*
// Replaces: cuda_fp16.h cuda_bf16.h cuda_fp8.h cuda_fp4.h
#pragma once
#pragma clang system_header
#pragma clang force_cuda_host_device begin

// The operators are templates, so that a project's own win.
#define __CUDALINT_OPERATOR(T, op)                                \
  template <class = void> T operator op(const T &, const T &);    \
  template <class = void> T &operator op##=(T &to, const T &by) { return to = to op by; }
#define __CUDALINT_STEP(T, op)                                             \
  template <class = void> T &operator op##op(T &it) { return it = op it; } \
  template <class = void> T operator op##op(T &it, int) { return op##op it; }
#define __CUDALINT_COMPARISON(T, op) template <class = void> bool operator op(const T &, const T &);
#define __CUDALINT_ARITHMETIC(T)                                                          \
  __CUDALINT_OPERATOR(T, +) __CUDALINT_OPERATOR(T, -) __CUDALINT_OPERATOR(T, *)           \
  __CUDALINT_OPERATOR(T, /) __CUDALINT_COMPARISON(T, ==) __CUDALINT_COMPARISON(T, !=)     \
  __CUDALINT_COMPARISON(T, <) __CUDALINT_COMPARISON(T, >) __CUDALINT_COMPARISON(T, <=)    \
  __CUDALINT_COMPARISON(T, >=) template <class = void> T operator-(const T &);            \
  template <class = void> T operator+(const T &);                                         \
  __CUDALINT_STEP(T, +) __CUDALINT_STEP(T, -)

#define __CUDALINT_FUNCTIONS(T, h, s)                                                         \
  T __hadd##s(T, T), __hsub##s(T, T), __hmul##s(T, T), __hfma##s(T, T, T), __##h##div(T, T);  \
  T __hmax##s(T, T), __hmin##s(T, T), __hneg##s(T), __habs##s(T), h##exp(T), h##log(T);       \
  T h##sqrt(T), h##rsqrt(T), h##rcp(T), h##sin(T), h##cos(T), h##rint(T);

// `name` is the type as the conversion functions spell it.
#define __CUDALINT_SMALL_FLOAT(T, Pair, name)                                                 \
  struct T##_raw { unsigned short x; };                                                       \
  struct __align__(4) Pair##_raw { unsigned short x, y; };                                    \
  struct T {                                                                                  \
    unsigned short __x;                                                                       \
    T() = default;                                                                            \
    T(double);                                                                                \
    constexpr T(T##_raw raw) : __x(raw.x) {}                                                  \
    template <class = void> T(const volatile T &from) : __x(from.__x) {}                      \
    template <class = void> T &operator=(const volatile T &from) { return *this = T(from); }  \
    template <class = void> void operator=(T from) volatile { __x = from.__x; }               \
    operator float() const;                                                                   \
    operator T##_raw() const volatile;                                                        \
  };                                                                                          \
  struct __align__(4) Pair {                                                                  \
    T x, y;                                                                                   \
    Pair() = default;                                                                         \
    Pair(T x, T y) : x(x), y(y) {}                                                            \
    Pair(Pair##_raw);                                                                         \
    operator Pair##_raw() const;                                                              \
  };                                                                                          \
  __CUDALINT_ARITHMETIC(T)                                                                    \
  __CUDALINT_ARITHMETIC(Pair)                                                                 \
  __CUDALINT_FUNCTIONS(T, h, )                                                                \
  __CUDALINT_FUNCTIONS(Pair, h2, 2)                                                           \
  bool __heq(T, T), __hne(T, T), __hlt(T, T), __hgt(T, T), __hle(T, T), __hge(T, T);          \
  bool __hisnan(T);                                                                           \
  int __hisinf(T), __##name##2int_rn(T), __##name##2int_rz(T);                                \
  T __float2##name(float), __float2##name##_rn(float), __float2##name##_rz(float);            \
  T __double2##name(double), __int2##name##_rn(int), __ushort_as_##name(unsigned short);      \
  T __short_as_##name(short), __low2##name(Pair), __high2##name(Pair);                        \
  float __##name##2float(T), __low2float(Pair), __high2float(Pair);                           \
  float2 __##name##22float2(Pair);                                                            \
  short __##name##_as_short(T);                                                               \
  unsigned short __##name##_as_ushort(T);                                                     \
  Pair make_##name##2(T, T), __halves2##name##2(T, T), __##name##2##name##2(T);               \
  Pair __float2##name##2_rn(float), __floats2##name##2_rn(float, float);                      \
  Pair __float22##name##2_rn(float2), __low2##name##2(Pair), __high2##name##2(Pair);          \
  Pair __lows2##name##2(Pair, Pair), __highs2##name##2(Pair, Pair), __lowhigh2highlow(Pair);

__CUDALINT_SMALL_FLOAT(__half, __half2, half)
__CUDALINT_SMALL_FLOAT(__nv_bfloat16, __nv_bfloat162, bfloat16)
using half = __half;
using half2 = __half2;
using nv_half = __half;
using nv_half2 = __half2;
using __nv_half = __half;
using __nv_half2 = __half2;
using __nv_half_raw = __half_raw;
using __nv_half2_raw = __half2_raw;
using nv_bfloat16 = __nv_bfloat16;
using nv_bfloat162 = __nv_bfloat162;

#define __CUDALINT_TINY_FLOAT(T, Storage)        \
  struct T {                                     \
    Storage __x;                                 \
    T() = default;                               \
    template <class... From> explicit T(From...); \
    template <class To> explicit operator To() const; \
  };
__CUDALINT_TINY_FLOAT(__nv_fp8_e4m3, unsigned char)
__CUDALINT_TINY_FLOAT(__nv_fp8_e5m2, unsigned char)
__CUDALINT_TINY_FLOAT(__nv_fp8x2_e4m3, unsigned short)
__CUDALINT_TINY_FLOAT(__nv_fp8x2_e5m2, unsigned short)
__CUDALINT_TINY_FLOAT(__nv_fp8x4_e4m3, unsigned)
__CUDALINT_TINY_FLOAT(__nv_fp8x4_e5m2, unsigned)

enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };
using __nv_fp8_storage_t = unsigned char;
unsigned char __nv_cvt_float_to_fp8(float, __nv_saturation_t, __nv_fp8_interpretation_t);
__half_raw __nv_cvt_fp8_to_halfraw(unsigned char, __nv_fp8_interpretation_t);
__nv_bfloat16_raw __nv_cvt_e8m0_to_bf16raw(unsigned char);

#pragma clang force_cuda_host_device end
