"""Every real cohort and export, read by its study file in tests/real_studies, against pandas told exactly where to look."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from moda_graph import InputError, Study
from moda_loaders.omics.formats import Source, open_exports
from moda_loaders.omics.matrix import read_omics
from moda_loaders.omics.results import read_results
from moda_loaders.omics.samples import read_samples
from moda_loaders.omics.study_file import Samples
from moda_loaders.settings import read_toml, validate

STUDIES = Path(__file__).parents[2] / "real_studies"
TABS = {"sep": "\t"}
# Samples per group, features, and how pandas reads the first omic's first file into features x samples.
EXPECTED = {
    "breast-terunuma": ([65, 67], 333, {"header": [0, 1]}),
    "cbioportal": ([232, 80], 6, TABS),
    "covid-su": ([45, 82], 452, {"turn": True}),
    "covid-su-standardised": ([130, 133], 333, {"turn": True, "usecols": range(334)}),
    "gct": ([24, 24], 12_564, TABS | {"skiprows": 2}),
    "gdc-mirna": ([4, 4], 1881, None),
    "geo": ([19, 3], 123, TABS | {"comment": "!"}),
    "maxquant": ([5, 5], 773, None),
    "metaboanalyst": ([47, 30], 63, {"turn": True, "usecols": [0, *range(2, 65)]}),
    "metabolights": ([84, 48], 218, TABS),  # and one empty row
    "metabolon": ([65, 67], 536, None),
    "mixomics-breast": ([45, 30, 75], 184, TABS | {"turn": True}),
    "mwtab": ([6, 6], 142, None),
    "prostate-kunderfranco": ([14, 53], 18_322, TABS),
    "prostate-priolo": ([25, 60], 307, {"header": [0, 1]}),
    "prostate-priolo-workbook": ([25, 61], 307, None),
    "prostate-sreekumar": ([14, 16, 12], 195, {"header": [0, 1]}),
    "prostate-sreekumar-raw": ([16, 14], 196, {}),
    "tcga-kich": ([25, 60], 20_242, TABS),
    "tcga-prad-10k": ([42, 49], 10_000, TABS),
    "tcga-prad-xena": ([494, 52], 1881, None),
}


def study_of(name, real_data):
    return validate(Study, {"name": name} | read_toml(STUDIES / f"{name}.toml"), real_data / "study.toml")


def plainly_read(name, path, options):
    if name == "maxquant":
        table = pd.read_csv(path, sep="\t")
        real = table[["Reverse", "Potential contaminant", "Only identified by site"]].isna().all(axis=1)
        return table[real].filter(like="LFQ").rename(columns=lambda heading: heading.split()[-1])
    if name == "metabolon":
        return pd.read_excel(path, "OrigData", header=1, engine="openpyxl").rename(columns=str).iloc[-536:]
    if name == "prostate-priolo-workbook":
        return pd.read_excel(path, "Raw data Human tumors", engine="openpyxl").iloc[-307:]
    if name == "gdc-mirna":
        return pd.DataFrame({file.parent.name: pd.read_csv(file, sep="\t")["read_count"] for file in path.glob("*/*")})
    if name == "mwtab":
        header, _, *rows = (
            line.split("\t")
            for line in path.read_text().split("DATA_START\n")[1].split("\nMS_METABOLITE_DATA_END")[0].splitlines()
        )
        return pd.DataFrame(rows, columns=header)
    if name == "tcga-prad-xena":
        return pd.read_csv(path, sep="\t").filter(regex="-11A$").rename(columns=lambda heading: heading[:15])
    table = pd.read_csv(path, index_col=0, **{key: value for key, value in options.items() if key != "turn"})
    table.columns = table.columns.get_level_values(0)
    return table.T.rename(columns=str) if options.get("turn") else table


@pytest.mark.parametrize("name", EXPECTED)
def test_shape_and_values(name, real_data):
    sizes, features, options = EXPECTED[name]
    study = study_of(name, real_data)
    omic, matrix = next(iter(read_omics(study.samples, study.omics)[1].items()))
    assert matrix.samples["group"].value_counts().sort_index().tolist() == sizes and matrix.values.shape[1] == features
    plain = plainly_read(name, next(iter(study.omics[omic].file.values())), options)
    plain = plain[plain.index.notna() | plain.notna().any(axis=1)]
    rows = np.flatnonzero(matrix.samples["id"].isin(plain.columns))
    assert len(rows) >= min(sizes) - 1
    np.testing.assert_allclose(
        np.sort(matrix.values[rows]), np.sort(plain[matrix.samples["id"].iloc[rows]].to_numpy(float).T)
    )


@pytest.mark.parametrize(
    ("name", "rows", "gene", "change"), [("deseq2", 2831, "ENSG00000003249.15", 1.36), ("limma", 8366, "BBOX1", -0.95)]
)
def test_filtered_results(name, rows, gene, change, real_data):
    settings = study_of(name, real_data).results["mrna"]
    (table,) = read_results(settings.file[0], name, settings)
    assert len(table.statistics) == rows and table.filtered
    assert table.statistics["log2_fold_change"][table.features["feature"].index_of(gene)] == pytest.approx(
        change, abs=0.005
    )


def test_a_star_file(real_data):
    ((_, grid),) = open_exports([Source(real_data / "exports/gdc-star-counts/test_set_1.final.tsv.gz")], "mrna")
    cells = grid.cells
    assert cells.shape == (1 + 96 - 1, 3) and cells.row(1) == ("ENSG00000000003.15", "TSPAN6", "429")


@pytest.mark.parametrize(
    ("file", "columns", "sizes"),
    [
        (
            "gdc-star-counts/mrna_samplesheet.tsv",
            ("File ID", "Sample Type"),
            {"Primary Tumor": 500, "Solid Tissue Normal": 52},
        ),
        ("cbioportal/data_clinical_samples.txt", ("SAMPLE_ID", "SUBTYPE"), {"Luminal A": 235, "Luminal B": 131}),
    ],
)
def test_sample_tables(file, columns, sizes, real_data):
    sheet = read_samples(
        Samples(file=real_data / "exports" / file, id=columns[0], group=columns[1], contrasts=[list(sizes)]), {}
    )
    assert sheet.samples["group"].value_counts().to_dict() == sizes


@pytest.mark.parametrize(
    ("folder", "samples", "omic", "message"),
    [
        (
            "kidney-cosmos",
            {"file": "samples.tsv", "contrasts": [["tumour", "normal"]]},
            {"file": "phospho_raw.csv.gz", "scale": "linear", "sample_column": "phospho_column"},
            "phosphosites",
        ),
        (
            "mixomics-breast",
            {"file": "train_samples.tsv", "group": "subtype", "contrasts": [["Basal", "LumA"]]},
            {"file": "train_protein.tsv.gz", "scale": "log2"},
            "antibody names",
        ),
    ],
)
def test_what_is_out_of_scope_is_refused_by_name(folder, samples, omic, message, real_data, project):
    with pytest.raises(InputError, match=message):
        project.check(
            validate(
                Study,
                {"name": "x", "samples": samples, "omics": {"protein": omic}},
                real_data / "studies" / folder / "study.toml",
            )
        )
