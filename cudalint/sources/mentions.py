"""Where a text defines functions, and where it uses their names. Nothing is parsed.

    void scale(float *v, int n);                 a declaration, which is no use
    void step(float *v) { scale(v, 1000); }      a use, held by `step`
    Step steps[] = {scale};                      a use that no function holds
    float zoom(float scale) { return scale; }    a variable of that name, which is no use

A mention counts as a use unless it plainly is a declaration or a variable, so there may be too
many, but not too few.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from functools import cached_property

from cudalint.records import NamedTuple
from cudalint.regexes import regex
from cudalint.sources import scanning
from cudalint.sources.scopes import Kind, kind_of, statement_start

_MAX_LEAD_BYTES = 300
_MAX_HEADING_BYTES = 4_000
_ANGLED = rb"<(?:[^<>(){};]|<(?:[^<>(){};]|<[^<>(){};]*>)*>)*>"
_OPENING = regex(rb"\s*(?:%b\s*)?\(" % _ANGLED)
_CALLED = regex(rb"\b([A-Za-z_]\w*)\s*(?:%b\s*)?\(" % _ANGLED)
_QUALIFIERS = regex(rb"(?:\b\w+\s*::\s*)*\Z")
_DECORATION = regex(rb"\b(?:__\w+__|__declspec|decltype|alignas)\s*\((?:[^()]|\([^()]*\))*\)")
_TYPE_END = regex(rb"(?:\b(?!(?:return|else|do|throw|case)\b)\w+|[*&>])[\s\\]*\Z")
# Ex) `float *scale` and `x * scale`, but not `= &scale` or `return scale`
_BEFORE_A_VARIABLE = rb"(?:\b(?!(?:return|else|do|throw)\b)\w+(?:\s|\s*[*&]+)|(?<!-)>)\s*"
_AFTER_A_VARIABLE = regex(rb"\s*[-+*/%=.\[]")
_BRACE = regex(rb"[{}]")


class Definition(NamedTuple):
    """`name` is empty where no call can name it, as for a constructor or `TEST(a, b) {`."""

    name: str
    scopes: tuple[bytes, ...]  # its namespaces and classes
    parameters: bytes
    is_internal: bool
    is_method: bool  # or is written with its namespace
    start: int  # of the body
    end: int

    @property
    def identity(self) -> object:
        """All that text can tell of which function is meant."""
        return self.name, self.scopes, count_of(self.parameters)


class Use(NamedTuple):
    """`arguments` is None unless the name is called. `macro` is the one whose body has the use."""

    offset: int
    holder: Definition | None
    arguments: bytes | None
    macro: str | None


class Mentions:
    """`code` has its comments and literals masked."""

    def __init__(self, code: bytes) -> None:
        self.code = code

    def uses(self, name: str) -> list[Use]:
        found = re.finditer(rb"%b\b(?<!\w%b)" % ((re.escape(name.encode()),) * 2), self.code)
        return [use for it in found if (use := self._use(*it.span()))]

    def settings(self, name: str) -> list[int]:
        """Return where a name is assigned to, or is given a value in a constructor's list."""
        word, code = re.escape(name.encode()), self.code
        found = re.finditer(rb"\b%b\s*=(?!=)|[,:]\s*%b\s*[({]" % (word, word), code)
        declared: list[int] = []
        settings = []
        for at in (it.start() for it in found):
            lead = code[max(at - _MAX_LEAD_BYTES, 0) : at]
            if re.search(_BEFORE_A_VARIABLE + rb"\Z", lead):
                declared.append(at)
            elif lead.endswith((b".", b"->")) or not self._is_a_local(at, declared):
                settings.append(at)
        return settings

    def _is_a_local(self, at: int, declared: list[int]) -> bool:
        starts = (it.start for it in self.definitions if it.start < at < it.end)
        return any(start < other for start in starts for other in declared)

    def names_in(self, definition: Definition) -> set[str]:
        words = scanning.IDENTIFIER.findall(self.code, definition.start, definition.end)
        return set(map(bytes.decode, set(words)))

    def is_conditional(self, offset: int) -> bool:
        keywords = [it[1] for it in self._directives if it.start() < offset]
        return sum(it.startswith(b"if") for it in keywords) > keywords.count(b"endif")

    @cached_property
    def definitions(self) -> list[Definition]:
        """All braces that lie in no function, but those of namespaces and records."""
        code = scanning.DIRECTIVE.sub(lambda it: b" " * len(it[0]), self.code)
        found: list[Definition] = []
        around: list[bytes] = []
        depth = start = 0
        heading = b""
        for brace in _BRACE.finditer(code):
            if depth:
                depth += 1 if brace[0] == b"{" else -1
                if not depth:
                    found.append(_definition(heading, around, start, brace.end()))
            elif brace[0] == b"}":
                del around[-1:]
            else:
                start = brace.start()
                lead = code[max(start - _MAX_HEADING_BYTES, 0) : start]
                heading = b" ".join(lead[statement_start(lead, len(lead)) :].split())
                if kind_of(heading) is Kind.FUNCTION:
                    depth = 1
                else:
                    around.append(heading)
        if depth:  # the last body was left open
            found.append(_definition(heading, around, start, len(code)))
        return found

    @cached_property
    def defined(self) -> dict[str, list[Definition]]:
        by_name: dict[str, list[Definition]] = {}
        for definition in self.definitions:
            by_name.setdefault(definition.name, []).append(definition)
        return by_name

    @cached_property
    def macros(self) -> dict[str, set[str]]:
        """The names in each macro's definition."""
        defines = (it[2] for it in self._directives if it[1] == b"define")
        words = (map(bytes.decode, scanning.IDENTIFIER.findall(it)) for it in defines)
        return {name: set(rest) for name, *rest in filter(None, map(list, words))}

    @cached_property
    def declared(self) -> set[str]:
        """The functions that are declared or defined, and a few more names."""
        starts = [0, *(it.end for it in self.definitions)]
        ends = [*(it.start for it in self.definitions), len(self.code)]
        between = (_CALLED.findall(self.code, *it) for it in zip(starts, ends, strict=True))
        return {name.decode() for names in between for name in names}

    @cached_property
    def _directives(self) -> list[re.Match[bytes]]:
        return list(scanning.DIRECTIVE.finditer(self.code))

    def _use(self, start: int, end: int) -> Use | None:
        code = self.code
        count = bisect_right(self._directives, start, key=re.Match.start)
        earlier = self._directives[max(count - 1, 0) : count]
        directive = earlier[-1] if earlier and start < earlier[-1].end() else None
        if directive and directive[1] != b"define":
            return None
        index = bisect_right(self.definitions, start, key=lambda it: it.start)
        holder = self.definitions[index - 1] if index else None
        holder = holder if holder and start < holder.end and not directive else None
        after = earlier[-1].end() if earlier and not directive else 0
        lead = code[max(start - _MAX_LEAD_BYTES, after, 0) : start]
        lead = _QUALIFIERS.sub(b"", without_angles(lead[statement_start(lead, len(lead)) :]))
        opening = _OPENING.match(code, end)
        if _is_declaration(lead, bool(opening), is_in_body=bool(holder or directive)):
            return None
        if not opening and not directive and self._is_variable(start, end, holder):
            return None
        closing = opening and scanning.closing_bracket(code, opening.end() - 1)
        arguments = code[opening.end() : closing] if opening and closing else None
        macro = directive and scanning.IDENTIFIER.search(directive[2])
        return Use(start, holder, arguments, macro[0].decode() if macro else None)

    def _is_variable(self, start: int, end: int, holder: Definition | None) -> bool:
        """No function could stand where this name does, here or earlier in the same function."""
        code = self.code
        lead = code[max(start - _MAX_LEAD_BYTES, 0) : start]
        if lead.rstrip().endswith((b".", b"->")) or _AFTER_A_VARIABLE.match(code, end):
            return True
        if re.search(_BEFORE_A_VARIABLE + rb"\Z", lead):
            return True
        if holder is None or lead.rstrip().endswith(b"::"):
            return False
        declaration = _BEFORE_A_VARIABLE + re.escape(code[start:end]) + rb"\s*[=;,{\[]"
        return bool(re.search(declaration, holder.parameters + code[holder.start : start]))


