// CUB's collective that counts items into bins.
//
// Mentioned as: cub/BlockHistogram
#pragma once
#pragma clang system_header
#include "atomics.h"
#include "cub.h"
#pragma clang force_cuda_host_device begin

namespace cub {

enum BlockHistogramAlgorithm { BLOCK_HISTO_SORT, BLOCK_HISTO_ATOMIC };

// With atomics, the storage is not used.
template <class T, int X, int Items, int Bins, BlockHistogramAlgorithm How = BLOCK_HISTO_SORT,
          int Y = 1, int Z = 1, auto...>
struct BlockHistogram : __block<How == BLOCK_HISTO_SORT ? sizeof(T) : 0, X * Y * Z, X, Y, Z> {
  __CUDALINT_MADE_FROM(BlockHistogram,
                       __block<How == BLOCK_HISTO_SORT ? sizeof(T) : 0, X * Y * Z, X, Y, Z>)
  template <class Counter> void InitHistogram(Counter *bins) {
    for (int bin = this->__rank(); bin < Bins; bin += X * Y * Z) bins[bin] = 0;
  }
  // No barrier follows the counting.
  template <class Counter> void Composite(T (&items)[Items], Counter *bins) {
    if constexpr (How == BLOCK_HISTO_ATOMIC) {
      for (int item = 0; item < Items; ++item) atomicAdd(bins + unsigned(items[item]), 1);
    } else {
      this->__swap("BlockHistogram");
      __overwrite(items);
      __syncthreads();
      for (int bin = this->__rank(); bin < Bins; bin += X * Y * Z)
        bins[bin] += __cudalint::opaque<Counter>();
    }
  }
  template <class Counter> void Histogram(T (&items)[Items], Counter *bins) {
    InitHistogram(bins);
    __syncthreads();
    Composite(items, bins);
  }
};

}  // namespace cub

#pragma clang force_cuda_host_device end
