"""From a study's feature names to molecules of the graph."""

from collections.abc import Sequence

import pandas as pd
import polars as pl
import pyarrow as pa

from moda_graph.stores.store import Store
from moda_loaders.errors import InputError, some_of
from moda_loaders.identifiers.resolver import UNKNOWN, Resolver
from moda_loaders.schema import FAMILY_OF_KIND, MOLECULES, Family, conform


def resolver_for(store: Store) -> Resolver:
    """A resolver that reads the store's molecules as it needs them."""

    def molecules(family: Family) -> pl.DataFrame:
        columns = store.read(
            "molecules", kinds=[kind for kind, each in FAMILY_OF_KIND.items() if each == family]
        ).collected()
        # pyarrow reads nested lists many times faster than polars does.
        return conform(pl.DataFrame({name: pa.array(values) for name, values in columns.items()}), MOLECULES)

    return Resolver(molecules)


def map_features(resolver: Resolver, features: Sequence[str], family: Family | None) -> pd.DataFrame:
    """A row per feature and molecule: `position`, `feature`, `id`, `reason` and `candidates`."""
    answers = resolver.resolve(features, family, measured=True) if family else resolver.resolve_mixed(features)
    rows = pl.DataFrame({"value": features}, {"value": pl.String}).with_row_index("position")
    rows = rows.join(answers, on="value", how="left").sort("position", "id")
    return rows.select(
        pl.col("position").cast(pl.Int64),
        feature="value",
        id="id",
        reason="reason",
        candidates=pl.col("candidates").list.join(" "),
    ).to_pandas()


def require_mapped(mapping: pd.DataFrame, origin: str, what: str) -> None:
    """Refuse a table of which nothing reaches the graph."""
    if mapping["id"].isna().all():
        unknown = mapping.loc[mapping["reason"] == UNKNOWN, "feature"]
        cause = (
            f"are in the graph ({some_of(unknown)})" if len(unknown) else f"can be used ({mapping['reason'].iloc[0]})"
        )
        raise InputError(
            f"{origin}: none of its {what} {cause}. Check that the first column holds human identifiers of the right "
            "kind, and that the graph has a source for that kind."
        )
