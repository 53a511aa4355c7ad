import numpy as np
import pandas as pd
import pytest

from moda_loaders.errors import InputError
from moda_loaders.omics.matrix import read_matrix
from moda_loaders.omics.precomputed import read_features, read_seeds
from moda_loaders.omics.samples import read_samples
from moda_loaders.omics.study_file import Omic, Samples

SHEET = "Sample,Group,Patient,alias\nb,Tumour ,P1,y\na,normal,p1,x\nc,other,P2,z\nd,TUMOUR,,w\n"


def read(tmp_path, matrix, sheet=SHEET, contrasts=(("tumour", "normal"),), **omic):
    (tmp_path / "samples.csv").write_text(sheet)
    (tmp_path / "matrix.csv").write_text(matrix)
    samples = read_samples(Samples(file=tmp_path / "samples.csv", pair="patient", contrasts=contrasts))
    return read_matrix("mrna", Omic(file=tmp_path / "matrix.csv", **({"scale": "log2"} | omic)), samples)


def test_columns_are_matched_by_name_and_not_by_position(tmp_path):
    matrix = read(tmp_path, "gene,note,Y,z,x\nG2,text,1,9,2\nG1,text,3,9,4\n", sample_column="alias")
    assert (matrix.features, list(matrix.samples["group"]), matrix.samples_absent) == (
        ["G1", "G2"],
        ["normal", "tumour"],
        1,
    )
    assert matrix.samples["patient"].nunique() == 1
    np.testing.assert_array_equal(matrix.values, [[4, 2], [3, 1]])


@pytest.mark.parametrize(
    ("matrix", "options", "message"),
    [
        ("gene,a,b\nG,1,2\n", {"contrasts": [("tumor", "normal")]}, "no sample is in the group 'tumor'.*did you mean"),
        ("gene,a,b\nG,1,2\n", {"contrasts": [("normal", "Normal")]}, "compared with itself"),
        ("gene,a,b\nG,1,2\n", {"sheet": SHEET + "a,tumour,P9,v\n"}, "'a' appears in more than one row"),
        ("gene,q,r\nG,1,2\n", {}, "no column is headed by a sample"),
        ("gene,a,b\nG,1,2000\n", {}, "scale is 'log2', but its values reach 2000"),
        ("gene,a,b\nG,-1,2000\n", {"scale": "counts"}, "negative values"),
        ("gene,a,b\nG,1,12\n", {"scale": "counts"}, "largest value is only 12"),
    ],
)
def test_a_study_that_contradicts_itself_is_refused(tmp_path, matrix, options, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, matrix, **options)


@pytest.mark.parametrize("heading", ["p", "padj", "P.Value", "adj.P.Val", "FDR", "q_value"])
def test_a_raw_p_value_is_not_taken_for_an_importance(heading):
    with pytest.raises(InputError, match="smaller seems to be better"):
        read_features(pd.DataFrame({"node": ["A", "B"], heading: [0.1, 0.2]}))


@pytest.mark.parametrize("text", ["node,type\nAAA,mRNA\nBBB,mRNA\n", "AAA\nBBB\n"])
def test_no_seed_is_lost_as_a_header(tmp_path, text):
    (tmp_path / "seeds.csv").write_text(text)
    assert read_seeds(tmp_path / "seeds.csv") == ["AAA", "BBB"]
