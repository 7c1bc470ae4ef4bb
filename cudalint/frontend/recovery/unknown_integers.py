"""Which unknown types are integers.

    index_t i = blockIdx.x * blockDim.x + threadIdx.x;  wave[i] = 0;

`i` is a subscript, so `index_t` is one. Its width and its sign stay unknown.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from cudalint.frontend.project_files import File
from cudalint.regexes import regex

_REACH_BYTES = 4000
_MOST_DECLARATIONS = 40
_NAMED_SO = regex(
    r"(?!\w*atomic)(?:\w*_)?(?:(?:index|idx|size|count|offset)(?:_?t|_?type)?|u?int\d*(?:_t)?|[iu](?:32|64))",
    re.IGNORECASE,
)
_OPERAND = rb"(?<![\w.>])%b\b(?!\s*(?:[.(\[]|->|::))"
# In a subscript with no call or cast, beside `%`, stepped, or given a thread's number.
_AS_INTEGER = (
    rb"\[(?:[^\[\]();?]|(?<![\w>])\()*?@(?:[^\[\]();?]|\)(?!\s*\w))*\]|@\s*%|%\s*@"
    rb"|\A@\s*=[\s(]*(?:(?:threadIdx|blockIdx|blockDim|gridDim)\.[xyz][\s*+()]*)+[;,]"
)
_THREAD_INDEX = regex(rb"\b(?:int|unsigned|long|size_t|u?int\d+_t)\s+(\w+)\s*=[^;]*Idx\.")
_AS_OBJECT = rb"(?<![\w.>])%b\s*(?:\.|->|\[)"


def is_integer(name: str, files: Iterable[File]) -> bool:
    short = name.rpartition(":")[2].encode()
    declaration = rb"%b\s+(?:const\s+)?&?\s*([A-Za-z_]\w*)(?=\s*[=,;)])" % short
    is_used_so = bool(_NAMED_SO.fullmatch(short.decode()))
    for file in files:
        declared = list(re.finditer(declaration, file.code)) if short in file.words else []
        for variable in declared[:_MOST_DECLARATIONS]:
            reach = file.code[variable.start(1) : variable.end() + _REACH_BYTES]
            reach = re.split(rb"\n\}", reach, maxsplit=1)[0]
            if re.search(_AS_OBJECT % variable[1], reach):
                return False
            marked = re.sub(_OPERAND % variable[1], b"@", reach)
            is_used_so = (
                is_used_so or bool(re.search(_AS_INTEGER, marked)) or _bounds_threads(marked)
            )
    return is_used_so


def _bounds_threads(marked: bytes) -> bool:
    """Ex) `int i = threadIdx.x; if (i < @)`"""
    compared = rb"\b%b\s*(?:<=?|>=)\s*(?:\(\w+\)\s*)?@"
    return any(re.search(compared % index, marked) for index in _THREAD_INDEX.findall(marked))
