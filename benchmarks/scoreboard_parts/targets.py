"""Where each method ranks the KEGG pathway of a GEO cohort's own disease."""

import pandas as pd
from cohorts import STUDIES
from harness import report

from scoreboard_parts.peers import PEERS

_KEGG = "kegg.pathway:hsa"
# The index gives these two by name.
_NUMBERS = {"Parkinson disease": "05012", "Lupus Erythematosus Systemic": "05322"}


def targets(board, names):
    """The target pathway's rank among the KEGG pathways that were tested"""
    index = pd.read_csv(STUDIES / "geo/index.tsv", sep="\t", index_col="dataset", dtype=str)
    target_of = _KEGG + index["target_pathway"].replace(_NUMBERS)
    ours = board.moda([name for name in names if name in target_of])
    rows = []
    for name, peers in board.peers(ours).items():
        rankings = {"MODA": ours[name].process_tests.sort_values("rank")}
        rankings |= {method: peers[peers["method"] == method] for method in PEERS}
        kegg = {method: table["id"][table["id"].str.startswith(_KEGG)] for method, table in rankings.items()}
        ranks = {method: pd.Series(range(1, len(ids) + 1), ids).get(target_of[name]) for method, ids in kegg.items()}
        rows.append({"cohort": name, "target": target_of[name], "pathways": len(kegg["MODA"])} | ranks)
    if rows:
        report([*rows, {"cohort": "median", "target": ""} | dict(pd.DataFrame(rows).median(numeric_only=True))])
