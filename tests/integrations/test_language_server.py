"""The server, through pygls's own client."""

import asyncio
import os
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from lsprotocol import types
from programs import (
    BIG_FRAME,
    CLEAN,
    ENDLESS,
    FAULTY,
    IN_PYTHON,
    KERNEL,
    RULE,
    SINGLE_PASS,
    TRANSPOSE,
    launching,
)
from pygls.lsp.client import LanguageClient
from pygls.uris import to_fs_path


class Editor:
    def __init__(self, folder):
        self.folder = folder
        self.client = LanguageClient("test", "1")
        self.published = asyncio.Queue()
        self.registered = asyncio.Queue()
        self.version = 1
        self.client.feature(types.CLIENT_REGISTER_CAPABILITY)(
            lambda params: self.registered.put_nowait(params)
        )
        self.client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(
            lambda params: self.published.put_nowait(params)
        )

    def document(self, name):
        return types.TextDocumentIdentifier(name if ":" in name else (self.folder / name).as_uri())

    async def diagnostics(self, name):
        while (params := await self.published.get()).uri != self.document(name).uri:
            pass
        return list(params.diagnostics)

    def start_opening(self, name, text, language="cuda-cpp"):
        item = types.TextDocumentItem(self.document(name).uri, language, self.version, text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    async def open(self, name, text, language="cuda-cpp"):
        self.start_opening(name, text, language)
        return await self.diagnostics(name)

    async def change(self, name, *texts):
        for text in texts:
            self.version += 1
            document = types.VersionedTextDocumentIdentifier(self.version, self.document(name).uri)
            changes = [types.TextDocumentContentChangeWholeDocument(text)]
            self.client.text_document_did_change(
                types.DidChangeTextDocumentParams(document, changes)
            )
        return await self.diagnostics(name)

    def close(self, name):
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.document(name)))

    def saw_on_disk(self, name, change):
        event = types.FileEvent(self.document(name).uri, change)
        self.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))

    async def actions(self, name, diagnostic):
        context = types.CodeActionContext([diagnostic])
        params = types.CodeActionParams(self.document(name), diagnostic.range, context)
        return await self.client.text_document_code_action_async(params)

    async def hover(self, name, line):
        params = types.HoverParams(self.document(name), types.Position(line, 18))
        answer = await self.client.text_document_hover_async(params)
        return answer and answer.contents.value


@pytest.fixture
def session(command, tmp_path):
    """Run a coroutine with an editor, and see that the server then ends in good order."""

    @asynccontextmanager
    async def started(watches, snippets, options):
        editor = Editor(tmp_path)
        client = editor.client
        await client.start_io(*command, "server", cwd=tmp_path)
        watching = types.DidChangeWatchedFilesClientCapabilities(dynamic_registration=watches)
        edits = types.WorkspaceEditClientCapabilities(snippets, snippet_edit_support=snippets)
        workspace = types.WorkspaceClientCapabilities(
            did_change_watched_files=watching, workspace_edit=edits
        )
        capabilities = types.ClientCapabilities(workspace=workspace)
        try:
            await client.initialize_async(
                types.InitializeParams(capabilities, initialization_options=options)
            )
            client.initialized(types.InitializedParams())
            yield editor
        finally:
            await client.shutdown_async(None)
            client.exit(None)
            await client.stop()
        assert client._server.returncode == 0, await client._server.stderr.read()

    def run(scenario, watches=False, snippets=False, **options):
        async def main():
            async with started(watches, snippets, options) as editor:
                await asyncio.wait_for(scenario(editor), timeout=120)

        asyncio.run(main())

    return run


def codes(diagnostics):
    return [(it.range.start.line, it.code) for it in diagnostics]


def test_diagnostics_follow_unsaved_text(session, write):
    write("a b.cu", CLEAN)

    async def scenario(editor):
        (diagnostic,) = await editor.open("a b.cu", FAULTY)
        assert (diagnostic.code, diagnostic.severity) == (RULE, types.DiagnosticSeverity.Error)
        assert await editor.change("a b.cu", CLEAN) == []
        assert codes(await editor.change("a b.cu", FAULTY[:40], "\n" + FAULTY)) == [(4, RULE)]
        editor.close("a b.cu")
        assert await editor.diagnostics("a b.cu") == []
        assert codes(await editor.open("untitled:Untitled-1", FAULTY)) == [(3, RULE)]

    session(scenario)


