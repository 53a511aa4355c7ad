"""The score stage: importance for every measured molecule, and the seeds."""

import pandas as pd
import polars as pl

from moda_graph.pipeline.importance import Scored, score_precomputed, score_samples
from moda_graph.pipeline.mapping import map_features, require_mapped, resolver_for
from moda_graph.pipeline.study import Study
from moda_graph.stores.store import Store
from moda_graph.workspace.run_files import RunFiles
from moda_loaders.errors import InputError
from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.omics.precomputed import read_seeds
from moda_loaders.omics.sources import describe
from moda_loaders.omics.study_file import FAMILY_OF_OMIC
from moda_models.errors import AnalysisError
from moda_models.importance.seeds import choose_seeds


def score(run: RunFiles, study: Study, store: Store) -> None:
    """Add mapping.tsv, importance.tsv, measured.tsv and, for a study with samples, their values."""
    resolver = resolver_for(store)
    if study.samples:
        scored = score_samples(study, study.samples, resolver)
        run.put_arrays("samples", scored.per_sample)
    else:
        assert study.precomputed
        scored = score_precomputed(study.precomputed, resolver)

    mapping = scored.mapping
    if (given := _given_seeds(study, resolver)) is None:
        seeds = _chosen_seeds(study, scored, resolver)
    else:
        seeds = list(given["id"].dropna().unique())
        mapping = pd.concat([mapping, given.assign(omic="seeds")])

    measured = scored.molecules.groupby("id")[["importance", "direction"]].mean()
    measured = measured.reindex(measured.index.union(seeds)).rename_axis("id").reset_index()
    run.put_table("mapping", mapping[["omic", "feature", "id", "reason", "candidates"]])
    run.put_table("importance", scored.features)
    run.put_table("measured", measured.assign(seed=measured["id"].isin(seeds)))
    reached = mapping.groupby(["omic", "position"])["id"].count().gt(0).groupby("omic")
    run.record["mapping"] = {omic: {"features": len(each), "mapped": int(each.sum())} for omic, each in reached}
    run.record["contrasts"] = scored.designs
    run.record["seeds"] = len(seeds)


def _given_seeds(study: Study, resolver: Resolver) -> pd.DataFrame | None:
    if study.seeds.molecules:
        mapping = map_features(resolver, study.seeds.molecules, None)
        if len(lost := mapping[mapping["id"].isna()]):
            feature, reason = lost.iloc[0][["feature", "reason"]]
            raise InputError(
                f"seeds.molecules: '{feature}' names no one molecule ({reason}); give its id, or remove it."
            )
        return mapping
    if study.precomputed is None:
        return None
    if study.precomputed.seeds is None:
        raise InputError("Precomputed features need seeds; set precomputed.seeds to a file, or list seeds.molecules.")
    mapping = map_features(resolver, read_seeds(study.precomputed.seeds), None)
    require_mapped(mapping, describe(study.precomputed.seeds)["name"], "seeds")
    return mapping


def _chosen_seeds(study: Study, scored: Scored, resolver: Resolver) -> list[str]:
    if not scored.features["differential"].any():
        raise AnalysisError(
            f"No feature of '{study.name}' is differential (FDR below {study.importance.fdr:g} with a large enough "
            "change), so there are no seeds and no result. Check the groups, or name seeds.molecules yourself."
        )
    # Degree leaves miRNA targeting out, so it says nothing of a miRNA.
    can_grow = ((pl.col("degree") > 0) | (pl.col("kind") == "mirna")) & ~pl.col("currency")
    usable = {each for omic in study.omics for each in resolver.molecules(FAMILY_OF_OMIC[omic]).filter(can_grow)["id"]}
    if seeds := choose_seeds(scored.molecules[scored.molecules["id"].isin(usable)], study.seeds.limit):
        return seeds
    raise AnalysisError(
        f"No differential feature of '{study.name}' is both connected in the graph and ranked high by the random "
        "forest, so there are no seeds. Build a fuller graph, or name seeds.molecules yourself."
    )
