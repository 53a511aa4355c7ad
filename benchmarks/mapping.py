"""How many of real cohorts' features reach the graph, and how often a metabolite's name finds the wrong molecule.

Metabolites are mapped by name alone, and compared with the ids that were published with each cohort.
"""

import re
import sys

import pandas as pd
from harness import data_folder, real_project, report, scratch

from moda_graph import Project
from moda_graph.pipeline.mapping import connected_ids, resolver_for

STUDIES = data_folder() / "studies"
METABOLITES = {
    "kidney-cosmos": ("metab_original_cohort.csv", "metab_to_kegg.txt"),
    "breast-terunuma": ("BRCA_metdata.csv.gz", "BRCA_FinalMetIDs.csv"),
    "prostate-priolo": ("PRADLODA_metdata.csv.gz", "PRADLODA_FinalMetIDs.csv"),
    "prostate-sreekumar": ("PRAD_metdata.csv", "PRAD_FinalMetIDs.csv"),
}
GENES = (
    "kidney-cosmos/RNA_transcriptomic_raw.csv.gz",
    "prostate-kunderfranco/mrna.tsv.gz",
    "tcga-kich/kich-rsem-count-tcga.txt.gz",
    "tcga-prad/mrna_10k.tsv.gz",
    "tcga-prad/mrna_pairs.tsv.gz",
    "tcga-pancancer/LUAD_mrna.tsv.gz",
)


def first_column(path):
    return pd.read_csv(path, sep="," if ".csv" in path.name else "\t", usecols=[0], dtype=str).iloc[:, 0].dropna()


def genes(resolver):
    hgnc = pd.read_csv(data_folder() / "knowledge/hgnc/hgnc_custom_download.tsv.gz", sep="\t", dtype=str).query(
        "Status == 'Approved'"
    )
    known = set(hgnc.iloc[:, [1, 4, 5, 9]].stack().dropna().str.upper().str.split(", ").explode())
    for name in GENES:
        features = [each for each in first_column(STUDIES / name) if each.upper() in known]
        found = resolver.resolve(features, "gene", measured=True)["id"]
        yield {"cohort": name, "known_to_hgnc": len(found), "mapped": 1 - found.null_count() / len(found)}


def metabolites(resolver, disagreements):
    label = dict(resolver.molecules("metabolite").select("id", "name").rows())
    for cohort, (matrix, table) in METABOLITES.items():
        names = [name for name in first_column(STUDIES / cohort / matrix) if name != "SampleType"]
        found = dict(resolver.resolve(names, "metabolite", measured=True).drop_nulls("id").select("value", "id").rows())
        connected, checked, wrong = connected_ids(resolver, found.values()), 0, 0
        rows = pd.read_csv(STUDIES / cohort / table, names=range(6), dtype=str).fillna("")
        published = (
            rows.drop(columns=0).agg(" ".join, axis=1).groupby(rows[0].str.lower().str.strip("* ")).agg(" ".join)
        )
        for name, molecule in found.items():
            ids = re.findall(r"\bC\d{5}|HMDB\d+", published.get(name.lower().strip("* "), ""))
            if expected := set(resolver.resolve(ids, "metabolite")["id"].drop_nulls()):
                checked, wrong = checked + 1, wrong + (molecule not in expected)
                if molecule not in expected:
                    disagreements.append(
                        {
                            "name": name,
                            "found": label[molecule][:45],
                            "published": " / ".join(label[each][:45] for each in sorted(expected)),
                        }
                    )
        yield {
            "cohort": cohort,
            "names": len(names),
            "mapped": len(found) / len(names),
            "connected": sum(each in connected for each in found.values()) / len(names),
            "checked": checked,
            "disagree": wrong,
        }


if __name__ == "__main__":
    with scratch() as folder, Project(sys.argv[1], neo4j="") if sys.argv[1:] else real_project(folder) as project:
        found_resolver, listed = resolver_for(project.store), []
        report(genes(found_resolver))
        report(metabolites(found_resolver, listed))
        report(listed)
