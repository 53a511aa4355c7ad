"""The part of `Project` that downloads sources, builds the knowledge graph and describes it."""

from collections.abc import Collection
from dataclasses import replace as with_fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from moda_graph.progress import progress
from moda_graph.project.base import ProjectBase
from moda_graph.workspace.errors import FORMAT_VERSION

if TYPE_CHECKING:
    pass


class GraphMethods(ProjectBase):
    """The knowledge graph."""

    def sources(self) -> pd.DataFrame:
        """List every source of knowledge that MODA can read, and whether you have it.

        It needs no graph and downloads nothing.

        Returns:
            A row per source, with the columns `source` (the name that `fetch` takes), `title`, `version`, `licence`,
            `status` and `note`. The `status` is `in graph`, `fetched`, `not fetched`, `needs licence` or `manual`, and
            the `note` says how to get a source that is missing.

        Examples:
            >>> project.sources().query("status != 'in graph'")[["source", "status", "note"]]
        """
        from moda_loaders.fetch import describe_sources

        manifest = self.manifest() if self.store.has_graph() else {"sources": {}}
        built = manifest["sources"] | {table["source"]: table for table in manifest.get("atlas", {}).values()}
        return pd.DataFrame(describe_sources(self._downloads, built))

    def fetch(
        self,
        *sources: str,
        accept_licences: Collection[str] = (),
        graph_file: Path | str = "graph.toml",
        update: bool = False,
        mirror: str | None = None,
    ) -> pd.DataFrame:
        """Download the sources of the knowledge graph, which is the step before `build`.

        The files go to `sources/` in the workspace, and each source that is ready is added to `graph_file`. Whatever
        you wrote in that file stays. A second call downloads only what is missing or has changed on disk. A source that
        fails raises no error and does not stop the others, so look at the `status` column.

        Args:
            *sources: The sources to download, as `sources` names them. By default, all the open ones.
            accept_licences: The sources whose terms you accept. `kegg` and `brenda` are downloaded only if named here.
            graph_file: The list of sources to add to, or to create.
            update: Download every file anew, even if it is already there.
            mirror: The address of a mirror, which serves `https://HOST/PATH` as `MIRROR/HOST/PATH`. By default it is
                `MODA_MIRROR`, or else the publishers' own sites are used.

        Returns:
            A row per source, with the columns `source`, `status` (`downloaded`, `cached`, `failed`, or as in
            `sources`), `ready` (whether all its files are there) and `note` (why it failed, or what to do).

        Raises:
            InputError: A source is unknown, or `graph_file` is not valid or cannot be written.

        Examples:
            >>> outcome = project.fetch("hgnc", "string")
            >>> outcome.query("not ready")[["source", "note"]]
        """
        from moda_loaders import fetch

        fetch.check_graph_file(Path(graph_file))
        with self._workspace.downloading(), progress("Fetching") as on_bytes:
            outcomes = fetch.fetch_sources(
                self._downloads,
                sources,
                accepted=accept_licences,
                update=update,
                mirror=mirror,
                on_bytes=on_bytes,
            )
            fetch.list_in_graph_file(
                Path(graph_file), self._downloads, [each.source for each in outcomes if each.ready]
            )
        return pd.DataFrame(outcomes)

    def build(self, graph_file: Path | str = "graph.toml", *, replace_graph: bool = False) -> pd.DataFrame:
        """Build the knowledge graph from the sources that a graph file lists.

        Call `fetch` first, or [write the file yourself](../knowledge-graph.md#graphtoml). The new graph takes the place
        of the workspace's graph, and every run is kept.

        Args:
            graph_file: The file that lists the sources.
            replace_graph: Allow a different graph on a Neo4j server to be replaced. Others may rely on it, so by
                default that is refused. The embedded database does not need this.

        Returns:
            A row per source, as `info` gives it.

        Raises:
            InputError: The graph file or one of its sources cannot be read.
            StoreError: The server holds a different graph, or the database cannot be written.

        Examples:
            >>> project.build("graph.toml")[["source", "relationships", "rows_skipped"]]
        """
        from moda_graph.pipeline.atlas_logs import atlas_logs
        from moda_graph.pipeline.hidden.knowledge import prepare_blocks
        from moda_graph.pipeline.sets.candidates import among_all_genes
        from moda_graph.pipeline.snapshot import snapshot_of
        from moda_graph.pipeline.upstream.roles import prepare_roles
        from moda_loaders.atlas.build import with_atlas
        from moda_loaders.knowledge.build import build_graph
        from moda_loaders.knowledge.registry import read_graph_file
        from moda_models.communities.settings import CommunitySettings

        sources = read_graph_file(Path(graph_file))
        self.store.graph.check_can_build()
        with progress("Reading sources", 2 * len(sources) + 1) as advance:
            graph = with_atlas(build_graph(sources, advance), sources, atlas_logs, advance)
        graph = with_fields(graph, manifest={"format_version": FORMAT_VERSION} | graph.manifest)
        self.store.graph.replace(graph, even_if_shared=replace_graph)
        with progress("Preparing the graph for runs"):
            snapshot_of(self.store).fill_cache()
            among_all_genes(snapshot_of(self.store), CommunitySettings().clique_size)
            prepare_blocks(snapshot_of(self.store))
            prepare_roles(snapshot_of(self.store))
        return self.info()

    def manifest(self) -> dict[str, Any]:
        """Describe the knowledge graph as a dictionary, for a record of what an analysis rested on.

        Returns:
            A dictionary with the keys `fingerprint` (a checksum that identifies the graph), `molecules`, `pathways` and
            `relationships` (their counts), `sources` (each one's provenance) and `format_version`, and `atlas` if the
            graph has one.

        Raises:
            StoreError: No graph has been built.

        Examples:
            >>> project.manifest()["molecules"]
        """
        return self.store.manifest()

    def info(self) -> pd.DataFrame:
        """Show what each source added to the knowledge graph.

        Returns:
            A row per source of the graph, with the columns `source`, `version`, `relationships`, `rows_read`,
            `rows_kept`, `rows_skipped` (a dictionary of counts by reason), `licence` and `checksum`.

        Raises:
            StoreError: No graph has been built.

        Examples:
            >>> project.info()[["source", "version", "relationships"]]
        """
        columns = ["version", "relationships", "rows_read", "rows_kept", "rows_skipped", "licence", "checksum"]
        sources = self.manifest()["sources"]
        return pd.DataFrame([{"source": key} | {name: each[name] for name in columns} for key, each in sources.items()])

    def atlas(self) -> pd.DataFrame:
        """List the tables of [the atlas](../knowledge-graph.md#the-atlas), which shows which molecules vary together.

        Returns:
            A row per table, with the columns `table`, `omic`, its size in `samples`, `features`, `molecules` and
            `axes`, `public` (whether it may be sent to Neo4j), `version`, `licence`, and the `file` that it was made
            from with its `sha256`. There are no rows if the graph has no atlas.

        Raises:
            StoreError: No graph has been built.

        Examples:
            >>> project.atlas()[["table", "omic", "samples", "public"]]
        """
        columns = ["omic", "samples", "features", "molecules", "axes", "public", "version", "licence", "file", "sha256"]
        tables = self.manifest().get("atlas", {})
        return pd.DataFrame([{"table": name} | each for name, each in tables.items()], columns=["table", *columns])
