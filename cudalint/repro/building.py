"""What nvcc needs to build a program around the user's file: flags, and the kernel's full name."""

from __future__ import annotations

import os
import re
from dataclasses import replace

from cudalint.analysis.program.part import Part
from cudalint.engine.paths import display_path
from cudalint.gpu import nvcc
from cudalint.gpu.mangling import canonical_symbol
from cudalint.ir.program import Function
from cudalint.repro.plan import Build
from cudalint.repro.refusal import Refusal
from cudalint.sources.includes import IncludeFinder
from cudalint.sources.nvcc_options import RELOCATABLE
from cudalint.sources.scanning import mask
from cudalint.sources.source import NvccFlags, Source
from cudalint.sources.system_headers import is_always_present

_LANGUAGE = ("--extended-lambda", "--expt-relaxed-constexpr", "-w")
# The host's functions are never called, and may need libraries or other files to link.
_DROP_UNUSED = ("-Xcompiler=-ffunction-sections", "-Xlinker=--gc-sections")
_COMPONENT = re.compile(r"L?(\d+)")


def build_for(source: Source, file: Part, kernel: Function, architecture: str) -> Build:
    path = _file_to_include(source, kernel)
    given = source.nvcc or NvccFlags()
    _check_headers(file, (*source.include_dirs, *given.library_dirs))
    source = replace(source, include_dirs=tuple(map(display_path, source.include_dirs)))
    try:
        flags = nvcc.compile_flags(source, given)
    except nvcc.NvccError as error:
        raise Refusal(str(error)) from None
    for name in (path, *source.forced_includes, *given.library_headers):
        if '"' in name or not name.isprintable():
            raise Refusal(f"no #include can name {name!r}")
    flags += _device_link(file, kernel)
    return Build(
        (f"-arch={architecture}", *dict.fromkeys(flags), *_LANGUAGE, *_DROP_UNUSED),
        nvcc.prelude(source, given),
        path.replace(os.sep, "/"),
        _expression(file, kernel),
    )


def _file_to_include(source: Source, kernel: Function) -> str:
    """A header may need what its includer has set up. A kernel from another source file doesn't."""
    path = kernel.span.file.path
    headers = IncludeFinder().resolve(source.path, source.text, source.include_dirs).headers
    return display_path(source.path if path in (*headers, *source.forced_includes) else path)


def _check_headers(file: Part, folders: tuple[str, ...]) -> None:
    for name in file.program.headers_not_read():
        is_found = any(os.path.isfile(os.path.join(folder, name)) for folder in folders)
        if not is_found and not is_always_present(name):
            raise Refusal(f"the file needs {name} to build; add its folder with -I")


def _device_link(file: Part, kernel: Function) -> list[str]:
    """Other kernels of the file must compile too, but need not link."""
    graph = file.graph
    for function in graph.reachable([kernel]):
        if _is_elsewhere(function):
            raise Refusal(f"the kernel calls `{function.name}`, which another file defines")
    functions = graph.reachable([*file.program.kernels, *file.program.functions])
    on_device = [it for it in functions if it.is_kernel or it.is_device]
    if any(map(_is_elsewhere, on_device)) and kernel.name.isascii():
        kept = ("repro", _plain(kernel.name))  # the harness's kernels too
        return [RELOCATABLE, *(f"-Xnvlink=--kernels-used={name}" for name in kept)]
    return [RELOCATABLE] if any(graph.outline(it).launches for it in on_device) else []


def _plain(name: str) -> str:
    """A name may hold a `$`, which nvcc's shell would expand. The linker takes any part of it."""
    return max(name.split("$"), key=len)


def _is_elsewhere(function: Function) -> bool:
    return function.is_device and not function.is_stub and function.body is None


def _expression(file: Part, kernel: Function) -> str:
    if re.search(r"\blambda\b|\(unnamed |\(anonymous (?!namespace)", kernel.signature):
        raise Refusal(f"a template argument of `{kernel.name}` has no name outside its function")
    scopes = _namespaces(kernel)
    name = "::".join(["", *scopes, kernel.signature.replace("(anonymous namespace)::", "")])
    others = [it for it in file.program.functions if not it.is_method and not it.is_kernel]
    others += [it for it in file.program.kernels if _namespaces(it) == scopes]
    if all(it.signature != kernel.signature or it.span == kernel.span for it in others):
        return name
    parameters = _parameter_list(kernel)
    if parameters is None or kernel.signature != kernel.name:
        raise Refusal(f"`{kernel.signature}` is overloaded, and the one meant cannot be named")
    cast = f"static_cast<void (*){parameters}>({name})"
    return f"[] {{ using namespace {'::'.join(scopes)}; return {cast}; }}()" if scopes else cast


def _namespaces(kernel: Function) -> list[str]:
    """Ex) `_ZN3img6filter4blurEPf` is in `img::filter`. An anonymous namespace needs no name."""
    symbol, position, names = canonical_symbol(kernel.mangled_name or ""), len("_ZN"), []
    while symbol.startswith("_ZN") and (component := _COMPONENT.match(symbol, position)):
        position = component.end() + int(component[1])
        names.append(symbol[component.end() : position])
    return [name for name in names[:-1] if not name.startswith("_GLOBAL__N")]


def _parameter_list(kernel: Function) -> str | None:
    """Return the parameters as they are written, if that makes a type."""
    assert kernel.body
    heading = mask(kernel.span.file.text[kernel.span.end : kernel.body.span.start])
    text = " ".join(heading.decode(errors="replace").replace("__grid_constant__", "").split())
    return text if re.fullmatch(r"\([^=#]*\)", text) else None
