"""One small study, in every layout."""

import gzip

import anndata
import numpy as np
import pandas as pd
import pytest
from source_files import tsv

from moda_loaders.errors import InputError
from moda_loaders.omics.matrix import read_omics
from moda_loaders.omics.precomputed import read_features, read_seeds
from moda_loaders.omics.study_file import StudyData
from moda_loaders.settings import validate

NAMES, GROUPS = ["1-a", "2-b", "3-c", "4-d"], ["tumour", "tumour", "normal", "normal"]
VALUES = pd.DataFrame(
    [[1.5, 2, 3, 4], [5, np.nan, 7, 8.25], [9, 10, 11, 12]], pd.Index(["AAA", "BBB", "CCC"], name="gene"), NAMES
)
CLEAN = VALUES.to_csv()
SHEET = "Sample,Group,Patient,alias\n2-b,Tumour ,P1,y\n1-a,TUMOUR,P2,x\n3-c,normal,p1,z\n4-d,normal,,w\n5-e,other,,v\n"
ROWS = [line.split(",") for line in CLEAN.splitlines()[1:]]


def read(tmp_path, files, samples=None, **omic):
    for name, content in ({"samples.csv": SHEET} | files).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    samples = {"contrasts": [("tumour", "normal")]} | ({"file": "samples.csv"} if samples is None else samples)
    study = {"name": "x", "samples": samples, "omics": {"mrna": {"file": "m", "scale": "log2"} | omic}}
    study = validate(StudyData, study, tmp_path / "study.toml")
    return read_omics(study.samples, study.omics)[1]["mrna"]


def assert_clean(matrix):
    assert [label.upper() for label in matrix.features["feature"]] == ["AAA", "BBB", "CCC"]
    assert list(matrix.samples["group"]) == GROUPS
    np.testing.assert_array_equal(matrix.values, VALUES.T)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.upper(),
        CLEAN.lower(),
        gzip.compress(CLEAN.encode()),
        ("Table 1;;\n\n" + CLEAN.replace(",", ";").replace(".", ",").replace("\n", "\r\n\r\n")).encode("utf-8-sig"),
        VALUES.T.to_csv(),
        "Table 1\nMade by,the lab\n" + VALUES.T.to_csv(),
        VALUES.T.reset_index().iloc[:, [1, 0, 2, 3]].to_csv(index=False),
        VALUES.T.assign(AGE=[50, 60, 70, 80], note="fine").to_csv(),
        VALUES.iloc[::-1, ::-1].to_csv(),
        VALUES.reset_index().iloc[:, ::-1].to_csv(index=False),
        VALUES.reset_index().to_csv(),
        CLEAN.removeprefix("gene,"),
        CLEAN + "Total,15.5,12,21,24.25\n",
        CLEAN.replace(",,", ",<LOD,"),
        VALUES.rename(columns=lambda name: "X" + name.replace("-", ".")).to_csv(),
        "#1.2\n3\t4\n" + tsv(("NAME", "Description", *NAMES), *((gene, "na", *cells) for gene, *cells in ROWS)),
        '# Program:featureCounts "-p" "-o"\n'
        + tsv(
            ("Geneid", "Length", *(f"/bam/{name}.bam" for name in NAMES)),
            *((gene, 101, *cells) for gene, *cells in ROWS),
        ),
    ],
    ids=range(18),
)
def test_with_a_sample_table(tmp_path, content):
    assert_clean(read(tmp_path, {"m": content}))


