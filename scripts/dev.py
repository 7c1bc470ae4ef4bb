#!/usr/bin/env python3
"""Set up a virtual environment, and run one of the project's chores in it.

    python3 scripts/dev.py examples          lint the programs in examples/
    python3 scripts/dev.py test [ARGS...]    run the tests; ARGS go to pytest
    python3 scripts/dev.py lint              check format, style, types and the order of imports
    python3 scripts/dev.py docs              write docs/rules.md from the rules' docstrings

The environment is .venv, or the folder that CUDALINT_VENV names.
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / os.environ.get("CUDALINT_VENV", ".venv")
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def run(*arguments, **options):
    """Run a module of the environment."""
    return subprocess.run([PYTHON, "-m", *arguments], cwd=ROOT, **options)


def install(extra=None):
    """Install the project, unless that was done for this very pyproject.toml."""
    if not PYTHON.exists():
        subprocess.run([sys.executable, "-m", "venv", VENV], check=True)
    stamp = VENV / f"installed-{extra or 'base'}"
    digest = hashlib.sha256(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if not stamp.exists() or stamp.read_text() != digest:
        print(f"Installing into {VENV} ...", file=sys.stderr)
        project = f".[{extra}]" if extra else "."
        run("pip", "install", "--quiet", "--disable-pip-version-check", "-e", project, check=True)
        stamp.write_text(digest)
    # pip compiles a wheel's modules but not an editable project's. Where Python may not write
    # bytecode, every run would compile them again, which takes longer than linting a file.
    run("compileall", "-qq", "cudalint", "rules")


def examples(*arguments):
    install()
    # The examples are faulty on purpose, so findings are no failure.
    return run("cudalint", "examples", "--format=full", "--fail-on=never", *arguments).returncode


def test(*arguments):
    install("test")
    return run("pytest", *arguments).returncode


def lint():
    install("lint")
    checks = [
        run("ruff", "check"),
        run("ruff", "format", "--check"),
        run("mypy", "--strict", "cudalint", "rules"),
        run("scripts.layers"),
    ]
    return int(any(check.returncode for check in checks))


def docs():
    install()
    environment = {**os.environ, "PYTHONIOENCODING": "utf-8"}
    done = run(
        "cudalint", "explain", "--markdown", stdout=subprocess.PIPE, env=environment, check=True
    )
    (ROOT / "docs" / "rules.md").write_bytes(done.stdout)
    return 0


def main(name=None, *arguments):
    chores = {"examples": examples, "test": test, "lint": lint, "docs": docs}
    if name not in chores or (arguments and name in ("lint", "docs")):
        return __doc__
    if sys.version_info < (3, 10):  # noqa: UP036 - this script runs before anything is installed
        return "cudalint needs Python 3.10 or later."
    try:
        return chores[name](*arguments)
    except subprocess.CalledProcessError as error:
        return f"Failed: {' '.join(map(str, error.cmd))}"
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
