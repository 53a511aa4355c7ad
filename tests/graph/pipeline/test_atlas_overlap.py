"""A table that holds a study's own samples is found, however the study's file differs from it."""

import numpy as np
import pandas as pd
import pytest
from atlases import atlas_file, cohort, entry
from writing import frames

from moda_graph import Project, Study
from moda_graph.pipeline.atlas_overlap import tables_holding
from moda_graph.pipeline.prepare import prepare
from moda_graph.pipeline.snapshot import snapshot_of

OWN = cohort(1)


@pytest.fixture(scope="module")
def known(tmp_path_factory):
    folder = tmp_path_factory.mktemp("overlap")
    with Project(folder / "workspace") as project:
        project.build(atlas_file(folder, entry("lab", ["own.csv", "other.csv"]), own=OWN, other=cohort(2)))
        yield snapshot_of(project.store)


@pytest.mark.parametrize(
    ("matrix", "scale", "found"),
    [
        (OWN.round(2), "log2", True),
        (OWN.drop(OWN.index[::5]), "log2", True),
        (np.exp2(OWN) * range(1, 25), "linear", True),
        (((OWN.T - OWN.T.mean()) / OWN.T.std()).T, "standardised", True),
        (OWN.iloc[:, [9, 2, 7, 4, 11, 0]], "log2", True),
        (OWN.iloc[:, :6].join(cohort(3)), "log2", True),
        (OWN.mask(np.random.default_rng(0).random(OWN.shape) < 0.1), "log2", True),
        (cohort(3), "log2", False),
        (cohort(3, 6), "log2", False),
        (cohort(3, 200), "log2", False),
    ],
)
def test_samples_are_known_by_their_values(known, matrix, scale, found):
    names = [f"renamed {n}" for n in range(matrix.shape[1])]
    samples = pd.DataFrame({"sample": names, "group": ["well", "ill"] * (len(names) // 2)})
    study = Study(
        name="study",
        samples={"file": samples, "contrasts": [["ill", "well"]], "keep": "*"},
        omics={"mrna": {"file": matrix.set_axis(names, axis=1).T, "scale": scale}},
    )
    _, prepared = prepare(study, study.samples, known.resolver)
    assert tables_holding(prepared, known.atlas) == (["lab/own"] if found else [])


def test_a_run_records_what_it_leaves_out(project, demo, demo_workspace):
    study = project.path / demo.simulation.study_file.relative_to(demo_workspace)
    graph, matrix = study.with_name(demo.simulation.graph_file.name), frames(demo)[1]
    matrix.apply(np.random.default_rng(0).permutation, axis=1, result_type="broadcast").to_csv(study.with_name("x.csv"))
    graph.write_text(graph.read_text() + entry("lab", ["mrna.tsv", "x.csv"]))
    project.build(graph)
    project.score(study, name="draft")
    record = project.store.workspace.records("drafts")["draft"]
    assert record.atlas_left_out == ["lab/mrna"] and sum("'lab/mrna'" in each for each in record.caveats) == 1
