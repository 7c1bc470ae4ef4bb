"""Finding the settings that apply to a path, and laying the user's options over them."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from cudalint.engine import registry
from cudalint.engine.errors import UsageError, unknown
from cudalint.engine.paths import common_folder, display_path
from cudalint.engine.settings import validation
from cudalint.engine.settings.keys import Settings
from cudalint.gpu.catalogue import GpuError, find_gpu

FILE_NAMES = (".cudalint.toml", "cudalint.toml", "pyproject.toml")
# These run a program or write a file, and a settings file may come from a stranger.
_FLAGS_ONLY = ("nvcc", "fix", "unsafe-fixes", "diff", "write-baseline", "since")
_NOT_SETTINGS = ("nvcc", "texts", "workers", "progress")
_MAY_HOLD_SETTINGS = rb"tool\W*(?:cudalint|[\]=])"  # Ex) not a list of dependencies


class Configuration:
    """The settings of one run. The nearest file wins, and files are never merged."""

    def __init__(
        self, options: Mapping[str, Any], amend: Callable[[Settings], Settings] | None = None
    ) -> None:
        """Besides keys of settings, `options` may name a `config` file, or be `isolated`.

        `amend` has the last word on the settings of every file.
        """
        self._amend = amend
        given = {name.replace("_", "-"): v for name, v in options.items() if v is not None}
        config, isolated = given.pop("config", None), given.pop("isolated", False)
        given = {key: value for key, value in given.items() if key not in _NOT_SETTINGS}
        self._options = _validate(given, os.getcwd(), prefix="--")
        self._by_folder: dict[str, Settings] = {}
        self._defaults = self._combine(Settings())
        self._fixed = self._defaults if isolated else None
        if config is not None:
            self._fixed = self._load(os.path.abspath(config))
            if self._fixed is None:
                raise UsageError(f"{config} has no [tool.cudalint] table")

    def for_file(self, path: str) -> Settings:
        return self.for_folder(os.path.dirname(path))

    def for_folder(self, folder: str) -> Settings:
        """One settings file always gives the same object."""
        if self._fixed:
            return self._fixed
        if folder not in self._by_folder:
            paths = filter(os.path.isfile, (os.path.join(folder, name) for name in FILE_NAMES))
            parent = os.path.dirname(folder)
            self._by_folder[folder] = next(filter(None, map(self._load, paths)), None) or (
                self._defaults if parent == folder else self.for_folder(parent)
            )
        return self._by_folder[folder]

    def for_run(self, paths: Sequence[str]) -> Settings:
        return self.for_folder(common_folder(paths))

    def _load(self, path: str) -> Settings | None:
        table = _read_table(path)
        if table is None:
            return None
        prefix = f"{display_path(path)}: "
        if key := next((key for key in _FLAGS_ONLY if key in table), None):
            raise UsageError(f"{prefix}{key}: this is a flag only; pass --{key}")
        settings = Settings(**_validate(table, os.path.dirname(path), prefix))
        try:
            for name in settings.gpu:
                if name.lower() != "native":
                    find_gpu(name, settings.custom_gpus)
        except GpuError as error:
            raise UsageError(f"{prefix}gpu: {error}") from None
        return self._combine(settings)

    def _combine(self, settings: Settings) -> Settings:
        """Options replace settings, except for the lists that a compiler would add to."""
        options = self._options
        added = options.get("extend_select", ())
        select = options.get("select", settings.select + settings.extend_select)
        ignore = tuple(it for it in settings.ignore if "select" not in options and it not in added)
        combined = settings._replace(**options)._replace(
            select=select + added,
            ignore=ignore + options.get("ignore", ()),
            exclude=settings.exclude + options.get("exclude", ()),
            include=options.get("include", ()) + settings.include,
            define=settings.define + options.get("define", ()),
        )
        return self._amend(combined) if self._amend else combined


def selected_rules(select: tuple[str, ...], ignore: tuple[str, ...]) -> tuple[str, ...]:
    """A rule's name outranks its family's, which outranks `all`. On a tie, `ignore` wins."""
    return tuple(
        rule
        for rule, family in registry.families().items()
        if _rank(select, rule, family) > _rank(ignore, rule, family)
    )


def _rank(names: tuple[str, ...], rule: str, family: str) -> int:
    is_among_all = "all" in names and family not in registry.ON_REQUEST
    return 3 if rule in names else 2 if family in names else int(is_among_all)


def _validate(table: Mapping[str, object], folder: str, prefix: str) -> dict[str, Any]:
    values = {}
    for key, value in table.items():
        if key not in validation.KEYS:
            where = "" if prefix == "--" else prefix
            raise UsageError(where + unknown("key", key, validation.KEYS))
        try:
            values[key.replace("-", "_")] = validation.validate(key, value, folder)
        except (ValueError, UsageError) as error:
            raise UsageError(f"{prefix}{key}: {error}") from None
    return values


def _read_table(path: str) -> dict[str, object] | None:
    is_shared = os.path.basename(path) == "pyproject.toml"
    try:
        with open(path, "rb") as file:
            data = file.read()
        # Most projects' files say nothing of us, and then the TOML parser need not be imported.
        if is_shared and not (b"cudalint" in data and re.search(_MAY_HOLD_SETTINGS, data)):
            return None
        if sys.version_info >= (3, 11):
            import tomllib
        else:
            import tomli as tomllib
        is_utf16 = data.startswith((b"\xff\xfe", b"\xfe\xff"))  # as PowerShell's `>` writes
        document: dict[str, Any] = tomllib.loads(data.decode("utf-16" if is_utf16 else "utf-8-sig"))
    except OSError as error:
        raise UsageError(f"{display_path(path)}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{display_path(path)}: not valid TOML: {error}") from None
    match document:
        case {"tool": {"cudalint": dict(table)}} if is_shared or len(document) == 1:
            return table
        case {"tool": {"cudalint": _}}:
            raise UsageError(f"{display_path(path)}: expected one table of settings")
    return None if is_shared else document
