"""Overlapping communities, their tests and their hubs."""
