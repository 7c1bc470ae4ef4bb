// PyTorch's scalar types, devices, options and lists of sizes.
#pragma once
#pragma clang system_header
#include "half.h"
#include "std_string.h"
#include "std_vector.h"
#include "std_wrappers.h"
#include "torch_primitives.h"
#pragma clang force_cuda_host_device begin

namespace c10 {

// With an integer the result is the small type; with a float or a double it is that.
#define __CUDALINT_TORCH_OPERATOR(T, Result, op)                                           \
  friend Result(T) operator op(T a, T b) { return float(a) op float(b); }                  \
  template <class N, class = std::enable_if_t<__is_arithmetic(N)>>                         \
  friend Result(__with<N>) operator op(T a, N b) { return float(a) op b; }                 \
  template <class N, class = std::enable_if_t<__is_arithmetic(N)>>                         \
  friend Result(__with<N>) operator op(N a, T b) { return a op float(b); }
#define __CUDALINT_NUMBER(T) T
#define __CUDALINT_TRUTH(T) bool
#define __CUDALINT_TORCH_FLOAT(T, Native)                                                  \
  struct T {                                                                               \
    unsigned short x;                                                                      \
    struct from_bits_t {};                                                                 \
    static constexpr from_bits_t from_bits() { return {}; }                                \
    T() = default;                                                                         \
    constexpr T(unsigned short bits, from_bits_t) : x(bits) {}                             \
    T(float);                                                                              \
    T(const Native &);                                                                     \
    operator float() const;                                                                \
    operator Native() const;                                                               \
    T operator-() const;                                                                   \
    T &operator+=(float by) { return *this = *this + by; }                                 \
    T &operator-=(float by) { return *this = *this - by; }                                 \
    T &operator*=(float by) { return *this = *this * by; }                                 \
    T &operator/=(float by) { return *this = *this / by; }                                 \
    template <class N> using __with = std::conditional_t<__is_integral(N), T, N>;          \
    __CUDALINT_TORCH_OPERATOR(T, __CUDALINT_NUMBER, +)                                     \
    __CUDALINT_TORCH_OPERATOR(T, __CUDALINT_NUMBER, -)                                     \
    __CUDALINT_TORCH_OPERATOR(T, __CUDALINT_NUMBER, *)                                     \
    __CUDALINT_TORCH_OPERATOR(T, __CUDALINT_NUMBER, /)                                     \
    __CUDALINT_TORCH_OPERATOR(T, __CUDALINT_TRUTH, <)                                      \
    __CUDALINT_TORCH_OPERATOR(T, __CUDALINT_TRUTH, <=)                                     \
    __CUDALINT_TORCH_OPERATOR(T, __CUDALINT_TRUTH, >)                                      \
    __CUDALINT_TORCH_OPERATOR(T, __CUDALINT_TRUTH, >=)                                     \
    __CUDALINT_TORCH_OPERATOR(T, __CUDALINT_TRUTH, ==)                                     \
    __CUDALINT_TORCH_OPERATOR(T, __CUDALINT_TRUTH, !=)                                     \
  };
__CUDALINT_TORCH_FLOAT(Half, __half)
__CUDALINT_TORCH_FLOAT(BFloat16, __nv_bfloat16)

#define __CUDALINT_TORCH_BYTE_FLOAT(T)                     \
  struct T {                                               \
    unsigned char x;                                       \
    struct from_bits_t {};                                 \
    static constexpr from_bits_t from_bits() { return {}; } \
    T() = default;                                         \
    constexpr T(unsigned char bits, from_bits_t) : x(bits) {} \
    T(float);                                              \
    operator float() const;                                \
  };
__CUDALINT_TORCH_BYTE_FLOAT(Float8_e4m3fn)
__CUDALINT_TORCH_BYTE_FLOAT(Float8_e4m3fnuz)
__CUDALINT_TORCH_BYTE_FLOAT(Float8_e5m2)
__CUDALINT_TORCH_BYTE_FLOAT(Float8_e5m2fnuz)
__CUDALINT_TORCH_BYTE_FLOAT(Float8_e8m0fnu)

template <class T> struct alignas(2 * sizeof(T)) complex {
  using value_type = T;
  T real_, imag_;
  constexpr complex(T real = T(), T imag = T()) : real_(real), imag_(imag) {}
  constexpr T real() const { return real_; }
  constexpr T imag() const { return imag_; }
  complex operator+(complex) const, operator-(complex) const, operator*(complex) const;
};

#define __CUDALINT_SCALAR_TYPES(F)                                                              \
  F(Byte, 0, uint8_t) F(Char, 1, int8_t) F(Short, 2, int16_t) F(Int, 3, int) F(Long, 4, int64_t) \
  F(Half, 5, Half) F(Float, 6, float) F(Double, 7, double) F(ComplexHalf, 8, complex<Half>)     \
  F(ComplexFloat, 9, complex<float>) F(ComplexDouble, 10, complex<double>) F(Bool, 11, bool)    \
  F(BFloat16, 15, BFloat16) F(Float8_e5m2, 23, Float8_e5m2) F(Float8_e4m3fn, 24, Float8_e4m3fn) \
  F(Float8_e5m2fnuz, 25, Float8_e5m2fnuz) F(Float8_e4m3fnuz, 26, Float8_e4m3fnuz)               \
  F(UInt16, 27, uint16_t) F(UInt32, 28, uint32_t) F(UInt64, 29, uint64_t)                       \
  F(Float8_e8m0fnu, 44, Float8_e8m0fnu)
#define __CUDALINT_SCALAR_NAME(name, value, T) name = value,
enum class ScalarType {
  __CUDALINT_SCALAR_TYPES(__CUDALINT_SCALAR_NAME)
  QInt8 = 12, QUInt8, QInt32, QUInt4x2 = 16, QUInt2x4, Float4_e2m1fn_x2 = 45, Undefined,
};
template <class T> struct CppTypeToScalarType;
namespace impl {
template <ScalarType> struct ScalarTypeToCPPType;
template <ScalarType Type> using ScalarTypeToCPPTypeT = typename ScalarTypeToCPPType<Type>::type;
}  // namespace impl
#define __CUDALINT_SCALAR(name, number, T)                                              \
  constexpr ScalarType k##name = ScalarType::name;                                      \
  template <> struct impl::ScalarTypeToCPPType<k##name> { using type = T; static T t; }; \
  template <> struct CppTypeToScalarType<T> { static constexpr ScalarType value = k##name; };
__CUDALINT_SCALAR_TYPES(__CUDALINT_SCALAR)
constexpr ScalarType kUInt8 = kByte, kInt8 = kChar, kInt16 = kShort, kInt32 = kInt, kInt64 = kLong;
constexpr ScalarType kFloat16 = kHalf, kFloat32 = kFloat, kFloat64 = kDouble;
constexpr ScalarType kU8 = kByte, kI8 = kChar, kI16 = kShort, kI32 = kInt, kI64 = kLong;
constexpr ScalarType kF16 = kHalf, kF32 = kFloat, kF64 = kDouble;
inline size_t elementSize(ScalarType type) { return __cudalint::tensor_type_bytes(int(type)); }

template <class T> using opmath_type = std::conditional_t<(sizeof(T) < 4), float, T>;
template <class T, bool OnDevice>
using acc_type = std::conditional_t<std::is_integral_v<T>, int64_t, opmath_type<T>>;

// What `dtype()` returns.
struct TypeMeta {
  ScalarType __type;
  TypeMeta(ScalarType type = kFloat) : __type(type) {}
  ScalarType toScalarType() const { return __type; }
  size_t itemsize() const { return elementSize(__type); }
  const char *name() const;
  friend bool operator==(TypeMeta one, TypeMeta other) { return one.__type == other.__type; }
  friend bool operator!=(TypeMeta one, TypeMeta other) { return one.__type != other.__type; }
};
inline ScalarType typeMetaToScalarType(TypeMeta type) { return type.__type; }
inline TypeMeta scalarTypeToTypeMeta(ScalarType type) { return type; }

enum class DeviceType { CPU, CUDA, Meta = 14, COMPILE_TIME_MAX_DEVICE_TYPES = 21 };
constexpr DeviceType kCPU = DeviceType::CPU, kCUDA = DeviceType::CUDA, kMeta = DeviceType::Meta;
std::string DeviceTypeName(DeviceType, bool is_lower_case = false);
enum Layout { kStrided };
enum class MemoryFormat { Contiguous, Preserve, ChannelsLast, ChannelsLast3d };
using DeviceIndex = int8_t;

struct Device {
  DeviceType __type;
  Device(DeviceType type, int index = -1) : __type(type) {}
  Device(const std::string &name);
  Device(const char *name);
  DeviceType type() const { return __type; }
  bool is_cuda() const { return __type == kCUDA; }
  bool is_cpu() const { return __type == kCPU; }
  DeviceIndex index() const;
  bool has_index() const, operator==(Device) const, operator!=(Device) const;
};

// It also serves as what `type()` returns.
struct TensorOptions {
  int __type, __device;
  TensorOptions() : __type(__cudalint::as_before), __device(__cudalint::as_before) {}
  TensorOptions(int type, int device) : __type(type), __device(device) {}
  TensorOptions(ScalarType type) : __type(int(type)), __device(__cudalint::as_before) {}
  TensorOptions(TypeMeta type) : __type(int(type.__type)), __device(__cudalint::as_before) {}
  TensorOptions(Device device) : __type(__cudalint::as_before), __device(int(device.__type)) {}
  TensorOptions(DeviceType device) : __type(__cudalint::as_before), __device(int(device)) {}
  TensorOptions(MemoryFormat) : __type(__cudalint::as_before), __device(__cudalint::as_before) {}

  TensorOptions dtype(TypeMeta type) const { return TensorOptions(int(type.__type), __device); }
  template <class T> TensorOptions dtype() const { return dtype(CppTypeToScalarType<T>::value); }
  TensorOptions device(Device device) const {
    const bool stays_pinned = __device == __cudalint::pinned_host && device.__type == kCPU;
    return TensorOptions(__type, stays_pinned ? __device : int(device.__type));
  }
  TensorOptions device(DeviceType type, int index) const { return device(type); }
  TensorOptions pinned_memory(bool is_pinned) const {
    return TensorOptions(__type, is_pinned ? int(__cudalint::pinned_host) : __device);
  }
  TensorOptions layout(Layout) const { return *this; }
  TensorOptions memory_format(MemoryFormat) const { return *this; }
  TensorOptions requires_grad(bool) const { return *this; }

  ScalarType scalarType() const { return __type < 0 ? kFloat : ScalarType(__type); }
  TypeMeta dtype() const { return scalarType(); }
  Device device() const { return __device < 0 ? kCPU : DeviceType(__device); }
  bool is_cuda() const { return __device == int(kCUDA); }
  bool operator==(TensorOptions other) const { return __type == other.__type; }
  bool operator!=(TensorOptions other) const { return __type != other.__type; }
};
inline TensorOptions dtype(TypeMeta type) { return type; }
template <class T> TensorOptions dtype() { return CppTypeToScalarType<T>::value; }
inline TensorOptions device(Device device) { return device; }
inline TensorOptions device(DeviceType device, int index) { return device; }
inline TensorOptions requires_grad(bool = true) { return TensorOptions(); }
const char *toString(TensorOptions);

struct Scalar {
  double __value;
  template <class T> Scalar(T);
  template <class T> T to() const;
  float toFloat() const;
  double toDouble() const;
  int toInt() const;
  int64_t toLong() const;
  bool toBool() const;
};

template <class T> struct ArrayRef {
  const T *__items;
  size_t __count;
  ArrayRef() : __items(nullptr), __count(0) {}
  ArrayRef(const T &item) : __items(&item), __count(1) {}
  ArrayRef(const T *items, size_t count) : __items(items), __count(count) {}
  ArrayRef(std::initializer_list<T> items) : __items(items.begin()), __count(items.size()) {}
  ArrayRef(const std::vector<T> &items) : __items(items.data()), __count(items.size()) {}
  template <size_t Count> ArrayRef(const T (&items)[Count]) : __items(items), __count(Count) {}
  template <size_t Count>
  ArrayRef(const std::array<T, Count> &items) : __items(items.data()), __count(Count) {}

  size_t size() const { return __count; }
  bool empty() const { return __count == 0; }
  const T *data() const { return __items; }
  const T *begin() const { return __items; }
  const T *end() const { return __items + __count; }
  T operator[](size_t index) const {
    if constexpr (__is_same(T, long)) return __cudalint::tensor_list_item(__items, index);
    else return __items[index];
  }
  T at(size_t index) const { return (*this)[index]; }
  T front() const { return (*this)[0]; }
  T back() const { return (*this)[__count - 1]; }
  ArrayRef slice(size_t first) const { return ArrayRef(__items + first, __count - first); }
  ArrayRef slice(size_t first, size_t count) const { return ArrayRef(__items + first, count); }
  std::vector<T> vec() const {
    std::vector<T> copy;
    copy.__count = __count;
    if constexpr (__is_same(T, long)) copy.__items = __cudalint::tensor_list_copy(__items, __count);
    else copy.__items = const_cast<T *>(__items);
    return copy;
  }
  bool equals(ArrayRef other) const {
    return __cudalint::tensor_lists_equal(__items, __count, other.__items, other.__count);
  }
  friend bool operator==(ArrayRef one, ArrayRef other) { return one.equals(other); }
  friend bool operator!=(ArrayRef one, ArrayRef other) { return !one.equals(other); }
};
using IntArrayRef = ArrayRef<int64_t>;
using IntList = IntArrayRef;
using SymInt = int64_t;
using SymIntArrayRef = IntArrayRef;

template <class T, unsigned Capacity = 5> struct SmallVector : std::vector<T> {
  SmallVector() {}
  explicit SmallVector(size_t count) { this->resize(count); }
  SmallVector(std::initializer_list<T> items) { *this = ArrayRef<T>(items); }
  SmallVector(ArrayRef<T> items) { *this = items; }
  SmallVector(const T *first, const T *last) { *this = ArrayRef<T>(first, last - first); }
  void operator=(ArrayRef<T> items) { items.vec().swap(*this); }
  void append(std::initializer_list<T> items) {
    for (size_t index = 0; index < items.size(); ++index) this->push_back(items.begin()[index]);
  }
};
using DimVector = SmallVector<int64_t>;

inline int64_t multiply_integers(IntArrayRef sizes) {
  return __cudalint::tensor_count(__cudalint::tensor_make(
      nullptr, sizes.__items, sizes.__count, __cudalint::as_before, __cudalint::as_before));
}

using std::nullopt, std::optional;

}  // namespace c10

// The bits of the largest finite value. The sign is the highest bit.
#define __CUDALINT_TORCH_LIMITS(T, largest)                                                 \
  template <> struct std::numeric_limits<c10::T> {                                          \
    static constexpr bool is_integer = false, is_signed = true;                             \
    static constexpr c10::T max() { return c10::T(largest, c10::T::from_bits()); }          \
    static constexpr c10::T lowest() {                                                      \
      return c10::T(largest | 1 << (8 * sizeof(c10::T) - 1), c10::T::from_bits());          \
    }                                                                                       \
    static c10::T min(), epsilon(), infinity(), quiet_NaN();                                \
  };
__CUDALINT_TORCH_LIMITS(Half, 0x7BFF)
__CUDALINT_TORCH_LIMITS(BFloat16, 0x7F7F)
__CUDALINT_TORCH_LIMITS(Float8_e4m3fn, 0x7E)
__CUDALINT_TORCH_LIMITS(Float8_e4m3fnuz, 0x7F)
__CUDALINT_TORCH_LIMITS(Float8_e5m2, 0x7B)

namespace caffe2 {
using c10::TypeMeta;
}

#pragma clang force_cuda_host_device end
