"""Barriers and shared-memory races."""
