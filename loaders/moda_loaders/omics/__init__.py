"""A study: its file, its samples and its measurements."""
