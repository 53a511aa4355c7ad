"""Workspaces that releases wrote. Each archive is what that version's `moda demo` left, less its omics and index."""

import tarfile
from pathlib import Path

import pytest

from moda_graph import Project, StoreError


def unpacked(version, folder):
    with tarfile.open(Path(__file__).parent / f"released/workspace-{version}.tar.xz") as archive:
        archive.extractall(folder / "released", filter="data")
    return folder / "released"


@pytest.mark.parametrize(("version", "hubs"), [("0.1.0", 14), ("0.2.0", 13)])
def test_its_run_opens_whole_on_each_store(version, hubs, uri, tmp_path):
    with Project(unpacked(version, tmp_path), neo4j=uri) as project:
        if uri:
            project.push()
        run = project.get_run()
        assert len(run.hubs) == hubs == len(project.query("MATCH (m:Molecule) WHERE m.is_hub RETURN m.id"))
        assert len(run.leading_communities) == 10 and len(run.edges) and len(run.importance) and run.to_pyg().validate()
        assert project.runs()["hubs"].tolist() == [hubs]
        if not uri:
            assert f">{run.hubs['symbol'][0]}</a>" in run.report().read_text()
            assert len(run.export(tmp_path / "export", ["cx2", "xlsx", "methods"])) == 4


def test_a_run_without_a_self_check_says_so_and_a_stage_brings_it_up_to_date(tmp_path):
    with Project(unpacked("0.1.0", tmp_path)) as project:
        assert "hidden hubs are untested" in project.get_run().summary()
        with pytest.raises(StoreError, match="run its study again"):
            project.get_run().explain("SIM37")
        run = project.detect(hub_score=0.8)
    assert run.record["holdout"]["molecules"] > 100 and len(run.hubs) and len(run.explain("SIM37").drivers)
