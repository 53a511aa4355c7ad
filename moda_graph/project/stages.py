"""The part of `Project` that takes a draft through the stages one at a time."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from moda_graph.pipeline.drafts import drop_draft, list_drafts, open_draft
from moda_graph.project.base import ProjectBase
from moda_graph.run import Run
from moda_graph.workspace.run_files import RunFiles
from moda_loaders.errors import InputError
from moda_loaders.names import check_run_name

if TYPE_CHECKING:
    from moda_graph.pipeline.study import Study


class StageMethods(ProjectBase):
    """The stages, and the drafts that they leave."""

    def score(
        self, study: Study | Path | str, *, random_seed: int | None = None, name: str | None = None
    ) -> pd.DataFrame:
        """Test a study's molecules and choose the seeds of its disease network. This is the first of five stages.

        The stages `score`, `extract`, `train`, `detect` and `publish` do what `run` does, one at a time, so that you
        can look at each result and try other settings. They work on a draft in the workspace, which no query sees until
        it is published. This stage starts the draft, and needs the graph.

        Args:
            study: A `Study`, or the path of a study file.
            random_seed: A random seed to use in place of the study's.
            name: A name for the draft in place of the study's.

        Returns:
            A row per measured molecule, with its `id`, its `importance` as a percentile, its `direction` from -1 to 1,
            and whether it is a `seed`. See [all the columns](../tables.md#measured).

        Raises:
            InputError: A file or a setting cannot be used.
            AnalysisError: The data are valid, but support no result.

        Examples:
            >>> project.score("study.toml", name="trial").query("seed")
        """
        from moda_graph.pipeline import stages
        from moda_graph.pipeline.study import as_study

        study = as_study(study, name=name, random_seed=random_seed)
        files = stages.analyse(study, self.store, until="score")
        self._workspace.save_run(files, "drafts")
        return files.table("measured")

    def extract(self, run: str | None = None, **settings: Any) -> pd.DataFrame:
        """Grow a draft's disease network from its seeds. This stage follows `score`.

        It saves the draft, and discards what the later stages had added to it.

        Args:
            run: The name of a draft, or of a published run to copy into a draft. By default it is the latest draft, or
                else the active run.
            **settings: Changes to [the `network` settings](../studies.md#analysis-settings), which are `hops` (the most
                steps from a seed), `max_degree` (the limit on a molecule's number of neighbours) and
                `targets_per_mirna`; and `random_seed`.

        Returns:
            The size that the network would have at 1 to 5 hops, in the columns `hops`, `molecules` and
            `measured_share`.

        Raises:
            InputError: A setting is unknown or out of range.
            StoreError: There is no such draft or run, or the graph has been rebuilt since it was scored.

        Examples:
            >>> project.extract("demo", hops=1)
        """
        return Run(self._stage("extract", run, settings), self.store).hops

    def train(self, run: str | None = None, **settings: Any) -> pd.DataFrame:
        """Train a draft's graph network, which predicts the unmeasured molecules. This stage follows `extract`.

        It saves the draft, and discards what `detect` had added to it.

        Args:
            run: The name of a draft, or of a published run to copy into a draft. By default it is the latest draft, or
                else the active run.
            **settings: Changes to [the `model` settings](../studies.md#analysis-settings), which are `architecture`,
                `ensemble`, `heads`, `channels`, `dropout`, `epochs`, `patience`, `learning_rate`, `validation_share`,
                `masked_share`, `device` and `batch_edges`; and `random_seed`.

        Returns:
            The training curve, with the columns `model`, `member` (of the ensemble), `epoch`, and the errors `training`
            and `validation`.

        Raises:
            InputError: A setting is unknown or out of range.
            StoreError: The draft has not been through `extract`.

        Examples:
            >>> losses = project.train("demo", heads=4, patience=5)
            >>> losses.plot(x="epoch", y=["training", "validation"])
        """
        return self._stage("train", run, settings).table("losses")

    def detect(self, run: str | None = None, **settings: Any) -> Run:
        """Find a draft's communities and hubs. This stage follows `train`.

        It saves the draft, which is then ready for `publish`.

        Args:
            run: The name of a draft, or of a published run to copy into a draft. By default it is the latest draft, or
                else the active run.
            **settings: Changes to [the `communities` settings](../studies.md#analysis-settings), which are `weights`,
                `clique_size`, `max_size`, `alpha`, `permutations`, `reselections`, `max_hubs` and `hub_score`; and
                `random_seed`.

        Returns:
            The draft's results, to look at before you publish them.

        Raises:
            InputError: A setting is unknown or out of range.
            StoreError: The draft has not been through `train`.

        Examples:
            >>> project.detect("demo", max_hubs=5).hubs
        """
        return Run(self._stage("detect", run, settings), self.store)

    def publish(self, run: str | None = None, *, replace: bool = False, name: str | None = None) -> Run:
        """Write a finished draft to the database as the active run. This stage follows `detect`.

        The draft is then removed.

        Args:
            run: The name of a draft, or of a published run to copy. By default it is the latest draft, or else the
                active run.
            replace: Replace a published run of the same name. By default that is refused.
            name: A name for the run in place of the draft's, so that an earlier run of that name can stay.

        Returns:
            The published run.

        Raises:
            InputError: `name` cannot be the name of a run.
            StoreError: The draft has not been through every stage, or the name is taken.

        Examples:
            >>> draft = project.detect("demo", max_hubs=5)
            >>> run = project.publish(name="few-hubs")
        """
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
        """List the drafts that the stages have left in the workspace.

        Returns:
            A row per draft, oldest first, with its `name`, the last `stage` that it went through, when that was
            (`changed_at`), and `superseded`. A draft is superseded if a run of its name was published later, and the
            stages then start from that run.

        Examples:
            >>> project.drafts()
        """
        return list_drafts(self.store)

    def drop_draft(self, name: str) -> None:
        """Delete a draft. A published run of the same name stays, and so do files of your own in the draft's folder.

        Args:
            name: The draft's name, as `drafts` lists it.

        Raises:
            StoreError: There is no such draft.

        Examples:
            >>> draft = project.detect("demo", max_hubs=5)
            >>> project.drop_draft("demo")
        """
        drop_draft(self._workspace, name)

    def _stage(self, stage: str, name: str | None, settings: dict[str, Any]) -> RunFiles:
        from moda_graph.pipeline.stages import repeat

        files = open_draft(self.store, name)
        repeat(files, stage, self.store, {key: value for key, value in settings.items() if value is not None})
        self._workspace.save_run(files, "drafts")
        return files
