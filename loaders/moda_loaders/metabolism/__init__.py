"""Genome-scale metabolic models, their media and their reaction weights."""
