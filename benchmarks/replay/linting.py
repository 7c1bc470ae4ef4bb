"""Asking cudalint about the replay's programs."""

from __future__ import annotations

import json
import shutil
import subprocess
import sys

from plan import FOLDER


def has_nvcc() -> bool:
    return shutil.which("nvcc") is not None


def cudalint(command: str, gpu: str, *arguments: str) -> dict:
    common = ["--gpu", gpu, "--isolated", "--no-cache", "--format", "json"]
    done = subprocess.run(
        [sys.executable, "-m", "cudalint", command, *common, *arguments],
        cwd=FOLDER,
        capture_output=True,
        text=True,
    )
    if done.returncode not in (0, 1) or not done.stdout:
        sys.exit(f"cudalint failed:\n{done.stderr}")
    return json.loads(done.stdout)
