"""The communities of the disease network, each tested in every contrast."""

from dataclasses import replace

import numpy as np
import pandas as pd

from moda_graph.pipeline.detect.evidence import evidence_by_contrast
from moda_graph.pipeline.detect.scores import family_numbers
from moda_graph.pipeline.detect.selection import reselect, select
from moda_graph.results.labels import labels_of
from moda_graph.workspace.run_files import RunFiles
from moda_models.communities import ranking


def tested_communities(run: RunFiles, molecules: pd.DataFrame, random_seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """communities.tsv and community_tests.tsv."""
    settings, ids = run.record.settings.communities, pd.Index(molecules["id"])
    found = select(run, settings, run.arrays("predictions")["embedding"])
    numbered = molecules.assign(kind=family_numbers(molecules))
    evidence = evidence_by_contrast(run, ids)
    contrasts = [
        replace(contrast, evidence=evidence.get(str(contrast.name), ()))
        for contrast in ranking.contrasts_among(run.table("effects"), ids, molecules["importance"].to_numpy())
    ]
    reselected = (
        () if settings.weights == "overlap" else reselect(run, settings, ranking.strata_of(numbered), random_seed)
    )
    searched = run.table("measured")["importance"].count() / molecules["importance"].count()
    if run.record.settings.seeds.molecules:
        searched = 1  # named seeds were not picked from the data
    tests = ranking.judge_communities(found, numbered, contrasts, settings, random_seed, reselected, searched)

    best = ranking.strongest_contrasts(tests).drop(columns=["shift", "up", "down"])
    communities = ranking.rank_communities(found, molecules).join(best)
    scores, labels = molecules["score"].to_numpy(), labels_of(molecules).str.replace(";", ",").to_numpy()
    members = [found[each][np.argsort(-scores[found[each]], kind="stable")] for each in communities.index]
    is_flux = (molecules["predicted"] & molecules["importance"].notna()).to_numpy()
    predicted = np.array([is_flux[rows].sum() for rows in members], int)
    communities = communities.assign(
        community=communities["rank"],
        disease_related=communities["q_value"] <= settings.alpha,
        predicted=predicted,
        measured=communities["measured"] - predicted,
        members=pd.Series([list(ids[rows]) for rows in members], communities.index, object),
        labels=pd.Series([list(labels[rows]) for rows in members], communities.index, object),
    )
    tests = tests.assign(community=tests["position"].map(communities["rank"])).drop(columns=["position", "shift"])
    return communities, tests.sort_values("community", kind="stable")
