// The Bessel functions. Variables often have their names, so only the telling ones call for them.
//
// Mentioned as: j0f j1f jnf ynf j0/j1/jn
#pragma once
#pragma clang system_header
#pragma clang force_cuda_host_device begin

double j0(double), j1(double), jn(int, double), y0(double), y1(double), yn(int, double);
float j0f(float), j1f(float), jnf(int, float), y0f(float), y1f(float), ynf(int, float);

#pragma clang force_cuda_host_device end
