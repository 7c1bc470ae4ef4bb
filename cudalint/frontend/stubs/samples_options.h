// How the CUDA samples read a command line. With no arguments there are no options.
//
// Stands in for: helper_string.h helper_cuda.h helper_functions.h
// Mentioned as: checkCmdLineFlag getCmdLineArgument*
#pragma once
#pragma clang system_header
#pragma clang force_cuda_host_device begin

// Templates lose to a project's own functions of these names.
template <class = void> bool checkCmdLineFlag(int argc, const char *const *, const char *name) {
  return argc > 1 && __cudalint::opaque<bool>();
}
template <class = void> int getCmdLineArgumentInt(int, const char *const *, const char *name);
template <class = void> float getCmdLineArgumentFloat(int, const char *const *, const char *name);
template <class = void>
bool getCmdLineArgumentString(int, const char *const *, const char *name, char **value);

#pragma clang force_cuda_host_device end
