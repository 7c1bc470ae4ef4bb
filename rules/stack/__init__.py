"""Per-thread stack and what the driver reserves for it."""
