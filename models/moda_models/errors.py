"""The error for an analysis that cannot go on."""


class AnalysisError(Exception):
    """The input is valid, but supports no result. The message says why, and what to try."""
