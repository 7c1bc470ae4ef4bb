"""Which name an error finds undeclared, and whether it is used as a value, a type or a template."""

from __future__ import annotations

import re

from cudalint.frontend.clang.translation import Error
from cudalint.frontend.recovery.made_up import Role, Unknown
from cudalint.regexes import regex

_IN_NAMESPACE = r"(?: in namespace '([\w:]+)')?$"
_UNDECLARED = regex(r"(?:use of undeclared identifier|no member named) '(\w+)'" + _IN_NAMESPACE)
_UNKNOWN_TYPE = regex(r"(?:unknown type name|no type named) '(\w+)'" + _IN_NAMESPACE)
_UNKNOWN_TEMPLATE = regex(r"no template named '(\w+)'" + _IN_NAMESPACE)
_QUALIFIED_NAME = regex(rb"\w+(?:::\w+)*")
_AFTER_VALUE = regex(rb"\s*(?:[-+/%,;.)\]}?|^=!(\[]|:(?!:)|>>>|[*&<>]+=?\s)")
_AFTER_TYPE = regex(rb"\s*[*&]*[A-Za-z_]")
_DECLARES_A_POINTER = regex(rb"[*&]+\s+(?:const\s+|__restrict__\s+)*[A-Za-z_]\w*\s*[,)=;(]")
_SPACED_POINTER = regex(rb"\s+[*&]+\s+(?:const\s+|__restrict__\s+)*[A-Za-z_]\w*\s*[,)]")
_REST_OF_HEADING = regex(rb"[^;{}()]*\)\s*(?:const\b|noexcept\b|override\b|\s)*\{")
_STARTS_A_HEADING = regex(rb"[\w>*&]\s*\b(?!(?:if|while|switch|constexpr)\b)[\w:]+\s*\([^;{}()]*$")
_BEFORE_TYPE = regex(rb"(?:\)\s*->|\b(?:class|typename)\s+\w+\s*=)\s*(?:\w+::)*$")
_OPENS_ARGUMENTS = regex(rb"(?<!<)<(?:\w+::)*$")
_TEMPLATE_CALL = regex(rb"<[\w\s:,*<>]+>\s*\(")
_INNER_TEMPLATE = regex(rb"<[\w\s:,*]+>\s*>")
_CALLED = regex(rb"\w+\s*\(")
_END = regex(rb"\s*;")
_CALL = regex(rb"\s*\(")


def named_by(error: Error, *, even_if_called: bool) -> Unknown | None:
    """Outside templates, clang keeps a call of an undeclared name by itself."""
    for role, pattern in ((Role.TEMPLATE, _UNKNOWN_TEMPLATE), (Role.TYPE, _UNKNOWN_TYPE)):
        if missing := pattern.match(error.message):
            # Ex) `cub::unheard_of(n);`, which clang takes for a declaration of `n`
            is_called = missing[2] and _CALLED.match(error.file.code, error.offset)
            return Unknown(Role.VALUE if is_called else role, _qualified(missing[2], missing[1]))
    missing = _UNDECLARED.match(error.message)
    if not missing:
        return None
    code = error.file.code
    written = _QUALIFIED_NAME.match(code, error.offset)
    if not written or written[0].split(b"::")[0].decode() != missing[1]:  # in a macro's body
        # Ex) `Reader<T> reader(image);`
        declares = re.search(rb"\b%b\s*<[^;(){}|&]*>\s*\w+\s*[(;=]" % missing[1].encode(), code)
        return Unknown(
            Role.TEMPLATE if declares else Role.VALUE, _qualified(missing[2], missing[1])
        )
    name = _qualified(missing[2], written[0].decode())
    before = code[max(written.start() - 200, 0) : written.start()].rstrip()
    if before.endswith((b";", b"{", b"}")) and _END.match(code, written.end()):
        return None  # Ex) `MY_SYNC;` may do anything, which a lost statement says
    if _is_in_cast(before, code[written.end() : written.end() + 16]):
        return Unknown(Role.TYPE, name)
    if not even_if_called and "::" not in name and _CALL.match(code, written.end()):
        return None
    if before.endswith((b"<", b",")) and _INNER_TEMPLATE.match(code, written.end()):
        return Unknown(Role.TEMPLATE, name)  # Ex) `match<Distance<T> >(a, b)`
    if _TEMPLATE_CALL.match(code, written.end()):
        return Unknown(Role.VALUE, name)
    # A name from a library that is missing, as in `shared_ptr<pool::buffer<T>>`.
    if "::" in name and code[written.end() : written.end() + 1] == b"<":
        return Unknown(Role.TEMPLATE, name)
    if "::" in name and _OPENS_ARGUMENTS.search(before) and code.startswith(b">", written.end()):
        return Unknown(Role.TYPE, name)
    if _BEFORE_TYPE.search(before[-80:]) or _is_spaced_parameter(before, code, written.end()):
        return Unknown(Role.TYPE, name)
    # Ex) `void run(lib::Context* context)`, where `a* b` would be an odd way to multiply
    if "::" in name and _DECLARES_A_POINTER.match(code, written.end()):
        return Unknown(Role.TYPE, name)
    if _AFTER_VALUE.match(code, written.end()):
        return Unknown(Role.VALUE, name)
    return Unknown(Role.TYPE, name) if _AFTER_TYPE.match(code, written.end()) else None


def _is_in_cast(before: bytes, after: bytes) -> bool:
    """Ex) `(index_t)i` and `(const real_t *)p`, but not `if (ready) i` or `f(ready)`"""
    opens = re.search(rb"(?:[^\w\s]|\breturn)\s*\((?:const)?$", before[-32:])
    return bool(opens and re.match(rb"\s*(?:\*+\s*\)|\)\s*[\w(])", after))


def _is_spaced_parameter(before: bytes, code: bytes, end: int) -> bool:
    """Ex) `void run(lib::Log * log) {`, but not `if (lib::rows * n) {`"""
    return bool(
        _SPACED_POINTER.match(code, end)
        and _REST_OF_HEADING.match(code, end)
        and _STARTS_A_HEADING.search(before)
    )


def _qualified(scope: str | None, name: str) -> str:
    return f"{scope}::{name}" if scope else name