def count_of(arguments: bytes) -> int:
    """Or of parameters. The commas of nested calls count too."""
    return without_angles(arguments).count(b",") + bool(arguments.strip())


def without_angles(code: bytes) -> bytes:
    return re.sub(_ANGLED, b" ", code)


def _is_declaration(lead: bytes, has_parameters: bool, is_in_body: bool) -> bool:
    if lead.split()[-1:] == [b"using"]:
        return True
    if not has_parameters:
        return False
    # Ex) `#define INSTANTIATE(T) template void scale<T>(T *, int);`
    if re.search(rb"\bvoid[\s\\]*\Z", lead):
        return True
    is_in_expression = b"=" in lead or lead.count(b"(") > lead.count(b")")
    return not is_in_body and not is_in_expression and bool(_TYPE_END.search(lead))


def _definition(heading: bytes, around: list[bytes], start: int, end: int) -> Definition:
    heading = without_angles(_DECORATION.sub(b" ", heading))
    # Ex) `INSTANTIATE(float) void step(...) {`, where only the last has a type before it
    for call in reversed([*_CALLED.finditer(heading.partition(b") :")[0])]):
        written = heading[: call.start()]
        lead = _QUALIFIERS.sub(b"", written)
        qualifiers = scanning.IDENTIFIER.findall(written, len(lead))
        scopes = (*(name for it in around for name in _scope_names(it)), *qualifiers)
        is_special = call[1] in (*scopes[-1:], b"operator", b"noexcept") or b"operator" in lead
        if _is_declaration(lead, True, is_in_body=False) and not is_special:
            closing = scanning.closing_bracket(heading, call.end() - 1)
            parameters = heading[call.end() : closing].strip()
            in_record = bool(around) and kind_of(around[-1]) is Kind.RECORD
            is_static = b"static" in lead.split() and not in_record
            return Definition(
                call[1].decode(),
                scopes,
                b"" if parameters == b"void" else parameters,
                is_static or any(it.endswith(b"namespace") for it in around),
                in_record or bool(qualifiers),
                start,
                end,
            )
    return Definition("", (), heading, False, b"::" in heading or bool(around), start, end)


def _scope_names(heading: bytes) -> list[bytes]:
    named = re.search(rb"\b(?:namespace|struct|class|union) ((?:\w|::)+)", without_angles(heading))
    return named[1].split(b"::") if named else []
