"""Settings, workers, cache, suppression, baselines and fixes."""
