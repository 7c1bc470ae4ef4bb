// Uses of templates and overloads, which must compile with nvcc and with the stubs alike.
#include <algorithm>
#include <cooperative_groups.h>
#include <cuda_bf16.h>
#include <mma.h>
#include <numeric>
#include <cuda/atomic>
#include <cuda/cmath>
#include <cuda/std/array>
#include <cuda/std/span>
#include <thrust/complex.h>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/iterator/counting_iterator.h>

namespace cg = cooperative_groups;
using cuda::std::is_same_v;

__constant__ float taps[4];

void symbols(float *host) {
  cudaMemcpyToSymbol(taps, host, 16);
  cudaMemcpyToSymbol((const void *)taps, host, 16, 0, cudaMemcpyHostToDevice);
  cudaMemcpyFromSymbolAsync(host, (const void *)taps, 16, 0, cudaMemcpyDeviceToHost, 0);
}

void arithmetic() {
  static_assert(std::gcd(12, 8) == 4 && std::lcm(4, 6) == 12);
  static_assert(cuda::ceil_div(1000, 256) == 4 && cuda::ceil_div(0, 7) == 0);
  static_assert(cuda::ceil_div(2147483647, 2) == 1073741824);
  static_assert(cuda::round_up(1000, 256) == 1024 && cuda::round_down(1000, 256) == 768);
  static_assert(is_same_v<decltype(cuda::ceil_div(1, 2)), int>);
  static_assert(is_same_v<decltype(cuda::ceil_div(1, 2u)), unsigned>);
  static_assert(is_same_v<decltype(cuda::round_up(size_t(1), 2)), size_t>);
}

void layouts() {
  static_assert(sizeof(cuda::std::span<float>) == 16 && sizeof(cuda::std::span<float, 4>) == 8);
  static_assert(sizeof(cuda::std::array<short, 5>) == 10);
  static_assert(sizeof(cuda::atomic<int>) == 4 && sizeof(cuda::atomic_ref<int>) == 8);
  static_assert(sizeof(thrust::device_ptr<char>) == 8);
  static_assert(alignof(thrust::complex<float>) == 8 && sizeof(thrust::complex<double>) == 16);
  static_assert(cuda::std::memory_order_release == 3 && cuda::memory_order_seq_cst == 5);
}

void vectors(const thrust::host_vector<float> &host, float *raw) {
  thrust::device_vector<float> a, b(10), c(10, 1.0f), d = host, e(host.begin(), host.end());
  thrust::device_vector<int> f(3, 4), g(thrust::counting_iterator<int>(0),
                                        thrust::counting_iterator<int>(9));
  a = b;
  a = host;
  a.assign(3, 1.0f);
  a.assign(b.begin(), b.end());
  a.insert(a.end(), b.begin(), b.end());
  a.erase(a.begin() + 1, a.end());
  a.push_back(a[0] + a.back());
  a[1] = *b.begin();
  a[2] += 1;
  std::copy(host.begin(), host.end(), std::back_inserter(a));
  raw = thrust::raw_pointer_cast(&a[0]);
  raw = a.data().get();
  thrust::host_vector<float> back = a, part(a.begin(), a.begin() + 2);
  back = b;
}

__global__ void views(cuda::std::span<float> all, int *count) {
  float own[4] = {};
  cuda::std::array<float, 4> fixed{};
  cuda::std::span<const float> a = all.subspan(1, 2), b = own, c = fixed, d(own, own + 2);
  all[0] = a.front() + b.last(1)[0] + c.size_bytes() + d.first(1).back();
  cuda::atomic_ref<int, cuda::thread_scope_device> counter(*count);
  int seen = counter.fetch_add(1, cuda::memory_order_relaxed);
  __shared__ cuda::atomic<int, cuda::thread_scope_block> arrived;
  arrived = 0;
  counter = arrived;
  counter.compare_exchange_strong(seen, ++counter);
  static_assert(is_same_v<decltype(__reduce_add_sync(~0u, 1u)), unsigned>);
  static_assert(is_same_v<decltype(__shfl_sync(~0u, 1.0, 0)), double>);
  static_assert(is_same_v<decltype(atomicAdd(own, 1)), float>);
}

__global__ void spectrum(thrust::complex<float> *z) {
  z[0] = 2.0f * z[1] + thrust::conj(z[2]) * z[3] / 4.0f;
  z[1] *= thrust::complex<float>(thrust::abs(z[0]), z[0].imag());
  z[2] = thrust::pow(thrust::sqrt(z[0]), 2.0f) + thrust::polar(1.0f, thrust::arg(z[1]));
  z[3] = thrust::pow(thrust::log(z[0]), thrust::cos(z[1]));
}

__global__ void tiles() {
  auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  cg::thread_block_tile<4> quad = cg::tiled_partition<4>(warp);
  static_assert(is_same_v<decltype(warp), cg::thread_block_tile<32, cg::thread_block>>);
  static_assert(is_same_v<decltype(cg::this_grid().thread_rank()), unsigned long long>);
  static_assert(is_same_v<decltype(quad.meta_group_rank()), unsigned>);
}

__block_size__((64, 2, 1), (2, 1, 1)) __global__ void in_clusters() {}
void launches() { in_clusters<<<8>>>(); }

template <class Use, int M, int N, int K, class T, class Layout = nvcuda::wmma::row_major>
constexpr int fragment_bytes = sizeof(nvcuda::wmma::fragment<Use, M, N, K, T, Layout>);

__global__ void fragments() {
#if __CUDA_ARCH__ >= 800
  using namespace nvcuda::wmma;
  static_assert(fragment_bytes<matrix_a, 16, 16, 16, half> == 32);
  static_assert(fragment_bytes<matrix_b, 32, 8, 16, half> == 32);
  static_assert(fragment_bytes<matrix_a, 8, 32, 16, __nv_bfloat16> == 8);
  static_assert(fragment_bytes<matrix_b, 8, 32, 16, __nv_bfloat16> == 32);
  static_assert(fragment_bytes<matrix_a, 32, 8, 16, signed char> == 16);
  static_assert(fragment_bytes<matrix_b, 16, 16, 8, precision::tf32> == 16);
  static_assert(fragment_bytes<matrix_a, 8, 8, 4, double> == 8);
  static_assert(fragment_bytes<accumulator, 16, 16, 16, half, void> == 16);
  static_assert(fragment_bytes<accumulator, 32, 8, 16, float, void> == 32);
  static_assert(fragment<accumulator, 8, 8, 4, double>::num_elements == 2);
#endif
}

namespace own_math {
template <class T> __device__ int sqrt(T);
template <class T> __device__ int pow(T, T);
}  // namespace own_math

__device__ void beside_a_projects_templates(float x) {
  using namespace own_math;
  static_assert(is_same_v<decltype(sqrt(x)), float>);
  static_assert(is_same_v<decltype(pow(x, x)), float>);
}
