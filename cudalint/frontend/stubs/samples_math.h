// The CUDA samples' arithmetic on vectors of floats, ints and unsigned ints.
//
// Stands in for: helper_math.h
#pragma once
#pragma clang system_header
#include "vector_makers.h"
#pragma clang force_cuda_host_device begin

// Templates lose to a project's own functions of these names.
#define __CUDALINT_WEAK template <class = void>

// `F(axis, ...)` for each axis of a vector.
#define __CUDALINT_AXES2(F, ...) F(x, __VA_ARGS__), F(y, __VA_ARGS__)
#define __CUDALINT_AXES3(F, ...) __CUDALINT_AXES2(F, __VA_ARGS__), F(z, __VA_ARGS__)
#define __CUDALINT_AXES4(F, ...) __CUDALINT_AXES3(F, __VA_ARGS__), F(w, __VA_ARGS__)
#define __CUDALINT_EACH(N, ...) { return {__CUDALINT_AXES##N(__VA_ARGS__)}; }

// What an axis of the result is.
#define __CUDALINT_SAME(axis, value) value
#define __CUDALINT_OF_ONE(axis, f) f(a.axis)
#define __CUDALINT_OF_TWO(axis, f) f(a.axis, b.axis)
#define __CUDALINT_OF_THREE(axis, f) f(a.axis, b.axis, c.axis)
#define __CUDALINT_BETWEEN(axis, op) a.axis op b.axis
#define __CUDALINT_WITH_NUMBER(axis, op) a.axis op b
#define __CUDALINT_NUMBER_WITH(axis, op) a op b.axis

#define __CUDALINT_VECTOR_OPERATOR(T, N, op)                                                      \
  __CUDALINT_WEAK T##N operator op(T##N a, T##N b) __CUDALINT_EACH(N, __CUDALINT_BETWEEN, op)     \
  __CUDALINT_WEAK T##N operator op(T##N a, T b) __CUDALINT_EACH(N, __CUDALINT_WITH_NUMBER, op)    \
  __CUDALINT_WEAK T##N operator op(T a, T##N b) __CUDALINT_EACH(N, __CUDALINT_NUMBER_WITH, op)    \
  __CUDALINT_WEAK void operator op##=(T##N &a, T##N b) { a = a op b; }                            \
  __CUDALINT_WEAK void operator op##=(T##N &a, T b) { a = a op b; }
#define __CUDALINT_UNARY(T, N, name, f) \
  __CUDALINT_WEAK T##N name(T##N a) __CUDALINT_EACH(N, __CUDALINT_OF_ONE, f)
#define __CUDALINT_BINARY(T, N, name) \
  __CUDALINT_WEAK T##N name(T##N a, T##N b) __CUDALINT_EACH(N, __CUDALINT_OF_TWO, name)
#define __CUDALINT_TERNARY(T, N, name) \
  __CUDALINT_WEAK T##N name(T##N a, T##N b, T##N c) __CUDALINT_EACH(N, __CUDALINT_OF_THREE, name)
// From another vector with at least as many axes.
#define __CUDALINT_CONVERTS(T, N, From) \
  __CUDALINT_WEAK T##N make_##T##N(From a) __CUDALINT_EACH(N, __CUDALINT_OF_ONE, T)

__CUDALINT_WEAK float clamp(float v, float low, float high) { return fmaxf(fminf(v, high), low); }
__CUDALINT_WEAK int clamp(int v, int low, int high) { return max(min(v, high), low); }
__CUDALINT_WEAK uint clamp(uint v, uint low, uint high) { return max(min(v, high), low); }
__CUDALINT_WEAK float lerp(float from, float to, float part) { return from + (to - from) * part; }
__CUDALINT_WEAK float fracf(float v) { return v - floorf(v); }
__CUDALINT_WEAK float smoothstep(float from, float to, float v) {
  float part = clamp((v - from) / (to - from), 0.f, 1.f);
  return part * part * (3 - 2 * part);
}

#define __CUDALINT_ANY_VECTOR(T, N)                                                    \
  __CUDALINT_WEAK T##N make_##T##N(T all) __CUDALINT_EACH(N, __CUDALINT_SAME, all)     \
  __CUDALINT_VECTOR_OPERATOR(T, N, +)                                                  \
  __CUDALINT_VECTOR_OPERATOR(T, N, -)                                                  \
  __CUDALINT_VECTOR_OPERATOR(T, N, *)                                                  \
  __CUDALINT_TERNARY(T, N, clamp)                                                      \
  __CUDALINT_WEAK T##N clamp(T##N v, T low, T high) {                                  \
    return clamp(v, make_##T##N(low), make_##T##N(high));                              \
  }
