"""How many of real cohorts' features reach the graph, and how often a metabolite's name finds the wrong molecule.

Metabolites are mapped by name alone, and compared with the ids that each cohort's authors published. The naming rules
were written on the first half of the cohorts. Give a workspace to use its graph, and a half to see that one alone.
"""

import re
import sys

import pandas as pd
from harness import data_folder, real_project, report, scratch

from moda_graph import Project
from moda_graph.pipeline.mapping import connected_ids, resolver_for
from moda_loaders.omics.annotations import feature_columns
from moda_loaders.omics.features import identify
from moda_loaders.omics.inputs import open_table
from moda_loaders.omics.lipid_classes import BY_CLASS
from moda_loaders.omics.study_file import Identifiers

STUDIES = data_folder() / "studies"
# The file whose first column has a cohort's names, and the one with their ids.
HALVES = {
    "development": {
        "kidney-cosmos": ("kidney-cosmos/metab_original_cohort.csv", "kidney-cosmos/metab_to_kegg.txt"),
        "breast-terunuma": ("breast-terunuma/BRCA_metdata.csv.gz", "breast-terunuma/BRCA_FinalMetIDs.csv"),
        "prostate-priolo": ("prostate-priolo/PRADLODA_metdata.csv.gz", "prostate-priolo/PRADLODA_FinalMetIDs.csv"),
        "prostate-sreekumar": ("prostate-sreekumar/PRAD_metdata.csv", "prostate-sreekumar/PRAD_FinalMetIDs.csv"),
        "kidney-golkaram": ("metabolomes/kidney-golkaram/ids.tsv",) * 2,
        "colon-satoh": ("metabolomes/colon-satoh/ids.tsv",) * 2,
        "reznik BLCA": ("metabolomes/reznik/BLCA_FinalMetIDs.csv",) * 2,
        "reznik PAAD": ("metabolomes/reznik/PAAD_FinalMetIDs.csv",) * 2,
    },
    "held out": {
        "diabetes-qmdiab": ("metabolomes/diabetes-qmdiab/ids.tsv",) * 2,
        "ibd-prism": ("metabolomes/ibd-prism/ids.tsv",) * 2,  # ibd-netherlands has the same names
        "thyroid-ganly": ("metabolomes/thyroid-ganly/ids.tsv",) * 2,
        "nci60": ("metabolomes/nci60/MetaboliteToHMDB.csv",) * 2,
        "reznik BRCATang": ("metabolomes/reznik/BRCATang_FinalMetIDs.csv",) * 2,
        "reznik LGG": ("metabolomes/reznik/LGG_FinalMetIDs.csv",) * 2,
        "reznik OV": ("metabolomes/reznik/OV_FinalMetIDs.csv",) * 2,
    },
}
GENES = (
    "kidney-cosmos/RNA_transcriptomic_raw.csv.gz",
    "prostate-kunderfranco/mrna.tsv.gz",
    "tcga-kich/kich-rsem-count-tcga.txt.gz",
    "tcga-prad/mrna_10k.tsv.gz",
    "tcga-prad/mrna_pairs.tsv.gz",
    "tcga-pancancer/LUAD_mrna.tsv.gz",
)


def read(name, **options):
    separator = "," if ".csv" in name or "metab_to_kegg" in name else "\t"
    return pd.read_csv(STUDIES / name, sep=separator, dtype=str, encoding_errors="replace", **options)


def first_column(name):
    return read(name, usecols=[0], index_col=False).iloc[:, 0].dropna()


def mapped(resolver, names, family):
    """Each name's molecule, as a study of these names alone would have it."""
    features = feature_columns(open_table(pd.DataFrame({"name": list(names), "value": 1}), "names"), Identifiers())
    mapping = identify(features, Identifiers(), family, resolver, "names").dropna(subset="id")
    # A lipid's class is not what its published id names; lipids.py is about those.
    mapping = mapping[mapping["matched_by"] != BY_CLASS]
    return dict(zip(mapping["feature"], mapping["id"], strict=True))


def genes(resolver):
    hgnc = pd.read_csv(data_folder() / "knowledge/hgnc/hgnc_custom_download.tsv.gz", sep="\t", dtype=str)
    known = set(hgnc.query("Status == 'Approved'").iloc[:, [1, 4, 5, 9]].stack().str.upper().str.split(", ").explode())
    for name in GENES:
        features = {each for each in first_column(name) if each.upper() in known}
        share = len(mapped(resolver, sorted(features), "gene")) / len(features)
        yield {"cohort": name, "known_to_hgnc": len(features), "mapped": share}


def published_molecules(resolver, table):
    """By name, the molecules of a cohort's KEGG and HMDB ids."""
    rows = read(table, names=range(20)).fillna("")
    cells = rows.drop(columns=0).agg(" ".join, axis=1).groupby(rows[0].str.lower().str.strip("* ")).agg(" ".join)
    ids = cells.map(lambda text: re.findall(r"\bC\d{5}\b|HMDB\d+", text))
    molecule = dict(
        resolver.resolve(ids.explode().dropna(), "metabolite").drop_nulls("id").select("value", "id").rows()
    )
    return {name: {molecule[each] for each in own if each in molecule} for name, own in ids.items()}


def metabolites(resolver, cohorts):
    """A row per cohort and name."""
    label = dict(resolver.molecules("metabolite").select("id", "name").rows())
    for cohort, (matrix, table) in cohorts.items():
        names = [name.strip() for name in first_column(matrix).unique() if name != "SampleType"]
        found, published = mapped(resolver, names, "metabolite"), published_molecules(resolver, table)
        connected = connected_ids(resolver, found.values())
        for name in names:
            molecule, expected = found.get(name), published.get(name.lower().strip("* "), set())
            yield {
                "cohort": cohort,
                "name": name,
                "found": molecule and f"{label[molecule][:50]} [{molecule.partition(':')[2]}]",
                "published": " / ".join(f"{label[each][:50]} [{each.partition(':')[2]}]" for each in sorted(expected)),
                "names": 1,
                "mapped": bool(molecule),
                "connected": molecule in connected,
                "agree": molecule in expected,
                "disagree": bool(molecule and expected) and molecule not in expected,
                "ids_differ": molecule in expected and len(expected) > 1,
            }


if __name__ == "__main__":
    with scratch() as folder, Project(sys.argv[1], neo4j="") if sys.argv[1:] else real_project(folder) as project:
        graph_resolver = resolver_for(project.store)
        report(genes(graph_resolver))
        for half in sys.argv[2:] or HALVES:
            rows = pd.DataFrame(metabolites(graph_resolver, HALVES[half]))
            counts = rows.groupby("cohort", sort=False).sum(numeric_only=True)
            report(pd.concat([counts, counts.sum().to_frame(half).T]).reset_index(names="cohort"))
            # Where a name's published ids lead to different molecules, the graph may have one compound twice.
            for listed in ("disagree", "ids_differ"):
                print(listed)
                pairs = rows[rows[listed]].groupby(["found", "published"], as_index=False)
                report(pairs.agg(name=("name", "first"), cohorts=("name", "size")))
