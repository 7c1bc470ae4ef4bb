// The rarer questions about an address, and the numbers that stand for it in PTX.
//
// Mentioned as: __isConstant __isLocal __isGridConstant __isCtaShared __isClusterShared
//   __cvta_generic_to_constant __cvta_generic_to_local __cvta_generic_to_grid_constant
//   __cvta_global_* __cvta_shared_* __cvta_constant_* __cvta_local_* __cvta_grid_*
#pragma once
#pragma clang system_header
#pragma clang force_cuda_host_device begin

#define __CUDALINT_LIES_IN(space) \
  inline unsigned __is##space(const void *) { return __cudalint::opaque<unsigned>(); }
__CUDALINT_LIES_IN(Constant)
__CUDALINT_LIES_IN(Local)
__CUDALINT_LIES_IN(GridConstant)
__CUDALINT_LIES_IN(CtaShared)
__CUDALINT_LIES_IN(ClusterShared)

size_t __cvta_generic_to_constant(const void *), __cvta_generic_to_grid_constant(const void *);
// The number may be used to write there.
template <class T> size_t __cvta_generic_to_local(T *);

#define __CUDALINT_TO_GENERIC(space) \
  inline void *__cvta_##space##_to_generic(size_t) { return __cudalint::opaque<void *>(); }
__CUDALINT_TO_GENERIC(global)
__CUDALINT_TO_GENERIC(shared)
__CUDALINT_TO_GENERIC(constant)
__CUDALINT_TO_GENERIC(local)
__CUDALINT_TO_GENERIC(grid_constant)

#pragma clang force_cuda_host_device end
