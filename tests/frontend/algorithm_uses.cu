// Uses of searches, random numbers, bits and allocators, which must compile with nvcc and the stubs.
#include <cfloat>
#include <cmath>
#include <cooperative_groups.h>
#include <cstdlib>
#include <cub/block/block_histogram.cuh>
#include <cub/util_allocator.cuh>
#include <cuda/std/atomic>
#include <cuda/std/bit>
#include <nv/target>
#include <sys/stat.h>
#include <sys/types.h>
#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>
#include <thrust/random.h>
#include <thrust/universal_vector.h>
#include <type_traits>

using std::is_same_v;

static_assert(is_same_v<u_char, unsigned char> && is_same_v<u_short, unsigned short>);
static_assert(is_same_v<u_int, u_int32_t> && is_same_v<u_long, u_int64_t>);
static_assert(sizeof(u_int8_t) == 1 && sizeof(u_int16_t) == 2);
static_assert(FLT_MANT_DIG == 24 && DBL_MANT_DIG == 53 && FLT_MAX_EXP == 128 && FLT_RADIX == 2);
static_assert(MAXFLOAT == FLT_MAX && M_PIf == float(M_PI) && M_LOG10Ef == float(M_LOG10E));
static_assert(sizeof(struct stat) == 144 && offsetof(struct stat, st_size) == 48);
static_assert(S_ISDIR(0040755) && S_ISREG(0100644));
static_assert(is_same_v<decltype(std::div(7, 2).quot), int>);
static_assert(is_same_v<decltype(std::div(7L, 2L).rem), long>);

static_assert(cuda::std::bit_cast<unsigned>(1.0f) == 0x3f800000);
static_assert(cuda::std::popcount(7u) == 3 && cuda::std::popcount(~0ull) == 64);
static_assert(cuda::std::countl_zero(0u) == 32 && cuda::std::countl_zero(u_char(1)) == 7);
static_assert(cuda::std::countl_zero(1ull << 40) == 23 && cuda::std::countl_zero(1ull) == 63);

static_assert(sizeof(thrust::default_random_engine) == 4 && thrust::minstd_rand::min == 1);
static_assert(thrust::minstd_rand::max == 2147483646);
static_assert(sizeof(thrust::uniform_real_distribution<float>) == 8);
static_assert(cub::BLOCK_HISTO_SORT == 0 && cub::BLOCK_HISTO_ATOMIC == 1);

__global__ void in_a_kernel(float *v, int *found, cuda::std::atomic<int> *counter) {
  thrust::default_random_engine engine(threadIdx.x);
  engine.discard(4);
  v[0] = thrust::uniform_real_distribution<float>(0, 1)(engine) + engine();
  v[1] = thrust::random::normal_distribution<float>()(engine);
  found[0] = thrust::uniform_int_distribution<int>(1, 6)(engine);

  auto less = [](float a, float b) { return a < b; };
  found[1] = thrust::lower_bound(thrust::seq, v, v + 8, 1.0f) - v;
  found[2] = *thrust::upper_bound(thrust::seq, v, v + 8, 1.0f, less);
  found[3] = thrust::binary_search(thrust::seq, v, v + 8, 1.0f);
  thrust::lower_bound(thrust::seq, v, v + 8, v + 8, v + 12, found);

  counter->fetch_add(1, cuda::std::memory_order_relaxed);
  cuda::std::atomic_ref<int>(*found).store(1);
  auto block = cooperative_groups::this_thread_block();
  cooperative_groups::invoke_one(block, [&](int value) { *found = value; }, 1);

  NV_IF_TARGET(NV_PROVIDES_SM_80, (int a = 1, b = 2; *found = a + b;), (return;))
  NV_IF_ELSE_TARGET(NV_IS_DEVICE, (NV_IF_TARGET(NV_IS_HOST, (return;))), (return;))

  using Histogram = cub::BlockHistogram<unsigned char, 128, 2, 256, cub::BLOCK_HISTO_ATOMIC>;
  __shared__ Histogram::TempStorage storage;
  __shared__ unsigned bins[256];
  unsigned char items[2] = {1, 2};
  Histogram(storage).Histogram(items, bins);
}

void on_the_host(cudaMemPool_t pool, float *v) {
  thrust::universal_vector<float> values(8, 1.0f);
  long at = thrust::lower_bound(values.begin(), values.end(), 1.0f) - values.begin();
  cudaMallocFromPoolAsync(&v, at, pool, 0);
  cub::CachingDeviceAllocator allocator(8, 3, 7, cub::CachingDeviceAllocator::INVALID_SIZE);
  allocator.DeviceAllocate((void **)&v, 64);
  allocator.DeviceFree(v);
}
