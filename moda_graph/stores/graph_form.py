"""The relationships that declared tables become, and the Cypher that follows from them."""

from typing import NamedTuple

from moda_graph.results import catalogue
from moda_graph.results.declaration import Type

_EMBEDDED_TYPES: dict[Type, str] = {
    "text": "STRING",
    "integer": "INT64",
    "number": "DOUBLE",
    "flag": "BOOLEAN",
    "texts": "STRING[]",
    "integers": "INT64[]",
}


class GraphForm(NamedTuple):
    """Only names from the catalogue enter the text of a statement. Values are parameters."""

    table: str
    type: str
    properties: dict[str, Type]
    target: str
    ends: list[str]

    @property
    def source(self) -> str:
        return "Molecule" if self.target == "Community" else "Run"

    def embedded_schema(self) -> str:
        columns = [f"`{name}` {_EMBEDDED_TYPES[kind]}" for name, kind in self.properties.items()]
        return f"CREATE REL TABLE `{self.type}`({', '.join([f'FROM {self.source} TO {self.target}', *columns])})"

    def neo4j_write(self) -> str:
        """For the run `$name`, from the lists in `$columns`, which are cheaper to send than a map per row."""
        properties = ", ".join(f"`{name}`: $columns.`{name}`[i]" for name in self.properties)
        if self.target == "Community":
            return (
                "MATCH (:Run {name: $name})<-[:FOUND_IN]-(c:Community) "
                "UNWIND [i IN range(0, size($columns.id) - 1) WHERE $columns.community[i] = c.id] AS i "
                f"MATCH (m:Molecule {{id: $columns.id[i]}}) CREATE (m)-[:`{self.type}` {{{properties}}}]->(c)"
            )
        return (
            "MATCH (run:Run {name: $name}) UNWIND range(0, size($columns.id) - 1) AS i "
            f"MATCH (m:{self.target} {{id: $columns.id[i]}}) CREATE (run)-[:`{self.type}` {{{properties}}}]->(m)"
        )


def graph_forms(*targets: str) -> list[GraphForm]:
    """One for each table that declares one; or only those that lead to nodes with one of these labels."""
    forms = []
    for table in catalogue.tables():
        if table.graph and (not targets or table.graph.target in targets):
            properties = {name: table.type_of(name) for name in table.graph.columns}
            properties.update(dict.fromkeys(table.graph.marks, "flag"))
            forms.append(GraphForm(table.name, table.graph.type, properties, table.graph.target, table.graph.ends))
    return forms


def graph_files() -> list[str]:
    """Those of a run that hold all that goes into the graph."""
    return [f"{name}.tsv" for name in ("communities", "enrichment", "knockouts", *(f.table for f in graph_forms()))]
