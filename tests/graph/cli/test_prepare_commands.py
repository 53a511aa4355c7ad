import json
import re
import tomllib

import pandas as pd
import pytest
from publishers import gdc_answers
from source_files import tsv
from writing import snapshot

from moda_graph import Study
from moda_loaders.omics import tcga


@pytest.fixture
def files(project, tmp_path, monkeypatch):
    """The demo's sample table and matrix, and an empty folder to work in."""
    monkeypatch.chdir(tmp_path)
    return pd.read_csv(project.path / "simulated/samples.tsv", sep="\t"), pd.read_csv(
        project.path / "simulated/mrna.tsv", sep="\t", index_col=0
    )


def checked(moda, *arguments):
    return json.loads(moda("check", *arguments, "--format", "json").stdout)


def test_init_then_run_gives_the_result_of_a_written_study_file(moda, project, demo, files, tmp_path):
    files[0].to_csv("my samples.csv", sep=";", index=False)
    files[1].T.to_excel("values.xlsx")
    moda("init", "values.xlsx", "my samples.csv", "--name", "a 'b'")
    moda("run", "study.toml")
    assert project.get_run("a 'b'").scores.equals(demo.run.scores)
    assert "already exists" in moda("init", "values.xlsx", "my samples.csv", status=1).stderr


@pytest.mark.parametrize("layout", ["row", "column", "files"])
def test_init_finds_groups_without_a_sample_table(moda, files, layout):
    samples, matrix = files
    groups = samples.set_index("sample")["group"]
    tables = {
        "row": {"m.csv": pd.concat([groups.to_frame().T, matrix])},
        "column": {"m.csv": matrix.T.assign(status=groups)},
        "files": {f"{group}.csv": matrix[members.index] for group, members in groups.groupby(groups)},
    }[layout]
    for name, table in tables.items():
        table.to_csv(name)
    moda("init", *tables)
    (contrast,) = checked(moda, "--table", "contrasts")
    assert [contrast[key] for key in ("case", "reference", "cases", "references")] == ["disease", "healthy", 30, 30]
    assert checked(moda)[0]["mapped"] == len(matrix)


def test_check_counts_what_a_run_would_use_and_writes_nothing(moda, project, files):
    matrix = files[1].iloc[:, 1:].rename({files[1].index[0]: "NOSUCH"})
    matrix.iloc[1, ::2] = None
    matrix.to_csv(project.path / "simulated/mrna.tsv", sep="\t")
    before = snapshot(project.path)
    result = moda("check", project.path / "simulated/study.toml", "--format", "json")
    (row,) = json.loads(result.stdout)
    assert (row["groups"], row["features"] - row["mapped"], row["lost"]) == ({"disease": 30, "healthy": 29}, 1, 1)
    assert all(text in result.stderr for text in ("'NOSUCH'", "'P01-healthy'", "missing mostly in disease"))
    assert "partly paired" in moda("check", project.path / "simulated/study.toml").stdout
    assert snapshot(project.path) == before


def test_results_stand_in_for_samples_and_a_filtered_table_names_no_hidden_hub(moda, project, demo, files):
    table = demo.run.importance.set_index("feature")[["log2_fold_change", "p_value", "fdr"]].set_axis(
        ["logFC", "PValue", "FDR"], axis=1
    )
    for name, rows in (("whole", table), ("filtered", table[table["PValue"] < 0.2])):
        rows.to_csv(f"{name}.csv")
        moda("init", f"{name}.csv", "-o", f"{name}.toml")
        assert ("was filtered" in moda("run", f"{name}.toml").stderr) == (name == "filtered")
    whole = project.get_run("whole")
    assert demo.simulation.hidden <= {*whole.hubs["symbol"], *whole.candidates["symbol"]}
    assert set(project.get_run("filtered").hubs["role"]) == {"measured", "upstream"}


