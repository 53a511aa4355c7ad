"""Importance per feature and per molecule, from samples, tables of results or precomputed measures."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from moda_graph.pipeline.atlas_overlap import left_out_caveat, tables_holding
from moda_graph.pipeline.design import describe_design, name_of_contrast
from moda_graph.pipeline.expression import ABSOLUTE_SCALES, group_means, linear_expression
from moda_graph.pipeline.flux.metabolism import Metabolism
from moda_graph.pipeline.flux.omic import FLUX, flux_omic
from moda_graph.pipeline.mapping import map_mixed, require_mapped
from moda_graph.pipeline.model_inputs import STATISTICS
from moda_graph.pipeline.portraits import Values, values_of
from moda_graph.pipeline.prepare import UNTESTABLE, PreparedOmic, prepare, prepare_omic
from moda_graph.pipeline.quality import all_findings
from moda_graph.pipeline.sets.own_classes import classified, unmapped_features
from moda_graph.pipeline.shared_samples import shared_samples
from moda_graph.pipeline.study import Study
from moda_graph.progress import progress
from moda_graph.results.record import AssociationDesign, ContrastDesign, ListUsed, QualityControl
from moda_graph.workspace.per_sample import pack_samples
from moda_loaders.atlas.table import AtlasTable
from moda_loaders.errors import InputError, some_of
from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.omics.annotations import LABEL, align_features
from moda_loaders.omics.features import identify
from moda_loaders.omics.id_table import with_listed_classes
from moda_loaders.omics.inputs import name_of
from moda_loaders.omics.precomputed import read_features
from moda_loaders.omics.results import ResultTable, read_results
from moda_loaders.omics.study_file import FAMILY_OF_OMIC, Omic, Precomputed, Results, Samples
from moda_loaders.schema import family_of_id
from moda_models.importance.components import principal_components
from moda_models.importance.scoring import score_features
from moda_models.ranks import percentiles

_OWN_COLUMNS = ("omic", "contrast", "feature", "position", "importance", "differential")


@dataclass
class Scored:
    """What a study's data say, before seeds are chosen."""

    mapping: pd.DataFrame
    features: pd.DataFrame  # importance.tsv, and if they were tested here their `position`
    molecules: pd.DataFrame  # per omic and molecule: the STATISTICS, contrasts (differential in), evidence
    designs: list[ContrastDesign | AssociationDesign] = field(default_factory=list)
    per_sample: dict[str, NDArray[Any]] = field(default_factory=dict)  # samples.safetensors
    classes: list[pd.DataFrame] = field(default_factory=list)  # each omic's `classified` features
    caveats: list[str] = field(default_factory=list)
    atlas_left_out: list[str] = field(default_factory=list)
    filtered: bool = False
    lists: dict[str, ListUsed] = field(default_factory=dict)
    background: list[pd.DataFrame] = field(default_factory=list)  # background.tsv
    effects: pd.DataFrame | None = None  # of lists, whose features have no tests to make them from
    shares_patients: bool = False  # whether genes and metabolites do
    expression: pd.DataFrame | None = None  # each group's mean mRNA, for knockouts
    components: list[pd.DataFrame] = field(default_factory=list)  # pca.tsv
    values: dict[tuple[str, str], Values] = field(default_factory=dict)  # by omic and contrast
    quality: QualityControl = field(default_factory=QualityControl)  # what was put right, for run.json


