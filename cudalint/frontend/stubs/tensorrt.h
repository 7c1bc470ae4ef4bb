// What TensorRT 10 tells a plugin about its tensors. The real headers come first.
//
// Mentioned as: NvInfer NvInferPlugin NvInferRuntime NvInferRuntimeCommon NvInferRuntimePlugin
#pragma once
#pragma clang system_header
#if !__has_include("NvInfer.h") && !__has_include("NvInferRuntime.h")
#include "half.h"
#include "std.h"

namespace nvinfer1 {

struct Dims64 {
  static constexpr int32_t MAX_DIMS = 8;
  int32_t nbDims;
  int64_t d[MAX_DIMS];
};
using Dims = Dims64;

enum class DataType { kFLOAT, kHALF, kINT8, kINT32, kBOOL, kUINT8, kFP8, kBF16, kINT64 };
enum class TensorFormat { kLINEAR, kCHW2, kHWC8, kCHW4, kCHW16, kCHW32 };

struct PluginTensorDesc {
  Dims dims;
  DataType type;
  TensorFormat format;
  float scale;
};

}  // namespace nvinfer1

// Ex) `std::min(dims.d[1], 256)`, written when the sizes had 32 bits, as they did up to TensorRT 8.
namespace std {
inline long min(long a, int b) { return min<long>(a, b); }
inline long min(int a, long b) { return min<long>(a, b); }
inline long max(long a, int b) { return max<long>(a, b); }
inline long max(int a, long b) { return max<long>(a, b); }
}  // namespace std
#endif
