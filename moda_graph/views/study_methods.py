"""The methods' sentences on a study's own data: how it was prepared, and how each feature was tested."""

from collections.abc import Callable, Iterable

import pandas as pd

from moda_graph.results.record import AssociationDesign, OmicQuality, QualityControl, RunRecord
from moda_graph.views.contrasts import design_in_words
from moda_graph.views.phrases import in_print, listed, sample_count
from moda_loaders.identifiers.orthologues import BY_ORTHOLOGUE
from moda_loaders.omics.lipid_classes import BY_CLASS

Cite = Callable[[str], str]

_STEPS = {
    "quotient": "the median quotient",
    "median": "the median",
    "total": "the total",
    "standards": "internal standards",
    "half_minimum": "half the minimum",
}


def of_mapping(mapping: pd.DataFrame, cite: Cite) -> Iterable[str]:
    """What was done besides finding each feature's own molecule."""
    how = mapping.reindex(columns=["matched_by"])["matched_by"].dropna().astype(str)
    if how.str.endswith(BY_ORTHOLOGUE).any():
        yield (
            f"Mouse genes were read as their human orthologues in MGI {cite('mgi')}, and results name the human genes. "
            "A gene with several orthologues was left out, as was one that shares its orthologue and not its name."
        )
    if (how == BY_CLASS).any():
        yield (
            f"Lipid names were parsed with Goslin {cite('goslin')}, and each class was given the statistics of its "
            "median species. Classes, chain lengths and saturation were also tested as sets of species."
        )


def of_study(record: RunRecord, cite: Cite) -> Iterable[str]:
    if record.contrasts:
        yield from _preparation(record)
        yield from _tests(record, cite)
        yield (
            "Importance was the mean percentile of the p-value, the size of the change, and the weights in a random "
            f"forest of {record.settings.importance.trees} trees {cite('forest')}, a LASSO {cite('lasso')} and PLS-DA."
        )
        yield from _limits(record, cite)
    elif record.settings.results:
        yield from _results(record)
        yield from _limits(record, cite)
    elif record.lists:
        yield from _lists(record)
    else:
        yield "Precomputed measures of importance were averaged as percentiles within each kind of molecule."


def _preparation(record: RunRecord) -> Iterable[str]:
    yield from _sample_table_decisions(record.quality)
    for name, omic in (record.settings.omics or {}).items():
        if controlled := record.quality.omics.get(name):
            yield quality_control(name, controlled)
            omic = omic | {"normalise": "quotient"} if controlled.levelled else omic
        steps = [
            f"{step} by {_STEPS[omic[key]]}"
            for key, step in (("normalise", "normalised"), ("impute", "imputed"))
            if omic[key] != "none"
        ]
        done = f"were {listed(steps)}" if steps else "were neither normalised further nor imputed"
        yield f"The {in_print(name)} values ({omic['scale'].replace('_', ' ')} scale) {done}."
    if record.flux:
        yield (
            "Each sample's capacity to produce each metabolite was predicted by linear programming in the model "
            f"{record.flux['model'].name}, with reactions capped by mRNA levels."
        )


def _tests(record: RunRecord, cite: Cite) -> Iterable[str]:
    """A sentence for each kind of test and set of covariates."""
    designs: dict[tuple[str, tuple[str, ...]], list[str]] = {}
    for each in record.contrasts:
        subject, sizes = design_in_words(each)
        kind: str = each.design if isinstance(each, AssociationDesign) else "groups"
        designs.setdefault((kind, tuple(each.adjusted_for)), []).append(f"{subject} in {in_print(each.omic)} ({sizes})")
    for (kind, covariates), own in designs.items():
        if kind == "survival":
            test = f"tested by Cox regression {cite('cox')} with Efron's ties {cite('efron')} and Wald's test"
        else:
            test = "compared by " if kind == "groups" else "regressed on a trait, with "
            test += f"a moderated t-test {cite('limma')}" if record.settings.importance.moderated else "a t-test"
        kinds = record.quality.covariates
        if adjusted := [f"{name} (as a {kinds[name]})" if name in kinds else name for name in covariates]:
            test += f" adjusted for {listed(adjusted)}"
        yield f"Features were {test}: {listed(own)}."


def _results(record: RunRecord) -> Iterable[str]:
    yield "Importance was the mean percentile of the p-values and fold changes in the given tables of results."
    for name, count in record.quality.contrasts.items():
        if count > 1:
            yield f"The {in_print(name)} results held {count} contrasts, which were ranked apart."
    if record.filtered:
        yield "The results had been filtered, so no prediction was made a hub."


def _lists(record: RunRecord) -> Iterable[str]:
    for omic, each in record.lists.items():
        kind = f"{'ranked' if each.ranked else 'plain'} list of {each.molecules:,} molecules"
        compared = {
            "itself": "which was taken to hold all that were measured",
            "given": f"which was set against the {each.others:,} others of a given background",
            "assumed": f"which for want of a background was set against {each.others:,} others of the knowledge graph",
        }
        directions = "with" if each.signed else "without"
        yield f"The {in_print(omic)} data were a {kind}, {directions} directions, {compared[each.background]}."


def _limits(record: RunRecord, cite: Cite) -> Iterable[str]:
    settings, omics = record.settings.importance, record.settings.omics or record.settings.results or {}
    rule = f"A feature was differential at a false discovery rate {cite('fdr')} below {settings.fdr:g}"
    lacks_groups = [isinstance(each, AssociationDesign) for each in record.contrasts]
    if lacks_groups and all(lacks_groups):
        yield f"{rule}."
        return
    exceptions = []
    if "metabolite" in omics or record.flux:
        exceptions.append(f"{settings.metabolite_log2_fold_change:g} for metabolites")
    if any(each.get("scale") in ("log_ratio", "standardised") for each in omics.values()):
        exceptions.append(f"{settings.effect_size:g} standard deviations for ratios and standardised values")
    yield (
        f"{rule} and{', between groups,' if any(lacks_groups) else ''} an absolute log2 fold change above "
        f"{settings.log2_fold_change:g}" + (f" ({'; '.join(exceptions)})." if exceptions else ".")
    )


def _sample_table_decisions(quality: QualityControl) -> Iterable[str]:
    if count := quality.excluded:
        yield f"The study left out {sample_count(count)} beforehand."
    if count := quality.without_patient:
        yield f"The patient was unknown for {sample_count(count)}, taken as unpaired."


def quality_control(omic: str, done: OmicQuality) -> str:
    steps = [f"left out {sample_count(count)} with {cause}" for cause, count in done.left_out.items()]
    if done.kept:
        steps.append(f"was overruled for {sample_count(done.kept)} that failed it")
    if done.zeros_as_missing:
        steps.append(f"took zeros as missing ({done.zeros_as_missing:,} in all)")
    if done.levelled:
        steps.append("found that the samples were unequally loaded")
    if count := done.like_other_group:
        steps.append(f"found {sample_count(count)} resembling another group (no label was changed)")
    return f"Quality control of the {in_print(omic)} values {listed(steps) or 'left out no sample'}."
