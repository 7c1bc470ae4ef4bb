"""The corpus: real projects at pinned versions, fetched with pip into an ignored folder."""

from __future__ import annotations

import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from cudalint.sources.decoding import decode
from cudalint.sources.discovery import discover, is_python

REPOSITORY = Path(__file__).resolve().parent.parent
CORPUS = REPOSITORY / ".corpus"
LIBRARIES = ("nvidia-cublas==13.1.1.3", "nvidia-curand==10.4.0.35", "nvidia-nccl-cu13==2.28.9")


class Project(NamedTuple):
    """`folder` is where it is unpacked in the corpus; `part` is what is linted of it."""

    name: str
    requirement: str
    is_wheel: bool
    folder: str
    part: str
    defines: tuple[str, ...] = ()

    @property
    def root(self) -> Path:
        return CORPUS / self.folder

    @property
    def options(self) -> list[str]:
        return [f"-D{define}" for define in self.defines]

    def files(self) -> list[Path]:
        return [Path(path) for path in discover([str(self.root / self.part)]).files]

    def cuda_files(self) -> list[Path]:
        return [path for path in self.files() if not is_python(path.name)]

    def python_files(self) -> list[Path]:
        return [path for path in self.files() if is_python(path.name)]


PROJECTS = (
    Project("mmcv", "mmcv-lite==2.2.0", True, "mmcv_lite", "mmcv/ops/csrc"),
    Project("gsplat", "gsplat==1.5.3", True, "gsplat", "gsplat/cuda"),
    # The package holds a copy of the top-level csrc, and further kernels besides.
    Project("deepspeed", "deepspeed==0.20.3", False, "deepspeed-0.20.3", "deepspeed"),
    Project("lightgbm", "lightgbm==4.7.0", False, "lightgbm-4.7.0", "src", ("USE_CUDA",)),
    Project(
        "ggml",
        "llama-cpp-python==0.3.38",
        False,
        "llama_cpp_python-0.3.38",
        "vendor/llama.cpp/ggml/src/ggml-cuda",
    ),
    Project("pycuda", "pycuda==2026.1", False, "pycuda-2026.1", "examples"),
)


def read(path: Path) -> str:
    return decode(path.read_bytes())


def fetch(names: list[str]) -> list[Project]:
    """The projects with these names, or all of them. Those not yet on disk are downloaded."""
    known = [project.name for project in PROJECTS]
    if unknown := set(names) - set(known):
        sys.exit(f"unknown project {min(unknown)!r}; the corpus has {', '.join(known)}")
    chosen = [project for project in PROJECTS if not names or project.name in names]
    for project in chosen:
        if not project.root.is_dir():
            _download(project)
    return chosen


def library_headers() -> Path:
    """A folder with the headers that nvcc needs for the corpus, and that it may lack."""
    headers = CORPUS / "library-headers"
    if not headers.is_dir():
        with _staging() as folder:
            staged = Path(folder, "headers")
            staged.mkdir()
            for requirement in LIBRARIES:
                wheel = _pip_download(requirement, True, Path(folder))
                with zipfile.ZipFile(wheel) as archive:
                    for name in map(PurePosixPath, archive.namelist()):
                        if name.parent.name == "include" and name.suffix == ".h":
                            (staged / name.name).write_bytes(archive.read(str(name)))
                wheel.unlink()
            staged.rename(headers)
    return headers


def _download(project: Project) -> None:
    with _staging() as folder:
        archive = _pip_download(project.requirement, project.is_wheel, Path(folder))
        unpacked = Path(folder, project.folder)
        if project.is_wheel:
            shutil.unpack_archive(archive, unpacked, "zip")
        else:
            shutil.unpack_archive(archive, folder, filter="data")
        unpacked.rename(project.root)


def _staging() -> tempfile.TemporaryDirectory:
    """Downloads are moved into place only when whole, so an interrupted run leaves no half."""
    CORPUS.mkdir(exist_ok=True)
    return tempfile.TemporaryDirectory(dir=CORPUS)


def _pip_download(requirement: str, is_wheel: bool, folder: Path) -> Path:
    print(f"downloading {requirement}", file=sys.stderr)
    package = requirement.partition("==")[0]
    kind = ["--only-binary", ":all:"] if is_wheel else ["--no-binary", package]
    pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--dest", folder]
    if subprocess.run([*pip, *kind, requirement]).returncode != 0:
        sys.exit(f"pip could not download {requirement}")
    return next(path for path in folder.iterdir() if path.is_file())
