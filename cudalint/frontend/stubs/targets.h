// libcu++'s choice of code by where it runs. Code for a later GPU than the target is not read.
//
// Mentioned as: NV_IF_TARGET NV_IF_ELSE_TARGET
// Replaces: nv/target
#pragma once
#pragma clang system_header

// Takes off the brackets around a piece of code, if it has any.
#define __CUDALINT_CODE(code) __CUDALINT_DROP_MARK(__CUDALINT_MARK code)
#define __CUDALINT_MARK(...) __CUDALINT_MARK __VA_ARGS__
#define __CUDALINT_DROP_MARK(...) __CUDALINT_PASTE_MARK(__VA_ARGS__)
#define __CUDALINT_PASTE_MARK(...) __GONE##__VA_ARGS__
#define __GONE__CUDALINT_MARK

// A target is the name of a macro that chooses between two pieces of code.
#define __CUDALINT_ALWAYS(yes, no) { __CUDALINT_CODE(yes) }
#define __CUDALINT_NEVER(yes, no) { __CUDALINT_CODE(no) }
#define __CUDALINT_ON_DEVICE(yes, no) \
  { if (__cudalint::is_on_device()) { __CUDALINT_CODE(yes) } else { __CUDALINT_CODE(no) } }
#define __CUDALINT_ON_HOST(yes, no) __CUDALINT_ON_DEVICE(no, yes)

#define NV_IF_TARGET(target, yes, ...) target(yes, __VA_ARGS__)
#define NV_IF_ELSE_TARGET(target, yes, no) target(yes, no)

#define NV_ANY_TARGET __CUDALINT_ALWAYS
#define NV_NO_TARGET __CUDALINT_NEVER
#define NV_IS_DEVICE __CUDALINT_ON_DEVICE
#define NV_IS_HOST __CUDALINT_ON_HOST

#if __CUDA_ARCH__ >= 530
#define NV_PROVIDES_SM_53 NV_IS_DEVICE
#else
#define NV_PROVIDES_SM_53 NV_NO_TARGET
#endif

#if __CUDA_ARCH__ >= 600
#define NV_PROVIDES_SM_60 NV_IS_DEVICE
#else
#define NV_PROVIDES_SM_60 NV_NO_TARGET
#endif

#if __CUDA_ARCH__ >= 610
#define NV_PROVIDES_SM_61 NV_IS_DEVICE
#else
#define NV_PROVIDES_SM_61 NV_NO_TARGET
#endif

#if __CUDA_ARCH__ >= 700
#define NV_PROVIDES_SM_70 NV_IS_DEVICE
#else
#define NV_PROVIDES_SM_70 NV_NO_TARGET
#endif

#if __CUDA_ARCH__ >= 750
#define NV_PROVIDES_SM_75 NV_IS_DEVICE
#else
#define NV_PROVIDES_SM_75 NV_NO_TARGET
#endif

#if __CUDA_ARCH__ >= 800
#define NV_PROVIDES_SM_80 NV_IS_DEVICE
#else
#define NV_PROVIDES_SM_80 NV_NO_TARGET
#endif

#if __CUDA_ARCH__ >= 860
#define NV_PROVIDES_SM_86 NV_IS_DEVICE
#else
#define NV_PROVIDES_SM_86 NV_NO_TARGET
#endif

#if __CUDA_ARCH__ >= 890
#define NV_PROVIDES_SM_89 NV_IS_DEVICE
#else
#define NV_PROVIDES_SM_89 NV_NO_TARGET
#endif

#if __CUDA_ARCH__ >= 900
#define NV_PROVIDES_SM_90 NV_IS_DEVICE
#else
#define NV_PROVIDES_SM_90 NV_NO_TARGET
#endif

#if __CUDA_ARCH__ >= 1000
#define NV_PROVIDES_SM_100 NV_IS_DEVICE
#else
#define NV_PROVIDES_SM_100 NV_NO_TARGET
#endif

#if __CUDA_ARCH__ >= 1200
#define NV_PROVIDES_SM_120 NV_IS_DEVICE
#else
#define NV_PROVIDES_SM_120 NV_NO_TARGET
#endif
