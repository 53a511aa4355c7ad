"""A score for each molecule of the disease network, from its measurement or else its prediction."""

import numpy as np
import pandas as pd

from moda_graph.results.record import Verdict
from moda_graph.workspace.run_files import RunFiles
from moda_loaders.schema import FAMILY_OF_KIND
from moda_models.arrays import Integers
from moda_models.communities.scores import score_molecules
from moda_models.importance.effects import strongest
from moda_models.skill.states import UNTESTABLE


def scored_molecules(run: RunFiles) -> pd.DataFrame:
    """The network, and then the communities' members outside it: each molecule's `score`, what a predicted one rests
    on, and its strongest effect."""
    molecules, predictions = run.table("network"), run.arrays("predictions")
    has_values = molecules["importance"].notna().to_numpy()
    for column in ("prediction", "spread", "hit_rate"):
        molecules[column] = np.where(has_values, np.nan, predictions[column])
    skill = _states(molecules, run.record.holdout.kinds)
    skill = skill.mask(predictions["without_atlas"], _states(molecules, run.record.holdout.without_atlas))
    skill = skill.mask(predictions["borrowed"], _states(molecules, run.record.holdout.borrowing))
    skill = skill.mask(predictions["walked"], UNTESTABLE)
    molecules["borrowed"] = predictions["borrowed"] & ~has_values
    molecules = molecules.assign(skill=np.where(has_values, "", skill))
    if len(outside := _members_outside(run, molecules)):
        molecules = pd.concat([molecules, outside], ignore_index=True)
    importance, prediction = molecules["importance"].to_numpy(), molecules["prediction"].to_numpy()
    effects = strongest(run.table("effects")).set_index("id")
    return molecules.assign(
        score=score_molecules(importance, prediction, _family_numbers(molecules)),
        direction=molecules["id"].map(effects["signed_rank"]),
        contrast=molecules["id"].map(effects["contrast"]),
    )


def _members_outside(run: RunFiles, network: pd.DataFrame) -> pd.DataFrame:
    """All of them have values."""
    members = run.table("community_members")
    outside = members[~members["id"].isin(network["id"])]
    outside = outside.merge(run.table("measured")[["id", "importance", "seed", "predicted"]])
    return outside.assign(measured=~outside["predicted"], borrowed=False)


def _states(molecules: pd.DataFrame, verdicts: dict[str, Verdict]) -> pd.Series[str]:
    return molecules["kind"].map({kind: verdict.state for kind, verdict in verdicts.items()})


def _family_numbers(molecules: pd.DataFrame) -> Integers:
    """Molecules are ranked among their own family: genes, metabolites, miRNAs or enzymes."""
    return np.unique(molecules["kind"].map(FAMILY_OF_KIND), return_inverse=True)[1]
