"""Known sets of molecules, with the tests of the communities: pathways, gene sets, and classes."""

from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, vstack

from moda_graph.pipeline.sets.knowledge import Terms, is_metabolic
from moda_graph.pipeline.sets.measurements import Measurements
from moda_graph.pipeline.sets.names import plainness
from moda_graph.results.labels import in_list
from moda_graph.workspace.run_files import RunFiles
from moda_models.arrays import Flags, Floats, Integers, places_in_groups
from moda_models.communities.percolation import LEAST_MEMBERS
from moda_models.sets.grades import GRADED
from moda_models.sets.membership import only, sizes_of
from moda_models.sets.repeats import jaccard, representatives
from moda_models.sets.verdicts import graded, with_q_values

_MOST_MEMBERS = 500
_LARGEST_SHARE = 0.6  # of its family
_REPEAT = 0.4
_WEIGHT_OF_NAME = 0.5
_MOST_LEADING = 8


def add_processes(run: RunFiles, terms: Terms, measurements: Measurements) -> None:
    """Add processes.tsv and process_tests.tsv."""
    rows, sets = _measured_parts(terms, measurements)
    tests = measurements.tests(sets)
    tests = graded(with_q_values(tests), run.record.settings.communities.alpha).dropna(subset="p_stands_out")
    described = (
        terms.table[["id", "name", "source"]].assign(plainness=plainness(terms.table)).iloc[rows].reset_index(drop=True)
    )
    tests = tests.join(described.assign(measured=sizes_of(only(sets, ~measurements.is_background))), on="set")
    tests["rank"] = tests.groupby("contrast", dropna=False).cumcount() + 1
    columns = ["id", "name", "source", "family", "contrast", "direction", "grade"]
    run.put_table("process_tests", tests[[*columns, "p_differential", "p_stands_out", "rank"]])

    distinct = [_distinct(own, sets, measurements) for _, own in tests.groupby("contrast", dropna=False)]
    processes = pd.concat(distinct).sort_index() if distinct else tests.assign(leading=None, similar=None)
    shown = [*columns, "q_value", "q_differential", "q_stands_out", "score", "measured", "leading", "similar"]
    run.put_table("processes", processes.rename(columns={"strength": "score"})[shown])


def _measured_parts(terms: Terms, measurements: Measurements) -> tuple[Integers, csr_array]:
    """Each term's measured members of one family, and if it has several, all of these together; with the term's row.

    A pathway's enzymes may fall while its metabolites pile up, and neither should hide the other.
    """
    members, parts, rows = terms.members, [], []
    together, families = csr_array(members.shape, dtype=np.float32), np.zeros(members.shape[0], int)
    for family in sorted(set(measurements.families) - {""}):
        part = only(members, is_member := measurements.families == family)
        # A panel may have more triacylglycerols than any pathway worth naming has genes.
        most = min(np.inf if family == "metabolite" else _MOST_MEMBERS, _LARGEST_SHARE * is_member.sum())
        fits = (sizes_of(part) >= LEAST_MEMBERS) & (sizes_of(part) <= most)
        if family == "metabolite":
            fits &= is_metabolic(terms.table)
        rows.append(np.flatnonzero(fits))
        parts.append(part[rows[-1]])
        together, families = together + part.multiply(fits[:, None]), families + fits
    rows.append(np.flatnonzero(families > 1))
    return np.concatenate(rows), csr_array(vstack([*parts, csr_array(together)[rows[-1]]]))


def _distinct(tests: pd.DataFrame, sets: csr_array, measurements: Measurements) -> pd.DataFrame:
    """One contrast's sets, with those that nearly repeat a better one folded into its row.

    Of sets with one grade, a plainly named one stands for the others even if it scores a little lower.
    """
    merit = tests["strength"] * (1 - _WEIGHT_OF_NAME * (1 - tests["plainness"]))
    tests = tests.iloc[np.lexsort([-merit, tests["level"]])]
    sets = csr_array(sets[tests["set"].to_numpy()])
    sign, is_graded = tests["sign"].to_numpy(), tests["grade"].isin(GRADED).to_numpy()

    def stands_for(better: int, worse: Integers) -> Flags:
        return np.asarray((sign[worse] == sign[better]) | ~is_graded[worse])

    standing = representatives(sets, jaccard, _REPEAT, stands_for)
    kept, names = np.unique(standing), in_list(tests["name"].to_numpy())
    similar: dict[int, list[str]] = {row: [] for row in kept.tolist()}
    for name, row in zip(names, standing.tolist(), strict=True):
        if name != names[row] and name not in similar[row]:
            similar[row].append(name)
    distinct = tests.iloc[kept]
    return distinct.assign(
        similar=pd.Series(list(similar.values()), distinct.index, object),
        leading=pd.Series(_leading(sets[kept], sign[kept], tests["contrast"].iloc[0], measurements), distinct.index),
    )


def _leading(sets: csr_array, sign: Floats, contrast: str | None, measurements: Measurements) -> list[list[str]]:
    """Per set, the members that changed most in its direction."""
    changes = measurements.changes(contrast)
    rows, members = only(sets, changes.may_lead).nonzero()
    size = changes.size[members] * np.where(sign < 0, -1, 1)[rows]
    order = np.flatnonzero(size > 0)
    order = order[np.lexsort([-size[order], rows[order]])]
    order = order[places_in_groups(rows[order]) < _MOST_LEADING]
    labels, ends = in_list(measurements.labels[members[order]]), np.searchsorted(rows[order], np.arange(len(sign) + 1))
    return [labels[start:end] for start, end in pairwise(ends)]