def test_a_limit_is_a_hint(session):
    text = launching(256).replace("float *data) {\n", "float *data, int rows) {\n")

    async def scenario(editor):
        (diagnostic,) = await editor.open("a.cu", text.replace("<<<1", "<<<dim3(1, rows)"))
        assert diagnostic.code == "grid-too-large"
        assert diagnostic.severity == types.DiagnosticSeverity.Hint

    session(scenario)


def test_saving_a_header_updates_its_includer(session, write):
    write("size.h", "#define SIZE 256\n")

    async def scenario(editor):
        assert await editor.open("a.cu", launching("SIZE", f'#include "size.h"\n{KERNEL}')) == []
        write("size.h", "#define SIZE 2048\n")
        saved = types.DidSaveTextDocumentParams(editor.document("size.h"))
        editor.client.text_document_did_save(saved)
        assert codes(await editor.diagnostics("a.cu")) == [(4, RULE)]

    session(scenario)


def test_editing_a_header_updates_its_includer(session, write):
    write("size.h", "#define SIZE 256\n")
    includer = launching("SIZE", f'#include "size.h"\n{KERNEL}')
    write("a.cu", includer)

    async def scenario(editor):
        assert await editor.open("a.cu", includer) == []
        assert await editor.open("size.h", "#define SIZE 256\n", "cpp") == []
        (in_header,) = await editor.change("size.h", "#define SIZE 2048\n")
        assert in_header.related_information[0].location.uri == editor.document("a.cu").uri
        assert codes(await editor.diagnostics("a.cu")) == [(4, RULE)]
        editor.close("size.h")
        assert await editor.diagnostics("a.cu") == []
        await editor.open("size.h", "#define SIZE 4096\n", "cpp")
        assert codes(await editor.diagnostics("a.cu")) == [(4, RULE)]
        assert editor.registered.empty()

    session(scenario)


def test_a_header_that_changes_on_disk_updates_its_includer(session, write):
    async def scenario(editor):
        (registration,) = (await editor.registered.get()).registrations
        assert registration.method == "workspace/didChangeWatchedFiles"
        pattern = registration.register_options["watchers"][0]["globPattern"]
        assert {"cuh", "h", "hpp"} <= set(pattern.removeprefix("**/*.{").rstrip("}").split(","))
        await editor.open("a.cu", launching("SIZE", f'#include "size.h"\n{KERNEL}'))
        for size, change, expected in (
            (2048, types.FileChangeType.Created, [(4, RULE)]),
            (256, types.FileChangeType.Changed, []),
        ):
            write("size.h", f"#define SIZE {size}\n")
            editor.saw_on_disk("size.h", change)
            assert codes(await editor.diagnostics("a.cu")) == expected

    session(scenario, watches=True)


def test_a_new_launch_updates_the_file_of_its_kernel(session, write):
    kernel, host = SINGLE_PASS.split("void run")
    write("k.cu", kernel)
    write("a.cu", "")

    async def scenario(editor):
        assert (0, "unchecked") in codes(await editor.open("k.cu", kernel))
        await editor.open("a.cu", "")
        await editor.change("a.cu", f"__global__ void twice(float *data);\nvoid run{host}")
        found = await editor.diagnostics("k.cu")
        assert any("33,792" in diagnostic.message for diagnostic in found)
        assert (0, "unchecked") not in codes(found)

    session(scenario)


def test_what_was_not_checked_is_a_hint(session, write):
    write("k.cuh", KERNEL)
    write("a.cu", launching("absent()", '#include "k.cuh"'))

    async def scenario(editor):
        (lone,) = await editor.open("lone.cu", f"\n{KERNEL}")
        assert (lone.range.start.line, lone.severity) == (1, types.DiagnosticSeverity.Hint)
        reason, cure = lone.message.splitlines()
        assert reason == "`fill` was not checked: no launch of `fill` is in sight"
        assert "a file that launches it" in cure
        (elsewhere,) = await editor.open("k.cuh", KERNEL)
        assert elsewhere.message == "not fully checked: 1 launch in other files"
        assert elsewhere.related_information[0].location.uri == editor.document("a.cu").uri

    session(scenario)


