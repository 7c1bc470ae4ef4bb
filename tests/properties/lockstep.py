"""Runs a block thread by thread, with barriers and shuffles that behave as on a GPU.

A thread is a generator. It yields a `Sync` or a `Shuffle`, and gets the shuffle's result back.
docs/convergence.md has the behaviour that this follows.
"""

from typing import NamedTuple

STRAY = "taken from a lane that is not there"
SPOILT = "made of such a value"


class Sync(NamedTuple):
    place: str


class Shuffle(NamedTuple):
    value: object
    source: int  # a lane
    mask: int = 0xFFFFFFFF


class Fault(Exception):
    pass


def run_block(threads):
    """Run until all have left, or raise a `Fault`."""
    waiting = {}

    def resume(rank, answer):
        try:
            waiting[rank] = threads[rank].send(answer)
        except StopIteration:
            waiting.pop(rank, None)

    for rank in range(len(threads)):
        resume(rank, None)
    while waiting:
        for rank, answer in _released(waiting).items():
            resume(rank, answer)


def _released(waiting):
    for warp in sorted({rank // 32 for rank in waiting}):
        lanes = {rank % 32: it for rank, it in waiting.items() if rank // 32 == warp}
        if answers := _shuffled(lanes):
            return {warp * 32 + lane: value for lane, value in answers.items()}
    if not all(isinstance(it, Sync) for it in waiting.values()):
        raise Fault("hangs")
    if len(set(waiting.values())) > 1:
        raise Fault("meets at two barriers")
    return dict.fromkeys(waiting)


def _shuffled(lanes):
    """The results of a shuffle at which all the lanes of its mask that are left have arrived."""
    masks = {lane: it.mask for lane, it in lanes.items() if isinstance(it, Shuffle)}
    if not all(mask >> lane & 1 for lane, mask in masks.items()):
        raise Fault("is not in its own mask")
    for mask in sorted(set(masks.values())):
        named = {lane: it for lane, it in lanes.items() if mask >> lane & 1}
        if all(masks.get(lane) == mask for lane in named):
            return {
                lane: named[it.source].value if it.source in named else STRAY
                for lane, it in named.items()
            }
    return {}
