// CUB's shuffles, and its names for a thread's place.
//
// Mentioned as: cub/ShuffleIndex cub/ShuffleUp cub/ShuffleDown cub/WarpMask cub/RowMajorTid
//   cub/LaneId cub/CTA_SYNC cub/WARP_SYNC
#pragma once
#pragma clang system_header
#include "warp.h"
#pragma clang force_cuda_host_device begin

namespace cub {

inline int RowMajorTid(int x, int y, int z) {
  return threadIdx.x + (y == 1 ? 0 : threadIdx.y * x) + (z == 1 ? 0 : threadIdx.z * x * y);
}
inline unsigned LaneId() {
  return (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % warpSize;
}
inline void CTA_SYNC() { __syncthreads(); }
inline void WARP_SYNC(unsigned mask) { __syncwarp(mask); }

template <int Lanes> constexpr bool __divides_a_warp = warpSize % Lanes == 0;

// Only groups that divide a warp lie side by side in it.
template <int Lanes, auto...> unsigned WarpMask(unsigned group) {
  constexpr unsigned first = ~0u >> (warpSize - Lanes);
  if constexpr (Lanes < warpSize && __divides_a_warp<Lanes>) return first << group * Lanes;
  else return first;
}

// A shuffle that no `width` describes is followed only as a meeting of the lanes in its mask.
template <int Lanes, class T> T ShuffleIndex(T value, int lane, unsigned mask) {
  if constexpr (__divides_a_warp<Lanes>) return __shfl_sync(mask, value, lane, Lanes);
  else return __CUDALINT_POLL(T, mask, 32, value);
}
template <int Lanes, class T> T ShuffleUp(T value, int offset, int first, unsigned mask) {
  if (__divides_a_warp<Lanes> && __cudalint::is_constant(first) && first == 0)
    return __shfl_up_sync(mask, value, offset, Lanes);
  return __CUDALINT_POLL(T, mask, 32, value);
}
template <int Lanes, class T> T ShuffleDown(T value, int offset, int last, unsigned mask) {
  if (__divides_a_warp<Lanes> && __cudalint::is_constant(last) && last == Lanes - 1)
    return __shfl_down_sync(mask, value, offset, Lanes);
  return __CUDALINT_POLL(T, mask, 32, value);
}

}  // namespace cub

#pragma clang force_cuda_host_device end
