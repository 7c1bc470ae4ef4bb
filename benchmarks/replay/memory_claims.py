"""What the messages about values, alignment and implied extents promise. See `claims`."""

_WRONG = {"wrong": r"[1-9]\d*", "sync": "cudaSuccess"}

# Each is a phrase, its facts, and the sanitizer's tool if it takes one.
MEMORY_CLAIMS: list[tuple[str, dict[str, str], str | None]] = [
    ("but the address must be a multiple of", {"sync": "cudaErrorMisalignedAddress"}, None),
    (
        "`out` is updated before anything wrote it",
        {"sanitizer": ".*Uninitialized __global__.*"},
        "initcheck",
    ),
    ("before anything wrote it", _WRONG, None),
    (
        "thread <thread> reads `.*`, which no thread of its block has written",
        {"first_wrong": "<thread>", "sync": "cudaSuccess"},
        None,
    ),
    ("which no thread of its block has written", _WRONG, None),
    ("a surplus thread writes", {"sanitizer": ".*Invalid __global__ write.*"}, "memcheck"),
    ("reads column .* whose rows lie", _WRONG, None),
    ("takes the rows of .* apart, and a copy", _WRONG, None),
    ("with the result of a reduction, which only", _WRONG, None),
    ("this copy fills .* and thread <thread> reads byte", {"first_wrong": "<thread>"}, None),
    ("element <index> of `sums` is never read", {"its_value": "<index>"}, None),
]
