"""Facts about kernels and launches, each worked out once."""
