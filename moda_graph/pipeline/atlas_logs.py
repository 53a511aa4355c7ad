"""An atlas's matrices onto the log scale that a study's are put on."""

import numpy as np

from moda_loaders.omics.study_file import Omic
from moda_models.arrays import Floats
from moda_models.importance.scaling import to_log_scale


def atlas_logs(values: Floats, name: str, omic: Omic) -> Floats:
    """Samples x features of the omic `name`, logged and levelled."""
    logs, _ = to_log_scale(
        values,
        scale=omic.scale,
        normalise=omic.normalisation,
        impute="none",
        zero_is_missing=name in ("protein", "metabolite") and omic.zeros != "measured",
        standards=np.zeros(values.shape[1], bool),
    )
    return logs
