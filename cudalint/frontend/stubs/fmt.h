// The fmt library. It and the others below take seconds to parse, and decide no launch.
//
// Mentioned as: fmt::
// Replaces: fmt/ spdlog/ nlohmann/ boost/ Eigen/ gtest/ gmock/ opencv2/
#pragma once
#pragma clang system_header
#include "std_string.h"
#pragma clang force_cuda_host_device begin

namespace fmt {
template <class... Arguments> std::string format(const Arguments &...);
template <class... Arguments> void print(const Arguments &...);
}  // namespace fmt

#pragma clang force_cuda_host_device end
