"""From a stored run's files to the run, on either store."""

from collections.abc import Collection, Mapping

from moda_graph.results.record import RunRecord
from moda_graph.workspace.errors import FORMAT_VERSION
from moda_graph.workspace.run_files import RunFiles


def is_wanted(file: str, record: RunRecord, only: Collection[str]) -> bool:
    """Whether to read a file when `only` some are asked for. A run of an earlier format needs all, to be upgraded."""
    return not only or file in only or record.format_version < FORMAT_VERSION


def loaded(record: RunRecord, contents: Mapping[str, bytes]) -> RunFiles:
    """The run in the current format."""
    run = RunFiles(record, contents)
    if record.format_version == FORMAT_VERSION:
        return run
    from moda_graph.workspace.upgrade import upgraded  # which imports SciPy

    return upgraded(run)
