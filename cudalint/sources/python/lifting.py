"""From a Python file or notebook to the sources that it would compile."""

from __future__ import annotations

import os
import re

from cudalint.sources.compile_flags import read_flags
from cudalint.sources.python.interpreter import interpret
from cudalint.sources.python.launches import host_code
from cudalint.sources.python.notebooks import read_notebook
from cudalint.sources.python.program import Program
from cudalint.sources.python.text import HOLE, MAX_LENGTH, Text, concatenate
from cudalint.sources.source import Source, SourceError

# A hole where a statement or declaration would begin, with no more of it on the line.
_LONE_HOLE = rf"(?m)(?:^|(?<=[;{{}}]))[ \t]*{HOLE}(?=[ \t]*(?:$|#|__global__|extern|template))"


def lift_file(path: str, text: str) -> tuple[tuple[Source, ...], tuple[tuple[int, str], ...]]:
    text = text.replace("\r\n", "\n")
    sources: list[Source] = []
    skipped: list[tuple[int, str]] = []
    try:
        if path.lower().endswith(".ipynb"):
            code, cuda_cells, skipped = read_notebook(text)
            sources = [_source(path, _ended(cell), ()) for cell in cuda_cells if cell.value]
        elif len(text) > MAX_LENGTH:
            raise SourceError(f"it is Python of over {MAX_LENGTH:,} characters")
        else:
            code = Text.of_file(text + "\n")
        libraries = interpret(_parse(code))
    except (RecursionError, MemoryError):
        raise SourceError("it is nested too deeply to be read") from None
    for module in libraries.modules.values():
        if module.text.value:
            cuda = _ended(module.text.substitute(_LONE_HOLE, lambda hole: f"{hole[0]};"))
            whole = concatenate([cuda, host_code(module, libraries.limits)])
            sources.append(_source(path, whole, module.options))
    return tuple(sources), tuple(sorted([*skipped, *libraries.skipped.items()]))


def _parse(code: Text) -> Program:
    try:
        return Program(code)
    except SyntaxError as error:
        place = f" at line {error.lineno}" if error.lineno else ""
        raise SourceError(f"it is not valid Python{place}: {error.msg}") from None
    except ValueError as error:
        raise SourceError(f"it is not valid Python: {error}") from None


def _ended(cuda: Text) -> Text:
    """Two line ends, as the first may follow a backslash."""
    cuda = cuda.substitute("\r\n?|[\ud800-\udfff]", lambda odd: "\n" if "\r" in odd[0] else "?")
    return concatenate([cuda, Text.at("\n\n", cuda.positions[-1])])


def _source(path: str, cuda: Text, options: tuple[str, ...]) -> Source:
    # NVRTC takes "-D NAME=1" as one option.
    words = [word for option in options for word in re.split(r"(?<=^-[DIU]) +", option)]
    flags = read_flags(os.path.dirname(path), words)
    return Source(
        path,
        cuda.value,
        flags.include_dirs,
        flags.defines,
        flags.std or "c++17",
        origins=cuda.rows(),
        max_registers=flags.max_registers,
    )
