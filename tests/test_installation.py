"""The wheel, installed outside the checkout. It borrows this environment's libraries, but none of the extras."""

import json
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
WITHOUT_EXTRAS = (
    "import sys; sys.modules.update(dict.fromkeys(['anndata', 'cobra', 'highspy', 'distributed', 'graphdatascience']))"
)


def test_the_demo_runs_from_the_wheel_and_a_missing_extra_names_its_command(tmp_path, full_demo):
    pip, site = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"], tmp_path / "site"
    subprocess.run([*pip, "wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", tmp_path, ROOT], check=True)
    subprocess.run([*pip, "install", "--no-deps", "--no-index", "--target", site, *tmp_path.glob("*.whl")], check=True)
    packages = [
        ROOT / each for each in ("moda_graph", "loaders/moda_loaders", "models/moda_models", "cypher/moda_cypher")
    ]
    wanted = {path.relative_to(each.parent) for each in packages for path in each.rglob("*.*") if path.suffix != ".pyc"}
    assert [path for path in wanted if not (site / path).exists()] == []
    (site / "sitecustomize.py").write_text(WITHOUT_EXTRAS)
    (scratch := tmp_path / "scratch").mkdir()

    def moda(*arguments):
        environment = os.environ | {"PYTHONPATH": str(site), "TMPDIR": str(scratch)}
        environment.pop("TORCHINDUCTOR_CACHE_DIR", None)  # which PyTorch sets in this process
        return subprocess.run(
            [site / "bin/moda", *arguments], cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    shown = moda("demo", "--format", "json")
    assert "SIMULATED" in shown.stderr and "Warning" not in shown.stderr and shown.returncode == 0, shown.stderr
    assert {hub["planted"] for hub in json.loads(shown.stdout)} == {True}
    # A command trains in a second process, which must change nothing.
    for file in ("scores.tsv", "model.safetensors", "report.html"):
        assert (tmp_path / "moda-demo/runs/demo" / file).read_bytes() == (
            full_demo.path / "runs/demo" / file
        ).read_bytes()
    assert list(scratch.iterdir()) == []
    assert 'pip install "moda-graph[flux]"' in moda("knockout", "carnitine").stderr


def test_the_demo_shows_two_omics_a_named_community_hidden_molecules_and_a_cause(full_demo):
    run, simulation = full_demo.outcome.run, full_demo.outcome.simulation
    (finding,) = run.communities.query("grade == 'finding'").to_dict("records")
    lines = simulation.graph_file.with_name("pathways.gmt").read_text().splitlines()
    (planted,) = [name for name, _, *genes in (line.split("\t") for line in lines) if set(genes) <= simulation.planted]
    assert (finding["name"], finding["direction"]) == (planted, "up")
    assert f"{planted} is up in disease vs healthy: 10 genes and 2 metabolites" in run.summary()
    assert set(run.hubs.query("role == 'hidden'")["symbol"]) == simulation.hidden
    assert run.upstream.query("grade == 'finding'")["symbol"].tolist() == [simulation.cause]
