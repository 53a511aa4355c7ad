"""Human-GEM: the reactions of human metabolism with their genes, under an open licence."""

import io
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.identifiers.spelling import metabolite_curie
from moda_loaders.knowledge.columns import curies, resolve_column, split
from moda_loaders.knowledge.reactions import PARTICIPANTS, conversions
from moda_loaders.knowledge.source import Catalogue, Source
from moda_loaders.knowledge.streams import FormatError, Stream

_RELEASE = "1.19.0"
_METABOLITE = re.compile(r"MAM\d{5}")


class _Reaction(NamedTuple):
    substrates: list[str]
    products: list[str]
    rule: str
    lower: float
    upper: float


class HumanGem(Source):
    title = "Human-GEM"
    licence = "CC BY 4.0"
    citation = "Robinson JL et al. An atlas of human metabolism. Sci Signal 2020. doi:10.1126/scisignal.aaz1482"
    expects = "Human-GEM.mat (or Human-GEM.txt, which has no names), together with metabolites.tsv"
    addresses = tuple(
        f"https://raw.githubusercontent.com/SysBioChalmers/Human-GEM/v{_RELEASE}/model/{name}"
        for name in ("Human-GEM.mat", "metabolites.tsv")
    )
    release = _RELEASE

    def part_of(self, stream: Stream) -> str | None:
        if stream.head.startswith("MATLAB"):
            return "matlab"
        headings = stream.headings()
        return (
            "metabolites" if "metsNoComp" in headings else "text" if "Gene-reaction association" in headings else None
        )

    def catalogue(self) -> Catalogue:
        self._names: dict[str, str] = {}
        self._reactions = [each for stream in self.streams("matlab") for each in self._read_matlab(stream)]
        self._reactions = self._reactions or [each for stream in self.streams("text") for each in _read_text(stream)]
        if not self._reactions:
            raise FormatError("it has no model of human reactions")
        columns: dict[str, str | int] = {
            "id": "metsNoComp",
            "kegg": "metKEGGID",
            "hmdb": "metHMDBID",
            "chebi": "metChEBIID",
            "pubchem": "metPubChemID",
        }
        listed = self.tables("metabolites", columns, quoted=True)
        pubchem = split(pl.col("pubchem"), ";").list.eval("CID" + pl.element())
        claimed = pl.concat_list(*(split(pl.col(name), ";") for name in ("kegg", "hmdb", "chebi")), pubchem)
        xrefs = listed.select("id", claimed_ids=curies(claimed, metabolite_curie(pl.element()))).unique(
            "id", keep="first"
        )
        # Compartments are merged: a metabolite is one molecule wherever in the cell it is.
        used = sorted({each for reaction in self._reactions for each in reaction.substrates + reaction.products})
        records = pl.DataFrame(
            {"id": used, "name": pl.Series([self._names.get(each) for each in used], dtype=pl.String)}
        )
        records = records.join(xrefs, on="id", how="left", maintain_order="left")
        return Catalogue(compounds=records.with_columns(own_ids=pl.concat_list("humangem:" + pl.col("id"))))

    def links(self, resolver: Resolver) -> Iterator[pl.DataFrame]:
        self.rows_read += len(self._reactions)
        rows, genes = [], []
        for number, reaction in enumerate(self._reactions):
            if not (reaction.substrates and reaction.products):
                self.skipped["exchange with the outside"] += 1
                continue
            genes += [(number, gene) for gene in set(re.findall(r"ENSG\d{11}", reaction.rule))]
            backwards = reaction.lower < 0 and reaction.upper <= 0
            for is_product, side in ((backwards, reaction.substrates), (not backwards, reaction.products)):
                rows += [(number, each, is_product, reaction.lower < 0 < reaction.upper) for each in side]
        participants = resolve_column(
            pl.DataFrame(rows, PARTICIPANTS, orient="row"), "compound", resolver, "metabolite"
        )
        catalysts = pl.DataFrame(genes, {"reaction": pl.Int64, "source": pl.String}, orient="row")
        acts_on = participants.join(
            resolve_column(catalysts, "source", resolver, "gene").drop_nulls("source"), on="reaction"
        )
        # A substrate falls with the gene's activity and a product rises, unless it is only moved or may go back.
        is_moved = pl.col("is_product").n_unique().over("reaction", "compound") > 1
        sign = pl.when(~pl.col("reversible") & ~is_moved).then(pl.when("is_product").then(1).otherwise(-1))
        acts_on = acts_on.drop_nulls("compound").select(
            "reaction", "source", target="compound", type=pl.lit("ACTS_ON"), sign=sign
        )
        links = pl.concat([acts_on, conversions(participants, resolver)], how="diagonal")
        self.skipped["no known gene, and no clear conversion"] += (
            participants["reaction"].n_unique() - links["reaction"].n_unique()
        )
        yield links

    def _read_matlab(self, stream: Stream) -> list[_Reaction]:
        from scipy.io.matlab import MatReadError, loadmat

        try:
            model: dict[str, Any] = next(
                value
                for value in loadmat(io.BytesIO(stream.data.read()), simplify_cells=True).values()
                if isinstance(value, dict)
            )
            metabolites, matrix = [str(each)[:8] for each in model["mets"]], model["S"].tocsc()
            names, rules, lower, upper = (np.atleast_1d(model[key]) for key in ("metNames", "grRules", "lb", "ub"))
        except (MatReadError, ValueError, TypeError, NotImplementedError, StopIteration, KeyError) as error:
            raise FormatError(f"it is not a metabolic model that can be read ({error!r})") from error
        if not any("ENSG" in str(rule) for rule in rules) or not all(map(_METABOLITE.fullmatch, metabolites)):
            raise FormatError(
                "it is another model, or another organism's: it lacks human Ensembl genes or MAM metabolites"
            )
        self.version = self.version or str(model.get("version", "")) or None
        self._names |= {each: name for each, name in zip(metabolites, names, strict=True) if isinstance(name, str)}
        reactions = []
        for column, (start, end) in enumerate(zip(matrix.indptr, matrix.indptr[1:], strict=False)):
            amounts = list(zip(matrix.indices[start:end], matrix.data[start:end], strict=True))
            substrates, products = (
                [metabolites[row] for row, amount in amounts if amount * side > 0] for side in (-1, 1)
            )
            reactions.append(_Reaction(substrates, products, str(rules[column]), lower[column], upper[column]))
        return reactions


def _read_text(stream: Stream) -> Iterator[_Reaction]:
    rows = stream.table({"formula": "Formula", "rule": "Gene-reaction association"})
    for formula, rule in rows.drop_nulls("formula").rows():
        left, arrow, right = formula.partition("<=>" if "<=>" in formula else "->")
        yield _Reaction(_METABOLITE.findall(left), _METABOLITE.findall(right), rule or "", -(arrow == "<=>"), 1)
