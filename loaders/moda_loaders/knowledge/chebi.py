"""ChEBI: names, synonyms and cross-references for the metabolites that other sources bring."""

import polars as pl

from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.identifiers.spelling import compound_key, metabolite_curie
from moda_loaders.knowledge.source import Catalogue, Source
from moda_loaders.knowledge.streams import FormatError, Stream

_UNUSED = "compound that no other source has"

_TAG = r"(?i)</?(i|b|em|su[bp]|small|small_su[bp]|stereo|ital)>"


class Chebi(Source):
    title = "ChEBI"
    licence = "CC BY 4.0"
    citation = (
        "Hastings J et al. ChEBI in 2016: improved services and an expanding collection of metabolites. Nucleic Acids"
        " Res 2016. doi:10.1093/nar/gkv1031"
    )
    expects = "compounds.tsv, with names, database_accession and secondary_ids, and list a source of metabolites too"
    addresses = tuple(
        f"https://ftp.ebi.ac.uk/pub/databases/chebi/flat_files/{name}.tsv.gz"
        for name in ("compounds", "names", "database_accession", "secondary_ids")
    )
    optional = ("names.tsv.gz", "database_accession.tsv.gz", "secondary_ids.tsv.gz")

    def part_of(self, stream: Stream) -> str | None:
        headings = {heading.lower() for heading in stream.headings()}
        if "accession_number" in headings:
            return "accessions"
        if "secondary_id" in headings:
            return "secondary"
        return "compounds" if "parent_id" in headings else "names" if "compound_id" in headings else None

    def catalogue(self) -> Catalogue:
        name = ("ascii_name", "name")
        entries = self._read("compounds", id=("id",), parent=("parent_id",), name=name, stars=("stars", "star"))
        # Secondary ids have a file of their own since ChEBI 2.0; before, they were entries with a parent.
        secondary = self._read("secondary", id=("secondary_id",), parent=("compound_id",))
        entries = pl.concat([secondary, entries], how="diagonal").unique("id", keep="first", maintain_order=True)
        entries = entries.with_columns(primary=pl.coalesce("parent", "id"))
        # An acid and its anion are separate entries, but one metabolite; so is an entry and its secondary ids.
        compounds = entries.filter(pl.col("parent").is_null()).select("primary", compound=compound_key(pl.col("name")))
        entries = self.keep(
            entries.join(compounds, on="primary", how="left"), pl.col("compound").is_not_null(), "no name"
        )
        owners = entries.select("id", "compound")

        synonyms = self._read("names", id=("compound_id",), name=name).join(owners, on="id", how="left")
        accessions = self._read("accessions", id=("compound_id",), accession=("accession_number",))
        accessions = accessions.with_columns(metabolite_curie(pl.col("accession")).alias("accession"))
        accessions = self.keep(accessions, pl.col("accession").str.contains("^(kegg|hmdb)"), "another database")
        accessions = accessions.join(owners, on="id", how="left")
        self._rows = pl.concat(table.select("compound") for table in (entries, synonyms, accessions))

        ordered = entries.sort(pl.col("parent").is_not_null(), pl.col("id").cast(pl.Int64, strict=False))
        self._records = (
            ordered.group_by("compound", maintain_order=True)
            .agg(pl.col("name").first(), own_ids="chebi:" + pl.col("id"), reviewed=(pl.col("stars") == "3").any())
            .join(
                synonyms.drop_nulls().group_by("compound").agg(synonyms="name"),
                on="compound",
                how="left",
                maintain_order="left",
            )
            .join(
                accessions.group_by("compound").agg(claimed_ids=pl.col("accession").unique().sort()),
                on="compound",
                how="left",
                maintain_order="left",
            )
            .filter(pl.col("reviewed") | pl.col("claimed_ids").is_not_null())
        )
        return Catalogue(compounds=self._records.with_columns(on_demand=True))

    def links(self, resolver: Resolver) -> list[pl.DataFrame]:
        first_ids = self._records.select("compound", value=pl.col("own_ids").list.first())
        used = first_ids.join(resolver.resolve(first_ids["value"], "metabolite").drop_nulls("id"), on="value")
        self.keep(self._rows, pl.col("compound").is_in(used["compound"].implode()), _UNUSED)
        return []

    def _read(self, part: str, **wanted: tuple[str, ...]) -> pl.DataFrame:
        """Each column under the first of its headings that the file has, in either letter case."""
        tables = [pl.DataFrame(schema=dict.fromkeys(wanted, pl.String))]
        for stream in self.streams(part):
            headings = [heading.lower() for heading in stream.headings()]
            columns: dict[str, str | int] = {}
            for name, choices in wanted.items():
                if not (found := [headings.index(choice) for choice in choices if choice in headings]):
                    raise FormatError(f"it lacks column '{choices[0]}'")
                columns[name] = found[0]
            # The older files, with upper-case headings, have no quoting.
            tables.append(stream.table(columns, quoted=not stream.first_line.isupper()))
        rows = self.count(pl.concat(tables)).select(pl.all().replace(["null", ""], None))
        return rows.with_columns(pl.col("^name$").str.replace_all(_TAG, "").str.replace_all(r"\s+", " "))
