// CUDA's complex numbers, which cuFFT shares.
//
// Mentioned as: cuComplex cuFloatComplex cuDoubleComplex cufftComplex cufftDoubleComplex
// Replaces: cuComplex.h cufft.h
#pragma once
#pragma clang system_header
#pragma clang force_cuda_host_device begin

#define __CUDALINT_COMPLEX(name, T, f)                                              \
  using name = T##2;                                                                \
  inline name make_##name(T real, T imaginary) { return {real, imaginary}; }        \
  T cuCreal##f(name), cuCimag##f(name), cuCabs##f(name);                            \
  name cuCadd##f(name, name), cuCsub##f(name, name), cuCmul##f(name, name);         \
  name cuCdiv##f(name, name), cuConj##f(name), cuCfma##f(name, name, name);
__CUDALINT_COMPLEX(cuFloatComplex, float, f)
__CUDALINT_COMPLEX(cuDoubleComplex, double, )
cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex);
cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex);

using cuComplex = cuFloatComplex;
using cufftComplex = cuFloatComplex;
using cufftDoubleComplex = cuDoubleComplex;
using cufftReal = float;
using cufftDoubleReal = double;
using cufftHandle = int;
#define make_cuComplex make_cuFloatComplex

#pragma clang force_cuda_host_device end
