"""What the Python programs share. Like those of replay.h, they print `name=value` lines."""

import sys


def count_wrong(result, meant) -> int:
    """Compare two tensors or arrays, element by element."""
    return int((result != meant).sum())


def finish(result, meant, raw_memory=None) -> None:
    """Exit with 1 if an element is wrong.

    `raw_memory` is the result of a kernel that takes its argument's bytes as they lie.
    """
    wrong = count_wrong(result, meant)
    print(f"wrong={wrong}")
    if raw_memory is not None:
        print(f"is_raw_memory={count_wrong(result, raw_memory) == 0:d}")
    sys.exit(1 if wrong else 0)
