# The kernel is given every second element, and reads the gaps too.
# needs: cupy
import cupy as cp
from results import finish

FAULT = True

SOURCE = """
extern "C" __global__ void copy(const int *in, int *out) { out[threadIdx.x] = in[threadIdx.x]; }
"""
copy = cp.RawKernel(SOURCE, "copy")
numbers = cp.arange(128, dtype=cp.int32)
out = cp.zeros(64, dtype=cp.int32)
copy((1,), (64,), (numbers[::2] if FAULT else cp.ascontiguousarray(numbers[::2]), out))
finish(out, meant=numbers[::2], raw_memory=numbers[:64])
