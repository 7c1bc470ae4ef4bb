"""Edits that win back what an error cost the tree. None of them moves a byte or invents a value."""

from __future__ import annotations

import re
import string
from collections.abc import Iterator
from typing import TYPE_CHECKING

from cudalint.frontend.clang import kinds, queries
from cudalint.frontend.clang.libclang import Cursor
from cudalint.frontend.clang.translation import Error, Translation
from cudalint.frontend.launch_sites import Site
from cudalint.frontend.lowering import declarations, launches, whole_program
from cudalint.frontend.lowering.state import Unit
from cudalint.frontend.project_files import File, Project
from cudalint.frontend.recovery.damage import Damage, errors_in
from cudalint.frontend.recovery.edits import Edits
from cudalint.ir.spans import Span
from cudalint.regexes import regex
from cudalint.sources import scanning, scopes

if TYPE_CHECKING:
    from cudalint.frontend.recovery.macros.readings import Reading

_CXX20_SYNTAX = regex(
    rb"\bconcept\s+\w+\s*=|(?:[>)]|\bconst)\s*requires\b|\bconst(?:eval|init)\s+\w|\bchar8_t\b|<=>"
)
_CXX20_WORDS = (b"concept", b"requires", b"consteval", b"constinit", b"char8_t", b"<=>")
_CXX20_ERROR = regex(
    r"C\+\+20|'auto' not allowed in function prototype"
    r"|named '(?:\w*integral|floating_point|same_as|convertible_to|derived_from)'"
    r"|named 'span' in namespace 'std'"
)
_IN_A_NAME = f"{string.ascii_letters}{string.digits}_".encode()
_SEMICOLON = regex(rb"\s*;")
_SIMPLE_STATEMENTS = kinds.EXPRESSIONS | {kinds.DECLARATION, kinds.RETURN, kinds.ASM}


