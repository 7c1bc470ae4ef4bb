// cuRAND's rarer distributions, its jumps ahead, and its Sobol generators.
//
// Mentioned as: curand_poisson* curand_log_normal* curand_normal2_double curand_normal4_double
//   curand_uniform2_double curand_uniform4_double skipahead skipahead_sequence
//   skipahead_subsequence curandStateSobol* curandStateScrambledSobol* curandDirectionVectors*
#pragma once
#pragma clang system_header
#include "curand.h"
#pragma clang force_cuda_host_device begin

using curandDirectionVectors32_t = unsigned[32];
using curandDirectionVectors64_t = unsigned long long[64];

// A state has three words of its own, and a copy of the direction vectors.
struct curandStateSobol32 { unsigned __state[35]; };
struct curandStateScrambledSobol32 { unsigned __state[35]; };
struct curandStateSobol64 { unsigned long long __state[67]; };
struct curandStateScrambledSobol64 { unsigned long long __state[67]; };
using curandStateSobol32_t = curandStateSobol32;
using curandStateScrambledSobol32_t = curandStateScrambledSobol32;
using curandStateSobol64_t = curandStateSobol64;
using curandStateScrambledSobol64_t = curandStateScrambledSobol64;

namespace __cudalint {
template <class Result, class State> Result draw(State *state) {
  Result value = drawn_from<Result>(*state);
  ++state->__state[0];
  return value;
}
template <class Word, class State> void start_sobol(const Word *directions, State *state) {
  for (int bit = 0; bit < 8 * sizeof(Word); ++bit) Word loaded = directions[bit];
  *state = opaque<State>();
}
}  // namespace __cudalint

#define __CUDALINT_SOBOL(Word, bits)                                                  \
  inline void curand_init(Word *directions, Word offset, curandStateSobol##bits *state) { \
    __cudalint::start_sobol(directions, state);                                       \
  }                                                                                   \
  inline void curand_init(Word *directions, Word scramble, Word offset,               \
                          curandStateScrambledSobol##bits *state) {                   \
    __cudalint::start_sobol(directions, state);                                       \
  }                                                                                   \
  inline Word curand(curandStateSobol##bits *state) { return __cudalint::draw<Word>(state); } \
  inline Word curand(curandStateScrambledSobol##bits *state) {                        \
    return __cudalint::draw<Word>(state);                                             \
  }
__CUDALINT_SOBOL(unsigned, 32)
__CUDALINT_SOBOL(unsigned long long, 64)

__CUDALINT_DRAWS(double2, curand_uniform2_double)
__CUDALINT_DRAWS(double4, curand_uniform4_double)
__CUDALINT_DRAWS(double2, curand_normal2_double)
__CUDALINT_DRAWS(double4, curand_normal4_double)

#define __CUDALINT_DRAWS_WITH(Result, name, ...)                  \
  template <class State> Result name(State *state, __VA_ARGS__) { \
    return __cudalint::draw<Result>(state);                       \
  }
#define __CUDALINT_DRAWS_ONE_WITH(Result, name, ...) \
  __CUDALINT_DRAWS_WITH(Result, name, __VA_ARGS__)   \
  Result name(curandStateMtgp32 *shared_by_the_block, __VA_ARGS__);
__CUDALINT_DRAWS_ONE_WITH(unsigned, curand_poisson, double mean)
__CUDALINT_DRAWS_WITH(uint4, curand_poisson4, double mean)
__CUDALINT_DRAWS_ONE_WITH(float, curand_log_normal, float mean, float deviation)
__CUDALINT_DRAWS_WITH(float2, curand_log_normal2, float mean, float deviation)
__CUDALINT_DRAWS_WITH(float4, curand_log_normal4, float mean, float deviation)
__CUDALINT_DRAWS_ONE_WITH(double, curand_log_normal_double, double mean, double deviation)
__CUDALINT_DRAWS_WITH(double2, curand_log_normal2_double, double mean, double deviation)
__CUDALINT_DRAWS_WITH(double4, curand_log_normal4_double, double mean, double deviation)

#define __CUDALINT_SKIPS(name)                                               \
  template <class State> void name(unsigned long long count, State *state) { \
    __cudalint::draw<unsigned>(state);                                       \
  }
__CUDALINT_SKIPS(skipahead)
__CUDALINT_SKIPS(skipahead_sequence)
__CUDALINT_SKIPS(skipahead_subsequence)

#pragma clang force_cuda_host_device end
