// What the driver says of the card, under the names of cudalint's catalogue.
#include "../replay.h"

int main() {
  cudaDeviceProp card;
  observe("call", cudaGetDeviceProperties(&card, 0));
  size_t stack_bytes, heap_bytes;
  cudaDeviceGetLimit(&stack_bytes, cudaLimitStackSize);
  cudaDeviceGetLimit(&heap_bytes, cudaLimitMallocHeapSize);

#define SHOW(name, value) printf(#name "=%zu\n", (size_t)(value))
  SHOW(sm_count, card.multiProcessorCount);
  SHOW(memory_bytes, card.totalGlobalMem);
  SHOW(major, card.major);
  SHOW(minor, card.minor);
  SHOW(max_threads_per_block, card.maxThreadsPerBlock);
  SHOW(max_block_x, card.maxThreadsDim[0]);
  SHOW(max_block_y, card.maxThreadsDim[1]);
  SHOW(max_block_z, card.maxThreadsDim[2]);
  SHOW(max_grid_x, card.maxGridSize[0]);
  SHOW(max_grid_y, card.maxGridSize[1]);
  SHOW(max_grid_z, card.maxGridSize[2]);
  SHOW(max_threads_per_sm, card.maxThreadsPerMultiProcessor);
  SHOW(max_blocks_per_sm, card.maxBlocksPerMultiProcessor);
  SHOW(registers_per_sm, card.regsPerMultiprocessor);
  SHOW(max_registers_per_block, card.regsPerBlock);
  SHOW(shared_per_sm, card.sharedMemPerMultiprocessor);
  SHOW(shared_per_block, card.sharedMemPerBlock);
  SHOW(shared_per_block_optin, card.sharedMemPerBlockOptin);
  SHOW(reserved_shared_per_block, card.reservedSharedMemPerBlock);
  SHOW(constant_memory, card.totalConstMem);
  SHOW(default_stack_bytes, stack_bytes);
  SHOW(default_heap_bytes, heap_bytes);
  return finish();
}
