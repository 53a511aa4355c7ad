"""What people look at and share: words, figures, the report, exports and Bloom. Each is made from a run's files."""
