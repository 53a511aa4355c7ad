"""The detect stage: each molecule's score, the communities with their hidden members, the hubs, and the pathways."""

import pandas as pd

from moda_graph.pipeline.detect.communities import community_edges, find_again, with_hidden_members
from moda_graph.pipeline.detect.drugs import add_drugs
from moda_graph.pipeline.detect.enrich import enrich_communities
from moda_graph.pipeline.detect.hubs import choose_hubs, findings, with_roles
from moda_graph.pipeline.detect.scores import scored_molecules
from moda_graph.pipeline.sets.covariation import add_covariation
from moda_graph.pipeline.sets.leaders import upstream_hubs
from moda_graph.pipeline.stage import Job
from moda_graph.progress import progress
from moda_graph.results.hubs import hub_table, with_causes
from moda_graph.workspace.run_files import RunFiles
from moda_models.communities.leading import leading


@progress("Finding hubs")
def detect(run: RunFiles, job: Job) -> None:
    """Add scores.tsv, communities.tsv, community_edges.tsv, hubs.tsv, enrichment.tsv and any covariation.tsv."""
    if not (run.record.communities_tested and run.record.settings.communities.finds_as(run.record.found_with)):
        find_again(run, job)
    molecules = scored_molecules(run)
    communities = with_hidden_members(run, molecules)
    settings, causes = run.record.settings.communities, run.optional_table("upstream")
    causes = upstream_hubs(causes[causes["id"].isin(molecules["id"])], settings)
    chosen = choose_hubs(molecules, run.optional_table("hidden"), communities, settings, len(causes))
    molecules = with_roles(molecules, communities, pd.concat([chosen["id"], causes["id"]]))
    hubs = hub_table(chosen, molecules, communities, run.table("effects"))
    hubs = with_causes(hubs, causes, run.optional_table("upstream_communities"), molecules)
    run.put_table("scores", molecules.sort_values(["score", "symbol", "id"], ascending=[False, True, True]))
    run.put_table("communities", communities)
    run.put_table("community_edges", community_edges(run, communities))
    run.put_table("hubs", hubs)
    run.put_table("enrichment", enrich_communities(run, communities, leading(communities)["community"]))
    add_covariation(run, job.random_seed)
    add_drugs(run)
    run.record.results = findings(molecules, hubs, communities, has_samples=bool(run.record.contrasts))
