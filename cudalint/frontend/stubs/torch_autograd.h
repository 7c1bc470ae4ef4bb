// PyTorch's custom autograd functions. What a context gives back is as free as a parameter.
//
// Mentioned as: AutogradContext
#pragma once
#pragma clang system_header
#include "torch.h"
#pragma clang force_cuda_host_device begin

namespace torch::autograd {

using Variable = Tensor;
using variable_list = std::vector<Tensor>;
using tensor_list = variable_list;

struct __saved {
  template <class Value> void operator=(const Value &);
  int64_t toInt() const;
  double toDouble() const;
  bool toBool() const;
  Tensor toTensor() const;
};

struct AutogradContext {
  struct {
    __saved &operator[](const char *name) const;
  } saved_data;
  void save_for_backward(variable_list) const, mark_non_differentiable(variable_list) const;
  variable_list get_saved_variables() const;
  bool needs_input_grad(size_t index) const;
};

template <class Derived> struct Function {
  template <class... Arguments> static auto apply(const Arguments &...arguments) {
    AutogradContext context;
    return Derived::forward(&context, arguments...);
  }
};

}  // namespace torch::autograd

#pragma clang force_cuda_host_device end
