"""Result tables in the few columns that fit a terminal."""

import pandas as pd

from moda_graph.results.labels import labels_of
from moda_graph.views.listings import leaders
from moda_graph.views.predictions import KindVerdict, probability_in_words
from moda_models.skill.states import AS_THE_WALK, SKILL_SHOWN, UNTESTABLE

_SHORT_UNITS = {"log2 fold change": "log2", "standard deviations": "SD"}


def of_hubs(hubs: pd.DataFrame) -> pd.DataFrame:
    """A predicted direction has its probability in brackets."""
    sure = hubs.reindex(columns=["direction_probability"])["direction_probability"].dropna()
    predicted = {row: f"{hubs['direction'][row]} ({probability_in_words(sure[row])})" for row in sure.index}
    brief = hubs.assign(
        molecule=labels_of(hubs),
        direction=[predicted.get(row, direction) for row, direction in hubs["direction"].items()],
        log2_fc=hubs["log2_fold_change"].astype(float).round(2),
        fdr=_rounded(hubs["fdr"]),
        community=hubs["community"].map("{:.0f} ".format, na_action="ignore").astype(object) + hubs["community_name"],
    )
    return _filled(brief, ["molecule", "role", "contrast", "direction", "log2_fc", "fdr", "grade", "community"])


def of_communities(communities: pd.DataFrame) -> pd.DataFrame:
    """A run without leaders, as those of release 0.3.0 are, shows the members instead."""
    leading = communities["labels"]
    if "leading" in communities:
        named = [leaders(row) for row in communities.to_dict("records")]
        leading = pd.Series(named, communities.index, object)
    brief = communities.assign(q_value=_rounded(communities["q_value"]), leading=leading)
    brief = brief.rename(columns={"community": "#"})
    return _filled(brief, ["#", "name", "contrast", "direction", "grade", "q_value", "size", "leading"])


def of_validated(findings: pd.DataFrame) -> pd.DataFrame:
    if findings.empty:
        return findings
    bounds = findings[["estimate", "low", "high"]].to_numpy()
    brief = findings.assign(
        here=findings["direction"],
        there=findings["direction_there"],
        estimate=["{:.2f} ({:.2f} to {:.2f})".format(*each) for each in bounds],
        fdr=_rounded(findings["fdr"]),
    )
    return _filled(brief, ["finding", "size", "here", "outcome", "there", "estimate", "fdr", "random_as_good"])


def of_processes(processes: pd.DataFrame) -> pd.DataFrame:
    brief = processes.assign(q_value=_rounded(processes["q_value"]))
    # A pathway may be there for its genes and for its metabolites.
    is_told = (brief["family"] != "gene") & (brief["family"].nunique() > 1)
    brief["name"] = brief["name"].mask(is_told, "[" + brief["family"].astype(str) + "] " + brief["name"].astype(str))
    return _filled(brief, ["name", "source", "contrast", "direction", "grade", "q_value", "leading"])


def of_hidden(hidden: pd.DataFrame) -> pd.DataFrame:
    """The unit and the verdict are there only where the rows need telling apart."""
    brief = of_predictions(hidden)
    if hidden["contrast"].nunique() == 1:
        brief = brief.drop(columns="contrast")
    return pd.concat([labels_of(hidden).rename("molecule"), brief], axis="columns")


def of_predictions(hidden: pd.DataFrame) -> pd.DataFrame:
    """Rows of hidden.tsv without their molecule. Without a sign there is only a score."""
    is_plain = (hidden["skill"] == SKILL_SHOWN).all()
    brief = hidden.assign(skill=None if is_plain else hidden["skill"].replace({AS_THE_WALK: "as a walk"}))
    if hidden["unit"].isna().all():
        return brief[["kind", "score", "hit_rate", "basis", "skill"]].round(4).dropna(axis="columns", how="all")
    brief["change"] = hidden["change"].map("{:+.2f}".format)
    if hidden["unit"].nunique() > 1:
        brief["change"] += " " + hidden["unit"].replace(_SHORT_UNITS)
    brief["90% interval"] = hidden["low"].map("{:+.2f}".format) + " to " + hidden["high"].map("{:+.2f}".format)
    brief["probability"] = hidden["direction_probability"].map(probability_in_words)
    columns = ["contrast", "direction", "change", "90% interval", "probability", "basis", "skill"]
    return brief[columns].dropna(axis="columns", how="all")


def of_skill(verdicts: list[KindVerdict]) -> pd.DataFrame:
    """Those that could be tested."""
    return pd.DataFrame(
        {
            "kind": each.kind,
            "basis": each.basis,
            "verdict": each.state.replace(AS_THE_WALK, "as a walk"),
            "held out": each.molecules,
            "model": f"{each.model:.2f}",
            "95% interval": f"{each.low:.2f} to {each.high:.2f}",
            "ridge": None if each.ridge is None else f"{each.ridge:.2f}",
            "random walk": f"{each.random_walk:.2f}",
        }
        for each in verdicts
        if each.state != UNTESTABLE
    )


def _rounded(values: pd.Series[float]) -> pd.Series[str]:
    return values.map("{:.2g}".format, na_action="ignore")


def _filled(table: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """Without empty columns, or a contrast that is the same in every row."""
    if table["contrast"].nunique() == 1:
        table = table.assign(contrast=None)
    return table[columns].dropna(axis="columns", how="all") if len(table) else table[columns]
