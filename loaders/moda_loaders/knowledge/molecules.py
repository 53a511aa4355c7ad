"""The molecule table, from the catalogues of all sources."""

from collections.abc import Sequence

import polars as pl

from moda_loaders.identifiers.abbreviations import USUAL_COMPOUNDS
from moda_loaders.identifiers.compounds import KEGG, reconcile
from moda_loaders.identifiers.spelling import compound_key
from moda_loaders.knowledge.source import Catalogue
from moda_loaders.schema import MOLECULES, conform

# Water, cofactors and ions take part in so many reactions that a path through one means nothing.
# Names catch them in graphs whose sources give no KEGG id.
CURRENCY = {
    "C00001": "H2O",
    "C00002": "ATP",
    "C00003": "NAD+",
    "C00004": "NADH",
    "C00005": "NADPH",
    "C00006": "NADP+",
    "C00007": "O2",
    "C00008": "ADP",
    "C00009": "Orthophosphate",
    "C00010": "CoA",
    "C00011": "CO2",
    "C00013": "Diphosphate",
    "C00014": "Ammonia",
    "C00015": "UDP",
    "C00016": "FAD",
    "C00020": "AMP",
    "C00027": "H2O2",
    "C00028": "Acceptor",
    "C00030": "Reduced acceptor",
    "C00035": "GDP",
    "C00044": "GTP",
    "C00080": "H+",
    "C00238": "K+",
    "C00288": "HCO3-",
    "C00698": "Cl-",
    "C01330": "Na+",
    "C01342": "NH4+",
    "C01352": "FADH2",
}


def gather_molecules(catalogues: Sequence[Catalogue]) -> pl.DataFrame:
    """One row per molecule, sorted by id."""
    described = [conform(each.molecules, MOLECULES) for each in catalogues if each.molecules is not None]
    metabolites = reconcile([_usual_records(), *(each.compounds for each in catalogues if each.compounds is not None)])
    enzymes = _human_enzymes([each.enzymes for each in catalogues if each.enzymes is not None])
    molecules = pl.concat([*described, _flag_currency(metabolites), enzymes])
    for annotations in (each.annotations for each in catalogues if each.annotations is not None):
        molecules = _annotate(molecules, annotations)
    return molecules.sort("id")


def _usual_records() -> pl.DataFrame:
    """MODA's own list ties together the ids of much-measured compounds, where sources are silent or err."""
    return pl.DataFrame(
        {
            "other_names": list(compound.names),
            "synonyms": [each for each in compound.abbreviations if not each.endswith("?")],
            "own_ids": list(compound.ids),
            "on_demand": True,
        }
        for compound in USUAL_COMPOUNDS
    )


def _annotate(molecules: pl.DataFrame, annotations: pl.DataFrame) -> pl.DataFrame:
    """Fill gaps only: an identifier that some molecule has already is not given to a second."""
    is_new = ~pl.element().is_in(molecules["xrefs"].explode().drop_nulls().implode())
    added = annotations.unique("id", keep="first").select(
        "id", new_band="band", new_xrefs=pl.col("xrefs").list.filter(is_new)
    )
    filled = molecules.join(added, on="id", how="left").with_columns(
        band=pl.coalesce("band", "new_band"), xrefs=pl.concat_list("xrefs", pl.col("new_xrefs").fill_null([]))
    )
    return conform(filled, MOLECULES)


def _flag_currency(metabolites: pl.DataFrame) -> pl.DataFrame:
    by_id = pl.concat_list("id", "xrefs").list.eval(pl.element().is_in([KEGG + each for each in CURRENCY])).list.any()
    names = pl.DataFrame({"name": [*CURRENCY.values(), "PPi", "NH3"]}).select(compound_key(pl.col("name"))).to_series()
    return metabolites.with_columns(
        currency=by_id | compound_key(pl.col("name")).is_in(names.implode()) | (pl.col("name") == "Pi")
    )


def _human_enzymes(tables: list[pl.DataFrame]) -> pl.DataFrame:
    schema = pl.Schema({"id": pl.String, "name": pl.String, "human": pl.Boolean})
    mentions = pl.concat([pl.DataFrame(schema=schema), *(conform(table, schema) for table in tables)]).drop_nulls("id")
    enzymes = mentions.group_by("id").agg(pl.col("name").drop_nulls().first(), pl.col("human").any()).filter("human")
    number = pl.col("id").str.strip_prefix("ec:")
    return conform(
        enzymes.with_columns(symbol=number, name=pl.coalesce("name", "EC " + number), kind=pl.lit("enzyme")), MOLECULES
    )