def score_samples(
    study: Study,
    samples: Samples,
    resolver: Resolver,
    without: Collection[str],
    metabolism: Metabolism | None,
    *,
    learners: bool,
    atlas: Sequence[AtlasTable] = (),
) -> Scored:
    """Test every feature of every omic in every contrast."""
    with progress("Reading the study"):
        sheet, prepared = prepare(study, samples, resolver, without)
    scored, features, molecules = Scored(pd.DataFrame(), pd.DataFrame(), pd.DataFrame()), [], []
    scored.caveats = [finding.caveat for finding in all_findings(sheet, (omic.quality for omic in prepared.values()))]
    scored.atlas_left_out = tables_holding(prepared, atlas)
    if scored.atlas_left_out:
        scored.caveats.append(left_out_caveat(scored.atlas_left_out))
    scored.quality = QualityControl(
        omics={name: omic.quality.record() for name, omic in prepared.items() if omic.quality},
        covariates=sheet.covariate_kinds,
        excluded=len(sheet.excluded),
        without_patient=len(sheet.without_patient),
    )
    if (mrna := prepared.get("mrna")) and (metabolism or mrna.settings.scale in ABSOLUTE_SCALES):
        expression = linear_expression(mrna.matrix, mrna.settings.scale, mrna.mapping)
        scored.expression = group_means(expression, mrna.matrix)
        if metabolism:
            matrix, mapping, notes = flux_omic(metabolism, expression, prepared)
            scored.caveats += notes
            settings = Omic(file={0: metabolism.path}, scale="linear")
            prepared[FLUX] = prepare_omic(FLUX, settings, matrix, mapping, samples, sheet, without)
        del expression  # as large as the matrix

    with progress("Scoring features", sum(len(omic.designs) for omic in prepared.values())) as advance:
        for name, omic in prepared.items():
            require_mapped(omic.mapping, omic.matrix.origin, "features")
            scale, tables = omic.settings.scale, []
            least = None if scale in ("log_ratio", "standardised") else _least_fold_change(study, name)
            for contrast, design in omic.designs.items():
                table = score_features(
                    design,
                    study.importance,
                    least_fold_change=least,
                    counts=scale == "counts",
                    random_seed=study.random_seed,
                    learners=learners,
                )
                if table.empty:
                    raise InputError(
                        f"{omic.matrix.origin}: no feature can be tested; there are too few samples for the design, "
                        "or no values vary."
                    )
                tables.append(table.assign(contrast=name_of_contrast(contrast)).rename_axis("position").reset_index())
                advance()
            tested = pd.concat(tables)
            mapped = _mark_tested(omic.mapping, tested["position"])
            scored.classes.append(classified(omic.matrix.features, omic.mapping))
            kept = pd.concat([mapped, unmapped_features(scored.classes[-1])])
            for contrast, design in omic.designs.items():
                model = design.model.only(kept["position"].to_numpy())
                scored.per_sample |= pack_samples(len(scored.designs), model, design.outcome.units, kept["id"])
                described = describe_design(design, contrast, sheet)
                recorded = ContrastDesign if design.outcome.has_groups else AssociationDesign
                scored.designs.append(recorded(omic=name, samples_absent=len(omic.matrix.absent), **described))
            if learners and not without:
                scored.components.append(_components(omic).assign(omic=name))
                scored.values |= {(name, name_of_contrast(each)): values_of(own) for each, own in omic.designs.items()}
            features.append(_named(tested, name, omic.matrix.features[LABEL].to_list()))
            molecules.append(_per_molecule(tested, mapped, "t").assign(omic=name))
            if flagged := omic.mapping.loc[omic.mapping["flag"].fillna(UNTESTABLE) != UNTESTABLE, "position"].nunique():
                scored.caveats.append(
                    f"{flagged:,} {name} features are missing mostly in one group, which their tests cannot weigh; "
                    "mapping.tsv flags them."
                )
    if not without and (shared := shared_samples(prepared)):
        scored.per_sample |= shared
        scored.shares_patients = True
    mapping = pd.concat([omic.mapping for omic in prepared.values()])
    return replace(scored, mapping=mapping, features=pd.concat(features), molecules=pd.concat(molecules))


def score_results(study: Study, resolver: Resolver) -> Scored:
    """Importance from another tool's p-values and fold changes, as the mean of their percentiles."""
    mappings, features, molecules, classes, caveats = [], [], [], [], []
    contrasts, filtered = {}, False
    for name, settings in sorted(study.results.items()):
        parts = _read_contrasts(name, settings)
        contrasts[name] = len(parts)
        if split := [contrast for contrast, part in parts.items() if part.contrast]:
            caveats.append(
                f"The {name} results hold several contrasts in one table, which were read apart: {some_of(split, 10)}."
            )
        every, places = align_features([part.features for part in parts.values()])
        origin, tables = ", ".join(dict.fromkeys(part.origin for part in parts.values())), []
        for (contrast, part), place in zip(parts.items(), places, strict=True):
            table = part.statistics.assign(position=place.to_numpy(), contrast=contrast).dropna(
                subset=["log2_fold_change", "p_value"]
            )
            change, evidence = table["log2_fold_change"].to_numpy(), percentiles(-table["p_value"].to_numpy())
            differential = (table["fdr"] < study.importance.fdr) & (np.abs(change) > _least_fold_change(study, name))
            tables.append(
                table.assign(
                    importance=(evidence + percentiles(np.abs(change))) / 2,
                    differential=differential,
                    signed=np.sign(change) * evidence,
                )
            )
            caveats += [f"The {name} table '{contrast}': {note}" for note in part.notes]
            if part.filtered:
                filtered = True
                caveats.append(
                    f"The {name} table '{contrast}' was filtered to significant rows ({part.filtered}). Molecules "
                    "that were measured and did not change look unmeasured, so no hidden hub is named and the tests "
                    "are weak. Give the whole table."
                )
        tested = pd.concat(tables)
        mapping = identify(every, settings, FAMILY_OF_OMIC[name], resolver, origin).assign(omic=name)
        mapped = _mark_tested(mapping, tested["position"])
        require_mapped(mapping, origin, "features")
        mappings.append(mapping)
        classes.append(classified(with_listed_classes(every, settings, origin), mapping))
        features.append(_named(tested.drop(columns="signed"), name, every[LABEL].to_list()))
        molecules.append(_per_molecule(tested, mapped, "signed").assign(omic=name))
    return Scored(
        pd.concat(mappings),
        pd.concat(features),
        pd.concat(molecules),
        classes=classes,
        caveats=caveats,
        filtered=filtered,
        quality=QualityControl(contrasts=contrasts),
    )


