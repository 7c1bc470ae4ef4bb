// The fetches from cube maps and mipmaps, and the other rarer ones.
//
// Mentioned as: tex1DL* tex2DLod tex3DLod tex2DLayeredLod tex1DGrad tex2DGrad tex3DGrad
//   tex2DLayeredGrad texCubemap* tex2Dgather
#pragma once
#pragma clang system_header
#include "textures.h"
#pragma clang force_cuda_host_device begin

__CUDALINT_FETCH(tex1DLayered)
__CUDALINT_FETCH(texCubemap)
__CUDALINT_FETCH(texCubemapLayered)
__CUDALINT_FETCH(tex1DLod)
__CUDALINT_FETCH(tex2DLod)
__CUDALINT_FETCH(tex3DLod)
__CUDALINT_FETCH(tex1DLayeredLod)
__CUDALINT_FETCH(tex2DLayeredLod)
__CUDALINT_FETCH(texCubemapLod)
__CUDALINT_FETCH(texCubemapLayeredLod)
__CUDALINT_FETCH(tex1DGrad)
__CUDALINT_FETCH(tex2DGrad)
__CUDALINT_FETCH(tex3DGrad)
__CUDALINT_FETCH(tex1DLayeredGrad)
__CUDALINT_FETCH(tex2DLayeredGrad)
__CUDALINT_FETCH(texCubemapGrad)
__CUDALINT_FETCH(texCubemapLayeredGrad)
template <class T, class... Place> T tex2Dgather(cudaTextureObject_t, Place...);
template <class T, class... Place> void tex2Dgather(T *to, cudaTextureObject_t, Place...);

#pragma clang force_cuda_host_device end
