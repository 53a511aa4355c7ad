"""The part of `Project` that analyses data in one call: whole runs, signatures, flux and knockouts."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from moda_graph import torch_process
from moda_graph.progress import progress
from moda_graph.project.base import ProjectBase
from moda_graph.run import Run
from moda_graph.workspace.errors import StoreError
from moda_loaders.errors import InputError

if TYPE_CHECKING:
    from moda_graph.pipeline.check import Check
    from moda_graph.pipeline.flux.knockout import Knockouts
    from moda_graph.pipeline.flux.prediction import PredictedFlux
    from moda_graph.pipeline.flux.requests import Expression
    from moda_graph.pipeline.study import Study


class AnalysisMethods(ProjectBase):
    """Analyses that take one call."""

    def check(self, study: Study | Path | str) -> Check:
        """Read a study as `run` would, and show what would be used. Nothing is written.

        Do this before a run, to see the samples, the designs, the missing values and how many features were matched to
        molecules. Without a graph only the samples are checked, and a study that has no samples needs the graph.

        Args:
            study: A `Study`, or the path of a study file.

        Returns:
            The tables `omics`, `contrasts` and `mapping`, and `notes` on whatever deserves a look.

        Raises:
            InputError: A file or a setting cannot be used.

        Examples:
            >>> check = project.check("study.toml")
            >>> check.omics[["omic", "samples", "features", "mapped"]]
        """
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
        """Analyse a study from its data to its communities, hubs and predictions.

        The graph must have been built. The run is written to `runs/NAME/` in the workspace and to the database, where
        it becomes the active run. If the analysis fails, nothing is written.

        Args:
            study: A `Study`, or the path of a study file.
            replace: Replace an earlier run of the same name. By default that is refused.
            random_seed: A random seed to use in place of the study's.
            name: A name for the run in place of the study's.
            device: Where to train the graph network (`auto`, `cpu` or `cuda`), in place of the study's setting.

        Returns:
            The finished run.

        Raises:
            InputError: A file or a setting cannot be used.
            AnalysisError: The data are valid, but support no result.
            StoreError: There is no graph, or the name is taken.

        Examples:
            >>> run = project.run("study.toml", name="first")
            >>> run.communities.query("grade == 'finding'")[["name", "contrast", "direction"]]
        """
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
        """Analyse several studies side by side, each as `run` does.

        As many run at once as cores and memory allow, or within `cluster` they go to a Dask cluster. A study that fails
        does not stop the others, and its error is returned instead of being raised.

        Args:
            studies: Each is a `Study` or the path of a study file. Their names must differ.
            replace: Replace earlier runs of the same names.
            device: Where to train the graph networks (`auto`, `cpu` or `cuda`), in place of the studies' settings.
            **changes: Attributes of `Study` to replace in every study, such as `random_seed`, `borrow`, `importance`,
                `seeds`, `network`, `model` or `communities`. A section is given as a dictionary and is replaced as a
                whole, so the settings that you leave out return to their defaults.

        Returns:
            For each study, in the order given, its `Run` or the error that stopped it.

        Examples:
            >>> outcomes = project.run_many(["lung.toml", "kidney.toml"], network={"hops": 1})
            >>> failures = [each for each in outcomes if isinstance(each, Exception)]
        """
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

    def analyse_sets(self, study: Study | Path | str) -> Run:
        """Test a study's molecules, pathways and gene sets alone, which takes seconds.

        The graph must have been built. Nothing is trained and nothing is written.

        Args:
            study: A `Study`, or the path of a study file.

        Returns:
            A run that has `effects` and `processes`, but no communities, hubs or predictions. The `importance` of its
            effects is empty.

        Examples:
            >>> project.analyse_sets("study.toml").processes.query("grade == 'finding'")
        """
        from moda_graph.pipeline import stages
        from moda_graph.pipeline.study import as_study

        return Run(stages.analyse_sets(as_study(study), self.store), self.store)

    def upstream(self, signatures: pd.DataFrame | Path | str, omic: str = "mrna", **identifiers: Any) -> pd.DataFrame:
        """Find the [upstream causes](../results.md#upstream-causes) of many signatures at once, without a run.

        A signature is a column of signed changes, such as log fold changes, t statistics, one patient's z-scores, or 1
        and -1. The graph must have been built, and nothing is written. Without samples, a `finding` rests on one test
        where a run makes two, so the grades are optimistic.

        Args:
            signatures: A table or a file, with a row per feature and a column per signature.
            omic: `mrna` or `protein`, to find transcription factors and miRNAs; or `metabolite`, to find enzymes and
                transporters.
            **identifiers: How the features are matched to molecules, [as in a study
                file](../studies.md#the-study-file). The options are `features` (the column that names them), `id_table`
                (your table of their identifiers), `map` (a dictionary of overrides), `numbers_are` (`entrez`, `chebi`
                or `pubchem`), `species` (`human` or `mouse`) and `sheet` (the sheet of a workbook).

        Returns:
            A row per signature and cause, by signature and then by rank. The columns are `id`, `symbol`, `name`, `role`
            (`factor`, `mirna` or `enzyme`), `signature`, `direction`, `activity` (positive if the cause is more
            active), `rank`, `grade` (`finding`, `none` or `untested`), `q_value`, `measured` (its number of targets
            with values), and the `targets` that carry it with their `target_ids`.

        Raises:
            InputError: The table cannot be read, or `omic` is not one of those above.
            AnalysisError: No cause in the graph has enough targets among the features.

        Examples:
            >>> changes = run.effects.query("omic == 'mrna'")
            >>> signatures = changes.pivot(index="symbol", columns="contrast", values="t")
            >>> project.upstream(signatures, omic="mrna").query("rank <= 10")
        """
        from moda_graph.pipeline.upstream.many import causes_of_signatures

        return causes_of_signatures(self.store, signatures, omic, **identifiers)

    def flux(self, expression: Expression, *, scale: str | None = None, **files: Path | str | None) -> PredictedFlux:
        """Predict from mRNA each sample's [capacity to produce](../flux.md) each metabolite.

        This needs the `flux` extra and a metabolic model, such as that of `fetch("human_gem")`. No run is changed.
        Finished parts are cached, so after an interruption the same call goes on from where it was.

        Args:
            expression: A study with mRNA, as a `Study` or a `.toml` file; or a matrix of genes by samples, as a
                DataFrame or a file.
            scale: What a matrix's values are (`counts`, `linear`, `log2` or `log10`). A study states its own scale.
            **files: The paths of [the model's inputs](../flux.md#inputs). `model` is an SBML, JSON or MAT file,
                `medium` lists the exchange reactions that are open, and `kcat` has a weight for each reaction. Those
                that you leave out come from the study's `[flux]` section, or else are Human-GEM, DMEM/F-12 with serum,
                and equal weights.

        Returns:
            The tables `metabolites` and `values`, and `notes` on how much of the model was measured.

        Raises:
            InputError: The extra or the model is missing, a matrix has no `scale`, or the model can make nothing on the
                medium.

        Examples:
            >>> flux = project.flux("tpm.csv", scale="linear", model="Recon3D.xml.gz")
            >>> flux.table.query("status == 'usable'")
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
        """Simulate [gene deletions](../flux.md#knockouts) in a metabolic model.

        Name metabolites to find the genes that they depend on, or name one `gene` to find the metabolites that depend
        on it. This needs the `flux` extra and a model, as `flux` does.

        Reactions are limited by each group's mean expression in a run. That run keeps the result as its `knockouts`,
        and the graph gains `CONTROLS` relationships. With neither a run nor `expression`, all genes count as equally
        expressed.

        Args:
            *metabolites: The metabolites to screen, by name or by any identifier.
            gene: The gene to delete, in place of `metabolites`.
            run: The name of the run to use. By default it is the active run, or none if you give `expression`.
            expression: A study or a matrix, as for `flux`, whose expression is used in place of the run's.
            scale: What a matrix's values are (`counts`, `linear`, `log2` or `log10`).
            uniform: Take all genes to be equally expressed, whatever was measured.
            least_loss: The smallest loss to list, as a share of the production capacity.
            **files: The paths `model`, `medium` and `kcat`, as for `flux`.

        Returns:
            The tables `table`, `shared` and `pathways`, and `notes`.

        Raises:
            InputError: Both metabolites and a gene were named, or neither; or the model lacks one, or can make none of
                the metabolites.

        Examples:
            >>> knockouts = project.knockout("carnitine", "palmitoylcarnitine")
            >>> knockouts.shared
            >>> project.knockout(gene="BBOX1", uniform=True).pathways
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
