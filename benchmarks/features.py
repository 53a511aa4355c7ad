"""Every feature through the command line and the API, on both stores, on small and large inputs.

`python features.py [small] [large]`. Small is a simulation; large is the full real graph with TCGA's kidney cancer,
validated on its liver cancer; speed was tuned on neither. Both stores must give identical result files.
"""

import filecmp
import os
import shutil
import sys
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
from harness import MODA, data_folder, measure, measure_call, neo4j_server, scratch, write_full_graph_file

import moda_graph as moda
from moda_graph.demo import run_demo
from moda_graph.demo.simulation import simulate

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from writing import toy_model

STORES, WAYS = ("embedded", "Neo4j"), ("CLI", "API")
TAKE_MINUTES = ("build", "neo4j gds")  # on the large input, where the command is timed and the same call is not
HUBS = "MATCH (m:Molecule) WHERE m.is_hub RETURN m.symbol AS symbol, m.score AS score ORDER BY score DESC, symbol"
STUDY = """[samples]
file = '{}'
pair = "patient"
contrasts = [["tumour", "normal"]]
[omics.mrna]
file = '{}'
scale = "log2"
"""


def signatures_of(matrix, folder):
    """Twenty samples' z-scores."""
    values = pd.read_csv(matrix, sep="\t", index_col=0)
    scores = values.sub(values.mean(axis=1), axis=0).div(values.std(axis=1), axis=0)
    scores.iloc[:, :20].dropna().to_csv(folder / "signatures.csv")
    return folder / "signatures.csv"


def small(folder):
    with moda.Project(folder / "demo", neo4j="") as project:
        demo = run_demo(project, random_seed=101)
    files, other = demo.simulation.graph_file.parent, simulate(folder / "other", 102).study_file
    return SimpleNamespace(
        graph=demo.simulation.graph_file,
        study=demo.simulation.study_file,
        other=other,
        tables=[files / "mrna.tsv", files / "samples.tsv"],
        expression=files / "mrna.tsv",
        signatures=signatures_of(files / "mrna.tsv", folder),
        model=toy_model(demo, folder)[0],
        metabolite="C90001",
        is_small=True,
    )


def large(folder):
    cohorts, studies = data_folder() / "studies/tcga-pancancer", {}
    for code in ("KIRC", "LIHC"):
        studies[code] = folder / f"{code}.toml"
        studies[code].write_text(STUDY.format(cohorts / f"{code}_samples.tsv", cohorts / f"{code}_mrna.tsv.gz"))
    # flux_speed.py has a whole cohort.
    matrix = data_folder() / "studies/tcga-kich/kich-rsem-count-tcga-t.txt.gz"
    counts = pd.read_csv(matrix, sep="\t", index_col=0).iloc[:, -4:]
    (counts + 1).apply("log2").to_csv(folder / "four.csv")
    return SimpleNamespace(
        graph=write_full_graph_file(folder),
        signatures=signatures_of(cohorts / "KIRC_mrna.tsv.gz", folder),
        study=studies["KIRC"],
        other=studies["LIHC"],
        tables=[cohorts / "KIRC_mrna.tsv.gz", cohorts / "KIRC_samples.tsv"],
        expression=folder / "four.csv",
        model={"model": data_folder() / "models/recon3d/Recon3D.xml.gz"},
        metabolite="carnitine",
        is_small=False,
    )


def with_dataframes(study_file):
    """The study as a notebook has it."""
    study = moda.Study.from_file(study_file)
    omics = {
        name: dict(omic) | {"file": pd.read_csv(*omic.file.values(), sep="\t")} for name, omic in study.omics.items()
    }
    return moda.Study(**dict(study) | {"omics": omics})


