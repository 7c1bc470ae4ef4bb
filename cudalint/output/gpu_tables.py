"""What `cudalint gpu` prints."""

from __future__ import annotations

from collections.abc import Sequence

from cudalint.gpu.catalogue import Gpu, all_architectures
from cudalint.gpu.limits import DEFAULT_STACK_BYTES
from cudalint.gpu.occupancy import best_block_threads, occupancy, residency
from cudalint.gpu.sizes import format_bytes
from cudalint.gpu.stack import largest_stack_bytes, reserved_bytes
from cudalint.output.figures import percent, size
from cudalint.output.text import Style, figure, joined, printable, table


def catalogue(gpus: Sequence[Gpu], style: Style) -> str:
    heading = ("name", "product", "arch", "SMs", "memory", "resident threads", "largest stack")
    rows = [
        (
            gpu.name,
            gpu.marketing_name,
            gpu.arch.name,
            figure(gpu.sm_count),
            size(gpu.memory_bytes),
            figure(gpu.resident_threads),
            size(largest_stack_bytes(gpu)),
        )
        for gpu in gpus
    ]
    bare = " ".join(arch.name for arch in all_architectures())
    return joined([*table([heading, *rows], "<<<>>>>", style), "", f"Architectures: {bare}"])


def limits(gpu: Gpu, style: Style) -> str:
    arch = gpu.arch
    memory = size(gpu.memory_bytes)
    if gpu.available_bytes != gpu.memory_bytes:
        memory += f", {size(gpu.available_bytes)} available"
    return _facts(
        gpu,
        style,
        ("SMs", figure(gpu.sm_count)),
        ("memory", memory),
        ("resident threads", figure(gpu.resident_threads)),
        ("largest stack per thread", size(largest_stack_bytes(gpu))),
        ("default stack's reservation", size(reserved_bytes(gpu, DEFAULT_STACK_BYTES))),
        ("local memory per thread", size(arch.local_per_thread)),
        ("threads per block", figure(arch.max_threads_per_block)),
        ("largest block", f"{arch.max_block_x:,} × {arch.max_block_y:,} × {arch.max_block_z:,}"),
        ("largest grid", f"{arch.max_grid_x:,} × {arch.max_grid_y:,} × {arch.max_grid_z:,}"),
        ("threads per SM", figure(arch.max_threads_per_sm)),
        ("blocks per SM", figure(arch.max_blocks_per_sm)),
        ("registers per SM", figure(arch.registers_per_sm)),
        ("registers per block", figure(arch.max_registers_per_block)),
        ("registers per thread", figure(arch.max_registers_per_thread)),
        ("shared memory per SM", size(arch.shared_per_sm)),
        ("shared memory per block", size(arch.shared_per_block)),
        ("the same after opting in", size(arch.shared_per_block_optin)),
        ("constant memory", size(arch.constant_memory)),
        ("kernel parameters", size(arch.max_kernel_params)),
    )


def calculation(
    gpu: Gpu, block_threads: int, registers: int | None, shared_bytes: int, style: Style
) -> str:
    fit = occupancy(gpu.arch, block_threads, registers, shared_bytes, opted_in=True)
    whole = residency(gpu, fit, block_threads, None, registers is not None)
    best = best_block_threads(gpu.arch, registers, shared_bytes)
    best_fit = occupancy(gpu.arch, best, registers, shared_bytes, opted_in=True)
    shared = format_bytes(shared_bytes)
    if gpu.arch.shared_per_block < shared_bytes <= gpu.arch.shared_per_block_optin:
        shared += " (needs cudaFuncAttributeMaxDynamicSharedMemorySize)"
    share = percent(fit.fraction)
    if fit.blocks_per_sm == 0:
        share += " (the launch fails)"
    elif registers is None:
        share += " (an upper bound without --registers)"
    return _facts(
        gpu,
        style,
        ("threads per block", figure(block_threads)),
        ("registers per thread", figure(registers)),
        ("shared memory per block", shared),
        ("blocks per SM", figure(fit.blocks_per_sm)),
        ("occupancy", share),
        ("limited by", ", ".join(fit.limited_by)),
        ("resident threads", figure(whole.resident_threads)),
        ("best block", f"{best:,} threads ({percent(best_fit.fraction)})" if best else "none fits"),
    )


def _facts(gpu: Gpu, style: Style, *facts: tuple[str, str]) -> str:
    names = dict.fromkeys((gpu.name, gpu.marketing_name, gpu.arch.name))
    width = max(len(label) for label, _ in facts)
    lines = [f"  {label:<{width}}  {value}" for label, value in facts]
    return joined([style.bold(printable(", ".join(names))), *lines])
