// PaddlePaddle's custom operators: tensors, checks and dispatch. The real headers come first.
//
// Mentioned as: paddle/extension
#pragma once
#pragma clang system_header
#if !__has_include("paddle/extension.h")
#include "atomics.h"
#include "half.h"
#include "shapes.h"
#pragma clang force_cuda_host_device begin

#ifndef PADDLE_WITH_CUDA
#define PADDLE_WITH_CUDA 1
#endif
using gpuStream_t = cudaStream_t;

namespace phi {

namespace dtype {
__CUDALINT_SHORT_FLOAT(float16)
__CUDALINT_SHORT_FLOAT(bfloat16)
}  // namespace dtype
using dtype::float16, dtype::bfloat16;

// Types and places are numbered as the primitives take them, not as Paddle does.
enum class DataType {
  UNDEFINED = __cudalint::as_before,
  UINT8, INT8, INT16, INT32, INT64, FLOAT16, FLOAT32, FLOAT64, BOOL = 11, BFLOAT16 = 15,
};
enum class PlaceType { kUNK = __cudalint::as_before, kCPU, kGPU };

struct Place {
  PlaceType __type;
  Place(PlaceType type = PlaceType::kUNK) : __type(type) {}
  int8_t GetDeviceId() const;
  friend bool operator==(Place one, Place other) { return one.__type == other.__type; }
  friend bool operator!=(Place one, Place other) { return one.__type != other.__type; }
};
struct CPUPlace : Place {
  CPUPlace() : Place(PlaceType::kCPU) {}
};
struct GPUPlace : Place {
  explicit GPUPlace(int device = 0) : Place(PlaceType::kGPU) {}
};

}  // namespace phi

namespace paddle {

using phi::DataType, phi::PlaceType, phi::Place, phi::CPUPlace, phi::GPUPlace;
using phi::float16, phi::bfloat16;
inline Place DefaultGPUPlace() { return PlaceType::kGPU; }

struct Tensor {
  __cudalint::tensor __handle;

  Tensor() = default;
  // Its type is settled by `mutable_data`.
  Tensor(Place place, __cudalint::size_list sizes)
      : __handle(__cudalint::tensor_make(nullptr, sizes.items, sizes.count,
                                         __cudalint::opaque<int>(), int(place.__type))) {}

  int64_t numel() const { return __cudalint::tensor_count(__handle); }
  int64_t size() const { return numel(); }
  std::vector<int64_t> shape() const {
    std::vector<int64_t> sizes;
    sizes.__count = __cudalint::tensor_rank(__handle);
    sizes.__items = __cudalint::tensor_list_copy(__cudalint::tensor_sizes(__handle), sizes.__count);
    return sizes;
  }
  std::vector<int64_t> dims() const { return shape(); }
  DataType dtype() const { return DataType(__cudalint::tensor_type(__handle)); }
  DataType type() const { return dtype(); }
  Place place() const { return PlaceType(__cudalint::tensor_device(__handle)); }
  bool is_cpu() const { return place() == PlaceType::kCPU; }
  bool is_gpu() const { return place() == PlaceType::kGPU; }
  bool defined() const, initialized() const;
  cudaStream_t stream() const;

  template <class T = void> T *data() { return __cudalint::elements_of<T>(__handle); }
  template <class T = void> const T *data() const { return __cudalint::elements_of<T>(__handle); }
  template <class T> T *mutable_data(Place = {}) { return data<T>(); }

  Tensor __like(DataType type, Place place) const {
    Tensor made;
    made.__handle = __cudalint::tensor_make_like(__handle, int(type), int(place.__type));
    return made;
  }
  Tensor cast(DataType type) const { return __like(type, {}); }
  Tensor copy_to(Place place, bool blocks) const { return __like(DataType::UNDEFINED, place); }
};

// Each function that makes a tensor, with the parameter that `full` has more.
#define __CUDALINT_PADDLE_MAKER(name, ...)                                                      \
  inline Tensor name(__cudalint::size_list sizes, __VA_ARGS__ DataType type = DataType::FLOAT32, \
                     Place place = PlaceType::kCPU) {                                           \
    return Tensor(place, sizes).cast(type);                                                     \
  }                                                                                             \
  inline Tensor name##_like(const Tensor &model, __VA_ARGS__ DataType type = DataType::UNDEFINED, \
                            Place place = {}) {                                                 \
    return model.__like(type, place);                                                           \
  }
__CUDALINT_PADDLE_MAKER(empty)
__CUDALINT_PADDLE_MAKER(zeros)
__CUDALINT_PADDLE_MAKER(ones)
__CUDALINT_PADDLE_MAKER(full, double value, )

}  // namespace paddle

#pragma clang force_cuda_host_device end

#define PD_CHECK(condition, ...) __CUDALINT_REQUIRE(condition)
#define PD_THROW(...) ::abort()

// A dispatch runs its body for each of its types, on a condition of its own.
#define __CUDALINT_PADDLE_CASE(name, T, ...) \
  case ::paddle::DataType::name: {           \
    using data_t = T;                        \
    __VA_ARGS__();                           \
    return;                                  \
  }
#define __CUDALINT_PADDLE_FLOATS(...)                 \
  __CUDALINT_PADDLE_CASE(FLOAT32, float, __VA_ARGS__) \
  __CUDALINT_PADDLE_CASE(FLOAT64, double, __VA_ARGS__)
#define __CUDALINT_PADDLE_INTEGERS(...)               \
  __CUDALINT_PADDLE_CASE(INT32, int, __VA_ARGS__)     \
  __CUDALINT_PADDLE_CASE(INT64, int64_t, __VA_ARGS__) \
  __CUDALINT_PADDLE_CASE(INT16, int16_t, __VA_ARGS__) \
  __CUDALINT_PADDLE_CASE(INT8, int8_t, __VA_ARGS__)   \
  __CUDALINT_PADDLE_CASE(UINT8, uint8_t, __VA_ARGS__)
#define __CUDALINT_PADDLE_SWITCH(type, ...) [&] { switch (type) { __VA_ARGS__ } ::abort(); }()

#define PD_DISPATCH_FLOATING_TYPES(type, name, ...) \
  __CUDALINT_PADDLE_SWITCH(type, __CUDALINT_PADDLE_FLOATS(__VA_ARGS__))
#define PD_DISPATCH_FLOATING_AND_HALF_TYPES(type, name, ...)          \
  __CUDALINT_PADDLE_SWITCH(type, __CUDALINT_PADDLE_FLOATS(__VA_ARGS__) \
                           __CUDALINT_PADDLE_CASE(FLOAT16, ::paddle::float16, __VA_ARGS__))
#define PD_DISPATCH_INTEGRAL_TYPES(type, name, ...) \
  __CUDALINT_PADDLE_SWITCH(type, __CUDALINT_PADDLE_INTEGERS(__VA_ARGS__))
#define PD_DISPATCH_FLOATING_AND_INTEGRAL_TYPES(type, name, ...)      \
  __CUDALINT_PADDLE_SWITCH(type, __CUDALINT_PADDLE_FLOATS(__VA_ARGS__) \
                           __CUDALINT_PADDLE_INTEGERS(__VA_ARGS__))
#endif
