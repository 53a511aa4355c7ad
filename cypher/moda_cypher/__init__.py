"""Every query that MODA runs, as a named file that can be pasted into Neo4j.

`read/` and `explore/` run on both stores; `neo4j/` and `embedded/` hold each store's schema and writes.
"""

from functools import cache
from importlib.resources import files


@cache
def load(name: str) -> str:
    """The text of a query, such as `read/frontier`."""
    return files(__name__).joinpath(f"{name}.cypher").read_text(encoding="utf-8")


def statements(name: str) -> list[str]:
    """The statements of a file that holds several, each ending its line with a semicolon."""
    return [statement for statement in load(name).split(";\n") if statement.strip()]
