// Shuffles, votes and reductions within a warp.
//
// Mentioned as: __shfl* __all* __any* __ballot* __match_* __reduce_*
#pragma once
#pragma clang system_header
#pragma clang force_cuda_host_device begin

#define __CUDALINT_SHUFFLE(name, from)                                                   \
  template <class T> T name(T value, int lane, int width = 32) {                         \
    return __cudalint::collective_warp<T>(__cudalint::from, 0, 0, value, lane, width);   \
  }                                                                                      \
  template <class T> T name##_sync(unsigned mask, T value, int lane, int width = 32) {   \
    return __cudalint::collective_warp<T>(__cudalint::from, mask, 32, value, lane, width); \
  }
__CUDALINT_SHUFFLE(__shfl, pick)
__CUDALINT_SHUFFLE(__shfl_up, up)
__CUDALINT_SHUFFLE(__shfl_down, down)
__CUDALINT_SHUFFLE(__shfl_xor, across)

#define __CUDALINT_POLL(Result, mask, span, value) \
  __cudalint::collective_warp<Result>(__cudalint::vote, mask, span, value, 0, 32)
#define __CUDALINT_OLD_VOTE(Result, name) \
  template <class T> Result name(T vote) { return __CUDALINT_POLL(Result, 0, 0, vote); }
__CUDALINT_OLD_VOTE(int, __all)
__CUDALINT_OLD_VOTE(int, __any)
__CUDALINT_OLD_VOTE(unsigned, __ballot)

#define __CUDALINT_VOTE(Result, name)                                             \
  template <class T, class... Rest> Result name(unsigned mask, T vote, Rest...) { \
    return __CUDALINT_POLL(Result, mask, 32, vote);                               \
  }
__CUDALINT_VOTE(int, __all_sync)
__CUDALINT_VOTE(int, __any_sync)
__CUDALINT_VOTE(unsigned, __ballot_sync)
__CUDALINT_VOTE(unsigned, __match_any_sync)
__CUDALINT_VOTE(unsigned, __match_all_sync)
__CUDALINT_VOTE(unsigned, __reduce_and_sync)
__CUDALINT_VOTE(unsigned, __reduce_or_sync)
__CUDALINT_VOTE(unsigned, __reduce_xor_sync)

#define __CUDALINT_REDUCTION(name)                         \
  template <class T> auto name(unsigned mask, T value) {   \
    return __CUDALINT_POLL(decltype(+value), mask, 32, 0); \
  }
__CUDALINT_REDUCTION(__reduce_add_sync)
__CUDALINT_REDUCTION(__reduce_min_sync)
__CUDALINT_REDUCTION(__reduce_max_sync)

namespace __cudalint {
// A library's reduction over `span` lanes. The hardware reduces integers, and leaves out the lanes
// that are not there. Floats go through shuffles, which don't.
template <class T> T reduced(lanes from, int span, T value) {
  return collective_warp<T>(__is_floating_point(T) ? from : vote, ~0u, span, value, 0, span);
}
}  // namespace __cudalint

#pragma clang force_cuda_host_device end
