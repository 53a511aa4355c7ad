"""Communities of the disease network itself, hidden molecules included, as the paper finds them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from moda_graph.pipeline.model_inputs import network_inputs
from moda_graph.pipeline.sets.candidates import NEAR_COPY, Candidates
from moda_graph.pipeline.sets.communities import communities_share, report_communities
from moda_graph.pipeline.sets.measurements import Measurements
from moda_graph.pipeline.snapshot import Snapshot
from moda_graph.workspace.run_files import RunFiles
from moda_models.arrays import Integers
from moda_models.communities.percolation import find_communities
from moda_models.communities.weights import embedding_weights
from moda_models.errors import AnalysisError
from moda_models.ranks import empirical_discovery_rates, percentiles
from moda_models.sets.grades import CHANGED, NONE
from moda_models.sets.membership import as_matrix, sizes_of
from moda_models.sets.repeats import without_near_copies
from moda_models.sets.verdicts import graded, with_q_values

_STRATUM_SIZE = 100
_MOST_STRATA_PER_KIND = 10


def add_leads(run: RunFiles, snapshot: Snapshot, measurements: Measurements) -> None:
    """As `add_communities`, for a study that measured too little to have any. They rank by predicted importance."""
    network, tensors, settings = run.table("network"), run.arrays("tensors"), run.record.settings.communities
    found = find_communities(
        len(network), tensors["edges"], tensors["weights"], clique_size=settings.clique_size, max_size=settings.max_size
    )
    columns, scores = snapshot.rows_of(list(network["id"])), np.zeros(len(measurements.ids))
    scores[columns] = percentiles(np.nan_to_num(run.arrays("predictions")["prediction"]))
    sets = without_near_copies(as_matrix([columns[each] for each in found], len(scores)), NEAR_COPY)
    tests = measurements.tests(sets)
    # The network was grown from the values, so no test of these would hold.
    tests[["sign", "p_differential", "p_family_wise", "p_stands_out"]] = np.nan
    sizes = sizes_of(sets)[tests["set"]]
    tests["strength"] = ((sets @ scores)[tests["set"]] / sizes - 0.5) * np.sqrt(12 * sizes)
    tests = graded(with_q_values(tests), settings.alpha)
    report_communities(run, snapshot, measurements, Candidates(sets, csr_array((len(scores), len(scores)))), tests)


def add_learned_communities(run: RunFiles, snapshot: Snapshot, measurements: Measurements, random_seed: int) -> None:
    """As `add_communities`, under weights that the model learned.

    These are chosen by the values that they are then tested on, so their tests must pay for that choice.
    """
    network, size = run.table("network"), len(measurements.ids)
    columns = snapshot.rows_of(list(network["id"]))

    def tested(found: list[Integers], donors: Integers) -> tuple[csr_array, pd.DataFrame]:
        sets = without_near_copies(as_matrix([columns[donors[each]] for each in found], size), NEAR_COPY)
        return sets, measurements.tests(sets)

    sets, tests = tested(_select(run, run.arrays("predictions")["embedding"]), np.arange(len(network)))
    shuffled = [tested(*each)[1]["p_stands_out"].to_numpy() for each in _reselect(run, network, random_seed)]
    if not run.record.settings.seeds.molecules:
        # The network was grown around the strongest of this many times as many molecules as it holds.
        tests[["p_differential", "p_family_wise"]] *= measurements.has_values.sum() / network["importance"].count()
    tests = with_q_values(tests, communities_share(run))
    by_chance = empirical_discovery_rates(tests["p_stands_out"].to_numpy(), shuffled)
    tests["q_stands_out"] = np.maximum(tests["q_stands_out"], np.minimum(by_chance / communities_share(run), 1))
    tests = graded(tests, run.record.settings.communities.alpha)
    # Members that were put together for changing alike would pass the first test alone.
    tests["grade"] = tests["grade"].replace(CHANGED, NONE)
    report_communities(run, snapshot, measurements, Candidates(sets, csr_array((size, size))), tests)


def _select(run: RunFiles, embedding: NDArray[Any]) -> list[Integers]:
    if not embedding.size:
        raise AnalysisError(
            'Too few molecules were measured to learn an embedding; set communities.weights to "overlap".'
        )
    tensors, settings = run.arrays("tensors"), run.record.settings.communities
    weights = embedding_weights(embedding, tensors["edges"])
    if settings.weights == "product":
        weights *= tensors["weights"]
    return find_communities(
        len(embedding), tensors["edges"], weights, clique_size=settings.clique_size, max_size=settings.max_size
    )


def _reselect(run: RunFiles, network: pd.DataFrame, random_seed: int) -> Iterator[tuple[list[Integers], Integers]]:
    """Per shuffle of the values among like molecules: the communities then chosen, and whose values each one got."""
    from moda_models.gnn.ensemble import Ensemble

    settings = run.record.settings.communities
    budget = settings.alpha * communities_share(run)
    if 1 / (settings.reselections + 1) > budget:
        raise AnalysisError(
            f"With {settings.reselections} reselections no q-value can reach {settings.alpha:g}; set "
            f"communities.reselections to at least {int(np.ceil(1 / budget))}."
        )
    if not run.record.regressions:
        raise AnalysisError(f"The model of '{run.name}' is that of an earlier release; run `moda train` first.")
    ensemble = Ensemble.from_arrays(run.arrays("model"), run.record.settings.model)
    inputs, rng = network_inputs(run), np.random.default_rng(random_seed)
    measured = np.flatnonzero(inputs.has_values)
    strata = _strata(network.iloc[measured])
    for _ in range(settings.reselections):
        donors = np.arange(len(network))
        donors[measured[np.argsort(strata, kind="stable")]] = measured[np.lexsort([rng.random(len(strata)), strata])]
        yield _select(run, ensemble.embedding(inputs, inputs.strongest[donors])), donors


def _strata(molecules: pd.DataFrame) -> Integers:
    """Groups of molecules of one kind and like degree."""
    kinds, degree = np.unique(molecules["kind"], return_inverse=True)[1], molecules["degree"].to_numpy(float)
    strata = kinds * _MOST_STRATA_PER_KIND
    for kind in np.unique(kinds):
        rows = kinds == kind
        count = np.clip(rows.sum() // _STRATUM_SIZE, 1, _MOST_STRATA_PER_KIND)
        strata[rows] += (percentiles(degree[rows]) * count).astype(int)
    return np.asarray(strata)
