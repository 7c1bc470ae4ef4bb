"""A static analyzer for CUDA source."""

__version__ = "0.1.0"
