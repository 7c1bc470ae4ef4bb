// What nvcc provides without any #include. Every other stub is read only if it is mentioned.
#pragma once
#pragma clang system_header

#include "language.h"
#include "primitives.h"

#pragma clang force_cuda_host_device begin
#include "c_library.h"
#include "c_math.h"
#include "device.h"
#include "runtime.h"

// A repair turns a launch that clang dropped into `$(grid, block, shared_bytes)(arguments)`.
struct __probed_launch {
  template <class... Arguments> void operator()(const Arguments &...) const;
};
__probed_launch $(dim3 grid, dim3 block, size_t shared_bytes = 0);
#pragma clang force_cuda_host_device end

// What the project's own assertions are turned into.
#define $a(condition, ...) __CUDALINT_REQUIRE(condition)
