"""miRBase: mature human miRNAs, with their precursors and former names."""

import html
import re

import polars as pl

from moda_loaders.knowledge.columns import split
from moda_loaders.knowledge.source import NOT_HUMAN, Catalogue, Source
from moda_loaders.knowledge.streams import Stream

_RELEASE = "22.1"


class Mirbase(Source):
    title = "miRBase"
    licence = "CC0 1.0"
    citation = (
        "Kozomara A, Birgaoanu M, Griffiths-Jones S. miRBase: from microRNA sequences to function. Nucleic Acids Res "
        "2019. doi:10.1093/nar/gky1141"
    )
    expects = "hsa.gff3, and for former names aliases.txt or mirna_mature.txt"
    addresses = (
        # Release 23 renamed 743 mature miRNAs, and miRTarBase and published data have the names of release 22.
        f"https://www.mirbase.org/download_version_genome_files/{_RELEASE}/hsa.gff3",
        "https://www.mirbase.org/download/CURRENT/database_files/mirna_mature.txt",
    )
    optional = ("mirna_mature.txt",)
    release = _RELEASE

    def part_of(self, stream: Stream) -> str | None:
        if "##gff-version" in stream.head[:100]:
            return "main"
        if re.match(r"MI(MAT)?\d{7}\t", stream.head):
            return "aliases"
        return "mature" if re.match(r"(<p>)?\d+\t[^\t]*\t[^\t]*\tMIMAT\d{7}", stream.head) else None

    def catalogue(self) -> Catalogue:
        features = self._cells("main").select(
            kind=_cell(2), accession=_attribute("Alias"), name=_attribute("Name"), parent=_attribute("Derives_from")
        )
        features = self.keep(features, pl.col("name").str.starts_with("hsa-"), NOT_HUMAN)
        former = pl.concat(
            [
                self._cells("aliases").select(accession=_cell(0), former=split(_cell(1), ";")),
                self._cells("mature").select(accession=_cell(3), former=split(_cell(1) + ";" + _cell(2), ";")),
            ]
        )
        former = self.keep(former, pl.col("former").list.first().str.starts_with("hsa-"), NOT_HUMAN)
        former = self.keep(former, pl.col("accession").is_in(features["accession"].implode()), "no longer in miRBase")
        former = former.explode("former").group_by("accession").agg(pl.col("former").unique().sort())
        features = features.join(former, on="accession", how="left").with_columns(pl.col("former").fill_null([]))

        precursors = features.filter(kind="miRNA_primary_transcript")
        current = precursors["name"].implode()
        precursors = precursors.select(
            parent="accession",
            precursors=pl.concat_list(
                "mirbase:" + pl.col("accession"), "name", pl.col("former").list.filter(~pl.element().is_in(current))
            ),
        )
        molecules = (
            features.filter(kind="miRNA")
            .join(precursors, on="parent", how="left")
            .explode("precursors")
            .group_by(id="mirbase:" + pl.col("accession"))
            .agg(pl.col("name", "former").first(), pl.col("precursors").drop_nulls().unique().sort())
            .with_columns(
                symbol="name",
                kind=pl.lit("mirna"),
                other_names=pl.col("former").list.set_difference(pl.concat_list("name")).list.sort(),
            )
        )
        return Catalogue(molecules=molecules)

    def _cells(self, part: str) -> pl.DataFrame:
        lines = []
        for stream in self.streams(part):
            # The site wraps some downloads in a paragraph of HTML.
            text = html.unescape(re.sub("</?p>", "", stream.data.read().decode().replace("<br>", "\n")))
            self.note_version(r"miRBase v([\d.]+)", text[:2000])
            lines += [line.split("\t") for line in text.splitlines() if line.strip() and not line.startswith("#")]
        return self.count(pl.DataFrame({"cells": lines}, {"cells": pl.List(pl.String)}))


def _cell(position: int) -> pl.Expr:
    return pl.col("cells").list.get(position, null_on_oob=True)


def _attribute(name: str) -> pl.Expr:
    return _cell(8).str.extract(rf"(?:^|;){name}=([^;]+)")
