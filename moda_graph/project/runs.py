"""The part of `Project` that lists, opens, compares and deletes published runs."""

from typing import TYPE_CHECKING

import pandas as pd

from moda_graph.project.base import ProjectBase
from moda_graph.run import Run

if TYPE_CHECKING:
    from moda_graph.pipeline.compare import Comparison

_RUN_COLUMNS = ["name", "active", "published_at", "molecules", "seeds", "disease_related", "hubs", "current_graph"]


class RunMethods(ProjectBase):
    """Published runs."""

    def runs(self) -> pd.DataFrame:
        """List the published runs.

        Returns:
            A row per run, oldest first. The columns are `name`, `active`, `published_at`, the numbers of `molecules`
            and `seeds` in its disease network, the numbers of `disease_related` communities and of `hubs`, and
            `current_graph`, which is false for a run that was made on an earlier graph.

        Raises:
            StoreError: No graph has been built.

        Examples:
            >>> project.runs()[["name", "active", "hubs"]]
        """
        fingerprint, active = self.store.manifest()["fingerprint"], self.store.runs.active()
        rows = [
            dict(record)
            | dict(record.network)
            | dict(record.results)
            | {"active": name == active, "current_graph": record.graph_fingerprint == fingerprint}
            for name, record in self.store.records().items()
        ]
        return pd.DataFrame(rows, columns=_RUN_COLUMNS).sort_values("published_at", ignore_index=True)

    def get_run(self, name: str | None = None) -> Run:
        """Open a published run, to read its results.

        Args:
            name: The run's name, as `runs` lists it. By default, the active run.

        Returns:
            The run.

        Raises:
            StoreError: There is no such run.

        Examples:
            >>> run = project.get_run("demo")
        """
        return Run(self.store.read_run(name or self.store.runs.require_active()), self.store)

    def use(self, name: str) -> None:
        """Make a run the active one.

        The active run is the default wherever a run can be named, and its results are the molecules' properties in
        Cypher, such as `score` and `is_hub`. On a Neo4j server this changes the active run for everyone.

        Args:
            name: The run's name, as `runs` lists it.

        Raises:
            StoreError: There is no such run.

        Examples:
            >>> project.use("demo")
        """
        self.store.runs.use(name)

    def drop(self, name: str, *, force: bool = False) -> None:
        """Delete a run from the database and the workspace. Files of your own in its folder stay.

        Args:
            name: The run's name, as `runs` lists it.
            force: On Neo4j, delete the run even if someone has added notes or follow-up analyses to it.

        Raises:
            StoreError: There is no such run, or it holds such additions and `force` is not given.

        Examples:
            >>> project.drop("demo")
        """
        self.store.runs.drop(name, force=force)

    def compare(self, *runs: str) -> Comparison:
        """Set published runs side by side, to see whether what was found is specific to its disease.

        Nothing is written.

        Args:
            *runs: The names of two runs or more. By default, all the runs.

        Returns:
            The table `networks`, with a row per run, and the table `pairs`, which says how far the hubs and the
            pathways of each two runs overlap.

        Raises:
            InputError: There are fewer than two runs.

        Examples:
            >>> second = project.publish("demo", name="second")
            >>> project.compare("demo", "second").pairs
        """
        from moda_graph.pipeline.compare import compare

        return compare(self.store, list(dict.fromkeys(runs or self.store.records())))
