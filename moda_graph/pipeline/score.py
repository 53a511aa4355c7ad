"""The score stage: every measured molecule's effects and importance, what changed together, and the seeds."""

import numpy as np
import pandas as pd

from moda_graph.pipeline.borrow import borrow
from moda_graph.pipeline.flux.metabolism import Metabolism
from moda_graph.pipeline.flux.omic import FLUX
from moda_graph.pipeline.importance import Scored, score_precomputed, score_results, score_samples
from moda_graph.pipeline.lists import score_lists
from moda_graph.pipeline.mapping import connected_ids, given_seeds, resolver_for
from moda_graph.pipeline.model_inputs import STATISTICS
from moda_graph.pipeline.portraits import add_names, add_values
from moda_graph.pipeline.sets.communities import add_communities
from moda_graph.pipeline.sets.covariation import add_enzymes
from moda_graph.pipeline.sets.knowledge import terms_of
from moda_graph.pipeline.sets.leaders import measured_hubs
from moda_graph.pipeline.sets.measurements import Measurements, measurements_of
from moda_graph.pipeline.sets.own_classes import unmapped_effects, with_own_classes
from moda_graph.pipeline.sets.processes import add_processes
from moda_graph.pipeline.snapshot import Snapshot, snapshot_of
from moda_graph.pipeline.stage import Job
from moda_graph.pipeline.study import Study
from moda_graph.pipeline.upstream.causes import add_causes, add_explained
from moda_graph.progress import progress
from moda_graph.results.record import Input, Mapped
from moda_graph.workspace.run_files import RunFiles
from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.schema import family_of_id
from moda_models.errors import AnalysisError
from moda_models.importance.effects import molecule_effects
from moda_models.importance.seeds import choose_seeds


def score(run: RunFiles, job: Job) -> None:
    """Add the mapping, importance, effects, causes, communities and processes, and any samples' values."""
    study, store = job.study, job.store
    assert study and store
    borrow(run, study, store)
    scored, snapshot = _add_effects(run, job, learners=True), snapshot_of(store)
    mapping, given = scored.mapping, given_seeds(study, snapshot.resolver)
    if given is not None:
        mapping = pd.concat([mapping, given.assign(omic="seeds", tested=False)])
    columns = ["omic", "feature", "id", "name", "matched_by", "reason", "candidates", "tested", "flag"]
    species = mapping.reindex(columns=["omic", "species"]).dropna().groupby("omic")["species"].first()
    run.put_table("mapping", mapping.reindex(columns=[*columns, "species"] if len(species) else columns))
    run.put_table("importance", scored.features.drop(columns="position", errors="ignore"))
    with progress("Testing causes, communities and processes"):
        targets = add_causes(run, snapshot, measurements := measurements_of(run, snapshot))
        add_communities(run, snapshot, measurements)
        add_explained(run, measurements, targets)
        _add_processes(run, snapshot, measurements, scored)
    seeds = (
        _chosen_seeds(run, study, scored, snapshot.resolver) if given is None else list(given["id"].dropna().unique())
    )

    # A feature that was measured and could not be tested, such as a silent gene, must not pass for a hidden molecule.
    ids = sorted({*seeds, *scored.mapping["id"].dropna()})
    measured = run.table("measured").set_index("id").reindex(ids).rename_axis("id").reset_index()
    predicted = scored.mapping.loc[scored.mapping["omic"] == FLUX, "id"]
    run.put_table(
        "measured", measured.assign(seed=measured["id"].isin(seeds), predicted=measured["id"].isin(predicted))
    )
    add_names(run, snapshot)
    if scored.values:
        add_values(run, scored.features, scored.values)
    reached = mapping.groupby(["omic", "position"])["id"].count().gt(0).groupby("omic")
    run.record.mapping = {
        str(omic): Mapped(features=len(each), mapped=int(each.sum()), species=species.get(str(omic)))
        for omic, each in reached
    }
    run.record.seeds = len(seeds)


def effects_and_processes(run: RunFiles, job: Job) -> None:
    """The part of the stage that needs no learner, and so gives no importance."""
    assert job.store
    scored, snapshot = _add_effects(run, job, learners=False), snapshot_of(job.store)
    _add_processes(run, snapshot, measurements_of(run, snapshot), scored)


