"""A finished run, as pandas tables."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from moda_graph.progress import progress
from moda_graph.results.catalogue import REPORT
from moda_graph.stores.store import Store
from moda_graph.views import listings, predictions, wording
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
    """The results of one study, read from the run's files, and the analyses that follow them up."""

    def __init__(self, files: RunFiles, store: Store, study: Study | None = None) -> None:
        self._study = study
        self._files = files
        self._store = store

    @property
    def name(self) -> str:
        return self._files.name

    @property
    def record(self) -> dict[str, Any]:
        """run.json: settings, random seed, input checksums, each contrast's design, sizes and timings."""
        return self._files.record.as_json()

    @cached_property
    def scores(self) -> pd.DataFrame:
        """Every molecule of the disease network or of a community, best first. Outside the network `hop` is empty."""
        return self._files.table("scores")

    @property
    def hubs(self) -> pd.DataFrame:
        """The molecules that stand for the best communities, in the order of those.

        The columns are `symbol`, `role`, `contrast`, `direction`, `log2_fold_change`, `fdr`, `community_name`, `grade`
        and more; see docs/tables.md. A `hidden` one is a prediction, and one whose grade is `changed` stands for a
        community that is no finding.
        """
        return self._files.table("hubs")

    def hubs_in(self, contrast: str) -> pd.DataFrame:
        """The hubs of the communities whose strongest contrast is this one."""
        return self._rows_in(self.hubs, contrast)

    @property
    def candidates(self) -> pd.DataFrame:
        """Hidden members of findings whose predictions could not be tested. If no community is a finding, those of
        the best ten instead, as `status` says."""
        return listings.candidates(self.scores, self.communities)

    @property
    def skill(self) -> pd.DataFrame:
        """The self-check per kind: Spearman correlation on held-out molecules, its interval, and the baselines'."""
        return predictions.skill_table(self._files.record)

    @cached_property
    def effects(self) -> pd.DataFrame:
        """Every measured molecule's signed change, per omic and contrast, the most significant first.

        The columns are `id`, `symbol`, `name`, `kind`, `omic`, `contrast`, `direction`, `log2_fold_change`, `t`, `fdr`
        and more; see docs/tables.md. For example, `run.effects.query("symbol == 'BBOX1'")`.
        """
        return self._files.table("effects")

    def effects_in(self, contrast: str) -> pd.DataFrame:
        """The effects of one contrast, such as `tumour vs normal`."""
        return self._rows_in(self.effects, contrast)

    @cached_property
    def hidden(self) -> pd.DataFrame:
        """The predicted change of every molecule that was not measured, per contrast, the largest first.

        The columns are `symbol`, `contrast`, `direction`, `change` with its 90% interval from `low` to `high`, `t`,
        `direction_probability`, `score`, `skill` and more; see docs/tables.md. Only omics that the study measured are
        predicted. For example, `run.hidden.query("low > 0")`.
        """
        if not self._files.has_table("hidden"):
            raise StoreError(f"The run '{self.name}' is from a release that predicted no changes; run the study again.")
        return self._files.table("hidden")

    def hidden_in(self, contrast: str) -> pd.DataFrame:
        """The predicted changes in one contrast."""
        return self._rows_in(self.hidden, contrast)

    @cached_property
    def upstream(self) -> pd.DataFrame:
        """Transcription factors, miRNAs and enzymes as causes, judged by their targets, per contrast and by rank.

        The columns are `symbol`, `role`, `contrast`, `direction`, `activity`, `rank`, `grade`, `q_value`, `targets`
        and more; see docs/tables.md. For example, `run.upstream.query("role == 'factor' and grade == 'finding'")`.
        """
        if not self._files.has_table("upstream"):
            raise StoreError(f"The run '{self.name}' was scored without upstream causes; run the study again.")
        return self._files.table("upstream")

    def upstream_in(self, contrast: str) -> pd.DataFrame:
        """The causes in one contrast."""
        return self._rows_in(self.upstream, contrast)

    @cached_property
    def processes(self) -> pd.DataFrame:
        """Pathways, gene sets and classes with their direction and grade, per contrast, best first.

        The columns are `name`, `source`, `contrast`, `direction`, `grade`, `q_value`, `measured`, `leading` and more;
        see docs/tables.md. For example, `run.processes.query("grade == 'finding'")`.
        """
        if not self._files.has_table("processes"):
            raise StoreError(f"The run '{self.name}' was scored by a release without processes; run the study again.")
        return self._files.table("processes")

    def processes_in(self, contrast: str) -> pd.DataFrame:
        """The processes of one contrast."""
        return self._rows_in(self.processes, contrast)

    @cached_property
    def covariation(self) -> pd.DataFrame:
        """How each listed community's genes and metabolites vary together within the groups, the surest first.

        It has no rows unless mRNA or proteins share patients with metabolites. Only a small `fdr` is evidence.
        """
        return self._files.optional_table("covariation")

    @cached_property
    def drugs(self) -> pd.DataFrame:
        """Drugs that act on the hubs and causes, the best first: leads for experiments, and never for treatment.

        The columns are `drug`, `symbol`, `role`, `contrast`, `direction`, `action`, `opposes`, `evidence`, `affinity`,
        `lead` and more; see docs/tables.md. For example, `run.drugs.query("lead")`.
        """
        if not self._files.has_table("drugs"):
            raise StoreError(
                f"The run '{self.name}' was made on a graph without drugs; if `moda info` lists no drugcentral, run "
                "`moda fetch drugcentral` and `moda build`. Then run the study again."
            )
        return self._files.table("drugs")

    def drugs_in(self, contrast: str) -> pd.DataFrame:
        """The drugs for the hubs and causes of one contrast."""
        return self._rows_in(self.drugs, contrast)

    def table(self, name: str) -> pd.DataFrame:
        """Any of the run's tables, by the name of its file without `.tsv`."""
        if not self._files.has_table(name):
            present = [file.removesuffix(".tsv") for file in self._files.contents if file.endswith(".tsv")]
            raise InputError(f"The run '{self.name}' has no table '{name}'; {suggest(name, present)}")
        return self._files.table(name)

    @cached_property
    def communities(self) -> pd.DataFrame:
        """Every finding and the best other communities, best first, each in its strongest contrast.

        The columns are `community`, `name`, `contrast`, `direction`, `grade`, `q_value`, `members`, `leading` and more;
        see docs/tables.md. The grade is `finding`, `changed` (without standing out), `none` or `untested`.
        """
        return self._files.table("communities")

    def communities_in(self, contrast: str) -> pd.DataFrame:
        """Those communities with their direction, grade and q-values in one contrast, best first."""
        return listings.in_contrast(self.communities, self._files.table("community_tests"), self._contrast(contrast))

    @property
    def leading_communities(self) -> pd.DataFrame:
        """The findings, and the best ten whatever their grade."""
        return leading(self.communities).reset_index(drop=True)

    @cached_property
    def pathways(self) -> pd.DataFrame:
        """The enriched pathways of the leading communities."""
        return self._files.table("enrichment")

    def pathways_of(self, community: int) -> pd.DataFrame:
        """The enriched pathways of any one community."""
        from moda_graph.pipeline.detect.enrich import enrich_communities

        if not 1 <= community <= len(self.communities):
            raise InputError(f"The run '{self.name}' has no community {community}; see `moda communities --all`.")
        return enrich_communities(self._files, self.communities, [community])

    def explain(self, molecule: str, drivers: int = 10) -> Explanation:
        """A molecule, given by any identifier or name: its changes, its communities, and what its score rests on."""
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
        """Try the hubs, or the `seeds`, as a panel on another `study`; without one, cross-validate on the run's own.

        If that study has survival or a trait, the result's `findings` test the hubs and communities against it.

        `match` pairs a group of the other study with one of the run's. `panels` are files or lists of molecules, and
        `covariates` columns of its sample table. `discovery` is the run's own study, if its file has moved.
        """
        from moda_graph.pipeline.validation.requests import Request, validate

        request = Request(seeds, panels, covariates, match)
        self._files, validation = validate(self._files, self._store, study, discovery or self._study, request)
        return validation

    @property
    def validations(self) -> pd.DataFrame:
        """The panels of every validation so far; or if no cohort had groups, the findings."""
        has_only_findings = self._files.has_table("validation_findings") and not self._files.has_table("validation")
        return self._follow_up("validation_findings" if has_only_findings else "validation", "moda validate")

    def assess_stability(
        self, study: Study | Path | str | None = None, *, resamples: int = 20, seeds: int = 5
    ) -> pd.DataFrame:
        """Repeat the analysis of the run's own `study`, and keep `stability` and `sensitivity` with the run."""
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
        """Per hub, the share of repeats in which it is one again, with other patients, random seeds and settings."""
        return self._follow_up("stability", "moda stability STUDY.toml")

    @property
    def sensitivity(self) -> pd.DataFrame:
        """Per repeat, what it found, and the Jaccard index of its hubs with the run's."""
        return self._follow_up("sensitivity", "moda stability STUDY.toml")

    @property
    def knockouts(self) -> pd.DataFrame:
        """The knockout screens that were made with this run."""
        return self._follow_up("knockouts", "moda knockout METABOLITE")

    @cached_property
    def edges(self) -> pd.DataFrame:
        """The relationships of the disease network, with their overlap weights."""
        return self._files.table("edges")

    @cached_property
    def importance(self) -> pd.DataFrame:
        """Every feature's statistics, per omic and contrast."""
        return self._files.table("importance")

    @cached_property
    def mapping(self) -> pd.DataFrame:
        """Every input feature's molecule, or why it has none."""
        return self._files.table("mapping")

    @property
    def hops(self) -> pd.DataFrame:
        """The network's size and measured share at 1 to 5 hops."""
        return pd.DataFrame(map(dict, self._files.record.hops))

    def to_pyg(self) -> Data:
        """The network for PyTorch Geometric: `x` is kind and topology, and `y` importance, NaN where unknown."""
        from moda_graph.views.export.pyg import to_pyg

        return to_pyg(self._files)

    def report(self, path: Path | str | None = None, *, replace: bool = False) -> Path:
        """Draw report.html, in the run's folder or at `path`. A file at `path` is replaced only if asked."""
        from moda_graph.views.report import report

        page = report(self._files)
        if path is None:
            return self._store.workspace.save_report(self._files.record, page)
        path = Path(path, REPORT) if Path(path).is_dir() else Path(path)
        return write_outputs(path.parent, {path.name: page}, replace=replace)[0]

    def export(
        self, folder: Path | str | None = None, formats: Collection[str] | str = (), *, replace: bool = False
    ) -> list[Path]:
        """Write `graphml`, `cx2`, `xlsx`, `pyg`, `figures` or `methods`, or all, by default to NAME-export/."""
        from moda_graph.views.export import export

        with progress("Exporting"):
            files = export(self._files, [formats] if isinstance(formats, str) else formats)
        return write_outputs(Path(folder or f"{file_name(self.name)}-export"), files, replace=replace)

    @property
    def caveats(self) -> list[str]:
        """What a reader must know before relying on the hubs and communities."""
        return wording.caveats(self._files)

    def summary(self) -> str:
        """What the run used and found, in a few lines."""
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
