"""Each shape of export gives the values of the plain matrix, or a refusal with the cause."""

import numpy as np
import pandas as pd
import pytest
from source_files import tsv

from moda_loaders.errors import InputError
from moda_loaders.omics.matrix import read_omics
from moda_loaders.omics.study_file import Omic, Samples

NAMES = ["ctl1", "ctl2", "dis1", "dis2"]
GENES = ["EGFR", "MYC", "TP53"]
VALUES = pd.DataFrame(np.arange(100, 1300, 100).reshape(3, 4), pd.Index(GENES, name="gene"), NAMES)
LONG = VALUES.rename_axis(columns="sample").stack().rename("value").reset_index()
SHEET = pd.DataFrame({"sample": NAMES, "group": ["ctl", "ctl", "dis", "dis"]})
TRANSCRIPTS = [f"ENST{number:011}.2" for number in range(6)]


@pytest.fixture
def read(tmp_path):
    def reading(files, sheet=SHEET, **omic):
        files = files if isinstance(files, dict) else {"m": files}
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(content if isinstance(content, str) else content.to_csv(index=False))
        settings = Omic(file=tmp_path / "m" if "m" in files else tmp_path, scale="linear", **omic)
        return read_omics(Samples(file=sheet, contrasts=[("dis", "ctl")]), {"mrna": settings})[1]["mrna"]

    return reading


def assert_plain(matrix, features=GENES, values=VALUES):
    assert matrix.features["feature"].to_list() == features
    np.testing.assert_allclose(matrix.values.T, values)


def headed(*patterns):
    """The first pattern heads the values, and the others head other numbers."""
    parts = [(VALUES + 7 * number).rename(columns=pattern.format) for number, pattern in enumerate(patterns)]
    return pd.concat(parts[::-1], axis=1).assign(Peptides=[1, 5, 9]).reset_index()


@pytest.mark.parametrize(
    "table",
    [
        LONG,
        LONG.iloc[::-1, ::-1],
        LONG.set_axis(["gene", "name", "value"], axis=1),
        LONG.set_axis(["Var1", "Var2", "value"], axis=1),
        LONG.set_axis(["variable", "SampleID", "signal"], axis=1),
        LONG.assign(age=[50, 60, 70, 80] * 3, LOD=np.repeat([1, 2, 3], 4), Index=range(12)),
        pd.concat([LONG.assign(peptide="AAK", FG=1), LONG.assign(peptide="CCR", FG=2)]),
        pd.concat([LONG.assign(AssayType="assay"), LONG[:4].assign(gene="EXT1", AssayType="ext_ctrl")]),
        LONG.assign(sample="C:/runs/" + LONG["sample"] + ".raw").rename(columns={"sample": "File.Name"}),
        VALUES.T.assign(run=list("xyxy"), compound=list("aabb"), count="many").to_csv(),
        headed("star/{}/Aligned.out.bam"),
        "Export of 3 May\n\n" + LONG.to_csv(),
        headed("{} MaxLFQ Intensity", "{} Intensity", "{} Unique Spectral Count", "{} Spectral Count"),
        headed("[1] {}.raw.PG.Quantity", "[1] {}.raw.PG.NrOfPrecursors"),
        headed("datafile:{}.mzML:area", "datafile:{}.mzML:height"),
        headed("{}.MaxLFQ.Intensity", "{}.Intensity"),
        headed("Abundances (Normalized): F1: {}, Sample", "Abundance: F1: {}, Sample"),
        headed("{}_count", "{}_FPKM"),
        headed("20240105_{}_Slot2-4_S7"),
        headed("{}").assign(**{"Peptide count": 3, "PSM count": 4}),
        tsv(("Assay", *GENES), ("Uniprot ID", "", "", ""), *VALUES.T.itertuples(), ("LOD", 1, 2, 3)),
        tsv(
            ("Sample ID", "Time", *GENES), ("", "LOD [µM]", 1, 2, 3), *((name, "9:15", *VALUES[name]) for name in NAMES)
        ),
        VALUES.T.assign(High_lactate=[0, 1, 0, 0], Low_glucose=0).to_csv(),
        VALUES.to_csv(sep=" ", index_label=False),
    ],
    ids=range(24),
)
def test_one_file(read, table):
    assert_plain(read(table))


@pytest.mark.parametrize(
    ("table", "values"), [(LONG.assign(raw=LONG["value"] + 7), "raw"), (headed("{} Intensity", "{} iBAQ"), "ibaq")]
)
def test_another_quantity_can_be_named(read, table, values):
    assert_plain(read(table, values=values), values=VALUES + 7)


@pytest.mark.parametrize(("pattern", "added"), [("{} Intensity", 7), ("/data/{}.raw", 0)])
def test_the_sample_table_may_have_the_decorations(read, pattern, added):
    sheet = SHEET.assign(sample=[pattern.format(name) for name in NAMES])
    assert_plain(read(headed("{} MaxLFQ Intensity", "{} Intensity"), sheet), values=VALUES + added)


