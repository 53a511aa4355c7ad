"""The communities among the measured molecules: tested in every contrast, thinned to the best, and named."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from moda_graph.pipeline.sets.candidates import Candidates, candidates
from moda_graph.pipeline.sets.knowledge import acts_on
from moda_graph.pipeline.sets.listing import is_listed, without_repeats
from moda_graph.pipeline.sets.measurements import Measurements
from moda_graph.pipeline.sets.names import name_communities
from moda_graph.pipeline.snapshot import Snapshot
from moda_graph.results.labels import in_list
from moda_graph.workspace.run_files import RunFiles
from moda_models.arrays import Floats, Integers
from moda_models.sets.grades import CHANGED, FINDING
from moda_models.sets.membership import members_of, only, sizes_of
from moda_models.sets.verdicts import CAUSES_SHARE, graded, with_q_values

ALIKE = "ALIKE"
_MOST_LEADING = 5
_LEAST_LISTED = 2
_WORKING = [
    "set",
    "sign",
    "level",
    "strength",
    "moved",
    "p_differential",
    "p_family_wise",
    "p_stands_out",
    "lacks_yardstick",
]


def communities_share(run: RunFiles) -> float:
    """Of the run's error budget."""
    return 1 - CAUSES_SHARE if run.record.causes_tested else 1


def add_communities(run: RunFiles, snapshot: Snapshot, measurements: Measurements) -> None:
    """Add measured_communities.tsv, with their tests, members and links."""
    settings = run.record.settings.communities
    found = candidates(snapshot, measurements.families, settings)
    tests = graded(with_q_values(measurements.tests(found.sets), communities_share(run)), settings.alpha)
    report_communities(run, snapshot, measurements, found, tests)


def report_communities(
    run: RunFiles, snapshot: Snapshot, measurements: Measurements, found: Candidates, tests: pd.DataFrame
) -> None:
    """The same, from the `graded` tests of any candidates."""
    run.record.communities_tested = tests.loc[tests["p_stands_out"].notna(), "set"].nunique()
    if measurements.is_background.any():
        found = found._replace(sets=only(found.sets, ~measurements.is_background))
        tests = tests[sizes_of(found.sets)[tests["set"]] >= _LEAST_LISTED].reset_index(drop=True)
    distinct = without_repeats(found.sets, tests)
    listed = distinct[is_listed(distinct)].reset_index(drop=True)
    sets, numbers = csr_array(found.sets[listed["set"].to_numpy()]), np.arange(1, len(listed) + 1)
    enzymes = acts_on(snapshot)
    derived = found.alike + enzymes
    links = (snapshot.neighbours + derived + derived.T).astype(bool).astype(np.float32)
    connections = csr_array((sets @ links).multiply(sets) + sets).sorted_indices()

    members, leading = [], []
    counts = np.split(connections.data, connections.indptr[1:-1])
    for own, count, contrast, sign in zip(
        members_of(connections), counts, listed["contrast"], listed["sign"], strict=False
    ):
        ordered, leaders = _ordered(own, count, measurements, contrast, sign)
        members.append(ordered)
        leading.append(leaders)
    labels = [in_list(measurements.labels[each]) for each in members]
    predicted = sizes_of(only(sets, measurements.is_predicted))
    communities = listed.assign(
        community=numbers,
        rank=numbers,
        name=name_communities(snapshot, measurements, members),
        score=listed["strength"],
        size=sizes_of(sets),
        measured=sizes_of(only(sets, measurements.has_values)) - predicted,
        predicted=predicted,
        disease_related=listed["grade"] == FINDING,
        members=_lists([list(measurements.ids[each]) for each in members]),
        labels=_lists(labels),
        leading=_lists([list(measurements.ids[each]) for each in leading]),
    )
    run.put_table("measured_communities", communities.drop(columns=_WORKING))
    run.put_table("community_tests", _in_every_contrast(tests, communities, sets, measurements))
    run.put_table("community_members", snapshot.describe(np.unique(sets.indices).astype(np.int64)))
    run.put_table("community_links", _links(sets, found.alike, enzymes, measurements))
    run.record.found_with = run.record.settings.communities
    run.record.communities_unlisted = int((distinct["grade"] == CHANGED).sum() - (listed["grade"] == CHANGED).sum())


def _lists(cells: list[list[str]]) -> pd.Series[list[str]]:
    return pd.Series(cells, dtype=object)


def _ordered(
    members: Integers, connections: Floats, measurements: Measurements, contrast: str | None, sign: float
) -> tuple[Integers, Integers]:
    """The members, those first that changed most in the community's direction and are central; and its leaders.

    In a mixed community the families take turns to lead.
    """
    changes = measurements.changes(contrast)
    merit = changes.size[members] * (-1 if sign < 0 else 1) * (1 + connections / connections.max())
    order = np.lexsort([-merit, ~measurements.has_values[members]])
    members, merit = members[order], merit[order]
    able = members[changes.may_lead[members] & (merit > 0)]
    if changes.is_significant[able].any():
        able = able[changes.is_significant[able]]
    families = measurements.families[able]
    turn = np.tril(families[:, None] == families).sum(axis=1)
    return members, able[np.argsort(turn, kind="stable")][:_MOST_LEADING]


def _in_every_contrast(
    tests: pd.DataFrame, communities: pd.DataFrame, sets: csr_array, measurements: Measurements
) -> pd.DataFrame:
    counts = []
    for contrast in measurements.contrasts:
        changes = measurements.changes(contrast)
        up, down = (sets @ (changes.is_differential & (changes.size * sign > 0)) for sign in (1, -1))
        counts.append(communities[["set", "community", "name"]].assign(contrast=contrast, up=up, down=down))
    table = pd.concat(counts).merge(tests, on=["set", "contrast"]).sort_values("community", kind="stable")
    return table.drop(columns=[*_WORKING, "family"])


def _links(sets: csr_array, alike: csr_array, enzymes: csr_array, measurements: Measurements) -> pd.DataFrame:
    """What joins members besides the graph's own relationships."""
    together, tables = sets.T @ sets, []
    for kind, links in ((ALIKE, alike), ("ACTS_ON", enzymes)):
        source, target = csr_array(links.multiply(together)).sorted_indices().nonzero()
        tables.append(
            pd.DataFrame({"source": measurements.ids[source], "target": measurements.ids[target], "type": kind})
        )
    return pd.concat(tables)
