"""One spelling for a kernel's symbol, whether clang or nvcc mangled it.

Both follow the Itanium ABI. They differ in how they mark internal linkage and anonymous
namespaces, and clang's host pass names a kernel after its launch stub.
"""

from __future__ import annotations

import re

_STUB = "__device_stub__"
_ANONYMOUS = "_GLOBAL__N_"
# With relocatable device code, nvcc puts a counted file identifier before a static kernel.
_STATIC_PREFIX = re.compile(r"__nv_static_(\d{1,4})_")
_COMPONENT = re.compile(r"L?(\d{1,4})")
_ANONYMOUS_COMPONENT = re.compile(rf"(\d\d){_ANONYMOUS}")
# A template argument that is a static function: clang marks it L, nvcc gives it a namespace.
_STATIC_ARGUMENT = re.compile(r"L_Z(?:L|N\d+_INTERNAL_|N(?:\d+[a-z_]\w*?)L\d)")
_TOKEN = re.compile(r"(?P<repeat>S[0-9A-Z]*_)|[TA]\d*_|\d+E|(?P<length>\d{1,4})|.")


def canonical_symbol(symbol: str) -> str:
    if prefix := _STATIC_PREFIX.match(symbol):
        symbol = symbol[prefix.end() + int(prefix[1]) + 1 :]
    if not symbol.startswith("_Z"):
        return symbol.removeprefix(_STUB)
    position = 3 if symbol.startswith("_ZN") else 2
    head = symbol[:position]
    while component := _COMPONENT.match(symbol, position):
        position = component.end() + int(component[1])
        name = symbol[component.end() : position].removeprefix(_STUB)
        if name.startswith(_ANONYMOUS):
            name = _ANONYMOUS
        head += f"{len(name)}{name}"
    signature = _without_file_identifiers(symbol[position:])
    return head + (_outline(signature) if _STATIC_ARGUMENT.search(signature) else signature)


def _without_file_identifiers(signature: str) -> str:
    """Shorten the anonymous namespaces of template arguments and parameter types."""
    kept = ""
    while component := _ANONYMOUS_COMPONENT.search(signature):
        kept += signature[: component.start()] + _ANONYMOUS
        signature = signature[component.end(1) + int(component[1]) :]
    return kept + signature


def _outline(signature: str) -> str:
    """The names, values and types of a signature, without nvcc's namespace for static names.

    That namespace adds a level of nesting and renumbers every back-reference, so both are left
    out. Two kernels that differ in nothing else share a symbol, and get figures only if equal.
    """
    kept, position = [], 0
    while token := _TOKEN.match(signature, position):
        position = token.end() + int(token["length"] or 0)
        text = "S_" if token["repeat"] else signature[token.start() : position]
        if text not in ("L", "N", "E") and "_INTERNAL_" not in text:
            kept.append(text)
    return "".join(kept).replace("_ZS_", "_Z")  # A second static name refers back to the namespace.
