"""The tables that Human-GEM publishes beside its model, which itself holds neither identifiers nor gene symbols."""

from dataclasses import replace
from pathlib import Path

from moda_loaders.metabolism.model import Entity, MetabolicModel
from moda_loaders.table import read_table


def with_companions(model: MetabolicModel, folder: Path) -> MetabolicModel:
    """The model with what metabolites.tsv and genes.tsv say, if they are in its folder."""
    identifiers = _lookup(folder, "metabolites", ["metsNoComp", "metKEGGID", "metHMDBID", "metChEBIID"])
    symbols = _lookup(folder, "genes", ["genes", "geneSymbols"])
    return replace(
        model,
        compounds=[
            each._replace(identifiers=each.identifiers or identifiers.get(each.id, [])) for each in model.compounds
        ],
        genes=[Entity(each.id, (symbols.get(each.id) or [each.name])[0], each.identifiers) for each in model.genes],
    )


def _lookup(folder: Path, name: str, headings: list[str]) -> dict[str, list[str]]:
    for path in sorted(folder.glob(f"{name}.tsv*")):
        table = read_table(path, headings)
        if set(headings) <= set(table.header):
            rows = zip(*(table.column(heading) for heading in headings), strict=True)
            return {key: [each for cell in cells if cell for each in cell.split(";")] for key, *cells in rows}
    return {}
