"""Every real cohort's hubs: how many, how alike between two random seeds, and against lists of cancer genes.

An argument names a workspace that has the full graph, or where to build it.
"""

import sys
from pathlib import Path

import pandas as pd
from cohorts import STUDIES, studies
from harness import build_full_graph, in_parallel, report, scratch

from moda_graph import AnalysisError, InputError, Run
from moda_graph.pipeline.compare import hub_ids, jaccard
from moda_graph.pipeline.stages import analyse
from moda_graph.pipeline.study import as_study

# The disease in IntOGen, and a pattern for it in CancerMine and DISEASES.
PROSTATE, KIDNEY = (["PRAD"], "prostate"), (["CCRCC", "CHRCC", "PRCC", "RCC"], "renal|kidney")
DISEASES = {
    **dict.fromkeys(("paper", "prad", "tcga-prad-10k", "prostate-kunderfranco"), PROSTATE),
    **dict.fromkeys(("kidney", "KIRC", "tcga-kich"), KIDNEY),
    "BRCA": (["BRCA"], "breast"),
    "COAD": (["COAD", "COADREAD"], "colorectal|colon"),
    "LIHC": (["HCC"], "hepatocellular|liver"),
    "LUAD": (["LUAD", "NSCLC"], "lung"),
    "THCA": (["WDTC"], "thyroid"),
}
TABLE_3 = ("C00882", "TROAP", "C02990", "C11orf87", "HOXB5", "C00318")


def gene_lists(codes, pattern):
    folder = STUDIES / "disease-genes"
    drivers = pd.read_csv(folder / "intogen_Compendium_Cancer_Genes.tsv.gz", sep="\t")
    mined = pd.read_csv(folder / "cancermine_collated.tsv.gz", sep="\t")
    curated = pd.read_csv(folder / "human_disease_knowledge_filtered.tsv.gz", sep="\t", header=None)
    is_cancer = curated[3].str.contains(f"(?:{pattern}).*(?:cancer|carcinoma)", case=False)
    return {
        "IntOGen": set(drivers.loc[drivers["CANCER_TYPE"].isin(codes), "SYMBOL"]),
        "CancerMine": set(mined.loc[mined["cancer_normalized"].str.contains(pattern), "gene_normalized"]),
        "DISEASES": set(curated.loc[is_cancer, 1]),
    }


def against_lists(files):
    """Listed genes among the hubs, among as many network genes of like degree, and among the most differential."""
    genes = files.table("scores").query("kind == 'protein'")
    hubs, like_degree = genes["hub"], pd.qcut(genes["graph_degree"], 20, duplicates="drop")
    is_cause = genes["id"].isin(files.table("hubs").query("role == 'upstream'")["id"])
    features = files.table("importance").merge(files.table("mapping")[["omic", "feature", "id"]])
    features = features.sort_values("p_value") if "p_value" in features else features.sort_values("importance")[::-1]
    symbols = files.frame("context_nodes").filter(kind="protein").to_pandas().set_index("id")["label"]
    top = features["id"].drop_duplicates().map(symbols).dropna().head(hubs.sum())
    for title, listed in gene_lists(*DISEASES[files.name]).items():
        is_listed = genes["symbol"].isin(listed)
        expected = is_listed.groupby(like_degree, observed=True).transform("mean")
        yield {
            "list": title,
            "gene_hubs": hubs.sum(),
            "listed": is_listed[hubs].sum(),
            "causes": is_cause.sum(),
            "listed_causes": is_listed[is_cause].sum(),
            "matched_to_causes": expected[is_cause].sum(),
            "degree_matched": expected[hubs].sum(),
            "top_differential": top.isin(listed).sum(),
        }


def landing(run, molecule):
    try:
        row = run.explain(molecule).molecule
    except InputError as error:
        return {"study": run.name, "molecule": molecule, "note": str(error)[:45]}
    shown = {key: row.get(key) for key in ("score", "importance", "seed", "hub")}
    return {
        "study": run.name,
        "molecule": molecule,
        **shown,
        "best_community": min(row.get("communities", ()), default=None),
    }


def examine(store, study):
    try:
        files = analyse(study, store)
    except AnalysisError as error:
        return [{"study": study.name, "stopped": str(error)[:60]}], [], []
    run, hubs = Run(files, store), hub_ids(files)
    theirs = hub_ids(analyse(as_study(study, random_seed=1), store)) if hubs or study.name in DISEASES else set()
    counts = {key: run.record["results"][key] for key in ("disease_related", "hubs", "hidden_hubs", "upstream_hubs")}
    row = counts | {
        "candidates": len(run.candidates),
        "largest": run.communities.query("disease_related")["size"].max(),
        "jaccard": jaccard(hubs, theirs),
        "verdicts": ", ".join(f"{each.kind} {each.state}" for each in run.skill.query("molecules >= 100").itertuples()),
    }
    return (
        [{"study": study.name} | row],
        list(against_lists(files)) if study.name in DISEASES else [],
        [landing(run, each) for each in TABLE_3] if study.name in ("paper", "prad") else [],
    )


if __name__ == "__main__":
    with scratch() as folder:
        build_full_graph(workspace := Path(sys.argv[1] if sys.argv[1:] else folder))
        parts = zip(*in_parallel(examine, workspace, list(studies())), strict=True)
    findings, lists, table_3 = (pd.DataFrame([row for rows in part for row in rows]) for part in parts)
    report(findings)
    print(f"Median Jaccard index: {findings['jaccard'].median():.2f}\n")
    report(lists.groupby("list").sum().reset_index())
    report(table_3)
