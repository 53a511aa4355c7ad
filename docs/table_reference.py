"""Writes tables.md from the declarations of a run's files."""

from pathlib import Path

from moda_graph.results.catalogue import FILES, tables

_INTRODUCTION = """\
# Run files

A run's files are in `runs/NAME/`, where a character that a folder cannot hold is percent-encoded. From Python,
`run.table(NAME)` gives any table. Booleans are `true` and `false`, and lists are joined by `;`. In TSV and CSV, text
that a spreadsheet would run as a formula has an apostrophe in front.

A private file is readable by you alone and never goes to Neo4j; leave it out when you share the folder.
"""


def page():
    lines = [_INTRODUCTION, "| File | Contents | Private |", "|---|---|---|"]
    lines += [f"| `{file.pattern}` | {file.meaning} | {'no' if file.shared else 'yes'} |" for file in FILES]
    for table in tables():
        lines += ["", f"## {table.name.rstrip('*')}", "", "| Column | Type | Meaning |", "|---|---|---|"]
        lines += [f"| `{name}` | {column.type} | {column.meaning} |" for name, column in table.columns.items()]
        if table.others:
            lines.append(f"| Others | {table.others.type} | {table.others.meaning} |")
        if table.graph:
            properties = ", ".join([*table.graph.columns, *table.graph.marks])
            where = "In the graph, for [some rows](cypher.md#schema)" if table.graph.only else "In the graph"
            lines += ["", f"{where}: `(:Run)-[:{table.graph.type} {{{properties}}}]->(:{table.graph.target})`."]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    Path(__file__).with_name("tables.md").write_text(page(), encoding="utf-8")