def features(given, project, folder, on_server):
    """Each one's arguments, and the same as a call. They depend on those before them."""
    run, model = project.get_run, [part for role, file in given.model.items() for part in (f"--{role}", file)]
    yield ["build", given.graph], lambda: project.build(given.graph)
    yield ["info"], project.info
    guessed = folder / "guessed.toml"
    yield ["init", *given.tables, "-o", guessed], lambda: moda.init_study(*given.tables, output=guessed)
    yield ["check", given.study], lambda: project.check(with_dataframes(given.study))
    yield ["score", given.study, "--name", "staged"], lambda: project.score(given.study, name="staged")
    for stage in ("extract", "train", "detect", "publish"):
        yield [stage], getattr(project, stage)
    yield ["run", given.study, "--name", "whole"], lambda: project.run(given.study, name="whole")
    for table in (
        "hubs",
        "communities",
        "processes",
        "upstream",
        "hidden",
        "effects",
        "covariation",
        "skill",
        "pathways",
    ):
        yield [table], lambda table=table: getattr(run(), table)
    if not given.is_small:  # the simulated graph has no drugs
        yield ["drugs"], lambda: run().drugs
    yield ["upstream", given.signatures], lambda: project.upstream(pd.read_csv(given.signatures, index_col=0))
    yield ["runs"], project.runs
    yield ["query", HUBS], lambda: project.query(HUBS)
    best = run().scores["id"][0]
    yield ["explain", best], lambda: run().explain(best)
    yield ["report"], lambda: run().report()
    yield ["export", "-o", folder / "export"], lambda: run().export(folder / "export")
    yield ["compare"], lambda: project.compare().figure()
    yield ["use", "staged"], lambda: project.use("staged")
    yield ["validate", given.other], lambda: run().validate(given.other)
    if given.is_small:  # it is a number of runs
        few = ["--resamples", 1, "--seeds", 1]
        yield ["stability", given.study, *few], lambda: run().assess_stability(given.study, resamples=1, seeds=1)
    scaled = ["flux", given.expression, "--scale", "log2", *model]
    yield scaled, lambda: project.flux(given.expression, scale="log2", **given.model)
    yield ["knockout", given.metabolite, *model], lambda: project.knockout(given.metabolite, **given.model)
    yield ["drop", "staged"], lambda: project.drop("staged")
    if on_server:
        yield ["neo4j", "push", "--replace"], lambda: project.push(replace=True)
        yield ["neo4j", "bloom"], project.bloom
        yield ["neo4j", "gds"], project.gds


def timings(given, folder, store):
    """The command line goes first, and the API follows in the same workspace. Each leaves a copy of its run."""
    with (
        neo4j_server(folder) if store == "Neo4j" else nullcontext("") as uri,
        moda.Project(folder / "workspace", neo4j=uri) as project,
    ):
        for way in WAYS:
            (own := folder / way).mkdir()
            for arguments, call in features(given, project, own, bool(uri)):
                feature = " ".join(arguments[: 1 + (arguments[0] == "neo4j")])
                feature += " FILE" if arguments == ["upstream", given.signatures] else ""
                if way == "API" and not given.is_small and feature in TAKE_MINUTES:
                    continue
                command = [*MODA, "-w", project.path, "--neo4j", uri, *arguments]
                seconds, peak = measure(*command) if way == "CLI" else measure_call(call)
                yield {"feature": feature, "how": f"{store}, {way}", "cost": f"{seconds:.2f} s, {peak:.1f} GB"}
            if uri and way == "CLI":
                seconds, peak = measure(*MODA, "-w", folder / "colleague", "--neo4j", uri, "hubs")
                yield {"feature": "a colleague's hubs", "how": "Neo4j, CLI", "cost": f"{seconds:.2f} s, {peak:.1f} GB"}
            shutil.copytree(project.path / "runs/whole", own / "whole")
            project.drop("whole", force=True)


def main(root, size):
    (inputs := root / "inputs").mkdir(parents=True)
    given, rows = size(inputs), []
    for store in STORES:
        (root / store).mkdir()
        for row in timings(given, root / store, store):
            print(*row.values(), sep="\t", file=sys.stderr, flush=True)
            rows.append(row)
    table = pd.DataFrame(rows).pivot_table("cost", "feature", "how", "first", sort=False)
    print(size.__name__, table.fillna("").to_string(), sep="\n", flush=True)
    first, *others = (root / store / way / "whole" for store in STORES for way in WAYS)
    files = [each.name for each in first.iterdir() if each.name != "run.json"]
    for other in others:
        _, differing, missing = filecmp.cmpfiles(first, other, files, shallow=False)
        assert not differing + missing, (other, differing, missing)
    shutil.rmtree(root)


if __name__ == "__main__":
    os.environ["NEO4J_PASSWORD"] = os.urandom(12).hex()
    print(f"Importing Neo4j's driver: {measure(sys.executable, '-c', 'import neo4j')[0]:.2f} s")
    with scratch() as scratch_folder:
        for each in (small, large):
            if each.__name__ in sys.argv[1:] or not sys.argv[1:]:
                main(Path(scratch_folder, each.__name__), each)
