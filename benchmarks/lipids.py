"""How many of two real lipidomes' species reach their class, and which molecule of the graph stands for each class.

Give a workspace to use its graph.
"""

import sys

import pandas as pd
from harness import data_folder, real_project, report, scratch

from moda_graph import Project
from moda_graph.pipeline.mapping import resolver_for
from moda_loaders.omics.annotations import feature_columns
from moda_loaders.omics.features import identify
from moda_loaders.omics.inputs import open_table
from moda_loaders.omics.study_file import Identifiers

COHORTS = {"breast-lipids": "brca_matrix.csv", "glioblastoma-cptac": "lipids_*.tsv.gz"}


def mapping_of(resolver, cohort):
    files = sorted((data_folder() / "studies/metabolomes" / cohort).glob(COHORTS[cohort]))
    names = pd.concat(pd.read_csv(each, sep=None, engine="python").iloc[:, 0] for each in files)
    features = feature_columns(open_table(names.to_frame("name").assign(value=1), cohort), Identifiers())
    return identify(features, Identifiers(), "metabolite", resolver, cohort).assign(cohort=cohort)


if __name__ == "__main__":
    with scratch() as folder, Project(sys.argv[1], neo4j="") if sys.argv[1:] else real_project(folder) as project:
        rows = pd.concat(mapping_of(resolver_for(project.store), cohort) for cohort in COHORTS)
    rows = rows.assign(lipids=True, classified=rows["lipid_class"].notna(), reach_class_molecule=rows["is_class"])
    lipids = rows.groupby(["cohort", "position"])[["lipids", "classified", "reach_class_molecule"]].any()
    report(lipids.groupby("cohort").sum().reset_index())
    # A species' own molecule is left out, so that what remains can be checked by eye.
    pairs = rows[rows["is_class"] | rows["id"].isna()].groupby(["lipid_class", "id", "name"], dropna=False)
    report(pairs.agg(species=("feature", "size"), first=("feature", "first"), last=("feature", "last")).reset_index())
