// Idioms of device code, which must compile with nvcc and with the stubs alike.
#include <cuComplex.h>
#include <cuda/functional>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp4.h>
#include <cuda_fp8.h>
#include <math_constants.h>
#include <type_traits>

static_assert(std::is_trivially_copyable_v<half> && std::is_trivial_v<__nv_bfloat16>);
static_assert(sizeof(nv_half2) == 4 && sizeof(__nv_half_raw) == 2);

template <class T, class Raw> __device__ void idioms(T *plain, volatile T *shared) {
  plain[0]++;
  plain[1] = --plain[0];
  plain[2] = 0;
  shared[0] = plain[0];
  shared[1] = shared[0];
  plain[0] = shared[1];
  plain[1] = __hadd(shared[0], shared[1]);
  Raw raw = shared[0];
  shared[2] = raw;
  constexpr T zero = Raw{0};
  plain[2] = zero;
}

__global__ void small_floats(half *h, half2 *pair, __nv_bfloat16 *b, float4 *wide) {
  idioms<half, __half_raw>(h, h);
  idioms<__nv_bfloat16, __nv_bfloat16_raw>(b, b);
  ++pair[0];
  h[0] = CUDART_ZERO_FP16;
  b[0] = CUDART_INF_BF16;
  wide[0] = float4(__nv_fp8x4_e4m3(pair[0], pair[1]));
  wide[1].x = float(__nv_fp4_e2m1(1.0f)) * float(__nv_fp8_e8m0(2.0f));
}

constexpr bool is_near(double a, double b) { return a - b < 1e-7 && b - a < 1e-7; }
static_assert(is_near(CUDART_L2E * CUDART_LN2_F, 1) && is_near(CUDART_L2T * CUDART_LG2_F, 1));
static_assert(is_near(CUDART_LGE * CUDART_LNT_F, 1) && is_near(CUDART_PIO2_F, 2 * CUDART_PIO4));
static_assert(is_near(CUDART_SQRT_TWO * CUDART_SQRT_HALF_F, CUDART_PIO2 * CUDART_2_OVER_PI_F));

__global__ void images(cudaTextureObject_t image, cudaSurfaceObject_t surface, float4 *out) {
  float2 slope = {1, 0};
  float4 texel;
  tex2D(&texel, image, 0.5f, 0.5f);
  out[0] = tex2DLod<float4>(image, 0.5f, 0.5f, 1);
  out[1] = tex2DGrad<float4>(image, 0.5f, 0.5f, slope, slope);
  out[2] = tex2Dgather<float4>(image, 0.5f, 0.5f, 3);
  tex2Dgather(out + 3, image, 0.5f, 0.5f);
  out[4] = texCubemapLayered<float4>(image, 1, 0, 0, 2);
  out[5] = surf3Dread<float4>(surface, 16, 0, 0, cudaBoundaryModeClamp);
  surf2Dread(&texel, surface, 16, 0);
  surf1Dwrite(texel, surface, 16);
  surf2DLayeredwrite<float>(1, surface, 4, 0, 0, cudaBoundaryModeZero);
}

__global__ void bessel_functions_and_variables(float *out, int j1) {
  float y0 = j0f(out[0]), y1 = jn(2, out[1]);
  for (int j0 = 0; j0 < j1; ++j0) out[j0] = y0 * y1;
}

__global__ void complex_numbers(cuComplex *z) {
  cuDoubleComplex wide = cuComplexFloatToDouble(cuCfmaf(z[0], z[1], z[2]));
  z[0] = cuComplexDoubleToFloat(cuCfma(wide, wide, wide));
}

__global__ void callables(int *out) {
  out[0] = cuda::proclaim_return_type<int>([](int n) { return n + 1; })(1);
}
