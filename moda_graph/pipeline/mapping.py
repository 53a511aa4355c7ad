"""From a study's feature names to molecules of the graph."""

from collections.abc import Iterable, Sequence

import pandas as pd
import polars as pl

from moda_graph.pipeline.snapshot import snapshot_of
from moda_graph.pipeline.study import Study
from moda_graph.stores.store import Store
from moda_loaders.errors import InputError, some_of, suggest
from moda_loaders.identifiers.orthologues import orthologues_of
from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.omics.annotations import Role
from moda_loaders.omics.inputs import name_of
from moda_loaders.omics.lipid_classes import LIPID_COLUMNS, with_lipid_classes
from moda_loaders.omics.precomputed import read_seeds
from moda_loaders.omics.species import MOUSE, is_human_among_mouse, is_mouse, refuse_rodent_symbols
from moda_loaders.omics.species_signs import signs_of
from moda_loaders.omics.study_file import Species
from moda_loaders.schema import Family, family_of_id

_THE_LIST = pl.lit("the list")


def resolver_for(store: Store) -> Resolver:
    """The resolver of the store's graph."""
    return snapshot_of(store).resolver


def connected_ids(resolver: Resolver, ids: Iterable[str]) -> set[str]:
    """Those of the molecules that have a neighbour."""
    wanted = set(ids)
    return wanted & {each for family in set(map(family_of_id, wanted)) for each in connected_of(resolver, family)}


def connected_of(resolver: Resolver, family: Family) -> list[str]:
    """A family's molecules that have a neighbour. Degree leaves miRNA targeting out, so a miRNA always counts."""
    has_edges = (pl.col("degree") > 0) | (pl.col("kind") == "mirna")
    return resolver.molecules(family).filter(has_edges)["id"].to_list()


def map_mixed(
    resolver: Resolver, features: Sequence[str], origin: str = "The list of molecules", *, species: Species = None
) -> pd.DataFrame:
    """As `identify`, for a list of any kinds of molecule. Without `species`, its genes say whose they are."""
    entries = pl.DataFrame({"value": features}, {"value": pl.String})
    answers, of_mouse = _mixed_answers(resolver, entries["value"], species, origin)
    rows = entries.with_columns(position=pl.int_range(pl.len())).join(answers, on="value", how="left")
    rows = with_lipid_classes(rows, [entries["value"]], resolver, is_open=pl.col("id").is_null())
    names = resolver.labels({family_of_id(each) for each in rows["id"].drop_nulls()})
    return (
        rows.join(names, on="id", how="left", maintain_order="left")
        .select(
            "position",
            feature="value",
            id="id",
            name="name",
            matched_by=pl.when(pl.col("id").is_not_null()).then("matched_by"),
            reason="reason",
            candidates=pl.col("candidates").list.join(" "),
            species=pl.lit(MOUSE if of_mouse else None, pl.String),
            **{column: column for column in LIPID_COLUMNS},
        )
        .to_pandas()
    )


def _mixed_answers(resolver: Resolver, values: pl.Series, stated: Species, origin: str) -> tuple[pl.DataFrame, bool]:
    """The resolver's answers, and whether the genes are a mouse's. A list may name some genes of the other species."""
    answers = resolver.resolve_mixed(values).with_columns(matched_by=_THE_LIST)
    is_gene = pl.col("id").str.starts_with("hgnc:")
    others = answers.filter(~is_gene)["value"]
    genes = values.filter(~values.is_in(others.implode())).unique(maintain_order=True)
    if genes.is_empty() and stated != MOUSE:
        return answers, False
    signs = signs_of(genes.to_frame(f"{Role.NAME} list"), "gene", resolver)
    of_mouse = is_mouse(signs, stated, "gene", resolver, origin)
    if of_mouse:
        human = genes.gather(signs.rows.filter(is_human_among_mouse(signs))["position"])
        mouse = values.filter(~values.is_in(human.implode()))
    else:
        if stated is None:
            refuse_rodent_symbols(answers.filter(is_gene)["value"], origin, resolver)
        mouse = genes.gather(signs.rows.filter("mouse_symbol_only", "rodent_symbol")["position"])
    if mouse.is_empty():
        return answers, of_mouse
    orthologues = orthologues_of(resolver)
    # Met and Tyr are mouse genes too, and amino acids only beside other metabolites.
    amino_acids = not others.is_in(orthologues.genes["symbol"].implode()).all()
    found = orthologues.resolver.resolve_mixed(mouse, amino_acids=amino_acids).with_columns(matched_by=_THE_LIST)
    return pl.concat([answers.join(found, on="value", how="anti"), orthologues.in_human(found)]), of_mouse


def one_molecule(store: Store, text: str) -> str:
    """The id of the one molecule that any identifier or name stands for."""
    found = map_mixed(resolver_for(store), [text])
    if options := " ".join(found["id"] if len(found) > 1 else found["candidates"].dropna()):
        raise InputError(f"'{text}' names several molecules; give one of these ids: {options}.")
    if found["id"].isna().all():
        symbols = store.read("labels").collected()["symbol"]
        remedy = suggest(text, symbols, "give its symbol, its full name or an identifier.")
        raise InputError(f"The graph has no molecule '{text}'; {remedy}")
    return str(found["id"].iloc[0])


def require_mapped(mapping: pd.DataFrame, origin: str, what: str) -> None:
    """Refuse a table of which nothing reaches the graph."""
    if mapping["id"].isna().all():
        reason = mapping["reason"].mode().iloc[0]
        raise InputError(
            f"{origin}: none of its {what} can be used ({reason}: "
            f"{some_of(mapping['feature'][mapping['reason'] == reason])}). Check the omic's kind, and that the graph "
            "has a source for it; for probes or numbers, set `id_table` or `numbers_are`."
        )


def given_seeds(study: Study, resolver: Resolver) -> pd.DataFrame | None:
    """The mapping of the seeds that the study names, if it does."""
    if study.seeds.molecules:
        mapping = map_mixed(resolver, study.seeds.molecules)
        if len(lost := mapping[mapping["id"].isna()]):
            feature, reason = lost.iloc[0][["feature", "reason"]]
            raise InputError(
                f"seeds.molecules: '{feature}' names no one molecule ({reason}); give its id, or remove it."
            )
        return mapping
    if study.precomputed is None:
        return None
    if study.precomputed.seeds is None:
        raise InputError("Precomputed features need seeds; set precomputed.seeds to a file, or list seeds.molecules.")
    mapping = map_mixed(resolver, read_seeds(study.precomputed.seeds))
    require_mapped(mapping, name_of(study.precomputed.seeds), "seeds")
    return mapping