def _add_effects(run: RunFiles, job: Job, *, learners: bool) -> Scored:
    study, store = job.study, job.store
    assert study and store
    resolver = resolver_for(store)
    if study.samples:
        metabolism = Metabolism(study.flux, store, resolver) if study.flux else None
        atlas = snapshot_of(store).atlas if learners else []
        scored = score_samples(study, study.samples, resolver, job.without, metabolism, learners=learners, atlas=atlas)
        if metabolism:
            run.record.flux = {role: Input(**each) for role, each in metabolism.inputs.items()}
        if scored.expression is not None:
            run.put_table("expression", scored.expression.rename_axis("id").reset_index(allow_duplicates=True))
        if scored.components:
            run.put_table("pca", pd.concat(scored.components))
        run.put_arrays("samples", scored.per_sample)
    else:
        scored = score_without_samples(study, snapshot_of(store))
    if scored.background:
        run.put_table("background", pd.concat(scored.background))
    has_directions = not study.precomputed and all(each.signed for each in scored.lists.values())
    run.put_table("effects", _effects(study, scored, resolver) if has_directions else run.optional_table("effects"))
    run.put_table("measured", _over_omics(scored.molecules).reset_index())
    run.record.contrasts = scored.designs
    run.record.lists = scored.lists
    run.record.filtered = scored.filtered
    run.record.quality = scored.quality
    run.record.atlas_left_out = scored.atlas_left_out
    run.record.caveats = scored.caveats
    return scored


def score_without_samples(study: Study, snapshot: Snapshot) -> Scored:
    if study.precomputed:
        return score_precomputed(study.precomputed, snapshot.resolver)
    return score_lists(study, snapshot) if study.lists else score_results(study, snapshot.resolver)


def _add_processes(run: RunFiles, snapshot: Snapshot, measurements: Measurements, scored: Scored) -> None:
    if scored.shares_patients:
        add_enzymes(run, snapshot, measurements)
    terms = terms_of(snapshot)
    if any(map(len, scored.classes)):
        classes = pd.concat(scored.classes)
        unmapped = unmapped_effects(classes, scored.features, run.record.settings.importance.fdr)
        measurements = measurements_of(run, snapshot, unmapped)
        terms = with_own_classes(terms, classes, measurements)
    add_processes(run, terms, measurements)


def _over_omics(molecules: pd.DataFrame) -> pd.DataFrame:
    """Importance is the mean over omics. The rest is the strongest omic's, since opposite changes would cancel."""
    strongest = molecules.sort_values("direction", key=abs, ascending=False, kind="stable").drop_duplicates("id")
    return strongest.set_index("id")[STATISTICS].assign(importance=molecules.groupby("id")["importance"].mean())


def _effects(study: Study, scored: Scored, resolver: Resolver) -> pd.DataFrame:
    if scored.effects is None:
        effects = molecule_effects(scored.features, scored.mapping.dropna(subset="id"), study.importance.fdr)
    else:
        effects = scored.effects.assign(
            **dict.fromkeys(["log2_fold_change", "effect_size", "t", "p_value", "fdr"], np.nan)
        )
    families = sorted({family_of_id(each) for each in effects["id"].unique()})
    names = (resolver.molecules(family).select("id", "symbol", "name", "kind").to_pandas() for family in families)
    return effects.merge(pd.concat(names), how="left")


def _chosen_seeds(run: RunFiles, study: Study, scored: Scored, resolver: Resolver) -> list[str]:
    usable = connected_ids(resolver, scored.molecules["id"])
    if study.flux or "metabolite" in study.omics | study.results | study.lists:
        usable -= set(resolver.molecules("metabolite").filter("currency")["id"])
    leaders = [
        each for each in measured_hubs(run.table("measured_communities"), study.communities)["id"] if each in usable
    ]
    if not (study.lists or scored.features["differential"].any()):
        run.record.caveats.append(
            f"No single molecule is differential (FDR below {study.importance.fdr:g} with a large enough change). The "
            "network was grown from the best of them all the same; only a graded community or process is evidence."
        )
    if seeds := choose_seeds(scored.molecules[scored.molecules["id"].isin(usable)], leaders, study.seeds.limit):
        return seeds
    raise AnalysisError(
        f"No feature of '{study.name}' is connected in the graph, so there are no seeds. Build a fuller graph, or name "
        "seeds.molecules yourself."
    )
