// What the evaluator knows of tensors by name. `symbolic/evaluate/tensors/` gives the meaning.
#pragma once
#pragma clang system_header
#pragma clang force_cuda_host_device begin

namespace __cudalint {

// All copies of a tensor have the same handle.
using tensor = const void *;
// Types and devices have the values of c10::ScalarType and c10::DeviceType.
enum { as_before = -1, pinned_host = -2 };

long tensor_rank(tensor), tensor_count(tensor);
long tensor_size(tensor, long axis), tensor_stride(tensor, long axis);
int tensor_type(tensor), tensor_device(tensor);
bool tensor_is_defined(tensor);
// `element_bytes` is 0 for a pointer to void.
template <class T> T *tensor_data(tensor, long element_bytes);

// The sizes or strides as a list, which may be of unknown length.
const long *tensor_sizes(tensor), *tensor_strides(tensor);
long tensor_list_item(const long *list, long index);
long *tensor_list_copy(const long *list, long length);
bool tensor_lists_equal(const long *one, long length, const long *other, long other_length);

// New memory. What is left `as_before` is that of the model, or with no model, a float on the CPU.
tensor tensor_make(tensor model, const long *sizes, long rank, int type, int device);
tensor tensor_make_like(tensor model, int type, int device);
tensor tensor_over(void *memory, const long *sizes, long rank, int type, int device);
// The same memory: with these sizes, of which one may be -1, or with as many elements in any shape.
tensor tensor_view(tensor, const long *sizes, long rank), tensor_rearranged(tensor);
// A tensor of the same type and device, whose memory is not followed, with one size replaced.
tensor tensor_with_size(tensor, long axis, long size);
// Makes every copy of the first tensor stand for the second.
void tensor_become(tensor, tensor);

long tensor_type_bytes(int type);
// The first of the candidates that the checks so far let the type be, or -1.
int tensor_dispatch(int type, ...);
// The same, or else the type itself, if it is the first such candidate of another size.
int tensor_dispatch_each(int type, ...);

}  // namespace __cudalint

#pragma clang force_cuda_host_device end
