"""The path under which 0.1.0 offered `fill` to third-party rules. Take it from `cudalint.rule`."""

from cudalint.analysis.resources.filling import Fill, fill

__all__ = ["Fill", "fill"]
