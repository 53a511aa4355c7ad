"""Panels of molecules as classifiers of patients, and the panels that other methods would pick."""
