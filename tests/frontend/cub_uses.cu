// Uses of CUB's smaller parts, which must compile with nvcc and with the stubs alike.
#include <cub/block/block_discontinuity.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_raking_layout.cuh>
#include <cub/block/block_store.cuh>
#include <cub/iterator/arg_index_input_iterator.cuh>
#include <cub/iterator/cache_modified_input_iterator.cuh>
#include <cub/thread/thread_operators.cuh>
#include <cub/thread/thread_store.cuh>
#include <cub/version.cuh>
#include <type_traits>

using std::is_same_v;

static_assert(cub::Log2<1>::VALUE == 0 && cub::Log2<32>::VALUE == 5 && cub::Log2<33>::VALUE == 6);
static_assert(cub::PowerOfTwo<64>::VALUE && !cub::PowerOfTwo<48>::VALUE);
static_assert(is_same_v<cub::Traits<const float>::UnsignedBits, unsigned>);
static_assert(is_same_v<cub::UnitWord<short3>::DeviceWord, unsigned short>);
static_assert(is_same_v<cub::UnitWord<double>::ShuffleWord, unsigned>);
static_assert(is_same_v<cub::UnitWord<int4>::DeviceWord, ulonglong2>);

struct Counted {
  double sum = 0;
  int count = 0;
};
static_assert(sizeof(cub::Uninitialized<Counted>) == 16 && alignof(cub::Uninitialized<int2>) == 8);
static_assert(std::is_trivial_v<cub::Uninitialized<Counted>>);

template <int Threads, int Rakers, int Segment, int Bytes> constexpr bool is_laid_out() {
  using Layout = cub::BlockRakingLayout<float, Threads>;
  return Layout::RAKING_THREADS == Rakers && Layout::SEGMENT_LENGTH == Segment &&
         sizeof(typename Layout::TempStorage) == Bytes;
}
static_assert(is_laid_out<10, 10, 1, 48>() && is_laid_out<64, 32, 2, 256>());
static_assert(is_laid_out<100, 25, 4, 512>() && is_laid_out<128, 32, 4, 640>());

struct Differ {
  __device__ bool operator()(int a, int b) const { return a != b; }
};

__global__ void tiles(const int *in, int *out, int n) {
  __shared__ cub::Uninitialized<int[4]> row;
  __shared__ cub::BlockDiscontinuity<int, 128>::TempStorage storage;
  int rank = cub::RowMajorTid(128, 1, 1), items[4], flags[4];
  cub::CacheModifiedInputIterator<cub::LOAD_LDG, int> cached(in);
  cub::LoadDirectBlocked(rank, in, items);
  cub::LoadDirectStriped<128>(rank, cached + 4, items, n);
  cub::LoadDirectWarpStriped(rank, in, items, n, 0.0f);
  cub::LoadDirectBlockedVectorized(rank, out, items);
  cub::BlockDiscontinuity<int, 128>(storage).FlagHeads(flags, items, Differ());
  cub::StoreDirectStriped<128>(rank, out, flags, n);
  cub::StoreDirectBlockedVectorized(rank, out, row.Alias());
  cub::ThreadStore<cub::STORE_VOLATILE>(out, cub::ThreadLoad<cub::LOAD_CG>(in));
}

__global__ void lanes(const float *in, float *out) {
  unsigned mask = cub::WarpMask<8>(threadIdx.x % 32 / 8);
  cub::ArgIndexInputIterator<const float *, int> indexed(in);
  cub::KeyValuePair<int, float> best = cub::ShuffleDown<8>(indexed[threadIdx.x], 1, 7, mask);
  out[0] = cub::ShuffleIndex<8>(best.value, 0, mask) + cub::ShuffleUp<8>(best.key, 1, 0, mask);
  out[1] = (*++indexed).value;
}

// CUDA 13 removed these, and older code uses them.
#if CUB_VERSION < 300000
#include <cub/iterator/constant_input_iterator.cuh>
#include <cub/iterator/counting_input_iterator.cuh>
#include <cub/iterator/transform_input_iterator.cuh>
#include <cub/util_math.cuh>

static_assert(CUB_WARP_THREADS(0) == 32);
static_assert(cub::DivideAndRoundUp(1000, 256) == 4 && cub::Int2Type<3>::VALUE == 3);

struct Halve {
  __host__ __device__ float operator()(int n) const { return n / 2.0f; }
};

__global__ void older(float *out) {
  using Counting = cub::CountingInputIterator<int>;
  cub::TransformInputIterator<float, Halve, Counting> halves(Counting(1), Halve());
  cub::ConstantInputIterator<float> least(cub::FpLimits<float>::Lowest());
  out[cub::LaneId()] = halves[2] + *(least + 1) + cub::Inequality()(1, CUB_PTX_WARP_THREADS);
  cub::WARP_SYNC(~0u);
  cub::CTA_SYNC();
}
#endif
