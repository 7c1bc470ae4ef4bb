"""Diagnostics, quick fixes and hovers for the documents that an editor has open."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import Any, TypeVar

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

import cudalint
from cudalint.engine.errors import describe_bug
from cudalint.engine.settings.configuration import FILE_NAMES
from cudalint.engine.settings.validation import KEYS
from cudalint.engine.texts import Texts
from cudalint.server.analysts import Analysts
from cudalint.server.conversion import FIRST_LINE, Converter, hint, problem
from cudalint.server.hover import hover
from cudalint.server.keeping import Parsed, kept
from cudalint.sources.discovery import CUDA_SUFFIXES, SOURCE_SUFFIXES
from cudalint.sources.file_kinds import CPP_SUFFIXES

_Result = TypeVar("_Result")
_TYPING_PAUSE_SECONDS = 0.25
_PATIENCE_SECONDS = 2.0
UNDER_WAY = "the files that it calls are still being checked"
_SETTINGS_FILES = (*FILE_NAMES, "compile_commands.json")


class Server(LanguageServer):
    def __init__(self) -> None:
        super().__init__(
            "cudalint",
            cudalint.__version__,
            text_document_sync_kind=types.TextDocumentSyncKind.Full,
        )
        self.options: dict[str, Any] = {}
        self.was_shut_down = False
        self.analysts = Analysts()
        self._pending: dict[str, asyncio.Task[None]] = {}  # by URI; the rest are by path
        self._checks: dict[str, cudalint.CheckResult] = {}  # of the texts as they are
        self._reports: dict[str, asyncio.Task[cudalint.ReportResult]] = {}
        self._last_parsed: dict[str, Parsed] = {}
        self._edited: set[str] = set()  # documents whose change has yet to reach the others
        self._consulted: dict[str, set[str]] = {}  # what each document's last check depended on

    def open_files(self) -> dict[str, str]:
        """The URI of each open document that is ours, by its path."""
        return {
            path: document.uri
            for document in self.workspace.text_documents.values()
            for path in [_path_of(document.uri)]
            if path.lower().endswith(SOURCE_SUFFIXES)
            or (document.language_id or "").startswith("cuda")
        }

    def converter(self, result: cudalint.CheckResult) -> Converter:
        encoding = self.workspace.position_encoding or types.PositionEncodingKind.Utf16
        workspace = self.client_capabilities.workspace
        edits = workspace.workspace_edit if workspace else None
        takes_snippets = bool(edits and edits.snippet_edit_support and edits.document_changes)
        return Converter(
            result.texts, self.open_files(), getattr(encoding, "value", encoding), takes_snippets
        )

    async def check_of(self, uri: str) -> cudalint.CheckResult | None:
        """Wait for the document's own check. There is none if an edit comes first."""
        if pending := self._pending.get(uri):
            await asyncio.wait([pending])
        return self._checks.get(_path_of(uri))

    async def report_of(self, uri: str) -> cudalint.ReportResult | None:
        """Hovers share one report, which is made when the first of them asks."""
        path = _path_of(uri)
        if path not in self.open_files():
            return None
        if path not in self._reports:
            self._reports[path] = asyncio.ensure_future(self._ask(cudalint.report, path))
        report = self._reports[path]
        await asyncio.wait([report])
        # The document's diagnostics say so already if its settings are bad.
        if report.cancelled() or isinstance(report.exception(), cudalint.UsageError):
            return None
        return report.result()

    async def _ask(self, function: Callable[..., _Result], path: str) -> _Result:
        texts = {
            file: self.workspace.get_text_document(uri).source
            for file, uri in self.open_files().items()
        }
        options = {**self.options, "texts": texts}
        return await self.analysts.run(partial(function, path, **options), path, len(texts[path]))

    def schedule(self, uri: str, delay_seconds: float = 0) -> None:
        self.cancel(uri)
        if uri in self.open_files().values():
            self._pending[uri] = asyncio.ensure_future(self._diagnose(uri, delay_seconds))

    def schedule_all(self, first: str = "", delay_seconds: float = 0) -> None:
        for uri in sorted(self.open_files().values(), key=lambda uri: uri != first):
            self.schedule(uri, delay_seconds)

    def text_changed(self, uri: str, delay_seconds: float = 0) -> None:
        """Lint a document, and after it those that it bears on."""
        self._edited.add(uri)
        self.schedule(uri, delay_seconds)

    def schedule_related(self, path: str) -> None:
        """A header bears on its includers, and a launch on the file of its kernel."""
        own = self._consulted.get(path, set())
        for other, uri in self.open_files().items():
            if other != path and (other in own or path in self._consulted.get(other, ())):
                self.schedule(uri)

    def cancel(self, uri: str) -> None:
        """Drop what is known of a document, and the work under way for it."""
        path = _path_of(uri)
        self._checks.pop(path, None)
        for task in filter(None, (self._pending.pop(uri, None), self._reports.pop(path, None))):
            task.cancel()

    def accept_text(self, uri: str) -> None:
        """From here on, what the parser makes of the document is as good as it gets."""
        self._last_parsed.pop(_path_of(uri), None)

    def publish(self, uri: str, found: list[types.Diagnostic], version: int | None = None) -> None:
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, found, version))

    async def _diagnose(self, uri: str, delay_seconds: float) -> None:
        await asyncio.sleep(delay_seconds)
        path, version = _path_of(uri), self.workspace.get_text_document(uri).version
        try:
            result = await self._ask(partial(cudalint.check, interim=self._interim(uri)), path)
            self._checks[path], self._consulted[path] = result, result.texts.consulted
            found = self._with_last_findings(result, path)
        except cudalint.UsageError as error:
            found = [problem(str(error))]
        except Exception as error:
            found = [problem(describe_bug(error))]
        self.publish(uri, found, version)
        if uri in self._edited:
            self._edited.remove(uri)
            self.schedule_related(path)

    def _interim(self, uri: str) -> Callable[[cudalint.CheckResult], None]:
        """Return what publishes a document's own findings, if the rest keeps the user waiting."""
        loop, task = asyncio.get_running_loop(), self._pending[uri]

        def show(result: cudalint.CheckResult) -> None:
            if not task.done() and self._pending.get(uri) is task:
                found = self._with_last_findings(result, _path_of(uri))
                version = self.workspace.get_text_document(uri).version
                self.publish(uri, [*found, hint(FIRST_LINE, [UNDER_WAY])], version)

        def show_soon(result: cudalint.CheckResult) -> None:
            loop.call_soon_threadsafe(loop.call_later, _PATIENCE_SECONDS, show, result)

        return show_soon

    def _with_last_findings(
        self, result: cudalint.CheckResult, path: str
    ) -> list[types.Diagnostic]:
        found = self.converter(result).diagnostics(result, path)
        now = Parsed(result.texts.lines(path), _parse_errors(result, path), found)
        last = self._last_parsed.get(path)
        if last and now.errors > last.errors:
            return [*found, *kept(last, now)]
        if not result.failed:
            self._last_parsed[path] = now
        return found


