"""A run's upstream causes, with the two tests of the communities."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, vstack
from scipy.special import ndtr, ndtri

from moda_graph.pipeline.hidden.signatures import measured_signatures, signed_statistics
from moda_graph.pipeline.sets.measurements import Measurements
from moda_graph.pipeline.snapshot import Snapshot
from moda_graph.pipeline.upstream.explained import explained_communities
from moda_graph.pipeline.upstream.ranking import ranked
from moda_graph.pipeline.upstream.roles import ROLES
from moda_graph.pipeline.upstream.signatures import Signatures
from moda_graph.results import catalogue
from moda_graph.results.causes import leading_causes
from moda_graph.workspace.run_files import RunFiles
from moda_loaders.omics.features import UNWANTED
from moda_models.importance.effects import strongest
from moda_models.sets.membership import only, sizes_of
from moda_models.sets.verdicts import CAUSES_SHARE, graded, with_q_values


def add_causes(run: RunFiles, snapshot: Snapshot, measurements: Measurements) -> csr_array:
    """Add upstream.tsv. Gives each row's measured targets, with their signs."""
    # Flux is predicted from the enzymes, so it is no evidence about them.
    is_evidence = measurements.has_values & ~measurements.is_predicted
    # Where most genes fall, a factor's targets may rise above them and still not rise.
    relative, tables = measurements.relative(), []
    targets: list[csr_array] = []
    for signatures in _of_lists(measurements) if run.record.lists else _signatures(run, snapshot):
        judged = {role.name: role.judge(snapshot, signatures) for role in ROLES if role.reads == signatures.family}
        table = ranked(snapshot, judged, signatures).rename(columns={"signature": "contrast"})
        if len(table):
            own = only(csr_array(vstack([each.targets for each in judged.values()], "csr")), is_evidence)
            first = sum(each.shape[0] for each in targets)
            tables.append(_with_tests(table, own, relative).assign(set=table["set"] + first))
            targets.append(own)
    columns = list(catalogue.table("upstream").columns)
    if not tables:
        run.put_table("upstream", pd.DataFrame(columns=columns))
        run.record.causes_tested = 0
        return csr_array((0, len(is_evidence)))
    tests = with_q_values(pd.concat(tables, ignore_index=True), CAUSES_SHARE)
    own = strongest(run.table("effects").query("omic != 'flux'"), ["id", "contrast"])
    causes = graded(tests, run.record.settings.communities.alpha).merge(
        own[["id", "contrast", "log2_fold_change", "fdr"]], how="left"
    )
    causes = causes.sort_values(["rank", "contrast", "role"], ignore_index=True)
    run.put_table("upstream", causes[columns])
    run.record.causes_tested = len(causes.dropna(subset="p_stands_out").drop_duplicates(["id", "role"]))
    return csr_array(vstack(targets, format="csr")[causes["set"].to_numpy()])


def add_explained(run: RunFiles, measurements: Measurements, targets: csr_array) -> None:
    """Add upstream_communities.tsv, once the communities are there. `targets` is what `add_causes` gave."""
    causes = leading_causes(run.table("upstream"))
    run.put_table(
        "upstream_communities", explained_communities(run, measurements, causes, csr_array(targets[causes.index]))
    )


def _signatures(run: RunFiles, snapshot: Snapshot) -> Iterator[Signatures]:
    """Per family that a role reads: the t in each contrast, of the omic that measured most."""
    measured = [each for each in measured_signatures(run) if each.contrast is not None]
    for family in sorted({each.family for each in measured} & {role.reads for role in ROLES}):
        own = [each for each in measured if each.family == family]
        values = pd.concat({each.contrast: each.table["value"] for each in own}, axis=1)
        features = run.table("effects").dropna(subset="feature").drop_duplicates("id").set_index("id")["feature"]
        mapping = pd.DataFrame({"id": values.index, "feature": features[values.index].to_numpy()})
        if family == "metabolite":
            # A name such as isovalerylcarnitine says what it reports on, even if the graph lacks it.
            unmapped = _unmapped(run, family)
            values = pd.concat([values, unmapped.reindex(columns=values.columns)])
            mapping = pd.concat([mapping, pd.DataFrame({"feature": unmapped.index})])
        yield Signatures.of(snapshot, family, mapping.assign(position=np.arange(len(mapping))), values)


def _of_lists(measurements: Measurements) -> Iterator[Signatures]:
    """The signed ranks as normal scores, with zero for the background."""
    effects = measurements.effects.dropna(subset="contrast")
    for (family, contrast), own in effects[effects["family"].isin([role.reads for role in ROLES])].groupby(
        ["family", "contrast"]
    ):
        values = ndtri((1 + own[["signed_rank"]].to_numpy(float)) / 2)
        yield Signatures(str(family), [str(contrast)], list(own["feature"]), own["column"].to_numpy(np.int64), values)


def _unmapped(run: RunFiles, omic: str) -> pd.DataFrame:
    """Features x contrasts."""
    mapping = run.table("mapping").loc[lambda rows: rows["omic"] == omic]
    names = mapping.loc[mapping["id"].isna() & ~mapping["reason"].isin(UNWANTED), "feature"]
    tests = run.table("importance").loc[lambda rows: (rows["omic"] == omic) & rows["feature"].isin(names)]
    return tests.assign(value=signed_statistics(tests)).pivot_table("value", "feature", "contrast")


def _with_tests(causes: pd.DataFrame, targets: csr_array, measurements: Measurements) -> pd.DataFrame:
    table = causes.merge(measurements.tests(targets).drop(columns="family"), how="left")
    # Causes that only share their targets with another must not all take the credit.
    is_adjusted = table["role"].isin([role.name for role in ROLES if role.is_adjusted])
    adjusted = np.where(is_adjusted, 2 * ndtr(-table["activity"].abs()), 0)
    return table.assign(
        family=table["role"],
        measured=sizes_of(only(targets, ~measurements.is_background))[table["set"]],
        p_stands_out=np.maximum(table["p_stands_out"], adjusted),
        # Targets that moved against the activity that is claimed are no support for it.
        moved=table["moved"].where(table["sign"] * table["activity"] > 0, 0),
        sign=np.where(table["direction"] == "up", 1, -1),
    )
