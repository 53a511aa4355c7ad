"""Kinds, relations and the columns of the graph tables."""

from dataclasses import dataclass, field
from typing import Any, Literal

import polars as pl

# Identifiers are unique within a family only: ADP is a metabolite, and also an alias of a gene.
Family = Literal["gene", "metabolite", "mirna", "enzyme"]

FAMILY_OF_KIND: dict[str, Family] = {
    "gene": "gene",
    "protein": "gene",
    "enzyme": "enzyme",
    "metabolite": "metabolite",
    "mirna": "mirna",
}
KINDS = tuple(FAMILY_OF_KIND)
LABELS_OF_KIND = {
    "gene": ["Gene"],
    "protein": ["Gene", "Protein"],
    "enzyme": ["Enzyme"],
    "metabolite": ["Metabolite"],
    "mirna": ["MiRNA"],
}

# The families that each relation between molecules may join, from and to.
RELATIONS: dict[str, tuple[tuple[Family, ...], Family]] = {
    "INTERACTS_WITH": (("gene",), "gene"),
    "SIGNALS_TO": (("gene",), "gene"),
    "REGULATES": (("gene",), "gene"),
    "TARGETS": (("mirna",), "gene"),
    "HAS_ACTIVITY": (("gene",), "enzyme"),
    "ACTS_ON": (("gene", "enzyme"), "metabolite"),
    "CONVERTS_TO": (("metabolite",), "metabolite"),
}
IN_PATHWAY = "IN_PATHWAY"
HAS_TARGET = "HAS_TARGET"
DRUG_LABEL = "ModaDrug"  # a team's database may well have :Drug

# The categories of those rows of the pathway table that are sets of molecules, and not pathways.
GENE_SET = "gene set"
GENE_FAMILY = "gene family"
CHEMICAL_CLASS = "chemical class"
SET_CATEGORIES = (GENE_SET, GENE_FAMILY, CHEMICAL_CLASS)

_TEXTS = pl.List(pl.String)

MOLECULES = pl.Schema(
    {
        "id": pl.String(),
        "symbol": pl.String(),
        "name": pl.String(),
        "kind": pl.String(),
        "degree": pl.Int64(),
        "currency": pl.Boolean(),
        "band": pl.String(),
        "other_names": _TEXTS,  # official, now or formerly; these outrank synonyms
        "synonyms": _TEXTS,
        "xrefs": _TEXTS,
        "precursors": _TEXTS,
    }
)
PATHWAYS = pl.Schema(
    {"id": pl.String(), "name": pl.String(), "source": pl.String(), "category": pl.String(), "overview": pl.Boolean()}
)
RELATIONSHIPS = pl.Schema(
    {
        "source": pl.String(),
        "target": pl.String(),
        "type": pl.String(),
        "sources": _TEXTS,
        "confidence": pl.Float64(),
        "sign": pl.Int64(),
        "pubmed": pl.List(pl.Int64),
    }
)
# A row per drug and gene. Drugs are no molecules, and nothing that scores reads them.
DRUGS = pl.Schema(
    {
        "drug_id": pl.String(),
        "drug": pl.String(),
        "target": pl.String(),
        "mechanism": pl.Boolean(),  # the drug is stated to work through this target; else it was only seen to bind
        "action": pl.String(),
        "sign": pl.Int64(),  # whether that raises the target's activity or lowers it
        "affinity": pl.Float64(),  # -log10 of a molar concentration
        "affinity_type": pl.String(),
        "part_of": pl.String(),  # the complex or family that all this was stated of, if not of the gene alone
        "genes": pl.Int64(),  # how many that has
        "sources": _TEXTS,
        "pubmed": pl.List(pl.Int64),
    }
)


@dataclass(frozen=True)
class KnowledgeGraph:
    """The three graph tables, the manifest that says where they came from, the atlas and the drugs."""

    molecules: pl.DataFrame
    pathways: pl.DataFrame
    relationships: pl.DataFrame
    manifest: dict[str, Any]
    atlas: dict[str, bytes] = field(default_factory=dict)  # each packed table, by its name in the manifest
    drugs: pl.DataFrame = field(default_factory=DRUGS.to_frame)


def family_of_id(molecule: str) -> Family:
    """The family that a molecule's id belongs to. Metabolites have ids of several databases."""
    families: dict[str, Family] = {"hgnc": "gene", "mirbase": "mirna", "ec": "enzyme"}
    return families.get(molecule.partition(":")[0], "metabolite")


def conform(frame: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    """Give `frame` exactly the schema's columns; absent lists are empty and absent flags false."""
    columns = []
    for name, dtype in schema.items():
        column = (pl.col(name) if name in frame.columns else pl.repeat(None, pl.len())).cast(dtype)
        if isinstance(dtype, pl.List):
            column = column.fill_null([])
        elif dtype == pl.Boolean:
            column = column.fill_null(False)
        columns.append(column.alias(name))
    return frame.select(columns)
