"""Which labels in a column of patients stand for no patient."""

import re
from collections import Counter
from collections.abc import Collection

from moda_loaders.errors import InputError
from moda_loaders.grid import fold

# Matched against a label's letters and digits alone, so that `[Not Available]` and `?` fit too.
_UNKNOWN = re.compile(
    r"(patient|donor|subject|id)?(|na|nan|null|none|nil|unk|unkn|tbd|tbc|missing|blank|empty|anon|anonymous|"
    r"(un|not)(known|available|applicable|assigned|collected|defined|determined|given|identified|matched|paired|"
    r"provided|recorded|reported|specified|stated)|no(data|id|info|match|pair|patient|donor))(patient|donor|subject|id)?"
)
_SENTINEL = re.compile(r"0+|-\d+|9{2,}")
_CROWD = 4


def means_unknown(label: str) -> bool:
    """Whether a cell says, in one of the usual ways, that its value is not known."""
    return bool(_UNKNOWN.fullmatch(re.sub(r"[\W_]", "", label.lower())))


def require_real_patients(labels: Collection[str], origin: str, column: str) -> None:
    """Refuse a label that is shared as a placeholder would be. Its samples would be averaged into one patient."""
    written = {fold(label): label for label in labels}
    sizes = Counter(map(fold, labels))
    numbered = sum(bool(re.search(r"\d", label)) for label in sizes)
    for label, size in sizes.most_common():
        if size < 2 or len(sizes) < 3:
            return
        largest_other = next(count for other, count in sizes.most_common(2) if other != label)
        if (
            (not re.search(r"\d", label) and numbered >= 2 * (len(sizes) - numbered))
            or (_SENTINEL.fullmatch(label) and size > largest_other)
            or size >= max(_CROWD, 2 * largest_other)
        ):
            raise InputError(
                f"{origin}: {size} samples have '{written[label]}' in the column '{column}', which looks like a "
                f'placeholder and not one patient. If it is, add no_patient = ["{written[label]}"] to [samples]; if '
                "it is a patient, add no_patient = []."
            )