// A vector is made longer with one more number, or else with a zero.
#define __CUDALINT_FAMILY(T)                                                                  \
  __CUDALINT_ANY_VECTOR(T, 2)                                                                 \
  __CUDALINT_ANY_VECTOR(T, 3)                                                                 \
  __CUDALINT_ANY_VECTOR(T, 4)                                                                 \
  __CUDALINT_CONVERTS(T, 2, T##3)                                                             \
  __CUDALINT_WEAK T##3 make_##T##3(T##2 a, T z = 0) { return {a.x, a.y, z}; }                 \
  __CUDALINT_WEAK T##4 make_##T##4(T##3 a, T w = 0) { return {a.x, a.y, a.z, w}; }            \
  __CUDALINT_WEAK T dot(T##2 a, T##2 b) { return a.x * b.x + a.y * b.y; }                     \
  __CUDALINT_WEAK T dot(T##3 a, T##3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }         \
  __CUDALINT_WEAK T dot(T##4 a, T##4 b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }
__CUDALINT_FAMILY(float)
__CUDALINT_FAMILY(int)
__CUDALINT_FAMILY(uint)
__CUDALINT_CONVERTS(float, 3, float4)
__CUDALINT_CONVERTS(uint, 3, uint4)

#define __CUDALINT_INTEGER_VECTORS(N)     \
  __CUDALINT_CONVERTS(int, N, uint##N)    \
  __CUDALINT_CONVERTS(int, N, float##N)   \
  __CUDALINT_CONVERTS(uint, N, int##N)    \
  __CUDALINT_UNARY(int, N, operator-, -)  \
  __CUDALINT_UNARY(int, N, abs, abs)      \
  __CUDALINT_BINARY(int, N, min)          \
  __CUDALINT_BINARY(int, N, max)          \
  __CUDALINT_BINARY(uint, N, min)         \
  __CUDALINT_BINARY(uint, N, max)
__CUDALINT_INTEGER_VECTORS(2)
__CUDALINT_INTEGER_VECTORS(3)
__CUDALINT_INTEGER_VECTORS(4)

#define __CUDALINT_FLOAT_VECTORS(N)                                                \
  __CUDALINT_CONVERTS(float, N, int##N)                                            \
  __CUDALINT_CONVERTS(float, N, uint##N)                                           \
  __CUDALINT_VECTOR_OPERATOR(float, N, /)                                          \
  __CUDALINT_UNARY(float, N, operator-, -)                                         \
  __CUDALINT_UNARY(float, N, fabs, fabsf)                                          \
  __CUDALINT_UNARY(float, N, floorf, floorf)                                       \
  __CUDALINT_UNARY(float, N, fracf, fracf)                                         \
  __CUDALINT_BINARY(float, N, fminf)                                               \
  __CUDALINT_BINARY(float, N, fmaxf)                                               \
  __CUDALINT_BINARY(float, N, fmodf)                                               \
  __CUDALINT_TERNARY(float, N, smoothstep)                                         \
  __CUDALINT_WEAK float length(float##N v) { return sqrtf(dot(v, v)); }            \
  __CUDALINT_WEAK float##N normalize(float##N v) { return v * rsqrtf(dot(v, v)); } \
  __CUDALINT_WEAK float##N lerp(float##N from, float##N to, float part) {          \
    return from + (to - from) * part;                                              \
  }
__CUDALINT_FLOAT_VECTORS(2)
__CUDALINT_FLOAT_VECTORS(3)
__CUDALINT_FLOAT_VECTORS(4)

__CUDALINT_WEAK float3 cross(float3 a, float3 b) {
  return float3{a.y, a.z, a.x} * float3{b.z, b.x, b.y} -
         float3{a.z, a.x, a.y} * float3{b.y, b.z, b.x};
}
__CUDALINT_WEAK float3 reflect(float3 ray, float3 normal) {
  return ray - normal * (2 * dot(ray, normal));
}

#pragma clang force_cuda_host_device end
