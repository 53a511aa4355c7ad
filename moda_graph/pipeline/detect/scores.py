"""A score for each molecule of the disease network, from its measurement or else its prediction."""

import numpy as np
import pandas as pd

from moda_graph.pipeline.feature_providers import EXTENSIONS
from moda_graph.results.record import Verdict
from moda_graph.workspace.run_files import RunFiles
from moda_loaders.schema import FAMILY_OF_KIND
from moda_models.arrays import Integers
from moda_models.communities.ranking import score_molecules
from moda_models.importance.effects import strongest


def scored_molecules(run: RunFiles) -> pd.DataFrame:
    """network.tsv with each molecule's `score`, what a predicted one rests on, and its strongest effect."""
    molecules, predictions = run.table("network"), run.arrays("predictions")
    has_values = molecules["importance"].notna().to_numpy()
    for column in ("prediction", "spread", "hit_rate"):
        molecules[column] = np.where(has_values, np.nan, predictions[column])
    importance, prediction = molecules["importance"].to_numpy(), molecules["prediction"].to_numpy()
    skill = _states(molecules, run.record.holdout.kinds)
    for extension in EXTENSIONS:
        molecules[extension.flag] = predictions[extension.flag] & ~has_values
        skill = skill.mask(molecules[extension.flag], _states(molecules, getattr(run.record.holdout, extension.name)))
    effects = strongest(run.table("effects")).set_index("id")
    return molecules.assign(
        score=score_molecules(importance, prediction, family_numbers(molecules)),
        skill=np.where(has_values, "", skill),
        direction=molecules["id"].map(effects["signed_rank"]),
        contrast=molecules["id"].map(effects["contrast"]),
    )


def _states(molecules: pd.DataFrame, verdicts: dict[str, Verdict]) -> "pd.Series[str]":
    return molecules["kind"].map({kind: verdict.state for kind, verdict in verdicts.items()})


def family_numbers(molecules: pd.DataFrame) -> Integers:
    """Molecules are ranked among their own family: genes, metabolites, miRNAs or enzymes."""
    return np.unique(molecules["kind"].map(FAMILY_OF_KIND), return_inverse=True)[1]
