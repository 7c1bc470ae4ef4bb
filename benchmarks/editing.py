"""Time the language server on the slowest files of the corpus, as they are opened and edited.

Figures are CPU seconds of the server and its workers, read from /proc, so this needs Linux.
Nothing is saved: the edits stay in the editor's text.
"""

from __future__ import annotations

import argparse
import asyncio
import os
import re
import shutil
import tempfile
from pathlib import Path

from lsprotocol import types
from measuring import CUDALINT, cudalint
from projects import Project, fetch, read
from pygls.lsp.client import LanguageClient

from cudalint.server.protocol import UNDER_WAY

SLOWEST = {
    "deepspeed": ("layer_norm.cu", "layer_norm_cuda.cu", "rms_norm.cu", "rms_norm_cuda.cu"),
    "ggml": ("ggml-cuda.cu", "mmq-instance-iq1_s.cu", "mmvq.cu"),
    "lightgbm": ("cuda_best_split_finder.cu", "cuda_data_partition.cu"),
    "mmcv": ("filtered_lrelu.cu",),
}
KERNEL_OPENING = r"__global__[^;{}]*\{"


def cpu_seconds(process: int) -> float:
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    lists = Path(f"/proc/{process}/task").glob("*/children")
    children = [int(child) for it in lists for child in it.read_text().split()]
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK") + sum(map(cpu_seconds, children))


def edits_of(text: str) -> list[str]:
    """A comment, and then a statement in the last kernel, if the file has several."""
    commented = f"// A note\n{text}"
    ends = [it.end() for it in re.finditer(KERNEL_OPENING, commented)][1:]
    statement = ' if (clock64() == 0) printf("new");'
    return [commented, *(commented[:at] + statement + commented[at:] for at in ends[-1:])]


async def in_the_server(project: Project, path: Path) -> list[float]:
    """Return what it takes to open a file, and then each edit."""
    client, published = LanguageClient("benchmark", "1"), asyncio.Queue()
    client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda it: published.put_nowait(it))
    await client.start_io(*CUDALINT, "server", cwd=project.root)
    options = {"define": list(project.defines)}
    await client.initialize_async(
        types.InitializeParams(types.ClientCapabilities(), initialization_options=options)
    )
    text, uri, costs = read(path), path.as_uri(), []
    for version, current in enumerate([text, *edits_of(text)]):
        before = cpu_seconds(client._server.pid)
        if version:
            document = types.VersionedTextDocumentIdentifier(version, uri)
            change = types.TextDocumentContentChangeWholeDocument(current)
            client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        else:
            item = types.TextDocumentItem(uri, "cuda-cpp", version, current)
            client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        while any(it.message == UNDER_WAY for it in (await published.get()).diagnostics):
            print(f"  its own findings after {cpu_seconds(client._server.pid) - before:.1f} s")
        costs.append(cpu_seconds(client._server.pid) - before)
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()
    return costs


def report_after_check(project: Project, path: Path) -> float:
    check = cudalint(path, *project.options, folder=project.root, cache=True)
    report = cudalint("report", path, *project.options, folder=project.root, cache=True)
    return report.cpu_seconds / check.cpu_seconds


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    for project in fetch(list(SLOWEST)):
        for path in (it for it in project.cuda_files() if it.name in SLOWEST[project.name]):
            cache = os.environ["CUDALINT_CACHE_DIR"] = tempfile.mkdtemp()
            first, comment, *kernel = asyncio.run(in_the_server(project, path))
            edit = "".join(f", a kernel {it / first:.0%}" for it in kernel)
            print(
                f"{path.name}: {first:.1f} s; a comment {comment / first:.1%}{edit};"
                f" report after check {report_after_check(project, path):.0%}",
                flush=True,
            )
            shutil.rmtree(cache)


if __name__ == "__main__":
    main()
