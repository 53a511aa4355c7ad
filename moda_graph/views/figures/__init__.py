"""The figures of a run, for the report and for a manuscript alike."""

from moda_graph.views.figures import communities, follow_ups, network, study
from moda_graph.views.figures.drawing import Figure
from moda_graph.views.results import Results

_BEFORE_TRAINING = (study.pca, study.volcano, network.composition)
_AFTER_TRAINING = (
    *(network.losses, network.densities),
    *(communities.ranking, communities.sankey, communities.bubbles),
    *(follow_ups.validation_auc, follow_ups.validation_curves, follow_ups.knockouts),
)


def figures_of(results: Results) -> list[Figure]:
    """Every figure that the run has the data for."""
    return [*early_figures(results), *late_figures(results)]


def early_figures(results: Results) -> list[Figure]:
    """Those that need only the stages score and extract."""
    return [figure for make in _BEFORE_TRAINING for figure in make(results)]


def late_figures(results: Results) -> list[Figure]:
    return [figure for make in _AFTER_TRAINING for figure in make(results)]