def test_an_edited_header_is_linted_with_its_launch(session, write):
    kernel, host = SINGLE_PASS.split("void run")
    write("k.cuh", kernel.replace("if (", "while ("))
    write("a.cu", f'#include "k.cuh"\nvoid run{host}')

    async def scenario(editor):
        (diagnostic,) = await editor.open("k.cuh", kernel)
        assert "33,792" in diagnostic.message
        related = [it.location.uri for it in diagnostic.related_information]
        assert editor.document("a.cu").uri in related

    session(scenario)


def test_a_quick_fix_counts_in_utf16(session):
    async def scenario(editor):
        (diagnostic,) = await editor.open("a.cu", SINGLE_PASS.replace("    if", "/*😀*/if"))
        action, _ = await editor.actions("a.cu", diagnostic)
        (edit,) = action.edit.changes[editor.document("a.cu").uri]
        assert edit == types.TextEdit(
            types.Range(types.Position(2, 6), types.Position(2, 8)), "while"
        )
        assert "changes behaviour" in action.title

    session(scenario)


def test_hover_shows_the_report(session):
    async def scenario(editor):
        await editor.open("a.cu", BIG_FRAME)
        assert "625 MiB of 2 GiB" in await editor.hover("a.cu", 0)
        assert "grid 750, block 256" in await editor.hover("a.cu", 5)
        assert await editor.hover("a.cu", 4) is None

    session(scenario, gpu=["gt-650m"], nvcc=True)


def test_the_server_outlives_a_bad_file_and_bad_settings(session, write):
    write("cudalint.toml", "time-limit = 2")

    async def scenario(editor):
        (failure,) = await editor.open("a.cu", ENDLESS)
        assert "not analysed" in failure.message
        write("cudalint.toml", "time-limit = 100")
        assert codes(await editor.change("a.cu", FAULTY)) == [(3, RULE)]
        write("cudalint.toml", "gpus = []")
        (complaint,) = await editor.change("a.cu", CLEAN)
        assert "did you mean 'gpu'" in complaint.message

    session(scenario)


def test_a_document_does_not_wait_for_the_files_that_it_calls(session, write):
    write("cudalint.toml", "time-limit = 100")
    write("sum.cu", ENDLESS + "void add_up(int *out) { sum<<<1, 1>>>(1, out); }\n")
    calling = FAULTY + "void add_up(int *out);\nvoid step(int *out) { add_up(out); }\n"

    async def scenario(editor):
        fault, under_way = await editor.open("a.cu", calling)
        assert codes([fault]) == [(3, RULE)]
        assert under_way.message == "the files that it calls are still being checked"

    session(scenario)


def test_hover_shows_what_an_access_costs(session):
    async def scenario(editor):
        assert await editor.open("a.cu", TRANSPOSE) == []
        shown = await editor.hover("a.cu", 4)
        assert "load from `tile`: 32-way bank conflict" in shown
        assert "store to `out`: 4 sectors, the least possible" in shown
        assert "declare `tile[32][33]`" in shown
        await editor.change("a.cu", TRANSPOSE.replace("[32][32]", "[32][33]"))
        assert "load from `tile`: no bank conflict" in await editor.hover("a.cu", 4)

    session(scenario)


def test_a_finding_links_to_its_rule(session):
    async def scenario(editor):
        (diagnostic,) = await editor.open("a.cu", FAULTY)
        page = Path(to_fs_path(diagnostic.code_description.href)).read_text(encoding="utf-8")
        assert page.startswith(f"# {RULE}\n")
        assert "## What goes wrong" in page

    session(scenario)


def with_insertion(text, edit):
    lines, (line, character) = text.split("\n"), (edit.range.start.line, edit.range.start.character)
    lines[line] = lines[line][:character] + edit.new_text + lines[line][character:]
    return "\n".join(lines)


