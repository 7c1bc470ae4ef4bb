// The rarer functions of Thrust's complex numbers. Their values are not followed.
//
// Mentioned as: thrust/complex
#pragma once
#pragma clang system_header
#include "thrust.h"
#pragma clang force_cuda_host_device begin

namespace thrust {

#define __CUDALINT_OF_COMPLEX(name) template <class T> complex<T> name(complex<T>);
__CUDALINT_OF_COMPLEX(sqrt)
__CUDALINT_OF_COMPLEX(log)
__CUDALINT_OF_COMPLEX(log10)
__CUDALINT_OF_COMPLEX(sin)
__CUDALINT_OF_COMPLEX(cos)
__CUDALINT_OF_COMPLEX(tan)
__CUDALINT_OF_COMPLEX(sinh)
__CUDALINT_OF_COMPLEX(cosh)
__CUDALINT_OF_COMPLEX(tanh)
template <class T> T arg(complex<T>);
template <class T> complex<T> pow(complex<T>, complex<T>);
template <class T, class By>
__cudalint::only<__is_arithmetic(By), complex<decltype(T() * By())>> pow(complex<T>, By);
template <class T, class Angle> complex<decltype(T() + Angle())> polar(T length, Angle);

}  // namespace thrust

#pragma clang force_cuda_host_device end