def _parse_errors(result: cudalint.CheckResult, path: str) -> int:
    """Those of the document's own parse, or for a header, of the files that include it."""
    by_file = dict(result.parse_errors)
    return by_file.get(path, sum(by_file.values()))


def _initialize(ls: Server, params: types.InitializeParams) -> None:
    given = params.initialization_options
    if isinstance(given, dict):  # these too may come from a stranger's workspace
        ls.options = {key: value for key, value in given.items() if key.replace("_", "-") in KEYS}


async def _initialized(ls: Server, _: types.InitializedParams) -> None:
    """Ask to be told of changes on disk. The protocol has no static way to ask for that."""
    workspace = ls.client_capabilities.workspace
    watching = workspace.did_change_watched_files if workspace else None
    if not (watching and watching.dynamic_registration):
        return
    suffixes = (it[1:] for it in (*CUDA_SUFFIXES, *CPP_SUFFIXES))
    patterns = [f"**/*.{{{','.join(suffixes)}}}", *(f"**/{name}" for name in _SETTINGS_FILES)]
    watchers = [types.FileSystemWatcher(pattern) for pattern in patterns]
    options = types.DidChangeWatchedFilesRegistrationOptions(watchers)
    registration = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
    await ls.client_register_capability_async(types.RegistrationParams([registration]))


