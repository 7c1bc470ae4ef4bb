// The macro that every CUDA build of a TensorFlow op defines. `-D GOOGLE_CUDA=0` comes first.
//
// Mentioned as: GOOGLE_CUDA
#pragma once
#pragma clang system_header

#if !defined(GOOGLE_CUDA) && !TENSORFLOW_USE_ROCM
#define GOOGLE_CUDA 1
#endif
