"""How far the hubs of different cancers coincide."""

from itertools import combinations

import pandas as pd
from cohorts import DISEASE_OF, PAN_CANCER
from harness import report

from moda_graph.pipeline.compare import jaccard

# These have nearly the same 3,800 genes, which makes them the hardest to tell apart.
_TCGA = {"prad", *PAN_CANCER}


def specificity(board, names):
    """The Jaccard index of hubs, over pairs of different cancers that share an omic and both have hubs"""
    cancers = [name for name in names if DISEASE_OF[name].endswith(("cancer", "glioma"))]
    pairs = [
        (first, second)
        for first, second in combinations(cancers, 2)
        if DISEASE_OF[first] != DISEASE_OF[second] and board.cohorts[first].omics.keys() & board.cohorts[second].omics
    ]
    hubs = {
        "MODA": {name: set(found.hubs["id"]) for name, found in board.moda(cancers).items()},
        "earlier": {name: set(found["hubs"]["id"]) for name, found in board.earlier(cancers).items()},
    }
    rows = []
    for title, chosen in {"TCGA": [pair for pair in pairs if _TCGA.issuperset(pair)], "all": pairs}.items():
        for method, of in hubs.items():
            indices = pd.Series([jaccard(of[a], of[b]) for a, b in chosen if of.get(a) and of.get(b)], dtype=float)
            summary = {"pairs": len(indices), "mean": indices.mean(), "median": indices.median(), "most": indices.max()}
            rows.append({"cohorts": title, "method": method} | summary)
    report(rows)
    print("validation.py sets the hub panel beside LASSO's.\n")
