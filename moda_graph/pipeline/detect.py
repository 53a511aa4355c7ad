"""The detect stage: communities, their tests, and hubs."""

from collections import defaultdict

import numpy as np
import pandas as pd

from moda_graph.pipeline.enrich import enrich_communities
from moda_graph.pipeline.selection import reselect, select
from moda_graph.workspace.run_files import RunFiles
from moda_loaders.schema import FAMILY_OF_KIND
from moda_models.communities.leading import leading
from moda_models.communities.ranking import judge_communities, score_molecules, strata_of
from moda_models.communities.settings import CommunitySettings
from moda_models.communities.significance import Evidence
from moda_models.importance.comparison import Comparison
from moda_models.skill.states import SKILL_SHOWN, UNTESTABLE

_LEADING = [
    *("id", "symbol", "name", "kind", "measured", "predicted", "seed", "score", "hub", "candidate", "communities"),
    *("importance", "prediction", "spread", "hit_rate", "skill", "borrowed"),
]


def detect(run: RunFiles, settings: CommunitySettings, random_seed: int) -> None:
    """Add scores.tsv, communities.tsv and enrichment.tsv."""
    molecules, predictions = run.table("network"), run.arrays("predictions")
    has_values, is_hidden = (
        molecules["importance"].notna().to_numpy(),
        ~(molecules["measured"] | molecules["predicted"]).to_numpy(),
    )
    kinds = np.unique(molecules["kind"].map(FAMILY_OF_KIND), return_inverse=True)[1]
    for column in ("prediction", "spread", "hit_rate"):
        molecules[column] = np.where(has_values, np.nan, predictions[column])
    molecules["score"] = score_molecules(molecules["importance"].to_numpy(), molecules["prediction"].to_numpy(), kinds)
    molecules["borrowed"] = predictions["borrowed"] & ~has_values
    own, borrowing = (
        molecules["kind"].map({kind: each["state"] for kind, each in run.record["holdout"].get(model, {}).items()})
        for model in ("kinds", "borrowing")
    )
    molecules["skill"] = np.where(has_values, "", np.where(molecules["borrowed"], borrowing, own))

    found, numbered = select(run, settings, predictions["embedding"]), molecules.assign(kind=kinds)
    reselected = () if settings.weights == "overlap" else reselect(run, settings, strata_of(numbered), random_seed)
    contrasts = _evidence(run, pd.Index(molecules["id"]))
    were_named = run.record["settings"]["seeds"]["molecules"]
    searched = 1 if were_named else run.table("measured")["importance"].count() / has_values.sum()
    communities = judge_communities(found, numbered, contrasts, settings, random_seed, reselected, searched)

    scores = molecules["score"].to_numpy()
    members = [found[each][np.argsort(-scores[found[each]], kind="stable")] for each in communities.index]
    belongs: list[list[int]] = [[] for _ in range(len(molecules))]
    related = np.zeros(len(molecules), bool)
    for rank, rows, is_related in zip(communities["rank"], members, communities["disease_related"], strict=True):
        related[rows] |= is_related
        for row in rows:
            belongs[row].append(rank)
    # A measured molecule without values has a predicted score: as a hub it would mislead either way.
    eligible = has_values | (is_hidden & (molecules["skill"] == SKILL_SHOWN))
    molecules = molecules.assign(
        hub=related & eligible & (scores >= settings.hub_score),
        candidate=related & is_hidden & (molecules["skill"] == UNTESTABLE),
        communities=pd.Series(belongs),
    )

    ids = molecules["id"].to_numpy()
    labels = (
        molecules["symbol"].mask(molecules["kind"] == "metabolite", molecules["name"]).str.replace(";", ",").to_numpy()
    )
    communities.insert(0, "community", communities["rank"])
    predicted = molecules["predicted"].to_numpy()
    communities["predicted"] = np.array([np.sum(predicted[rows] & has_values[rows]) for rows in members], int)
    communities["measured"] -= communities["predicted"]
    communities["members"] = [list(ids[rows]) for rows in members]
    communities["labels"] = [list(labels[rows]) for rows in members]
    run.put_table("communities", communities)
    run.put_table("enrichment", enrich_communities(run, communities, leading(communities)["community"]))
    ordered = molecules.sort_values(["score", "symbol", "id"], ascending=[False, True, True])
    run.put_table("scores", ordered[[*_LEADING, *molecules.columns.drop(_LEADING)]])
    run.record["results"] = {
        "communities": len(communities),
        "disease_related": int(communities["disease_related"].sum()),
        "hubs": int(molecules["hub"].sum()),
        "hidden_hubs": int((molecules["hub"] & is_hidden).sum()),
        "predicted_hubs": int((molecules["hub"] & predicted).sum()),
        "candidates": int(molecules["candidate"].sum()),
        "tests": ["stands_out", "differential"] if contrasts else ["stands_out"],
    }


def _evidence(run: RunFiles, ids: "pd.Index[str]") -> list[list[Evidence]]:
    """Per contrast, each omic's samples. Their columns are in the order of the omic's tested rows in mapping.tsv."""
    if not run.record["contrasts"]:
        return []
    arrays, mapped = run.arrays("samples"), run.table("mapping").query("tested").dropna(subset="id")
    contrasts = defaultdict(list)
    for position, design in enumerate(run.record["contrasts"]):
        molecules = ids.get_indexer(pd.Index(mapped.loc[mapped["omic"] == design["omic"], "id"]))
        if (inside := molecules >= 0).any():
            values, group, nuisance = (
                arrays[f"{position}.{part}"].astype(float) for part in ("values", "group", "nuisance")
            )
            comparison = Comparison(values[:, inside], group, nuisance, design["paired"])
            evidence = Evidence(comparison, arrays[f"{position}.units"], molecules[inside])
            contrasts[design["case"], design["reference"]].append(evidence)
    return list(contrasts.values())
