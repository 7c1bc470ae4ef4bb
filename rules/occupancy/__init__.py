"""Launches that leave the GPU partly idle."""
