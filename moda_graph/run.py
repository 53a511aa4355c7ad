"""A finished run, as pandas tables."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from moda_graph.progress import progress
from moda_graph.results.catalogue import REPORT
from moda_graph.stores.store import Store
from moda_graph.views import caveats, listings, predictions, wording
from moda_graph.views.caveats import Subject
from moda_graph.workspace.errors import StoreError
from moda_graph.workspace.follow_ups import STABILITY, FollowUp
from moda_graph.workspace.outputs import write_outputs
from moda_graph.workspace.run_files import RunFiles
from moda_loaders.errors import InputError, some_of, suggest
from moda_loaders.names import file_name
from moda_models.communities.leading import leading

if TYPE_CHECKING:
    from moda_graph.pipeline.explain import Explanation
    from moda_graph.pipeline.study import Study
    from moda_graph.pipeline.validation.result import Validation
    from moda_models.gnn.model import Data


class Run:
    """The results of one study as pandas tables, and the analyses that follow them up.

    You get a run from `Project.run` or `Project.get_run`, and do not make one yourself. Reading its tables writes
    nothing. Printing it shows its `summary`.

    A contrast is named `CASE vs REFERENCE`, `higher TRAIT` or `shorter survival`. The methods that take one ignore
    upper and lower case, and accept a trait's name alone, such as `BMI`.

    Examples:
        >>> run = project.get_run("demo")
        >>> print(run)
    """

    def __init__(self, files: RunFiles, store: Store, study: Study | None = None) -> None:
        self._study = study
        self._files = files
        self._store = store

    @property
    def name(self) -> str:
        """The run's name, by which `Project.get_run` finds it.

        Examples:
            >>> project.use(run.name)
        """
        return self._files.name

    @property
    def record(self) -> dict[str, Any]:
        """How the run was made, as the dictionary that its `run.json` holds.

        Among the keys are `settings`, `random_seed`, `inputs` (with each file's checksum), `source_versions`,
        `contrasts` (each one's design), `network` (its size), `results` and `timings`.

        Examples:
            >>> run.record["settings"]["network"]
        """
        return self._files.record.as_json()

    @cached_property
    def scores(self) -> pd.DataFrame:
        """Every molecule of the disease network or of a community, best first.

        The main [columns](../tables.md#scores) are `symbol`, `kind`, `score` (a percentile), `measured`, `seed`, `hub`,
        `communities` and `hop`. The last is the number of steps from the nearest seed, and is empty outside the
        network.

        Examples:
            >>> run.scores.query("not measured").head(10)
        """
        return self._files.table("scores")

    @property
    def hubs(self) -> pd.DataFrame:
        """The molecules that stand for the best communities, in the order of those, and then the best upstream causes.

        The main [columns](../tables.md#hubs) are `symbol`, `role`, `contrast`, `direction`, `log2_fold_change`, `fdr`,
        `community_name` and `grade`. A hub whose role is `hidden` was not measured, so it is a prediction. One whose
        grade is `changed` stands for a community that is not a finding.

        Examples:
            >>> run.hubs[["symbol", "role", "direction", "community_name"]]
        """
        return self._files.table("hubs")

    def hubs_in(self, contrast: str) -> pd.DataFrame:
        """Give the hubs of the communities whose strongest contrast is this one, and its upstream hubs.

        Args:
            contrast: The contrast's name, such as `tumour vs normal`.

        Returns:
            The rows of `hubs` for that contrast.

        Raises:
            InputError: The run has no such contrast.

        Examples:
            >>> run.hubs_in("disease vs healthy")
        """
        return self._rows_in(self.hubs, contrast)

    @property
    def candidates(self) -> pd.DataFrame:
        """The unmeasured members of findings whose predictions could not be tested.

        These are molecules of a kind of which too few were measured, such as metabolites in an RNA study. The columns
        are `id`, `symbol`, `name`, `kind`, `score`, `communities` and `status`. If no community is a finding, the
        members of the best ten are listed instead, and `status` says so.

        Examples:
            >>> run.candidates[["name", "kind", "communities"]]
        """
        return listings.candidates(self.scores, self.communities)

    @property
    def skill(self) -> pd.DataFrame:
        """[The self-check](../method.md#the-self-check): how well the run predicted molecules that were held out.

        There is a row for each `kind` of molecule and `basis` of prediction, and `borrowed` says whether other runs
        took part. `state` is the verdict, which is `skill shown`, `no better than a random walk`, `no skill` or
        `untestable`, and `molecules` is the number that were held out.

        `model` is the Spearman correlation of the predicted with the measured t statistics, and `low` and `high` are
        its interval. `ridge`, `random_walk`, `neighbour_mean` and `degree` are the correlations of simpler methods.
        `size` and `size_random_walk` are those with the size of t, whatever its sign, and `right_direction` is the
        share of molecules whose direction was predicted correctly.

        Examples:
            >>> run.skill[["kind", "state", "model", "random_walk"]]
        """
        return predictions.skill_table(self._files.record)

    @cached_property
    def effects(self) -> pd.DataFrame:
        """Every measured molecule's change, per omic and contrast, the most significant first.

        The main [columns](../tables.md#effects) are `id`, `symbol`, `name`, `kind`, `omic`, `contrast`, `direction`,
        `log2_fold_change`, `t`, `fdr` and `differential`.

        Examples:
            >>> run.effects.query("differential and direction == 'up'")
        """
        return self._files.table("effects")

    def effects_in(self, contrast: str) -> pd.DataFrame:
        """Give the measured changes in one contrast.

        Args:
            contrast: The contrast's name, such as `tumour vs normal`.

        Returns:
            The rows of `effects` for that contrast.

        Raises:
            InputError: The run has no such contrast.

        Examples:
            >>> run.effects_in("disease vs healthy")
        """
        return self._rows_in(self.effects, contrast)

    @cached_property
    def hidden(self) -> pd.DataFrame:
        """The [predicted change](../results.md#hidden-molecules) of each unmeasured molecule, the largest first.

        There is a row per molecule and contrast. Only the omics that the study measured are predicted.

        The main [columns](../tables.md#hidden) are `symbol`, `contrast`, `direction`, `change` with its 90% interval
        from `low` to `high`, `t`, `direction_probability`, `score` and `skill`. Look at `skill` before you rely on a
        prediction.

        Raises:
            StoreError: The run is from a release that predicted no changes.

        Examples:
            >>> run.hidden.query("low > 0")  # predicted to rise
        """
        if not self._files.has_table("hidden"):
            raise StoreError(f"The run '{self.name}' is from a release that predicted no changes; run the study again.")
        return self._files.table("hidden")

    def hidden_in(self, contrast: str) -> pd.DataFrame:
        """Give the predicted changes in one contrast.

        Args:
            contrast: The contrast's name, such as `tumour vs normal`.

        Returns:
            The rows of `hidden` for that contrast.

        Raises:
            InputError: The run has no such contrast.

        Examples:
            >>> run.hidden_in("disease vs healthy")
        """
        return self._rows_in(self.hidden, contrast)

    @cached_property
    def upstream(self) -> pd.DataFrame:
        """The transcription factors, miRNAs and enzymes that [may cause the changes](../results.md#upstream-causes).

        Each is judged by how its targets changed, and ranked within its contrast and role. The main
        [columns](../tables.md#upstream) are `symbol`, `role` (`factor`, `mirna` or `enzyme`), `contrast`, `direction`,
        `activity`, `rank`, `grade`, `q_value` and `targets`.

        Raises:
            StoreError: The run was scored without upstream causes.

        Examples:
            >>> run.upstream.query("role == 'factor' and rank <= 10")
        """
        if not self._files.has_table("upstream"):
            raise StoreError(f"The run '{self.name}' was scored without upstream causes; run the study again.")
        return self._files.table("upstream")

    def upstream_in(self, contrast: str) -> pd.DataFrame:
        """Give the upstream causes in one contrast.

        Args:
            contrast: The contrast's name, such as `tumour vs normal`.

        Returns:
            The rows of `upstream` for that contrast.

        Raises:
            InputError: The run has no such contrast.

        Examples:
            >>> run.upstream_in("disease vs healthy")
        """
        return self._rows_in(self.upstream, contrast)

    @cached_property
    def processes(self) -> pd.DataFrame:
        """Pathways, gene sets and metabolite classes with their direction and grade, per contrast, best first.

        Sets that nearly repeat a better one are left out. The main [columns](../tables.md#processes) are `name`,
        `source`, `contrast`, `direction`, `grade`, `q_value`, `measured` and `leading`. The grades are those of
        `communities`.

        Raises:
            StoreError: The run is from a release without processes.

        Examples:
            >>> run.processes.query("grade == 'finding'")
        """
        if not self._files.has_table("processes"):
            raise StoreError(f"The run '{self.name}' was scored by a release without processes; run the study again.")
        return self._files.table("processes")

    def processes_in(self, contrast: str) -> pd.DataFrame:
        """Give the processes in one contrast.

        Args:
            contrast: The contrast's name, such as `tumour vs normal`.

        Returns:
            The rows of `processes` for that contrast.

        Raises:
            InputError: The run has no such contrast.

        Examples:
            >>> run.processes_in("disease vs healthy")
        """
        return self._rows_in(self.processes, contrast)

    @cached_property
    def covariation(self) -> pd.DataFrame:
        """How the genes and metabolites of each community vary together within the groups, the surest pairs first.

        It has no rows unless mRNA or proteins were measured in the same patients as metabolites. The main
        [columns](../tables.md#covariation) are `community`, `gene`, `metabolite`, `acts_on`, `correlation` and `fdr`.
        Only a small `fdr` is evidence.

        Examples:
            >>> run.covariation.query("fdr < 0.05")
        """
        return self._files.optional_table("covariation")

    @cached_property
    def drugs(self) -> pd.DataFrame:
        """The [drugs](../results.md#drugs) that act on the hubs and causes, best first.

        They are leads for experiments, and never for treatment. The main [columns](../tables.md#drugs) are `drug`,
        `symbol` (its target), `role`, `contrast`, `direction`, `action`, `opposes`, `evidence`, `affinity` and `lead`.

        Raises:
            StoreError: The run was made on a graph without the source `drugcentral`.

        Examples:
            >>> run.drugs.query("lead")[["drug", "symbol", "action"]]
        """
        if not self._files.has_table("drugs"):
            raise StoreError(
                f"The run '{self.name}' was made on a graph without drugs; if `moda info` lists no drugcentral, run "
                "`moda fetch drugcentral` and `moda build`. Then run the study again."
            )
        return self._files.table("drugs")

    def drugs_in(self, contrast: str) -> pd.DataFrame:
        """Give the drugs for the hubs and causes of one contrast.

        Args:
            contrast: The contrast's name, such as `tumour vs normal`.

        Returns:
            The rows of `drugs` for that contrast.

        Raises:
            InputError: The run has no such contrast.

        Examples:
            >>> run.drugs_in("disease vs healthy")
        """
        return self._rows_in(self.drugs, contrast)

    def table(self, name: str) -> pd.DataFrame:
        """Read any of the run's tables, including those that have no attribute here.

        Args:
            name: The name of the table's file, without `.tsv`.

        Returns:
            The table, whose columns are listed in [Run files](../tables.md).

        Raises:
            InputError: The run has no such table.

        Examples:
            >>> run.table("community_tests")
        """
        if not self._files.has_table(name):
            present = [file.removesuffix(".tsv") for file in self._files.contents if file.endswith(".tsv")]
            raise InputError(f"The run '{self.name}' has no table '{name}'; {suggest(name, present)}")
        return self._files.table(name)

    @cached_property
    def communities(self) -> pd.DataFrame:
        """The groups of linked molecules that changed together, best first, each in its strongest contrast.

        Every finding is listed, and the best of the others. The main [columns](../tables.md#communities) are
        `community` (its number), `name`, `contrast`, `direction`, `grade`, `q_value`, `members` and `leading`.

        The grade is `finding` if the members changed, and did so more than the other molecules of their omic. It is
        `changed` if they passed only the first of these tests, and otherwise `none` or `untested`.

        Examples:
            >>> run.communities.query("grade == 'finding'")[["name", "contrast", "direction"]]
        """
        return self._files.table("communities")

    def communities_in(self, contrast: str) -> pd.DataFrame:
        """Give every listed community with its direction, grade and q-values in one contrast.

        Args:
            contrast: The contrast's name, such as `tumour vs normal`.

        Returns:
            The columns of `communities`, best first in this contrast. `score` is empty for a community whose strongest
            contrast is another.

        Raises:
            InputError: The run has no such contrast.

        Examples:
            >>> run.communities_in("disease vs healthy")
        """
        return listings.in_contrast(self.communities, self._files.table("community_tests"), self._contrast(contrast))

    @property
    def leading_communities(self) -> pd.DataFrame:
        """The rows of `communities` that are findings or, whatever their grade, among the best ten.

        Examples:
            >>> run.leading_communities[["community", "name", "grade"]]
        """
        return leading(self.communities).reset_index(drop=True)

    @cached_property
    def pathways(self) -> pd.DataFrame:
        """The pathways that are enriched in each of the `leading_communities`.

        The main [columns](../tables.md#enrichment) are `community`, `name`, `source`, `overlap`, `expected` and
        `q_value`. For whether a pathway as a whole went up or down, see `processes`.

        Examples:
            >>> run.pathways[["community", "name", "q_value"]]
        """
        return self._files.table("enrichment")

    def pathways_of(self, community: int) -> pd.DataFrame:
        """Find the pathways that are enriched in any one community, even if it is not a leading one.

        Args:
            community: The community's number in `communities`, counted from 1.

        Returns:
            A row per enriched pathway, with the columns of `pathways`.

        Raises:
            InputError: The run has no such community.

        Examples:
            >>> run.pathways_of(1)
        """
        from moda_graph.pipeline.detect.enrich import enrich_communities

        if not 1 <= community <= len(self.communities):
            raise InputError(f"The run '{self.name}' has no community {community}; see `moda communities --all`.")
        return enrich_communities(self._files, self.communities, [community])

    def explain(self, molecule: str, drivers: int = 10) -> Explanation:
        """Show what the run knows of one molecule, and what its score rests on.

        It answers for any molecule of the graph, measured or not, and writes nothing.

        Args:
            molecule: Its symbol, its name or any identifier.
            drivers: How many of the measured molecules that move its prediction to list.

        Returns:
            Its changes, its communities and the reasons for its prediction, as tables and as a `summary`.

        Raises:
            InputError: The name fits no molecule, or several.

        Examples:
            >>> explanation = run.explain("SIM1", drivers=5)
            >>> explanation.drivers[["symbol", "contribution", "path"]]
        """
        from moda_graph.pipeline.explain import explain

        return explain(self._files, self._store, molecule, drivers)

    def validate(
        self,
        study: Study | Path | str | None = None,
        *,
        match: Sequence[tuple[str, str]] = (),
        panels: Mapping[str, Path | str | Sequence[str]] = {},
        covariates: Sequence[str] = (),
        seeds: bool = False,
        discovery: Study | Path | str | None = None,
    ) -> Validation:
        """[Test the hubs](../validation.md) on another cohort, or cross-validate them on the run's own.

        If the other study has groups, the hubs are tried as a panel that classifies them, beside random panels and
        those of other methods. If it has survival or a trait, the hubs and communities are tested against that. Without
        another study, the whole analysis is redone five times, each time without a fifth of the patients, who are then
        classified.

        The run must be published, and its own data files are read again. The result is kept with the run, as
        `validations`, without any patient's prediction.

        Args:
            study: The other cohort, as a `Study` or the path of a study file.
            match: Pairs of a group of the other study and the run's group that it stands for, where their names differ.
            panels: Panels of your own to compare, by name. Each is a list of molecules, or a file that lists them.
            covariates: Columns of the other study's sample table, such as age, to compare as classifiers.
            seeds: Validate the seeds in place of the hubs.
            discovery: The run's own study, if its file has moved or it was not read from a file.

        Returns:
            The tables `panels`, `molecules`, `findings` and `survival`, and `notes`.

        Raises:
            InputError: The cohorts share samples; or without `study`, the run has no groups, or `match`, `panels` or
                `covariates` was given.
            AnalysisError: The other cohort measured fewer than three of the hubs.

        Examples:
            >>> validation = run.validate("cohort.toml", match=[("tumour", "disease"), ("normal", "healthy")])
            >>> validation.panels[["panel", "mode", "auc", "auc_low", "auc_high"]]
        """
        from moda_graph.pipeline.validation.requests import Request, validate

        request = Request(seeds, panels, covariates, match)
        self._files, validation = validate(self._files, self._store, study, discovery or self._study, request)
        return validation

    @property
    def validations(self) -> pd.DataFrame:
        """The results that `validate` has kept with the run.

        These are [the panels](../tables.md#validation) of every cohort, with the columns of `Validation.panels` and
        `cohort`. If no cohort had groups, they are [the findings](../tables.md#validation_findings) instead.

        Raises:
            StoreError: The run has not been validated.

        Examples:
            >>> run.validations[["cohort", "panel", "mode", "auc"]]
        """
        has_only_findings = self._files.has_table("validation_findings") and not self._files.has_table("validation")
        return self._follow_up("validation_findings" if has_only_findings else "validation", "moda validate")

    def assess_stability(
        self, study: Study | Path | str | None = None, *, resamples: int = 20, seeds: int = 5
    ) -> pd.DataFrame:
        """[Repeat the analysis](../method.md#7-stability) with other patients, random seeds and settings.

        This shows which hubs are found again. The settings that are varied are `hops`, `max_degree` and `clique_size`,
        each a step lower and higher. The run must be published, and its data files are read again. It keeps the
        results as `stability` and `sensitivity`.

        Args:
            study: The run's own study, if its file has moved or it was not read from a file.
            resamples: How many repeats leave out a fifth of the patients.
            seeds: How many repeats use another random seed.

        Returns:
            The table `stability`, with a row per hub.

        Raises:
            StoreError: The graph has been rebuilt since the run was made.

        Examples:
            >>> run.assess_stability(resamples=10, seeds=2).query("patients >= 0.8")
        """
        from moda_graph.pipeline.publishing import amend, require_amendable
        from moda_graph.pipeline.repeating import study_of_run
        from moda_graph.pipeline.stability import assess

        require_amendable(self._store, self._files)
        study = study_of_run(self._files, study or self._study, self._store)
        tables = assess(self._files, study, self._store, resamples, seeds)
        result = FollowUp(STABILITY, "", {"resamples": resamples, "seeds": seeds}, tables)
        self._files = amend(self._store, self._files, [result])
        return self.stability

    @property
    def stability(self) -> pd.DataFrame:
        """For each hub, the share of the repeats of `assess_stability` in which it was a hub again.

        The main [columns](../tables.md#stability) are `symbol`, and the shares with other `patients`, `random_seeds`
        and `settings`.

        Raises:
            StoreError: `assess_stability` has not been called for this run.

        Examples:
            >>> run.stability.sort_values("patients", ascending=False)
        """
        return self._follow_up("stability", "moda stability STUDY.toml")

    @property
    def sensitivity(self) -> pd.DataFrame:
        """For each repeat of `assess_stability`, what was changed and what it found.

        The main [columns](../tables.md#sensitivity) are `varied`, `change`, `hubs`, and `jaccard`, the overlap of its
        hubs with the run's from 0 to 1.

        Raises:
            StoreError: `assess_stability` has not been called for this run.

        Examples:
            >>> run.sensitivity.groupby("varied")["jaccard"].median()
        """
        return self._follow_up("sensitivity", "moda stability STUDY.toml")

    @property
    def knockouts(self) -> pd.DataFrame:
        """The gene deletions that `Project.knockout` has kept with the run.

        The main [columns](../tables.md#knockouts) are `gene`, `metabolite`, `group`, and `loss`, the share of the
        production capacity that is lost. Open the run again with `Project.get_run` to see a screen that was made since.

        Raises:
            StoreError: No screen was made with this run.

        Examples:
            >>> run.knockouts.query("loss > 0.5")
        """
        return self._follow_up("knockouts", "moda knockout METABOLITE")

    @cached_property
    def edges(self) -> pd.DataFrame:
        """The relationships of the disease network.

        The [columns](../tables.md#edges) are `source` and `target` (the molecules' ids), `type`, `sources` (the
        databases that state it) and `weight` (how far the two molecules' neighbours overlap).

        Examples:
            >>> run.edges["type"].value_counts()
        """
        return self._files.table("edges")

    @cached_property
    def importance(self) -> pd.DataFrame:
        """The statistics of every tested feature, per omic and contrast, under its name in your table.

        The main [columns](../tables.md#importance) are `omic`, `contrast`, `feature`, `log2_fold_change`, `t`, `fdr`,
        the weights `forest`, `lasso` and `vip`, and `importance`. For a row per molecule, see `effects`.

        Examples:
            >>> run.importance.nlargest(10, "importance")
        """
        return self._files.table("importance")

    @cached_property
    def mapping(self) -> pd.DataFrame:
        """The molecule that each feature of your tables was matched to, or why there is none.

        The main [columns](../tables.md#mapping) are `omic`, `feature`, `id`, `name`, `matched_by`, `reason` and
        `candidates`.

        Examples:
            >>> run.mapping.dropna(subset="reason")  # the features that were lost
        """
        return self._files.table("mapping")

    @property
    def hops(self) -> pd.DataFrame:
        """The size that the disease network would have at 1 to 5 steps from its seeds.

        The columns are `hops`, `molecules` and `measured_share`. They help to choose the setting `hops`.

        Examples:
            >>> run.hops
        """
        return pd.DataFrame(map(dict, self._files.record.hops))

    def to_pyg(self) -> Data:
        """Give the disease network to PyTorch Geometric, for models of your own.

        Returns:
            A graph whose `x` holds each molecule's kind and topology, and whose `y` is its importance, or NaN where
            that is unknown. `edge_index` and `edge_weight` have each relationship in both directions. Each molecule
            also has `id`, `symbol`, `score`, `measured`, `seed`, `hub`, `direction`, `activity`, and `community`, which
            is 0 if it is in none.

        Examples:
            >>> data = run.to_pyg()
            >>> data.x[data.hub]
        """
        from moda_graph.views.export.pyg import to_pyg

        return to_pyg(self._files)

    def report(self, path: Path | str | None = None, *, replace: bool = False) -> Path:
        """Write [the report](../results.md#the-report), an HTML page that works offline.

        It draws per-sample values, so share it only with those who may see them.

        Args:
            path: The file to write, or an existing folder for `report.html`. By default, the run's own folder.
            replace: Replace a different file at `path`.

        Returns:
            The path of the report.

        Raises:
            InputError: A different file is at `path`, or it cannot be written.

        Examples:
            >>> path = run.report("demo.html")
        """
        from moda_graph.views.report import report

        page = report(self._files)
        if path is None:
            return self._store.workspace.save_report(self._files.record, page)
        path = Path(path, REPORT) if Path(path).is_dir() else Path(path)
        return write_outputs(path.parent, {path.name: page}, replace=replace)[0]

    def export(
        self, folder: Path | str | None = None, formats: Collection[str] | str = (), *, replace: bool = False
    ) -> list[Path]:
        """Write the results in [the formats of other programs](../results.md#exports).

        Args:
            folder: Where to write. By default it is `NAME-export` in the current folder.
            formats: One or several of `graphml` and `cx2` (for Cytoscape), `xlsx` (for Excel), `pyg` (for PyTorch
                Geometric), `figures` (SVG and PDF) and `methods` (a methods text with references). By default, all.
            replace: Replace files whose contents differ. Without it, nothing is written if there is such a file.

        Returns:
            The paths of the files.

        Raises:
            InputError: A format is unknown, or a different file is in the way.

        Examples:
            >>> paths = run.export("for-cytoscape", ["graphml", "cx2"])
        """
        from moda_graph.views.export import export

        with progress("Exporting"):
            files = export(self._files, [formats] if isinstance(formats, str) else formats)
        return write_outputs(Path(folder or f"{file_name(self.name)}-export"), files, replace=replace)

    @property
    def caveats(self) -> list[str]:
        """What a reader must know before relying on the hubs and communities, as a list of sentences.

        Examples:
            >>> for caveat in run.caveats:
            ...     print(caveat)
        """
        return caveats.caveats(self._files)

    def caveats_about(self, *subjects: Subject) -> list[str]:
        """Give those of the `caveats` that concern one kind of result.

        Args:
            *subjects: Any of `study` (those that hold for every result), `communities`, `hubs`, `self-check`,
                `causes`, `candidates` and `metabolites`.

        Returns:
            The sentences, of which there may be none.

        Examples:
            >>> run.caveats_about("study", "communities")
        """
        if unknown := [each for each in subjects if each not in caveats.SUBJECTS]:
            raise InputError(f"No caveat is about '{unknown[0]}'; {suggest(unknown[0], caveats.SUBJECTS)}")
        return caveats.caveats(self._files, subjects)

    def summary(self) -> str:
        """Say in a few lines what the run used and what it found.

        Returns:
            The text that printing the run shows.

        Examples:
            >>> print(run.summary())
        """
        return wording.summary(self._files)

    def __repr__(self) -> str:
        return self.summary()

    def _contrast(self, text: str) -> str:
        """As the run spells it. `BMI` will do for `higher BMI`."""
        contrasts = list(self.effects["contrast"].unique())
        spellings = [f"{start}{text.strip().lower()}" for start in ("", "higher ", "shorter ")]
        if not (found := [each for spelling in spellings for each in contrasts if each.lower() == spelling]):
            raise InputError(
                f"The run '{self.name}' has no contrast '{text}'; it has {some_of(contrasts, 15) or 'none'}."
            )
        return text if text in found else str(found[0])

    def _rows_in(self, table: pd.DataFrame, contrast: str) -> pd.DataFrame:
        return table[table["contrast"] == self._contrast(contrast)].reset_index(drop=True)

    def _follow_up(self, table: str, command: str) -> pd.DataFrame:
        if not self._files.has_table(table):
            raise StoreError(f"The run '{self.name}' has no {table} yet; run `{command}`.")
        return self._files.table(table)
