"""The graph's drugs, kept with a run, since its hubs may be chosen again after the graph has changed."""

import polars as pl
import pyarrow as pa

from moda_graph.pipeline.snapshot import snapshot_of
from moda_graph.stores.graph import drug_sources
from moda_graph.stores.store import Store
from moda_graph.workspace.run_files import RunFiles
from moda_loaders.schema import DRUGS, conform


def add_drug_targets(run: RunFiles, store: Store) -> None:
    """Add drug_targets.parquet, if the graph has drugs."""
    if drug_sources(store.manifest()):
        run.put_frame("drug_targets", snapshot_of(store).cached(read_drugs))


def read_drugs(store: Store) -> pl.DataFrame:
    """The table of `DRUGS` that the graph was built with."""
    columns = store.read("drug_targets", drug_sources=drug_sources(store.manifest())).collected()
    # LadybugDB gives an empty list as None, which `conform` puts right.
    drugs = conform(pl.DataFrame({name: pa.array(values) for name, values in columns.items()}), DRUGS)
    return drugs.with_columns(
        pl.col("action", "affinity_type", "part_of").replace("", None), pl.col("sign", "affinity").replace(0, None)
    ).sort("drug_id", "target")
