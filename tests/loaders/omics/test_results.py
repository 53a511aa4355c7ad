"""Tables of results with several contrasts, with some rows only, or with no names."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import false_discovery_control

from moda_loaders.errors import InputError
from moda_loaders.omics.results import read_results
from moda_loaders.omics.study_file import Results

GENES = ["CDK1", "EGFR", "GAPDH", "MYC", "TP53", "VIM"]
CHANGES = np.array([-0.3, -1.4, 0.05, 0.1, 2.1, 1.2])
FIRST = pd.DataFrame(
    {"gene": GENES, "log2FoldChange": CHANGES, "pvalue": [0.3, 1e-4, 0.99, 0.7, 1e-6, 0.002], "padj": 0.5}
)
SECOND = FIRST.assign(log2FoldChange=-CHANGES)


def read(table, **settings):
    return read_results(table, "mrna", Results(file=table, **settings))


def changes(table, **settings):
    return {part.contrast: part.statistics["log2_fold_change"].tolist() for part in read(table, **settings)}


def stack(heading, first, second):
    return pd.concat([FIRST.assign(**{heading: first}), SECOND.assign(**{heading: second})], ignore_index=True)


def beside(second, first=FIRST):
    return pd.concat([first, second.reset_index(drop=True)], axis=1)


@pytest.mark.parametrize(
    ("table", "first", "second"),
    [
        (stack("contrast", "A_vs_ctl", "B_vs_ctl"), "A_vs_ctl", "B_vs_ctl"),
        (stack("tissue", "gut", "liver").sort_values("pvalue", ignore_index=True), "gut", "liver"),
        (stack("hours", 6, 24), "6", "24"),
        (stack("contrast", "a", "b").iloc[:, ::-1], "a", "b"),
        (stack("cluster", 0, 1).iloc[:, [4, 0, 1, 2, 3]], "0", "1"),
        (pd.concat([stack("tissue", "a", "b"), pd.DataFrame({"gene": ["Total"]})], ignore_index=True), "a", "b"),
        (stack("drug", "a", "b").eval("up = log2FoldChange > 0"), "a", "b"),
        (beside(SECOND.iloc[:, 1:]), "columns 1", "columns 2"),
        (beside(SECOND[::-1]), "columns 1", "columns 2"),
        (beside(SECOND[::-1].add_suffix(".1")), "columns 1", "1"),
        (FIRST.merge(SECOND, on="gene"), "x", "y"),
        (
            FIRST.set_index("gene").add_prefix("A vs C ").join(SECOND.set_index("gene").add_prefix("B vs C ")),
            "A vs C",
            "B vs C",
        ),
    ],
)
def test_two_contrasts_in_one_table_are_read_apart(table, first, second):
    assert changes(table) == {first: list(CHANGES), second: list(-CHANGES)}


def test_two_columns_may_name_a_contrast_together():
    table = pd.concat([stack("drug", "a", "b").assign(cells=cells) for cells in "TB"], ignore_index=True)
    assert list(changes(table)) == ["a B", "a T", "b B", "b T"]


def test_stacked_contrasts_without_a_column_are_refused_unless_they_are_declared_one():
    table = pd.concat([FIRST, SECOND], ignore_index=True)
    with pytest.raises(InputError, match="nearly every feature has 2 rows"):
        read(table)
    assert len(read(table, contrast_column="")) == 1


def test_a_second_contrast_without_its_adjusted_p_is_refused():
    with pytest.raises(InputError, match="to go with 'log2FoldChange_B'"):
        read(beside(SECOND.iloc[:, 1:3].add_suffix("_B")))


def test_probes_annotations_and_a_shrunken_change_are_no_contrasts():
    table = pd.concat([FIRST, SECOND[:3]], ignore_index=True).assign(log2FoldChange_shrunk=0.1)
    table = table.assign(direction=np.where(table["log2FoldChange"] > 0, "up", "down"), coding=table["gene"] < "H")
    assert list(changes(table)) == [""]


@pytest.mark.parametrize(("sign", "why"), [(1, "no feature falls"), (-1, "no feature rises")])
def test_changes_in_one_direction_count_as_filtered(sign, why):
    spread = np.linspace(0.001, 1, 12)
    table = pd.DataFrame(
        {"gene": [f"G{n}" for n in range(12)], "logFC": sign * spread, "PValue": spread, "FDR": spread}
    )
    assert read(table)[0].filtered == why
    assert read(table, filtered=False)[0].filtered is None


@pytest.mark.parametrize("empty", [None, "NA"])
@pytest.mark.parametrize("others", [{}, {"baseMean": [60.2, 106.2, 1104.7, 168.9, 1491.0, 1580.6]}])
def test_an_empty_column_of_genes_is_one_message(empty, others):
    with pytest.raises(InputError, match="the column 'gene' is empty"):
        read(FIRST.assign(gene=empty, **others))


P_VALUES = FIRST["pvalue"].to_numpy()


@pytest.mark.parametrize(
    "columns",
    [
        {"p_val": P_VALUES, "avg_log2FC": CHANGES, "p_val_adj": 0.5},
        {"p_val": P_VALUES, "avg_logFC": CHANGES * np.log(2), "p_val_adj": 0.5},
        {"logfoldchanges": CHANGES, "pvals": P_VALUES, "pvals_adj": 0.5},
        {"log10FC": CHANGES * np.log10(2), "adj.pvalue": 0.5, "pvalue": P_VALUES},
        {"FC": 2**CHANGES, "log2(FC)": CHANGES, "p.ajusted": 0.5, "raw.pval": P_VALUES, "-log10(p)": 9},
        {"Fold Change": 2**CHANGES, "-Log10(p-value)": -np.log10(P_VALUES), "q-value": 0.5},
        {"FoldChange": np.sign(CHANGES) * 2 ** np.abs(CHANGES), "P": P_VALUES, "FDR p-value": 0.5},
        {
            "Abundance Ratio: (A) / (B)": 2**CHANGES,
            "Abundance Ratio P-Value: (A) / (B)": P_VALUES,
            "Abundance Ratio Adj. P-Value: (A) / (B)": 0.5,
        },
    ],
    ids=lambda columns: next(iter(columns)),
)
def test_other_programs_headings_and_logarithms(columns):
    (table,) = read(pd.DataFrame({"gene": GENES} | columns))
    np.testing.assert_allclose(table.statistics, FIRST.iloc[:, 1:])


def test_a_fold_change_that_may_be_any_logarithm_is_refused():
    with pytest.raises(InputError, match="'FC' has values below zero"):
        read(FIRST.rename(columns={"log2FoldChange": "FC"}))


def test_p_values_that_were_not_adjusted_are():
    (table,) = read(FIRST.drop(columns="padj"))
    np.testing.assert_allclose(table.statistics["fdr"], false_discovery_control(P_VALUES))


@pytest.mark.parametrize(("first", "second", "sign"), [("q1", "q2", 1), ("ctl", "dis", 1), ("tumour", "normal", -1)])
def test_cuffdiffs_changes_are_the_cases(first, second, sign):
    table = FIRST.assign(sample_1=first, sample_2=second, status=["NOTEST", *["OK"] * 5])
    table.loc[2, "log2FoldChange"] = -np.inf
    np.testing.assert_allclose(changes(table)[""], sign * np.array([np.nan, -1.4, -2.1, 0.1, 2.1, 1.2]))


def test_seurats_clusters_are_contrasts():
    table = stack("cluster", 0, 1).assign(**{"pct.1": 0.5})
    table.insert(0, "", GENES + [f"{gene}.1" for gene in GENES])
    assert [part.features["feature"].to_list() for part in read(table)] == [GENES, GENES]
