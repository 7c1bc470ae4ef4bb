"""What a file's name and raw bytes say of it, before anything is decoded or parsed."""

from __future__ import annotations

import codecs
import contextlib
import os
import re

from cudalint.sources.decoding import decode
from cudalint.sources.source import SourceError

_CPP_HEADERS = (".h", ".hh", ".hpp", ".hxx", ".h++", ".inl", ".inc", ".ipp", ".tpp", ".tcc", ".def")
# With all that pre-commit takes for C++, since the hook is given those.
_CPP_SOURCES = (".c", ".cc", ".cpp", ".cxx", ".c++", ".ccm", ".cppm", ".cxxm", ".c++m", ".ixx")
CPP_SUFFIXES = (*_CPP_HEADERS, *_CPP_SOURCES, ".mm", ".ino")

_MAX_BYTES = 16 * 1024 * 1024
# Searching for these is many times quicker than for a pattern, and most files have none.
_HINTS = (b"__global__", b"__device__", b"Idx.x", b"cuda", b"_CUDA", b"Launch", b"<<<", b"<< <")
_LAUNCH = rb"<<(?<!<<<) ?<(?!<)|cudaLaunch|cuLaunch|\b(?:Gpu|Cuda)LaunchKernel\b"
_CUDA = rb"__global__|__device__|(?:thread|block)Idx\.x|cuda[A-Z]|GOOGLE_CUDA|" + _LAUNCH

# What is left open runs to the end, so that no text takes quadratic time: this has no time limit.
_COMMENT_OR_STRING = rb"""(?sx)
    //(?:[^\r\n\\]+|\\\r?\n|\\)* | /\*.*?(?:\*/|\Z) | '(?:\\?"|\\\\)'
  | "(?<=R")([^\s()\\"]{0,16})\(.*?(?:\)\1"|\Z) | "(?:[^"\\\n]+|\\.)*"?
"""


def is_header(path: str) -> bool:
    return path.lower().endswith((".cuh", *_CPP_HEADERS))


def is_cpp(path: str) -> bool:
    """Whether only the file's content can tell if it is CUDA."""
    return path.lower().endswith(CPP_SUFFIXES)


def code_of(text: bytes) -> bytes:
    return re.sub(_COMMENT_OR_STRING, b" ", text)


def mentions_cuda(text: bytes) -> bool:
    return any(hint in text for hint in _HINTS) and re.search(_CUDA, text) is not None


def has_launch(text: bytes) -> bool:
    return mentions_cuda(text) and re.search(_LAUNCH, text) is not None


def searchable_text(path: str) -> bytes:
    """The file's bytes, with its ASCII as ASCII. A file that cannot be read is empty."""
    data = b""
    with contextlib.suppress(OSError, SourceError):
        if os.path.isfile(path):  # reading a FIFO or a device might never end
            with open(path, "rb", buffering=0) as file:
                data = file.read(min(os.fstat(file.fileno()).st_size, _MAX_BYTES))
        if b"\0" in data[:100]:  # Ex) UTF-16
            return decode(data).encode(errors="replace")
    # Ex) UTF-16 that is cut off, which must fail if it holds CUDA
    data = data.removeprefix(codecs.BOM_UTF8).replace(b"\0", b"")
    return data if b"\n" in data else data.replace(b"\r", b"\n")
