"""Ordinary exports from `moda init` alone, against pandas told exactly where to look."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from init_tables import GENES, SAMPLES, counts, guess, sample_table, write

from moda_graph import InputError, Study, init_study
from moda_loaders.omics.formats import Source, open_exports
from moda_loaders.omics.matrix import read_omics
from moda_loaders.omics.results import read_results

CASES = Path(__file__).parents[2] / "cases"
SIX = ["ctl1", "ctl2", "ctl3", "dis1", "dis2", "dis3"]


@pytest.fixture(autouse=True)
def _an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def first_answers(*files):
    """The study, with the first choice for each question; and the questions' topics."""
    topics = []
    path = init_study(*files, ask=lambda question: topics.append(question.topic) or question.choices[0])
    return Study.from_file(path), topics


def assert_reads_as(study, omic, scale, plain):
    """`plain` is features x samples. Features of one name keep their order."""
    assert {name: each.scale for name, each in study.omics.items()} == {omic: scale}
    matrix = read_omics(study.samples, study.omics)[1][omic]
    plain = plain.rename(columns=str).sort_index(key=lambda names: names.str.lower(), kind="stable")
    assert sorted(matrix.samples["id"]) == sorted(plain.columns)
    assert matrix.features["feature"].to_list() == list(plain.index)
    np.testing.assert_allclose(matrix.values.T, plain[matrix.samples["id"]].to_numpy(float))


def tabs(path, **options):
    return pd.read_csv(path, sep="\t", **options)


def last_six(table):
    return table.iloc[:, -6:].set_axis(SIX, axis=1)


def per_sample(pattern, **options):
    return lambda _: pd.DataFrame({name: tabs(CASES / pattern.format(name), **options).iloc[:6, 0] for name in SIX})


@pytest.mark.parametrize(
    ("files", "omic", "scale", "plainly"),
    [
        ("per-sample-htseq/*.txt", "mrna", "counts", per_sample("per-sample-htseq/{}.txt", header=None, index_col=0)),
        ("per-sample-rsem/*.results", "mrna", "counts", per_sample("per-sample-rsem/{}.genes.results", usecols=[0, 3], index_col=0)),
        ("long-table/data.csv", "protein", "log2", lambda path: pd.read_csv(path).pivot(index="UniProt", columns="SampleID", values="NPX")),
        ("decorated-sample-headings/diann.tsv", "protein", "linear", lambda path: last_six(tabs(path, index_col=0))),
        ("decorated-sample-headings/fragpipe.tsv", "protein", "linear", lambda path: last_six(tabs(path, index_col=0))),
        ("decorated-sample-headings/mzmine.csv", "metabolite", "linear", lambda path: last_six(pd.read_csv(path, index_col=0))),
        ("write-table-default/data.txt", "mrna", "counts", lambda path: pd.read_csv(path, sep=" ")),
        ("flag-columns/data.csv", "metabolite", "linear", lambda path: pd.read_csv(path, index_col=1).iloc[:, 1:].T),
        ("first-column-not-the-name/data.csv", "mrna", "counts", lambda path: last_six(pd.read_csv(path, index_col=1))),
        ("first-column-not-the-name/discoverer.tsv", "protein", "linear", lambda path: last_six(tabs(path, index_col=1))),
    ],
)  # fmt: skip
def test_an_export_needs_no_question(files, omic, scale, plainly):
    paths = sorted(CASES.glob(files))
    study, topics = first_answers(*paths, paths[0].with_name("samples.csv"))
    assert not topics
    assert_reads_as(study, omic, scale, plainly(paths[0]))


def named_peaks(table):
    """Those that are unknown go by their numbers."""
    names = table["Metabolite name"]
    return table.set_index(names.where(names != "Unknown", "unidentified peak " + table["Alignment ID"].astype(str)))


def test_a_table_of_mostly_text_is_no_sample_table():
    study, _ = first_answers(*sorted(CASES.glob("init-many-text-columns/*")))
    assert_reads_as(
        study, "metabolite", "linear", last_six(named_peaks(tabs(CASES / "init-many-text-columns/data.txt")))
    )


