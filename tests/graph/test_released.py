"""Workspaces that releases wrote. Each archive is what that version's `moda demo` left, less its omics and index."""

import tarfile
from pathlib import Path

import pytest

from moda_graph import Project, StoreError


@pytest.fixture
def released(tmp_path):
    with tarfile.open(Path(__file__).parent / "released/workspace-0.1.0.tar.xz") as archive:
        archive.extractall(tmp_path / "released", filter="data")
    return tmp_path / "released"


def test_its_run_opens_whole_on_each_store_and_says_that_it_is_untested(released, uri):
    with Project(released, neo4j=uri) as project:
        if uri:
            project.build(released / "simulated/graph.toml")
            project.publish("demo")
        run = project.get_run()
        assert len(run.hubs) == 14 == len(project.query("MATCH (m:Molecule) WHERE m.is_hub RETURN m.id"))
        assert len(run.leading_communities) == 10 and len(run.edges) and len(run.importance) and run.to_pyg().validate()
        assert project.runs()["hubs"].tolist() == [14] and "hidden hubs are untested" in run.summary()
        with pytest.raises(StoreError, match="run its study again"):
            run.explain("SIM37")


def test_a_stage_brings_its_run_up_to_date(released):
    with Project(released) as project:
        run = project.detect(hub_score=0.8)
    assert run.record["holdout"]["molecules"] > 100 and len(run.hubs) and len(run.explain("SIM37").drivers)
