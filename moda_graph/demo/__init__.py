"""The whole pipeline, offline, on simulated data with a known answer."""

from dataclasses import dataclass

import pandas as pd

from moda_graph.demo.simulation import Simulation, simulate
from moda_graph.project import Project
from moda_graph.run import Run
from moda_graph.stores.runs import tell_of_loss
from moda_graph.workspace.errors import StoreError
from moda_graph.workspace.follow_ups import follow_ups
from moda_models.errors import AnalysisError
from moda_models.sets.grades import FINDING

__all__ = ["Demo", "run_demo"]


@dataclass(frozen=True)
class Demo:
    """A simulation and its run. There is no run if the analysis stopped; `stopped` then says why."""

    simulation: Simulation
    run: Run | None
    stopped: str | None = None

    @property
    def found(self) -> set[str]:
        """The symbols of all members of the communities that are findings."""
        if self.run is None:
            return set()
        related = self.run.communities[self.run.communities["disease_related"]]
        scores = self.run.scores
        return set(scores.loc[scores["id"].isin(related["members"].explode()), "symbol"])

    def verdict(self) -> str:
        """What was found, against what was planted."""
        if self.run is None:
            return f"Nothing was found. {self.stopped}"
        planted, hidden, found = self.simulation.planted, self.simulation.hidden, self.found
        others = found - planted - {self.simulation.cause}
        return (
            f"Disease-related communities hold {len(found & planted)} of the {len(planted)} planted molecules, and "
            f"{len(others)} others. Of the {len(hidden)} planted molecules that were never measured, "
            f"they hold {len(found & hidden)}; {len(hidden & set(self.run.hubs['symbol']))} are hubs. "
            + self._verdict_on_cause(self.run.upstream)
        )

    def _verdict_on_cause(self, causes: pd.DataFrame) -> str:
        cause = causes[causes["symbol"] == self.simulation.cause].iloc[0]
        return (
            f"The factor that drives them, {cause['symbol']}, ranks {cause['rank']} of {len(causes)} as a cause, and "
            f"is {'a' if cause['grade'] == FINDING else 'no'} finding."
        )


def run_demo(project: Project, *, random_seed: int = 0, signal: bool = True, rna_only: bool = False) -> Demo:
    """Simulate files in the workspace, build their graph and run their study. A real graph is never replaced."""
    # A build replaces the graph in the workspace as well as the one on a server.
    workspace = project.store.workspace
    manifests = {
        f"The workspace {project.path}": workspace.manifest(),
        project.store.graph.place: project.manifest() if project.store.has_graph() else None,
    }
    for place, manifest in manifests.items():
        if manifest and any(source["version"] != "simulated" for source in manifest["sources"].values()):
            raise StoreError(f"{place} holds a real graph, which the demo would replace; use an empty one.")
    workspace.require_writable()
    effects = {} if signal else {"planted_effect": 0.0, "scattered_effect": 0.0}
    simulation = simulate(project.path / "simulated", random_seed, rna_only=rna_only, **effects)
    project.build(simulation.graph_file, replace_graph=True)
    if "demo" in project.store.records():
        lost = follow_ups(project.store.read_run("demo"))
        project.drop("demo")
        tell_of_loss("demo", lost)
    try:
        return Demo(simulation, project.run(simulation.study_file, random_seed=random_seed, replace=True))
    except AnalysisError as error:
        return Demo(simulation, None, str(error))
