"""A metabolic model on its medium, with its genes and compounds tied to the graph's molecules where there is one."""

from difflib import get_close_matches
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

from moda_graph.pipeline.flux.identities import identities
from moda_graph.pipeline.mapping import resolver_for
from moda_graph.progress import progress
from moda_graph.stores.store import Store
from moda_loaders.errors import InputError, require_extra, some_of
from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.identifiers.spelling import gene_curie, metabolite_curie
from moda_loaders.metabolism.companions import with_companions
from moda_loaders.metabolism.conditions import read_medium, read_weights
from moda_loaders.metabolism.model import Entity, MetabolicModel, read_model
from moda_loaders.omics.inputs import describe
from moda_loaders.omics.study_file import Flux
from moda_loaders.schema import MOLECULES, Family, conform
from moda_models.arrays import Floats
from moda_models.flux.network import FluxNetwork

_LEAST_COVERAGE = 0.1
_FULL_COVERAGE = 0.8


class Metabolism:
    """`genes` and `compounds` have a row for each of the model's: `model_id`, `id` (if mapped), `symbol`, `name`."""

    def __init__(self, settings: Flux, store: Store, resolver: Resolver | None = None) -> None:
        require_extra("flux", "A metabolic model", "cobra", "highspy")
        self.store, self.resolver = store, resolver or (resolver_for(store) if store.has_graph() else None)
        self.path = settings.model or store.workspace.path / "sources/human_gem/Human-GEM.mat"
        if not settings.model and not self.path.exists():
            raise InputError(
                "No metabolic model is named; give one (--model, or flux.model), or run `moda fetch human_gem`."
            )
        files = {"model": self.path, "medium": settings.medium, "kcat": settings.kcat}
        self.inputs = {role: describe(file) for role, file in files.items() if file}
        self.model = with_companions(self._read(self.path), self.path.parent)
        self.medium = str(settings.medium or "the default medium")
        self.network = _network(
            self.model, read_medium(settings.medium, self.model), read_weights(settings.kcat, self.model)
        )

    @cached_property
    def genes(self) -> pd.DataFrame:
        return identities(self.model.genes, "gene", self.resolver)

    @cached_property
    def compounds(self) -> pd.DataFrame:
        return identities(self.model.compounds, "metabolite", self.resolver)

    @cached_property
    def targets(self) -> pd.DataFrame:
        """The compounds that map; without a graph, those that have an identifier, or else all."""
        known = (
            self.compounds["id"].notna() if self.resolver else [bool(each.identifiers) for each in self.model.compounds]
        )
        return self.compounds[known] if any(known) else self.compounds

    def find(self, text: str, family: Family) -> int:
        """A gene's or compound's position, from the model's id, any other identifier, or a name."""
        entities, table = (self.model.genes, self.genes) if family == "gene" else (self.model.compounds, self.compounds)
        own_ids = {each.id: row for row, each in enumerate(entities)}
        if family == "metabolite":
            own_ids = {name: row for name, _, row in self.model.metabolites} | own_ids
        if (text := text.strip()) in own_ids:
            return own_ids[text]
        in_model = Resolver(lambda _: _as_molecules(entities, family)).resolve([text], family, measured=True)
        in_graph = (
            list(self.resolver.resolve([text], family, measured=True)["id"].drop_nulls()) if self.resolver else []
        )
        options = [
            np.flatnonzero(table["id"].isin(in_graph)).tolist(),
            [own_ids[each] for each in (*in_model["id"].drop_nulls(), *in_model["candidates"].explode().drop_nulls())],
            sorted({row for name, row in own_ids.items() if name.lower() == text.lower()}),
        ]
        if sure := [rows for rows in options if len(rows) == 1]:
            return int(sure[0][0])
        if several := max(options, key=len):
            listed = some_of((f"{entities[row].id}: {entities[row].name}" for row in several), 6)
            raise InputError(f"{self.path.name}: '{text}' could be {listed}; give the model's id.")
        names = table["symbol" if family == "gene" else "name"]
        close = get_close_matches(text, list(names), n=1, cutoff=0.75)
        remedy = f"did you mean '{close[0]}'?" if close else "try its name, or the model's own id."
        raise InputError(f"{self.path.name} has no {family} that is known as '{text}'; {remedy}")

    def gene_values(self, expression: pd.DataFrame, origin: str) -> tuple[Floats, str]:
        """The model's genes x the columns of `expression`, NaN if unmeasured, and a statement of that coverage."""
        labels = expression.index.str.upper().str.replace(r"(?<=\d{11})\.\d+$", "", regex=True)
        row_of = dict(zip(labels, range(len(labels)), strict=True))
        rows = np.array(
            [
                next((row_of[key.upper()] for key in (molecule, gene.id, gene.name) if key.upper() in row_of), -1)
                for molecule, gene in zip(self.genes["id"].fillna(""), self.model.genes, strict=True)
            ]
        )
        share = np.mean(rows >= 0)
        coverage = (
            f"{origin} measures {np.sum(rows >= 0):,} of the {len(rows):,} genes of {self.path.name} ({share:.0%})"
        )
        if share < _LEAST_COVERAGE:
            hint = "" if self.resolver else " Without a graph, genes must be named as in the model; `moda build` helps."
            raise InputError(
                f"{coverage}, too few to cap its reactions; give genome-wide expression of the model's species, "
                f"or for a knockout use --uniform.{hint}"
            )
        if share < _FULL_COVERAGE:
            coverage += (
                ". That is poor coverage: reactions of the others have no cap, so few genes decide each prediction"
            )
        return np.where(rows[:, None] >= 0, expression.to_numpy(float)[rows], np.nan), f"{coverage}."

    def _read(self, path: Path) -> MetabolicModel:
        read = self.store.workspace.memory.cache(_model_as_json, ignore=["path"])
        return MetabolicModel.from_json(read(path, self.inputs["model"]["sha256"]))


def _model_as_json(path: Path, checksum: str) -> bytes:
    """Cached by the file's `checksum`, wherever it lies."""
    with progress(f"Reading {path.name}"):
        return read_model(path).to_json()


def _network(model: MetabolicModel, medium: list[int], weights: Floats) -> FluxNetwork:
    """All uptake is closed but the medium's. Only reactions within one compartment are capped."""
    forward, backward = np.array([(each.forward, each.backward) for each in model.reactions]).T
    for number, reaction in enumerate(model.reactions):
        if is_boundary := len(reaction.metabolites) == 1:
            (backward if reaction.amounts[0] < 0 else forward)[number] = number in medium
        if is_boundary or len({model.metabolites[row][1] for row in reaction.metabolites}) > 1:
            weights[number] = np.nan
    rules, compounds = [each.rule for each in model.reactions], np.array([each[2] for each in model.metabolites])
    return FluxNetwork(model.stoichiometry, forward, backward, rules, weights, compounds)


def _as_molecules(entities: list[Entity], family: Family) -> pl.DataFrame:
    schema = {column: MOLECULES[column] for column in ("id", "name", "xrefs")}
    curie = (gene_curie if family == "gene" else metabolite_curie)(pl.element())
    table = pl.DataFrame(list(map(tuple, entities)), schema, orient="row")
    return conform(table.with_columns(pl.col("xrefs").list.eval(curie), symbol="name", degree=1), MOLECULES)
