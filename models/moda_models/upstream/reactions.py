"""How an enzyme's activity would move the metabolites around it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array

from moda_models.arrays import Floats

_FULL_SUPPORT = 4
_LEVELS = (0.5, 8)  # log2 of transcripts per million: next to none, and plenty


class Reactions(NamedTuple):
    support: csr_array  # genes x metabolites: how many sources say that the gene acts on it
    signs: csr_array  # the same shape: -1 for a substrate and 1 for a product, where a source says which
    conversions: csr_array  # metabolites x what they become
    partners: csr_array  # genes x the genes that they interact with, both ways
    expression: Floats  # per gene, its log2 level in the tissue where that is highest, or NaN


@dataclass(frozen=True)
class Rules:
    """What each kind of knowledge counts for. These are no settings: the scoreboard turns them off in turn."""

    product: float = 0.7  # beside a substrate: other routes make a product too, and so does the diet
    undirected: float = 0.4  # the same, for what is transported or takes part in a reversible reaction
    support: float = 1  # this and the next two are powers
    specificity: float = 0.5
    expression: float = 1
    step: float = 0.5  # what passes on to the next metabolites
    reporter: float = 0.8
    partners: float = 1
    tempered_from: float = 3  # in spreads of the signature
    explaining_away: float = 0.25


class Effects(NamedTuple):
    """Genes x metabolites, or x features. The larger a weight, the more that metabolite says of that gene."""

    directed: csr_array  # positive for what rises with the gene's activity
    undirected: csr_array  # for what may go either way


def effects_on_metabolites(reactions: Reactions, rules: Rules) -> Effects:
    """On each gene's own metabolites, and on those one conversion away."""
    weights, signs = _weights(reactions, rules), _signs(reactions)
    products, substrates = csr_array(weights.multiply(signs > 0)), csr_array(weights.multiply(signs < 0))
    others = rules.undirected * (weights - products - substrates)

    neighbours = (reactions.conversions + reactions.conversions.T).astype(bool)
    share = diags_array(rules.step / np.sqrt(np.maximum(neighbours.sum(axis=1), 1)))
    # What piles up backs up and overflows; what is lacking is lacking downstream too.
    around, downstream = share @ neighbours, share @ reactions.conversions
    further = rules.product * products @ downstream - substrates @ around
    return Effects(
        rules.product * products - substrates + _without(further, weights), others + _without(others @ around, weights)
    )


def effects_on_features(
    effects: Effects, reactions: Reactions, measures: csr_array, reports: csr_array, rules: Rules
) -> Effects:
    """`measures` and `reports` are metabolites x features: which one a feature is, and which it reports on."""

    def seen(weights: csr_array) -> csr_array:
        # A gene's own substrate or product stays that, whatever else it reports on.
        reported = _without(rules.reporter * (weights @ reports), reactions.support @ measures)
        return csr_array(reported + _without(weights @ measures, reported))

    return Effects(*map(seen, effects))


def _without(weights: csr_array, taken: csr_array) -> csr_array:
    return csr_array(weights - weights.multiply(taken.astype(bool)))


def _weights(reactions: Reactions, rules: Rules) -> csr_array:
    """A link counts if several sources state it, the gene is well expressed, and both ends have few others."""
    weights = reactions.support.astype(float)
    full = min(_FULL_SUPPORT, weights.data.max(initial=1))
    weights.data = np.minimum(weights.data / full, 1) ** rules.support
    levels = np.clip(reactions.expression, *_LEVELS) / _LEVELS[1]
    is_known = ~np.isnan(levels)
    levels = np.where(is_known, levels, np.median(levels[is_known]) if is_known.any() else 1)
    # One reaction has two metabolites, and is as specific as can be.
    reactions_of_gene = np.maximum(weights.sum(axis=1) / 2, 1)
    weights = diags_array(levels**rules.expression / reactions_of_gene**rules.specificity) @ weights
    return csr_array(weights @ diags_array(np.maximum(weights.sum(axis=0), 1) ** -rules.specificity))


def _signs(reactions: Reactions) -> csr_array:
    """Where no source gives the side, a conversion between two of the gene's metabolites may."""
    acts = reactions.support.astype(bool).astype(float)
    by_arrow = acts.multiply(acts @ (reactions.conversions - reactions.conversions.T)).sign()
    # A reversible conversion has no arrow, but what a known substrate turns into is a product, and the reverse.
    by_other_side = -acts.multiply(reactions.signs @ (reactions.conversions + reactions.conversions.T)).sign()
    inferred = by_arrow + _without(csr_array(by_other_side), by_arrow)
    return csr_array(reactions.signs + _without(csr_array(inferred), reactions.signs))