def _read_contrasts(omic: str, settings: Results) -> dict[str, ResultTable]:
    """Each contrast is named after its file, and after its part of the file if that holds several."""
    contrasts = {}
    for key, file in settings.file.items():
        name = key if isinstance(key, str) else name_of(file) + (f" ({key + 1})" if key else "")
        for part in read_results(file, omic, settings):
            contrasts[f"{name}: {part.contrast}" if part.contrast else name] = part
    return contrasts


def _components(omic: PreparedOmic) -> pd.DataFrame:
    """The rows are sorted, so that their order names no sample."""
    scores, shares = principal_components(omic.values)
    columns = {"group": omic.matrix.samples["group"].to_numpy(), "pc1": scores[:, 0], "pc2": scores[:, 1]}
    return pd.DataFrame(columns).assign(pc1_share=shares[0], pc2_share=shares[1]).round(4).sort_values([*columns])


def _mark_tested(mapping: pd.DataFrame, tested: pd.Series[int]) -> pd.DataFrame:
    """Add the column `tested` to the mapping, and give the tested rows that have a molecule."""
    mapping["tested"] = mapping["position"].isin(tested)
    return mapping[mapping["tested"]].dropna(subset="id")


def _named(tested: pd.DataFrame, omic: str, labels: list[str]) -> pd.DataFrame:
    named = tested.assign(omic=omic, feature=np.array(labels, object)[tested["position"]])
    return named[["omic", "contrast", "feature", *tested.columns.drop("contrast")]]


def _least_fold_change(study: Study, omic: str) -> float:
    return (
        study.importance.metabolite_log2_fold_change
        if omic in ("metabolite", FLUX)
        else study.importance.log2_fold_change
    )


def _per_molecule(tested: pd.DataFrame, mapped: pd.DataFrame, signed: str) -> pd.DataFrame:
    """Importance is the mean over contrasts. Of the strongest contrast come `direction` (its `signed` column) and
    `change`, both ranked from -1 to 1, and with samples `noise`, the percentile of that change's standard error."""
    tested = tested.reset_index(drop=True).reindex(columns=tested.columns.union(["effect_size", "t", "vip"]))
    tested["change"] = tested["log2_fold_change"].fillna(tested["effect_size"])
    tested["strength"] = tested[signed].abs()
    # Seeds are ranked without the forest and the LASSO, whose favourites change with the random seed.
    steady = tested[["strength", "change", "vip"]].abs()
    tested["evidence"] = steady.groupby(tested["contrast"]).rank(pct=True).mean(axis=1)
    per_feature = tested.groupby("position").agg(
        importance=("importance", "mean"),
        evidence=("evidence", "mean"),
        contrasts=("differential", "sum"),
        row=("strength", "idxmax"),
    )
    strongest = tested.loc[per_feature.pop("row")]
    for name, column in (("direction", strongest[signed].to_numpy()), ("change", strongest["change"].to_numpy())):
        per_feature[name] = np.sign(column) * percentiles(np.abs(column))
    per_feature["noise"] = percentiles((strongest["change"] / strongest["t"]).abs().to_numpy())
    per_feature["importance"] = percentiles(per_feature["importance"].to_numpy())
    # The mean, because the best of a molecule's features would favour molecules that have many.
    rows = mapped.join(per_feature, on="position").reset_index(drop=True)
    if "is_class" in rows:  # one lipid must not make its class a seed
        merits = rows[["evidence", "contrasts"]]
        rows[merits.columns] = merits.mask(
            rows["is_class"].eq(True), merits.groupby(rows["id"]).transform("median"), axis=0
        )
    return rows.groupby("id", as_index=False).agg(
        dict.fromkeys(STATISTICS, "mean") | {"evidence": "max", "contrasts": "max"}
    )


def score_precomputed(precomputed: Precomputed, resolver: Resolver) -> Scored:
    """Combine ready measures as the five of a study with samples are: as percentiles within a kind of molecule."""
    measures = read_features(precomputed.features)
    mapping = map_mixed(resolver, list(measures.index)).assign(omic="precomputed")
    require_mapped(mapping, name_of(precomputed.features), "molecules")
    family = (
        mapping.groupby("position")["id"].first().map(family_of_id, na_action="ignore").fillna("unmapped").to_numpy()
    )

    combined = measures.abs().reset_index(drop=True).groupby(family).rank(pct=True).mean(axis=1)
    importance = (
        combined.groupby(family).transform(lambda each: percentiles(np.asarray(each, float))).rename("importance")
    )
    _mark_tested(mapping, importance.dropna().index.to_series())
    molecules = mapping.join(importance, on="position").groupby("id", as_index=False).agg({"importance": "mean"})
    given = measures.rename(columns=lambda name: f"given_{name}" if name in _OWN_COLUMNS else name)
    features = given.rename_axis("feature").reset_index().assign(importance=importance)
    features.insert(0, "omic", "precomputed")
    return Scored(mapping, features, molecules.reindex(columns=["id", *STATISTICS]).assign(omic="precomputed"))
