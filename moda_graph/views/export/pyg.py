"""A run's network for PyTorch Geometric."""

from typing import TYPE_CHECKING, Any

import numpy as np

from moda_graph.views.listings import activities, home_communities
from moda_graph.workspace.delimited import as_words
from moda_graph.workspace.run_files import RunFiles
from moda_models.gnn.tensors import as_tensors

if TYPE_CHECKING:
    from moda_models.gnn.model import Data


def attributes(run: RunFiles) -> dict[str, Any]:
    """`x` is kind and topology, and `y` importance, NaN where unknown. Each edge is there in both directions.

    `community` is 0 for a molecule that is in none, and the texts that describe it are then empty. `activity` is
    up or down for an upstream hub, and else empty.
    """
    arrays = run.arrays("tensors")
    scores = run.table("scores").set_index("id").loc[run.table("network")["id"]]
    homes = home_communities(run.table("communities"), run.table("hubs")).reindex(scores.index)
    return {
        "x": arrays["structure"].astype(np.float32),
        "edge_index": np.ascontiguousarray(np.concatenate([arrays["edges"], arrays["edges"][:, ::-1]]).T),
        "y": arrays["values"][:, 0].astype(np.float32),
        "edge_weight": np.tile(arrays["weights"], 2).astype(np.float32),
        "seed": arrays["is_seed"],
        "id": list(scores.index),
        "symbol": list(scores["symbol"]),
        **{name: scores[name].to_numpy() for name in ("score", "measured", "hub", "direction")},
        "activity": [as_words(each) for each in activities(run.table("hubs")).reindex(scores.index)],
        "community": homes["community"].fillna(0).to_numpy(np.int64),
        **{name: [as_words(each) for each in homes[name]] for name in homes.columns.drop("community")},
    }


def to_pyg(run: RunFiles) -> Data:
    """Those attributes, with tensors for arrays."""
    from moda_models.gnn.model import Data

    return Data(**as_tensors(attributes(run)))
