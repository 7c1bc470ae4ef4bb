"""Finding the file that defines a kernel which the source only declares.

The search begins beside the source and beside the declaring header, and then widens folder by
folder to the whole project. A tree may hold many programs with a kernel of one name, so a file
counts only if nothing speaks against its being linked with the source.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import lru_cache

from cudalint.frontend import project_files
from cudalint.ir.program import Function
from cudalint.sources.file_kinds import code_of, is_cpp, is_header, searchable_text
from cudalint.sources.kernel_headings import headings, is_whole_program, may_hold_kernels
from cudalint.sources.project import ancestors, is_foreign_folder, is_shared_folder, project_root

_MAX_SEARCHED = 2500  # files and folders, for each kernel


def defining_file(
    kernel: Function, including: str, searched: list[str]
) -> project_files.File | None:
    """Return the nearest source file that defines this kernel.

    Each file and folder that is looked at is added to `searched`.
    """
    declaring = kernel.span.file.path
    near = _near_folders(including, declaring)
    listed: set[str] = set()
    for top in dict.fromkeys([*near, *_folders_above(including)]):
        signs: dict[project_files.File, tuple[bool, bool]] = {}
        for path in _sources_under(top, listed, searched):
            counts = _parameter_counts(path, kernel.name) if path != including else set()
            file = project_files.read(path) if counts else None
            if file and (_includes(file, declaring) or not _is_another_program(file, including)):
                # Ex) overloads in two files; or two files, of which one includes the declaration
                signs[file] = len(kernel.params) in counts, _includes(file, declaring)
                if all(signs[file]):
                    return file
        if best := [file for file in signs if signs[file] == max(signs.values())]:
            return best[0] if top in near or len(best) == 1 else None
    return None


def same_kernel(declared: Function, defined: list[Function]) -> Function | None:
    named = [
        k for k in defined if k.name == declared.name and len(k.params) == len(declared.params)
    ]
    for kernel in named:
        if kernel.mangled_name == declared.mangled_name or kernel.is_uninstantiated:
            return kernel
    return None


def _parameter_counts(path: str, name: str) -> set[int]:
    """Those of the kernels of this name that a file defines for other files to use."""
    try:
        status = os.stat(path)
    except OSError:
        return set()
    text = _text_with_kernels(path, status.st_size, status.st_ctime_ns, status.st_mtime_ns)
    found = headings(code_of(text)) if name.encode() in text else ()
    return {it.parameters for it in found if it.name == name and it.has_body and not it.is_static}


@lru_cache(maxsize=_MAX_SEARCHED)
def _text_with_kernels(path: str, *_stamp: int) -> bytes:
    """Each kernel that is defined nowhere starts the search again."""
    text = searchable_text(path)
    return text if may_hold_kernels(text) else b""


def _includes(file: project_files.File, header: str) -> bool:
    return any(os.path.basename(name) == os.path.basename(header) for name, _ in file.includes)


def _is_another_program(file: project_files.File, including: str) -> bool:
    """A program's other files lie in the folder of its `main`, or below it."""
    is_below = including.startswith(os.path.join(os.path.dirname(file.path), ""))
    return not is_below and is_whole_program(file.code)


def _near_folders(*paths: str) -> list[str]:
    """The folder of each path, and then that which holds an `include` above it."""
    folders = [os.path.dirname(path) for path in paths]
    for folder in list(folders):
        if parent := re.match(r"(.+)[\\/](?:include|includes|inc)(?:[\\/]|$)", folder):
            folders.append(parent[1])
    return folders


def _folders_above(path: str) -> list[str]:
    root = project_root(os.path.dirname(path))
    return [folder for folder in ancestors(os.path.dirname(path)) if len(folder) >= len(root)]


def _sources_under(top: str, listed: set[str], searched: list[str]) -> Iterator[str]:
    for folder, children, names in os.walk(top):
        if folder in listed or len(searched) >= _MAX_SEARCHED:
            children.clear()
            continue
        listed.add(folder)
        searched.append(folder)
        own = (it for it in children if not is_foreign_folder(os.path.join(folder, it)))
        children[:] = [] if is_shared_folder(folder) else sorted(own)
        for name in sorted(names):
            if name.lower().endswith(".cu") or (is_cpp(name) and not is_header(name)):
                searched.append(os.path.join(folder, name))
                yield searched[-1]
