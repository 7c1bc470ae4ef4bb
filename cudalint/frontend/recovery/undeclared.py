"""An undeclared name costs its whole statement or class; one declared as unknown, only itself."""

from __future__ import annotations

import re
from collections.abc import Collection

from cudalint.frontend.clang import kinds, queries
from cudalint.frontend.clang.libclang import Cursor
from cudalint.frontend.clang.translation import Error
from cudalint.frontend.lowering.state import Unit
from cudalint.frontend.recovery import unknown_integers, unknown_names
from cudalint.frontend.recovery.damage import errors_in
from cudalint.frontend.recovery.edits import Edits
from cudalint.frontend.recovery.macros import phrases
from cudalint.frontend.recovery.made_up import Role, Unknown
from cudalint.ir.spans import Span
from cudalint.regexes import regex
from cudalint.sources import scanning, scopes

_QUALIFIED = regex(rb"((?:\w+::)+)(\w+)")
_MACRO_FIRST = regex(r"[^({]*?\b[A-Z][A-Z\d]*_[A-Z\d_]+\s+\w")
_ALIAS = regex(rb"using\s+(\w+)\s*=")
_USING = regex(rb"[ \t]*(using\s+(?:\w*::)+(\w+)\s*;)")
_NOT_DECLARED = ("use of undeclared identifier", "no member named")
_CLASSES = kinds.RECORDS | kinds.CLASS_TEMPLATES
_BEFORE_FIELD_TYPE = regex(
    rb"\s*(?:(?:(?:public|private|protected)\s*:|(?:const|volatile|mutable|typename)\b)\s*)*"
)
_AFTER_FIELD_TYPE = regex(rb"(?:[\s*&]|const\b)+\w+\s*[;,=\[{]")


def needed_by(unit: Unit, users: list[Span]) -> list[Span]:
    """Add the classes, aliases, variables and device functions that some code reaches by name."""
    classes = [it for it in unit.members.of_project if it.kind in _CLASSES]
    broken = [unit.span(it) for it in classes if queries.is_invalid(it)]
    found = dict.fromkeys([*users, *(it for it in broken if any(map(it.holds, users)))])
    pending, seen = list(found), set[bytes]()
    while pending:
        span = pending.pop()
        words = scanning.words(unit.translation.file_of(span).code[span.start : span.end]) - seen
        seen |= words
        for word in words:
            for cursor in unit.members.named(word.decode(errors="replace")):
                if _may_be_needed(unit, cursor) and (used := unit.span(cursor)) not in found:
                    found[used] = None
                    pending.append(used)
    return list(found)


def _may_be_needed(unit: Unit, declaration: Cursor) -> bool:
    if declaration.kind in kinds.FUNCTIONS:
        if queries.is_invalid(declaration) and _MACRO_FIRST.match(unit.span(declaration).text):
            return True  # the macro may stand for `__device__`
        return any(attribute.kind == kinds.DEVICE for attribute in declaration.attributes())
    if declaration.kind in _CLASSES:
        # One member of unknown type makes clang silently drop each use of the others.
        fields = (it for it in declaration.children() if it.kind == kinds.FIELD)
        return any(map(queries.is_invalid, (declaration, *fields)))
    return declaration.kind in (*kinds.ALIASES, kinds.VARIABLE)


def repair(
    unit: Unit, edits: Edits, needed: list[Span], templates: list[Span], macros: Collection[str]
) -> set[Error]:
    """Return the errors that are mended. `templates` are those whose instantiation failed."""
    errors = list(dict.fromkeys(unit.translation.errors))
    mended = _replace_field_types(unit, edits, needed)
    mended.update(error for error in errors if _drop_using_declaration(unit, edits, error))
    if edits.brackets:
        mended.update(error for error in errors if _drop_namespace(unit, edits, error))
    in_templates = set(errors_in(errors, templates))
    found = (
        (error, unknown_names.named_by(error, even_if_called=error in in_templates))
        for error in errors
        if error not in mended
    )
    fresh = {
        error: new
        for error, new in found
        if new and new.name not in edits.names and new.name not in macros
    }
    if not errors_in(fresh, needed):
        return mended
    # Ex) `Half::rows` may come back with `using Half = Tile<32>;`, once `Tile` is mended.
    aliases = {it.decode() for file in unit.translation.files for it in _ALIAS.findall(file.code)}
    waiting = {error for error, new in fresh.items() if new.name.rpartition("::")[0] in aliases}
    if mended or len(waiting) < len(fresh):
        fresh = {error: new for error, new in fresh.items() if error not in waiting}
        messages = {f"use of undeclared identifier '{alias}'" for alias in aliases}
        mended |= waiting | {it for it in errors if it.message in messages and it not in fresh}
    types = {it.name for it in (*edits.names.values(), *fresh.values()) if it.role is Role.TYPE}
    fresh = {error: _out_of_types(edits, error, new, types) for error, new in fresh.items()}
    for unknown in sorted(set(fresh.values())):
        if unknown.name not in edits.names:
            edits.names[unknown.name] = _refined(unknown, unit)
    dropped = []
    for error, unknown in fresh.items():
        role = edits.names[unknown.name].role
        (edits.causes if role is Role.INTEGER else edits.hidden_errors).append(error)
        if arguments := _drop_template_arguments(edits, error, role):
            dropped.append(arguments)
    edits.count += 1
    return mended.union(fresh, errors_in(errors, dropped))


