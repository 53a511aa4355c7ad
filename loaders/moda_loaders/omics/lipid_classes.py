"""Lipid species in a mapping: each belongs to its class, and measures the molecule that stands for that class."""

from collections.abc import Sequence

import pandas as pd
import polars as pl

from moda_loaders.identifiers.lipid_species import CLASSES, Lipid, read_lipid
from moda_loaders.identifiers.resolver import UNKNOWN, Resolver

BY_CLASS = "lipid class"
NO_CLASS_MOLECULE = "a lipid that only sets can hold"
LIPID_COLUMNS = ("lipid_class", "chain_length", "saturation", "is_class")

_LIPIDS = pl.Schema(
    {"position": pl.Int64(), **dict.fromkeys(("lipid_class", "chain_length", "saturation", "class_id"), pl.String())}
)


def with_lipid_classes(
    mapping: pl.DataFrame, names: Sequence[pl.Series], resolver: Resolver, *, is_open: pl.Expr
) -> pl.DataFrame:
    """The mapping with `LIPID_COLUMNS`, and for each lipid that `is_open` a row of its class's molecule: `is_class`.

    `names` are columns with a cell for each position. A species that is a molecule of its own keeps that row too.
    """
    lipids = {position: lipid for position, cells in enumerate(zip(*names, strict=True)) if (lipid := _lipid(cells))}
    molecules = _class_molecules(resolver) if lipids else {}
    described = [
        (position, each.lipid_class.name, each.chain_length, each.saturation, molecules.get(each.lipid_class.ids))
        for position, each in lipids.items()
    ]
    rows = mapping.join(pl.DataFrame(described, _LIPIDS, orient="row"), on="position", how="left")
    is_lipid, has_class = pl.col("lipid_class").is_not_null(), pl.col("class_id").is_not_null()
    is_class = is_lipid & pl.col("id").is_in(list(molecules.values())).fill_null(False)
    # Published ids often give a species its class's id, and as often a neighbouring class's.
    lacks_own = is_open & is_lipid & (pl.col("id").is_null() | is_class)
    reason = pl.col("reason").fill_null(UNKNOWN).replace(UNKNOWN, NO_CLASS_MOLECULE)
    parts = [
        rows.filter(~lacks_own).with_columns(is_class=is_class),
        rows.filter(lacks_own & ~has_class).drop("id", "matched_by").with_columns(reason=reason, is_class=False),
        rows.filter(is_open & has_class)
        .drop("reason")
        .with_columns(id="class_id", matched_by=pl.lit(BY_CLASS), is_class=True),
    ]
    return pl.concat(parts, how="diagonal").drop("class_id").sort("position", "is_class", "id")


def _lipid(names: Sequence[str | None]) -> Lipid | None:
    """What the first of a feature's names says, if the others give no other class."""
    lipids = [lipid for name in names if name and (lipid := read_lipid(name))]
    return lipids[0] if len({each.lipid_class for each in lipids}) == 1 else None


def _class_molecules(resolver: Resolver) -> dict[tuple[str, ...], str]:
    """By each class's ids, the first molecule that the graph has."""
    answers = resolver.resolve((each for known in CLASSES.values() for each in known.ids), "metabolite")
    found = dict(answers.drop_nulls("id").select("value", "id").rows())
    return {known.ids: found[each] for known in CLASSES.values() for each in reversed(known.ids) if each in found}


def lipid_sets(mapping: pd.DataFrame) -> pd.DataFrame:
    """As `class_members`: the lipids of each class, and of each length and saturation, in a class and in all."""
    lipids = mapping.reindex(columns=["position", *LIPID_COLUMNS]).dropna(subset="lipid_class")
    rows = []
    for position, name, length, saturation, _ in lipids.drop_duplicates("position").to_numpy():
        rows.append((position, BY_CLASS, name))
        for whole in (name, "Lipids"):
            if pd.notna(length):
                rows.append((position, "lipid chain length", f"{whole}, chains {length}"))
            if pd.notna(saturation):
                rows.append((position, "lipid saturation", f"{whole}, {saturation}"))
    return pd.DataFrame(rows, columns=["position", "column", "class"]).astype({"position": int})