def test_two_columns_may_name_a_sample_together(read):
    table = LONG.assign(arm=LONG["sample"].str[:3], mouse=LONG["sample"].str[3]).drop(columns="sample")
    assert_plain(read(table, SHEET.assign(sample=["ctl_1", "ctl_2", "dis_1", "dis_2"])))


def test_one_protein_on_two_panels_is_two_features(read):
    table = pd.concat([LONG.assign(Panel="a"), LONG[:4].assign(Panel="b", value=5)])
    assert read(table).values[0].tolist() == [100, 5, 500, 900]


def test_repeated_runs_are_matched_in_order_only_if_the_order_cannot_matter(read):
    table = VALUES.set_axis(["61_A_9.d", "61_B_3.d", "62_A_8.d", "62_B_4.d"], axis=1).reset_index()
    sheet = SHEET.assign(sample=["61_1", "61_2", "62_1", "62_2"])
    assert_plain(matrix := read(table, sheet))
    assert matrix.notes == ["Samples were found by a part of each heading: '61_1' is '61_A_9'."]
    with pytest.raises(InputError, match="no row or column is headed by a sample"):
        read(table, sheet.assign(visit=[1, 2, 1, 2]))


def each_sample(path, lines):
    return {path.format(name): tsv(*lines(VALUES[name])) for name in NAMES}


def halves(values):
    return np.repeat(values.to_numpy() / 2, 2)


def salmon(names):
    header = ("Name", "Length", "EffectiveLength", "TPM", "NumReads")
    return lambda values: [header, *((name, 9, 8.5, 1, half) for name, half in zip(names, halves(values), strict=True))]


@pytest.mark.parametrize(
    "files",
    [
        each_sample("{}_counts.txt", lambda values: [*values.items(), ("__no_feature", 9)]) | {"samples.csv": SHEET},
        each_sample("GSM1_{}.tsv", lambda values: [("gene", "hits"), *values.sample(3, random_state=values.sum()).items()]),
        each_sample("{}ReadsPerGene.out.tab", lambda values: [("N_unmapped", 1, 1, 1), *((*each, 2, 3) for each in values.items())]),
        each_sample("{}/salmon/quant.sf", salmon([f"{gene}-20{number}" for gene in GENES for number in (1, 2)])),
        each_sample("{}.isoforms.results", lambda values: [("transcript_id", "gene_id", "expected_count", "TPM", "IsoPct"), *zip(TRANSCRIPTS, np.repeat(GENES, 2), halves(values), range(6), range(6), strict=True)]),
        each_sample("{}/abundance.tsv", lambda values: [("target_id", "length", "eff_length", "est_counts", "tpm"), *((gene, 9, 8, value, 1) for gene, value in values.items())]),
    ],
    ids=range(6),
)  # fmt: skip
def test_a_file_for_each_sample(read, files):
    assert_plain(read(files))


def test_gencodes_headers_give_the_genes(read):
    genes = [f"ENSG{number:011}.5" for number in range(3)]
    names = [
        f"{name}|{genes[n // 2]}|-|-|x-201|{GENES[n // 2]}|900|protein_coding|" for n, name in enumerate(TRANSCRIPTS)
    ]
    assert_plain(matrix := read(each_sample("{}/quant.sf", salmon(names))), genes)
    assert matrix.features["name gene_name"].to_list() == GENES


def test_transcripts_that_the_table_lacks_are_named(read):
    table = pd.DataFrame({"gene": np.repeat(GENES, 2), "transcript": TRANSCRIPTS})[:-1]
    matrix = read(each_sample("{}/quant.sf", salmon(TRANSCRIPTS)), id_table=table)
    assert_plain(matrix, values=VALUES.mul([1, 1, 0.5], axis=0))
    assert TRANSCRIPTS[-1] in matrix.notes[-1]


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        (pd.concat([LONG, LONG[:1].assign(value=1)]), {}, "'ctl1' has several values of 'value' for 'EGFR'"),
        (LONG, {"values": "valeu"}, "no column 'valeu'; did you mean 'value'"),
        (headed("{} Intensity"), {"values": "iBAQ"}, "no sample's heading has 'iBAQ'; choose from 'Intensity'"),
        (headed("{}_pre", "{}_post"), {}, "no row or column is headed by a sample"),
        (each_sample("{}.txt", lambda values: values[: 2 + (values.name < "dis2")].items()), {}, "dis2.txt: its features differ"),
        (each_sample("{}/quant.sf", salmon(TRANSCRIPTS)), {}, "lists transcripts.*as `id_table`"),
        ({"samples.csv": SHEET}, {}, "no file in the folder holds the values of one sample"),
    ],
    ids=range(7),
)  # fmt: skip
def test_a_doubtful_export_is_refused(read, files, options, message):
    with pytest.raises(InputError, match=message):
        read(files, **options)
