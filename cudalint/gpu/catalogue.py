"""The architectures and GPUs that cudalint knows, and finding one by name."""

from __future__ import annotations

import csv
import os
import re
from collections.abc import Mapping, Sequence
from functools import cache

from cudalint.gpu.sizes import MIB, parse_size
from cudalint.records import NamedTuple

DEFAULT_GPUS = ("t4", "a100-40gb", "rtx-4090", "h100-sxm")

_BRAND_WORDS = frozenset({"nvidia", "geforce", "tesla"})
_CUSTOM_KEYS = ("arch", "sm-count", "memory", "pageable-access")
# The first major version that nvcc 13.0 takes each suffix for.
_SUFFIX_SINCE = {"": 0, "a": 9, "f": 10}


class GpuError(ValueError):
    """A GPU could not be found or described. The message is one line, for the user."""


class Architecture(NamedTuple):
    """The limits of one compute capability. Shared, local and constant memory are in bytes.

    `suffix` is "a" for code with the features of just this capability, "f" for those of its family.
    """

    major: int
    minor: int
    max_threads_per_block: int
    max_block_x: int
    max_block_y: int
    max_block_z: int
    max_grid_x: int
    max_grid_y: int
    max_grid_z: int
    max_threads_per_sm: int
    max_blocks_per_sm: int
    registers_per_sm: int
    max_registers_per_block: int
    max_registers_per_thread: int
    shared_per_sm: int
    shared_per_block: int
    shared_per_block_optin: int
    reserved_shared_per_block: int
    local_per_thread: int
    constant_memory: int
    max_kernel_params: int
    suffix: str = ""

    @property
    def name(self) -> str:
        return f"sm_{self.major}{self.minor}{self.suffix}"

    @property
    def cuda_arch(self) -> int:
        """The value of `__CUDA_ARCH__`."""
        return self.major * 100 + self.minor * 10

    @property
    def macros(self) -> tuple[str, ...]:
        """What nvcc defines for the suffix, as `nvcc -dryrun` shows."""
        family = f"__CUDA_ARCH_FAMILY_SPECIFIC__={self.cuda_arch}"
        specific = f"__CUDA_ARCH_SPECIFIC__={self.cuda_arch}"
        feature = f"__CUDA_ARCH_FEAT_SM{self.major}{self.minor}_ALL"
        return {"": (), "f": (family,), "a": (family, specific, feature)}[self.suffix]

    @property
    def static_shared_per_block(self) -> int:
        """The most that ptxas takes."""
        return self.shared_per_block_optin if self.suffix == "a" else self.shared_per_block


class Gpu(NamedTuple):
    """A target. A bare architecture has no SM count and no memory.

    With `pageable_access`, kernels reach ordinary host memory. `code` is what a build gives it to
    run. One that `is_floor` is only the oldest of the GPUs that a build's PTX runs on.
    """

    name: str
    marketing_name: str
    arch: Architecture
    sm_count: int | None = None
    memory_bytes: int | None = None
    available_bytes: int | None = None
    pageable_access: bool = False
    code: Architecture | None = None
    is_floor: bool = False

    @property
    def compiled_for(self) -> Architecture:
        return self.code or self.arch

    @property
    def resident_threads(self) -> int | None:
        return None if self.sm_count is None else self.sm_count * self.arch.max_threads_per_sm


@cache
def all_architectures() -> tuple[Architecture, ...]:
    return tuple(map(_architecture, _read_table("architectures.csv")))


def _architecture(row: dict[str, str]) -> Architecture:
    """Each limit has a column of its own name."""
    major, minor = map(int, row["cc"].split("."))
    limits = (int(row[name]) for name in Architecture._fields[2:-1])
    return Architecture._make((major, minor, *limits, ""))


@cache
def all_gpus() -> tuple[Gpu, ...]:
    by_capability = {f"{arch.major}.{arch.minor}": arch for arch in all_architectures()}
    gpus = []
    for row in _read_table("gpus.csv"):
        arch, memory = by_capability[row["cc"]], int(row["memory_mib"]) * MIB
        figures = (int(row["sm_count"]), memory, memory, row["pageable_access"] == "1")
        gpus.append(Gpu(row["name"], row["marketing_name"], arch, *figures))
    return tuple(gpus)


