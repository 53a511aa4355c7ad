"""Cypher that a database runs although it was opened for reading, and that MODA therefore refuses itself."""

import re

from moda_graph.workspace.errors import StoreError

_QUOTED_OR_COMMENT = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`|//[^\n\r]*|/\*.*?\*/""", re.DOTALL)
_ASKS = re.compile(r"\s*((EXPLAIN|PROFILE)\s+)?(MATCH|OPTIONAL|UNWIND|WITH|RETURN|CALL)\b", re.IGNORECASE)

_CALLED = re.compile(r"\bCALL\s+(\w+(?:\.\w+)+)", re.IGNORECASE)
# Procedures declare their own mode, and many that export, drop or train declare READ. So only these are let through.
_READING_PROCEDURE = re.compile(
    r"""
    db\.(labels|relationshipTypes|propertyKeys|info|ping|awaitIndex(es)?|schema\.\w+|stats\.(retrieve\w*|status))
    | db\.index\.\w+\.(query|list|await)\w+
    | dbms\.(components|info|list\w+|queryJmx|showCurrentUser)
    | gds\.([\w.]+\.)?(stream|stats|estimate|list|listProgress|exists|version|triangles|summary|sysInfo|state|userLog)
    | apoc\.(help|(meta|path|algo|neighbors|coll)\.[\w.]+)
    """,
    re.IGNORECASE | re.VERBOSE,
)
# Functions that make a projection or run a query given as text, and the one command that a reader may give.
_OTHER_CHANGES = re.compile(
    r"\b(gds\.(alpha\.)?graph\.project|apoc\.cypher\.\w+)(?=\s*\()|\bTERMINATE\s+TRANSACTIONS?\b", re.IGNORECASE
)


def require_embedded_question(cypher: str) -> None:
    """A read-only LadybugDB still runs COPY TO, EXPORT, INSTALL and the like, so only statements that ask pass."""
    statement, *others = _QUOTED_OR_COMMENT.sub(" ", cypher).split(";")
    if any(other.strip() for other in others):
        raise StoreError("The query has several statements; give one at a time.")
    if not _ASKS.match(statement):
        raise StoreError("Queries are read-only: start with MATCH, OPTIONAL MATCH, UNWIND, WITH, CALL or RETURN.")


def require_neo4j_question(cypher: str) -> None:
    """A reading transaction guards the graph, but not the server's files, other databases or GDS's catalogue."""
    code = _bare_code(cypher)
    changes = [name for name in _CALLED.findall(code) if not _READING_PROCEDURE.fullmatch(name)]
    changes += [match[0] for match in _OTHER_CHANGES.finditer(code)]
    if changes:
        raise StoreError(f"Queries are read-only, and {changes[0]} may change the server; give --write to allow that.")


def _bare_code(cypher: str) -> str:
    """The query as Neo4j reads it, without texts and comments, and with each dotted name in one piece."""

    def unquoted(match: re.Match[str]) -> str:
        return " " + re.sub(r"[^\w.]", "_", match[0][1:-1]) + " " if match[0].startswith("`") else " "

    unescaped = re.sub(
        r"\\\\|\\u([0-9a-fA-F]{4})", lambda match: chr(int(match[1], 16)) if match[1] else match[0], cypher
    )
    # A dot between names joins them; one that ends a number does not.
    return re.sub(r"\b([^\W\d]\w*)\s*\.\s*", r"\1.", _QUOTED_OR_COMMENT.sub(unquoted, unescaped))