@pytest.mark.parametrize(
    ("content", "samples"),
    [
        (tsv(("gene", *NAMES), ("", *GROUPS), *ROWS), {}),
        (tsv(("gene", *NAMES), *ROWS, ("Class", *GROUPS)), {"group": "class"}),
        (VALUES.T.assign(Group=GROUPS).to_csv(), {}),
        (VALUES.T.assign(Group=GROUPS).iloc[:, ::-1].to_csv(), {"group": "Group"}),
        ("Title\n" + VALUES.T.assign(Group=GROUPS).reset_index().iloc[:, [3, 4, 1, 0, 2]].to_csv(index=False), {}),
        (CLEAN, {"groups": {"tumour": "[12]*", "normal": ["3-c", "4-d"]}}),
        (tsv(("Title",), ("", "", "ID", *NAMES), ("", "", "AGE", 5, 6, 7, 8), ("", "", "TISSUE", *GROUPS), ("BIOCHEMICAL", "MASS", "KEGG", 1, 2, 3, 4), *((gene, 9.5, "", *cells) for gene, *cells in ROWS)), {"covariates": "age"}),
        (tsv(("!Series_title", '"A, b"'), ("!Sample_characteristics_ch1", '"age: 5"', *(f'"tissue: {group}"' for group in GROUPS[1:])), ("!Sample_characteristics_ch1", '"tissue: tumour"', *['"age: 6"'] * 3), ("!series_matrix_table_begin",), ('"ID_REF"', *NAMES), *ROWS, ("!series_matrix_table_end",)), {"group": "tissue"}),
        (tsv(("#METABOLOMICS WORKBENCH",), ("MS_METABOLITE_DATA_START",), ("Samples", *NAMES), ("Factors", *(f"Sex:F | Tissue:{group}" for group in GROUPS)), *ROWS, ("MS_METABOLITE_DATA_END",)), {}),
        (CLEAN, {"file": "groups.cls"}),
    ],
    ids=range(10),
)  # fmt: skip
def test_without_a_sample_table(tmp_path, content, samples):
    assert_clean(read(tmp_path, {"m": content, "groups.cls": "4 2 1\n# normal tumour\n1 1 0 0\n"}, samples))


def test_one_file_per_group_is_matched_by_feature(tmp_path):
    files = {"t": VALUES.iloc[:, :2].assign(Entrez_Gene_Id=[1, 2, 3]).to_csv(), "n": VALUES.iloc[::-1, 2:].to_csv()}
    assert_clean(read(tmp_path, files, {}, file={"tumour": "t", "normal": "n"}))
    assert_clean(read(tmp_path, files, file=["t", "n"]))


def test_a_workbook_gives_the_sheet_with_the_samples(tmp_path):
    with pd.ExcelWriter(tmp_path / "m.xlsx") as workbook:
        pd.DataFrame({"notes": ["a", "b"]}).to_excel(workbook, sheet_name="Readme")
        VALUES.to_excel(workbook, sheet_name="Data", startrow=2, startcol=1)
    assert_clean(read(tmp_path, {}, file="m.xlsx"))
    with pd.ExcelWriter(tmp_path / "m.xlsx", mode="a", engine="openpyxl") as workbook:
        (VALUES * 2).to_excel(workbook, sheet_name="Scaled")
    with pytest.raises(InputError, match="'Data', 'Scaled' could each be meant"):
        read(tmp_path, {}, file="m.xlsx")
    assert_clean(read(tmp_path, {}, file="m.xlsx", sheet="data"))


def test_anndata_from_a_file_or_from_memory(tmp_path):
    data = anndata.AnnData(
        VALUES.T * 0, obs=pd.DataFrame({"kind": GROUPS, "age": [5, 6, 7, 8]}, NAMES), layers={"logs": VALUES.T}
    )
    data.write_h5ad(tmp_path / "m.h5ad")
    for source in ("m.h5ad", data):
        assert_clean(read(tmp_path, {}, {"group": "kind"}, file=source, values="logs"))


def test_maxquant_loses_its_decoys_and_contaminants(tmp_path):
    header = (
        "Protein IDs",
        "Majority protein IDs",
        *(f"{kind} {name}" for kind in ("Intensity", "LFQ intensity") for name in NAMES),
        "Reverse",
    )
    rows = [("", gene, 0, 0, 0, 0, *cells, "") for gene, *cells in ROWS] + [
        ("", "CON__P1", *[1] * 8, ""),
        ("", "P2", *[1] * 8, "+"),
    ]
    assert_clean(read(tmp_path, {"m": tsv(header, *rows)}))


