# A Python float is passed as a double, of which the kernel reads the low half.
# needs: cupy
import cupy as cp
from results import finish

FAULT = True

SOURCE = 'extern "C" __global__ void fill(float *out, float value) { out[threadIdx.x] = value; }'
fill = cp.RawKernel(SOURCE, "fill")
out = cp.zeros(64, dtype=cp.float32)
fill((1,), (64,), (out, 0.1 if FAULT else cp.float32(0.1)))
finish(out, meant=cp.float32(0.1), raw_memory=cp.array([0.1]).view(cp.float32)[0])
