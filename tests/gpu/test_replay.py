"""The stage of the GPU replay that needs no GPU."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from cudalint.engine.registry import families, load_rule
from cudalint.findings import Severity

REPLAY = Path(__file__).parents[2] / "benchmarks" / "replay"


@pytest.fixture
def replay(tmp_path, monkeypatch):
    """Run the replay with neither nvidia-smi nor nvcc on PATH."""
    monkeypatch.setenv("PATH", str(tmp_path))

    def run(*arguments):
        command = [sys.executable, REPLAY, "--plan", tmp_path / "plan.json", *arguments]
        return subprocess.run(command, capture_output=True, text=True, timeout=300)

    return run


@pytest.mark.parametrize("arguments", [(), ("--run",)])
def test_it_is_skipped_without_a_gpu(replay, arguments):
    done = replay(*arguments)
    assert (done.returncode, done.stdout) == (0, "skipped: nvidia-smi finds no GPU\n")


def test_each_fault_gets_its_rule_and_each_correction_none(replay, tmp_path):
    done = replay("--predict", "h100-sxm")
    assert done.returncode == 0, done.stdout + done.stderr
    checks = json.loads((tmp_path / "plan.json").read_text())["checks"]
    planned = {check["source"] for check in checks}
    paths = [*REPLAY.glob("*/*.cu"), *REPLAY.glob("cases/*.py")]
    programs = {path.relative_to(REPLAY).as_posix() for path in paths}
    assert programs - planned == {"cases/register-limit.cu"}
    assert "left out without nvcc: register-limit" in done.stderr
    operators = {Path(check["source"]).stem for check in checks if check["library"] == "torch"}
    assert operators == {path.stem for path in REPLAY.glob("callers/*.py")}


@pytest.mark.parametrize(
    ("library", "case", "module"),
    [
        ("cupy", "argument-type.py", "raise ImportError"),
        ("torch", "default-stream.cu", "raise ImportError"),
        ("torch", "default-stream.cu", "class version: cuda = None"),
    ],
)
def test_checks_are_left_out_and_counted_without_their_library(
    replay, tmp_path, monkeypatch, library, case, module
):
    for tool, output in {"nvidia-smi": "A card, 1.0", "nvcc": "V13.0.88"}.items():
        (tmp_path / tool).write_text(f"#!/bin/sh\necho {output}\n")
        (tmp_path / tool).chmod(0o755)
    (tmp_path / f"{library}.py").write_text(module)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    check = {"group": "rules", "name": case, "source": f"cases/{case}", "library": library}
    checks = [{**check, "is_faulty": it, "matches": {"exit": f"{it:d}"}} for it in (True, False)]
    plan = {"gpu": "h100-sxm", "architecture": "sm_90", "checks": checks}
    (tmp_path / "plan.json").write_text(json.dumps(plan))
    done = replay("--run")
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"left out without {library}: 2 checks\n" in done.stdout


def test_every_error_and_warning_has_a_case():
    cases = {path.name.partition(".")[0] for path in REPLAY.glob("cases/*.*")}
    rules = [load_rule(name) for name, family in families().items() if family != "meta"]
    # What does not compile cannot be run. `test_features_against_nvcc.py` asks nvcc instead.
    cases.add("unsupported-feature")
    # Its fault takes two GPUs.
    cases.add("missing-device-guard")
    assert cases == {rule.name for rule in rules if rule.severity > Severity.NOTE}