def _opened(ls: Server, params: types.DidOpenTextDocumentParams) -> None:
    """An editor may restore unsaved text along with a document."""
    uri, text = params.text_document.uri, params.text_document.text
    if Texts({}).lines(_path_of(uri)) == text.replace("\r\n", "\n").split("\n"):
        ls.schedule(uri)
    else:
        ls.text_changed(uri)


def _changed(ls: Server, params: types.DidChangeTextDocumentParams) -> None:
    ls.text_changed(params.text_document.uri, _TYPING_PAUSE_SECONDS)


def _saved(ls: Server, params: types.DidSaveTextDocumentParams) -> None:
    ls.accept_text(params.text_document.uri)
    ls.schedule_all(first=params.text_document.uri)


def _changed_on_disk(ls: Server, params: types.DidChangeWatchedFilesParams) -> None:
    """Any file may have become an includer or a launcher. An open one counts by its own text."""
    if not {_path_of(change.uri) for change in params.changes} <= ls.open_files().keys():
        ls.schedule_all(delay_seconds=_TYPING_PAUSE_SECONDS)  # a checkout sends many of these


def _closed(ls: Server, params: types.DidCloseTextDocumentParams) -> None:
    """From here on the disk's text counts again."""
    ls.cancel(params.text_document.uri)
    ls.accept_text(params.text_document.uri)
    ls.publish(params.text_document.uri, [])
    ls.schedule_related(_path_of(params.text_document.uri))


async def _code_actions(ls: Server, params: types.CodeActionParams) -> list[types.CodeAction]:
    path = _path_of(params.text_document.uri)
    result = await ls.check_of(params.text_document.uri)
    return ls.converter(result).actions(result, path, params.range) if result else []


async def _hover(ls: Server, params: types.HoverParams) -> types.Hover | None:
    path = _path_of(params.text_document.uri)
    result = await ls.report_of(params.text_document.uri)
    return hover(result, path, params.position.line + 1) if result else None


def _shut_down(ls: Server, _: None) -> None:
    ls.was_shut_down = True


def _path_of(uri: str) -> str:
    """A document that was never saved counts as a file in the working folder."""
    path = to_fs_path(uri) if uri.startswith("file:") else None
    return os.path.abspath(path or uri.replace(":", "-").replace("/", "-"))


def serve() -> int:
    server = Server()
    server.feature(types.INITIALIZE)(_initialize)
    server.feature(types.INITIALIZED)(_initialized)
    server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)(_changed_on_disk)
    server.feature(types.TEXT_DOCUMENT_DID_OPEN)(_opened)
    server.feature(types.TEXT_DOCUMENT_DID_CHANGE)(_changed)
    server.feature(types.TEXT_DOCUMENT_DID_SAVE)(_saved)
    server.feature(types.TEXT_DOCUMENT_DID_CLOSE)(_closed)
    quick_fixes = types.CodeActionOptions(code_action_kinds=[types.CodeActionKind.QuickFix])
    server.feature(types.TEXT_DOCUMENT_CODE_ACTION, quick_fixes)(_code_actions)
    server.feature(types.TEXT_DOCUMENT_HOVER)(_hover)
    server.feature(types.SHUTDOWN)(_shut_down)
    with closing(server.analysts):
        server.start_io()
    return 0 if server.was_shut_down else 1
