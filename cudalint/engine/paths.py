"""Paths as people and stored files see them. Inside the engine every path is absolute."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Sequence


def is_within(path: str, folder: str) -> bool:
    return os.path.normcase(path).startswith(os.path.normcase(os.path.join(folder, "")))


def display_path(path: str) -> str:
    """Relative to the working folder, if it lies under it."""
    folder = os.getcwd()
    return path[len(os.path.join(folder, "")) :] if is_within(path, folder) else path


def portable_path(path: str, folder: str) -> str:
    """Relative to `folder` and with forward slashes, so that it is the same in every checkout."""
    with contextlib.suppress(ValueError):  # another drive
        path = os.path.relpath(path, folder)
    return path.replace(os.sep, "/")


def common_folder(paths: Sequence[str]) -> str:
    try:
        common = os.path.commonpath([os.path.abspath(path) for path in paths])
    except ValueError:  # no paths, or several drives
        return os.getcwd()
    return common if os.path.isdir(common) else os.path.dirname(common)
