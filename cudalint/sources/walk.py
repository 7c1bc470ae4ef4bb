"""Searching folders for the files to lint."""

from __future__ import annotations

import os
from collections.abc import Container
from functools import cache

from cudalint.sources.device_code import CXX_SUFFIXES, DeviceCode, Platform, inspect
from cudalint.sources.discovery import CUDA_SUFFIXES, PYTHON_SUFFIXES, is_python
from cudalint.sources.ignoring import Ignored, ignored_below
from cudalint.sources.patterns import Patterns
from cudalint.sources.project import ancestors, is_foreign_folder, list_folder

_SUFFIXES = (*CUDA_SUFFIXES, *PYTHON_SUFFIXES, *CXX_SUFFIXES)


class Walk:
    def __init__(self, exclude: Patterns | None, also: Container[str]) -> None:
        self._also = also
        self._exclude = exclude
        self._visited: set[str] = set()
        self._inspect = cache(inspect)
        # The files that show a platform: each under its own path, and under each folder above it.
        self._with_platform: dict[str, list[str]] = {}
        self.files: list[str] = []
        self.cxx_files: list[str] = []  # those that were taken for what they hold
        self.unreadable: list[tuple[str, str]] = []

    def is_hip(self, path: str) -> bool:
        """A file that shows no platform has that of the nearest files that do.

        Ex) hip/kernels.h has nothing but kernels, and hip/main.cu includes it and HIP's header.
        """
        nearest = next(filter(None, map(self._with_platform.get, ancestors(path))), [])
        return bool(nearest) and all(self._inspect(it).platform is Platform.HIP for it in nearest)

    def add_folder(self, top: str) -> None:
        pending = [(top, ignored_below(top))]
        while pending:
            folder, ignored = pending.pop()
            if folder in self._visited:
                continue
            self._visited.add(folder)
            try:
                entries = list_folder(folder)
            except OSError as error:
                self.unreadable.append((folder, error.strerror or "it cannot be listed"))
                continue
            for entry in entries:
                # Like git, the walk does not follow links to folders, so it cannot loop.
                if not entry.is_dir(follow_symlinks=False):
                    self._add_file(entry.path, ignored)
                elif not is_foreign_folder(entry.path) and self._keeps(entry.path, True, ignored):
                    pending.append((entry.path, ignored.within(entry.path)))

    def _keeps(self, path: str, is_folder: bool, ignored: Ignored) -> bool:
        is_excluded = self._exclude and self._exclude.match(path, is_folder)
        return not is_excluded and not ignored.has(path, is_folder)

    def _add_file(self, path: str, ignored: Ignored) -> None:
        name = path.lower()
        if not (name.endswith(_SUFFIXES) or path in self._also) or not os.path.isfile(path):
            return
        is_cxx = name.endswith(CXX_SUFFIXES) and path not in self._also
        # Most C++ files end here, and reading one costs less than trying many patterns on it.
        if is_cxx and self._inspect(path) == DeviceCode(False, None):
            return
        if not self._keeps(path, False, ignored):
            return
        if not is_cxx:
            self.files.append(path)
        elif self._inspect(path).has_kernels_or_launches:
            self.cxx_files.append(path)
        shows_platform = self._inspect(path).platform if is_cxx else not is_python(path)
        if shows_platform:
            for place in ancestors(path):
                self._with_platform.setdefault(place, []).append(path)
