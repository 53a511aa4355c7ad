"""The atlas's tables, against NumPy's correlations of the values that went in."""

import numpy as np
import pandas as pd
import pytest
from atlases import GENES, IDS, atlas_file, cohort, entry
from source_files import hpa_table, zipped

from moda_graph.pipeline.atlas_logs import atlas_logs
from moda_loaders.atlas import axes
from moda_loaders.atlas.build import with_atlas
from moda_loaders.atlas.table import AtlasTable
from moda_loaders.errors import InputError
from moda_loaders.knowledge import streams
from moda_loaders.knowledge.build import build_graph
from moda_loaders.knowledge.registry import read_graph_file

LAB = entry("lab", "a.csv")
HPA = 'hpa = "cells.zip"\n'


def built(path):
    sources = read_graph_file(path)
    return with_atlas(build_graph(sources), sources, atlas_logs)


def only_table(path):
    graph = built(path)
    ((name, content),) = graph.atlas.items()
    return AtlasTable.unpack(name, graph.manifest["atlas"][name], content)


def assert_describes(table, logs):
    logs = logs.rename(IDS).sort_index()
    assert (table.ids, table.samples) == (logs.index.tolist(), logs.shape[1])
    vectors = table.vectors.astype(float)
    np.testing.assert_allclose(vectors @ vectors.T, np.corrcoef(logs), atol=2e-3)
    np.testing.assert_allclose(table.level, logs.mean(axis=1), atol=1e-4)
    np.testing.assert_allclose(table.spread, logs.std(axis=1), atol=1e-4)


