"""Results that can be computed again, kept by joblib in the workspace's `.cache/`."""

from datetime import timedelta
from importlib.metadata import version
from pathlib import Path

import joblib
import psutil

from moda_loaders.names import file_name

_MOST_BYTES = "2G"
_LONGEST_UNUSED = timedelta(days=30)


def open_cache(folder: Path) -> joblib.Memory:
    """This user's part of the cache, without the entries that are too old or too many."""
    # Entries may hold per-sample values, and loading a pickle runs code, so nobody else may read or write them.
    own = folder / file_name(psutil.Process().username())  # the number, for a container's user without a name
    own.mkdir(mode=0o700, parents=True, exist_ok=True)
    own.chmod(0o700)
    joblib.Memory(own, verbose=0).reduce_size(bytes_limit=_MOST_BYTES, age_limit=_LONGEST_UNUSED)
    # joblib notices a change to a cached function, but not to what that calls. zlib's checksum notices damage.
    return joblib.Memory(own / version("moda-graph"), compress=1, verbose=0)
