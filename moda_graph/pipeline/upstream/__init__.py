"""Upstream causes: molecules whose targets moved as they would move them."""
