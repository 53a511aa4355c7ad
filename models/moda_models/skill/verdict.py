"""Skill with its interval, the verdict on it, and how often a prediction comes true."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from moda_models.arrays import Floats, Integers
from moda_models.ranks import percentiles
from moda_models.skill.states import AS_THE_WALK, NO_SKILL, SKILL_SHOWN, UNTESTABLE

LEAST_HELD_OUT = 30  # with fewer, neither the usual skill nor the width of an interval can be told
_LEAST_REPORTED = 10
# 1.06 is Fieller's factor for ranks. Neighbours in different folds predict each other, so each pair is counted twice.
_VARIANCE_FACTOR = 1.06 * 2
_IMPORTANT = 0.75


def skill(truth: Floats, predictions: Mapping[str, Floats], cells: Integers, molecules: int) -> dict[str, Any]:
    """Each predictor's Spearman correlation, and the 95% interval of the one named `model`.

    Ranks are taken within `cells`, so neither a fold's nor a kind's mean can pass for skill. The rows may hold each
    of the `molecules` once per contrast.
    """
    result: dict[str, Any] = {"molecules": molecules} | dict.fromkeys(["model", "low", "high", *predictions])
    if molecules < _LEAST_REPORTED:
        return result
    actual = _centred_ranks(truth, cells)
    for name, prediction in predictions.items():
        ranks = _centred_ranks(prediction, cells)
        result[name] = round(float(ranks @ actual / (np.linalg.norm(ranks) * np.linalg.norm(actual) or 1)), 4)
    margin = 1.96 * np.sqrt(_VARIANCE_FACTOR / max(molecules * (1 - len(np.unique(cells)) / len(truth)) - 2, 1))
    centre = np.arctanh(np.clip(result["model"], -0.9999, 0.9999))
    result["low"], result["high"] = np.tanh([centre - margin, centre + margin]).round(4).tolist()
    return result


def state_of(measured: Mapping[str, Any]) -> str:
    """The verdict on a result of `skill`."""
    if measured["molecules"] < LEAST_HELD_OUT:
        return UNTESTABLE
    if measured["low"] <= 0:
        return NO_SKILL
    return SKILL_SHOWN if measured["low"] > measured["random_walk"] else AS_THE_WALK


def hit_rates(truth: Floats, held_out: Floats, predictions: Floats) -> Floats:
    """For each prediction, the share of held-out molecules predicted about as high that were in the top quarter.

    Those are the nearest tenth in rank, and at least 20. Chance is 0.25.
    """
    order, width = np.argsort(held_out, kind="stable"), min(max(len(truth) // 10, 20), len(truth))
    hits = np.append(0, np.cumsum(percentiles(truth)[order] > _IMPORTANT))
    first = np.clip(np.searchsorted(held_out[order], predictions) - width // 2, 0, len(truth) - width)
    return np.asarray((hits[first + width] - hits[first]) / width)


def _centred_ranks(values: Floats, cells: Integers) -> Floats:
    ranks = np.empty(len(values))
    for cell in np.unique(cells):
        ranks[cells == cell] = percentiles(values[cells == cell]) - 0.5
    return ranks
