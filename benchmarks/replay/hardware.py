"""Building and running the programs. This needs CUDA's tools, but nothing of cudalint."""

from __future__ import annotations

import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count, environ, pathsep
from pathlib import Path

from libraries import torch_flags
from plan import FOLDER, Check, write_python_case

_TIMEOUT_SECONDS = 60
_SANITIZER_PREFIX = "========="


def card() -> str | None:
    """The first GPU and its driver, or None if there is no GPU."""
    if shutil.which("nvidia-smi") is None:
        return None
    done = _run(["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"])
    lines = done.stdout.splitlines()
    return lines[0].replace(", ", ", driver ") if lines and done.returncode == 0 else None


def cuda_version() -> str:
    return re.findall(r"V([\d.]+)", _run(["nvcc", "--version"]).stdout)[0]


class Programs:
    """Builds all that `checks` need at once. Runs go one by one, as some count free memory."""

    def __init__(self, checks: Iterable[Check], architecture: str, folder: Path) -> None:
        self._architecture, self._folder = architecture, folder
        self._runs: dict[tuple[str, ...], dict[str, str]] = {}
        builds = {self._program(check): check for check in checks}
        with ThreadPoolExecutor(cpu_count()) as pool:
            self._warnings = dict(zip(builds, pool.map(self._build, builds.values()), strict=True))

    def facts(self, check: Check) -> dict[str, str]:
        program = self._program(check)
        command = (
            *_sanitizer(check.tool),
            *_interpreter(check),
            program,
            *map(str, check.arguments),
        )
        if command not in self._runs:
            self._runs[command] = {**_observe(command), "ptxas": self._warnings[program]}
        return self._runs[command]

    def _program(self, check: Check) -> str:
        return str(self._folder / f"{Path(check.source).stem}.{check.is_faulty:d}")

    def _build(self, check: Check) -> str:
        """Return the warnings of ptxas."""
        if check.source.endswith(".py"):
            write_python_case(FOLDER / check.source, check.is_faulty, Path(self._program(check)))
            return ""
        flags = [f"-arch={self._architecture}", "-lineinfo", f"-DFAULT={check.is_faulty:d}"]
        if check.library == "torch":
            flags += torch_flags()
        done = _run(["nvcc", *flags, check.source, "-o", self._program(check)], timeout=None)
        if done.returncode != 0:
            sys.exit(f"{check.source} does not compile:\n{done.stdout}")
        return "\n".join(line for line in done.stdout.splitlines() if line.startswith("ptxas"))


def _interpreter(check: Check) -> list[str]:
    """A PyTorch operator is built as a library, which the script of the same name calls."""
    if check.library == "torch":
        return [sys.executable, f"callers/{Path(check.source).stem}.py"]
    return [sys.executable] if check.source.endswith(".py") else []


def _sanitizer(tool: str | None) -> list[str]:
    if tool is None:
        return []
    # By default racecheck sums hazards up by line, without their threads.
    detail = ["--racecheck-report=hazard", "--print-limit=1000"] if tool == "racecheck" else []
    return ["compute-sanitizer", f"--tool={tool}", "--error-exitcode=1", *detail]


def _observe(command: tuple[str, ...]) -> dict[str, str]:
    try:
        done = _run(command)
    except subprocess.TimeoutExpired:
        return {"exit": "timeout"}
    lines, status = done.stdout.splitlines(), done.returncode
    return {
        **dict(re.findall(r"^(\w[^=\n]*)=(.*)", done.stdout, re.MULTILINE)),
        "sanitizer": "\n".join(line for line in lines if line.startswith(_SANITIZER_PREFIX)),
        "exit": signal.Signals(-status).name if status < 0 else str(status),
    }


def _run(
    command: Iterable[str], timeout: int | None = _TIMEOUT_SECONDS
) -> subprocess.CompletedProcess[str]:
    # The Python programs import results.py.
    modules = pathsep.join(filter(None, [str(FOLDER), environ.get("PYTHONPATH")]))
    return subprocess.run(
        list(command),
        cwd=FOLDER,
        env={**environ, "PYTHONPATH": modules},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        timeout=timeout,
    )
