// The cores in an SM, as the CUDA samples count them.
//
// Stands in for: helper_cuda.h
// Mentioned as: _ConvertSMVer2Cores
#pragma once
#pragma clang system_header
#pragma clang force_cuda_host_device begin

template <class = void> int _ConvertSMVer2Cores(int major, int minor) {
  if (major == 3) return 192;
  if (major == 7 || ((major == 6 || major == 8) && minor == 0)) return 64;
  return major >= 5 && major <= 12 ? 128 : __cudalint::opaque<int>();
}

#pragma clang force_cuda_host_device end
