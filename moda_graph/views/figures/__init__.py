"""The figures of a run, for a manuscript."""

from moda_graph.views.figures import communities, follow_ups, network, study
from moda_graph.views.figures.drawing import Figure
from moda_graph.views.results import Results

_OF_RUN = (
    *(study.pca, study.volcano),
    *(network.composition, network.losses, network.densities),
    *(communities.ranking, communities.sankey, communities.bubbles),
)
_OF_FOLLOW_UPS = (follow_ups.validation_auc, follow_ups.validation_curves, follow_ups.knockouts)


def figures_of(results: Results) -> list[Figure]:
    """Every figure that the run has the data for."""
    return [*(figure for make in _OF_RUN for figure in make(results)), *follow_up_figures(results)]


def follow_up_figures(results: Results) -> list[Figure]:
    """Those that the report shows too."""
    return [figure for make in _OF_FOLLOW_UPS for figure in make(results)]
