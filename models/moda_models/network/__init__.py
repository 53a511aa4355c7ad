"""The disease network: its extent and its topology."""
