"""The error for a workspace or database that cannot do what was asked."""

FORMAT_VERSION = 2


class StoreError(Exception):
    """A workspace or database cannot be read or written. The message names it, the cause and the remedy.

    For instance, no graph has been built, a run does not exist, or a Neo4j server does not answer.

    Examples:
        >>> try:
        ...     project.get_run("no-such-run")
        ... except moda.StoreError as error:
        ...     print(error)
    """


def require_known_format(version: int, place: object) -> None:
    """Refuse what a later MODA wrote."""
    if version > FORMAT_VERSION:
        raise StoreError(
            f"{place} has format version {version}, and this MODA reads up to {FORMAT_VERSION}; upgrade MODA."
        )
