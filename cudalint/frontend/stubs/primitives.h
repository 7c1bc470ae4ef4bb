// What the evaluator knows by name. The other stubs describe their libraries in these terms.
//
// A stub with a body is evaluated like the user's code. A stub without one is computed if it is a
// well-known function of numbers (min, ceil, pow, ...); otherwise its result is an input on the
// host and unknown on the device, and it overwrites what it gets by non-const address.
#pragma once
#pragma clang system_header

#define __CUDALINT_ANYWHERE __attribute__((host)) __attribute__((device))

namespace __cudalint {

using size = unsigned long;

// `heap` is host memory when the host asks for it, and the device heap when a kernel does.
enum space { heap, device, managed, pinned };
__CUDALINT_ANYWHERE void *allocate(space where, size bytes);
__CUDALINT_ANYWHERE void release(const void *memory);
__CUDALINT_ANYWHERE void pin(const void *memory);
// To the host, the name of a `__device__` variable stands for a shadow. This is the real one.
__CUDALINT_ANYWHERE void *address_on_device(const volatile void *symbol);

// The first five are the values of cudaMemcpyKind; `plain` is the C library's memcpy.
enum direction { host_to_host, host_to_device, device_to_host, device_to_device, inferred, plain };
__CUDALINT_ANYWHERE void copy(void *to, const void *from, size bytes, direction kind);
__CUDALINT_ANYWHERE void fill(void *to, size bytes, direction kind);
// What was just filled holds zeros.
__CUDALINT_ANYWHERE void zero(void *to, size bytes);
// New host memory starts out with what another buffer holds.
__CUDALINT_ANYWHERE void inherit(const void *to, const void *from);

// The target's value for a field of cudaDeviceProp.
__CUDALINT_ANYWHERE long target(const char *field);
// Whether kernels reach ordinary host memory. That is up to the system too, so it is unknown.
__CUDALINT_ANYWHERE int pageable_access();
__CUDALINT_ANYWHERE int resident_blocks(const void *kernel, int block_threads, size shared_bytes);
__CUDALINT_ANYWHERE int best_block_threads(const void *kernel, size shared_bytes, int limit);

__CUDALINT_ANYWHERE size stack_limit();
__CUDALINT_ANYWHERE void set_stack_limit(size bytes);
__CUDALINT_ANYWHERE void set_heap_limit(size bytes);
__CUDALINT_ANYWHERE void allow_dynamic_shared(const void *kernel, int bytes);
__CUDALINT_ANYWHERE void allow_large_clusters(int allowed);
__CUDALINT_ANYWHERE void select_device();
__CUDALINT_ANYWHERE void check_launch();

// What Python passes as an argument of the next launch.
__CUDALINT_ANYWHERE void python_argument(const char *library, const char *dtype, int index,
                                         int item_bytes, bool is_array, bool is_strided);

struct extent {
  unsigned x, y, z;
};
// `cluster` is {1, 1, 1} when the launch names none. `args` points at each argument.
__CUDALINT_ANYWHERE void launch(const void *kernel, extent grid, extent block, size shared_bytes,
                                void **args, bool cooperative, extent cluster,
                                const void *stream);

// Something that the runtime makes, and that differs from all others.
enum handle { stream, event, array };
__CUDALINT_ANYWHERE void *new_handle(handle kind, unsigned flags);

// A callable that the library keeps is known by the address of its copy, and its signature by that
// of `kind`. `keep` says whether all its calls are followed, and `recall` whether this one can be.
__CUDALINT_ANYWHERE bool keep(const void *callable, const void *kind);
__CUDALINT_ANYWHERE bool recall(const void *callable, const void *kind);
// Whether a new thread can be run to its end here. If so, `end_thread` comes after it.
__CUDALINT_ANYWHERE bool start_thread();
__CUDALINT_ANYWHERE void end_thread();
// Code that is not in sight gets these. It may call them, and write through them.
template <class... Values> __CUDALINT_ANYWHERE void hand_over(Values...);

// `unmodelled` is synchronisation that isn't followed, such as an asynchronous copy.
enum scope { warp, block, grid, unmodelled };
__CUDALINT_ANYWHERE void barrier(scope among);

// An atomic update. It `accumulates` if doing it twice differs from doing it once.
__CUDALINT_ANYWHERE void atomic(const volatile void *address, size bytes, bool accumulates);

// Whether a number is the same on every run, and whether a kernel is the one that asks.
__CUDALINT_ANYWHERE bool is_constant(long number);
__CUDALINT_ANYWHERE bool is_on_device();

// A value about which nothing is known.
template <class T> __CUDALINT_ANYWHERE T opaque();

}  // namespace __cudalint
