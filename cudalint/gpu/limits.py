"""Limits that are the same on every GPU, each with its source. The rest are in `data/`."""

WARP_THREADS = 32

# A cudaDeviceGetLimit reading (kokkos/kokkos issue 755), confirmed on an H100.
DEFAULT_STACK_BYTES = 1024

# CUDA Programming Guide, "Heap Memory Allocation".
DEFAULT_HEAP_BYTES = 8 * 1024 * 1024

# _STK_LIM in linux/resource.h. The main thread on macOS has as much; Windows gives 1 MiB.
HOST_STACK_BYTES = 8 * 1024 * 1024

# driver_types.h, cudaFuncAttributeNonPortableClusterSizeAllowed.
PORTABLE_CLUSTER_BLOCKS = 8

# Of the nominal 512 KiB, the largest frame seen to pass the driver's check on an H100.
USABLE_LOCAL_BYTES = 523_712

# Measured on an H100: a stack limit is rounded up to the first, its allocation to the second.
STACK_ALIGNMENT_BYTES = 16
ALLOCATION_UNIT_BYTES = 2 * 1024 * 1024
