"""The part of `Project` that queries the database, and does what needs Neo4j."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from moda_graph.pipeline import cookbook
from moda_graph.project.base import ProjectBase
from moda_graph.stores.store import Address
from moda_graph.stores.tables import as_plain, as_table
from moda_graph.workspace.errors import StoreError
from moda_graph.workspace.outputs import refresh_output, write_outputs

if TYPE_CHECKING:
    from moda_graph.stores.neo4j_runs import Neo4jRuns


class DatabaseMethods(ProjectBase):
    """Cypher and Neo4j."""

    def query(self, cypher: str, /, **parameters: Any) -> pd.DataFrame:
        """Ask the graph a question in read-only [Cypher](../cypher.md), or run a query of the `cookbook` by its name.

        The graph must have been built. Properties such as `score` and `is_hub` are those of the active run.

        Args:
            cypher: The text of a query, or the name of one in the cookbook.
            **parameters: A value for each `$name` in the query. For a query of the cookbook, these are the `parameters`
                that `cookbook` lists.

        Returns:
            The query's rows, with a column for each item that it returns.

        Raises:
            InputError: The cookbook has no such query, or a parameter of it is missing or unknown.
            StoreError: The database refuses the query.

        Examples:
            >>> project.query("MATCH (m:Molecule {symbol: $s}) RETURN m.name AS name, m.score AS score", s="SIM1")
            >>> project.query("neighbours", molecule="SIM1")
        """
        if re.fullmatch(r"[\w-]+", cypher):
            return as_table(cookbook.ask(self.store, cypher, as_plain(parameters)))
        return as_table(self.store.graph.ask(cypher, as_plain(parameters)))

    def cookbook(self) -> pd.DataFrame:
        """List the ready-made queries that `query` runs by name.

        Returns:
            A row per query, with the columns `name`, `parameters` (those in brackets may be left out), `stores`
            (`both`, or `Neo4j` if the embedded database cannot run it) and `description`.

        Examples:
            >>> project.cookbook()[["name", "parameters"]]
        """
        return as_table(cookbook.contents())

    def write(self, cypher: str, /, **parameters: Any) -> pd.DataFrame:
        """Run Cypher that changes the database, for instance to add notes of your own.

        The project must have been opened on Neo4j.

        Args:
            cypher: The text of the query.
            **parameters: A value for each `$name` in the query.

        Returns:
            The query's rows; or if it returns none, the counts of what it changed.

        Raises:
            StoreError: The project uses the embedded database, or the server refuses the query.

        Examples:
            >>> project.write("MATCH (m:Molecule {symbol: $s}) SET m.note = $note", s="SIM1", note="Antibody ordered")
        """
        return as_table(self.store.graph.write(cypher, as_plain(parameters)))

    def push(
        self, *runs: str, replace: bool = False, replace_graph: bool = False, runs_only: bool = False
    ) -> pd.DataFrame:
        """Copy the workspace's graph and runs to [a Neo4j server](../neo4j.md#a-teams-server).

        The server is the project's, or else the workspace's own if that is running. Only what it lacks is sent, so a
        second call resumes an interrupted one. Sample names and per-sample values are never sent.

        Args:
            *runs: The names of the runs to send. By default, all of them.
            replace: Replace a different run of the same name on the server.
            replace_graph: Replace a different knowledge graph on the server. Its runs are kept.
            runs_only: Send the runs, and leave the server's graph as it is.

        Returns:
            A row for the graph and for each run, with the columns `what` (`graph` or `run`), `name` and `status`
            (`added`, `updated`, `replaced` or `already there`).

        Raises:
            StoreError: There is no server, or something on it would be replaced without your asking.

        Examples:
            >>> status = project.server.start()
            >>> project.push("demo")
        """
        from moda_graph.stores.push import push

        with self._neo4j() as store:
            return as_table(push(store, runs, replace=replace, replace_graph=replace_graph, runs_only=runs_only))

    def gds(self, *algorithms: str, run: str | None = None) -> pd.DataFrame:
        """Compute centralities and communities with Neo4j's [Graph Data Science](../neo4j.md#graph-data-science).

        This needs the `gds` extra, and a server that has the plugin and the graph; see `push`. The results are also
        written to the server, as properties such as `gds_pagerank`. These communities are for exploring, and face none
        of MODA's statistical tests.

        Args:
            *algorithms: Any of `degree`, `pagerank`, `eigenvector`, `betweenness`, `leiden` and `louvain`. By default,
                `degree`, `pagerank` and `leiden`.
            run: The name of a run whose disease network is analysed. By default the whole knowledge graph is.

        Returns:
            A row per molecule, sorted by the first algorithm, with the columns `id`, `symbol`, `name`, `kind`, and one
            named after each algorithm.

        Raises:
            InputError: An algorithm is unknown, or the extra is missing.
            StoreError: There is no server, or it lacks the plugin.

        Examples:
            >>> project.gds("pagerank", "leiden", run="demo").head(10)
        """
        from moda_graph.stores.gds import compute

        with self._neo4j() as store:
            return compute(store, algorithms, store.read(run) if run else None)

    def bloom(self, folder: Path | str | None = None, *, replace: bool = False) -> list[Path]:
        """Prepare Neo4j for exploring the active run in [Bloom and Browser](../neo4j.md#bloom-and-browser).

        The server must have the graph and a run; see `push`. This creates the indexes that Bloom's search needs, and
        writes `perspective.json`, to import into Bloom, and `moda.grass`, a style sheet for Browser.

        Args:
            folder: Where to write the two files. By default it is `bloom/` in the workspace, where the perspective is
                renewed each time and a style sheet that you edited stays.
            replace: Replace files of those names even if their contents differ.

        Returns:
            The paths of the perspective and of the style sheet.

        Raises:
            InputError: A different file is in the way.
            StoreError: There is no server, or it has no active run.

        Examples:
            >>> perspective, style = project.bloom()
        """
        from moda_graph.views import bloom

        with self._neo4j() as store:
            run, counts = store.read(store.require_active()), store.graph.manifest()["relationships"]
            store.prepare_for_bloom()
        files = {"perspective.json": bloom.perspective(run, counts), "moda.grass": bloom.browser_style()}
        if folder or replace:
            return write_outputs(Path(folder or self.path / "bloom"), files, replace=replace)
        # The perspective follows the active run. The style never changes, so one that differs was edited, and stays.
        perspective, style = (self.path / "bloom" / name for name in files)
        refresh_output(perspective, files[perspective.name], mark=bloom.PERSPECTIVE_MARK)
        if not style.exists():
            write_outputs(style.parent, {style.name: files[style.name]}, replace=False)
        return [perspective, style]

    @contextmanager
    def _neo4j(self) -> Iterator[Neo4jRuns]:
        """The project's server, or else the workspace's own."""
        own = self.server.status()
        if not (self._uri or own.running):
            raise StoreError(
                "This needs Neo4j; give --neo4j URI or set NEO4J_URI, or start a server with `moda neo4j start`."
            )
        store = Address(self.path, self._uri or own.uri, self._password).open_neo4j()
        with closing(store.graph):
            yield store
