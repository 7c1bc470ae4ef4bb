"""Pointers, copies and allocations, and the limits of memory on both sides."""