def test_a_row_longer_than_the_longest_cell_that_python_reads():
    plain = counts([f"P{number}" for number in range(10_000, 11_000)])
    lines = [["^TABLE_BEGIN"], ["", "TargetFullName", *["A protein with a long name" * 6] * len(plain)]]
    lines += [["", "UniProt", *plain.index], ["SampleId"], *([name, "", *plain[name]] for name in SAMPLES)]
    Path("wide.adat").write_text("".join("\t".join(map(str, line)) + "\n" for line in lines))
    assert_reads_as(first_answers("wide.adat", sample_table())[0], "protein", "linear", plain)


@pytest.mark.parametrize(
    ("case", "omic", "first", "second"),
    [
        ("seurat", "mrna", *GENES[:2]),
        ("cuffdiff", "mrna", *GENES[:2]),
        ("metaboanalyst", "metabolite", "Glycine", "Taurine"),
    ],
)
def test_results(case, omic, first, second):
    settings = guess(*CASES.glob(f"{case}-results/*")).study.results[omic]
    (table,) = read_results(settings.file[0], omic, settings)
    changes = dict(zip(table.features["feature"], table.statistics["log2_fold_change"], strict=True))
    assert len(changes) == 6
    assert (changes[first], changes[second]) == (2.1, -1.4)


def test_salmons_folders_with_a_table_of_genes():
    transcripts = [f"ENST{number:011}.1" for number in range(12)]
    reads = counts(transcripts) + 0.123
    for sample in SAMPLES:
        Path(f"salmon/{sample}").mkdir(parents=True)
        table = pd.DataFrame({"Length": 900, "EffectiveLength": 750.25, "TPM": 1.5, "NumReads": reads[sample]})
        table.rename_axis("Name").to_csv(f"salmon/{sample}/quant.sf", sep="\t")
    with pytest.raises(InputError, match=r"lists transcripts.*tx2gene"):
        guess("salmon", sample_table())
    genes = pd.Series(GENES * 2, [name.removesuffix(".1") for name in transcripts])
    genes.to_csv("tx2gene.csv", header=False)
    study = guess(*sorted(Path("salmon").iterdir()), "tx2gene.csv", sample_table()).study
    assert_reads_as(study, "mrna", "counts", reads.groupby(genes.to_numpy()).sum())


def test_a_folder_for_each_group():
    for sample in SAMPLES:
        write(f"{'control' if sample < 's07' else 'treated'}/{sample}.csv", counts()[sample].rename("count"))
    study = guess("control", "treated").study
    assert study.samples.contrasts == (("treated", "control"),)
    assert_reads_as(study, "mrna", "counts", counts())


def test_which_column_of_a_long_table_holds_the_values_is_asked():
    table = counts().rename_axis(index="gene", columns="sample").stack().rename("raw").to_frame()
    guessed = guess(write("long.csv", table.assign(corrected=table["raw"] * 2)), sample_table())
    assert guessed.questions == {"values": ["raw", "corrected"]}
    assert_reads_as(guessed.picking('values = "corrected"'), "mrna", "counts", counts() * 2)


def test_a_pool_that_has_a_groups_label_is_left_out():
    kinds = ["Sample"] * 11 + ["QC"]
    study = guess(write("counts.csv", counts()), sample_table(group=["control", "disease"] * 6, type=kinds)).study
    assert study.samples.exclude == ("s12",)


def test_a_table_of_identifiers_is_no_sample_table():
    ids = pd.DataFrame({"Entrez": [7157, 1956, 4609, 2597, 7431, 983]}, pd.Index(GENES, name="name"))
    study = guess(write("counts.csv", counts()), write("ids.csv", ids), sample_table()).study
    assert study.omics["mrna"].id_table.name == "ids.csv"


def biocrates(folder):
    table = pd.read_excel(path := folder / "extraction_data_MxP_Quant_500.xlsx", engine="calamine")
    table = table[table["Tissue"].notna()]
    return [path], table.set_index(table["Sample Bar Code"].astype(int)).iloc[:, 7:].T


def diann(folder):
    files = [folder / "report.pg_matrix.tsv.gz", folder / "sample_info.xlsx"]
    return files, tabs(files[0], index_col=0).iloc[:, 4:].set_axis(pd.read_excel(files[1], dtype=str)["name"], axis=1)


def fragpipe(folder):
    table = tabs(path := folder / "combined_proteins.tsv", index_col="Gene Names").filter(like="Razor")
    return [path], table.rename(columns=lambda heading: heading.split()[0])


