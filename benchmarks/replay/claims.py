"""What each phrase of a message promises, as facts that a run can show.

The facts are what a program prints (see replay.h), and `exit`, `ptxas` and `sanitizer`.
A number that a phrase holds goes into its facts under the same name.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from host_claims import HOST_CLAIMS
from library_claims import LIBRARY_CLAIMS
from memory_claims import MEMORY_CLAIMS

SUCCESS, ERROR, SOME = "cudaSuccess", r"cudaError\w+", r"[1-9]\d*"
_PLACEHOLDER = re.compile(r"<(\w+)>")
_WRITE = r"[^\n]*Write Thread \(<writer>,0,0\) at [^\n]*:<write>\n"
_READ = r"[^\n]*Read Thread \(<reader>,0,0\) at [^\n]*:<read>\n"
_HAZARD = rf".*\n({_WRITE}{_READ}|{_READ}{_WRITE}).*"
_OTHER_WRITE = r"[^\n]*Write Thread \(<other>,0,0\) at [^\n]*:<other_write>\n"
_WRITE_HAZARD = rf".*\n({_WRITE}{_OTHER_WRITE}|{_OTHER_WRITE}{_WRITE}).*"
_IN_THREAD = r"by thread \(<thread>,0,0\) in block \(<block>,0,0\)"


class Claim(NamedTuple):
    """`has_exact_trigger` is false where smaller inputs may fail too."""

    phrase: str
    facts: dict[str, str]
    tool: str | None = None
    has_exact_trigger: bool = True


CLAIMS = [
    *(Claim(phrase, facts) for phrase, facts in (HOST_CLAIMS | LIBRARY_CLAIMS).items()),
    Claim(
        "rejected, and only cudaGetLastError says so",
        {"sync": SUCCESS, "last_error": ERROR, "right": "0"},
    ),
    Claim("the launch is refused", {"call": "cudaErrorCooperativeLaunchTooLarge", "right": "0"}),
    Claim("launch fails", {"last_error": "cudaErrorMemoryAllocation", "right": "0"}),
    Claim("would go unnoticed", {"noticed": "0"}),
    Claim("ptxas ignores them", {"ptxas": ".*and .maxntid will be ignored", "exit": "0"}),
    Claim("ptxas ignores the number", {"ptxas": ".*minnctapersm will be ignored", "exit": "0"}),
    Claim(r"`dim3` is \(<x>, 1, 1\)", {"block": "<x>, 1, 1", "last_error": SUCCESS}),
    Claim("element <index> of `out` is never written", {"first_wrong": "<index>", "sync": SUCCESS}),
    Claim(
        "<missed> of <count> elements of `out` are never written, from <index> on",
        {"wrong": "<missed>", "first_wrong": "<index>", "sync": SUCCESS},
    ),
    Claim(
        "elements <index> to .* of `out` are never written",
        {"first_wrong": "<index>", "sync": SUCCESS},
    ),
    Claim("all write the same elements", {"wrong": SOME, "its_value": "0", "sync": SUCCESS}),
    Claim("never gets to index <index>", {"first_wrong": "<index>", "its_value": "0"}),
    Claim("stride loop adds to it, so from index <index> on", {"first_wrong": "<index>"}),
    Claim("index <index> is counted twice", {"first_wrong": "<index>", "its_value": "2"}),
    Claim("reaches <index>, which wraps to 0", {"first_wrong": "<index>", "sync": SUCCESS}),
    Claim("which wraps to -", {"sync": "cudaErrorIllegalAddress"}),
    Claim("wraps, and ends up as <bytes>", {"bytes": "<bytes>"}),
    Claim(
        "thread <thread> of block <block> writes element <index> of `out`, which holds",
        {"sanitizer": rf".*Invalid __global__ write.*{_IN_THREAD}.*"},
        "memcheck",
    ),
    Claim(
        "thread <thread> writes `tile.*(outside the array|up to byte)",
        {"sanitizer": r".*Invalid __shared__ write.*by thread \(<thread>,0,0\).*"},
        "memcheck",
    ),
    # The driver's own shared memory lies before the array, so the sanitizer sees no fault.
    Claim(r"thread <thread> reads `\w+\[-1\]`", {"first_wrong": "<thread>", "wrong": "1"}),
    # The allocator's overhead is not modelled, so the heap is full before the trigger.
    Claim("gets? null", {"its_value": "0", "sync": SUCCESS}, has_exact_trigger=False),
    Claim("allocation fails", {"earlier_call": SUCCESS, "call": "cudaErrorMemoryAllocation"}),
    Claim("this covers <bytes> B", {"call": SUCCESS, "wrong": SOME, "right": SOME}),
    Claim("dies with an illegal address", {"sync": "cudaErrorIllegalAddress"}),
    Claim("crashes", {"exit": "SIGSEGV"}),
    Claim("fails and copies nothing", {"call": ERROR, "right": "0"}),
    Claim("takes host memory for device memory, and fails", {"call": ERROR}),
    Claim("fits only if that much is free", {"drop_bytes": SOME, "wrong": "0"}),
    Claim("the call fails", {"call": ERROR, "limit_changed": "0"}),
    Claim("one update may be lost", {"wrong": SOME, "sync": SUCCESS}),
    Claim("takes an undefined value from", {"wrong": SOME, "its_value": "0", "sync": SUCCESS}),
    Claim("asynchronous copy .* may be under way", {"wrong": SOME, "sync": SUCCESS}),
    Claim("so the kernel can hang", {"hangs": "1"}),
    Claim("is made for .* threads, but the block has", {"wrong": SOME, "sync": SUCCESS}),
    Claim("this reduction leaves out <missed> of", {"missed": "<missed>", "sync": SUCCESS}),
    Claim("this barrier of the grid stops the kernel", {"sync": "cudaErrorLaunchFailure"}),
    # CUB's accesses have the lines of its own headers.
    Claim("(reads|writes) `cub_storage`", {"sanitizer": ".*hazard detected.*"}, "racecheck"),
    Claim("skips this barrier.* never writes", {"wrong": SOME, "sync": SUCCESS}),
    Claim(
        "skips this barrier.* goes on to another",
        {"sanitizer": ".*Barrier error.*Divergent thread.*"},
        "synccheck",
    ),
    Claim(
        "thread <reader> reads `.*` at line <read> while thread <writer> writes it at line <write>",
        {"sanitizer": _HAZARD},
        "racecheck",
    ),
    Claim(
        "thread <writer> writes `.*` at line <write> while thread <reader> reads it at line <read>",
        {"sanitizer": _HAZARD},
        "racecheck",
    ),
    Claim(
        "thread <writer> writes `.*` at line <write> "
        "while thread <other> writes it at line <other_write>",
        {"sanitizer": _WRITE_HAZARD},
        "racecheck",
    ),
    *(Claim(*it) for it in MEMORY_CLAIMS),
]


def claim_of(message: str) -> Claim | None:
    """The first claim that a message makes, with the message's numbers in its facts."""
    for claim in CLAIMS:
        pattern = _PLACEHOLDER.sub(r"(?P<\1>\\d+)", claim.phrase)
        if found := re.search(pattern, re.sub(r"(?<=\d),(?=\d)", "", message)):
            facts = {name: _filled(fact, found) for name, fact in claim.facts.items()}
            return claim._replace(facts=facts)
    return None


def trigger_of(message: str, witness: dict[str, int]) -> tuple[str, int] | None:
    """The input that a message's trigger names, and a value that passes while the next fails."""
    found = re.search(r"whenever (\w+) is (above|not a multiple of) ([\d,]+)$", message)
    if found is None:
        return None
    name, number = found[1], int(found[3].replace(",", ""))
    return name, number if found[2] == "above" else max(witness[name] // number, 1) * number


def _filled(fact: str, found: re.Match[str]) -> str:
    return _PLACEHOLDER.sub(lambda placeholder: found[placeholder[1]], fact)
