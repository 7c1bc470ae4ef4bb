// CUB's collective that compares each item with the one before or after it.
//
// Mentioned as: cub/BlockDiscontinuity
#pragma once
#pragma clang system_header
#include "cub.h"
#pragma clang force_cuda_host_device begin

namespace cub {

// The storage has a slot for the first item of each thread, and then one for the last.
template <class T, int X, int Y = 1, int Z = 1, auto...>
struct BlockDiscontinuity : __block<sizeof(T), 2 * X * Y * Z, X, Y, Z> {
  __CUDALINT_MADE_FROM(BlockDiscontinuity, __block<sizeof(T), 2 * X * Y * Z, X, Y, Z>)
  void __compare(bool looks_back, bool looks_ahead) {
    constexpr int threads = X * Y * Z;
    int rank = this->__rank();
    this->__enter("BlockDiscontinuity", looks_ahead ? threads : 0);
    if (looks_ahead) this->__touch(rank, true);
    if (looks_back) this->__touch(threads + rank, true);
    __syncthreads();
    if (looks_ahead && rank + 1 < threads) this->__touch(rank + 1, false);
    if (looks_back && rank > 0) this->__touch(threads + rank - 1, false);
  }
  __CUDALINT_COOPERATES(FlagHeads, __compare(true, false))
  __CUDALINT_COOPERATES(FlagTails, __compare(false, true))
  __CUDALINT_COOPERATES(FlagHeadsAndTails, __compare(true, true))
};

}  // namespace cub

#pragma clang force_cuda_host_device end
