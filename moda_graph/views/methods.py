"""A methods paragraph, from what a run recorded of itself."""

from collections.abc import Iterable
from typing import Any

from moda_graph.results.record import OmicQuality, QualityControl
from moda_graph.views import wording
from moda_graph.views.references import reference
from moda_graph.workspace.run_files import RunFiles
from moda_loaders.knowledge.registry import SOURCES
from moda_models.skill.states import UNTESTABLE

_STEPS = {
    "quotient": "the median quotient",
    "median": "the median",
    "total": "the total",
    "standards": "internal standards",
    "half_minimum": "half the minimum",
}
_LAYERS = {"attention": "GATv2 attention", "gcn": "graph convolution", "sage": "GraphSAGE"}
_WEIGHTS = {
    "overlap": "the Jaccard index of their ends' neighbours",
    "embedding": "the similarity of their ends' learned embeddings",
    "product": "the product of neighbour overlap and the similarity of learned embeddings",
}


class Methods:
    """The `paragraph`, and its `references` in the order of their numbers."""

    def __init__(self, run: RunFiles) -> None:
        self._record, self._settings = run.record, run.record.settings
        self._has_stability = run.has_table("stability")
        self._cited: list[str] = []
        parts = (self._graph, self._importance, self._network, self._model, self._communities, self._follow_ups)
        self.paragraph = " ".join(sentence for part in parts for sentence in part())
        self.references = [reference(key) for key in self._cited]

    def __str__(self) -> str:
        return "\n".join([self.paragraph, "", *(f"{n}. {each}" for n, each in enumerate(self.references, 1)), ""])

    def _cite(self, *keys: str) -> str:
        self._cited += [key for key in keys if key not in self._cited]
        return f"[{', '.join(str(self._cited.index(key) + 1) for key in keys)}]"

    def _graph(self) -> Iterable[str]:
        record, sources = self._record, []
        yield (
            f"Data were analysed with moda-graph {record.moda_version} (random seed {record.random_seed}), an "
            f"independent implementation of MODA {self._cite('moda')}."
        )
        for key, version in record.source_versions.items():
            name = SOURCES[key].title if key in SOURCES else f"the table '{key}'"
            if key in SOURCES and SOURCES[key].citation:
                name += f" {self._cite(key)}"
            sources.append(name if version == "not stated" else f"{name} (version {version})")
        unknown = "not stated" in record.source_versions.values()
        yield (
            f"The knowledge graph (fingerprint {record.graph_fingerprint[:12]}) was built from {_listed(sources)}"
            + ("; where no version is given, the files stated none." if unknown else ".")
        )
        if changed := [name for name, each in record.stages.items() if each.random_seed != record.random_seed]:
            seeds = (f"{record.stages[name].random_seed} for the {name} stage" for name in changed)
            yield f"The random seed was {_listed(seeds)}."

    def _importance(self) -> Iterable[str]:
        record, settings = self._record, self._settings.importance
        if not self._settings.results and not record.contrasts:
            yield "Precomputed measures of importance were averaged as percentiles within each kind of molecule."
            return
        quality = record.quality
        yield from _sample_table_decisions(quality)
        for name, omic in (self._settings.omics or {}).items():
            if controlled := quality.omics.get(name):
                yield _quality_control(name, controlled)
                omic = omic | {"normalise": "quotient"} if controlled.levelled else omic
            steps = [
                f"{step} by {_STEPS[omic[key]]}"
                for key, step in (("normalise", "normalised"), ("impute", "imputed"))
                if omic[key] != "none"
            ]
            done = f"were {_listed(steps)}" if steps else "were neither normalised further nor imputed"
            yield f"The {wording.in_print(name)} values ({omic['scale'].replace('_', ' ')} scale) {done}."
        if record.flux:
            yield (
                "Each sample's capacity to produce each metabolite was predicted by linear programming in the model "
                f"{record.flux['model'].name}, with reactions capped by mRNA levels."
            )
        if record.contrasts:
            designs = (
                f"{each.case} against {each.reference} in {wording.in_print(each.omic)} "
                f"({each.cases} and {each.references} patients, {each.design})"
                for each in record.contrasts
            )
            test = f"a moderated t-test {self._cite('limma')}" if settings.moderated else "a t-test"
            kinds = [f"{name} (as a {kind})" for name, kind in quality.covariates.items()]
            adjusted = kinds or record.contrasts[0].adjusted_for
            if adjusted:
                test += f" adjusted for {_listed(adjusted)}"
            yield f"Features were compared by {test}: {_listed(designs)}."
            yield (
                "Importance was the mean percentile of the p-value, the size of the change, and the weights in a "
                f"random forest of {settings.trees} trees {self._cite('forest')}, a LASSO {self._cite('lasso')} "
                "and PLS-DA."
            )
        else:
            yield "Importance was the mean percentile of the p-values and fold changes in the given tables of results."
            for name, count in quality.contrasts.items():
                if count > 1:
                    yield f"The {wording.in_print(name)} results held {count} contrasts, which were ranked apart."
            if record.filtered:
                yield "The results had been filtered, so no prediction was made a hub."
        omics = self._settings.omics or self._settings.results or {}
        is_scaled = any(each.get("scale") in ("log_ratio", "standardised") for each in omics.values())
        exceptions = []
        if "metabolite" in omics or record.flux:
            exceptions.append(f"{settings.metabolite_log2_fold_change:g} for metabolites")
        if is_scaled:
            exceptions.append(f"{settings.effect_size:g} standard deviations for ratios and standardised values")
        yield (
            f"A feature was differential at a false discovery rate {self._cite('fdr')} below {settings.fdr:g} and "
            f"an absolute log2 fold change above {settings.log2_fold_change:g}"
            + (f" ({'; '.join(exceptions)})." if exceptions else ".")
        )

    def _network(self) -> Iterable[str]:
        record, settings, network = self._record, self._settings.network, self._record.network
        origin = "given" if "seeds" in record.mapping else "top differential"
        steps = "steps" if settings.hops > 1 else "step"
        yield (
            f"The disease network held the molecules within {settings.hops} {steps} of "
            f"{record.seeds} {origin} molecules (seeds), without currency metabolites or molecules of degree above "
            f"{settings.max_degree}, and with at most {settings.targets_per_mirna} targets of a seed miRNA: "
            f"{network.molecules:,} molecules, {network.measured:,} of them measured, and "
            f"{network.edges:,} edges."
        )

    def _model(self) -> Iterable[str]:
        record, settings = self._record, self._settings.model
        if not record.training.epochs:
            yield "Too few molecules were measured to train a model, so the others were ranked by a random walk."
            return
        runs = [f"'{each.run}'" for each in record.borrowed]
        borrowed = f", and their values in {_listed(runs)}" if runs and record.holdout.borrowing else ""
        networks = "networks" if settings.ensemble > 1 else "network"
        yield (
            "The importance of unmeasured (hidden) molecules was predicted by ridge regression on their neighbours, "
            f"pathways, chromosome positions and names{borrowed}, "
            f"refined by {settings.ensemble} two-layer {_LAYERS[settings.architecture]} "
            f"{networks} {self._cite(settings.architecture, 'pyg')} (at most "
            f"{settings.epochs} epochs, learning rate {settings.learning_rate:g})."
        )
        checks = [
            f"{each.model:.2f} for the kind {each.kind}{' with borrowed values' if each.borrowed else ''} (95% "
            f"interval {each.low:.2f} to {each.high:.2f}, n = {each.molecules:,}; random walk "
            f"{each.random_walk:.2f})"
            for each in wording.verdicts(record)
            if each.state != UNTESTABLE
        ]
        if checks:
            yield f"On held-out measured molecules, the Spearman correlation with importance was {_listed(checks)}."
        else:
            yield "These predictions could not be tested on held-out molecules."

    def _communities(self) -> Iterable[str]:
        settings, results = self._settings.communities, self._record.results
        yield (
            f"Overlapping communities were found by clique percolation {self._cite('percolation')} (k = "
            f"{settings.clique_size}), splitting those of more than {settings.max_size} members, with edges "
            f"weighted by {_WEIGHTS[settings.weights]}."
        )
        second = (
            f", and were differential against {settings.permutations:,} permutations of the sample labels, "
            f"family-wise {self._cite('westfall')}"
            if "differential" in results.tests
            else "; without samples, no permutation of labels was possible"
        )
        yield (
            f"A community was disease-related if, at q ≤ {settings.alpha:g} in any contrast, its measured members "
            f"stood out from molecules of like kind and degree{second}."
        )
        yield (
            f"Of {results.communities:,} communities, {results.disease_related} met this. Hubs were their "
            f"members with a percentile score of at least {settings.hub_score:g}, hidden ones only if predictions "
            f"for their kind had shown skill ({results.hubs} hubs, {results.hidden_hubs} of them hidden)."
        )
        if {"kegg", "reactome"} & self._record.source_versions.keys():
            yield "Pathways were tested hypergeometrically, against the annotated members of all communities."

    def _follow_ups(self) -> Iterable[str]:
        if self._has_stability:
            yield "The analysis was repeated to find how often each hub recurs."
        if cohorts := self._record.validations:
            yield (
                f"Panels of molecules were validated as classifiers ({_listed(cohorts)}), and their AUCs compared by "
                f"DeLong's test {self._cite('delong')}."
            )
        if screens := self._record.knockouts:
            models = sorted({each["inputs"]["model"]["name"] for each in screens.values()})
            yield f"Single-gene knockouts were simulated in {_listed(models)}."


def _sample_table_decisions(quality: QualityControl) -> Iterable[str]:
    if count := quality.excluded:
        yield f"The study left out {sample_count(count)} beforehand."
    if count := quality.without_patient:
        yield f"The patient was unknown for {sample_count(count)}, taken as unpaired."


def _quality_control(omic: str, done: OmicQuality) -> str:
    steps = [f"left out {sample_count(count)} with {cause}" for cause, count in done.left_out.items()]
    if done.kept:
        steps.append(f"was overruled for {sample_count(done.kept)} that failed it")
    if done.zeros_as_missing:
        steps.append(f"took zeros as missing ({done.zeros_as_missing:,} in all)")
    if done.levelled:
        steps.append("found that the samples were unequally loaded")
    if count := done.like_other_group:
        steps.append(f"found {sample_count(count)} resembling another group (no label was changed)")
    return f"Quality control of the {wording.in_print(omic)} values {_listed(steps) or 'left out no sample'}."


def sample_count(count: int) -> str:
    return "1 sample" if count == 1 else f"{count} samples"


def _listed(items: Iterable[Any]) -> str:
    names = list(map(str, items))
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
