__device__ void put(float *v, int i) {
  v[i] = 1;
}
__global__ void k(float *v) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  put(v, i);
}
struct S { float *v; int n;
  S(int n) : n(n) { cudaMalloc(&v, n * sizeof(float)); }
  void run() { k<<<(n + 255) / 256, 256>>>(v); }
};
