// CUDA's fast, rounding and bit-level functions of numbers.
//
// Mentioned as: __exp* __log* __sinf __cosf __tanf __powf __saturatef __fdiv* __frcp* __fsqrt*
//   __frsqrt* __fadd* __fsub* __fmul* __fma* __dadd* __dmul* __float* __double* __int* __uint*
//   __ll2* __longlong* __hilo* __clz* __ffs* __popc* __mul* __umul* __brev* __byte_perm __sad
//   __usad __fns __funnelshift* __vadd* __vsub* __vcmp* __dp4a
#pragma once
#pragma clang system_header
#pragma clang force_cuda_host_device begin

float __expf(float), __exp10f(float), __logf(float), __log2f(float), __log10f(float);
float __sinf(float), __cosf(float), __tanf(float), __powf(float, float), __saturatef(float);
float __fdividef(float, float), __frcp_rn(float), __fsqrt_rn(float), __frsqrt_rn(float);
float __fadd_rn(float, float), __fsub_rn(float, float), __fmul_rn(float, float);
float __fdiv_rn(float, float), __fmaf_rn(float, float, float);
double __dadd_rn(double, double), __dmul_rn(double, double), __fma_rn(double, double, double);
int __float2int_rn(float), __float2int_rz(float), __float2int_rd(float), __float2int_ru(float);
unsigned __float2uint_rn(float), __float2uint_rz(float), __float2uint_rd(float);
int __double2int_rn(double), __double2int_rz(double), __double2hiint(double),
    __double2loint(double);
float __int2float_rn(int), __uint2float_rn(unsigned), __ll2float_rn(long long);
float __double2float_rn(double), __int_as_float(int), __uint_as_float(unsigned);
int __float_as_int(float);
unsigned __float_as_uint(float);
long long __double_as_longlong(double);
double __longlong_as_double(long long), __hiloint2double(int, int);

int __clz(int), __clzll(long long), __ffs(int), __ffsll(long long);
int __popc(unsigned), __popcll(unsigned long long), __mul24(int, int), __mulhi(int, int);
unsigned __brev(unsigned), __umul24(unsigned, unsigned), __umulhi(unsigned, unsigned);
unsigned long long __brevll(unsigned long long), __umul64hi(unsigned long long, unsigned long long);
unsigned __byte_perm(unsigned, unsigned, unsigned), __sad(int, int, unsigned);
unsigned __usad(unsigned, unsigned, unsigned), __fns(unsigned, unsigned, int);
unsigned __funnelshift_l(unsigned, unsigned, unsigned),
    __funnelshift_r(unsigned, unsigned, unsigned);
unsigned __vadd4(unsigned, unsigned), __vsub4(unsigned, unsigned), __vsubss4(unsigned, unsigned);
unsigned __vcmpeq4(unsigned, unsigned), __vcmpne4(unsigned, unsigned);
template <class Packed, class Sum> Sum __dp4a(Packed, __cudalint::same<Packed>, Sum);

#pragma clang force_cuda_host_device end
