# The kernel is given a transpose, and reads it in the order of its memory.
# needs: cupy
import cupy as cp
from results import finish

FAULT = True

SOURCE = """
extern "C" __global__ void copy(const int *in, int *out) { out[threadIdx.x] = in[threadIdx.x]; }
"""
copy = cp.RawKernel(SOURCE, "copy")
matrix = cp.arange(64, dtype=cp.int32).reshape(8, 8)
out = cp.zeros((8, 8), dtype=cp.int32)
copy((1,), (64,), (matrix.T if FAULT else cp.ascontiguousarray(matrix.T), out))
finish(out, meant=matrix.T, raw_memory=matrix)
