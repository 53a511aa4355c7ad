"""HMDB: metabolites and the proteins that act on them, streamed from its XML."""

from collections.abc import Iterator
from typing import IO, Literal

import polars as pl
import pyarrow as pa
from lxml import etree

from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.identifiers.spelling import metabolite_curie
from moda_loaders.knowledge.columns import curies, resolve_column, resolve_gene
from moda_loaders.knowledge.source import Catalogue, Source, SourceSettings
from moda_loaders.knowledge.streams import FormatError, Stream

_NS = "{http://www.hmdb.ca}"
_TEXTS = ("accession", "name", "status", "version", "kegg_id", "chebi_id", "pubchem_compound_id")
_LISTS = ("secondary_accessions", "synonyms")
_FIELDS = {_NS + name: name for name in (*_TEXTS, *_LISTS, "protein_associations")}
_RECORD = pa.schema(
    [(name, pa.string()) for name in _TEXTS]
    + [(name, pa.list_(pa.string())) for name in (*_LISTS, "uniprot", "symbol")]
)
_RECORDS_AT_ONCE = 5000
_UNOBSERVED = "status not among statuses"


class HmdbSettings(SourceSettings):
    # Most other records are predicted lipids that share a few enzymes, which they would turn into hubs.
    statuses: tuple[Literal["quantified", "detected", "expected", "predicted"], ...] = ("quantified", "detected")


class Hmdb(Source):
    title = "HMDB"
    licence = "Free with citation; commercial use needs permission"
    citation = (
        "Wishart DS et al. HMDB 5.0: the Human Metabolome Database for 2022. Nucleic Acids Res 2022. "
        "doi:10.1093/nar/gkab1062"
    )
    expects = "hmdb_metabolites.zip, or one tissue's file, downloaded in a browser from https://hmdb.ca/downloads"
    Options = HmdbSettings
    settings: HmdbSettings

    def part_of(self, stream: Stream) -> str | None:
        return "main" if "<hmdb" in stream.head[:1000] else None

    def catalogue(self) -> Catalogue:
        batches = [batch for stream in self.streams() for batch in _batches(stream.data)]
        records = self.count(pl.DataFrame(pa.Table.from_batches(batches, _RECORD)))
        self.version = self.version or next(iter(records["version"]), None)
        # A record with a KEGG id to itself is a known intermediate, whether or not anyone has detected it yet.
        known = pl.col("kegg_id").is_not_null() & pl.col("kegg_id").is_unique()
        wanted = pl.col("status").is_null() | pl.col("status").is_in(self.settings.statuses) | known
        proteins = records.select("uniprot", "symbol", target="accession", wanted=wanted)
        proteins = self.count(proteins.filter(pl.col("uniprot").list.len() > 0).explode("uniprot", "symbol"))
        self._proteins = self.keep(proteins, pl.col("wanted"), _UNOBSERVED)

        as_curie = metabolite_curie(pl.element())
        claimed = pl.concat_list("kegg_id", "chebi:" + pl.col("chebi_id"), "CID" + pl.col("pubchem_compound_id"))
        records = self.keep(records, wanted, _UNOBSERVED).select(
            "name",
            synonyms=pl.col("synonyms").list.drop_nulls(),
            own_ids=curies(
                pl.concat_list("accession", pl.col("secondary_accessions").fill_null([])), as_curie
            ).list.unique(maintain_order=True),
            claimed_ids=curies(claimed, as_curie),
        )
        # A few secondary accessions are another record's primary one, which must win.
        primary = pl.col("own_ids").list.head(1)
        secondary = (
            pl.col("own_ids").list.slice(1).list.filter(~pl.element().is_in(records["own_ids"].list.first().implode()))
        )
        return Catalogue(compounds=records.with_columns(own_ids=pl.concat_list(primary, secondary)))

    def links(self, resolver: Resolver) -> Iterator[pl.DataFrame]:
        rows = resolve_gene(self._proteins, "source", resolver, pl.col("uniprot"), pl.col("symbol"))
        yield self.settle(resolve_column(rows, "target", resolver, "metabolite"), "ACTS_ON")


def _batches(data: IO[bytes]) -> Iterator[pa.RecordBatch]:
    records = []
    parser = etree.iterparse(
        data, tag=_NS + "metabolite", remove_blank_text=True, resolve_entities=False, collect_ids=False
    )
    for _, element in parser:
        root = element.getparent()
        if root.getparent() is not None:
            raise FormatError("it describes proteins, not metabolites")
        records.append(_record(element))
        element.clear()
        del root[: root.index(element)]
        if len(records) == _RECORDS_AT_ONCE:
            yield pa.RecordBatch.from_pylist(records, _RECORD)
            records = []
    yield pa.RecordBatch.from_pylist(records, _RECORD)


def _record(metabolite: etree._Element) -> dict[str, object]:
    """Direct children only: `accession` and `name` recur deeper down, with other meanings."""
    record: dict[str, object] = {}
    for child in metabolite.iterchildren(*_FIELDS):
        name = _FIELDS[child.tag]
        if name == "protein_associations":
            proteins = [
                {field.tag: field.text for field in protein.iterchildren(_NS + "uniprot_id", _NS + "gene_name")}
                for protein in child
            ]
            record["uniprot"] = [protein.get(_NS + "uniprot_id") for protein in proteins]
            record["symbol"] = [protein.get(_NS + "gene_name") for protein in proteins]
        elif name in _LISTS:
            record[name] = [item.text for item in child]
        else:
            record[name] = (child.text or "").strip() or None
    return record
