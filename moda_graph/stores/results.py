"""The rows of a run that go into the graph, alike for both stores."""

import pandas as pd

from moda_graph.workspace.run_files import RunFiles

GRAPH_FILES = ("scores.tsv", "communities.tsv", "enrichment.tsv", "knockouts.tsv")  # all that `graph_rows` reads
ENRICHMENT_PROPERTIES = ["overlap", "expected", "p_value", "q_value"]
_SCORES = ["id", "symbol", "name", "kind", "score", "measured", "predicted", "seed", "hub", "communities"]
_COMMUNITIES = ["community", "rank", "score", "size", "q_value", "disease_related", "members"]
_ENRICHMENT = ["community", "pathway", "name", "source", "category", *ENRICHMENT_PROPERTIES]
_KNOCKOUTS = ["gene_id", "gene", "metabolite_id", "metabolite_symbol", "metabolite"]


def graph_rows(run: RunFiles) -> dict[str, pd.DataFrame]:
    """`scores`, `communities`, `enrichment` and `knockouts`; as `molecules`, every one that they name; and as
    `involved`, the pathways of the disease-related communities."""
    scores = run.table("scores")[_SCORES]
    knockouts = run.optional_table("knockouts").dropna(subset=["gene_id", "metabolite_id"])
    named = [
        (*row, kind)
        for kind, columns in (("protein", ["gene_id", "gene", "gene"]), ("metabolite", _KNOCKOUTS[2:5]))
        for row in knockouts[columns].to_numpy()
    ]
    molecules = pd.DataFrame([*scores[_SCORES[:4]].to_numpy(), *named], columns=_SCORES[:4]).drop_duplicates("id")
    communities, enrichment = run.table("communities")[_COMMUNITIES], run.table("enrichment")[_ENRICHMENT]
    related = enrichment[
        enrichment["community"].isin(communities["community"][communities["disease_related"].astype(bool)])
    ]
    return {
        "involved": related.groupby("pathway", as_index=False).agg(
            q_value=("q_value", "min"), communities=("community", "size")
        ),
        "molecules": molecules,
        "scores": scores.drop(columns=_SCORES[1:4]),
        "communities": communities,
        "enrichment": enrichment,
        "knockouts": knockouts[["gene_id", "metabolite_id", "screen", "group", "loss"]],
    }
