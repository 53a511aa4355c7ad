"""Predicting the change of molecules that were not measured, from those that were."""