def olink_wide(folder):
    table = pd.read_excel(path := folder / "npx_data1.xlsx", header=4, index_col=0, engine="calamine")
    return [path, folder / "npx_data1_meta.csv"], table.iloc[:, :184].filter(regex=r"^[AB]\d+$", axis=0).T


def olink_long(folder):
    table = tabs(path := folder / "olink_v1_example.txt.gz")
    return [path], table.pivot(index="UniProt", columns="SampleID", values="NPX").filter(like="Sample_")


def nightingale(folder):
    table = pd.read_excel(path := folder / "nightingale_v1_example.xlsx", header=9, index_col=2, engine="calamine")
    return [path], table.iloc[:, 2:].filter(regex=r"^ind\d", axis=0).T.replace("TAG", np.nan)


def somascan(folder):
    text = gzip.decompress((path := folder / "example_data10.adat.gz").read_bytes()).decode()
    table = pd.DataFrame([line.split("\t") for line in text.split("^TABLE_BEGIN")[1].splitlines()[1:]], dtype=object)
    about, samples = table.set_index(34).iloc[:, 34:], table[table[7] == "Sample"].set_index(6).iloc[:, 34:]
    return [path], samples.T.set_axis(
        about.loc["EntrezGeneSymbol"].str.strip().replace("", None).fillna(about.loc["SeqId"])
    )


def msdial(folder):
    table = tabs(path := folder / "MSDIAL_Alignment_result_LC-MS.txt", skiprows=4)
    return [path], named_peaks(table)[["1a", "1b", "2a", "2b"]]


def mzmine(folder):
    table = pd.read_csv(path := folder / "FeatureMatrix.csv.gz", index_col=0).filter(like="_rep")
    table = table.rename(index="unidentified peak {}".format, columns=lambda name: name.removesuffix(" Peak area"))
    return [path, folder / "MetaData.txt"], table


@pytest.mark.parametrize(
    ("plainly", "has_groups", "omic", "scale", "questions"),
    [
        (biocrates, True, "metabolite", "linear", ["group", "contrasts"]),
        (diann, True, "protein", "linear", ["contrasts"]),
        (fragpipe, False, "protein", "linear", []),
        (olink_wide, True, "protein", "log2", ["group"]),
        (olink_long, False, "protein", "log2", []),
        (nightingale, False, "metabolite", "linear", ["scale"]),
        (somascan, True, "protein", "linear", ["group", "contrasts"]),
        (msdial, True, "metabolite", "linear", ["contrasts"]),
        (mzmine, True, "metabolite", "linear", ["contrasts"]),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_a_vendors_file(real_data, plainly, has_groups, omic, scale, questions):
    files, plain = plainly(real_data / "exports" / plainly.__name__.partition("_")[0])
    if not has_groups:
        with pytest.raises(InputError, match=f"groups of its {plain.shape[1]} samples.*add a sample table"):
            guess(*files)
        groups = pd.Series(np.resize(["control", "disease"], plain.shape[1]), plain.columns, name="group")
        files.append(write("samples.csv", groups.rename_axis("sample")))
    study, topics = first_answers(*files)
    assert topics == questions
    assert_reads_as(study, omic, scale, plain)


def test_spectronauts_fragments_are_their_proteins(real_data):
    path = real_data / "exports/spectronaut/results.tsv.gz"
    with pytest.raises(InputError, match="only one sample"):
        guess(path)
    ((_, grid),) = open_exports([Source(path)], "protein")
    plain, cells = tabs(path).groupby("PG.ProteinGroups")["PG.Quantity"].first(), grid.cells[1:]
    assert dict(zip(cells[:, 0], cells[:, -1].cast(float), strict=True)) == pytest.approx(plain.to_dict())


def test_cuffdiffs_tested_genes(real_data):
    settings = guess(path := real_data / "exports/cuffdiff/gene_exp.diff.gz").study.results["mrna"]
    (table,) = read_results(path, "mrna", settings)
    read = table.statistics.set_axis(table.features["feature"].to_list()).dropna()
    plain = tabs(path, index_col=0).query("status == 'OK'").loc[read.index]
    assert len(read) == 11_915
    largest = read["log2_fold_change"].abs().max()
    changes = plain["log2(fold_change)"].clip(-largest, largest)
    np.testing.assert_allclose(read, np.column_stack([changes, plain["p_value"], plain["q_value"]]))
