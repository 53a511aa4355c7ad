"""Every query that MODA runs, as a named file that can be pasted into Neo4j.

`read/` runs on both stores, and so does the cookbook in `explore/` unless a query says otherwise. `neo4j/` and
`embedded/` hold each store's schema, writes and own reads, `gds/` the projections, and `bloom/` the search phrases.
"""

import json
import re
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple


class Query(NamedTuple):
    """A query for people, as its opening comments describe it."""

    name: str
    text: str
    description: str
    parameters: dict[str, Any]  # each with its default, from a line `// $NAME = JSON`, or None
    notes: dict[str, str]  # from lines such as `// Needs Neo4j: WHY` and `// Phrase: WORDS`


@cache
def load(name: str) -> str:
    """The text of a query, such as `read/frontier`."""
    return files(__name__).joinpath(f"{name}.cypher").read_text(encoding="utf-8")


def statements(name: str) -> list[str]:
    """The statements of a file that holds several, each ending its line with a semicolon."""
    return [statement for statement in load(name).split(";\n") if statement.strip()]


def catalogue(folder: str) -> dict[str, Query]:
    """The queries of `explore` or `bloom`, by name."""
    found = {}
    for name in sorted(each.name.removesuffix(".cypher") for each in files(__name__).joinpath(folder).iterdir()):
        text = load(f"{folder}/{name}")
        defaults = {key: json.loads(value) for key, value in re.findall(r"(?m)^// \$(\w+) = (.+)", text)}
        parameters = dict.fromkeys(re.findall(r"\$(\w+)", text)) | defaults
        notes = dict(re.findall(r"(?m)^// (Needs Neo4j|Phrase): (.+)", text))
        found[name] = Query(name, text, text.splitlines()[0].removeprefix("// "), parameters, notes)
    return found
