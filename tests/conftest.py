"""Fixtures that run the real command, away from the user's cache and settings."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from dataclasses import dataclass

import pytest

SCRIPTS = sysconfig.get_path("scripts")
COMMAND = shutil.which("cudalint", path=SCRIPTS)


@dataclass
class Run:
    returncode: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout)

    @property
    def found(self):
        """Path, line and rule of each finding, from `concise` output."""
        rows = [line.split(":") for line in self.stdout.splitlines()]
        return [(row[0], int(row[1]), row[-1].rpartition("[")[2].rstrip("]")) for row in rows]


@pytest.fixture(scope="session", autouse=True)
def _private_environment(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CUDALINT_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("PATH", SCRIPTS, prepend=os.pathsep)
        patch.setenv("PYTHONIOENCODING", "utf-8")
        for name in ("GITHUB_WORKSPACE", "CI_PROJECT_DIR", "NO_COLOR", "GIT_DIR", "GIT_INDEX_FILE"):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture(scope="session")
def command():
    return [COMMAND] if COMMAND else [sys.executable, "-m", "cudalint"]


@pytest.fixture
def cudalint(command, tmp_path):
    """Run the command, by default in `tmp_path`. `env` adds to the environment."""

    def run(*arguments, cwd=tmp_path, stdin=b"", env=None):
        done = subprocess.run(
            [*command, *map(str, arguments)],
            cwd=cwd,
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            env={**os.environ, **(env or {})},
            capture_output=True,
            timeout=300,
        )
        stdout, stderr = (it.decode(errors="replace") for it in (done.stdout, done.stderr))
        assert "Traceback" not in stderr, stderr
        return Run(done.returncode, stdout, stderr)

    return run


@pytest.fixture
def write(tmp_path):
    """Write text or bytes, exactly, to a file under `tmp_path`."""

    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


@pytest.fixture
def git(tmp_path, monkeypatch):
    """Run git, by default in `tmp_path`, free of the user's configuration."""
    if not shutil.which("git"):
        pytest.skip("needs git")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.invalid")

    def run(*arguments, cwd=tmp_path, check=True):
        return subprocess.run(
            ["git", *map(str, arguments)], cwd=cwd, check=check, capture_output=True, text=True
        )

    return run
