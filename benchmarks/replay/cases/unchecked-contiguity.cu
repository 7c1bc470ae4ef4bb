// The operator reads its input in the order of its memory, whatever the strides.
// needs: torch
// options: --warn-limits
#include <ATen/ATen.h>
#include <c10/cuda/CUDAGuard.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/library.h>

__global__ void copy(const int *in, int *out) { out[threadIdx.x] = in[threadIdx.x]; }

at::Tensor copy_of(at::Tensor in) {
  c10::cuda::CUDAGuard guard(in.device());
  TORCH_CHECK(in.numel() == 64);
#if !FAULT
  in = in.contiguous();
#endif
  at::Tensor out = at::empty({8, 8}, in.options());
  copy<<<1, 64, 0, at::cuda::getCurrentCUDAStream()>>>(in.data_ptr<int>(), out.data_ptr<int>());
  return out;
}

TORCH_LIBRARY(replay, library) { library.def("copy_of", &copy_of); }
