"""Where the lanes of one request go: to which banks, or to which sectors.

Both pictures have a column for each lane above, and one for each bank or touched sector below.
"""

from __future__ import annotations

from cudalint.gpu.limits import WARP_THREADS
from cudalint.gpu.requests import (
    BANK_BYTES,
    BANKS,
    SECTOR_BYTES,
    Addresses,
    lane_groups,
    sectors,
    wavefronts,
)
from cudalint.output.text import count
from cudalint.records import NamedTuple
from cudalint.reports import Traffic


class Target(NamedTuple):
    """A bank or a sector. `used` has the start and length of each filled part, as shares of it."""

    column: float
    label: str
    used: tuple[tuple[float, float], ...]
    is_wasteful: bool
    follows_a_gap: bool = False


class Picture(NamedTuple):
    """`links` has the column that each lane leads to, or None if it is not drawn."""

    links: tuple[float | None, ...]
    targets: tuple[Target, ...]
    row_name: str
    caption: str


def picture(access: Traffic) -> Picture | None:
    if not access.addresses or access.width_bytes is None:
        return None
    if access.is_shared:
        return _banks(access.addresses, access.width_bytes, access.is_write)
    return _sectors(access.addresses, access.width_bytes)


def _banks(addresses: Addresses, width_bytes: int, is_write: bool) -> Picture:
    """Only lanes that are served together conflict, so the worst such group is drawn."""
    groups = lane_groups(addresses, width_bytes, is_write)
    size = len(groups[0])
    alone = [
        tuple(it if lane // size == number else None for lane, it in enumerate(addresses))
        for number in range(len(groups))
    ]
    worst = max(alone, key=lambda it: wavefronts(it, width_bytes, is_write).actual)
    starts = {it // BANK_BYTES for it in worst if it is not None}
    words = {start + it for start in starts for it in range(max(width_bytes // BANK_BYTES, 1))}
    depths = [sum(word % BANKS == bank for word in words) for bank in range(BANKS)]
    first = alone.index(worst) * size
    lanes = (
        "The warp" if size >= WARP_THREADS else f"The group of lanes {first} to {first + size - 1}"
    )
    return Picture(
        tuple(it and it // BANK_BYTES % BANKS for it in worst),
        tuple(
            Target(bank, str(depth or ""), ((0, 1),) if depth else (), depth > 1)
            for bank, depth in enumerate(depths)
        ),
        "banks",
        f"{lanes} wants {max(depths)} different words of one bank, which serves one at a time. "
        "Each bank shows how many are wanted of it.",
    )


def _sectors(addresses: Addresses, width_bytes: int) -> Picture:
    distinct = sorted({it for it in addresses if it is not None})
    touched = sorted({it // SECTOR_BYTES for it in distinct})
    margin = (WARP_THREADS - len(touched)) / 2
    targets = []
    for column, sector in enumerate(touched):
        own = [it % SECTOR_BYTES for it in distinct if it // SECTOR_BYTES == sector]
        used = tuple((it / SECTOR_BYTES, width_bytes / SECTOR_BYTES) for it in own)
        is_apart = column > 0 and sector - touched[column - 1] > 1
        is_wasteful = len(own) * width_bytes < SECTOR_BYTES
        targets.append(Target(margin + column, "", used, is_wasteful, is_apart))
    moved = sectors(addresses, width_bytes).actual
    caption = (
        f"The warp moves {count(moved, 'sector')} of {SECTOR_BYTES} B, {moved * SECTOR_BYTES:,} B "
        f"in all, and this access uses the {len(distinct) * width_bytes:,} B that are filled in."
    )
    if any(it.follows_a_gap for it in targets):
        caption += " A dot stands for memory in between."
    return Picture(
        tuple(
            None if it is None else margin + touched.index(it // SECTOR_BYTES) for it in addresses
        ),
        tuple(targets),
        "sectors",
        caption,
    )
