"""The atlas: how molecules vary together in unlabelled samples."""
