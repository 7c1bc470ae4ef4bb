"""Shared memory behind tests that a whole block takes alike, but that no solver can decide.

Rounds and branches follow the loaded `lengths` and `modes`. The trials are chosen so that each
race of these kernels shows in one of them.
"""

from generated.program import Program, block, kernel

THREADS = 64
BARRIER = "__syncthreads();"
FILL = "tile[t] = source[t] + sum;"
TRIALS = [
    {"n": n, "lengths": lengths * 200, "modes": modes * 200}
    for n, lengths, modes in (
        (1, (1,), (1,)),
        (8, (1,), (1, 2, 2, 0, 2, 1, 1, 0)),
        (7, (1,), (2, 1, 0, 2, 0, 0, 1)),
        (64, (64,), (2,)),
        (150, (40,), (1, 2, 0)),
        (200, (64, 33, 7), (2, 1, 1, 0, 2)),
    )
]
LOOPS = (
    ("int at = 0;", "at < n", "at += lengths[at];"),
    ("int at = n - 1;", "at >= 0", "at -= lengths[at];"),
    ("int at = 0;", "at < min(n, 8)", "at += 1;"),
    ("int at = n;", "at > 1", "at = (at + 1) / 2;"),
    ("int at = 0;", "at < lengths[0]", "at = 2 * at + 1;"),
)


def _program(*body):
    pointers = "float *out, const float *source, const int *lengths, const int *modes"
    head = (f"__shared__ float {it}[{2 * THREADS}];" for it in ("tile", "spare"))
    lines = kernel(
        "n",
        *head,
        "int t = threadIdx.x;",
        "float sum = 0;",
        *body,
        "out[t] = sum;",
        pointers=pointers,
    )
    launch = f"kernel<<<1, {THREADS}>>>(out, source, lengths, modes, n);"
    lines += block(f"void host({pointers}, int n)", launch)
    return Program("\n".join(lines) + "\n", TRIALS, count=str(THREADS), first=None)


def _loop(choose, *body):
    start, test, step = choose.any(LOOPS)
    return [start, *block(f"while ({test})", *body, step)]


def _when(test, *body):
    return block(f"if ({test})", *body)


def _barrier(choose):
    choose.slips = 0.3
    return choose.mostly([[BARRIER]], [])


def _slot(choose):
    """Of a thread in the other warp, or now and then the thread's own."""
    other = (f"{THREADS - 1} - t", f"(t + 32) % {THREADS}", f"(t + 1) % {THREADS}")
    return choose.any((*other, *other, "t"))


def _read(choose):
    return f"sum += tile[{_slot(choose)}];"


def _flag(choose):
    """The declaration of `flag`, and the statement that toggles it."""
    return choose.any(
        (
            ("bool flag = false;", "flag = !flag;"),
            ("bool flag = true;", "flag = !flag;"),
            ("int flag = 0;", "flag ^= 1;"),
            ("int flag = 1;", "flag = 1 - flag;"),
        )
    )


def irregular_rounds(choose):
    body = (FILL, _barrier(choose), _read(choose), _barrier(choose))
    return _program(_loop(choose, *choose.any((body, [_when("modes[at] != 0", *body)]))))


def leaving_early(choose):
    """The data end the loop, at the start or at the end of a round."""
    body = [FILL, _barrier(choose), _read(choose), _barrier(choose)]
    leave = _when("modes[at] == 0", choose.any(("break;", "return;")))
    body.insert(choose.any((0, 3, 4)), leave)
    return _program(_loop(choose, *body))


def uneven_halving(choose):
    """Each round folds the upper part of `left` slots into the lower."""
    partner = choose.any(("t + (left + 1) / 2", "left - 1 - t"))
    fold = _when("t < left / 2", f"tile[t] += tile[{partner}];")
    return _program(
        FILL,
        _barrier(choose),
        f"int left = {choose.any((f'min(n, {THREADS})', 'lengths[0]', THREADS - 1))};",
        block("while (left > 1)", fold, _barrier(choose), "left = (left + 1) / 2;"),
        "sum += tile[0];",
    )


def taking_turns(choose):
    """Rounds fill and read by turns, so one barrier a round is enough."""
    start, toggle = _flag(choose)
    fill, read = _when("flag", FILL), _read(choose)
    turns = (
        [*fill, *_when("!flag", read), toggle],
        [*fill, *block("else", read), toggle],
        [*fill, toggle, *_when("flag", read)],
        [*fill, toggle, *_when("!flag", read)],
    )
    return _program(start, _loop(choose, choose.any(turns), _barrier(choose)))


def first_round(choose):
    """The first round alone fills the tile, or alone skips the barrier before that."""
    read, done = _read(choose), "is_first = false;"
    rounds = (
        [*_when("is_first", FILL, _barrier(choose), done), read],
        [*_when("is_first", FILL), *_barrier(choose), read, done],
        [*_when("is_first", FILL), *_when("!is_first", read), *_barrier(choose), done],
        [*_when("!is_first", BARRIER), FILL, *_barrier(choose), read, done],
    )
    return _program("bool is_first = true;", _loop(choose, choose.any(rounds)))


def double_buffers(choose):
    """A round uses the buffer that the one before left alone, unless the flag is stuck."""
    start, toggle = _flag(choose)
    slot, barrier = _slot(choose), _barrier(choose)
    rounds = (
        [
            f"tile[flag * {THREADS} + t] = source[t] + sum;",
            *barrier,
            f"sum += tile[flag * {THREADS} + {slot}];",
        ],
        [
            *_when("flag", FILL),
            *_when("!flag", "spare[t] = source[t] + sum;"),
            *barrier,
            *_when("flag", f"sum += tile[{slot}];"),
            *_when("!flag", f"sum += spare[{slot}];"),
        ],
        [
            *_when("flag", f"tile[t] = spare[{slot}] + 1;"),
            *block("else", f"spare[t] = tile[{slot}] + 1;"),
            *barrier,
        ],
    )
    return _program(start, _loop(choose, choose.any(rounds), choose.mostly([[toggle]], [])))


def loaded_edges(choose):
    """Only the threads below a loaded bound fill their slots, and the others may pad."""
    inside, outside = choose.any(
        (
            ("t < count", "t >= count"),
            ("at + t < n", "at + t >= n"),
            ("t + 1 <= count", "count <= t"),
        )
    )
    reads = ([_read(choose)], _when(inside, _read(choose)), _when(inside, "sum += tile[0];"))
    body = (
        "int count = lengths[at];",
        _when(inside, FILL),
        choose.any(([], _when(outside, "tile[t] = 0;"))),
        _barrier(choose),
        choose.any(reads),
        _barrier(choose),
    )
    return _program(_loop(choose, *body))


def phases_by_mode(choose):
    """A loaded mode says whether a round fills or reads."""
    read, barrier = _read(choose), _barrier(choose)
    fills, reads = choose.any(
        (
            ("mode == 1", "mode == 2"),
            ("mode == 1", "mode != 1"),
            ("mode < 1", "mode > 1"),
            ("mode == 1", "mode > 0"),
        )
    )
    rounds = (
        [*_when(fills, FILL), *_when(reads, read), *barrier],
        [*_when(fills, FILL, barrier), *_when(reads, read, barrier)],
        [FILL, *_when(reads, _barrier(choose), read, _barrier(choose))],
    )
    return _program(_loop(choose, "int mode = modes[at];", choose.any(rounds)))


KINDS = (
    irregular_rounds,
    leaving_early,
    uneven_halving,
    taking_turns,
    first_round,
    double_buffers,
    loaded_edges,
    phases_by_mode,
)
