"""The Human Protein Atlas: RNA in tissues, cell lines and cell types, as long tables."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moda_loaders.atlas.source import AtlasSource, Measurements, ToLogs, stem_of
from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.knowledge.columns import resolve_gene
from moda_loaders.knowledge.streams import FormatError, Stream

_TABLES = ("rna_tissue_consensus", "rna_tissue_fantom", "rna_celline", "rna_single_cell_type")
_GENE = ["Gene", "Gene name"]
# The first of these that a table has is read. NX comes late, since it was scaled gene by gene.
_VALUES = (
    "nTPM",
    "nCPM",
    "Normalized tags per million",
    "pTPM",
    "TPM",
    "Scaled tags per million",
    "Tags per million",
    "NX",
)
_NO_SAMPLE = (*_GENE, *_VALUES, "Read count")
_MISSING = ("", "NA", "NaN")
_MOST_CELLS = 500_000_000


class Hpa(AtlasSource):
    title = "Human Protein Atlas"
    licence = "CC BY 4.0 or CC BY-SA, by release"
    citation = "Uhlén M et al. Tissue-based map of the human proteome. Science 2015. doi:10.1126/science.1260419"
    expects = "RNA tables such as rna_tissue_consensus.tsv.zip: Gene, Gene name, a tissue or cell, and nTPM"
    # A numbered release keeps its files' names and columns, and the current one does not.
    addresses = tuple(f"https://v23.proteinatlas.org/download/{name}.tsv.zip" for name in _TABLES)
    release = "23"

    def part_of(self, stream: Stream) -> str | None:
        headings = stream.headings()
        has_values = any(each in headings for each in _VALUES)
        return "main" if headings[:2] == _GENE and has_values and set(headings) - set(_NO_SAMPLE) else None

    def measurements(self, resolver: Resolver, to_logs: ToLogs) -> Iterator[Measurements]:
        for stream in self.streams():
            genes, values = _widen(stream)
            genes = resolve_gene(genes.with_row_index("row"), "id", resolver, pl.col("gene"), pl.col("name"))
            genes = genes.drop_nulls("id")
            values += 1
            assert self.current_file is not None
            yield Measurements(
                self.current_file,
                stem_of(stream.name),
                "mrna",
                True,
                np.log2(values, out=values),
                genes["row"].to_numpy().astype(np.int64),
                genes["id"].to_list(),
            )


def _widen(stream: Stream) -> tuple[pl.DataFrame, NDArray[np.float64]]:
    """Each `gene` with its `name`, and genes x samples. Only that matrix and one batch of rows are ever held."""
    headings = stream.headings()
    value = next(each for each in _VALUES if each in headings)
    sample_parts = {f"sample {n}": each for n, each in enumerate(headings) if each not in _NO_SAMPLE}
    genes = pl.DataFrame(schema={"gene": pl.String, "name": pl.String})
    samples = pl.Series("sample", dtype=pl.String)
    matrix, filled = np.empty((0, 0), np.float32), 0
    for batch in stream.batches({"gene": _GENE[0], "name": _GENE[1], "text": value, **sample_parts}):
        rows = _numbers(batch.with_columns(sample=pl.concat_str(list(sample_parts), separator=", ")), value)
        genes = pl.concat([genes, rows.select("gene", "name")]).unique("gene", keep="first", maintain_order=True)
        samples = pl.concat([samples, rows["sample"]]).unique(maintain_order=True)
        matrix = _with_room(matrix, genes.height, len(samples))
        matrix[_places(rows["gene"], genes["gene"]), _places(rows["sample"], samples)] = rows["value"].to_numpy()
        filled += rows.height
    if not filled:
        raise FormatError("it has no usable rows")
    if repeated := filled - np.count_nonzero(~np.isnan(matrix)):
        raise FormatError(f"{repeated:,} of its rows repeat the gene and the sample of another")
    return genes, matrix[: genes.height, samples.arg_sort().to_numpy()].astype(np.float64)


def _numbers(batch: pl.DataFrame, heading: str) -> pl.DataFrame:
    """The rows that have a `value`."""
    rows = batch.filter(~pl.col("text").is_in(_MISSING)).with_columns(
        value=pl.col("text").cast(pl.Float32, strict=False)
    )
    if rows["gene"].has_nulls() or rows["sample"].has_nulls():
        raise FormatError("a row lacks its gene or its sample")
    is_amount = (pl.col("value").is_finite() & (pl.col("value") >= 0)).fill_null(False)
    if (wrong := rows.filter(~is_amount)).height:
        text, gene, sample = wrong.select("text", "gene", "sample").row(0)
        raise FormatError(f"'{text}', the {heading} of {gene} in {sample}, is not a number of zero or more")
    return rows


def _places(names: pl.Series, known: pl.Series) -> NDArray[np.integer]:
    return names.cast(pl.Enum(known)).to_physical().to_numpy()


def _with_room(matrix: NDArray[np.float32], *needed: int) -> NDArray[np.float32]:
    """The matrix, or a larger copy. It grows by half at least, so that it is seldom copied."""
    if needed[0] * needed[1] > _MOST_CELLS:
        raise FormatError(f"it names {needed[0]:,} genes and {needed[1]:,} samples, which is too many to hold")
    more = [max(size - held, held // 2) if size > held else 0 for size, held in zip(needed, matrix.shape, strict=True)]
    return np.pad(matrix, [(0, each) for each in more], constant_values=np.nan) if any(more) else matrix
