"""Our parsers on damaged files: `python fuzz.py [FILES_PER_PARSER [CASE...]]` lists whatever is not an InputError."""

import sys
import traceback
import warnings
from collections import Counter
from pathlib import Path

from harness import scratch

from moda_graph import InputError

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from fuzzing import CASES, read

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    outcomes, crashes = Counter(), {}
    for case in sys.argv[2:] or CASES:
        with scratch() as folder:
            read(case, Path(folder))
        for seed in range(int(sys.argv[1]) if sys.argv[1:] else 200):
            try:
                with scratch() as folder:
                    read(case, Path(folder), seed)
                outcomes["read"] += 1
            except InputError:
                outcomes["refused"] += 1
            except KeyboardInterrupt:
                raise
            except BaseException as error:  # polars' panics are no Exception
                outcomes["crashed"] += 1
                *_, place = (each for each in traceback.extract_tb(error.__traceback__) if "moda_" in each.filename)
                crashes.setdefault(f"{Path(place.filename).name}:{place.lineno}", f"{case} {seed}: {error!r:.150}")
    print(dict(outcomes), *(f"{place}: {what}" for place, what in crashes.items()), sep="\n")
    sys.exit(bool(crashes))