COMMENT = f"cudalint: ignore[{RULE}] TODO: say why"
IN_A_STRING = IN_PYTHON.replace("2048", "32").replace(
    "data[threadIdx.x] = 1.0f", "__shared__ int s[4]; s[threadIdx.x] = 1"
)


@pytest.mark.parametrize(
    ("name", "text", "inserted"),
    [
        ("a.cu", FAULTY, f"{{\n    // {COMMENT}\n    fill<<<"),
        ("a.cu", FAULTY.replace("\n", "\r\n"), f"{{\r\n    // {COMMENT}\r\n    fill<<<"),
        ("a.cu", FAULTY.replace("{\n", "{ \\\n"), f"\\\n    /* {COMMENT} */ fill<<<"),
        ("a.py", IN_PYTHON, f"\n# {COMMENT}\nfill(data"),
        ("a.py", IN_A_STRING, "/* cudalint: ignore[array-out-of-bounds] TODO: say why */ "),
    ],
    ids=["plain", "crlf", "continued", "python", "string"],
)
def test_an_action_suppresses_a_finding(session, name, text, inserted):
    def faults(diagnostics):
        return [it for it in diagnostics if it.severity < types.DiagnosticSeverity.Information]

    async def scenario(editor):
        (diagnostic,) = faults(await editor.open(name, text, ""))
        action = (await editor.actions(name, diagnostic))[-1]
        suppressed = with_insertion(text, *action.edit.changes[editor.document(name).uri])
        assert inserted in suppressed
        assert faults(await editor.change(name, suppressed)) == []

    session(scenario)


def test_the_reason_is_a_placeholder_where_the_editor_takes_snippets(session):
    async def scenario(editor):
        (diagnostic,) = await editor.open("a.cu", FAULTY)
        (action,) = await editor.actions("a.cu", diagnostic)
        (edit,) = action.edit.document_changes[0].edits
        assert edit.snippet.value == f"    // cudalint: ignore[{RULE}] ${{1:TODO: say why}}\n"

    session(scenario, snippets=True)


def test_findings_stay_while_the_text_does_not_parse(session):
    broken = "\n" + FAULTY.replace("    fill<<<1, 2048>>>(data);", "    fill<<<1, 2048 + (data);")

    async def scenario(editor):
        await editor.open("a.cu", FAULTY)
        found = await editor.change("a.cu", broken)
        assert (4, RULE) in codes(found)
        assert any("does not parse" in it.message for it in found)
        assert (5, RULE) in codes(await editor.change("a.cu", "\n" + broken))
        assert await editor.change("a.cu", CLEAN) == []
        await editor.change("a.cu", FAULTY)
        await editor.change("a.cu", broken)
        editor.client.text_document_did_save(
            types.DidSaveTextDocumentParams(editor.document("a.cu"))
        )
        assert RULE not in [it.code for it in await editor.diagnostics("a.cu")]

    session(scenario)


@pytest.mark.skipif(os.name != "posix", reason="needs a FIFO")
def test_nothing_waits_for_an_analysis_that_never_ends(session, tmp_path):
    """A parser that includes a FIFO waits for a writer, so each answer here has overtaken one."""
    os.mkfifo(tmp_path / "pipe")
    stuck = '#define NAME "pipe"\n#include NAME\n' + CLEAN

    async def has_a_reader():
        try:
            return os.open(tmp_path / "pipe", os.O_WRONLY | os.O_NONBLOCK)
        except OSError:
            await asyncio.sleep(0.05)

    async def scenario(editor):
        for name in ("a.cu", "b.cu", "c.cu"):
            editor.start_opening(name, stuck)
        while not (writer := await has_a_reader()):
            pass
        assert codes(await editor.open("small.cu", FAULTY)) == [(3, RULE)]
        assert codes(await editor.change("a.cu", FAULTY)) == [(3, RULE)]
        editor.close("b.cu")
        editor.close("c.cu")
        # The superseded parsers end, and with them the pipe's last reader.
        while another := await has_a_reader():
            os.close(another)
            await asyncio.sleep(0.05)
        os.close(writer)

    session(scenario, time_limit=1000)
