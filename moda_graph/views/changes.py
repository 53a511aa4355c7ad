"""The one change that a view shows for a molecule, out of its effects in several omics and contrasts."""

import pandas as pd

from moda_models.importance.effects import strongest

MIXED = "mixed"
UNKNOWN = "unknown"
COLUMNS = ["change", "differential", "change_contrast", "change_omic"]
_KEY = ["id", "contrast"]


def changes_of(effects: pd.DataFrame) -> pd.DataFrame:
    """A row for each molecule and contrast in which it was tested; each molecule's clearest comes first.

    `change` is up or down, as in `change_omic`. A differential effect goes before one that is not, and predicted flux
    counts only without a measurement. It is `mixed` if the molecule is differential both ways, in different omics.
    """
    tested = strongest(effects, [*_KEY, "omic"]).dropna(subset="direction")
    tested = tested[(tested["omic"] != "flux") | ~tested.duplicated(_KEY)]
    tested = tested.sort_values("differential", ascending=False, kind="stable")
    changes = tested.drop_duplicates(_KEY).set_index(_KEY)[["direction", "differential", "omic"]]

    changed = tested[tested["differential"]]
    both_ways = changed[changed.groupby(_KEY)["direction"].transform("nunique") > 1]
    omics = (both_ways["omic"] + " " + both_ways["direction"]).groupby([both_ways[key] for key in _KEY]).agg(", ".join)
    if len(omics):
        changes.loc[omics.index, "direction"] = MIXED
        changes.loc[omics.index, "omic"] = omics
    return changes.reset_index().rename(
        columns={"direction": "change", "contrast": "change_contrast", "omic": "change_omic"}
    )


def with_changes(molecules: pd.DataFrame, changes: pd.DataFrame) -> pd.DataFrame:
    """The molecules, each with the `COLUMNS` of its first row in `changes`."""
    found = changes.drop_duplicates("id").set_index("id").reindex(molecules["id"]).set_axis(molecules.index)
    found = found.assign(change=found["change"].fillna(UNKNOWN), differential=found["differential"].eq(True))
    return molecules.assign(**{name: found[name] for name in COLUMNS})
