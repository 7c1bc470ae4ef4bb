"""The suite is small and the same every time. For a wider search:

CUDALINT_SEED=1 CUDALINT_EFFORT=20 pytest tests/properties
"""

import os
import random

EFFORT = int(os.environ.get("CUDALINT_EFFORT", 1))


def chances(name, count):
    """Independent random sources, so that case 7 is the same whatever the count."""
    seed = os.environ.get("CUDALINT_SEED", "0")
    return [random.Random(f"{name} {seed} {number}") for number in range(count * EFFORT)]
