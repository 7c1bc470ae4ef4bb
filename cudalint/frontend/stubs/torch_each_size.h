// Where a launch says how many bytes a kernel's shared array has, they must fit each type that is
// dispatched. So a dispatch then runs its body for one type of each size.
//
// Mentioned as: extern+__shared__
#pragma once
#pragma clang system_header
#include "torch_tested_types.h"

#undef __CUDALINT_CHOOSER
#define __CUDALINT_CHOOSER tensor_dispatch_each
