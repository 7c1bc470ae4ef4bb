"""Races, barriers and collectives, among threads and among streams."""
