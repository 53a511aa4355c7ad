"""A methods paragraph, from what a run recorded of itself."""

from collections.abc import Iterable

from moda_graph.results.record import ATLAS, BORROWED, AssociationDesign
from moda_graph.views import caveats, predictions, wording
from moda_graph.views.phrases import counted, listed
from moda_graph.views.references import reference
from moda_graph.views.study_methods import of_mapping, of_study
from moda_graph.workspace.run_files import RunFiles
from moda_loaders.knowledge.registry import SOURCES
from moda_models.hidden.folds import LEAST_FOR_NETWORK
from moda_models.sets.grades import CHANGED
from moda_models.sets.verdicts import CAUSES_SHARE
from moda_models.skill.states import UNTESTABLE

_CAUSES = {"factor": "transcription factors", "mirna": "miRNAs", "enzyme": "enzymes or transporters"}
_FEW_SAMPLES = 24  # more leave over six degrees of freedom, even in pairs and with several covariates
_LAYERS = {"attention": "GATv2 attention", "gcn": "graph convolution", "sage": "GraphSAGE"}
_WEIGHTS = {
    "overlap": "the Jaccard index of their ends' neighbours",
    "embedding": "the similarity of their ends' learned embeddings",
    "product": "the product of neighbour overlap and the similarity of learned embeddings",
}


