"""Source text out of git repositories. It is only ever linted: never built, run or committed.

CLONES names a folder with a clone of each repository, in `owner+name/` or `owner+name/repo`.
Without it, repositories are cloned from GitHub into the corpus folder.
"""

from __future__ import annotations

import csv
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from projects import CORPUS

TABLES = Path(__file__).with_name("real")
_SUFFIXES = (".cu", ".cuh", ".h", ".hpp", ".hh", ".hxx", ".inc", ".inl", ".tcc", ".def")
_HOST_SUFFIXES = (".cpp", ".cc", ".c")


def read_table(name: str) -> list[dict[str, str]]:
    with (TABLES / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def git_folder(repo: str) -> Path:
    folder = Path(os.environ.get("CLONES", CORPUS / "clones"), repo.replace("/", "+"))
    if not folder.is_dir():
        if "CLONES" in os.environ:
            sys.exit(f"{folder} is missing: clone {repo} there, or unset CLONES")
        clone = ["git", "clone", "--mirror", f"https://github.com/{repo}.git", folder]
        if subprocess.run(clone).returncode != 0:
            sys.exit(f"git could not clone {repo}")
    return next(each for each in (folder / "repo", folder / ".git", folder) if each.exists())


def extract(repo: str, commit: str, paths: Sequence[str], folder: Path) -> None:
    """Write the source files under `paths` into `folder`, and mark it as a project's root."""
    git = ["git", f"--git-dir={git_folder(repo)}"]
    listing = subprocess.check_output([*git, "ls-tree", "-rz", commit, "--", *paths])
    blobs = {
        name: description.split()[2]
        for description, _, name in (it.partition("\t") for it in os.fsdecode(listing).split("\0"))
        if description.startswith("100") and name.endswith(_SUFFIXES + _HOST_SUFFIXES)
    }
    request = "".join(f"{blob}\n" for blob in blobs.values()).encode()
    # On Linux, the most memory that this process ever held counts as a later child's too.
    with tempfile.TemporaryFile() as stream:
        subprocess.run([*git, "cat-file", "--batch"], input=request, stdout=stream, check=True)
        stream.seek(0)
        for name in blobs:
            size = stream.readline().split()[-1]
            if size != b"missing":  # a mirror may leave large files out
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(stream.read(int(size) + 1)[:-1])
    subprocess.run(["git", "init", "--quiet", "--template=", folder], check=True)
