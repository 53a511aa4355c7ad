"""What a prediction may rest on: the graph alone, the atlas as well, or borrowed runs too.

Each tier has a regression and a verdict of its own, so that its skill vouches only for the molecules that it covers.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from moda_graph.pipeline.hidden.knowledge import atlas_blocks, graph_blocks, members_of_family
from moda_graph.pipeline.model_inputs import STATISTICS
from moda_graph.pipeline.snapshot import Snapshot
from moda_graph.results.record import ATLAS, BORROWED, GRAPH
from moda_graph.workspace.run_files import RunFiles
from moda_models.arrays import Flags
from moda_models.hidden.blocks import Block

_GRAPH_WEIGHT_ALONE = 0.6
_GRAPH_WEIGHT_BESIDE_ATLAS = {"gene": 0.35, "mirna": 0.35, "metabolite": 1}
_AVERAGE = [0.5, 0, 0, 0.5]  # of the STATISTICS


class Tier(NamedTuple):
    basis: str
    blocks: list[Block]
    covers: Flags  # a row per molecule of the family


def tiers_of(run: RunFiles, snapshot: Snapshot, family: str) -> list[Tier]:
    """From the least informed to the best."""
    graph, ids = graph_blocks(snapshot, family), snapshot.ids[members_of_family(snapshot, family)]
    tiers = [Tier(GRAPH, [block.weighted(_GRAPH_WEIGHT_ALONE) for block in graph], np.ones(len(ids), bool))]
    if atlas := atlas_blocks(snapshot, family, run.record.atlas_left_out):
        beside = [block.weighted(_GRAPH_WEIGHT_BESIDE_ATLAS[family]) for block in graph]
        tiers.append(Tier(ATLAS, [*atlas[0], *beside], atlas[1]))
    borrowed = run.optional_table("borrowed")
    if (covers := ids.isin(borrowed["id"])).any():
        blocks = [_borrowed_block(str(name), table, ids) for name, table in borrowed.groupby("run", sort=False)]
        tiers.append(Tier(BORROWED, [*blocks, *tiers[-1].blocks], covers))
    return tiers


def _borrowed_block(name: str, table: pd.DataFrame, ids: pd.Index[str]) -> Block:
    """Like a table of the atlas, whose columns are another run's statistics. A molecule that it lacks is average."""
    centred = np.nan_to_num((table.set_index("id")[STATISTICS] - _AVERAGE).reindex(ids).to_numpy(np.float32))
    return Block(f"borrowed from {name}", BORROWED, centred)
