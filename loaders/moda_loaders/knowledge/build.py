"""From sources to one standardised, deduplicated graph."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import polars as pl

from moda_loaders.atlas.source import AtlasSource
from moda_loaders.errors import InputError
from moda_loaders.files import checksum
from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.knowledge.molecules import gather_molecules
from moda_loaders.knowledge.receipt import fetched_version
from moda_loaders.knowledge.source import LINKS, Source
from moda_loaders.knowledge.streams import BAD_FILE, FormatError, cause_of
from moda_loaders.schema import DRUGS, FAMILY_OF_KIND, IN_PATHWAY, PATHWAYS, RELATIONSHIPS, KnowledgeGraph, conform

_PAIR = ["type", "source", "target"]


def build_graph(sources: Sequence[Source], on_step: Callable[[str], None] = lambda _: None) -> KnowledgeGraph:
    """Read every source but the atlas's, in order of authority. `on_step` is called twice for each."""
    sources = [source for source in sources if not isinstance(source, AtlasSource)]
    catalogues = []
    for source in sources:
        on_step(f"Reading molecules: {source.key}")
        with blaming(source):
            catalogues.append(source.catalogue())
    molecules = gather_molecules(catalogues)
    resolver = resolver_of(molecules)

    links, statements = [], [DRUGS.to_frame()]
    for source in sources:
        on_step(f"Reading relationships: {source.key}")
        with blaming(source):
            found = pl.concat(
                [pl.DataFrame(schema=LINKS), *(conform(table, LINKS) for table in source.links(resolver))]
            )
            if (stated := source.drugs(resolver)) is not None:
                statements.append(conform(stated.with_columns(sources=pl.lit([source.key])), DRUGS))
            _require_rows(source)
        links.append(found.with_columns(sources=pl.lit(source.key)))
    relationships = _merge(pl.concat(links))

    listed = [
        conform(table.with_columns(source=pl.lit(source.key)), PATHWAYS)
        for source, catalogue in zip(sources, catalogues, strict=True)
        for table in (catalogue.pathways, source.sets)
        if table is not None
    ]
    pathways = pl.concat([pl.DataFrame(schema=PATHWAYS), *listed]).unique("id", keep="first").sort("id")
    molecules = _with_degree(molecules, relationships)
    drugs = _best_statements(pl.concat(statements))
    manifest = _manifest(sources, molecules, pathways, relationships, drugs)
    return KnowledgeGraph(molecules, pathways, relationships, manifest, drugs=drugs)


def resolver_of(molecules: pl.DataFrame) -> Resolver:
    """Finds the rows of a molecule table by their identifiers."""
    return Resolver(lambda family: molecules.filter(pl.col("kind").replace(FAMILY_OF_KIND) == family))


@contextmanager
def blaming(source: Source) -> Iterator[None]:
    """Turn whatever a bad file raises into one message that names the source."""
    try:
        yield
    except InputError as error:
        raise InputError(f"Source '{source.key}': {error}") from error
    except BAD_FILE as error:
        where = source.current_file or ", ".join(map(str, source.settings.path))
        raise InputError(
            f"Source '{source.key}': {where}: {cause_of(error)}. Replace it with {source.expects}."
        ) from error


def _require_rows(source: Source) -> None:
    if not source.rows_kept:
        reasons = "; ".join(f"{count:,} {reason}" for reason, count in (+source.skipped).most_common(3))
        raise FormatError(f"it has no usable rows ({reasons})" if reasons else "it has no usable rows")


