"""The flags that matter to cudalint, out of an nvcc or clang command line."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from cudalint.gpu.builds import Build
from cudalint.gpu.catalogue import Architecture, find_architecture
from cudalint.records import NamedTuple
from cudalint.sources.command_lines import read_options
from cudalint.sources.nvcc_options import safe_options
from cudalint.sources.source import NvccFlags, Source
from cudalint.sources.system_headers import is_system_folder, is_system_header

if TYPE_CHECKING:
    from cudalint.sources.moved_builds import Move


class CompileFlags(NamedTuple):
    """`architectures` holds the names, such as "sm_86", that the catalogue knows.

    `floors` are those of them whose PTX is embedded, so that any later GPU runs the code too.
    One of `forced_includes` that was not found is left as the command names it.
    """

    include_dirs: tuple[str, ...]
    defines: tuple[str, ...]
    std: str | None
    architectures: tuple[str, ...]
    max_registers: int | None
    forced_includes: tuple[str, ...]
    nvcc: NvccFlags
    floors: tuple[str, ...] = ()

    @property
    def build(self) -> Build:
        return Build(_looked_up(self.architectures), _looked_up(self.floors))

    def applied_to(self, source: Source) -> Source:
        return replace(
            source,
            include_dirs=self.include_dirs,
            defines=self.defines,
            std=self.std or source.std,
            max_registers=self.max_registers,
            forced_includes=self.forced_includes,
            nvcc=self.nvcc,
        )


def read_flags(folder: str, command: str | list[str], move: Move | None = None) -> CompileFlags:
    """`folder` is where the command would run. Raises ValueError if its quotes don't pair up."""

    def locate(name: str) -> str:
        return move.locate(folder, name) if move else os.path.normpath(os.path.join(folder, name))

    values: dict[str, list[str]] = defaultdict(list)
    defines: dict[str, str] = {}
    for kind, value in read_options(command, locate, move.is_windows if move else os.name == "nt"):
        if kind == "define":
            defines[value.partition("=")[0]] = value
        elif kind == "undefine":
            defines.pop(value, None)
        else:
            values[kind].append(value)
    dirs = list(dict.fromkeys(map(locate, values["include"] + values["system"])))
    own_dirs = tuple(path for path in dirs if not is_system_folder(path))
    registers = [int(count) for count in values["registers"] if count.isdecimal()]
    standards = [name for name in values["std"] if re.fullmatch(r"(c|gnu)\+\+\w\w", name)]
    codes = _codes(values)
    # PTX with a suffix runs on no later architecture.
    portable = [code for code in codes if code.startswith("compute_") and code[-1].isdecimal()]
    forced = [
        path if os.path.isfile(path := locate(name)) or os.path.isabs(name) else name
        for name in dict.fromkeys(values["force"])
    ]
    return CompileFlags(
        include_dirs=own_dirs,
        # The stubs are written for the compiler that cudalint says it is, not for the build's.
        defines=tuple(define for define in defines.values() if not define.startswith("__CUDA")),
        std=standards[-1] if standards else None,
        architectures=_architectures(codes),
        max_registers=registers[-1] if registers else None,
        forced_includes=tuple(header for header in forced if not _is_stubbed(header)),
        nvcc=NvccFlags(
            options=safe_options(values["word"], values["ptxas"]),
            library_dirs=tuple(path for path in dirs if path not in own_dirs),
            library_headers=tuple(filter(_is_stubbed, forced)),
            defines=tuple(define for define in defines.values() if define.startswith("__CUDA")),
            codes=_architectures(codes),
        ),
        floors=_architectures(portable),
    )


def _is_stubbed(header: str) -> bool:
    if os.path.isabs(header):
        return is_system_folder(os.path.dirname(header))
    return is_system_header(header)


def _codes(values: dict[str, list[str]]) -> list[str]:
    """Return the code that is generated: machine code as "sm_86", and PTX as "compute_86"."""
    generated = [value.partition("code=")[2] for value in values["gencode"]]
    generated += values["code"] + values["offload"]
    # nvcc's -arch alone stands for both kinds. Beside -code it only says what they are made from.
    shorthand = [] if values["code"] else values["arch"]
    with_ptx = shorthand + (values["offload"] if "all" in values["ptx"] else values["ptx"])
    generated += shorthand + [value.replace("sm_", "compute_") for value in with_ptx]
    return re.findall(r"(?:sm|compute|lto)_[0-9]+[af]?", " ".join(generated))


def _architectures(codes: list[str]) -> tuple[str, ...]:
    found = _looked_up(code.partition("_")[2] for code in codes)
    return tuple(arch.name for arch in sorted(set(found)))


def _looked_up(names: Iterable[str]) -> tuple[Architecture, ...]:
    return tuple(filter(None, map(find_architecture, names)))
