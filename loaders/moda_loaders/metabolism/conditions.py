"""The medium that a model may take up, and the weights of its reactions."""

import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from moda_loaders.errors import InputError, some_of
from moda_loaders.grid import fold
from moda_loaders.metabolism.model import MetabolicModel
from moda_loaders.table import read_table

DEFAULT_MEDIUM = Path(__file__).with_name("medium.tsv")
_EXCHANGE_HEADINGS = ("exchange", "reaction", "id", "recon3d_exchange", "humangem_exchange", "name")
_LEAST_OF_DEFAULT = 0.8


def read_medium(path: Path | None, model: MetabolicModel) -> list[int]:
    """The exchange reactions that are open. A row names one in any of its cells, and rates are not read."""
    exchanges = {fold(each.id): number for number, each in enumerate(model.reactions) if len(each.metabolites) == 1}
    table = read_table(path or DEFAULT_MEDIUM, _EXCHANGE_HEADINGS)
    rows = [[cell for cell in row if cell] for row in (table.header, *table.cells.rows())]
    found = [next((exchanges[key] for key in map(fold, row) if key in exchanges), None) for row in rows]
    # The first row is a component too if the list has no header.
    start = int(not any(re.fullmatch(r"(?i)(R_)?EX_.+|MAR\d+", cell) for cell in rows[0]))
    lost = [row[0] for row, number in zip(rows[start:], found[start:], strict=True) if number is None]
    if path and lost:
        raise InputError(
            f"{path}: the model has no exchange reaction for {some_of(lost)}; give each component's reaction id, such "
            f"as '{model.reactions[min(exchanges.values(), default=0)].id}', or remove the row."
        )
    if len(lost) > (1 - _LEAST_OF_DEFAULT) * len(rows):
        raise InputError(
            "The default medium fits Recon3D (from BiGG) and Human-GEM, and this model names its exchanges otherwise; "
            "give a medium of your own, a table with an exchange reaction in each row."
        )
    return sorted({number for number in found if number is not None})


def read_weights(path: Path | None, model: MetabolicModel) -> NDArray[np.float64]:
    """A factor on each reaction's cap: its `weight`, or its `kcat` over the table's median. Unlisted, it is 1."""
    weights = np.ones(len(model.reactions))
    if path is None:
        return weights
    table = read_table(path, ("reaction", "weight", "kcat"))
    heading = "kcat" if table.find("kcat") is not None and table.find("weight") is None else "weight"
    names, values = table.column("reaction").fill_null("").to_list(), table.numbers([table.position(heading)])[:, 0]
    exact = {each.id: number for number, each in enumerate(model.reactions)}
    folded = {fold(name): number for name, number in exact.items()}
    rows = np.array([exact.get(name, folded.get(fold(name), -1)) for name in names])
    for wrong, cause in (
        (rows < 0, "is not a reaction of the model; use the model's own ids"),
        (~(values > 0), f"has no {heading} above zero; give one, or remove the row"),
        ((rows >= 0) & (np.bincount(rows + 1)[rows + 1] > 1), "is listed twice; keep one row"),
    ):
        if wrong.any():
            raise InputError(f"{path}: '{names[wrong.argmax()]}' {cause}.")
    weights[rows] = values / (np.median(values) if heading == "kcat" else 1)
    return weights
