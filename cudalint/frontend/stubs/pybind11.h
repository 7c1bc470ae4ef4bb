// pybind11. A module is an ordinary function that hands the bound ones to unknown code.
//
// Mentioned as: PYBIND11_MODULE pybind11
// Replaces: pybind11/ Python.h
#pragma once
#pragma clang system_header
#pragma clang force_cuda_host_device begin

namespace pybind11 {
struct module_ {
  template <class... Arguments> module_ &def(const Arguments &...);
  template <class... Arguments> module_ &impl(const Arguments &...);
  const char *&doc();
};
using module = module_;
struct arg {
  arg(const char *name);
  template <class T> arg &operator=(const T &);
};
}  // namespace pybind11
namespace py = pybind11;

#define PYBIND11_MODULE(name, module) static void __define_module(::pybind11::module_ &module)

#pragma clang force_cuda_host_device end
