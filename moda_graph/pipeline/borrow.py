"""What earlier runs measured, for a study that names them."""

import pandas as pd

from moda_graph.pipeline.model_inputs import STATISTICS
from moda_graph.pipeline.study import Study
from moda_graph.results.record import Borrowed
from moda_graph.stores.store import Store
from moda_graph.workspace.run_files import RunFiles
from moda_loaders.errors import InputError

_NO_MEASUREMENTS = ("samples", "seeds", "id_table", "flux.model", "flux.medium", "flux.kcat")


def borrow(run: RunFiles, study: Study, store: Store) -> None:
    """Add borrowed.tsv: each named run's own statistics per molecule, never its predictions."""
    tables, sources = [], []
    for name in dict.fromkeys(study.borrow):
        if name == study.name:
            raise InputError(f"borrow: '{name}' is this study itself; name only other runs.")
        other = store.read_run(name, ["measured.tsv"])
        if _data_checksums(other) & _data_checksums(run):
            raise InputError(
                f"borrow: the run '{name}' was made from the same data file as this study, so it would hand the "
                "self-check its answers; remove it."
            )
        table = (
            other.table("measured")
            .query("not predicted")
            .dropna(subset="importance")
            .reindex(columns=["id", *STATISTICS])
        )
        tables.append(table.assign(run=name))
        sources.append(
            Borrowed(run=name, molecules=len(table), published_at=other.record.published_at, inputs=other.record.inputs)
        )
    run.record.borrowed = sources
    if tables:
        run.put_table("borrowed", pd.concat(tables))


def _data_checksums(run: RunFiles) -> set[str]:
    return {each.sha256 for role, each in run.record.inputs.items() if not role.endswith(_NO_MEASUREMENTS)}