class Methods:
    """The `paragraph`, and its `references` in the order of their numbers.

    `beside_caveats`, it does not repeat what those say of metabolites that were not measured.
    """

    def __init__(self, run: RunFiles, *, beside_caveats: bool = False) -> None:
        self._record, self._settings = run.record, run.record.settings
        self._run = run
        self.references: list[str] = []
        if caveats.is_of_first_method(run.record):
            analysis = [self._network, self._model, self._first_communities]
        else:
            analysis = [
                self._communities,
                self._tests,
                self._processes,
                self._causes,
                self._covariation,
                self._network,
                self._model,
                self._hubs,
            ]
        parts = (self._graph, self._importance, *analysis, self._enrichment, self._follow_ups)
        sentences = [sentence for part in parts for sentence in part()]
        self.paragraph = " ".join(sentences if beside_caveats else [*sentences, *caveats.of_metabolites(run)])

    def __str__(self) -> str:
        return "\n".join([self.paragraph, "", *(f"{n}. {each}" for n, each in enumerate(self.references, 1)), ""])

    def _cite(self, *keys: str) -> str:
        """Numbers go by publication and not by key, since two sources may share one."""
        cited = [reference(key) for key in keys]
        self.references = list(dict.fromkeys([*self.references, *cited]))
        return f"[{', '.join(str(self.references.index(each) + 1) for each in cited)}]"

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
            f"The knowledge graph (fingerprint {record.graph_fingerprint[:12]}) was built from {listed(sources)}"
            + ("; where no version is given, the files stated none." if unknown else ".")
        )
        if changed := [name for name, each in record.stages.items() if each.random_seed != record.random_seed]:
            seeds = (f"{record.stages[name].random_seed} for the {name} stage" for name in changed)
            yield f"The random seed was {listed(seeds)}."

    def _importance(self) -> Iterable[str]:
        yield from of_mapping(self._run.optional_table("mapping"), self._cite)
        yield from of_study(self._record, self._cite)

    def _network(self) -> Iterable[str]:
        record, settings, network = self._record, self._settings.network, self._record.network
        origin = "top differential molecules"
        if "seeds" in record.mapping:
            origin = "given molecules"
        elif self._run.has_table("processes"):
            origin = "leaders of communities and most important molecules"
        molecules = self._run.optional_table("network").query("hop == 1")
        beyond = ", beyond the first step," if (molecules["graph_degree"] > settings.max_degree).any() else ""
        steps = "steps" if settings.hops > 1 else "step"
        yield (
            f"The disease network held the molecules within {settings.hops} {steps} of {record.seeds} {origin} "
            f"(seeds), without currency metabolites or{beyond} molecules of degree above {settings.max_degree}, and "
            f"with at most {settings.targets_per_mirna} targets of a seed miRNA: {network.molecules:,} molecules, "
            f"{network.measured:,} of them measured, and {network.edges:,} edges."
        )

    def _model(self) -> Iterable[str]:
        record = self._record
        if record.lists:
            yield "Molecules that were not listed were ranked by a random walk, and no change was predicted for them."
            return
        if not record.training.epochs:
            yield "Too few molecules were measured to train a model, so the others were ranked by a random walk."
            return
        yield from self._regressions() if record.regressions else self._first_model()
        checks = [
            f"{each.model:.2f} for {each.subject} (95% interval {each.low:.2f} to {each.high:.2f}, n = "
            f"{each.molecules:,}; random walk {each.random_walk:.2f})"
            for each in predictions.verdicts(record)
            if each.state != UNTESTABLE
        ]
        if checks:
            yield f"On held-out measured molecules, the Spearman correlation with {self._target} was {listed(checks)}."
        else:
            yield "These predictions could not be tested on held-out molecules."

    @property
    def _is_signed(self) -> bool:
        return any(each.unit for each in self._record.regressions)

    @property
    def _target(self) -> str:
        return "the signed t statistic" if self._is_signed else "importance"

    def _regressions(self) -> Iterable[str]:
        record, bases = self._record, {each.basis for each in self._record.regressions}
        yield (
            f"For unmeasured (hidden) molecules, {self._target} was predicted"
            f"{' in each contrast' if self._is_signed else ''} by ridge regression of the measured molecules' on their "
            "links, sets, chromosome positions and names in the graph."
        )
        if ATLAS in bases:
            yield (
                "For the molecules in the graph's atlas of other samples, a second regression also used their "
                "principal axes, levels and nearest neighbours there."
            )
        if record.atlas:
            yield f"The atlas consisted of {listed(self._atlas_tables())}."
        if record.atlas_left_out:
            yield f"The atlas was used without {listed(record.atlas_left_out)}, which held the study's own samples."
        if BORROWED in bases:
            runs = listed(f"'{each.run}'" for each in record.borrowed)
            yield f"For the molecules measured in {runs}, a further regression also used their values there."
        yield (
            f"Where at least {LEAST_FOR_NETWORK:,} genes, metabolites or miRNAs were measured, {self._networks()} "
            "weighted the parts of each prediction and estimated its error, and a fifth of the measured molecules was "
            "held out; otherwise the regression stood alone, and was cross-validated in five folds."
        )
        if self._is_signed:
            yield (
                f"The 90% intervals of predicted changes were conformal {self._cite('conformal')}, from the errors on "
                "held-out molecules."
            )
        yield "Kinds of molecule with too few measurements to test this were only ranked by a random walk."

    def _atlas_tables(self) -> Iterable[str]:
        for key in dict.fromkeys(self._record.atlas.values()):
            names = [name.removeprefix(f"{key}/") for name, source in self._record.atlas.items() if source == key]
            if key in SOURCES:
                citation = f" {self._cite(key)}" if SOURCES[key].citation else ""
                yield f"{SOURCES[key].title}{citation} ({', '.join(names)})"
            else:
                yield from (f"the table '{name}'" for name in names)

    def _first_model(self) -> Iterable[str]:
        """That of release 0.3.0."""
        runs = [f"'{each.run}'" for each in self._record.borrowed]
        borrowed = f", and their values in {listed(runs)}" if runs and self._record.holdout.borrowing else ""
        yield (
            "The importance of unmeasured (hidden) molecules was predicted by ridge regression on their neighbours, "
            f"pathways, chromosome positions and names{borrowed}, refined by {self._networks()}."
        )

    def _networks(self) -> str:
        settings = self._settings.model
        return (
            f"{settings.ensemble} two-layer {_LAYERS[settings.architecture]} "
            f"{'networks' if settings.ensemble > 1 else 'network'} {self._cite(settings.architecture, 'pyg')} (at most "
            f"{settings.epochs} epochs, learning rate {settings.learning_rate:g})"
        )

    def _communities(self) -> Iterable[str]:
        settings = self._settings.communities
        percolation = f"clique percolation {self._cite('percolation')} (k = {settings.clique_size})"
        if settings.weights != "overlap":
            yield (
                f"Overlapping communities of at most {settings.max_size} members were found in the disease network "
                f"(below) by {percolation}, with edges weighted by {_WEIGHTS[settings.weights]}. Since the values "
                f"had a part in choosing them, the choice was repeated on {settings.reselections} shuffles of the "
                "values, the q-values were corrected for it, and no community was graded on the first test alone."
            )
            return
        yield (
            "Each molecule was linked to the eight of its kind that were most like it, by the rarity-weighted overlap "
            "of their neighbours and pathways and, for metabolites, of their enzymes, classes and the words of their "
            f"names. Overlapping communities of at most {settings.max_size} measured members were found by "
            f"{percolation} at sixty thresholds of that likeness, without regard to the measured values."
        )
        if {"metabolite", "flux"} & self._record.mapping.keys() and {"mrna", "protein"} & self._record.mapping.keys():
            yield "Communities of genes were tested again with the metabolites that they act on."

    def _tests(self) -> Iterable[str]:
        record, alpha = self._record, self._settings.communities.alpha
        if has_samples := "differential" in record.results.tests:
            yield (
                "In each contrast, each community was tested for a change, by a t-test of its members' scaled sum "
                f"(the exact limit of a rotation test {self._cite('rotation')}, as in limma's fry), and for standing "
                "out from the other molecules in that direction, by limma's camera test on normal scores "
                f"{self._cite('camera')}."
            )
            if kinds := {each.design for each in record.contrasts if isinstance(each, AssociationDesign)}:
                against = {"trait": "the trait", "survival": "the martingale residuals of survival"}
                yield f"The normal scores of that sum were regressed on {listed(map(against.get, sorted(kinds)))}."
        elif any(each.others for each in record.lists.values()):
            yield (
                "Each community was tested only for holding more of the list than chance would, by the hypergeometric "
                "test for each direction, with its variance raised for an assumed correlation of 0.01."
            )
        else:
            yield (
                "Without samples, each community was tested only for standing out from the other molecules, by "
                f"limma's camera test on normal scores {self._cite('camera')}, with an assumed correlation of 0.01."
            )
        level = f"a level of {alpha:g} equally"
        if record.causes_tested:
            level = f"{1 - CAUSES_SHARE:.0%} of {level}; the upstream causes (below) had the rest"
        yield (
            f"False discovery rates {self._cite('fdr')} were controlled over all contrasts within each family of "
            f"communities (of genes, metabolites, miRNAs, or mixed), and the families shared {level}. "
            "A community passed neither test unless two of its members had moved in its direction."
        )
        if any(each.patients <= _FEW_SAMPLES for each in record.contrasts):
            yield (
                "In a contrast with at most six residual degrees of freedom, the first test was instead corrected "
                f"family-wise, by {self._settings.communities.permutations:,} rotations of the samples "
                f"{self._cite('langsrud')}."
            )
        findings = record.results.disease_related
        counts = f"Of {record.communities_tested:,} communities tested, and without near repeats, {findings:,}"
        changed = record.results.changed + record.communities_unlisted
        yield (
            f"{counts} passed both tests (findings) and {changed:,} only the first (changed)."
            if has_samples
            else f"{counts} passed (findings)."
        )
        yield "A community was named after the known term that matched it best, or else after its members."

    def _processes(self) -> Iterable[str]:
        if len(processes := self._run.optional_table("processes")):
            yield (
                f"Known sets of molecules (processes, from {listed(sorted(processes['source'].dropna().unique()))}) "
                "were graded in the same way, and those that nearly repeated a better one were folded into it. Counted "
                f"once per contrast, the outcome was {wording.processes_in_numbers(processes)}."
            )

    def _causes(self) -> Iterable[str]:
        if (table := self._run.optional_table("upstream")).empty:
            return
        roles = [name for role, name in _CAUSES.items() if (table["role"] == role).any()]
        yield (
            f"Upstream causes ({listed(roles)}) were ranked by how far their targets in the graph had moved as they "
            "would move them, leaving out the cause's own measurement. Their signed targets were tested as the "
            "communities were. Counted once per contrast, the outcome was "
            f"{wording.processes_in_numbers(table)}."
        )

    def _covariation(self) -> Iterable[str]:
        if len(pairs := self._run.optional_table("covariation")):
            yield (
                f"Within communities, {len(pairs):,} pairs of a gene and a metabolite were tested for a rank "
                "correlation in the patients who had both omics, without group means and covariates, against "
                f"{self._run.record.settings.communities.permutations:,} permutations of the patients."
            )

    def _hubs(self) -> Iterable[str]:
        settings, results = self._settings.communities, self._record.results
        if settings.weights == "overlap" and not self._record.lists:
            yield "Hidden molecules of that network joined the communities to which they were closely linked."
        way = " and a probability of at least 0.9 of going its way" if self._is_signed else ""
        yield (
            f"At most {settings.max_hubs} hubs were taken from the findings: per community, up to five measured "
            "members that changed strongly in its direction and were central, and up to three hidden ones with a "
            f"percentile score of at least {settings.hub_score:g}{way}, if predictions for their kind had beaten "
            f"chance ({counted(results.hubs, 'hub')}, {results.hidden_hubs} of them hidden)."
        )
        if results.upstream_hubs:
            yield (
                f"The best causes that were findings took {results.upstream_hubs} of those places, as upstream hubs, "
                "measured or not, unless their own amount had clearly changed the other way."
            )
        if standing_in := (self._run.optional_table("hubs")["grade"] == CHANGED).sum():
            yield (
                "For a kind of molecule that led no finding, the five best communities that had only changed gave "
                f"hubs instead ({standing_in} of those hubs)."
            )

    def _first_communities(self) -> Iterable[str]:
        """The method of release 0.3.0, whose runs keep their results."""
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

    def _enrichment(self) -> Iterable[str]:
        if {"kegg", "reactome"} & self._record.source_versions.keys():
            is_first = caveats.is_of_first_method(self._record)
            background = "members of all communities" if is_first else "molecules that were measured or in the network"
            yield f"Each community's pathways were tested hypergeometrically, against the annotated {background}."

    def _follow_ups(self) -> Iterable[str]:
        if self._run.has_table("stability"):
            yield "The analysis was repeated to find how often each hub recurs."
        if len(cohorts := self._run.optional_table("validation_findings")["cohort"].unique()):
            yield (
                f"In {listed(cohorts)}, the mean z-score of each finding's members was tested against survival by Cox "
                "regression, or against a trait by linear regression, beside 100 random sets of the same size."
            )
        if len(cohorts := self._run.optional_table("validation")["cohort"].unique()):
            yield (
                f"Panels of molecules were validated as classifiers ({listed(cohorts)}), and their AUCs compared by "
                f"DeLong's test {self._cite('delong')}."
            )
        if screens := self._record.knockouts:
            models = sorted({each["inputs"]["model"]["name"] for each in screens.values()})
            yield f"Single-gene knockouts were simulated in {listed(models)}."
