"""Whether a run's hubs classify patients: in another cohort, or in its own by cross-validation."""