class Repairs:
    """Plans each parse of one source from the errors of the last."""

    def __init__(self, project: Project) -> None:
        self.edits = Edits(project)
        self.macros: list[Reading] = []
        self._probed: set[tuple[str, int]] = set()
        self._searched: set[File] = set()

    def improve(self, unit: Unit) -> bool:
        """Plan the next parse, and tell whether it is worth having."""
        translation, edits = unit.translation, self.edits
        if not unit.damage:
            return False
        if not translation.project.is_cxx20 and _need_cxx20(translation.errors):
            translation.project.is_cxx20 = True
            return True
        from cudalint.frontend.recovery import (
            cuda_switches,
            dialect,
            lost_launches,
            missing_members,
            undeclared,
        )

        if dialect.respell(translation.errors, edits):
            return True
        kernels, functions = whole_program.listed(unit)
        launchers = _holding(unit, functions, unit.sites)
        failed = _failed_templates(unit)
        by_call = [
            span for span in map(unit.span, functions) if whole_program.launches_by_call(span)
        ]
        users = [*map(unit.span, (*kernels, *launchers, *failed)), *by_call]
        users += lost_launches.functions_around(translation, _outside(users, unit.sites))
        users += _would_instantiate(unit, functions, launchers)
        needed = undeclared.needed_by(unit, users)
        if not edits.count and (switches := cuda_switches.required(translation, needed)):
            edits.define(switches)
            return True
        if self._read_unknown_macros(translation, needed):
            return True  # the other errors may follow from these
        before, earlier = edits.count, list(edits.hidden_errors)
        macros = {macro.name for macro in self.macros if macro.meaning != b";"}
        mended = undeclared.repair(unit, edits, needed, [*map(unit.span, failed)], macros)
        templates = [unit.span(it) for it in (*failed, *filter(queries.template_of, launchers))]
        in_launches = errors_in(translation.errors, [site.span for site in unit.sites])
        costly = errors_in(translation.errors, templates)
        costly += filter(missing_members.breaks_the_syntax, in_launches)
        mended |= missing_members.repair([it for it in costly if it not in mended], edits)
        if edits.count == before:
            mended |= lost_launches.open_range_loops(translation.errors, unit.sites, edits)
        remaining = [error for error in translation.errors if error not in mended]
        edits.causes += remaining
        # Ex) A launch fails to match `k(index_t n)` only until `index_t` is declared.
        healed = Damage(mended)
        healing = {it.name() for it in kernels if healed.within(_heading(unit, it))}
        sites = [it for it in unit.sites if it.text.kernel_name.rpartition(":")[2] not in healing]
        probed = self._probe_launches(unit, Damage(remaining), sites, launchers)
        waiting = [site.span for site in unit.sites if site not in sites]
        # If gentler repairs haven't saved a template, and no error says why, their statements go.
        shown = Damage(translation.errors)
        explained = [it for it in map(unit.span, failed) if shown.within(it)]
        shown_again = set(errors_in(earlier, explained))
        earlier = [it for it in earlier if it not in shown_again]
        self._rescue_instantiations(unit, Damage([*remaining, *earlier]), failed, probed + waiting)
        return edits.count > before

    def _read_unknown_macros(self, translation: Translation, needed: list[Span]) -> bool:
        from cudalint.frontend.recovery.macros import readings, repair

        files = [
            it for it in repair.files_that_matter(translation, needed) if it not in self._searched
        ]
        self._searched.update(files)
        done = {(macro.file, macro.start) for macro in self.macros}
        found = readings.find(translation, files) if files else []
        macros = [macro for macro in found if (macro.file, macro.start) not in done]
        for macro in macros:
            repair.apply(macro, self.edits)
        self.macros += macros
        return bool(macros)

    def _probe_launches(
        self, unit: Unit, damage: Damage, sites: list[Site], launchers: list[Cursor]
    ) -> list[Span]:
        """Turn each launch that clang dropped into calls that take anything."""
        doubtful = [site for site in sites if damage.within(site.span)]
        kept = [
            unit.span(node)
            for launcher in _holding(unit, launchers, doubtful)
            for node in launcher.descendants()
            if launches.configuration_name(node)
        ]
        # A macro that works at one of its uses is left alone.
        working = {
            (site.file.path, site.text.opening)
            for site in sites
            if site not in doubtful or any(site.span.holds(span) for span in kept)
        }
        dropped = {(site.file.path, site.text.opening): site for site in doubtful}
        dropped = {key: site for key, site in dropped.items() if key not in working}
        for key, site in dropped.items():
            self._probe(site, with_arguments=key not in self._probed)
            self._probed.add(key)
            self.edits.hidden_errors.append(
                Error("", unit.translation.file_of(site.span), site.span.start)
            )
        return [site.span for site in doubtful if (site.file.path, site.text.opening) in dropped]

    def _probe(self, site: Site, *, with_arguments: bool) -> None:
        text = site.text
        if text.closing == text.opening:
            return
        self.edits.overwrite(site.file, text.start, text.opening)
        self.edits.overwrite(
            site.file, text.opening, text.opening + 3, launches.PROBE.encode() + b"("
        )
        stream = text.commas[2] if len(text.commas) > 2 else text.closing
        self.edits.overwrite(
            site.file, stream, text.arguments if with_arguments else text.end, b")"
        )

    def _rescue_instantiations(
        self, unit: Unit, damage: Damage, templates: list[Cursor], probed: list[Span]
    ) -> None:
        """One error discards a whole instantiation, so take that statement out of the template."""
        for template in templates:
            errors = damage.within(unit.span(template))
            statements = [(unit.span(c), c) for c in _statements(template)] if errors else []
            for error in errors:
                around = [pair for pair in statements if pair[0].start <= error < pair[0].end]
                if around and not any(s.start <= error < s.end for s in probed):
                    self._remove(unit, error, *min(around, key=lambda p: p[0].end - p[0].start))

    def _remove(self, unit: Unit, error: int, span: Span, statement: Cursor) -> None:
        file = unit.translation.file_of(span)
        # Deducing a type from the placeholder would be one more error.
        if statement.kind == kinds.DECLARATION and not re.search(r"^[^=]*\bauto\b", span.text):
            for variable in statement.children():
                init = queries.initializer(variable)
                value = unit.span(init) if init else span
                if span.start < value.start <= error < value.end and _follows_equals(file, value):
                    # The variable stays, and with it the statements that use it.
                    self.edits.hidden_errors.append(Error("", file, value.start))
                    self.edits.overwrite(file, value.start, value.end, self.edits.placeholder())
                    return
        span = _with_its_macros(file, span)
        ending = _SEMICOLON.match(file.code, span.end)
        end = ending.end() if ending and statement.kind != kinds.DECLARATION else span.end
        self.edits.blanked.append(Span(span.file, span.start, end))
        self.edits.overwrite(file, span.start, end, b";")


