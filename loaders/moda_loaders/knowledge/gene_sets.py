"""Any GMT file of gene sets, and the open collections that `moda fetch` gets."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from moda_loaders.errors import InputError
from moda_loaders.grid import MISSING
from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.identifiers.spelling import is_rodent_symbol
from moda_loaders.knowledge.columns import resolve_column
from moda_loaders.knowledge.set_names import SetNames
from moda_loaders.knowledge.sets import as_memberships, sets_of
from moda_loaders.knowledge.source import Source
from moda_loaders.schema import GENE_SET, IN_PATHWAY
from moda_loaders.text import read_text

_MSIGDB_RELEASE = "2025.1.Hs"


class GeneSets(Source):
    title = "Gene sets"
    licence = "as its owner gives it"
    expects = (
        "a GMT file, with a line for each set: its name, a description, and human gene symbols or ids that a source "
        "such as hgnc defines, all separated by tabs"
    )
    section = "gene_sets"

    def links(self, resolver: Resolver) -> Iterator[pl.DataFrame]:
        self.used_files.update(self.files)
        self.note_version(r"\.v(\d+\.\d+(\.Hs)?)\.", self.files[0].name)
        lines = pl.concat(map(_read, self.files)).unique(maintain_order=True)
        names = SetNames(resolver.molecules("gene"))
        # Two sets may go by one name, and are still two.
        copy = pl.int_range(1, pl.len() + 1).over("label")
        rows = lines.select(
            "source",
            set=pl.when(copy > 1).then(pl.format("{} ({})", "label", copy)).otherwise("label"),
            name=pl.Series([names.of(*cells) for cells in lines.select("label", "description").rows()]),
        )
        rows = resolve_column(self.count(rows.explode("source")), "source", resolver, "gene")
        memberships = as_memberships(rows, self.key)
        self.sets = sets_of(memberships, GENE_SET)
        yield self.settle(memberships, IN_PATHWAY)


def _read(path: Path) -> pl.DataFrame:
    """Each set's `label`, `description` and genes (`source`). Lines differ in length, so this is not a table."""
    cell, cells = pl.element(), pl.col("cells")
    lines = pl.DataFrame({"cells": read_text(path).replace("\u00a0", " ").split("\n")})
    lines = lines.select(cells.str.split("\t").list.eval(cell.str.strip_chars().str.strip_chars('" ')))
    # Enrichr's libraries put a weight after each gene.
    genes = cells.list.slice(2).list.eval(cell.str.replace(r",[\d.]*$", ""))
    sets = lines.select(
        label=cells.list.first(),
        description=cells.list.get(1, null_on_oob=True),
        source=genes.list.filter(~cell.str.to_lowercase().is_in(MISSING)),
    ).filter(pl.col("source").list.len() > 0, ~pl.col("label").str.starts_with("#"))
    if sets.is_empty():
        raise InputError(f"{path}: no line holds a gene set; give {GeneSets.expects}.")
    if (unnamed := sets.filter(label="")).height:
        raise InputError(f"{path}: the set with '{unnamed['source'][0][0]}' has no name; start its line with one.")
    symbols = sets.select(pl.col("source").explode())
    if 2 * (rodent := symbols.filter(is_rodent_symbol(pl.col("source")))).height > symbols.height:
        raise InputError(
            f"{path}: its genes are written as a mouse's or rat's are (such as '{rodent.item(0, 0)}'); give human "
            "orthologues, in capitals."
        )
    return sets


def _at_msigdb(collection: str) -> tuple[str]:
    folder = f"https://data.broadinstitute.org/gsea-msigdb/msigdb/release/{_MSIGDB_RELEASE}"
    return (f"{folder}/{collection}.v{_MSIGDB_RELEASE}.symbols.gmt",)


class Hallmarks(GeneSets):
    title = "MSigDB hallmarks"
    licence = "CC BY 4.0"
    citation = (
        "Liberzon A et al. The Molecular Signatures Database hallmark gene set collection. Cell Syst 2015. "
        "doi:10.1016/j.cels.2015.12.004"
    )
    addresses = _at_msigdb("h.all")
    release = _MSIGDB_RELEASE


class GoProcess(GeneSets):
    title = "Gene Ontology processes"
    licence = "CC BY 4.0"
    citation = (
        "The Gene Ontology Consortium. The Gene Ontology knowledgebase in 2023. Genetics 2023. "
        "doi:10.1093/genetics/iyad031"
    )
    addresses = _at_msigdb("c5.go.bp")
    release = _MSIGDB_RELEASE


class GoComponent(GoProcess):
    title = "Gene Ontology components"
    addresses = _at_msigdb("c5.go.cc")
