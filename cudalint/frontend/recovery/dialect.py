"""Respelling declarations that nvcc takes and clang refuses.

__shared__ alignas(16) float tile[256];       clang takes only C's `_Alignas` there
__device__ __shared__ float tile[256];        and no `__device__` on a local variable
__shared__ Point corners[4];                  nor a constructor, which nvcc just does not run
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from cudalint.frontend.clang.translation import Error
from cudalint.frontend.recovery.edits import Edits
from cudalint.sources.scopes import statement_start

_MARKED_SHARED = b'__attribute__((annotate("shared")))'
# By the start of clang's message: the words of the declaration to replace, and their replacements.
_RESPELLINGS = {
    "an attribute list cannot appear here": {b"alignas": b"_Alignas"},
    "'alignas' attribute cannot be applied to types": {b"alignas": b"_Alignas"},
    "__constant__, __device__, and __managed__ are not allowed on non-static": {b"__device__": b""},
    "initialization is not supported for __shared__": {
        b"__shared__": _MARKED_SHARED,
        b"__device__": b"",
        b"static": b"",
    },
}


def respell(errors: Iterable[Error], edits: Edits) -> bool:
    """Tell whether anything was edited."""
    before = edits.count
    for message, file, offset in errors:
        words = next((it for start, it in _RESPELLINGS.items() if message.startswith(start)), {})
        start = statement_start(file.code, offset) if words else offset
        declaration = file.code[start : file.code.find(b";", offset)] if words else b""
        is_in_memory_space = re.search(rb"__(?:shared|constant|device)__", declaration)
        for word in re.finditer(rb"\w+", declaration) if is_in_memory_space else ():
            if (text := words.get(word[0])) is not None:
                edits.overwrite(
                    file, start + word.start(), start + word.end(), edits.shorthand(text)
                )
    return edits.count > before
