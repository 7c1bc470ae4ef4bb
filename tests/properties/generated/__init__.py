"""Small random programs, assembled from right parts with a few swapped for wrong ones.

A shape takes a `Chooser` and returns a `Program`.
"""

from generated import coverage, launches, memory, races, surplus, wraps

SHAPES = tuple(
    shape for it in (coverage, launches, memory, races, surplus, wraps) for shape in it.SHAPES
)
