"""Launch configurations that the GPU rejects."""
