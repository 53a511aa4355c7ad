"""The error for an analysis that cannot go on."""


class AnalysisError(Exception):
    """The input is valid, but supports no result. The message says why, and what to try.

    For instance, no measured molecule has a link in the graph, so there is nothing to grow a disease network from.

    Examples:
        >>> try:
        ...     run = project.run("study.toml", name="first")
        ... except moda.AnalysisError as error:
        ...     print(error)
    """