def _out_of_types(edits: Edits, error: Error, unknown: Unknown, types: set[str]) -> Unknown:
    """Ex) `Format::wide` becomes `Format__wide`, since no name is both a type and a namespace."""
    scope, _, name = unknown.name.rpartition("::")
    written = _QUALIFIED.match(error.file.code, error.offset)
    if scope not in types or not written or written[2] != name.encode():
        return unknown
    edits.overwrite(error.file, written.end(1) - len("::"), written.end(1), b"__")
    return unknown._replace(name=f"{scope}__{name}")


def _refined(unknown: Unknown, unit: Unit) -> Unknown:
    files = unit.translation.files
    is_integer = unknown.role is Role.TYPE and unknown_integers.is_integer(unknown.name, files)
    return unknown._replace(role=Role.INTEGER) if is_integer else unknown


def _drop_template_arguments(edits: Edits, error: Error, role: Role) -> Span | None:
    """Ex) `lib::array<float, 4>` and `lib::scale<float>(x)`: no declaration takes all kinds."""
    written = phrases.name_at(error.file.code, error.offset)
    if not written.endswith(b">"):
        return None
    start, end = error.offset + written.index(b"<"), error.offset + len(written)
    if role is Role.VALUE and phrases.token_at(error.file.code, end) == b"(":
        edits.overwrite(error.file, start, end)
    elif role is Role.TEMPLATE and re.search(rb"[<,]\s*(?:\d|true|false|k[A-Z])", written):
        edits.overwrite(error.file, start + 1, end - 1)
    else:
        return None
    return Span(error.file.source, start, end + len(b"()"))


def _drop_using_declaration(unit: Unit, edits: Edits, error: Error) -> bool:
    """Ex) `using boost::shared_ptr;` doesn't say that it names a template. The name's uses do."""
    code = error.file.code
    line_start = code.rfind(b"\n", 0, error.offset) + 1
    using = _USING.match(code, line_start)
    if not using or error.offset >= using.end() or not error.message.startswith(_NOT_DECLARED):
        return False
    files = (it for it in unit.translation.files if using[2] in it.words)
    if any(re.search(rb"\b%b\s*<" % using[2], it.code) for it in files):
        edits.overwrite(error.file, *using.span(1))
        return True
    return False


def _drop_namespace(unit: Unit, edits: Edits, error: Error) -> bool:
    """Ex) `audio::gain`, where `gain` stands after an unknown `AUDIO_BEGIN`."""
    written = _QUALIFIED.match(error.file.code, error.offset)
    if not written or not error.message.startswith("use of undeclared identifier"):
        return False
    is_within = any(
        bracket.file is declaration.file and bracket.start < declaration.start
        for declaration in map(unit.span, unit.members.named(written[2].decode()))
        for bracket in edits.brackets
    )
    if is_within and _may_open(unit, edits, written[1]):
        edits.overwrite(error.file, *written.span(1))
        return True
    return False


def _may_open(unit: Unit, edits: Edits, namespace: bytes) -> bool:
    """`other::gain` may be another function, unless a macro bears that name or it is a kernel."""
    outermost = namespace.partition(b":")[0].decode().lower()
    is_named = any(outermost in bracket.text.lower() for bracket in edits.brackets)
    return is_named or any(
        site.text.kernel_name.encode().startswith(namespace) for site in unit.sites
    )


def _replace_field_types(unit: Unit, edits: Edits, needed: list[Span]) -> set[Error]:
    """Ex) `log::Sink<char, 64> *sink;`. Whatever is wrong with its type, the field can stay."""
    fields = []
    for cursor in (it for it in unit.members.of_project if it.kind in _CLASSES):
        span = unit.span(cursor)
        if span not in needed or not unit.damage.within(span):
            continue
        file = unit.translation.file_of(span)
        code = unit.translation.active_code(span)
        braces = scopes.Scopes(code)
        for error in errors_in(unit.translation.errors, [span]):
            at = error.offset - span.start
            lead = _BEFORE_FIELD_TYPE.match(code, scopes.statement_start(code, at))
            start = lead.end() if lead else at
            end = start + len(written := phrases.name_at(code, start))
            is_field = start <= at < end and _AFTER_FIELD_TYPE.match(code, end)
            if not is_field or braces.kind(at) is not scopes.Kind.RECORD:
                continue
            name = written.decode(errors="replace")
            if b"<" in written or not unknown_integers.is_integer(name, unit.translation.files):
                edits.overwrite(
                    file, span.start + start, span.start + end, edits.placeholder_type()
                )
                edits.causes.append(error)
                last = scopes.statement_end(code, end)
                fields.append(Span(span.file, span.start + start, span.start + last))
    return set(errors_in(unit.translation.errors, fields))
