"""PyTorch and CuPy, as far as a case needs them. Only other processes import them."""

from __future__ import annotations

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

_PROBES = {"torch": "import torch; assert torch.version.cuda", "cupy": "import cupy"}


def is_installed(library: str) -> bool:
    """A PyTorch that was built without CUDA does not count."""
    done = subprocess.run([sys.executable, "-c", _PROBES[library]], capture_output=True)
    return done.returncode == 0


def torch_flags() -> list[str]:
    """Return what nvcc needs to build a library of operators that PyTorch can load."""
    root = Path(find_spec("torch").origin).parent
    linked = [f"-l{name}" for name in ("c10", "c10_cuda", "torch_cpu")]
    paths = [f"-I{root / 'include'}", f"-L{root / 'lib'}"]
    return ["-std=c++20", "--shared", "-Xcompiler=-fPIC", *paths, *linked]