def _merge(links: pl.DataFrame) -> pl.DataFrame:
    """One relationship per pair and type."""
    swap = (pl.col("type") == "INTERACTS_WITH") & (pl.col("source") > pl.col("target"))
    links = links.with_columns(
        source=pl.when(swap).then("target").otherwise("source"), target=pl.when(swap).then("source").otherwise("target")
    )
    stated = pl.when(~pl.col("sign_assumed")).then("sign")
    sign = pl.coalesce((stated.min() + stated.max()) // 2, pl.col("sign").max())
    merged = links.group_by(_PAIR).agg("sources", pl.col("confidence").max(), sign=sign)
    cited = links.filter(pl.col("pubmed").list.len() > 0).explode("pubmed").group_by(_PAIR).agg("pubmed")
    merged = conform(merged.join(cited, on=_PAIR, how="left"), RELATIONSHIPS)
    return merged.with_columns(pl.col("sources", "pubmed").list.unique().list.sort()).sort(_PAIR)


def _best_statements(statements: pl.DataFrame) -> pl.DataFrame:
    """One per drug and gene, kept whole, so that what holds for a complex is never said of the gene alone."""
    best_first = [~pl.col("mechanism"), pl.col("sign").is_null(), pl.col("genes"), -pl.col("affinity")]
    ordered = statements.sort("drug_id", "target", *best_first, pl.exclude("drug_id", "target"), nulls_last=True)
    return ordered.unique(["drug_id", "target"], keep="first", maintain_order=True).with_columns(
        pl.col("drug").first().over("drug_id"), pl.col("pubmed").list.unique().list.sort()
    )


def _with_degree(molecules: pl.DataFrame, relationships: pl.DataFrame) -> pl.DataFrame:
    """Count distinct neighbours. miRNA targeting is left out: it is so common that it would hide real hubs."""
    counted = relationships.filter(~pl.col("type").is_in(["TARGETS", IN_PATHWAY]))
    ends = pl.concat([counted.select(id="source", other="target"), counted.select(id="target", other="source")])
    degrees = ends.unique().group_by("id").len("degree")
    joined = molecules.drop("degree").join(degrees, on="id", how="left", maintain_order="left")
    return conform(joined.with_columns(pl.col("degree").fill_null(0)), molecules.schema)


def _manifest(
    sources: Sequence[Source],
    molecules: pl.DataFrame,
    pathways: pl.DataFrame,
    relationships: pl.DataFrame,
    drugs: pl.DataFrame,
) -> dict[str, Any]:
    fingerprint = hashlib.sha256()
    for table in (molecules, pathways, relationships, drugs):
        for rows in table.iter_slices():
            fingerprint.update(rows.write_ndjson().encode())
    of_drugs = _counts(drugs["sources"].explode().drop_nulls())
    contributed = _counts(relationships.explode("sources")["sources"].drop_nulls()) | of_drugs
    manifest = {
        "fingerprint": fingerprint.hexdigest(),
        "molecules": _counts(molecules["kind"]),
        "pathways": pathways.height,
        "relationships": _counts(relationships["type"]),
        "sources": {source.key: _provenance(source, contributed.get(source.key, 0)) for source in sources},
    }
    if drugs.height:
        manifest["drugs"] = {"drugs": drugs["drug_id"].n_unique(), "targets": drugs.height, "sources": list(of_drugs)}
    return manifest


def _counts(values: pl.Series) -> dict[str, int]:
    return dict(sorted(values.value_counts().iter_rows()))


def _provenance(source: Source, relationships: int) -> dict[str, Any]:
    files = [{"name": path.name, "sha256": checksum(path)} for path in source.files if path in source.used_files]
    sums = [file["sha256"] for file in files]
    return {
        "title": source.title,
        "version": source.version or fetched_version(source.settings.path[0]) or "not stated",
        "licence": source.licence,
        "checksum": sums[0] if len(sums) == 1 else hashlib.sha256("".join(sorted(sums)).encode()).hexdigest(),
        "files": files,
        "unused_files": [path.name for path in source.files if path not in source.used_files],
        "settings": source.settings.model_dump(mode="json", exclude={"path", "version"}),
        "rows_read": source.rows_read,
        "rows_kept": source.rows_kept,
        "rows_skipped": dict((+source.skipped).most_common()),
        "relationships": relationships,
    }
