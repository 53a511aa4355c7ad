"""The classes in the user's own tables and its lipids' names, as further terms. A member need be no molecule."""

import numpy as np
import pandas as pd
import polars as pl
from scipy.sparse import csr_array, vstack

from moda_graph.pipeline.sets.knowledge import Terms
from moda_graph.pipeline.sets.measurements import Measurements
from moda_loaders.omics.classes import class_members
from moda_loaders.omics.features import UNWANTED
from moda_loaders.omics.lipid_classes import lipid_sets
from moda_loaders.omics.study_file import FAMILY_OF_OMIC
from moda_models.importance.effects import molecule_effects
from moda_models.sets.membership import from_pairs


def classified(features: pl.DataFrame, mapping: pd.DataFrame) -> pd.DataFrame:
    """One omic's tested features, with a row for each `column` and `class` that they are in.

    Those that are no molecule are `unmapped`, and get an `id` of their own. So do lipids that reach only their class's
    molecule, which would make one member of them all.
    """
    usable = mapping[mapping["tested"] & ~mapping["reason"].isin(UNWANTED)]
    if "is_class" in usable:
        is_beside_own = usable["is_class"] & usable.duplicated("position", keep=False)
        usable = usable.assign(id=usable["id"].mask(usable["is_class"]))[~is_beside_own]
    members = pd.concat([class_members(features), lipid_sets(usable)])
    rows = usable[["omic", "position", "feature", "id"]].merge(members)
    own_ids = "feature:" + rows["omic"].astype(str) + ":" + rows["position"].astype(str)
    return rows.assign(unmapped=rows["id"].isna(), id=rows["id"].fillna(own_ids))


def unmapped_features(classes: pd.DataFrame) -> pd.DataFrame:
    """Each of them once, with its `omic`, `position` and `id`, and its label as its `name`."""
    rows = classes[classes["unmapped"]].drop_duplicates("id")
    return rows[["omic", "position", "id"]].assign(name=rows["feature"])


def unmapped_effects(classes: pd.DataFrame, tests: pd.DataFrame, fdr: float) -> pd.DataFrame:
    """Their effects, from the `tests` of all features, as `measurements_of` takes them."""
    features = unmapped_features(classes)
    effects = molecule_effects(tests[tests["omic"].isin(features["omic"])], features, fdr)
    return effects.merge(features[["id", "name"]]).assign(family=effects["omic"].map(FAMILY_OF_OMIC))


def with_own_classes(terms: Terms, classes: pd.DataFrame, measurements: Measurements) -> Terms:
    """The graph's terms and then the user's, over all columns of the measurements."""
    rows, names = pd.MultiIndex.from_frame(classes[["omic", "column", "class"]]).factorize(sort=True)
    own = pd.DataFrame(
        {"id": f"{omic}:{column}:{name}", "name": name, "source": f"{omic}: {column}"} for omic, column, name in names
    )
    width, members = len(measurements.ids), terms.members
    columns = measurements.ids.get_indexer(pd.Index(classes["id"]))
    known = csr_array((members.data, members.indices, members.indptr), shape=(members.shape[0], width))
    added = from_pairs(np.asarray(rows), columns, (len(own), width))
    return Terms(pd.concat([terms.table, own], ignore_index=True), csr_array(vstack([known, added])))
