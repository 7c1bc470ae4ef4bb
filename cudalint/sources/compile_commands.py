"""Finding and reading compile_commands.json. Its commands are read as words and never run."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING, Any

from cudalint.sources.project import ancestors, list_folder, project_root
from cudalint.sources.source import SourceError

if TYPE_CHECKING:
    from cudalint.sources.compile_flags import CompileFlags

_FILE_NAME = "compile_commands.json"
_AS_CUDA = r" --?x[ =]?cu(da)?( |$)"
_BUILD_FOLDER_PREFIXES = ("build", "_build", "cmake-build", "out")


class CompilationDatabase:
    """`path` is the file, or the build folder that holds it."""

    def __init__(self, path: str) -> None:
        self.path = os.path.join(path, _FILE_NAME) if os.path.isdir(path) else path
        self.cuda_files: set[str] = set()  # those marked as CUDA, whatever their suffix
        self._commands: dict[str, tuple[str, str | list[str]]] = {}
        for number, entry in enumerate(self._load(), 1):
            match entry:
                case {"file": str(file), "directory": str(folder)} if "\0" not in file + folder:
                    command = entry.get("arguments", entry.get("command"))
                case _:
                    raise SourceError(f"{self.path}: entry {number} needs 'file' and 'directory'")
            words = command if isinstance(command, list) else [command]
            if not all(isinstance(word, str) for word in words):
                raise SourceError(f"{self.path}: entry {number} needs 'command' or 'arguments'")
            folder = os.path.abspath(os.path.join(os.path.dirname(self.path), folder))
            if re.search(_AS_CUDA, " ".join(words)):
                self.cuda_files.add(os.path.normpath(os.path.join(folder, file)))
            self._commands.setdefault(_identity(os.path.join(folder, file)), (folder, command))

    def flags(self, path: str) -> CompileFlags | None:
        """The flags of the first command that compiles `path`."""
        from cudalint.sources.compile_flags import read_flags

        entry = self._commands.get(_identity(path))
        if entry is None:
            return None
        try:
            return read_flags(*entry)
        except ValueError as error:
            raise SourceError(f"{self.path}: the command for {path}: {error}") from None

    def _load(self) -> list[Any]:
        import json

        if not os.path.isfile(self.path):
            raise SourceError(f"no compilation database at {self.path}")
        try:
            with open(self.path, encoding="utf-8-sig", errors="surrogateescape") as file:
                entries = json.load(file)
        except OSError as error:
            raise SourceError(f"{self.path}: {error.strerror}") from None
        except (ValueError, RecursionError) as error:
            raise SourceError(f"{self.path} is not valid JSON: {error}") from None
        if not isinstance(entries, list):
            raise SourceError(f"{self.path} must hold a list of commands")
        return entries


def find_database(folder: str) -> str | None:
    """The nearest database for the files of `folder`: in a folder above, or in its build folder."""
    root = project_root(folder)
    for above in ancestors(folder):
        builds = _subfolders(above, _BUILD_FOLDER_PREFIXES)
        presets = [preset for build in builds for preset in _subfolders(build, ("",))]
        for place in (above, *builds, *presets):
            if os.path.isfile(path := os.path.join(place, _FILE_NAME)):
                return path
        if above == root:
            break
    return None


def _subfolders(folder: str, prefixes: tuple[str, ...]) -> list[str]:
    try:
        named = [entry.path for entry in list_folder(folder) if entry.name.startswith(prefixes)]
    except OSError:
        return []
    return [path for path in named if os.path.isdir(path)]


def _identity(path: str) -> str:
    return os.path.normcase(os.path.realpath(path))
