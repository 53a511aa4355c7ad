"""The regressions of a run, made where the graph is at hand, and kept so that training needs only the run's files."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from moda_graph.pipeline.hidden.knowledge import members_of_family
from moda_graph.pipeline.hidden.signatures import Measured, measured_signatures
from moda_graph.pipeline.hidden.tiers import Tier, tiers_of
from moda_graph.pipeline.snapshot import Snapshot
from moda_graph.results.record import ATLAS, RegressionMade
from moda_graph.workspace.run_files import RunFiles
from moda_models.arrays import Flags, Floats, Integers
from moda_models.hidden.folds import FOLDS, Folds
from moda_models.hidden.regression import regress
from moda_models.skill.baselines import neighbour_mean, random_walk
from moda_models.skill.verdict import LEAST_HELD_OUT

Arrays = dict[str, NDArray[Any]]
_HALF_PRECISION = ("contributions", "wavering", "size", "log_error", "levels")


def add_regressions(run: RunFiles, snapshot: Snapshot, random_seed: int) -> None:
    """Add regression.safetensors, whose `molecules` are rows of regression_molecules.parquet."""
    signatures, made, arrays = measured_signatures(run), [], []
    with_atlas = set()
    for family in dict.fromkeys(each.family for each in signatures):
        tiers = tiers_of(run, snapshot, family)
        for signature in (each for each in signatures if each.family == family):
            for described, own in _regressions(run, snapshot, signature, tiers, random_seed):
                made.append(described)
                arrays.append(own)
                if described.basis == ATLAS:
                    with_atlas.add(family)
    nodes = np.unique(np.concatenate([np.zeros(0, np.int64), *(each["molecules"] for each in arrays)]))
    for each in arrays:
        each["molecules"] = np.searchsorted(nodes, each["molecules"]).astype(np.int32)
    run.put_frame("regression_molecules", snapshot.tables.nodes[nodes].select("id", "symbol", "name", "kind", "degree"))
    run.put_arrays(
        "regression",
        {
            f"{number}/{name}": array.astype(np.float16) if name in _HALF_PRECISION else array
            for number, each in enumerate(arrays)
            for name, array in each.items()
        },
    )
    run.record.regressions = made
    entries = snapshot.store.manifest().get("atlas", {})
    run.record.atlas = {
        table.name: entries[table.name]["source"]
        for table in snapshot.atlas
        if table.family in with_atlas and table.name not in run.record.atlas_left_out
    }


def _regressions(
    run: RunFiles, snapshot: Snapshot, signature: Measured, tiers: list[Tier], random_seed: int
) -> Iterator[tuple[RegressionMade, Arrays]]:
    """One per tier, the best first. Each takes the hidden molecules that it covers, of the kinds that it can judge."""
    members, table = members_of_family(snapshot, signature.family), signature.table
    nodes = snapshot.rows_of(list(table.index))
    measured, kinds = np.searchsorted(members, nodes), snapshot.tables.nodes["kind"].gather(members).to_numpy()
    folds, values = Folds.deal(len(table), random_seed), table["value"].to_numpy()
    common = {"values": values, "changes": table["change"].to_numpy(), "folds": folds.numbers.astype(np.int8)}
    common |= _baselines(snapshot, signature.family, nodes, values, folds)
    is_open = _may_be_hidden(run, snapshot, members)
    for tier in reversed(tiers):
        # A table of significant rows says nothing of the rest, so skill within it would mislead.
        judges = folds.judges & tier.covers[measured] & (not run.record.filtered)
        names, counts = np.unique(kinds[measured[judges]], return_counts=True)
        is_taken = is_open & tier.covers & np.isin(kinds, names[counts >= LEAST_HELD_OUT])
        if tier is tiers[0]:
            is_taken &= _is_like_the_judges(snapshot, signature.family, members, measured[judges])
        elif not (counts >= LEAST_HELD_OUT).any():
            continue
        is_open &= ~is_taken
        rows = np.append(measured, np.flatnonzero(is_taken))
        regression, blocks = regress(tier.blocks, rows, values, table["log_error"].to_numpy(), folds)
        own = {"molecules": members[rows], "judges": judges, "levels": _levels(tier, rows)}
        described = RegressionMade(
            omic=signature.omic, contrast=signature.contrast, unit=signature.unit, basis=tier.basis, blocks=blocks
        )
        yield described, common | own | asdict(regression)


def _may_be_hidden(run: RunFiles, snapshot: Snapshot, members: Integers) -> Flags:
    """A seed must not pass for a discovery, nor a feature that could not be tested or whose identity is disputed."""
    disputed = run.table("mapping")["candidates"].dropna().str.split().explode()
    return ~snapshot.ids[members].isin([*run.table("measured").query("not predicted")["id"], *disputed])


def _is_like_the_judges(snapshot: Snapshot, family: str, members: Integers, judges: Integers) -> Flags:
    """A molecule without links, such as a pseudogene, has only a name and a place. It is predicted only if enough
    of those were judged, and never if it is one of a database's countless metabolites."""
    is_linked = snapshot.tables.nodes["degree"].to_numpy()[members] > 0
    return np.asarray(is_linked | (family != "metabolite" and np.sum(~is_linked[judges]) >= LEAST_HELD_OUT))


def _levels(tier: Tier, rows: Integers) -> Floats:
    """How abundant and how variable each molecule is, over the atlas's tables."""
    for block in tier.blocks:
        if block.name == "atlas levels":
            per_table = np.asarray(block.features[rows]).reshape(len(rows), -1, 2)
            return np.asarray(per_table.mean(axis=1) / (np.asarray(block.features)[tier.covers].std() or 1))
    return np.zeros((len(rows), 2))


def _baselines(snapshot: Snapshot, family: str, nodes: Integers, values: Floats, folds: Folds) -> Arrays:
    """The simple predictors on the whole graph, for each judge from the molecules that its regression saw."""
    links = snapshot.neighbours
    if family == "mirna":
        links = csr_array(snapshot.layer("TARGETS") + snapshot.layer("TARGETS").T)
    reached = np.union1d(np.flatnonzero(np.diff(links.indptr)), nodes)
    links, rows = links[reached][:, reached], np.searchsorted(reached, nodes)
    fits = 1 if folds.is_for_network else FOLDS
    known = np.full((len(reached), fits), np.nan)
    known[rows] = np.where(folds.visible[:, :fits], values[:, None], np.nan)
    own_fit = rows, np.minimum(folds.numbers, fits - 1)
    signed, sizes = np.hsplit(random_walk(links, np.hstack([known, np.abs(known)])), 2)
    predictions = {"random_walk": signed, "size_random_walk": sizes, "neighbour_mean": neighbour_mean(links, known)}
    return {name: each[own_fit].astype(np.float32) for name, each in predictions.items()}
