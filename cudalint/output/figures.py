"""The wording of a report's figures, shared by the text, the page and the editor's hover."""

from __future__ import annotations

from collections.abc import Sequence

from cudalint.gpu.catalogue import Gpu
from cudalint.gpu.sizes import format_bytes
from cudalint.output.text import figure
from cudalint.reports import Dimensions, KernelReport, LaunchReport, Limit, Residency

TOO_MUCH = "too much"
CANNOT_LAUNCH = "cannot launch"


def size(size_bytes: int | None) -> str:
    return "?" if size_bytes is None else format_bytes(size_bytes)


def percent(fraction: float) -> str:
    return f"{fraction:.0%}"


def targets_of(kernel: KernelReport, gpus: Sequence[Gpu]) -> list[Gpu]:
    """Settings and builds can give each file its own targets."""
    return list({gpu.name: gpu for gpu in gpus if gpu.name in kernel.reserved_bytes}.values())


def is_measured(kernel: KernelReport) -> bool:
    return bool(kernel.measured) and kernel.measured.keys() >= kernel.reserved_bytes.keys()


def provenance(kernel: KernelReport) -> str:
    return "measured" if is_measured(kernel) else "estimated"


def stack(kernel: KernelReport) -> str:
    low, high = kernel.stack_low_bytes, kernel.stack_high_bytes
    if low == high:
        return size(low)
    return f"at least {size(low or 0)}" if high is None else f"{size(low or 0)} to {size(high)}"


def reservation(kernel: KernelReport, gpu: Gpu) -> str:
    reserved = kernel.reserved_bytes[gpu.name]
    if reserved is None or not gpu.available_bytes:
        return size(reserved)
    share = TOO_MUCH if reserved > gpu.available_bytes else percent(reserved / gpu.available_bytes)
    return f"{size(reserved)} of {size(gpu.available_bytes)} ({share})"


def configuration(launch: LaunchReport) -> str:
    text = f"grid {_dimensions(launch.grid)}, block {_dimensions(launch.block)}"
    if launch.dynamic_shared_bytes != 0:
        text += f", dynamic shared {size(launch.dynamic_shared_bytes)}"
    return text


def occupancy(residency: Residency) -> str:
    if residency.blocks_per_sm == 0:
        return CANNOT_LAUNCH
    return ("up to " if residency.is_upper_bound else "") + percent(residency.occupancy)


def limit(entry: Limit, kernel: KernelReport) -> str:
    if entry.min is not None and entry.max is not None:
        extent = f"from {entry.min:,} to {entry.max:,}"
    else:
        extent = (
            f"up to {entry.max:,}" if entry.max is not None else f"at least {figure(entry.min)}"
        )
    is_general = not entry.gpus or set(entry.gpus) >= kernel.reserved_bytes.keys()
    where = "" if is_general else f" on {', '.join(entry.gpus)}"
    return f"{entry.input} {extent} (or else {entry.rule}{where})"


def _dimensions(dimensions: Dimensions) -> str:
    x, y, z = dimensions
    return " × ".join(map(figure, (x, y, z) if z != 1 else (x, y) if y != 1 else (x,)))
