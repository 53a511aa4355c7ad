"""Importance per feature and per molecule, from samples or from precomputed measures."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from moda_graph.pipeline.design import design_contrast
from moda_graph.pipeline.mapping import map_features, require_mapped
from moda_graph.pipeline.study import Study
from moda_graph.progress import progress
from moda_loaders.errors import InputError
from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.omics.matrix import read_matrix
from moda_loaders.omics.precomputed import read_features
from moda_loaders.omics.samples import read_samples
from moda_loaders.omics.sources import describe
from moda_loaders.omics.study_file import FAMILY_OF_OMIC, Precomputed, Samples
from moda_models.importance.comparison import LEAST_PER_GROUP
from moda_models.importance.scaling import to_log_scale
from moda_models.ranks import percentiles

UNTESTABLE = "constant, or too few values"


@dataclass
class Scored:
    """What a study's data say, before seeds are chosen."""

    mapping: pd.DataFrame
    features: pd.DataFrame  # importance.tsv
    molecules: pd.DataFrame  # per omic and molecule: importance, direction, contrasts (differential in), forest
    designs: list[dict[str, Any]] = field(default_factory=list)
    per_sample: dict[str, NDArray[Any]] = field(default_factory=dict)  # by "POSITION IN DESIGNS.part"


def score_samples(study: Study, samples: Samples, resolver: Resolver) -> Scored:
    """Test every feature of every omic in every contrast."""
    sheet = read_samples(samples)
    matrices = {name: read_matrix(name, study.omics[name], sheet) for name in sorted(study.omics)}
    patients = pd.Index(sorted(set(sheet.samples["patient"])))

    # scikit-learn is slow to import, so bad input is reported first.
    from moda_models.importance.scoring import score_features

    mappings, features, molecules = [], [], []
    designs: list[dict[str, Any]] = []
    per_sample: dict[str, NDArray[Any]] = {}
    with progress("Scoring features", len(matrices) * len(sheet.contrasts)) as advance:
        for name, matrix in matrices.items():
            scale = study.omics[name].scale
            values = to_log_scale(matrix.values, scale)
            mapping = map_features(resolver, matrix.features, FAMILY_OF_OMIC[name])
            require_mapped(mapping, matrix.origin, "features")
            tables, compared = [], []
            for contrast in sheet.contrasts:
                design = design_contrast(values, matrix.samples, contrast, patients)
                sizes = len(design.comparison.case), len(design.comparison.reference)
                if min(sizes) < LEAST_PER_GROUP:
                    raise InputError(
                        f"{matrix.origin}: '{contrast[0]}' against '{contrast[1]}' has {sizes[0]} and {sizes[1]} "
                        f"patients, and a test needs {LEAST_PER_GROUP} of each; check the sample names, or remove "
                        "the contrast."
                    )
                table = score_features(
                    design.comparison,
                    study.importance,
                    least_fold_change=_least_fold_change(study, name),
                    random_seed=study.random_seed,
                )
                if table.empty:
                    raise InputError(f"{matrix.origin}: every feature is {UNTESTABLE}; check the file and its scale.")
                tables.append(table.assign(contrast=" vs ".join(contrast)).rename_axis("position").reset_index())
                compared.append(design)
                advance()
            tested = pd.concat(tables)
            untested = mapping["id"].notna() & ~mapping["position"].isin(tested["position"])
            mapping.loc[untested, ["id", "reason"]] = [None, UNTESTABLE]
            mapping = mapping.drop_duplicates()
            mapped = mapping.dropna(subset="id")
            for design in compared:
                columns = mapped["position"].to_numpy()
                parts = {
                    "case": design.comparison.case[:, columns],
                    "reference": design.comparison.reference[:, columns],
                }
                per_sample |= {f"{len(designs)}.{key}": part.astype(np.float32) for key, part in parts.items()}
                per_sample[f"{len(designs)}.units"] = design.units
                designs.append({"omic": name, **design.description, "samples_absent": matrix.samples_absent})
            mappings.append(mapping.assign(omic=name))
            named = tested.assign(omic=name, feature=np.array(matrix.features, object)[tested["position"]])
            features.append(named[["omic", "contrast", "feature", *tested.columns.drop(["position", "contrast"])]])
            molecules.append(_per_molecule(tested, mapped).assign(omic=name))
    return Scored(pd.concat(mappings), pd.concat(features), pd.concat(molecules), designs, per_sample)


def _least_fold_change(study: Study, omic: str) -> float | None:
    if study.omics[omic].scale in ("log_ratio", "standardised"):
        return None
    return study.importance.metabolite_log2_fold_change if omic == "metabolite" else study.importance.log2_fold_change


def _per_molecule(tested: pd.DataFrame, mapped: pd.DataFrame) -> pd.DataFrame:
    """Importance is the mean over contrasts, and direction the t of the strongest, ranked from -1 to 1."""
    tested = tested.reset_index(drop=True)
    tested["forest"] = tested.groupby("contrast")["forest"].rank(pct=True, method="min")
    tested["strength"] = tested["t"].abs()
    per_feature = tested.groupby("position").agg(
        importance=("importance", "mean"),
        forest=("forest", "mean"),
        contrasts=("differential", "sum"),
        row=("strength", "idxmax"),
    )
    t = tested["t"].to_numpy()[per_feature.pop("row")]
    per_feature["direction"] = np.sign(t) * percentiles(np.abs(t))
    per_feature["importance"] = percentiles(per_feature["importance"].to_numpy())
    # The mean, because the best of a molecule's features would favour molecules that have many.
    per_molecule = mapped.join(per_feature, on="position").groupby("id", as_index=False)
    return per_molecule.agg({"importance": "mean", "direction": "mean", "forest": "max", "contrasts": "max"})


def score_precomputed(precomputed: Precomputed, resolver: Resolver) -> Scored:
    """Combine ready measures as the five of a study with samples are: as percentiles within a kind of molecule."""
    measures = read_features(precomputed.features)
    mapping = map_features(resolver, list(measures.index), None).assign(omic="precomputed")
    require_mapped(mapping, describe(precomputed.features)["name"], "molecules")
    prefix = mapping.groupby("position")["id"].first().str.partition(":")[0].fillna("unmapped")
    family = prefix.where(prefix.isin(["hgnc", "mirbase", "ec", "unmapped"]), "metabolite").to_numpy()

    combined = measures.abs().reset_index(drop=True).groupby(family).rank(pct=True).mean(axis=1)
    importance = (
        combined.groupby(family).transform(lambda each: percentiles(np.asarray(each, float))).rename("importance")
    )
    empty = mapping["id"].notna() & mapping["position"].map(importance).isna()
    mapping.loc[empty, ["id", "reason"]] = [None, UNTESTABLE]
    molecules = mapping.join(importance, on="position").groupby("id", as_index=False).agg({"importance": "mean"})
    given = measures.rename(columns=lambda name: f"given_{name}" if name in ("omic", "feature", "importance") else name)
    features = given.rename_axis("feature").reset_index().assign(importance=importance)
    features.insert(0, "omic", "precomputed")
    return Scored(mapping, features, molecules.assign(omic="precomputed", direction=np.nan))
