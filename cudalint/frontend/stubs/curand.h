// cuRAND's generator states, with their real sizes, and its functions for kernels.
//
// Mentioned as: curand_kernel curandState curandState_t curandStatePhilox4_32_10_t
//   curandGenerator_t curandStateMtgp32 curandStateMRG32k3a curandStateMRG32k3a_t
// Replaces: curand.h curand_kernel.h
#pragma once
#pragma clang system_header
#pragma clang force_cuda_host_device begin

struct __align__(8) curandStateXORWOW { unsigned __state[12]; };
struct __align__(16) curandStatePhilox4_32_10 { unsigned __state[16]; };
struct __align__(8) curandStateMRG32k3a { unsigned __state[12]; };
struct __align__(8) curandStateMtgp32 { unsigned __state[1028]; };
using curandStateMRG32k3a_t = curandStateMRG32k3a;
using curandStateMtgp32_t = curandStateMtgp32;
using curandState = curandStateXORWOW;
using curandState_t = curandStateXORWOW;
using curandStateXORWOW_t = curandStateXORWOW;
using curandStatePhilox4_32_10_t = curandStatePhilox4_32_10;
using curandGenerator_t = struct curandGenerator_st *;
enum curandStatus_t { CURAND_STATUS_SUCCESS };
enum curandRngType_t { CURAND_RNG_PSEUDO_DEFAULT = 100 };

template <class State>
void curand_init(unsigned long long seed, unsigned long long sequence, unsigned long long offset,
                 State *state) {
  *state = __cudalint::opaque<State>();
}

// A draw reads and writes its own state, and no other. A Mersenne Twister serves a whole block,
// with barriers of its own, and is not modelled.
namespace __cudalint {
template <class Result, class State> Result drawn_from(State);
}
#define __CUDALINT_DRAWS(Result, name)                     \
  template <class State> Result name(State *state) {       \
    Result value = __cudalint::drawn_from<Result>(*state); \
    ++state->__state[0];                                   \
    return value;                                          \
  }
#define __CUDALINT_DRAWS_ONE(Result, name) \
  __CUDALINT_DRAWS(Result, name)           \
  Result name(curandStateMtgp32 *shared_by_the_block);
__CUDALINT_DRAWS_ONE(unsigned, curand)
__CUDALINT_DRAWS(uint4, curand4)
__CUDALINT_DRAWS_ONE(float, curand_uniform)
__CUDALINT_DRAWS(float4, curand_uniform4)
__CUDALINT_DRAWS_ONE(double, curand_uniform_double)
__CUDALINT_DRAWS_ONE(float, curand_normal)
__CUDALINT_DRAWS(float2, curand_normal2)
__CUDALINT_DRAWS(float4, curand_normal4)
__CUDALINT_DRAWS_ONE(double, curand_normal_double)

#pragma clang force_cuda_host_device end
