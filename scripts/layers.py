"""Check that imports run one way, and that libclang, z3 and levels each have one place."""

import ast
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# A part may import itself and the parts of earlier rows. Parts of one row don't know each other.
LAYERS = (
    ("digests", "findings", "records", "regexes"),
    ("reports", "ir"),
    ("gpu", "sources"),
    ("frontend", "symbolic"),
    ("analysis",),
    ("diagnostics",),
    ("rule",),
    ("rules",),
    ("engine",),
    ("api", "output"),
    ("server", "repro"),
    ("cli",),
    ("__init__", "__main__"),
)
RANKS = {part: rank for rank, row in enumerate(LAYERS) for part in row}
# nvcc is given a Source, and a compilation database names architectures.
ALLOWED = {("gpu", "sources"), ("sources", "gpu")}
GRADING = ("grading.py", "verdicts.py")


def imported_names(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((node.lineno, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            yield from ((node.lineno, f"{module}.{alias.name}") for alias in node.names)


def levels_chosen(tree):
    """A rule states its loudest level in `RULE`. That of a finding is up to the grading."""
    for statement in tree.body:
        is_rule = isinstance(statement, ast.Assign) and ast.unparse(statement.targets[0]) == "RULE"
        for node in () if is_rule else ast.walk(statement):
            if isinstance(node, ast.Attribute) and ast.unparse(node.value) in ("Level", "Severity"):
                yield node.lineno


def complaint(part, name):
    top, other = (*name.split("."), "")[:2]
    if not top:
        return "a relative import hides its layer"
    if top in ("clang", "ctypes") and part != "frontend":
        return "only the front end may touch libclang"
    if top != "cudalint" or other not in RANKS:
        return None
    if part == other == "rules":
        return "rules never call each other"
    if part != other and RANKS[other] >= RANKS[part] and (part, other) not in ALLOWED:
        return f"{part} may not import {other}"
    return None


def violations(root):
    for path in sorted([*root.glob("cudalint/**/*.py"), *root.glob("rules/**/*.py")]):
        relative = path.relative_to(root)
        part = "rules" if relative.parts[0] == "rules" else relative.parts[1].removesuffix(".py")
        if part not in RANKS:
            yield f"{relative.as_posix()}: {part} has no place in LAYERS"
            continue
        tree = ast.parse(path.read_bytes())
        if part in ("analysis", "diagnostics", "rules") and path.name not in GRADING:
            for line in levels_chosen(tree):
                yield f"{relative.as_posix()}:{line}: only the grading module decides a level"
        for line, name in imported_names(tree):
            if name.partition(".")[0] == "z3" and path.name != "smt.py":
                yield f"{relative.as_posix()}:{line}: imports {name}: ask the solver instead"
            if reason := complaint(part, name):
                yield f"{relative.as_posix()}:{line}: imports {name}: {reason}"


if __name__ == "__main__":
    found = list(violations(Path(sys.argv[1]) if sys.argv[1:] else ROOT))
    print("\n".join(found) or "Imports run one way.")
    sys.exit(bool(found))
