"""The flags that matter to cudalint, out of an nvcc or clang command line."""

from __future__ import annotations

import os
import re
import shlex
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from cudalint.gpu.catalogue import find_architecture
from cudalint.sources.decoding import decode
from cudalint.sources.source import Source
from cudalint.sources.system_headers import is_system_folder

_MAX_OPTIONS_FILES = 32
_MAX_OPTIONS_FILE_BYTES = 1024 * 1024

_SPELLINGS = {
    "include": ("-I", "--include-path"),
    "system": ("-isystem", "--system-include", "-iquote", "-idirafter"),
    "define": ("-D", "--define-macro"),
    "undefine": ("-U", "--undefine-macro"),
    "std": ("-std", "--std"),
    "arch": ("-arch", "--gpu-architecture"),
    "code": ("-code", "--gpu-code", "--cuda-gpu-arch", "--offload-arch"),
    "gencode": ("-gencode", "--generate-code"),
    "registers": ("-maxrregcount", "--maxrregcount"),
    "forward": ("-Xcompiler", "--compiler-options", "-Xptxas", "--ptxas-options"),
    "file": ("-optf", "--options-file"),
    # Their values could be mistaken for flags of ours.
    "other": ("-o", "-Xlinker", "--linker-options", "-Xnvlink", "-Xcudafe", "-Xfatbin"),
}
_KINDS = {spelling: kind for kind, spellings in _SPELLINGS.items() for spelling in spellings}
_JOINED = re.compile(r"(-[IDU]|-isystem|-iquote)(.+)", re.DOTALL)


class CompileFlags(NamedTuple):
    """`architectures` holds the names, such as "sm_86", that the catalogue knows."""

    include_dirs: tuple[str, ...]
    defines: tuple[str, ...]
    std: str | None
    architectures: tuple[str, ...]
    max_registers: int | None

    def applied_to(self, source: Source) -> Source:
        return replace(
            source,
            include_dirs=self.include_dirs,
            defines=self.defines,
            std=self.std or source.std,
            max_registers=self.max_registers,
        )


def read_flags(folder: str, command: str | list[str]) -> CompileFlags:
    """`folder` is where the command would run. Raises ValueError if its quotes don't pair up."""
    words = _split(command) if isinstance(command, str) else command
    # nvcc takes comma-separated lists where other compilers take one value.
    has_lists = any("nvcc" in os.path.basename(word) for word in words[:2])
    values: dict[str, list[str]] = {kind: [] for kind in _SPELLINGS}
    defines: dict[str, str] = {}
    for kind, value in _options(folder, words):
        is_list = has_lists and kind != "gencode"
        for item in re.split(r"(?<!\\),(?![^(]*\))", value) if is_list else [value]:
            if kind == "define":
                defines[item.partition("=")[0]] = item.replace("\\,", ",")
            elif kind == "undefine":
                defines.pop(item, None)
            else:
                values[kind].append(item)
    dirs = [os.path.normpath(os.path.join(folder, d)) for d in values["include"] + values["system"]]
    registers = [int(count) for count in values["registers"] if count.isdecimal()]
    standards = [name for name in values["std"] if re.fullmatch(r"(c|gnu)\+\+\w\w", name)]
    return CompileFlags(
        include_dirs=tuple(path for path in dict.fromkeys(dirs) if not is_system_folder(path)),
        # The stubs are written for the compiler that cudalint says it is, not for the build's.
        defines=tuple(define for define in defines.values() if not define.startswith("__CUDA")),
        std=standards[-1] if standards else None,
        architectures=_architectures(values),
        max_registers=registers[-1] if registers else None,
    )


def _options(folder: str, words: list[str]) -> Iterator[tuple[str, str]]:
    """Each known option as its kind and value, with options files and -Xcompiler opened up."""
    pending = deque(word for word in words if "\0" not in word)
    files_read = 0
    while pending:
        word = pending.popleft()
        name, equals, value = word.partition("=")
        if word.startswith("@"):
            kind, value = "file", word[1:]
        elif name in _KINDS:
            kind = _KINDS[name]
            if not equals and pending:
                value = pending.popleft()
        elif joined := _JOINED.fullmatch(word):
            kind, value = _KINDS[joined[1]], joined[2]
        else:
            continue
        if kind == "forward":
            pending.extendleft(reversed(value.replace(",", " ").replace('"', " ").split()))
        elif kind == "file":
            for file in reversed(value.split(",")):
                files_read += 1
                if files_read > _MAX_OPTIONS_FILES:
                    raise ValueError("its options files include one another without end")
                pending.extendleft(reversed(_read_options_file(os.path.join(folder, file))))
        elif value:
            yield kind, value


def _read_options_file(path: str) -> list[str]:
    """A cleaned build folder has lost these. They hold include folders, which can be found."""
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return []
    with open(path, "rb") as file:
        return _split(decode(file.read(_MAX_OPTIONS_FILE_BYTES)).replace("\0", " "))


def _split(command: str) -> list[str]:
    if os.name == "nt":
        # There a backslash separates folders, and escapes nothing but a quote.
        command = re.sub(r'\\(?!")', r"\\\\", command)
    return shlex.split(command)


def _architectures(values: dict[str, list[str]]) -> tuple[str, ...]:
    """What code is generated for. -arch alone names that too; beside -code it is only a floor."""
    generated = [value.partition("code=")[2] for value in values["gencode"]]
    text = " ".join([*generated, *(values["code"] or values["arch"])])
    found = {find_architecture(number) for number in re.findall(r"(?:sm|compute|lto)_(\d+)", text)}
    return tuple(arch.name for arch in sorted(arch for arch in found if arch is not None))
