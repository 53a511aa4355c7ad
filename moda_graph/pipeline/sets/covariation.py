"""Which genes and metabolites of each listed community vary together within the groups."""

import numpy as np
import pandas as pd

from moda_graph.pipeline.sets.knowledge import acts_on
from moda_graph.pipeline.sets.measurements import Measurements
from moda_graph.pipeline.snapshot import Snapshot
from moda_graph.results.catalogue import PER_SAMPLE
from moda_graph.results.labels import labels_of
from moda_graph.workspace.per_sample import unpack_shared
from moda_graph.workspace.run_files import RunFiles
from moda_models.ranks import false_discovery_rates
from moda_models.sets.covariation import covariation

_PAIR = ["gene_id", "metabolite_id"]


def add_enzymes(run: RunFiles, snapshot: Snapshot, measurements: Measurements) -> None:
    """Add measured_enzymes.tsv to a run with shared samples, so that `add_covariation` needs no graph."""
    genes, metabolites = acts_on(snapshot).nonzero()
    kept = measurements.has_values[genes] & measurements.has_values[metabolites]
    ends = {"gene_id": snapshot.ids[genes[kept]], "metabolite_id": snapshot.ids[metabolites[kept]]}
    run.put_table("measured_enzymes", pd.DataFrame(ends).sort_values(_PAIR))


def add_covariation(run: RunFiles, random_seed: int) -> None:
    """Add covariation.tsv, if there are shared samples. A pair in several communities is one test."""
    if not (run.has_table("measured_enzymes") and PER_SAMPLE in run.contents):
        return
    stored, rng = run.arrays("samples"), np.random.default_rng(random_seed)
    communities, enzymes = run.table("measured_communities"), run.table("measured_enzymes")
    listed, tests = [], []
    for position, design in enumerate(run.record.contrasts):
        if not (unpacked := unpack_shared(position, stored)):
            continue
        shared, genes, metabolites = unpacked
        pairs = _pairs(communities, enzymes, genes, metabolites).assign(contrast=design.contrast, omic=design.omic)
        distinct = pairs[["contrast", "omic", *_PAIR]].drop_duplicates()
        of_genes = pd.Index(genes).get_indexer(pd.Index(distinct["gene_id"]))
        of_metabolites = pd.Index(metabolites).get_indexer(pd.Index(distinct["metabolite_id"]))
        found = covariation(shared, of_genes, of_metabolites, run.record.settings.communities.permutations, rng)
        listed.append(pairs)
        tests.append(distinct.assign(**found._asdict()))
    tested = pd.concat(tests).dropna(subset="p_value")
    table = pd.concat(listed).merge(tested.assign(fdr=false_discovery_rates(tested["p_value"].to_numpy())))
    labels = labels_of(run.table("effects").drop_duplicates("id").set_index("id", drop=False))
    table = table.merge(communities[["community", "name"]]).assign(
        gene=lambda rows: rows["gene_id"].map(labels), metabolite=lambda rows: rows["metabolite_id"].map(labels)
    )
    run.put_table("covariation", table.sort_values(["p_value", "community", "contrast", "omic", *_PAIR]))


def _pairs(communities: pd.DataFrame, enzymes: pd.DataFrame, genes: list[str], metabolites: list[str]) -> pd.DataFrame:
    """Each community's genes with each of its metabolites; or, if it has no genes, those that act on them."""
    members = communities[["community", "members"]].explode("members")
    own_genes, own_metabolites = (
        members[members["members"].isin(ids)].rename(columns={"members": end})
        for ids, end in zip((genes, metabolites), _PAIR, strict=True)
    )
    alone = own_metabolites[~own_metabolites["community"].isin(own_genes["community"])]
    pairs = pd.concat([own_genes.merge(own_metabolites), alone.merge(enzymes[enzymes["gene_id"].isin(genes)])])
    return pairs.assign(acts_on=pd.MultiIndex.from_frame(pairs[_PAIR]).isin(pd.MultiIndex.from_frame(enzymes)))
