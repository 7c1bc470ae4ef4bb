"""The GPU in this computer, as nvidia-smi describes it."""

from __future__ import annotations

import csv
import shutil
import subprocess

from cudalint.gpu.catalogue import Gpu, GpuError, find_architecture, find_gpu
from cudalint.gpu.sizes import MIB

_TIMEOUT_SECONDS = 20


def native_gpu() -> Gpu:
    """The first GPU. nvidia-smi gives no SM count, so that comes from the catalogue."""
    name, memory_mib = _query("name", "memory.total")
    try:
        gpu = find_gpu(name)
    except GpuError:
        # Asked apart, because older drivers reject a whole query that has this field.
        (capability,) = _query("compute_cap")
        arch = find_architecture(capability)
        if arch is None:
            raise GpuError(f"{name} has the unknown compute capability {capability}") from None
        gpu = Gpu(name, name, arch)
    # Boards that share the host's memory print "[N/A]".
    memory = int(memory_mib) * MIB if memory_mib.isdecimal() else gpu.memory_bytes
    return gpu._replace(memory_bytes=memory, available_bytes=memory)


def _query(*fields: str) -> list[str]:
    program = shutil.which("nvidia-smi")
    if program is None:
        raise GpuError("GPU 'native' needs nvidia-smi, which is not on PATH; name the GPU instead")
    command = [program, f"--query-gpu={','.join(fields)}", "--format=csv,noheader,nounits"]
    try:
        done = subprocess.run(
            command, capture_output=True, text=True, errors="replace", timeout=_TIMEOUT_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise GpuError(f"nvidia-smi could not be run: {error}") from None
    first_line = (done.stdout.strip() or done.stderr.strip() or "no output").splitlines()[0]
    values = next(csv.reader([first_line], skipinitialspace=True))
    if done.returncode != 0 or len(values) != len(fields):
        raise GpuError(f"nvidia-smi found no GPU: {first_line}")
    return values