def test_a_gdc_folder_is_matched_by_file_id(tmp_path):
    files = {
        "samples.csv": "File ID,Sample ID,group\n"
        + "".join(f"id{name},{name},{group}\n" for name, group in zip(NAMES, GROUPS, strict=True))
    }
    for name in NAMES:
        rows = [
            ("N_unmapped", "", 9, ""),
            *((gene, "x", 0, value) for gene, value in VALUES[name].items()),
            ("CCC_PAR_Y", "x", 0, 0),
        ]
        files[f"m/id{name}/a.star_gene_counts.tsv"] = "# gene-model: v36\n" + tsv(
            ("gene_id", "gene_name", "unstranded", "tpm_unstranded"), *rows
        )
    assert_clean(read(tmp_path, files, values="tpm_unstranded"))


def test_an_omic_may_have_other_names_and_fewer_samples(tmp_path):
    matrix = read(
        tmp_path, {"m": "gene,Y,v,z\nG,1,9,2\n"}, {"file": "samples.csv", "pair": "patient"}, sample_column="alias"
    )
    assert (matrix.values.tolist(), matrix.absent, matrix.samples["patient"].nunique()) == (
        [[1], [2]],
        ["1-a", "4-d"],
        1,
    )


def test_a_samples_barcode_finds_its_aliquot_but_a_patients_does_not(tmp_path):
    matrix = "gene,TCGA.AA.0001.11A.01R,TCGA.AA.0001.01B.01R,TCGA.AA.0001.01A.01R\nG,1,2,3\n"
    found = read(
        tmp_path, {"m": matrix, "samples.csv": "sample,group\nTCGA-AA-0001-01,tumour\nTCGA-AA-0001-11,normal\n"}
    )
    assert found.values.tolist() == [[3], [1]]
    with pytest.raises(InputError, match="no row or column is headed by a sample"):
        read(tmp_path, {"m": matrix, "samples.csv": "sample,group\nTCGA-AA-0001,tumour\nTCGA-AA-0002,normal\n"})


def many(values):
    return pd.DataFrame(values, [f"G{n}" for n in range(len(values))], NAMES).to_csv()


LOGS = np.random.default_rng(0).normal(8, 2, (50, 4))


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        (
            {},
            {"samples": {"file": "samples.csv", "contrasts": [("tumor", "normal")]}},
            "no sample is in the group 'tumor'.*did you mean",
        ),
        ({}, {"samples": {"contrasts": [("normal", "Normal")]}}, "compared with itself"),
        ({}, {"samples": {}}, "no row or column holds the groups"),
        ({"samples.csv": SHEET + "1-a,normal,P9,u\n"}, {}, "'1-a' appears in more than one row"),
        ({"m": "gene,x,y\nG,1,2\n"}, {}, 'add sample_column = "alias"'),
        ({"m": CLEAN.replace("2-b", "1-a")}, {}, "2 columns or rows stand for the sample '1-a'"),
        ({"m": CLEAN.replace(",7,", ",high,")}, {}, "'high' in column '3-c', row 'BBB'"),
        ({"m": CLEAN.replace("1.5", "#DIV/0!")}, {}, "'#DIV/0!' in column '1-a', row 'AAA'"),
        ({"m": many(2**LOGS)}, {}, "is 'log2', but its values reach.*looks like 'linear'"),
        ({"m": many(LOGS)}, {"scale": "linear"}, "as logarithms do.*looks like 'log2'"),
        ({"m": many(LOGS)}, {"scale": "counts"}, "largest value is only"),
        ({"m": many(LOGS - 8)}, {"scale": "linear"}, "negative values"),
        ({"m": many(LOGS)}, {"scale": "standardised"}, "not near zero"),
    ],
    ids=range(13),
)
def test_a_study_that_contradicts_itself_is_refused(tmp_path, files, options, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, {"m": CLEAN} | files, **options)


@pytest.mark.parametrize("heading", ["p", "padj", "P.Value", "adj.P.Val", "FDR", "q_value"])
def test_a_raw_p_value_is_not_taken_for_an_importance(heading):
    with pytest.raises(InputError, match="smaller seems to be better"):
        read_features(pd.DataFrame({"node": ["A", "B"], heading: [0.1, 0.2]}))


@pytest.mark.parametrize("text", ["node,type\nAAA,mRNA\nBBB,mRNA\n", "AAA\nBBB\n"])
def test_no_seed_is_lost_as_a_header(tmp_path, text):
    (tmp_path / "seeds.csv").write_text(text)
    assert read_seeds(tmp_path / "seeds.csv") == ["AAA", "BBB"]