def find_architecture(name: str) -> Architecture | None:
    """Read `sm_86`, `sm_90a`, `compute_86` or `8.6`."""
    match = re.fullmatch(r"(?:sm|compute)?(\d{2,3})([af]?)", _key(name))
    if match is None:
        return None
    number, suffix = match.groups()
    for arch in all_architectures():
        if arch.name == f"sm_{number}" and arch.major >= _SUFFIX_SINCE[suffix]:
            return arch._replace(suffix=suffix)
    return None


def find_gpu(name: str, custom: Sequence[Gpu] = ()) -> Gpu:
    """Look a target up by any of its names. `custom` GPUs hide those of the catalogue."""
    key = _key(name)
    gpus = (*custom, *all_gpus())
    for gpu in gpus:
        if _key(gpu.name) == key:
            return gpu
    if key == "native":
        from cudalint.gpu.native import native_gpu

        return native_gpu()
    if arch := find_architecture(name):
        return Gpu(arch.name, arch.name, arch)
    matches = [gpu for gpu in gpus if _key(gpu.marketing_name) == key]
    if len(matches) == 1:
        return matches[0]
    matches = matches or [gpu for gpu in gpus if key in map(_key, gpu.name.split("-"))]
    # Ex) "4090" is the rtx-4090, of which the rtx-4090-laptop is a variant.
    matches = [it for it in matches if not any(it.name.startswith(f"{m.name}-") for m in matches)]
    if len(matches) == 1:
        return matches[0]
    if matches:
        names = ", ".join(gpu.name for gpu in matches)
        raise GpuError(f"GPU {name!r} is ambiguous; name one of {names}")
    known = [gpu.name for gpu in gpus] + [arch.name for arch in all_architectures()]
    raise GpuError(
        f"unknown GPU {name!r}; did you mean {_nearest(name, known)!r}? `cudalint gpu` lists them"
    )


def custom_gpu(name: str, table: Mapping[str, object]) -> Gpu:
    """Build a GPU from a table of settings: `arch`, and optionally the other keys."""
    for key in table:
        if key not in _CUSTOM_KEYS:
            nearest = _nearest(key, _CUSTOM_KEYS)
            raise GpuError(f"GPU {name!r}: unknown key {key!r}; did you mean {nearest!r}?")
    arch = find_architecture(str(table.get("arch", "")))
    if arch is None:
        raise GpuError(f"GPU {name!r}: 'arch' must be a known architecture, such as \"sm_86\"")
    sm_count = table.get("sm-count")
    if sm_count is not None and (type(sm_count) is not int or sm_count < 1):
        raise GpuError(f"GPU {name!r}: 'sm-count' must be a positive whole number")
    try:
        memory = parse_size(str(table["memory"])) if "memory" in table else None
    except ValueError as error:
        raise GpuError(f"GPU {name!r}: 'memory': {error}") from None
    if memory == 0:
        raise GpuError(f"GPU {name!r}: 'memory' must be above zero")
    pageable_access = table.get("pageable-access", False)
    if not isinstance(pageable_access, bool):
        raise GpuError(f"GPU {name!r}: 'pageable-access' must be true or false")
    return Gpu(name, name, arch, sm_count, memory, memory, pageable_access)


def _read_table(name: str) -> list[dict[str, str]]:
    path = os.path.join(os.path.dirname(__file__), "data", name)
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _key(name: str) -> str:
    """Drop what varies between drivers and between people: case, separators and the brand."""
    words = name.lower().replace("-", " ").replace("_", " ").replace(".", " ").split()
    return "".join(word for word in words if word not in _BRAND_WORDS)


def _nearest(name: str, known: Sequence[str]) -> str:
    from difflib import SequenceMatcher

    return max(known, key=lambda other: SequenceMatcher(None, _key(name), _key(other)).ratio())
