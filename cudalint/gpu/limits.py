"""Limits that are the same on every GPU, each with its source. The rest are in `data/`."""

WARP_THREADS = 32

# What cudaDeviceGetLimit gives on an H100.
DEFAULT_STACK_BYTES = 1024

# CUDA Programming Guide, "Heap Memory Allocation".
DEFAULT_HEAP_BYTES = 8 * 1024 * 1024

# Measured on an H100: the default heap holds as many allocations of 4 B as of 64 B.
LEAST_HEAP_ALLOCATION_BYTES = 64

# _STK_LIM in linux/resource.h. The main thread on macOS has as much; Windows gives 1 MiB.
HOST_STACK_BYTES = 8 * 1024 * 1024

# driver_types.h, cudaFuncAttributeNonPortableClusterSizeAllowed.
PORTABLE_CLUSTER_BLOCKS = 8

# Of the nominal 512 KiB, the largest frame seen to pass the driver's check on an H100.
USABLE_LOCAL_BYTES = 523_712

# Measured on an H100: the driver rounds a thread's stack up to the first and adds the second.
# It rounds the allocation for all threads up to the third.
STACK_ALIGNMENT_BYTES = 16
STACK_OVERHEAD_BYTES = 576
ALLOCATION_UNIT_BYTES = 2 * 1024 * 1024