@pytest.mark.parametrize("samples", [24, 120])
@pytest.mark.parametrize("layout", ["plain", "turned", "groups", "turned groups", "numbered samples"])
def test_dot_products_are_correlations_in_any_layout(tmp_path, layout, samples):
    written = values = cohort(1, samples)
    if "numbered" in layout:
        written = values.set_axis(range(1, samples + 1), axis=1)
    if "groups" in layout:
        written = pd.concat([pd.DataFrame([["ill", "well"] * (samples // 2)], ["group"], values.columns), values])
    table = only_table(atlas_file(tmp_path, LAB, a=written.T if "turned" in layout else written))
    assert (table.name, table.family, table.public, table.vectors.dtype) == ("lab/a", "gene", False, np.float16)
    assert_describes(table, values)


@pytest.mark.parametrize("samples", [24, 120])
def test_fewer_axes_are_the_leading_ones_whatever_the_order_of_samples(monkeypatch, samples):
    monkeypatch.setattr(axes, "MOST_AXES", 3)
    values = cohort(1, samples).to_numpy()
    variances, directions = np.linalg.eigh(np.corrcoef(values))
    vectors = axes.principal_vectors(values)
    np.testing.assert_allclose(vectors @ vectors.T, directions[:, -3:] * variances[-3:] @ directions[:, -3:].T)
    np.testing.assert_allclose(axes.principal_vectors(values[:, ::-1]), vectors)


def test_linear_values_are_logged_and_a_samples_dilution_is_taken_out(tmp_path):
    text, linear = entry("lab", "a.csv", "linear"), np.exp2(cohort(1))
    assert_describes(only_table(atlas_file(tmp_path, text + 'normalise = "none"', a=linear)), cohort(1))
    plain, diluted = (only_table(atlas_file(tmp_path, text, a=each)) for each in (linear, linear * range(1, 25)))
    np.testing.assert_allclose(plain.vectors, diluted.vectors, atol=1e-3)


def test_features_are_averaged_and_useless_molecules_dropped(tmp_path):
    values = cohort(1)
    written = pd.concat([values, cohort(2).iloc[:1].set_axis(values.columns, axis=1), values[:1].set_axis(["NOTHING"])])
    written.loc["GENE2"], written.iloc[2, :13] = 7, np.nan
    expected = written.groupby(level=0).mean().drop(["GENE2", "GENE3", "NOTHING"])
    assert_describes(only_table(atlas_file(tmp_path, LAB, a=written)), expected)


def test_an_id_table_names_the_features(tmp_path):
    probes = [f"probe_{n}_at" for n in range(len(GENES))]
    ids = pd.DataFrame({"Gene symbol": GENES}, pd.Index(probes, name="probe"))
    path = atlas_file(tmp_path, LAB + 'id_table = "ids.csv"', a=cohort(1).set_axis(probes), ids=ids)
    assert_describes(only_table(path), cohort(1))


@pytest.mark.parametrize("shuffled", [False, True])
def test_a_long_table_is_read_in_batches(tmp_path, monkeypatch, shuffled):
    monkeypatch.setattr(streams, "_BLOCK_BYTES", 2000)
    monkeypatch.setattr(streams, "_BATCH_ROWS", 100)
    linear = np.exp2(cohort(1) - 8).round(1)
    header, *lines = hpa_table(linear, "Cell line").splitlines()
    lines = np.random.default_rng(0).permutation(lines) if shuffled else lines
    text = "\n".join([f"{header}\tTPM", *(f"{line}\t1" for line in lines)])
    (tmp_path / "cells.zip").write_bytes(zipped("rna_celline.tsv", text))
    table = only_table(atlas_file(tmp_path, HPA))
    assert (table.name, table.public) == ("hpa/rna_celline", True)
    assert_describes(table, np.log2(linear + 1))


def test_the_fingerprint_covers_the_atlas_and_the_manifest_says_where_it_came_from(tmp_path):
    bare = atlas_file(tmp_path)
    assert (without := built(bare).manifest) == build_graph(read_graph_file(bare)).manifest
    first, again, other, public = (
        built(atlas_file(tmp_path, LAB + extra, a=cohort(seed))).manifest
        for seed, extra in ((1, ""), (1, ""), (2, ""), (1, 'public = true\nlicence = "ours"\nversion = "3"'))
    )
    assert first == again and len({each["fingerprint"] for each in (without, first, other, public)}) == 4
    stated = {"file": "a.csv", "licence": "ours", "version": "3", "samples": 24, "molecules": 80, "axes": 23}
    assert stated.items() <= public["atlas"]["lab/a"].items()


def test_a_file_beside_the_published_cohorts_does_not_become_public(tmp_path):
    (tmp_path / "cohorts").mkdir()
    cohort(1).to_csv(tmp_path / "cohorts/OURS_metdata.csv")
    with pytest.raises(InputError, match=r"cohorts: it holds no table.*published names"):
        built(atlas_file(tmp_path, 'reznik = "cohorts"'))


@pytest.mark.parametrize(
    ("text", "matrix", "message"),
    [
        (LAB, cohort(1, 4), r"a\.csv: it has 4 samples"),
        (LAB, cohort(1) * 0 + 1, r"a\.csv: only 0 of its 80 known molecules vary"),
        (LAB, np.exp2(cohort(1)), r"a\.csv: the scale is 'log2', but"),
        (LAB, cohort(1).astype(str).replace(str(cohort(1).iloc[5, 5]), "oops"), r"a\.csv: 'oops' in column 's1-5'"),
        (entry("lab", "a.csv", omic="metabolite"), cohort(1), r"a\.csv: the graph knows 0 of its \d+ features"),
        (entry("lab", "a.csv", omic="mirna"), pd.concat([cohort(1)] * 2), r"a\.csv: the graph knows 0 of"),
        (LAB, pd.concat([cohort(1).T] * 2), r"a\.csv: 2 columns or rows stand for the sample 's1-0'"),
        (entry("lab", "a.csv", omic="lipid"), cohort(1), r"'atlas\.lab\.omic' cannot be 'lipid'"),
        (entry("lab", "b.csv"), cohort(1), r"b\.csv: no such file"),
        (entry("lab", ["a.csv", "a.csv"]), cohort(1), r"also makes the table 'lab/a'"),
        (LAB + 'id_table = ["a.csv", "a.csv"]', cohort(1), r"2 id tables for 1 paths"),
        (LAB + "publik = true", cohort(1), r"did you mean 'public'"),
        ('hpa = "a.csv"', cohort(1), r"a\.csv: it is not one of the source's files"),
    ],
)
def test_a_bad_matrix_gets_one_clear_error(tmp_path, text, matrix, message):
    with pytest.raises(InputError, match=message):
        built(atlas_file(tmp_path, text, a=matrix))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("ENSG00000000001\t-\tpart 0\t5", "1 of its rows repeat"),
        ("ENSG00000000001\t-\tliver\thigh", "'high', the nTPM of ENSG00000000001 in liver"),
        ("ENSG00000000001\t-\tliver\t-2", "'-2', the nTPM"),
        ("ENSG00000000001\t-\t\t2", "a row lacks its gene or its sample"),
    ],
)
def test_a_bad_long_table_gets_one_clear_error(tmp_path, line, message):
    (tmp_path / "cells.zip").write_bytes(zipped("cells.tsv", hpa_table(cohort(1)) + line))
    with pytest.raises(InputError, match=rf"Source 'hpa': .*cells\.zip: {message}"):
        built(atlas_file(tmp_path, HPA))
