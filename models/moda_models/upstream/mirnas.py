"""Which miRNAs moved their targets.

Each is judged alone. Those of one family share a seed and so their true targets, and a joint fit would give the credit
to whichever has the best list of them.
"""

import numpy as np
from scipy.sparse import csr_array

from moda_models.arrays import Floats, Integers
from moda_models.upstream.changes import Changes
from moda_models.upstream.regulons import Genes, Scores, in_blocks, standard_errors, traits_of, where_judged

# A miRNA moves many targets a little, so large changes say no more than moderate ones.
_LIMIT = 2
# One sweep removes the atlas's axes if every gene is measured. The fewer are, the more of the axes stays.
_SWEEPS = 2
_GENES_AN_AXIS = 100  # among fewer genes, the axes would take the regulons with them
_LOG_PROVEN = 0.4


def score_mirnas(targets: csr_array, proven: Integers, genes: Genes, values: Floats) -> Scores:
    """`targets` is miRNAs x genes, with -1 for a target; `proven` counts each one's targets with strong evidence."""
    traits, members, prior = traits_of(genes, targets), abs(targets), _LOG_PROVEN * np.log1p(proven)[:, None]
    axes = genes.axes[:, : len(values) // _GENES_AN_AXIS]
    lengths = np.einsum("ij,ij->j", axes, axes).clip(1e-12)[:, None]

    def score(block: Floats) -> Scores:
        changes = Changes.of(block, np.ones(len(block), bool), _LIMIT)
        # Whole programmes, such as growth, move with any treatment, and hold many targets of many miRNAs.
        rest = changes.standardised(changes.values)
        for _ in range(_SWEEPS):
            rest -= axes @ (axes.T @ rest / lengths) * changes.measured
        rest = changes.standardised(rest - changes.trend(rest, traits))
        activity = targets @ rest / standard_errors(members, changes.measured)
        return where_judged(activity, np.abs(activity) + prior, members @ changes.given)

    return in_blocks(score, values)
