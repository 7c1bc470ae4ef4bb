// Textures and their arrays, as far as kernels need them.
//
// Mentioned as: cudaTextureObject_t cudaSurfaceObject_t cudaArray cudaArray_t texture
// Replaces: texture_types.h surface_types.h cuda_texture_types.h
#pragma once
#pragma clang system_header
#pragma clang force_cuda_host_device begin

using cudaTextureObject_t = unsigned long long;
using cudaSurfaceObject_t = unsigned long long;
using cudaArray_t = struct cudaArray *;
enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat };
enum { cudaTextureType1D = 1, cudaTextureType2D, cudaTextureType3D };

enum cudaChannelFormatKind {
  cudaChannelFormatKindSigned,
  cudaChannelFormatKindUnsigned,
  cudaChannelFormatKindFloat,
  cudaChannelFormatKindNone,
};
struct cudaChannelFormatDesc {
  int x, y, z, w;
  cudaChannelFormatKind f;
};
template <class T> cudaChannelFormatDesc cudaCreateChannelDesc();
cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind);

inline cudaError_t cudaMallocArray(cudaArray_t *array, const cudaChannelFormatDesc *, size_t width,
                                   size_t height = 0, unsigned flags = 0) {
  *array = (cudaArray_t)__cudalint::new_handle(__cudalint::array, flags);
  return cudaSuccess;
}

template <class T, int Rank = 1, cudaTextureReadMode = cudaReadModeElementType> struct texture {};

#define __CUDALINT_FETCH(name)                                                          \
  template <class T, class... Place> T name(cudaTextureObject_t, Place...);             \
  template <class T, class... Place> void name(T *to, cudaTextureObject_t, Place...);   \
  template <class T, int Rank, cudaTextureReadMode Mode, class... Place>                \
  T name(texture<T, Rank, Mode>, Place...);
__CUDALINT_FETCH(tex1Dfetch)
__CUDALINT_FETCH(tex1D)
__CUDALINT_FETCH(tex2D)
__CUDALINT_FETCH(tex3D)
__CUDALINT_FETCH(tex2DLayered)

#pragma clang force_cuda_host_device end
