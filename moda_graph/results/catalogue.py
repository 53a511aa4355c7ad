"""Every file that a run may have. The workbook has its sheets in this order."""

from fnmatch import fnmatchcase

from moda_graph.results.causes import graded_part
from moda_graph.results.declaration import File, Relationship, Table, flag, integer, integers, number, text, texts
from moda_graph.results.hidden import leading_part
from moda_models.importance.effects import strongest
from moda_models.sets.grades import GRADED

RECORD = "run.json"
REPORT = "report.html"
PER_SAMPLE = "samples.safetensors"
STUDY_FILE = "study_file.txt"

_ID = {"id": text("The molecule's id in the graph")}
_NAMED = _ID | {"symbol": text("Its symbol"), "name": text("Its full name")}
_MOLECULE = _NAMED | {"kind": text("gene, protein, enzyme, metabolite or mirna")}
_OMIC = {"omic": text("The omic")}
_CONTRAST = {"contrast": text("Case vs reference; or `higher` and a trait, or `shorter survival`")}
_FEATURE = {"feature": text("The row's name in your table")}
_TEST = {
    "log2_fold_change": number(
        "Case over reference, or per standard deviation of a trait; empty for survival, ratios and standardised values"
    ),
    "effect_size": number("The change in standard deviations; for survival, the log hazard ratio per one of those"),
    "t": number("The moderated t statistic; for survival, Wald's z"),
    "p_value": number("Its two-sided p-value"),
    "fdr": number("The false discovery rate, within the omic and contrast"),
}
_COEFFICIENT = {
    "coefficient": number("The slope per unit of a trait, as limma's logFC; or the log hazard ratio per unit, as Cox's")
}
_DIFFERENTIAL = {"differential": flag("Whether it passes the study's limits on FDR and change")}
_STATISTICS = {
    "importance": number("Its importance over all contrasts, as a percentile"),
    "direction": number("The signed percentile of its strongest t, from -1 to 1"),
    "change": number("The signed percentile of that change"),
    "noise": number("The percentile of that change's standard error"),
}
_ROLES = {
    "measured": flag("Whether the study measured it"),
    "predicted": flag("Whether its flux was predicted from mRNA"),
    "seed": flag("Whether the network was grown from it"),
}
_PLACE = {
    "graph_degree": integer("Its neighbours in the whole graph"),
    "hop": integer(
        "Steps from the nearest seed; `hops` + 1 for a cause that lies further; empty outside the disease network"
    ),
    "direction": number("The signed percentile of its strongest effect, from -1 to 1"),
    "degree": integer("Its neighbours in the disease network"),
    "closeness": number("Its closeness centrality there"),
    "betweenness": number("Its betweenness centrality there"),
    "eigenvector": number("Its eigenvector centrality there"),
}
_SCORE = {
    "score": number("A percentile among the molecules of scores.tsv: of its importance, or else of the prediction")
}
_COMMUNITY = {"community": integer("The community's number, which is its rank")}
_RELATED = {"disease_related": flag("Whether its grade is finding")}
_Q_VALUE = {"q_value": number("The larger of its tests' q-values")}
_Q_VALUES = {
    "q_differential": number("The first test: its members changed between the groups"),
    "q_stands_out": number("The second test: they changed more than the other molecules of their omic"),
}
_VERDICT = _CONTRAST | {
    "direction": text("up or down: where its measured members moved on the whole"),
    "grade": text("finding (passes both tests), changed (passes the first), none, or untested"),
}
_FAMILY = {"family": text("What its measured members are: gene, metabolite, mirna, or mixed")}
_STRENGTH = {"score": number("How far it stands out, in standard errors")}
_COMMUNITY_NAME = {"name": text("The known term that matches it best, or else its leading members")}
_BELONGING = {"communities": integers("Those that it is in")}
_HIT_RATE = {"hit_rate": number("How often held-out molecules predicted as high were in the top quarter")}
_LINK = {"source": text("From this molecule"), "target": text("To this one")}
_MEMBERS = {"members": texts("The members' ids"), "labels": texts("Their symbols or names")}
_COMMUNITIES = (
    _COMMUNITY
    | {"rank": integer("Its place by grade, and then by score")}
    | _COMMUNITY_NAME
    | _VERDICT
    | _STRENGTH
    | {"size": integer("Its members"), "measured": integer("Those with measured values")}
    | _Q_VALUE
    | _RELATED
    | _Q_VALUES
    | _FAMILY
    | {"predicted": integer("Members with predicted flux")}
    | _MEMBERS
    | {"leading": texts("The ids of the few that carry it: strongly changed in its direction, and central")}
)
_PROCESS = (
    {"id": text("The set's id"), "name": text("Its name"), "source": text("Its database, or your table's column")}
    | _FAMILY
    | _VERDICT
)
_CAUSE = {"role": text("factor, mirna or enzyme")} | _CONTRAST | {"direction": text("up or down: its activity")}
_COHORT = {"cohort": text("The other study, or nested")}
_PANEL = {"panel": text("The molecules that classify"), "mode": text("frozen, cross-validated or nested")}
_HUB = _NAMED | _SCORE | {"measured": _ROLES["measured"], "grade": text("Its grade as a hub")}

