"""Amounts of memory, as people write and read them."""

from __future__ import annotations

import re

KIB = 1024
MIB = 1024 * KIB
GIB = 1024 * MIB
TIB = 1024 * GIB

_SIZE = r"(\d{1,30})(?:\.(\d{1,30}))?\s*(?:([kmgt])(i?b)?|b)?"


def format_bytes(size_bytes: int) -> str:
    """Exact below 1 MiB, where one byte can cross a limit; rounded above."""
    if size_bytes < MIB:
        is_whole = size_bytes > 0 and size_bytes % KIB == 0
        return f"{size_bytes // KIB:,} KiB" if is_whole else f"{size_bytes:,} B"
    if size_bytes < 2 * GIB:
        unit, name = MIB, "MiB"
    elif size_bytes < 2 * TIB:
        unit, name = GIB, "GiB"
    else:
        unit, name = TIB, "TiB"
    amount = size_bytes / unit
    figure = f"{amount:,.0f}" if amount >= 100 else f"{amount:.1f}".removesuffix(".0")
    return f"{figure} {name}"


def parse_size(text: str) -> int:
    """Read `49152`, `48KiB` or `1.2 GiB`. `G` is binary like `GiB`; `GB` is decimal."""
    match = re.fullmatch(_SIZE, text.strip().lower().replace("_", ""))
    if match is None:
        raise ValueError(f"{text!r} is not a size; write it like 49152, 48KiB or 1.2GiB")
    whole, decimals, prefix, suffix = match.groups("")
    power = "kmgt".index(prefix) + 1 if prefix else 0
    unit: int = (1000 if suffix == "b" else KIB) ** power
    scale: int = 10 ** len(decimals)
    return int(whole + decimals) * unit // scale


def round_up(amount: int, unit: int) -> int:
    return -(-amount // unit) * unit
