"""What the rest of MODA may ask of a database's knowledge graph."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import moda_cypher
from moda_graph.workspace.errors import StoreError
from moda_graph.workspace.workspace import Workspace

if TYPE_CHECKING:
    from moda_loaders.atlas.table import AtlasTable
    from moda_loaders.schema import KnowledgeGraph

READ_ONLY = "Queries are read-only, and this one writes; on Neo4j, give --write to allow that."
# These give each node's internal number, which the two databases spell differently.
_PER_STORE = ("numbers", "relationships")


def drug_sources(manifest: dict[str, Any]) -> list[str]:
    """The sources that gave the graph its drugs, if it has any."""
    return list(manifest.get("drugs", {}).get("sources", ()))


def molecule_sources(manifest: dict[str, Any]) -> list[str]:
    """All the others. A relationship between molecules that names none of them first is a user's."""
    return [key for key in manifest.get("sources", ()) if key not in drug_sources(manifest)]


class Rows(NamedTuple):
    """A query's result, in plain Python values. Nodes and relationships are dictionaries of their properties."""

    columns: list[str]
    values: list[list[Any]]

    def collected(self) -> dict[str, list[Any]]:
        """The columns of a query that returns one row of collected lists."""
        columns = {name: values or [] for name, values in zip(self.columns, self.values[0], strict=True)}
        # collect() drops nulls, which would shift one column against the others.
        if len(set(map(len, columns.values()))) > 1:
            raise StoreError("Some molecules in the database have lost properties; run `moda build` again.")
        return columns


class GraphStore(ABC):
    """The knowledge graph in a database, and queries on it. A graph that is built is also written to the workspace."""

    cypher_folder: ClassVar[str]

    def __init__(self, workspace: Workspace, place: str) -> None:
        self.workspace = workspace
        self.place = place

    @abstractmethod
    def check_can_build(self) -> None:
        """Raise now whatever would stop `replace`."""

    @abstractmethod
    def replace(self, graph: KnowledgeGraph, *, even_if_shared: bool = False) -> None:
        """Put this graph in place of any other, and keep every run. A server's graph is shared with its other users."""

    @abstractmethod
    def exists(self) -> bool:
        """Whether a graph has been built, or begun."""

    @abstractmethod
    def manifest(self) -> dict[str, Any]:
        """The manifest of the graph, which must have been built."""

    @abstractmethod
    def query(self, cypher: str, parameters: dict[str, Any]) -> Rows:
        """Run Cypher that only reads."""

    def ask(self, cypher: str, parameters: dict[str, Any]) -> Rows:
        """Run a user's Cypher, and refuse it if it would change anything."""
        return self.query(cypher, parameters)

    @abstractmethod
    def write(self, cypher: str, parameters: dict[str, Any]) -> Rows:
        """Run a user's Cypher that may write."""

    @abstractmethod
    def close(self) -> None:
        """Let go of files and connections. The store opens them again when it is next used."""

    def read(self, name: str, **parameters: Any) -> Rows:
        """Run one of the pipeline's queries. `$sources` tells MODA's relationships from users'."""
        folder = self.cypher_folder if name in _PER_STORE else "read"
        if "$sources" in (cypher := moda_cypher.load(f"{folder}/{name}")):
            parameters["sources"] = molecule_sources(self.manifest())
        return self.query(cypher, parameters)

    def atlas(self) -> list[AtlasTable]:
        """The atlas's tables, by name. A private one is left out unless this user has it in the workspace."""
        from moda_loaders.atlas.table import AtlasTable

        tables = []
        for name, entry in sorted(self.manifest().get("atlas", {}).items()):
            content = self.workspace.atlas_content(entry)
            if content is None and entry["public"]:
                content = self._public_atlas_content(name, entry)
            if content is not None:
                tables.append(AtlasTable.unpack(name, entry, content))
        return tables

    def _public_atlas_content(self, name: str, entry: dict[str, Any]) -> bytes:
        """A public table that the workspace lacks."""
        raise self.workspace.lost_atlas(name)

    def free_memory(self) -> None:  # noqa: B027
        """Let go of what earlier queries have left in this process."""

    def no_graph(self) -> StoreError:
        return StoreError(f"{self.place} has no knowledge graph; make one with `moda build GRAPH.toml`.")
