// The functions of numbers that few kernels call.
//
// Mentioned as: fdim* rcbrt* rhypot* erfcx* erfcinv* normcdfinv* logb logbf ilogb* scalbn
//   norm3d norm4d* rnorm3d* rnorm4d* cyl_bessel_* sincospi nan nanf llmin llmax ullmin ullmax
//   scalbln* remquo*
#pragma once
#pragma clang system_header
#pragma clang force_cuda_host_device begin

__CUDALINT_MATH1(rcbrt)
__CUDALINT_MATH1(erfcx)
__CUDALINT_MATH1(erfcinv)
__CUDALINT_MATH1(normcdfinv)
__CUDALINT_MATH1(logb)
__CUDALINT_MATH1(cyl_bessel_i0)
__CUDALINT_MATH1(cyl_bessel_i1)
__CUDALINT_MATH2(fdim)
__CUDALINT_MATH2(rhypot)

int ilogb(double), ilogbf(float);
double scalbn(double, int), nan(const char *);
float nanf(const char *);
double norm3d(double, double, double), rnorm3d(double, double, double);
float rnorm3df(float, float, float);
double norm4d(double, double, double, double), rnorm4d(double, double, double, double);
float norm4df(float, float, float, float), rnorm4df(float, float, float, float);
void sincospi(double, double *, double *), sincospi(float, float *, float *);
double scalbln(double, long), remquo(double, double, int *);
float scalblnf(float, long), remquof(float, float, int *);
long long llmin(long long, long long), llmax(long long, long long);
unsigned long long ullmin(unsigned long long, unsigned long long);
unsigned long long ullmax(unsigned long long, unsigned long long);

#pragma clang force_cuda_host_device end