def _need_cxx20(errors: list[Error]) -> bool:
    if any(map(_CXX20_ERROR.search, {error.message for error in errors})):
        return True
    files = {error.file for error in errors}
    files = {file for file in files if any(word in file.code for word in _CXX20_WORDS)}
    return any(
        _CXX20_SYNTAX.search(code, scopes.statement_start(code, at), scopes.statement_end(code, at))
        for code, at in {(it.file.code, it.offset) for it in errors if it.file in files}
    )


def _holding(unit: Unit, functions: list[Cursor], sites: list[Site]) -> list[Cursor]:
    places = [site.span for site in sites]
    return [it for it in functions if any(map(unit.span(it).holds, places))]


def _outside(functions: list[Span], sites: list[Site]) -> list[Span]:
    return [site.span for site in sites if not any(it.holds(site.span) for it in functions)]


def _heading(unit: Unit, function: Cursor) -> Span:
    span = unit.span(function)
    return span._replace(end=unit.translation.file_of(span).code.find(b"{", span.start, span.end))


def _failed_templates(unit: Unit) -> list[Cursor]:
    functions = (f for f in unit.members.of_project if f.kind in kinds.FUNCTIONS)
    templates = filter(None, map(declarations.failed_template, functions))
    return list({template.decl: template for template in templates}.values())


def _would_instantiate(unit: Unit, functions: list[Cursor], launchers: list[Cursor]) -> list[Span]:
    """Return the functions that lead by name to launchers which nothing has instantiated."""
    names = {it.name().encode() for it in launchers if declarations.is_template_text(it)}
    pending = {unit.span(it): it for it in functions} if names else {}
    found = []
    while callers := [it for it in pending if names & scanning.words(it.text.encode())]:
        found += callers
        own = [pending.pop(it) for it in callers]
        names = {it.name().encode() for it in own if declarations.is_template_text(it)}
    return found


def _with_its_macros(file: File, span: Span) -> Span:
    """Ex) after `#define CALL(f, x) f(x)`, the statement `CALL(sort, v)` starts at `sort`."""
    code, start, end = file.code, span.start, span.end
    while code.count(b")", start, end) > code.count(b"(", start, end):
        opening = code.rfind(b"(", 0, start)
        if opening < 0:
            return span
        start = len(code[:opening].rstrip().rstrip(_IN_A_NAME))
    return span._replace(start=start)


def _follows_equals(file: File, value: Span) -> bool:
    return file.code[max(0, value.start - 80) : value.start].rstrip().endswith(b"=")


def _statements(function: Cursor) -> Iterator[Cursor]:
    """Yield what can be replaced with `;`: members of blocks, and branches without braces."""
    for node in function.descendants():
        if node.kind == kinds.COMPOUND:
            yield from (c for c in node.children() if c.kind not in (kinds.CASE, kinds.DEFAULT))
        elif node.kind in (kinds.IF, kinds.FOR, kinds.WHILE, kinds.CASE, kinds.DEFAULT):
            last = node.children()[-1]
            if last.kind in _SIMPLE_STATEMENTS:
                yield last
