"""The GPU catalogue and the models of stack and occupancy."""
