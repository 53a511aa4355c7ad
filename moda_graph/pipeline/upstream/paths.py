"""The signed paths from a cause to the targets that carry it, with their sources and papers."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

import pandas as pd

from moda_graph.pipeline.snapshot import Snapshot
from moda_graph.pipeline.upstream import enzymes
from moda_graph.workspace.run_files import RunFiles
from moda_models.importance.effects import strongest

COLUMNS = ["contrast", "id", "target", "effect", "direction", "log2_fold_change", "path", "sources", "pubmed"]
_EFFECTS = {"factor": ("activates", "represses"), "mirna": ("raises", "represses"), "enzyme": ("raises", "lowers")}


def paths_to_targets(run: RunFiles, snapshot: Snapshot, causes: pd.DataFrame) -> pd.DataFrame:
    """For these rows of upstream.tsv. `effect` is what the cause does to a target, and `direction` how that moved."""
    rows = [row for cause in causes.to_dict("records") for row in _paths(run, snapshot, cause)]
    return pd.DataFrame(rows, columns=COLUMNS)


def _paths(run: RunFiles, snapshot: Snapshot, cause: Mapping[Any, Any]) -> Iterator[dict[str, Any]]:
    # A graph that was rebuilt may have lost some.
    targets = [each for each in cause["target_ids"] if each in snapshot.ids and cause["id"] in snapshot.ids]
    if not targets:
        return
    start, *ends = snapshot.rows_of([cause["id"], *targets]).tolist()
    routes = [enzymes.route(snapshot, start, end) if cause["role"] == "enzyme" else [start, end] for end in ends]
    stops = sorted({snapshot.ids[node] for route in routes for node in route})
    found = snapshot.store.read("cited_links", ids=stops)
    # An interaction matters only as an enzyme's way to its partner, and must not hide a link that has a direction.
    rows = sorted(found.values, key=lambda row: (row[2] != "INTERACTS_WITH", row[2]))
    links = {(row[0], row[1]): dict(zip(found.columns, row, strict=True)) for row in rows}
    effects = run.table("effects").query("omic != 'flux'")
    effects = strongest(effects[effects["id"].isin(targets) & (effects["contrast"] == cause["contrast"])]).set_index(
        "id"
    )
    for target, route in zip(targets, routes, strict=True):
        if not route:
            continue
        path, steps = str(snapshot.labels[start]), []
        for first, second in pairwise(route):
            pair = snapshot.ids[first], snapshot.ids[second]
            if (link := links.get(pair) or links.get(pair[::-1])) and link["type"] == "INTERACTS_WITH":
                path += " -[INTERACTS_WITH]- "
            elif link:
                path += f" -[{link['type']}]-> " if link["source"] == pair[0] else f" <-[{link['type']}]- "
            else:
                path += " -[is reported by]- " if cause["role"] == "enzyme" else " -[no stated link]- "
            path += snapshot.labels[second]
            steps += [link] if link else []
        direction = effects.at[target, "direction"]
        is_known = cause["role"] != "enzyme" or enzymes.has_side(snapshot, route)
        yield {
            "contrast": cause["contrast"],
            "id": target,
            "target": snapshot.labels[route[-1]],
            # A target carries a cause only if it moved as that would move it.
            "effect": _EFFECTS[cause["role"]][direction != cause["direction"]] if is_known else "either way",
            "direction": direction,
            "log2_fold_change": effects.at[target, "log2_fold_change"],
            "path": path,
            **{key: sorted({each for step in steps for each in step[key] or ()}) for key in ("sources", "pubmed")},
        }
