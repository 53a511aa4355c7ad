"""The genes that control a metabolite, and the metabolites that depend on a gene."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from moda_graph.pipeline.flux.metabolism import Metabolism
from moda_graph.pipeline.flux.prediction import capacities_under, require_production
from moda_graph.pipeline.jobs import resumable
from moda_graph.workspace.follow_ups import KNOCKOUT, FollowUp
from moda_loaders.errors import InputError
from moda_loaders.schema import SET_CATEGORIES
from moda_models.arrays import Floats
from moda_models.communities.enrichment import enrich

_PATHWAY_COLUMNS = ["group", "pathway", "name", "source", "category", "overlap", "pathway_size", "mean_loss", "q_value"]
_ALPHA = 0.05


@dataclass(frozen=True)
class Knockouts:
    """Simulated gene deletions, as `Project.knockout` gives them.

    A `loss` is the share of a metabolite's production `capacity` that goes with the gene, from 0 (none) to 1 (all). It
    is worked out for each `group` of samples, and depends on the model and the medium.

    Attributes:
        table: If you named metabolites, a row per `metabolite`, `group` and gene, with the gene's `id` and `symbol`. If
            you named a gene, a row per `gene`, `group` and metabolite, with the metabolite's `id`, `symbol` and `name`.
            Both have `loss` and `capacity`.
        shared: The genes that several of the named metabolites depend on, with the columns `group`, `id`, `symbol`,
            `loss` (the smallest) and `metabolites`.
        pathways: The pathways that are enriched among the metabolites that depend on the named gene, with the columns
            `group`, `pathway`, `name`, `source`, `category`, `overlap`, `pathway_size`, `mean_loss` and `q_value`.
        notes: Sentences on which expression was used, and on any metabolite that could not be screened.
        links: The rows of `table` with [the columns that a run keeps](../tables.md#knockouts), which are the same for
            both kinds of screen.
        screens: The model's ids of the metabolites or the gene that were screened.

    Examples:
        >>> knockouts = project.knockout("carnitine")
        >>> knockouts.table.query("loss > 0.5")[["group", "symbol", "loss"]]
    """

    table: pd.DataFrame
    shared: pd.DataFrame
    pathways: pd.DataFrame
    notes: list[str]
    links: pd.DataFrame
    screens: list[str]

    def __repr__(self) -> str:
        return "\n".join([*self.notes, self.table.to_string(index=False)])


def screen_metabolites(
    metabolism: Metabolism, names: Sequence[str], expression: pd.DataFrame, least_loss: float
) -> Knockouts:
    """Delete each gene in turn. `expression` is the model's genes x groups."""
    compounds = list(dict.fromkeys(metabolism.find(name, "metabolite") for name in names))
    from moda_models.flux.knockout import screen_genes

    jobs = [(compound, str(group)) for compound in compounds for group in expression]
    parts = [(metabolism.network, expression[[group]].to_numpy(), compound) for compound, group in jobs]
    results = resumable(metabolism.store.workspace, "Deleting genes", screen_genes, parts)
    found, notes = [], []
    for (compound, group), values in zip(jobs, results, strict=True):
        if 0 < values[0] < np.inf:
            found.append(
                pd.DataFrame({"capacity": values[0], "remaining": values[1:]})
                .rename_axis("gene")
                .reset_index()
                .assign(compound=compound, group=group)
            )
            continue
        name, medium = metabolism.compounds["name"][compound], metabolism.medium
        if values[0]:
            cause = f"is in {medium} or is made from it without any cap, so no gene limits it; remove its source"
        else:
            cause = f"cannot be made on {medium}; add the precursor that it lacks, or if a gene is silent try --uniform"
        notes.append(f"{name} ({group}) {cause}.")
    if not found:
        raise InputError(f"{metabolism.path.name}: {notes[0]}")
    links = _links(metabolism, pd.concat(found), least_loss, "metabolite")
    table = links.rename(columns={"gene_id": "id", "gene": "symbol"})
    shared = table.groupby(["group", "symbol"], as_index=False).agg(
        id=("id", "first"), metabolites=("metabolite", list), loss=("loss", "min")
    )
    shared = shared[shared["metabolites"].map(len) > 1].sort_values(
        ["group", "loss"], ascending=[True, False], kind="stable"
    )
    return Knockouts(
        table[["metabolite", "group", "id", "symbol", "loss", "capacity"]],
        shared[["group", "id", "symbol", "loss", "metabolites"]].reset_index(drop=True),
        pd.DataFrame(columns=_PATHWAY_COLUMNS),
        notes,
        links,
        list(metabolism.compounds["model_id"][compounds]),
    )


def screen_gene(metabolism: Metabolism, name: str, expression: pd.DataFrame, least_loss: float) -> Knockouts:
    """Delete one gene, and see what becomes of every metabolite."""
    gene, network, values = metabolism.find(name, "gene"), metabolism.network, expression.to_numpy()
    caps = network.caps(values)
    (reactions, lowered), lacking = network.caps_without(gene, values, caps), caps.copy()
    lacking[reactions] = lowered
    before, after = np.hsplit(capacities_under(metabolism, np.hstack([caps, lacking])), 2)
    require_production(metabolism, before)
    found = pd.concat(
        pd.DataFrame(
            {"gene": gene, "compound": metabolism.targets.index, "group": group, "capacity": whole, "remaining": left}
        )
        for group, whole, left in zip(expression, before.T, after.T, strict=True)
    ).query("0 < capacity < inf")
    links = _links(metabolism, found, least_loss, "gene")
    table = links.rename(columns={"metabolite_id": "id", "metabolite_symbol": "symbol", "metabolite": "name"})
    tested = set(metabolism.compounds["id"][found["compound"]].dropna())
    return Knockouts(
        table[["gene", "group", "id", "symbol", "name", "loss", "capacity"]],
        pd.DataFrame(columns=["group", "id", "symbol", "loss", "metabolites"]),
        _pathways(metabolism, table, sorted(tested)),
        [] if metabolism.resolver else ["Pathways need a graph; run `moda build`."],
        links,
        [metabolism.genes["model_id"][gene]],
    )


def as_follow_ups(result: Knockouts, conditions: dict[str, object]) -> list[FollowUp]:
    """Each screen, as a run keeps it."""
    links = result.links
    return [
        FollowUp(KNOCKOUT, screen, conditions, {"knockouts": links[links["screen"] == screen]})
        for screen in dict.fromkeys(result.screens)
    ]


def _links(metabolism: Metabolism, found: pd.DataFrame, least_loss: float, screened: str) -> pd.DataFrame:
    """The rows that lose enough, strongest first."""
    found = found.assign(loss=_loss(found["capacity"].to_numpy(), found["remaining"].to_numpy())).query(
        "loss >= @least_loss"
    )
    genes, compounds = metabolism.genes.loc[found["gene"]], metabolism.compounds.loc[found["compound"]]
    columns = {
        "screen": (genes if screened == "gene" else compounds)["model_id"],
        "group": found["group"],
        "gene_id": genes["id"],
        "gene": genes["symbol"],
        "metabolite_id": compounds["id"],
        "metabolite_symbol": compounds["symbol"],
        "metabolite": compounds["name"],
        "loss": found["loss"],
        "capacity": found["capacity"],
    }
    links = pd.DataFrame({name: column.to_numpy() for name, column in columns.items()})
    order = ["screen", "group", "loss", "gene", "metabolite"]
    return links.sort_values(order, ascending=[column != "loss" for column in order], ignore_index=True)


def _loss(capacity: Floats, remaining: Floats) -> Floats:
    return np.asarray((1 - remaining / capacity).clip(0, 1).round(7) + 0.0)


def _pathways(metabolism: Metabolism, table: pd.DataFrame, tested: list[str]) -> pd.DataFrame:
    """Enrichment of the metabolites hit, among those that could have been."""
    rows = metabolism.store.read("pathways") if metabolism.resolver else None
    pathways = pd.DataFrame(rows.values, columns=rows.columns).query("not overview") if rows and rows.values else None
    found = []
    for _, source in () if pathways is None else pathways.sort_values("id").groupby("source"):
        if source["category"].isin(SET_CATEGORIES).all():
            continue
        inside = np.array([pd.Index(tested).isin(members) for members in source["members"]], float).T
        for group, hits in table.dropna(subset="id").groupby("group"):
            losses = hits.groupby("id")["loss"].max().reindex(tested, fill_value=0).to_numpy()
            result = enrich(np.flatnonzero(losses), csr_array(inside), np.zeros(len(tested), int))
            result["mean_loss"] = (losses @ inside)[result.index] / result["pathway_size"]
            described = source.reset_index(drop=True).rename(columns={"id": "pathway"})
            found += result.join(described).assign(group=group).query("q_value <= @_ALPHA").to_dict("records")
    return pd.DataFrame(found, columns=_PATHWAY_COLUMNS).sort_values(["group", "q_value", "pathway"], ignore_index=True)
