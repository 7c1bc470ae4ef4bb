"""`cudalint server`"""

from __future__ import annotations

from importlib.util import find_spec

from cudalint.cli.arguments import Parser
from cudalint.engine.errors import UsageError


def run(arguments: list[str]) -> int:
    parser = Parser("cudalint server", "Run a language server on standard input and output.")
    parser.add_argument("--stdio", action="store_true", help="accepted, as some editors pass it")
    if words := parser.read(arguments).words:
        raise UsageError(f"the server takes no paths, but got {words[0]!r}")
    if find_spec("pygls") is None:
        raise UsageError(
            "the server needs pygls: pip install 'pygls>=2', or cudalint's server extra"
        )
    from cudalint.server.protocol import serve

    return serve()
