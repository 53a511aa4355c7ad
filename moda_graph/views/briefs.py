"""Result tables in the few columns that fit a terminal."""

import pandas as pd

from moda_graph.results.labels import labels_of


def of_hubs(hubs: pd.DataFrame) -> pd.DataFrame:
    brief = hubs.assign(
        molecule=labels_of(hubs),
        log2_fc=hubs["log2_fold_change"].astype(float).round(2),
        fdr=_rounded(hubs["fdr"]),
        community=hubs["community"].astype(str) + " " + hubs["community_name"].astype(str),
    )
    return _filled(brief, ["molecule", "role", "contrast", "direction", "log2_fc", "fdr", "grade", "community"])


def of_communities(communities: pd.DataFrame) -> pd.DataFrame:
    """A run without leaders, as those of release 0.3.0 are, shows the members instead."""
    leading = communities["labels"]
    if "leading" in communities:
        rows = zip(communities["members"], communities["labels"], communities["leading"], strict=True)
        named = [[labels[members.index(each)] for each in leaders] for members, labels, leaders in rows]
        leading = pd.Series(named, communities.index, object)
    brief = communities.assign(q_value=_rounded(communities["q_value"]), leading=leading)
    brief = brief.rename(columns={"community": "#"})
    return _filled(brief, ["#", "name", "contrast", "direction", "grade", "q_value", "size", "leading"])


def of_processes(processes: pd.DataFrame) -> pd.DataFrame:
    brief = processes.assign(q_value=_rounded(processes["q_value"]))
    # A pathway may be there for its genes and for its metabolites.
    is_told = (brief["family"] != "gene") & (brief["family"].nunique() > 1)
    brief["name"] = brief["name"].mask(is_told, "[" + brief["family"].astype(str) + "] " + brief["name"].astype(str))
    return _filled(brief, ["name", "source", "contrast", "direction", "grade", "q_value", "leading"])


def _rounded(values: "pd.Series[float]") -> "pd.Series[str]":
    return values.map("{:.2g}".format, na_action="ignore")


def _filled(table: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """Without empty columns, or a contrast that is the same in every row."""
    if table["contrast"].nunique() == 1:
        table = table.assign(contrast=None)
    return table[columns].dropna(axis="columns", how="all") if len(table) else table[columns]
