"""Whether a C++ file holds kernels or launches, and for which platform, told without parsing it."""

from __future__ import annotations

import os
import re
from enum import Enum

from cudalint.records import NamedTuple
from cudalint.sources.file_kinds import CPP_SUFFIXES, code_of, is_header, searchable_text

_HIP_SUFFIX = ".hip"
CXX_SUFFIXES = (*CPP_SUFFIXES, _HIP_SUFFIX)

# Most files have none of these, and cost only the reading.
_HINTS = (b"__global__", b"<<<", b"<< <", b"cudaLaunch", b"LaunchKernel", b"Idx.x", b"hip_runtime")

# These are compiled when first used, which most runs never do.
_QUOTED_INCLUDE = rb'#[ \t]*include[ \t]*"([^\r\n"]*)"'
# Ex) `#define __global__` and `#ifndef __global__` are what a header for CPU builds has.
_MACRO_NAMED = rb"\#[ \t]*(?:define|undef|ifn?def)[ \t]+\w+|defined[\s(]+\w+"
_KERNEL_OR_LAUNCH = rb"""(?x)
    __global__\b [^;{}(]{1,500} \( [^;{}]{1,8000} \{
  | <<(?<!<<<)[ \t]*<(?!<) [^;]{1,1000}? >[ \t]*>[ \t]*> [\s\\]* \(
  | (?:cudaLaunch(?:Cooperative)?|(?:hip|\bGpu|\bCuda)Launch)Kernel\w* \s* [(<] (?!\s*const\b)
"""
# Ex) `MY_KERNEL void fill(float *to) { to[threadIdx.x] = 0; }`. Headers are left to includers.
_THREAD_INDEX = rb"\b(?:thread|block)Idx\.x\b"
_CUDA = rb"\bcuda[A-Z]|\bcuda(?:_\w+)?\.h\b|\.cuh\b|\b__CUDACC__\b|\b__NVCC__\b"
_HIP = rb"\bhip[A-Z]\w+|<hip/|\b__builtin_amdgcn_"


class Platform(Enum):
    CUDA = "CUDA"
    HIP = "HIP"


class DeviceCode(NamedTuple):
    """A file that uses both platforms is CUDA. `platform` is None if it shows neither."""

    has_kernels_or_launches: bool
    platform: Platform | None


def inspect(path: str) -> DeviceCode:
    if not os.access(path, os.R_OK):  # It may hold kernels, so it fails with the reason.
        return DeviceCode(True, None)
    return inspect_text(path, searchable_text(path))


def inspect_text(path: str, data: bytes) -> DeviceCode:
    is_hip = path.lower().endswith(_HIP_SUFFIX)
    if not is_hip and not any(hint in data for hint in _HINTS):
        return DeviceCode(False, None)
    code = code_of(re.sub(_QUOTED_INCLUDE, rb"#include <\1>", data))
    uses = re.sub(_MACRO_NAMED, b"#", code)
    found = re.search(_KERNEL_OR_LAUNCH, uses) or (
        not is_header(path) and re.search(_THREAD_INDEX, uses)
    )
    if not is_hip and re.search(_CUDA, code):
        return DeviceCode(bool(found), Platform.CUDA)
    return DeviceCode(bool(found), Platform.HIP if is_hip or re.search(_HIP, code) else None)
