"""What a run of a study would use, found without testing any feature."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from moda_graph.pipeline.design import describe_design
from moda_graph.pipeline.expression import linear_expression
from moda_graph.pipeline.mapping import connected_ids, given_seeds
from moda_graph.pipeline.prepare import PreparedOmic, prepare
from moda_graph.pipeline.quality import all_findings
from moda_graph.pipeline.snapshot import snapshot_of
from moda_graph.pipeline.study import Study
from moda_graph.stores.store import Store
from moda_loaders.errors import some_of
from moda_loaders.identifiers.resolver import AMBIGUOUS, Resolver
from moda_loaders.omics.features import REMEDIES


@dataclass
class Check:
    """What a run of a study would use, as `Project.check` finds it. Print it for an overview.

    Attributes:
        omics: A row per `omic`. Its `features` are counted as `mapped` to a molecule, `ambiguous` or `lost`, and
            `connected` counts the mapped ones that have links in the graph. A study with samples also has `samples`,
            `groups` (their sizes), `scale`, `normalise`, `missing` (the share of missing values) and `left_out` (the
            samples that quality control removed).
        contrasts: A row per `omic` and contrast, with its `design`, whether it is `paired`, and what it is
            `adjusted_for`. Groups have `case` and `reference`, and the numbers of `cases`, `references` and `pairs`. A
            trait or survival has `contrast`, `column` and `patients`.
        mapping: A row per feature and molecule, with the columns `omic`, `feature`, `id`, `name`, `matched_by`,
            `connected`, `reason` (why it has no molecule), `candidates` and `flag`.
        notes: Sentences on whatever deserves a look.

    Examples:
        >>> check = project.check("study.toml")
        >>> check.mapping.dropna(subset="reason")  # the features that would be lost
    """

    omics: pd.DataFrame
    contrasts: pd.DataFrame
    mapping: pd.DataFrame
    notes: list[str] = field(default_factory=list)

    def __repr__(self) -> str:
        tables = (table.to_string(index=False) for table in (self.omics, self.contrasts) if len(table))
        return "\n\n".join([*tables, "\n".join(self.notes)])


def check_study(study: Study, resolver: Resolver | None, store: Store) -> Check:
    """Read and map the study as a run would. Without a resolver, only its samples are checked."""
    facts: dict[str, dict[str, Any]] = {}
    contrasts, notes = [], []
    if study.samples:
        sheet, prepared = prepare(study, study.samples, resolver, quietly=True)
        notes += [finding.note for finding in all_findings(sheet, (omic.quality for omic in prepared.values()))]
        notes += [f"The covariate '{name}' is a {kind}." for name, kind in sheet.covariate_kinds.items()]
        if sheet.other_groups:
            notes.append(
                "In no contrast: "
                + ", ".join(f"{count} '{label}'" for label, count in list(sheet.other_groups.items())[:10])
                + "."
            )
        for name, omic in prepared.items():
            facts[name] = {
                "samples": len(omic.matrix.samples),
                "groups": {
                    str(group): count
                    for group, count in omic.matrix.samples["group"].value_counts().sort_index().items()
                },
                "scale": study.omics[name].scale,
                "normalise": "quotient" if omic.quality and omic.quality.levelled else omic.settings.normalisation,
                "missing": round(omic.missing_share, 4),
                "left_out": len(omic.quality.left_out) if omic.quality else 0,
            }
            contrasts += [
                {"omic": name} | describe_design(design, contrast, sheet) for contrast, design in omic.designs.items()
            ]
            notes += _matrix_notes(name, omic)
        if study.flux:
            from moda_graph.pipeline.flux.metabolism import Metabolism

            mrna = prepared["mrna"]
            expression = linear_expression(mrna.matrix, mrna.settings.scale, mrna.mapping)
            notes.append("flux: " + Metabolism(study.flux, store, resolver).gene_values(expression, "mrna")[1])
        mapping = pd.concat([omic.mapping for omic in prepared.values()])
    else:
        from moda_graph.pipeline.score import score_without_samples  # its statistics are slow to import

        assert resolver
        scored = score_without_samples(study, snapshot_of(store))
        mapping = scored.mapping
        notes += scored.caveats
    if resolver and (seeds := given_seeds(study, resolver)) is not None:
        mapping = pd.concat([mapping, seeds.assign(omic="seeds")])

    connected = connected_ids(resolver, mapping["id"].dropna()) if resolver else set()
    mapping = mapping.assign(connected=mapping["id"].isin(connected))
    rows = []
    for omic_name, own in mapping.groupby("omic", sort=False):
        features = own.groupby("position").agg(
            feature=("feature", "first"), reason=("reason", "first"), connected=("connected", "any")
        )
        lost = features.dropna(subset="reason")
        counts = {"features": len(features)}
        if resolver:
            ambiguous = int((lost["reason"] == AMBIGUOUS).sum())
            counts |= {
                "mapped": len(features) - len(lost),
                "connected": int(features["connected"].sum()),
                "ambiguous": ambiguous,
                "lost": len(lost) - ambiguous,
            }
            if not counts["mapped"]:
                notes.append(f"{omic_name}: nothing maps, so a run would stop.")
        if "species" in own and own["species"].notna().any():
            notes.append(f"{omic_name}: these are {own['species'].iloc[0]} features, read as their human orthologues.")
        rows.append({"omic": omic_name} | facts.get(str(omic_name), {}) | counts)
        for reason, each in lost.groupby("reason"):
            remedy = REMEDIES.get(str(reason), "")
            notes.append(f"{omic_name}: {len(each):,} {reason}: {some_of(each['feature'], 5)}.{remedy}")
    if not resolver:
        notes.append("There is no graph yet, so features were not mapped; run `moda build` first.")
    columns = ["omic", "feature", "id", "name", "matched_by", "connected", "reason", "candidates", "flag"]
    return Check(
        pd.DataFrame(rows), pd.DataFrame(contrasts), mapping.reindex(columns=columns).reset_index(drop=True), notes
    )


def _matrix_notes(name: str, omic: PreparedOmic) -> list[str]:
    flagged = omic.mapping.dropna(subset="flag").drop_duplicates("position")
    listed = [
        ("samples are not in the file", omic.matrix.absent),
        ("rows or columns hold text, and are not features", omic.matrix.ignored),
        *((f"features are {flag}", list(each["feature"])) for flag, each in flagged.groupby("flag")),
    ]
    counted = [f"{len(names):,} {what}: {some_of(names, 5)}." for what, names in listed if names]
    return [f"{name}: {note}" for note in (*counted, *omic.matrix.notes)]
