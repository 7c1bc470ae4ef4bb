// The operator does not wait for what PyTorch does to its input on the current stream.
// needs: torch
#include <ATen/ATen.h>
#include <c10/cuda/CUDAGuard.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/library.h>

__global__ void copy(const int *in, int *out) { out[blockIdx.x] = in[blockIdx.x]; }

void copy_into(at::Tensor in, at::Tensor out) {
  c10::cuda::CUDAGuard guard(in.device());
  TORCH_CHECK(in.is_contiguous() && out.is_contiguous() && in.numel() == out.numel());
#if FAULT
  copy<<<in.numel(), 1>>>(in.data_ptr<int>(), out.data_ptr<int>());
#else
  cudaStream_t stream = at::cuda::getCurrentCUDAStream();
  copy<<<in.numel(), 1, 0, stream>>>(in.data_ptr<int>(), out.data_ptr<int>());
#endif
}

TORCH_LIBRARY(replay, library) { library.def("copy_into", &copy_into); }
