"""The public API: a workspace, and the store that its graph and runs are in."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace as with_fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from moda_graph import torch_process
from moda_graph.pipeline import cookbook
from moda_graph.pipeline.drafts import drop_draft, list_drafts, open_draft
from moda_graph.pipeline.publishing import publish
from moda_graph.progress import progress
from moda_graph.run import Run
from moda_graph.stores.local_server import LocalServer
from moda_graph.stores.store import Address, Store
from moda_graph.stores.tables import as_plain, as_table
from moda_graph.workspace.errors import FORMAT_VERSION, StoreError
from moda_graph.workspace.outputs import refresh_output, write_outputs
from moda_graph.workspace.run_files import RunFiles
from moda_graph.workspace.workspace import Workspace
from moda_loaders.errors import InputError
from moda_loaders.names import check_run_name

if TYPE_CHECKING:
    from moda_graph.pipeline.check import Check
    from moda_graph.pipeline.compare import Comparison
    from moda_graph.pipeline.flux.knockout import Knockouts
    from moda_graph.pipeline.flux.prediction import PredictedFlux
    from moda_graph.pipeline.flux.requests import Expression
    from moda_graph.pipeline.study import Study
    from moda_graph.stores.neo4j_runs import Neo4jRuns

_RUN_COLUMNS = ["name", "active", "published_at", "molecules", "seeds", "disease_related", "hubs", "current_graph"]


class Project:
    """A workspace folder with its embedded database, or with the Neo4j server at `neo4j`.

    `workspace` defaults to MODA_WORKSPACE or ./moda-workspace, and `neo4j` to NEO4J_URI; give `neo4j=""` to insist on
    the embedded database. The login comes from NEO4J_USERNAME, NEO4J_PASSWORD and NEO4J_DATABASE.
    """

    def __init__(
        self, workspace: Path | str | None = None, *, neo4j: str | None = None, password: str | None = None
    ) -> None:
        self._workspace = Workspace(
            Path(workspace or os.environ.get("MODA_WORKSPACE") or "moda-workspace").expanduser()
        )
        self._downloads = self._workspace.path / "sources"
        self._uri = os.environ.get("NEO4J_URI") if neo4j is None else neo4j
        self._password = password

    @property
    def path(self) -> Path:
        """The workspace folder."""
        return self._workspace.path

    @property
    def server(self) -> LocalServer:
        """The workspace's own Neo4j server, to start, stop or ask for its status."""
        return LocalServer(self._workspace.server_home)

    @cached_property
    def store(self) -> Store:
        """The database."""
        return Address(self.path, self._uri, self._password).open()

    def sources(self) -> pd.DataFrame:
        """Every source that MODA can read: its version, licence and status, and what to do if it is missing."""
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
        """Download these sources, or all, into the workspace, and list those that are ready in `graph_file`.

        KEGG and BRENDA are fetched only if named in `accept_licences`. A source that fails raises nothing: its
        `status` is `failed`, and its `note` says why.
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
        """Build the knowledge graph in place of the workspace's, keeping every run. Gives the table of `info`.

        A Neo4j server's graph, if it is another, is replaced only with `replace_graph`.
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
        """The graph's fingerprint, its counts per kind and relation, and each source's provenance."""
        return self.store.manifest()

    def info(self) -> pd.DataFrame:
        """A row per source of the graph: version, checksum, licence, and rows read, kept and skipped by reason."""
        columns = ["version", "relationships", "rows_read", "rows_kept", "rows_skipped", "licence", "checksum"]
        sources = self.manifest()["sources"]
        return pd.DataFrame([{"source": key} | {name: each[name] for name in columns} for key, each in sources.items()])

    def atlas(self) -> pd.DataFrame:
        """A row per table of the atlas: its size, whether it is `public`, and the file that it was made from."""
        columns = ["omic", "samples", "features", "molecules", "axes", "public", "version", "licence", "file", "sha256"]
        tables = self.manifest().get("atlas", {})
        return pd.DataFrame([{"table": name} | each for name, each in tables.items()], columns=["table", *columns])

    def check(self, study: Study | Path | str) -> Check:
        """What a run would use: samples, designs, scales, missing values, and what mapped. It writes nothing."""
        from moda_graph.pipeline.check import check_study
        from moda_graph.pipeline.mapping import resolver_for
        from moda_graph.pipeline.study import as_study

        study = as_study(study)
        with progress("Reading the study"):
            return check_study(
                study, resolver_for(self.store) if self.store.has_graph() or not study.samples else None, self.store
            )

    def run(
        self,
        study: Study | Path | str,
        *,
        replace: bool = False,
        random_seed: int | None = None,
        name: str | None = None,
        device: str | None = None,
    ) -> Run:
        """Take a study through every stage, and publish it as the active run. On failure nothing is written."""
        with torch_process.started(*torch_process.FOR_TRAINING):
            (outcome,) = self.run_many([study], replace=replace, random_seed=random_seed, name=name, device=device)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def run_many(
        self,
        studies: Sequence[Study | Path | str],
        *,
        replace: bool = False,
        device: str | None = None,
        **changes: Any,
    ) -> list[Run | Exception]:
        """As `run`, for several studies side by side. In place of the run of one that failed stands its error."""
        from moda_graph.pipeline.batch import analyse_many
        from moda_graph.pipeline.study import as_study

        outcomes: dict[int, Run | Exception] = {}
        read: dict[int, Study] = {}
        for position, given in enumerate(studies):
            try:
                study = as_study(given, **changes)
                if any(study.name == each.name for each in read.values()):
                    raise InputError(f"An earlier study is also named '{study.name}'; give each its own `name`.")
                read[position] = as_study(study, model=dict(study.model) | {"device": device} if device else None)
            except InputError as error:
                outcomes[position] = error
        for number, files in analyse_many(list(read.values()), self.store, replace):
            position = list(read)[number]
            try:
                outcomes[position] = (
                    files if isinstance(files, Exception) else self._publish(files, replace, read[position])
                )
            except StoreError as error:
                outcomes[position] = error
        return [outcomes[position] for position in range(len(studies))]

    def compare(self, *runs: str) -> Comparison:
        """These runs, or all, side by side: their networks, and how far their hubs and pathways coincide."""
        from moda_graph.pipeline.compare import compare

        return compare(self.store, list(dict.fromkeys(runs or self.store.records())))

    def score(
        self, study: Study | Path | str, *, random_seed: int | None = None, name: str | None = None
    ) -> pd.DataFrame:
        """Start a draft with importances and seeds. Gives the measured molecules."""
        from moda_graph.pipeline import stages
        from moda_graph.pipeline.study import as_study

        study = as_study(study, name=name, random_seed=random_seed)
        files = stages.analyse(study, self.store, until="score")
        self._workspace.save_run(files, "drafts")
        return files.table("measured")

    def analyse_sets(self, study: Study | Path | str) -> Run:
        """A study's `effects` and `processes` alone, which take seconds. It writes nothing, and trains nothing, so
        the effects have no `importance`.

        For example, `project.analyse_sets("study.toml").processes.query("grade == 'finding'")`.
        """
        from moda_graph.pipeline import stages
        from moda_graph.pipeline.study import as_study

        return Run(stages.analyse_sets(as_study(study), self.store), self.store)

    def upstream(self, signatures: pd.DataFrame | Path | str, omic: str = "mrna", **identifiers: Any) -> pd.DataFrame:
        """The upstream causes of many signatures at once, without a run. It writes nothing.

        `signatures` has features in rows and a column for each signature: log fold changes, t statistics, patients'
        z-scores, or 1 and -1. `omic` is mrna or protein, for transcription factors and miRNAs, or metabolite, for
        enzymes and transporters. `id_table`, `map`, `features`, `numbers_are` and `sheet` are as in a study file.

        The columns are `signature`, `role`, `rank`, `symbol`, `direction`, `activity`, `grade`, `q_value`, `targets`
        and more. Without samples a `finding` rests on one test, which is optimistic.
        For example, `project.upstream(fold_changes, omic="mrna").query("rank <= 10")`.
        """
        from moda_graph.pipeline.upstream.many import causes_of_signatures

        return causes_of_signatures(self.store, signatures, omic, **identifiers)

    def extract(self, run: str | None = None, **settings: Any) -> pd.DataFrame:
        """Extract a draft's disease network, with any changes to [network]. Gives its size at 1 to 5 hops."""
        return Run(self._stage("extract", run, settings), self.store).hops

    def train(self, run: str | None = None, **settings: Any) -> pd.DataFrame:
        """Train on a draft's exported tensors, with any changes to [model]. Gives the losses."""
        return self._stage("train", run, settings).table("losses")

    def detect(self, run: str | None = None, **settings: Any) -> Run:
        """Find a draft's communities and hubs, with any changes to [communities]."""
        return Run(self._stage("detect", run, settings), self.store)

    def publish(self, run: str | None = None, *, replace: bool = False, name: str | None = None) -> Run:
        """Write a finished draft to the store as the active run, under another `name` if one is given."""
        from moda_graph.pipeline.stages import STAGES, require_stage

        files = open_draft(self.store, run)
        require_stage(files, STAGES[-1].name)
        draft = files.name
        is_draft = not files.record.published_at
        try:
            files.record.name = check_run_name(draft if name is None else name)
        except ValueError as error:
            raise InputError(str(error)) from None
        published = self._publish(files, replace)
        if is_draft:
            self._workspace.remove_run(draft, "drafts")
        return published

    def drafts(self) -> pd.DataFrame:
        """A row per draft, oldest first: its `name`, the last `stage` that it went through, and when (`changed_at`).

        A draft is `superseded` if a run of its name was published after that; the stages then start from that run.
        """
        return list_drafts(self.store)

    def drop_draft(self, name: str) -> None:
        """Delete a draft. A published run of its name stays, and so do files of your own in its folder."""
        drop_draft(self._workspace, name)

    def runs(self) -> pd.DataFrame:
        """A row per run, oldest first. `current_graph` is false for a run made on an earlier graph."""
        fingerprint, active = self.manifest()["fingerprint"], self.store.runs.active()
        rows = [
            dict(record)
            | dict(record.network)
            | dict(record.results)
            | {"active": name == active, "current_graph": record.graph_fingerprint == fingerprint}
            for name, record in self.store.records().items()
        ]
        return pd.DataFrame(rows, columns=_RUN_COLUMNS).sort_values("published_at", ignore_index=True)

    def get_run(self, name: str | None = None) -> Run:
        """A published run; by default the active one."""
        return Run(self.store.read_run(name or self.store.runs.require_active()), self.store)

    def use(self, name: str) -> None:
        """Make a run active, so that the molecules' properties are its results."""
        self.store.runs.use(name)

    def drop(self, name: str, *, force: bool = False) -> None:
        """Delete a run from the store and the workspace. Files of your own in its folder stay.

        On Neo4j, one that holds notes or others' follow-ups is deleted only with `force`.
        """
        self.store.runs.drop(name, force=force)

    def flux(self, expression: Expression, *, scale: str | None = None, **files: Path | str | None) -> PredictedFlux:
        """Each sample's capacity to make each metabolite, from a study's mRNA or from a matrix on this `scale`.

        The `files` are `model`, `medium` and `kcat`; a study's [flux] gives those that are not named.
        """
        from moda_graph.pipeline.flux import requests

        return requests.flux(self.store, expression, scale, files)

    def knockout(
        self,
        *metabolites: str,
        gene: str | None = None,
        run: str | None = None,
        expression: Expression | None = None,
        scale: str | None = None,
        uniform: bool = False,
        least_loss: float = 0.01,
        **files: Path | str | None,
    ) -> Knockouts:
        """The genes that these metabolites depend on, or the metabolites that depend on one `gene`.

        The named run, or with no `expression` the active one, gives its groups' expression and keeps the result.
        """
        from moda_graph.pipeline.flux import requests

        name = run or (self.store.runs.active() if expression is None else None)
        return requests.knockout(
            self.store,
            metabolites,
            gene,
            run=self.store.read_run(name) if name else None,
            given=expression,
            scale=scale,
            uniform=uniform,
            least_loss=least_loss,
            files=files,
        )

    def query(self, cypher: str, /, **parameters: Any) -> pd.DataFrame:
        """Run read-only Cypher, or a query of the `cookbook` by its name. Write `$name` for each of the parameters."""
        if re.fullmatch(r"[\w-]+", cypher):
            return as_table(cookbook.ask(self.store, cypher, as_plain(parameters)))
        return as_table(self.store.graph.ask(cypher, as_plain(parameters)))

    def write(self, cypher: str, /, **parameters: Any) -> pd.DataFrame:
        """Run Cypher that changes Neo4j. Gives its rows, or if it returns none, what it changed."""
        return as_table(self.store.graph.write(cypher, as_plain(parameters)))

    def cookbook(self) -> pd.DataFrame:
        """The queries that run by name."""
        return as_table(cookbook.contents())

    def push(
        self, *runs: str, replace: bool = False, replace_graph: bool = False, runs_only: bool = False
    ) -> pd.DataFrame:
        """Copy the workspace's graph and these runs, or all, to Neo4j. Another graph or run there is replaced only
        if asked."""
        from moda_graph.stores.push import push

        with self._neo4j() as store:
            return as_table(push(store, runs, replace=replace, replace_graph=replace_graph, runs_only=runs_only))

    def gds(self, *algorithms: str, run: str | None = None) -> pd.DataFrame:
        """Compute centralities and communities in Neo4j, on the knowledge graph or a run's network, and keep them."""
        from moda_graph.stores.gds import compute

        with self._neo4j() as store:
            return compute(store, algorithms, store.read(run) if run else None)

    def bloom(self, folder: Path | str | None = None, *, replace: bool = False) -> list[Path]:
        """Make Neo4j ready for Bloom's search, and write a perspective for the active run and a style for Browser."""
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

    def close(self) -> None:
        """Let go of the database. The project opens it again if it is used."""
        if "store" in vars(self):
            self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Project({str(self.path)!r}, {'Neo4j' if self._uri else 'embedded'})"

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

    def _stage(self, stage: str, name: str | None, settings: dict[str, Any]) -> RunFiles:
        from moda_graph.pipeline.stages import repeat

        files = open_draft(self.store, name)
        repeat(files, stage, self.store, {key: value for key, value in settings.items() if value is not None})
        self._workspace.save_run(files, "drafts")
        return files

    def _publish(self, files: RunFiles, replace: bool, study: Study | None = None) -> Run:
        publish(self.store, files, replace=replace)
        return Run(files, self.store, study)
