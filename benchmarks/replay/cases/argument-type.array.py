# An array is of float64 unless it says otherwise, and the kernel reads floats.
# needs: cupy
import cupy as cp
from results import finish

FAULT = True

SOURCE = """
extern "C" __global__ void copy(const float *in, float *out) { out[threadIdx.x] = in[threadIdx.x]; }
"""
copy = cp.RawKernel(SOURCE, "copy")
ones = cp.ones(64) if FAULT else cp.ones(64, dtype=cp.float32)
out = cp.zeros(64, dtype=cp.float32)
copy((1,), (64,), (ones, out))
finish(out, meant=ones, raw_memory=ones.view(cp.float32)[:64])
