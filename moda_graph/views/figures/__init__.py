"""The figures of a run, for the report and for a manuscript alike."""

from moda_graph.views.figures import communities, follow_ups, network, study
from moda_graph.views.figures.drawing import Figure
from moda_graph.views.results import Results

_MAKERS = (
    *(study.pca, study.volcano, network.composition, network.losses, network.densities),
    *(communities.ranking, communities.sankey, communities.bubbles),
    *(follow_ups.validation_auc, follow_ups.validation_curves, follow_ups.knockouts),
)


def figures_of(results: Results) -> list[Figure]:
    """Every figure that the run has the data for."""
    return [figure for make in _MAKERS for figure in make(results)]
