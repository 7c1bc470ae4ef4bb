"""`cudalint explain [RULE]`"""

from __future__ import annotations

import sys

from cudalint.cli import streams
from cudalint.cli.arguments import Parser
from cudalint.engine import registry
from cudalint.output import rule_pages


def run(arguments: list[str]) -> int:
    parser = Parser("cudalint explain [RULE | FAMILY]", "List the rules, or show one rule's page.")
    parser.add_argument("--markdown", action="store_true", help="print the pages as Markdown")
    namespace = parser.read(arguments)
    chosen = registry.expand(namespace.words or ["all"])
    rules = [registry.load_rule(name) for name in registry.families() if name in chosen]
    style = streams.style_for(sys.stdout)
    if namespace.markdown:
        streams.show(rule_pages.reference(rules))
    elif chosen == set(namespace.words):
        streams.show("\n".join(rule_pages.page(rule, style) for rule in rules))
    else:
        streams.show(rule_pages.listing(rules, style))
    return 0
