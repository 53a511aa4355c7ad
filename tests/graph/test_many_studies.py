"""Several studies in one command, on local processes and on a Dask cluster, and their comparison."""

import json
import threading
import time
from xml.etree import ElementTree

import networkx as nx
import psutil
import pytest
from distributed import Client, LocalCluster
from writing import snapshot


@pytest.fixture
def studies(project, monkeypatch):
    """Two good studies, and one whose matrix is missing; by relative paths."""
    monkeypatch.chdir(folder := project.path / "simulated")
    text = (folder / "study.toml").read_text().replace('name = "demo"', "")
    (folder / "same.toml").write_text(text)
    (folder / "strict.toml").write_text(text + "[communities]\nmax_hubs = 4\n")
    (folder / "broken.toml").write_text(text.replace("mrna.tsv", "absent.tsv"))
    return ["same.toml", "broken.toml", "strict.toml"]


def differing(project, name):
    first, second = (snapshot(project.path / "runs" / each) for each in ("demo", name))
    return {file for file in first if first[file] != second[file]} - {"run.json", "study_file.txt", "report.html"}


def test_a_failed_study_loses_no_other_and_a_worker_gets_a_lone_runs_result(moda, project, studies):
    (project.path / "simulated/invalid.toml").write_text("[samples")
    result = moda("run", *studies, "invalid.toml", "same.toml", status=1)
    assert "3 of 5 studies failed" in result.stderr and "broken.toml: absent.tsv: no such file" in result.stderr
    assert "invalid.toml: not valid TOML" in result.stderr and "also named 'same'" in result.stderr
    assert project.runs()["name"].tolist() == ["demo", "same", "strict"] and not differing(project, "same")

    pairs = json.loads(moda("compare", "--format", "json").stdout)
    hubs = [set(project.get_run(name).hubs["id"]) for name in ("demo", "strict")]
    assert [row["hub_jaccard"] for row in pairs[:2]] == [1, len(hubs[0] & hubs[1]) / len(hubs[0] | hubs[1])]
    assert 0 < pairs[1]["hub_jaccard"] < 1 and pairs[0]["pathway_jaccard"] is None
    assert "1.00" in "".join(ElementTree.parse(project.path / "comparison.svg").getroot().itertext())
    assert "need a new file" in moda("compare", "--figure", project.path / "comparison.svg", status=1).stderr
    run, (row, _) = project.get_run("strict"), project.compare("strict", "demo").networks.to_dict("records")
    graph = nx.from_pandas_edgelist(run.edges)
    lengths = [each for _, reached in nx.shortest_path_length(graph) for each in reached.values() if each]
    assert row["mean_path_length"] == pytest.approx(sum(lengths) / len(lengths))
    assert row["hidden_share"] == pytest.approx((~run.table("network")["measured"]).mean())


def test_a_study_waits_for_the_one_that_it_borrows_from(project, studies):
    folder = project.path / "simulated"
    (folder / "fewer.tsv").write_text("".join((folder / "mrna.tsv").read_text().splitlines(keepends=True)[:500]))
    (folder / "later.toml").write_text(
        'borrow = "same"\n' + (folder / "same.toml").read_text().replace("mrna.tsv", "fewer.tsv")
    )
    assert project.run_many(["same.toml", "later.toml"])[1].record["borrowed"][0]["run"] == "same"


def test_a_dask_cluster_gives_the_same_files_though_a_worker_is_stopped(moda, project, studies):
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster, set_as_default=False) as client:
        stopped = []

        def stop_a_busy_worker():
            deadline = time.monotonic() + 60
            while not stopped and time.monotonic() < deadline:
                time.sleep(0.2)
                for worker, tasks in client.processing().items():
                    if not stopped and any("probe" not in str(task) for task in tasks):
                        nanny = next(each for each in cluster.workers.values() if each.worker_address == worker)
                        psutil.Process(nanny.pid).kill()
                        stopped.append(worker)

        (saboteur := threading.Thread(target=stop_a_busy_worker)).start()
        moda("run", studies[0], studies[2], "--scheduler", cluster.scheduler_address)
        saboteur.join()
    assert stopped and project.runs()["name"].tolist() == ["demo", "same", "strict"] and not differing(project, "same")


def test_a_wrong_scheduler_address_gets_a_message(moda, studies):
    assert "No Dask scheduler answers" in moda("run", studies[0], "--scheduler", "nonsense://x", status=1).stderr
