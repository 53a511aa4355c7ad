"""Transcripts, summed to their genes as tximport sums counts and TPM."""

from dataclasses import replace

import polars as pl

from moda_loaders.errors import InputError, some_of
from moda_loaders.grid import Grid, fold
from moda_loaders.omics.annotations import is_annotation_heading
from moda_loaders.omics.shapes.export import Export, assemble
from moda_loaders.table import Table

_TRANSCRIPT = r"^(ENS[A-Z]*T\d{11}|[NX][MR]_\d+|uc\d{3}[a-z]{3}|TCONS_\d+|MSTRG\.\d+\.\d+)"
_GENCODE_GENE = r"\|(ENS[A-Z]*G\d{11}[^|]*)\|"
_GENCODE_SYMBOL = r"^(?:[^|]*\|){5}([^|]+)\|"
_ENSEMBL_NAME = r"^(.+)-[2-9]\d\d$"  # TP53-201


def lists_transcripts(grid: Grid) -> bool:
    """Whether this may be a table of transcripts and their genes, such as tximport's tx2gene."""
    return not isinstance(grid, Export) and any(are_transcripts(cells) for cells in grid.cells[:, :3])


def by_gene(grid: Grid, genes_of: Grid | None) -> Grid:
    """Transcripts summed to the genes that the files or the table `genes_of` give them. Any other grid as it is."""
    if not (isinstance(grid, Export) and grid.of_transcripts):
        return grid
    header = [cell or "" for cell in grid.cells.row(0)]
    table = Table(grid.origin, header, grid.cells.slice(1), grid.separator)
    first = 1 + max(
        position for position, heading in enumerate(header) if not position or is_annotation_heading(heading)
    )
    transcripts = table.cells.to_series(0)
    genes = _listed_genes(transcripts, genes_of) if genes_of else None
    if genes is None and (genes := _own_genes(table, first)) is None:
        if not are_transcripts(transcripts):
            return replace(grid, of_transcripts=False)
        raise InputError(
            f"{grid.origin}: it lists transcripts, such as '{transcripts[0]}', and "
            + (f"{genes_of.origin} has fewer than half of them" if genes_of else "nothing says what their genes are")
            + ". Give a table with each transcript and its gene (tximport's tx2gene), from the annotation that the "
            "index was built on: to `moda init` with the other files, or as `id_table` in the study file."
        )
    values = pl.DataFrame(table.numbers(range(first, len(header))), nan_to_null=True)
    gene, *names = genes.columns
    sums = genes.hstack(values).drop_nulls(gene).group_by(gene).agg(pl.col(names).first(), pl.col(values.columns).sum())
    sums = sums.sort(gene).cast(pl.String)
    unplaced = transcripts.filter(genes[gene].is_null())
    notes = [f"{len(transcripts) - len(unplaced):,} transcripts were summed to {sums.height:,} genes."]
    if len(unplaced):
        notes.append(f"{len(unplaced):,} transcripts have no gene, and were left out: {some_of(unplaced)}.")
    return assemble(
        Grid(grid.origin, sums),
        [(heading, sums[heading]) for heading in genes.columns],
        list(zip(header[first:], sums[values.columns], strict=True)),
        quantity=grid.quantity,
        notes=notes,
    )


def are_transcripts(cells: pl.Series) -> bool:
    """Whether most cells have the form of a transcript's identifier."""
    return 2 * cells.str.contains(_TRANSCRIPT).sum() > len(cells)


def _own_genes(table: Table, annotations: int) -> pl.DataFrame | None:
    """From a column beside the transcripts, or from their names."""
    transcripts = table.cells.to_series(0)
    for position in range(1, annotations):
        if fold(table.header[position]).startswith("gene"):
            return table.cells.to_series(position).to_frame(table.header[position])
    if 2 * (genes := transcripts.str.extract(_GENCODE_GENE)).count() > len(genes):
        return pl.DataFrame({"gene_id": genes, "gene_name": transcripts.str.extract(_GENCODE_SYMBOL)})
    if (symbols := transcripts.str.extract(_ENSEMBL_NAME)).count() > 0.9 * len(symbols):
        return symbols.to_frame("gene")
    return None


def _listed_genes(transcripts: pl.Series, listed: Grid) -> pl.DataFrame | None:
    """The table may have a header or none, its columns in any order, and other versions of the transcripts."""

    def unversioned(cells: pl.Series) -> pl.Series:
        return cells.str.replace(r"\|.*", "").str.replace(r"^((ENS|[NX][MR]_|uc)\w+)\.\d+$", "${1}")

    own, columns = unversioned(transcripts), listed.cells.get_columns()
    shares = [own.is_in(unversioned(cells).implode()).sum() / len(own) for cells in columns]
    keys = unversioned(columns[shares.index(max(shares))])
    others = [cells for cells, share in zip(columns, shares, strict=True) if share < 0.5]
    # Row numbers and the transcripts' own names differ in every row, while genes repeat.
    others.sort(key=lambda cells: (cells.is_unique().all(), not cells[0]))
    if max(shares) < 0.5 or not others:
        return None
    pairs = pl.DataFrame({"key": keys, "gene": others[0]}).drop_nulls().unique("key", keep="first")
    return own.replace_strict(pairs["key"], pairs["gene"], default=None).to_frame("gene")
