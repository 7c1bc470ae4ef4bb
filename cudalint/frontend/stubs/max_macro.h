// The greater of two values.
//
// Stands in for: sys/param.h helper_functions.h helper_image.h helper_cuda.h
// Mentioned as: MAX
#pragma once
#pragma clang system_header

#ifndef MAX
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#endif
