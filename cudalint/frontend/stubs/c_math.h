// Functions of numbers, from C and from CUDA. The evaluator computes those that it knows by name.
//
// Replaces: math_constants.h math_functions.h
#pragma once
#pragma clang system_header

#define FLT_MIN __FLT_MIN__
#define FLT_MAX __FLT_MAX__
#define FLT_EPSILON __FLT_EPSILON__
#define DBL_MIN __DBL_MIN__
#define DBL_MAX __DBL_MAX__
#define DBL_EPSILON __DBL_EPSILON__
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define HUGE_VAL __builtin_inf()
#define HUGE_VALF INFINITY
#define CUDART_INF HUGE_VAL
#define CUDART_INF_F INFINITY
#define CUDART_NAN_F NAN
#define CUDART_PI M_PI
#define CUDART_PI_F 3.141592654f
#define M_E 2.718281828459045
#define M_LOG2E 1.4426950408889634
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_PI 3.141592653589793
#define M_PI_2 1.5707963267948966
#define M_PI_4 0.7853981633974483
#define M_1_PI 0.3183098861837907
#define M_2_PI 0.6366197723675814
#define M_2_SQRTPI 1.1283791670955126
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 0.7071067811865476

// The overloads for float are templates, so that integers choose double without ambiguity.
namespace __cudalint {
template <bool, class T> struct provided {};
template <class T> struct provided<true, T> { using type = T; };
template <bool Test, class T> using only = typename provided<Test, T>::type;
template <class T> using single = only<__is_same(T, float), T>;
template <class T> struct identity { using type = T; };
template <class T> using same = typename identity<T>::type;
}  // namespace __cudalint

// The real ones are no templates, and so they win against a project's own `T sqrt(T)`.
#define __CUDALINT_WINS_A_TIE __attribute__((enable_if(true, "")))

#define __CUDALINT_MATH1(name) \
  double name(double);         \
  float name##f(float);        \
  template <class T> __cudalint::single<T> name(T) __CUDALINT_WINS_A_TIE;
#define __CUDALINT_MATH2(name) \
  double name(double, double); \
  float name##f(float, float); \
  template <class T> __cudalint::single<T> name(T, T) __CUDALINT_WINS_A_TIE;

#define __CUDALINT_FUNCTIONS_OF_ONE(F)                                                           \
  F(ceil) F(floor) F(round) F(trunc) F(rint) F(nearbyint) F(fabs) F(sqrt) F(rsqrt) F(cbrt)       \
  F(exp) F(exp2) F(exp10) F(expm1) F(log) F(log2) F(log10) F(log1p) F(sin) F(cos) F(tan) F(asin) \
  F(acos) F(atan) F(sinh) F(cosh) F(tanh) F(asinh) F(acosh) F(atanh) F(erf) F(erfc) F(lgamma)    \
  F(tgamma)
#define __CUDALINT_FUNCTIONS_OF_TWO(F) \
  F(pow) F(fmin) F(fmax) F(fmod) F(atan2) F(hypot) F(copysign) F(remainder) F(nextafter)

__CUDALINT_FUNCTIONS_OF_ONE(__CUDALINT_MATH1)
__CUDALINT_FUNCTIONS_OF_TWO(__CUDALINT_MATH2)

double fma(double, double, double), ldexp(double, int), frexp(double, int *);
float fmaf(float, float, float), ldexpf(float, int), frexpf(float, int *);
double modf(double, double *), erfinv(double), normcdf(double), sinpi(double), cospi(double);
float modff(float, float *), erfinvf(float), normcdff(float), sinpif(float), cospif(float);
float fdividef(float, float), norm3df(float, float, float), scalbnf(float, int);
long lround(double), lroundf(float), lrint(double), lrintf(float);
long long llround(double), llroundf(float), llrint(double), llrintf(float);
int __isnanf(float), __isinff(float);
bool isnan(double), isinf(double), isfinite(double), signbit(double);
void sincos(double, double *, double *), sincosf(float, float *, float *);
void sincos(float, float *, float *);
float modf(float, float *);
void sincospif(float, float *, float *), __sincosf(float, float *, float *);

int abs(int);
long abs(long), labs(long);
long long abs(long long), llabs(long long);
__int128 abs(__int128);
float abs(float);
double abs(double);

#define __CUDALINT_EXTREMES(T) T min(T, T), max(T, T);
__CUDALINT_EXTREMES(int)
__CUDALINT_EXTREMES(unsigned)
__CUDALINT_EXTREMES(long)
__CUDALINT_EXTREMES(unsigned long)
__CUDALINT_EXTREMES(long long)
__CUDALINT_EXTREMES(unsigned long long)
__CUDALINT_EXTREMES(__int128)  // what a repair declares an unknown integer type to be
__CUDALINT_EXTREMES(float)
__CUDALINT_EXTREMES(double)
__CUDALINT_EXTREMES(long double)
unsigned umin(unsigned, unsigned), umax(unsigned, unsigned);

// Mixed operands meet in their common type. The pack makes any other template a better match.
#define __CUDALINT_MIXED(name)                                                             \
  template <class A, class B, class Common = decltype(A() + B()), class... None>           \
  __cudalint::only<__is_arithmetic(Common) && !sizeof...(None), Common> name(A a, B b, None...) { \
    return name(Common(a), Common(b));                                                     \
  }
__CUDALINT_MIXED(min)
__CUDALINT_MIXED(max)
