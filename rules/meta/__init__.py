"""Findings about cudalint's own comments."""
