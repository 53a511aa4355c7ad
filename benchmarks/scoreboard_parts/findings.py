"""What each method finds in each cohort."""

import pandas as pd
from harness import report

from scoreboard_parts.board import graded
from scoreboard_parts.peers import PEERS

# A cohort with this much signal must have a graded community and hubs.
LEAST_PER_GROUP, LEAST_DIFFERENTIAL = 10, 20


def findings(board, names):
    """Communities, hubs and significant sets in each cohort"""
    ours, earlier, peers = board.moda(names), board.earlier(names), board.peers(names)
    rows = pd.DataFrame([{"cohort": name} | _summary(found) for name, found in ours.items()])
    report(rows.drop(columns=["has_signal", "lacking"]))
    report(
        {"cohort": name}
        | (_counts_of_moda(ours[name]) if name in ours else {})
        | ({f"earlier {key}": len(table) for key, table in earlier[name].items()} if name in earlier else {})
        | {method: peers[name].query("method == @method and significant")["id"].nunique() for method in PEERS}
        for name in names
    )
    with_signal = rows[rows["has_signal"]]
    lacking = with_signal.loc[with_signal["lacking"], "cohort"]
    print(
        f"Of {len(with_signal)} cohorts with {LEAST_PER_GROUP} samples a group and {LEAST_DIFFERENTIAL} differential "
        f"molecules, {len(lacking)} lack a graded community or hubs: {', '.join(lacking) or 'none'}.\n"
        f"Runs that stopped: {', '.join(name for name in names if name not in ours) or 'none'}.\n"
    )


def _summary(found):
    communities, largest = graded(found.communities), max(found.designs, key=_smaller_group)
    differential = found.effects.query("differential")["id"].nunique()
    best = [f"{each.name[:45]}, {each.direction}" for each in communities.head(1).itertuples()]
    return {
        "samples": f"{largest.cases}+{largest.references}",
        "differential": differential,
        "findings": communities["grade"].eq("finding").sum(),
        "changed": communities["grade"].eq("changed").sum(),
        "hubs": len(found.hubs),
        "by kind": ", ".join(f"{count} {kind}" for kind, count in found.hubs["kind"].value_counts().items()),
        "best community": "".join(best),
        "has_signal": _smaller_group(largest) >= LEAST_PER_GROUP and differential >= LEAST_DIFFERENTIAL,
        "lacking": communities.empty or found.hubs.empty,
    }


def _smaller_group(design):
    return min(design.cases, design.references)


def _counts_of_moda(found):
    """Sets are counted before near-identical ones are folded, as the peers' are."""
    sets = graded(found.process_tests)
    return {
        "communities": len(graded(found.communities)),
        "hubs": len(found.hubs),
        "processes": len(graded(found.processes)),
        "graded sets": sets["id"].nunique(),
        "of which findings": sets.query("grade == 'finding'")["id"].nunique(),
    }
