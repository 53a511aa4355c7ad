"""The one classifier that every panel is judged by, and its measures."""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, confusion_matrix

from moda_models.arrays import Floats, Integers
from moda_models.importance.learners import patient_folds

_REPEATS = 3
# In cross-validation two patients each help to predict the other, which DeLong's variance does not know.
CROSS_VALIDATION_VARIANCE = 2


def classify(known: Floats, classes: Integers, unknown: Floats) -> Floats:
    """Each class's chance for the `unknown` samples, by ridge logistic regression on standardised values.

    Nothing is tuned. The penalty grows with the panel, since weights that play alike molecules off against each other
    do not carry over to another cohort. An empty panel knows nothing.
    """
    if not known.shape[1]:
        return np.full((len(unknown), classes.max() + 1), 1 / (classes.max() + 1))
    model = LogisticRegression(alpha=known.shape[1], solver="newton-cholesky").fit(known, classes)
    return np.asarray(model.predict_proba(unknown))


def cross_validate(values: Floats, classes: Integers, patients: Integers, random_seed: int) -> Floats:
    """The chances of each sample from classifiers that saw nothing of its patient, as a mean over repeats."""
    chances = np.zeros((len(classes), classes.max() + 1))
    for repeat in range(_REPEATS):
        for fold in patient_folds(patients, classes, random_seed + repeat):
            chances[fold] += classify(values[~fold], classes[~fold], values[fold]) / _REPEATS
    return chances


def measures(classes: Integers, chances: Floats, fitted_on: Integers) -> dict[str, float]:
    """Of two classes the last is the case; more are averaged.

    A sample is put in the class whose chance rose most over its share of those `fitted_on`, or a rare class would
    never be called.
    """
    counts = confusion_matrix(
        classes, (chances / np.bincount(fitted_on)).argmax(axis=1), labels=np.arange(chances.shape[1])
    )
    right, actual, called = counts.diagonal(), counts.sum(axis=1), counts.sum(axis=0)
    per_class = {
        "pr_auc": [average_precision_score(classes == number, chance) for number, chance in enumerate(chances.T)],
        "recall": right / actual,
        "specificity": 1 - (called - right) / (len(classes) - actual),
        "f1": 2 * right / (actual + called),
    }
    shown = slice(1 if len(counts) == 2 else 0, None)
    accuracy = float(right.sum() / len(classes))
    return {name: float(np.mean(each[shown])) for name, each in per_class.items()} | {"accuracy": accuracy}
