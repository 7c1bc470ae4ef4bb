// The lesser of two values.
//
// Stands in for: sys/param.h helper_functions.h helper_image.h
// Mentioned as: MIN
#pragma once
#pragma clang system_header

#ifndef MIN
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#endif