@pytest.fixture
def gdc(serve, tmp_path, monkeypatch):
    """Six patients with a tumour and a normal sample, and the complications of the real portal."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tcga, "_PAGE", 5)
    barcodes = [f"TCGA-AA-000{n}-{kind}-01R-A000-07" for n in range(6) for kind in ("01A", "11A")]
    barcodes += ["TCGA-AA-0000-01A-01R-A999-07", "TCGA-AA-0001-01B-01R-A000-07", "TCGA-AA-0002-06A-01R-A000-07"]
    contents = {}
    for n, _ in enumerate(barcodes):
        genes = [(f"ENSG{gene:011}.1", f"SIM{gene}", 100 + n * gene, 0.5 + n) for gene in range(1, 5)]
        contents[f"mrna{n}"] = "# gene-model\n" + tsv(
            ("gene_id", "gene_name", "unstranded", "tpm_unstranded"), ("N_unmapped", "", 9, ""), *genes
        )
        contents[f"mirna{n}"] = tsv(("miRNA_ID", "read_count"), ("hsa-mir-21", 500 + n), ("hsa-mir-22", 90))
    stages = ["T2a", "T2b", "T2c", "T3a", "T3b", "T3"]
    cases = [
        {"submitter_id": f"TCGA-AA-000{n}", "diagnoses": [{"diagnosis_is_primary_disease": False, "ajcc_pathologic_t": "T4"}, {"diagnosis_is_primary_disease": ["true", True][n % 2], "ajcc_pathologic_t": stage}]}
        for n, stage in enumerate(stages)
    ]  # fmt: skip
    cases[0] |= {
        "demographic": {"vital_status": "Dead", "days_to_death": 300},
        "follow_ups": [{"days_to_follow_up": 200}],
    }
    cases[1] |= {
        "demographic": {"vital_status": "Alive"},
        "follow_ups": [{"days_to_follow_up": 900}, {"days_to_follow_up": None}],
    }
    cases[1]["diagnoses"][1]["days_to_last_follow_up"] = 400.0
    cases[2] |= {
        "demographic": {"vital_status": "Dead", "days_to_death": None},
        "follow_ups": [{"days_to_follow_up": 50}],
    }

    files = {omic: {f"{omic}{n}": barcode for n, barcode in enumerate(barcodes)} for omic in ("mrna", "mirna")}
    return serve(gdc_answers({"TCGA-PRAD": (files, cases)}, contents))


def test_tcga_writes_a_study_and_resumes_after_a_failure(moda, gdc, tmp_path):
    gdc.faults = {"/mrna1": ["wrong content"], "/mrna3": [403], "/cases": [500]}
    assert "refused (403)" in moda("tcga", "prad", status=1).stderr and not (tmp_path / "TCGA-PRAD/study.toml").exists()
    gdc.calls.clear()
    moda("tcga", "TCGA-PRAD")
    assert sum("/data/" in path for path, *_ in gdc.calls) == 24 - 3

    folder = tmp_path / "TCGA-PRAD"
    counts, tpm = (pd.read_csv(folder / f"mrna_{name}.tsv.gz", sep="\t") for name in ("counts", "tpm"))
    assert counts.shape == (4, 14) and (
        counts["TCGA-AA-0000-01A"][0],
        counts["TCGA-AA-0000-11A"][0],
        tpm["TCGA-AA-0000-01A"][0],
    ) == (112, 101, 12.5)
    assert tomllib.loads((folder / "study.toml").read_text())["samples"]["contrasts"] == [
        ["T2", "normal"],
        ["T3", "normal"],
        ["T3", "T2"],
    ]
    survival = pd.read_csv(folder / "samples.tsv", sep="\t").query("group == 'tumour'")[["OS", "OS.time"]]
    assert survival.fillna(-1).to_numpy().tolist() == [[1, 300], [0, 900]] + [[-1, -1]] * 4
    designs = checked(moda, folder / "study.toml", "--table", "contrasts")
    assert [(each["cases"], each["references"], each["pairs"]) for each in designs] == [
        (3, 6, 3),
        (3, 6, 3),
        (3, 3, 0),
    ] * 2


@pytest.mark.parametrize(("code", "message"), [("LUDA", "no open mRNA files"), ("../x", "not a TCGA project")])
def test_tcga_names_an_unknown_project(moda, gdc, code, message):
    assert message in moda("tcga", code, status=1).stderr


def test_a_study_file_as_windows_or_a_person_saves_it_is_the_clean_one(project):
    path = project.path / "simulated/study.toml"
    clean = Study.from_file(path)
    text = re.sub(r"^(\w+ =|\[.*\])", lambda found: found[0].upper(), path.read_text(), flags=re.MULTILINE)
    path.write_bytes(text.replace("log2", "Log2").replace("\n", "\r\n\r\n").encode("utf-8-sig"))
    assert Study.from_file(path) == clean
