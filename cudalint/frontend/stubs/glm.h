// GLM's vectors, matrices and quaternions: their sizes and fields, but not their arithmetic.
//
// Mentioned as: glm
// Replaces: glm/
#pragma once
#pragma clang system_header
#include "std.h"
#pragma clang force_cuda_host_device begin

#define GLM_FUNC_QUALIFIER __host__ __device__ inline

namespace glm {

using length_t = int;
enum qualifier { defaultp };

template <int Length, class T> struct __components;
template <class T> struct __components<2, T> { union { T x, r; }; union { T y, g; }; };
template <class T> struct __components<3, T> : __components<2, T> { union { T z, b; }; };
template <class T> struct __components<4, T> : __components<3, T> { union { T w, a; }; };

#define __CUDALINT_GLM_VALUE(name)                                   \
  name() = default;                                                  \
  template <class... Parts> name(const Parts &...);                  \
  name operator-() const;                                            \
  template <class By> name &operator+=(const By &);                  \
  template <class By> name &operator-=(const By &);                  \
  template <class By> name &operator*=(const By &);                  \
  template <class By> name &operator/=(const By &);                  \
  name operator+(const name &) const, operator-(const name &) const; \
  name operator*(T) const, operator/(T) const;                       \
  friend name operator*(T scale, const name &value) { return value * scale; }

template <int Length, class T, qualifier = defaultp> struct vec : __components<Length, T> {
  __CUDALINT_GLM_VALUE(vec)
  vec operator*(const vec &) const, operator/(const vec &) const;
  T &operator[](int index) { return (&this->x)[index]; }
  const T &operator[](int index) const { return (&this->x)[index]; }
};

template <int Columns, int Rows, class T, qualifier = defaultp> struct mat {
  vec<Rows, T> __columns[Columns];
  __CUDALINT_GLM_VALUE(mat)
  vec<Rows, T> operator*(const vec<Columns, T> &) const;
  template <int Other> mat<Other, Rows, T> operator*(const mat<Other, Columns, T> &) const;
  vec<Rows, T> &operator[](int index) { return __columns[index]; }
  const vec<Rows, T> &operator[](int index) const { return __columns[index]; }
};

template <class T, qualifier = defaultp> struct qua : __components<4, T> {
  __CUDALINT_GLM_VALUE(qua)
  qua operator*(const qua &) const;
  vec<3, T> operator*(const vec<3, T> &) const;
};
using quat = qua<float>;
using fquat = quat;

#define __CUDALINT_GLM_TYPES(n)                                                           \
  using vec##n = vec<n, float>;                                                           \
  using fvec##n = vec##n;                                                                 \
  using dvec##n = vec<n, double>;                                                         \
  using ivec##n = vec<n, int>;                                                            \
  using uvec##n = vec<n, unsigned>;                                                       \
  using mat##n = mat<n, n, float>;                                                        \
  using fmat##n = mat##n;                                                                 \
  using mat##n##x2 = mat<n, 2, float>;                                                    \
  using mat##n##x3 = mat<n, 3, float>;                                                    \
  using mat##n##x4 = mat<n, 4, float>;                                                    \
  template <class T> vec<n, T> make_vec##n(const T *v) { return *(const vec<n, T> *)v; }  \
  template <class T> mat<n, n, T> make_mat##n(const T *v) { return *(const mat<n, n, T> *)v; }
__CUDALINT_GLM_TYPES(2)
__CUDALINT_GLM_TYPES(3)
__CUDALINT_GLM_TYPES(4)

#define __CUDALINT_GLM_FUNCTION(name) template <class T, class... Rest> T name(T, const Rest &...);
__CUDALINT_GLM_FUNCTION(normalize)
__CUDALINT_GLM_FUNCTION(cross)
__CUDALINT_GLM_FUNCTION(inverse)
__CUDALINT_GLM_FUNCTION(slerp)
__CUDALINT_GLM_FUNCTION(mix)
__CUDALINT_GLM_FUNCTION(clamp)
__CUDALINT_GLM_FUNCTION(min)
__CUDALINT_GLM_FUNCTION(max)
__CUDALINT_GLM_FUNCTION(abs)
__CUDALINT_GLM_FUNCTION(sqrt)
__CUDALINT_GLM_FUNCTION(atan)
template <int Length, class T> T dot(const vec<Length, T> &, const vec<Length, T> &);
template <int Length, class T> T length(const vec<Length, T> &);
template <int Length, class T> T distance(const vec<Length, T> &, const vec<Length, T> &);
template <int Size, class T> T determinant(const mat<Size, Size, T> &);
template <int Columns, int Rows, class T>
mat<Rows, Columns, T> transpose(const mat<Columns, Rows, T> &);
template <int Rows, int Columns, class T>
mat<Columns, Rows, T> outerProduct(const vec<Rows, T> &, const vec<Columns, T> &);
template <class T> vec<3, T> rotate(const qua<T> &, const vec<3, T> &);
template <class T> mat<3, 3, T> mat3_cast(const qua<T> &);
template <class T> qua<T> quat_cast(const mat<3, 3, T> &);

}  // namespace glm

#pragma clang force_cuda_host_device end
