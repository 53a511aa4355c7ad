"""The detect stage: each molecule's score, the communities and their tests, the hubs, and the pathways."""

from moda_graph.pipeline.detect.communities import tested_communities
from moda_graph.pipeline.detect.enrich import enrich_communities
from moda_graph.pipeline.detect.hubs import findings, with_hubs
from moda_graph.pipeline.detect.scores import scored_molecules
from moda_graph.pipeline.stage import Job
from moda_graph.progress import progress
from moda_graph.workspace.run_files import RunFiles
from moda_models.communities.leading import leading


@progress("Finding communities")
def detect(run: RunFiles, job: Job) -> None:
    """Add scores.tsv, communities.tsv, community_tests.tsv and enrichment.tsv."""
    molecules = scored_molecules(run)
    communities, tests = tested_communities(run, molecules, job.random_seed)
    molecules = with_hubs(molecules, communities, run.record.settings.communities.hub_score)
    run.put_table("scores", molecules.sort_values(["score", "symbol", "id"], ascending=[False, True, True]))
    run.put_table("communities", communities)
    run.put_table("community_tests", tests)
    run.put_table("enrichment", enrich_communities(run, communities, leading(communities)["community"]))
    run.record.results = findings(molecules, communities, has_samples=bool(run.record.contrasts))
