// Starting a POSIX thread. Its locks and waits are not declared, so each may do anything.
//
// Mentioned as: pthread_create
#pragma once
#pragma clang system_header
#include "std_thread.h"
#pragma clang force_cuda_host_device begin

using pthread_t = unsigned long;

inline int pthread_create(pthread_t *thread, const void *attributes, void *(*work)(void *),
                          void *argument) {
  *thread = __cudalint::opaque<pthread_t>();
  std::__run_thread(work, argument);
  return 0;
}

#pragma clang force_cuda_host_device end
