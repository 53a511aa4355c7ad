"""Faults of samples and values that would give a confident wrong answer."""
