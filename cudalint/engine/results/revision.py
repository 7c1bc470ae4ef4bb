"""The text that files had at a git revision.

Only git's plumbing runs, and none of it looks at the working tree, so no filter, hook or diff
driver of the repository is started. Nothing is fetched either.
"""

from __future__ import annotations

import contextlib
import io
import os
from collections.abc import Collection, Iterable, Iterator
from itertools import takewhile

from cudalint.engine.errors import UsageError
from cudalint.engine.paths import display_path, is_within, portable_path
from cudalint.engine.survey import Survey
from cudalint.sources import git
from cudalint.sources.decoding import decode
from cudalint.sources.device_code import Platform, inspect_text
from cudalint.sources.discovery import SOURCE_SUFFIXES
from cudalint.sources.file_kinds import is_cpp
from cudalint.sources.project import ancestors, is_foreign_folder, repository_root
from cudalint.sources.source import SourceError

_PARTIAL_CLONE_KEYS = r"^(remote\..*\.promisor|extensions\.partialclone)$"


class Revision:
    def __init__(self, name: str, folder: str) -> None:
        root = repository_root(os.path.realpath(folder))
        if root is None:
            raise UsageError(f"--since: {display_path(folder)} is not in a git repository")
        self._root = root
        if name.startswith("-") or "\0" in name:
            raise UsageError(f"--since: {name!r} is not a revision")
        self._name = name
        unknown = f"unknown revision {name!r}; a shallow clone may need `git fetch`"
        try:
            named = git.ask(root, "rev-parse", "--verify", "--quiet", name).decode().strip()
        except git.GitError as error:
            raise UsageError(f"--since: {error.complaint or unknown}") from None
        tree = self._git("rev-parse", "--verify", "--quiet", f"{named}^{{tree}}", silence=unknown)
        self._tree = tree.decode().strip()

    def changed_texts(self, survey: Survey) -> dict[str, str]:
        """The old text of each file read that had another. A linted file that is new was empty.

        Any other file that git lacks stays as it is: a build may have generated it then as now.
        """
        linted = {*survey.coverage.files, *(job.source.path for job, _ in survey.analysed)}
        blobs, submodules = self._listing()
        targets = {path: os.path.realpath(path) for path in survey.settings}
        names = {
            path: name
            for path, target in targets.items()
            if is_within(target, self._root)
            if not (name := portable_path(target, self._root)).startswith(submodules)
        }
        if not blobs.keys() >= set(names.values()):  # or else spare a partial clone the comparing
            blobs |= {after: blobs[before] for before, after in self._renames() if before in blobs}
        old = {path: "" for path, name in names.items() if path in linted and name not in blobs}
        wanted = {path: blobs[name] for path, name in names.items() if name in blobs}
        for path, text in zip(wanted, self._texts(wanted.values()), strict=True):
            if text.replace("\r\n", "\n").split("\n") != survey.texts.lines(path):
                old[path] = text
        return old

    def deleted_texts(self, folders: Iterable[str], survey: Survey) -> dict[str, str]:
        """The old text of each file that a search of `folders` took then, and that is gone.

        One that was renamed is left out: `changed_texts` has its text under the new name.
        """
        blobs, _ = self._listing()
        gone = {name: path for folder in folders for name, path in self._gone_from(folder, blobs)}
        for name in self._left_out_of_checkout() if gone else ():
            gone.pop(name, None)
        read = {portable_path(os.path.realpath(path), self._root) for path in survey.settings}
        for before, after in self._renames() if gone else ():
            if after in read:
                gone.pop(before, None)
        texts = zip(gone.values(), self._texts([blobs[name] for name in gone]), strict=True)
        return {path: text for path, text in texts if not is_cpp(path) or _is_cuda(path, text)}

    def _gone_from(self, folder: str, names: Iterable[str]) -> Iterator[tuple[str, str]]:
        """Yield each file's name in git, and its path as `folder` is spelled."""
        top = portable_path(os.path.realpath(folder), self._root)
        prefix = "" if top == os.curdir else f"{top}/"
        for name in names:
            if name.startswith(prefix) and name.lower().endswith(SOURCE_SUFFIXES):
                path = os.path.normpath(os.path.join(folder, name.removeprefix(prefix)))
                between = takewhile(lambda it: it != folder, ancestors(os.path.dirname(path)))
                if not os.path.lexists(path) and not any(map(is_foreign_folder, between)):
                    yield name, path

    def _left_out_of_checkout(self) -> list[str]:
        """A sparse checkout lacks files that nobody deleted."""
        records = git.fields(self._git("ls-files", "-t", "-z"))
        return [it.removeprefix("S ") for it in records if it.startswith("S ")]

    def _listing(self) -> tuple[dict[str, str], tuple[str, ...]]:
        """Each file's blob, and the submodules."""
        blobs, submodules = {}, []
        for record in git.fields(self._git("ls-tree", "-r", "-z", self._tree)):
            details, _, name = record.partition("\t")
            _, kind, blob = details.split()
            if kind == "blob":
                blobs[name] = blob
            else:
                submodules.append(f"{name}/")
        return blobs, tuple(submodules)

    def _renames(self) -> Iterable[tuple[str, str]]:
        options = ("--cached", "-M", "--diff-filter=R", "--name-status", "-z")
        fields = git.fields(self._git("diff-index", *options, self._tree))
        return zip(fields[1::3], fields[2::3], strict=True)

    def _texts(self, blobs: Collection[str]) -> Iterator[str]:
        request = "".join(f"{blob}\n" for blob in blobs).encode()
        reply = io.BytesIO(self._git("cat-file", "--batch=%(objectsize)", request=request))
        for blob in blobs:
            size = reply.readline().strip()
            if not size.isdigit():
                raise self._failure(f"the repository has lost the object {blob}")
            try:
                yield decode(reply.read(int(size) + 1)[:-1])
            except SourceError:
                yield ""

    def _git(self, *arguments: str, request: bytes = b"", silence: str = "git failed") -> bytes:
        """`silence` is the error to give if git fails without a word."""
        try:
            return git.ask(self._root, *arguments, request=request)
        except git.GitError as error:
            raise self._failure(error.complaint or silence) from None

    def _failure(self, reason: str) -> UsageError:
        with contextlib.suppress(git.GitError):  # no such key
            git.ask(self._root, "config", "--get-regexp", _PARTIAL_CLONE_KEYS)
            reason = (
                f"this partial clone lacks files of {self._name!r}, and cudalint never fetches; "
                f"`git diff --stat {self._name}` gets them"
            )
        return UsageError(f"--since: {reason}")


def _is_cuda(path: str, text: str) -> bool:
    code = inspect_text(path, text.encode(errors="replace"))
    return code.has_kernels_or_launches and code.platform is not Platform.HIP
