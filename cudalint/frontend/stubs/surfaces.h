// Reads and writes of surfaces. A place in one has no address, so it is not checked.
//
// Mentioned as: surf1D* surf2D* surf3D* surfCubemap* cudaBoundaryMode* cudaSurfaceBoundaryMode
#pragma once
#pragma clang system_header
#include "textures.h"
#pragma clang force_cuda_host_device begin

enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };

#define __CUDALINT_SURFACE(name)                                                            \
  template <class T, class... Place> T name##read(cudaSurfaceObject_t, Place...);           \
  template <class T, class... Place> void name##read(T *to, cudaSurfaceObject_t, Place...); \
  template <class T, class... Place> void name##write(T, cudaSurfaceObject_t, Place...);
__CUDALINT_SURFACE(surf1D)
__CUDALINT_SURFACE(surf2D)
__CUDALINT_SURFACE(surf3D)
__CUDALINT_SURFACE(surf1DLayered)
__CUDALINT_SURFACE(surf2DLayered)
__CUDALINT_SURFACE(surfCubemap)
__CUDALINT_SURFACE(surfCubemapLayered)

#pragma clang force_cuda_host_device end
