"""What a community is called: the known term that describes it best, or the words that its members' names share."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from moda_models.arrays import Flags, Floats, Integers
from moda_models.sets.membership import only, sizes_of

_LEAST_SHARED = 3
_LEAST_EXPLAINED = 0.4  # of the community
_LEAST_FIT = 0.06  # that share times the match: a broad term will do if it holds nearly all members
_OUTSIDER_WEIGHT = 0.3
_UNMEASURED_WEIGHT = 0.1

_LEAST_SHARING = 0.6  # of the members, for words to name them
_SAMPLE = 300
_EVERYDAY_SHARE = 0.2
_FILLERS = {
    "of",
    "and",
    "for",
    "with",
    "in",
    "to",
    "like",
    "family",
    "member",
    "subunit",
    "containing",
    "type",
    "group",
}
_VAGUE = {"protein", "domain", "factor", "receptor", "binding", "associated", "related", "gene", "alpha", "beta"}


class Matches(NamedTuple):
    """Per community."""

    term: Integers  # its row, or -1 if none fits
    match: Floats  # from 0 to 1


def best_terms(communities: csr_array, terms: csr_array, is_measured: Flags, preference: Floats) -> Matches:
    """The term should hold the members and little else; the smallest p-value would go to any broad term that holds
    them. So the match is a Jaccard index in which the term's other members count less than a member that it misses:

        shared / (members + 0.3 (others that were measured + 0.1 others that were not))

    Each term's match is multiplied by its `preference`.
    """
    measured = only(terms, is_measured)
    term_sizes = sizes_of(measured) + _UNMEASURED_WEIGHT * (sizes_of(terms) - sizes_of(measured))
    shared = csr_array(communities @ csr_array(measured.T)).sorted_indices().tocoo()
    sizes = sizes_of(only(communities, is_measured))[shared.row]
    match = shared.data / (sizes + _OUTSIDER_WEIGHT * (term_sizes[shared.col] - shared.data)) * preference[shared.col]
    explained = shared.data / sizes
    fits = np.flatnonzero(
        (shared.data >= _LEAST_SHARED) & (explained >= _LEAST_EXPLAINED) & (match * explained >= _LEAST_FIT)
    )
    fits = fits[np.argsort(-match[fits], kind="stable")]
    named, first = np.unique(shared.row[fits], return_index=True)
    best = Matches(np.full(communities.shape[0], -1), np.zeros(communities.shape[0]))
    best.term[named], best.match[named] = shared.col[fits[first]], match[fits[first]]
    return best


def everyday_phrases(names: Sequence[str]) -> set[tuple[str, ...]]:
    """Phrases that so many of all the names hold that they describe no community."""
    sample = names[:: 1 + len(names) // _SAMPLE]
    counts = Counter(phrase for name in sample for phrase in _phrases(name))
    return {phrase for phrase, count in counts.items() if count > _EVERYDAY_SHARE * len(sample)}


def shared_words(names: Sequence[str], everyday: set[tuple[str, ...]]) -> tuple[str, float]:
    """The longest telling phrase that most of the names hold, such as "sodium channel", and their share; or "", 0."""
    counts = Counter(phrase for name in names for phrase in _phrases(name) - everyday)
    common = [phrase for phrase, count in counts.items() if count >= max(_LEAST_SHARING * len(names), _LEAST_SHARED)]
    if not common:
        return "", 0
    best = max(common, key=lambda phrase: (counts[phrase] * len(phrase) ** 0.25, phrase))
    return " ".join(best), counts[best] / len(names)


def _phrases(name: str) -> set[tuple[str, ...]]:
    words = re.findall(r"[\w/+-]+", name)
    may_end = [index for index, word in enumerate(words) if re.search("[A-Za-z]{2}", word) and word not in _FILLERS]
    phrases = (tuple(words[first : last + 1]) for first in may_end for last in may_end if first <= last)
    return {phrase for phrase in phrases if not set(phrase) <= _VAGUE | _FILLERS}