FILES: list[File] = [
    File(RECORD, "score", "Settings, checksums of the inputs, designs, sizes, the self-check and timings", shared=True),
    Table(
        "communities",
        "detect",
        "Every finding and the best other communities, best first, each with its strongest contrast",
        _COMMUNITIES,
        shared=True,
        sheet="Communities",
    ),
    Table(
        "community_tests",
        "score",
        "Those communities in every contrast; each q-value allows for all contrasts",
        _COMMUNITY
        | _COMMUNITY_NAME
        | _VERDICT
        | {"up": integer("Differential members that rose"), "down": integer("Differential members that fell")}
        | _Q_VALUE
        | _Q_VALUES,
        shared=True,
        sheet="Community tests",
    ),
    Table(
        "hubs",
        "detect",
        "The molecules that stand for the best communities, in their order, and then the best upstream causes",
        _MOLECULE
        | {
            "role": text(
                "measured; flux, if that was predicted from mRNA; hidden, without values; or upstream, a cause"
            )
        }
        | _CONTRAST
        | _OMIC
        | {
            "direction": text(
                "up or down in that contrast; for a hidden hub as predicted, and for a cause its activity"
            )
        }
        | {name: _TEST[name] for name in ("log2_fold_change", "fdr")}
        | {
            "community": integer("The community that it stands for; or that a cause explains best, if any"),
            "community_name": text("Its name"),
        }
        | {"grade": text("Its grade: finding, or changed where no finding has a leader of this kind")}
        | _SCORE
        | _ROLES
        | _BELONGING
        | _HIT_RATE
        | {"direction_probability": number("For a hidden hub, how likely its direction is to be right")},
        shared=True,
        sheet="Hubs",
        graph=Relationship(
            "HAS_HUB",
            ["role", "contrast", "direction", "direction_probability", "community", "community_name", "grade"],
        ),
    ),
    Table(
        "drugs",
        "detect",
        "If the graph has drugs: those that act on the hubs and causes, the best leads for the lab first",
        {"drug": text("The drug's name"), "id": text("Its target's id in the graph"), "symbol": text("Its symbol")}
        | {"role": text("The target's role as a cause, or else as a hub")}
        | _CONTRAST
        | {
            "direction": text("up or down: a cause's activity, or a hub's level"),
            "action": text("What the drug does to it, such as inhibitor or agonist; empty if that is not stated"),
            "opposes": flag("Whether that goes against the direction; empty if either is unknown"),
            "evidence": text("mechanism, if the drug is stated to work through it; or affinity, if only measured"),
            "affinity": number("-log10 of the molar concentration: 9 is 1 nM, and 6 is 1 µM"),
            "affinity_type": text("What was measured, such as Ki, Kd or IC50"),
            "part_of": text("The complex or family that this was stated of, if not of the gene alone"),
            "genes": integer("How many genes that has; 1 for the gene alone"),
            "stronger_targets": integer("Other genes for which the drug has a higher affinity"),
            "lead": flag("Whether it is among the few best of its target and of its drug, and worth trying first"),
            "grade": text("That of the cause, or of the hub's community"),
            "drug_id": text("The drug's id in the graph"),
            "sources": texts("The databases that state it"),
            "pubmed": integers("The papers that they cite"),
        },
        shared=True,
        sheet="Drugs",
    ),
    Table(
        "processes",
        "score",
        "Pathways, gene sets and classes per contrast, best first, without those that nearly repeat a better one",
        _PROCESS
        | _Q_VALUE
        | _Q_VALUES
        | _STRENGTH
        | {
            "measured": integer("Its members with values"),
            "leading": texts("Those that changed most in its direction"),
            "similar": texts("The sets that nearly repeat it"),
        },
        shared=True,
        sheet="Processes",
        graph=Relationship(
            "ALTERS",
            ["contrast", "direction", "grade", "family", "q_value", "score", "measured"],
            target="Pathway",
            only=lambda processes: processes[processes["grade"].isin(GRADED)],
        ),
    ),
    Table(
        "process_tests",
        "score",
        "Every one of them that was tested, with its uncorrected p-values",
        _PROCESS
        | {
            "p_differential": number("Whether it changed"),
            "p_stands_out": number("Whether it stands out, in that direction"),
            "rank": integer("Its place in the contrast"),
        },
        shared=True,
    ),
    Table(
        "upstream",
        "score",
        "Every transcription factor, miRNA and enzyme that could be judged as a cause, per contrast, by rank",
        _NAMED
        | _CAUSE
        | {
            "activity": number("How far its targets moved as it would move them; positive if it is more active"),
            "rank": integer("Its place in the contrast and role"),
            "grade": _VERDICT["grade"],
        }
        | _Q_VALUE
        | {
            "q_differential": number("The first test: its targets changed that way between the groups"),
            "q_stands_out": number("The second test: they did so more than the other molecules of their omic"),
            "measured": integer("Its targets with values"),
            "log2_fold_change": number("Its own change, if measured, which takes no part"),
            "fdr": number("The false discovery rate of that"),
            "targets": texts("For the best 20: the ten targets that carry it most"),
            "target_ids": texts("Their ids"),
        },
        shared=True,
        sheet="Causes (leading part)",
        sheet_rows=graded_part,
        graph=Relationship(
            "HAS_CAUSE",
            ["role", "contrast", "direction", "activity", "rank", "grade", "q_value", "measured", "target_ids"],
            only=graded_part,
        ),
    ),
    Table(
        "upstream_communities",
        "score",
        "The communities that the leading causes explain, by holding many of their targets",
        {"id": _ID["id"], "symbol": _NAMED["symbol"]}
        | _CAUSE
        | _COMMUNITY
        | {
            "community_name": text("Its name"),
            "q_value": number("The false discovery rate of that overlap, by a binomial test"),
            "targets": texts("The members that the cause would move the community's way"),
        },
        shared=True,
        sheet="Causes of communities",
        graph=Relationship("EXPLAINS", ["role", "contrast", "direction", "q_value", "targets"], target="Community"),
    ),
    Table(
        "hidden",
        "train",
        "The predicted change of every molecule that was not measured, per contrast, the largest first",
        _MOLECULE
        | {"omic": text("The omic in which it is predicted")}
        | _CONTRAST
        | {
            "direction": text("up or down, as predicted"),
            "change": number("The predicted change, in the `unit`"),
            "low": number("The lower end of the interval that would hold the measured change nine times in ten"),
            "high": number("Its upper end"),
            "unit": text("log2 fold change; or for ratios and standardised values, standard deviations"),
            "t": number("The predicted t statistic"),
            "direction_probability": number("How likely a measurement would be to go that way; chance is 0.5"),
            "score": number("The percentile of its expected size of t, among the hidden molecules of its omic"),
            **_HIT_RATE,
            "basis": text("graph; atlas, if that holds it too; or borrowed, if a borrowed run measured it"),
            "skill": text("The self-check's verdict on its kind and basis, in this contrast"),
            "correlation": number("That check's Spearman correlation"),
            "held_out": integer("The molecules that it was judged on"),
        },
        shared=True,
        sheet="Hidden (leading part)",
        sheet_rows=leading_part,
        graph=Relationship(
            "PREDICTS",
            [
                *("omic", "contrast", "direction", "change", "low", "high", "unit"),
                *("direction_probability", "score", "basis", "skill"),
            ],
            only=leading_part,
        ),
    ),
    Table(
        "covariation",
        "detect",
        "Where omics share patients: how each community's genes and metabolites vary together within the groups",
        _COMMUNITY
        | _COMMUNITY_NAME
        | _CONTRAST
        | {
            "omic": text("The gene's omic"),
            "gene_id": text("A member; or for a community of metabolites, a gene that acts on one"),
            "gene": text("Its symbol"),
            "metabolite_id": text("A member"),
            "metabolite": text("Its name"),
            "acts_on": flag("Whether the graph says that the gene acts on the metabolite"),
            "correlation": number("Of their ranks, without group means, covariates and sample-wide factors"),
            "p_value": number("Two-sided, from shuffles of the patients"),
            "fdr": number("The false discovery rate, over all pairs, omics and contrasts"),
            "patients": integer("Those with both values"),
        },
        shared=True,
        sheet="Covariation",
    ),
    Table(
        "enrichment",
        "detect",
        "The significant pathways of the disease-related communities and the best ten",
        _COMMUNITY
        | _RELATED
        | {
            "pathway": text("The pathway's id"),
            "name": text("Its name"),
            "source": text("Its database"),
            "category": text("Its class there"),
            "overlap": integer("Members in it"),
            "expected": number("Members in it by chance"),
            "pathway_size": integer("Its molecules that were measured or are in the network"),
            "p_value": number("The hypergeometric p-value"),
            "q_value": number("The false discovery rate, within the community and database"),
        }
        | _MEMBERS,
        shared=True,
        sheet="Pathways",
    ),
    Table(
        "validation",
        "detect",
        "From `moda validate`: each panel's performance",
        _PANEL | {"size": integer("Its molecules")} | _COHORT,
        others=number("The AUC with its interval, DeLong's p-value, and measures of the classification"),
        shared=True,
        sheet="Validation",
    ),
    Table(
        "validation_molecules",
        "detect",
        "From `moda validate`: each hub in the other cohort",
        _HUB
        | {
            "detectable": flag("Whether that cohort measured it"),
            "change": text("up or down, here"),
            "change_there": text("up or down, there"),
            "same_direction": flag("Whether the two agree"),
            "p_value": number("Its p-value there"),
            "fdr": number("Its false discovery rate there"),
            "folds": integer("Of five nested folds, those in which it is a hub"),
        }
        | _COHORT,
        shared=True,
        sheet="Validation molecules",
    ),
    Table(
        "validation_curves",
        "detect",
        "From `moda validate`: the points of the ROC and calibration curves",
        _PANEL | {"curve": text("roc or calibration"), "x": number("Across"), "y": number("Up")} | _COHORT,
        shared=True,
    ),
    Table(
        "validation_findings",
        "detect",
        "From `moda validate`: the hubs and the best communities against another cohort's survival or trait",
        {"finding": text("A community, or one contrast's hubs, each with its sign")}
        | _COMMUNITY
        | _CONTRAST
        | {
            "direction": text("up or down, here"),
            "size": integer("Its measured members that the cohort can detect"),
            "outcome": text("The cohort's contrast"),
            "direction_there": text("up or down, with that outcome"),
            "estimate": number("For the members' mean: the hazard ratio per standard deviation, or the correlation"),
            "low": number("The lower end of its 95% interval"),
            "high": number("The upper end"),
            "p_value": number("Its p-value, with the cohort's covariates"),
            "fdr": number("Its false discovery rate, among the findings"),
            "random_as_good": number("The share of 100 random sets of its size with a p-value as small"),
            "same_direction": flag("Whether it went the same way, if the run had the same outcome"),
        }
        | _COHORT,
        shared=True,
        sheet="Validation findings",
    ),
    Table(
        "validation_survival",
        "detect",
        "From `moda validate`: Kaplan-Meier curves of the best six, at even moments",
        {
            "finding": text("Its name"),
            "half": text("The patients with a high or a low mean"),
            "time": number("In the cohort's unit"),
            "survival": number("The share without the event"),
            "at_risk": integer("The patients still followed"),
        }
        | _COHORT,
        shared=True,
    ),
    File(
        "validation-*.svg",
        "detect",
        "From `moda validate`: the Kaplan-Meier curves, or else ROC and calibration",
        shared=True,
    ),
    Table(
        "stability*",
        "detect",
        "From `moda stability`: the share of repeats in which each hub is one again",
        _HUB
        | {
            "patients": number("On 80% of the patients"),
            "random_seeds": number("With other random seeds"),
            "settings": number("With other settings"),
        },
        shared=True,
        sheet="Stability",
    ),
    Table(
        "sensitivity*",
        "detect",
        "From `moda stability`: each repeat",
        {
            "varied": text("patients, random_seeds or settings"),
            "change": text("What was changed"),
            "molecules": integer("The size of its network, if it needed one"),
            "disease_related": integer("Its disease-related communities"),
            "hubs": integer("Its hubs"),
            "jaccard": number("Their overlap with the run's"),
            "stopped": text("Why it stopped, if it did"),
        },
        shared=True,
    ),
    Table(
        "knockouts",
        "score",
        "From `moda knockout`: the genes that each metabolite depends on",
        {
            "screen": text("What was screened, by its id in the model"),
            "group": text("Whose expression capped the reactions"),
            "gene_id": text("The deleted gene"),
            "gene": text("Its symbol"),
            "metabolite_id": text("The metabolite"),
            "metabolite_symbol": text("Its symbol"),
            "metabolite": text("Its name"),
            "loss": number("The share of production capacity that is lost"),
            "capacity": number("The capacity with every gene"),
        },
        shared=True,
        sheet="Knockouts",
    ),
    Table(
        "scores",
        "detect",
        "Every molecule of the disease network or of a community, best first",
        _MOLECULE
        | _ROLES
        | _SCORE
        | {
            "hub": flag("Whether it is a hub"),
            "candidate": flag("A hidden member of a disease-related community, of a kind that could not be tested"),
            **_BELONGING,
            "importance": _STATISTICS["importance"],
            "prediction": number("Without data: its predicted importance"),
            "spread": number("How far that wavers when a fifth of the measurements is left out"),
            **_HIT_RATE,
            "skill": text("The self-check's verdict on its kind"),
            "borrowed": flag("Whether borrowed runs enter its prediction"),
        }
        | _PLACE
        | {"contrast": text("The contrast of that strongest effect")},
        shared=True,
        sheet="Scores",
        graph=Relationship("SCORED", ["score", "measured", "predicted", "seed", "hub"]),
    ),
    Table(
        "effects",
        "score",
        "Every measured molecule's change, per omic and contrast",
        _MOLECULE
        | _OMIC
        | _CONTRAST
        | {"direction": text("up or down; empty if it could not be tested")}
        | _TEST
        | _COEFFICIENT
        | _DIFFERENTIAL
        | {
            "feature": text("The feature whose statistics these are: its best, or a lipid class's median one"),
            "features": integer("Its tested features; the p-value and FDR are multiplied by this"),
            "importance": number("Its features' mean importance in this contrast, as a percentile"),
            "signed_rank": number("Their mean signed percentile of evidence, from -1 to 1"),
        },
        shared=True,
        sheet="Effects",
        graph=Relationship(
            "EFFECT",
            ["omic", "contrast", "direction", "log2_fold_change", "t", "fdr", "differential"],
            marks={"strongest": strongest},
        ),
    ),
    Table("background", "score", "The molecules that a list was set against", _ID | _OMIC, shared=True),
    Table(
        "importance",
        "score",
        "Every tested feature's statistics, per omic and contrast",
        _OMIC
        | _CONTRAST
        | _FEATURE
        | _TEST
        | _COEFFICIENT
        | {
            "forest": number("Its weight in the random forest"),
            "lasso": number("Its weight in the LASSO"),
            "vip": number("Its weight in PLS-DA"),
            "importance": number("The mean percentile of its measures"),
        }
        | _DIFFERENTIAL,
        others=number("The measures of a precomputed study"),
        shared=True,
        sheet="Importance",
    ),
    Table(
        "mapping",
        "score",
        "Every input feature's molecule, or why it has none",
        _OMIC
        | _FEATURE
        | _ID
        | {
            "name": text("What that molecule is called"),
            "matched_by": text("The columns that named it"),
            "reason": text("Why there is none"),
            "candidates": text("The molecules that it might be"),
            "tested": flag("Whether it could be tested"),
            "flag": text("What is unusual about its values"),
            "species": text("mouse, where the molecule is the feature's human orthologue"),
        },
        shared=True,
        sheet="Mapping",
    ),
    Table(
        "edges",
        "extract",
        "The relationships of the disease network",
        {
            **_LINK,
            "type": text("The relationship's type"),
            "sources": texts("The databases that state it"),
            "weight": number("The overlap of its ends' neighbours"),
        },
        shared=True,
    ),
    Table(
        "community_edges",
        "detect",
        "What joins the members of each community",
        {
            **_LINK,
            "type": text("The relationship's type; or ALIKE, for molecules that only share neighbours or classes"),
            "sources": texts("The databases that state it; none for ALIKE, or for ACTS_ON through an EC number"),
        },
        shared=True,
    ),
    Table("measured_communities", "score", "The communities before hidden members join", _COMMUNITIES, shared=True),
    Table(
        "community_members", "score", "Their members", _MOLECULE | {"graph_degree": _PLACE["graph_degree"]}, shared=True
    ),
    Table(
        "community_links",
        "score",
        "The links between their members that the graph does not state",
        _LINK | {"type": text("ALIKE or ACTS_ON")},
        shared=True,
    ),
    Table(
        "measured_enzymes",
        "score",
        "Where omics share patients: which measured genes act on which measured metabolites",
        {"gene_id": text("The gene"), "metabolite_id": text("The metabolite")},
        shared=True,
    ),
    Table(
        "measured",
        "score",
        "Each measured molecule over all omics and contrasts",
        _ID | _STATISTICS | {"seed": _ROLES["seed"], "predicted": _ROLES["predicted"]},
        shared=True,
    ),
    Table(
        "borrowed",
        "score",
        "The same, from the runs that the study borrows from",
        _ID | _STATISTICS | {"run": text("That run")},
        shared=True,
    ),
    Table(
        "network",
        "extract",
        "The disease network, in the order of the tensors",
        _MOLECULE | _ROLES | {"importance": _STATISTICS["importance"]} | _PLACE,
        shared=True,
    ),
    Table(
        "losses",
        "train",
        "The graph network's training curve",
        {
            "model": text("Always own"),
            "member": integer("The member of the ensemble"),
            "epoch": integer("The epoch"),
            "training": number("The error on masked molecules, where the regression's is 1"),
            "validation": number("The error on held-out ones"),
        },
        shared=True,
    ),
    Table(
        "expression",
        "score",
        "Each group's mean mRNA, for knockouts",
        _ID,
        others=number("A column per group"),
        shared=True,
    ),
    File("context_nodes.parquet", "extract", "The part of the graph that touches the study", shared=True),
    File("context_links.parquet", "extract", "Its links, which name nodes by row", shared=True),
    File("drug_targets.parquet", "extract", "The graph's drugs and their targets, if it has any", shared=True),
    File("tensors.safetensors", "extract", "The graph network's inputs", shared=True),
    File("regression.safetensors", "extract", "The regressions that it refines", shared=True),
    File("regression_molecules.parquet", "extract", "Their molecules", shared=True),
    File("model.safetensors", "train", "The network's weights", shared=True),
    File("predictions.safetensors", "train", "Its output", shared=True),
    Table(
        "pca",
        "score",
        "Each sample's first principal components, without its name",
        {"group": text("The sample's group")} | _OMIC,
        others=number("The components, and their shares of the variance"),
    ),
    File("names.parquet", "score", "Each measured molecule's synonyms, and a metabolite's enzymes", shared=True),
    File("values.parquet", "score", "Each molecule's mean per group, and **per-sample values** for the heat maps"),
    File(REPORT, "detect", "The report, which draws those **per-sample values**"),
    File(PER_SAMPLE, "score", "**Per-sample values**, without names, for testing other communities"),
    File(STUDY_FILE, "score", "The path from the workspace to the study file, for validation"),
]


def declaration(file: str) -> File | None:
    """The declaration of the file with this name."""
    return next((each for each in FILES if fnmatchcase(file, each.pattern)), None)


def table(name: str) -> Table:
    """The declaration of a table, which must have one."""
    if not isinstance(declared := declaration(f"{name}.tsv"), Table):
        raise KeyError(f"No table '{name}' is declared in {__name__}.")
    return declared


def tables() -> list[Table]:
    return [each for each in FILES if isinstance(each, Table)]


def is_private(file: str) -> bool:
    """Everyone on a server can read all of it, so a file goes there only if it is declared to."""
    return not ((declared := declaration(file)) and declared.shared)
