"""Why a molecule scored as it did, or why it has no score."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from moda_graph.pipeline.hidden.reasons import REMAINDER, Reasons, of_regression, of_walk
from moda_graph.pipeline.hidden.signatures import measured_signatures
from moda_graph.pipeline.mapping import one_molecule
from moda_graph.pipeline.snapshot import snapshot_of
from moda_graph.pipeline.upstream.paths import COLUMNS, paths_to_targets
from moda_graph.results.causes import UPSTREAM
from moda_graph.stores.store import Store
from moda_graph.views.causes import cause_in_words
from moda_graph.views.caveats import is_of_first_method
from moda_graph.views.phrases import in_print
from moda_graph.views.predictions import prediction_in_words, without_prediction
from moda_graph.views.wording import with_verdict
from moda_graph.workspace.run_files import RunFiles
from moda_loaders.errors import some_of
from moda_loaders.schema import FAMILY_OF_KIND

_NOTABLE_SHARE = 0.25
_MOST_NAMED = 5
_NOT_LISTED = "It is not on the list, which does not say whether it changed."


@dataclass(frozen=True)
class Explanation:
    """What a run knows of one molecule, as `Run.explain` gives it. Print it for its `summary`.

    The contributions in `drivers` and `features` say what the model used, and are not causes. They are in units of the
    t statistic, in the first contrast of `hidden` or else in that of the molecule's strongest effect. For a random walk
    or precomputed measures they are in units of importance. A table that does not apply has no rows.

    Attributes:
        molecule: Its row of `Run.scores` as a dictionary. If it has none, its names, with a `score` of NaN.
        effects: Its measured change in each omic and contrast, as in `Run.effects`.
        hidden: Its predicted change in each contrast, the largest first, as in `Run.hidden`.
        drivers: The measured molecules that move its prediction most, with the columns `id`, `symbol`, `contribution`,
            `importance`, `change`, `predicted`, `basis` and `path` (the strongest one between the two).
        features: What each part of the graph and the atlas adds to the prediction, with the columns `feature`, `basis`,
            `contribution` and `gate`. A gate above 1 means that the graph network gave that part more weight.
        statistics: The statistics of its features in your tables, as in `Run.importance`.
        borrowed: Its `importance`, `direction`, `change` and `noise` in each `run` that the study borrows from.
        communities: The listed communities that it is in, with the columns `community`, `name`, `contrast`,
            `direction`, `grade` and `q_value`.
        upstream: Its `activity`, `rank` and `grade` as a cause in each contrast, as in `Run.upstream`.
        targets: The targets that carry it as a cause, with the columns `contrast`, `id`, `target`, `effect`,
            `direction`, `log2_fold_change`, `path`, `sources` and `pubmed`.
        standing: Sentences on its place in those communities, and on its rank as a cause.
        outside: Why it is not in the disease network, or `None` if it is.
        notes: Sentences on how to read its score and its drivers.
        absence: The sentence that `summary` uses if the study has no value for it.

    Examples:
        >>> explanation = run.explain("SIM1")
        >>> explanation.effects[["omic", "contrast", "log2_fold_change", "fdr"]]
    """

    molecule: dict[str, Any]
    effects: pd.DataFrame
    hidden: pd.DataFrame
    drivers: pd.DataFrame
    features: pd.DataFrame
    statistics: pd.DataFrame
    borrowed: pd.DataFrame
    communities: pd.DataFrame
    upstream: pd.DataFrame
    targets: pd.DataFrame
    standing: tuple[str, ...] = ()
    outside: str | None = None
    notes: tuple[str, ...] = ()
    absence: str = "The study did not measure it."

    def summary(self) -> str:
        """Say in words how the molecule changed, what its score rests on, and how far to trust it.

        Returns:
            A few lines of text.

        Examples:
            >>> print(explanation.summary())
        """
        row = self.molecule
        title = f"{row['symbol']} ({row['name']}; {row['id']})"
        if np.isnan(row["score"]):
            unmeasured = [] if row["measured"] or row["predicted"] else [self.absence]
            title += ": no score" if self.hidden.empty else ": predicted"
            return "\n".join(
                [title, *unmeasured, *self._changes(), *self.standing, *self._prediction(), str(self.outside)]
            )
        title += f": score {row['score']:.3f}" + (", a hub" if row["hub"] else "")
        return "\n".join([title, *self._changes(), *self.standing, *self._basis(), *self._prediction()])

    def _changes(self) -> Iterator[str]:
        for effect in self.effects.to_dict("records"):
            where = f"{in_print(effect['omic'])}, {effect['contrast']}"
            if np.isnan(effect["p_value"]) and pd.notna(effect["direction"]):
                yield f"{where}: {effect['direction']}."
                continue
            if np.isnan(effect["p_value"]):
                yield f"{where}: too few or constant values, so not tested."
                continue
            size = f"log2 fold change {effect['log2_fold_change']:.2f}"
            if np.isnan(effect["log2_fold_change"]):
                size = f"{effect['effect_size']:.2f} standard deviations"
            verdict = effect["direction"] if effect["differential"] else "not differential"
            yield f"{where}: {verdict} ({size}, FDR {effect['fdr']:.2g})."

    def _basis(self) -> list[str]:
        row = self.molecule
        if np.isnan(row["importance"]):
            if self.absence == _NOT_LISTED and not row["measured"]:
                return [f"{self.absence} Its score says only how near it lies to the listed molecules."]
            return ["It has no usable measurement, so its score is the rank of a prediction."]
        origin = "not measured, but its flux was predicted from expression" if row["predicted"] else "measured"
        rest = self.outside or "The drivers and features show what would have been predicted without that."
        return [f"It was {origin}, so its score is the rank of its own importance. {rest}"]

    def _prediction(self) -> Iterator[str]:
        yield from map(prediction_in_words, self.hidden.to_dict("records"))
        yield from self.notes
        if self.hidden.empty:
            return
        # What pushes the prediction the way that it went.
        blocks = self.features[self.features["feature"] != REMAINDER]
        push = (blocks["contribution"] * np.sign(blocks["contribution"].sum())).clip(lower=0)
        for basis, meaning in {
            "atlas": "how it varies with measured molecules in the atlas, which is no mechanism",
            "position": "its place on the chromosome, which points to gains or losses and is no mechanism",
            "name": "molecules that are named like it, which is no mechanism",
            "connectivity": "its kind and its number of links, and so on no particular measurement",
            "borrowed": "its measurements in borrowed runs",
        }.items():
            if (share := push[blocks["basis"] == basis].sum() / (push.sum() or 1)) >= _NOTABLE_SHARE:
                yield f"{share:.0%} of the prediction rests on {meaning}."

    def __repr__(self) -> str:
        return self.summary()


def explain(run: RunFiles, store: Store, text: str, drivers: int) -> Explanation:
    """What the run knows of the molecule with this identifier or name."""
    molecule = _find(run, store, text)

    def own_rows(table: str) -> pd.DataFrame:
        return run.optional_table(table).loc[lambda rows: rows["id"] == molecule].reset_index(drop=True)

    statistics = run.table("importance").merge(own_rows("mapping")[["omic", "feature"]].drop_duplicates())
    effects = own_rows("effects").drop(columns=["id", "symbol", "name", "kind"]).sort_values(["omic", "contrast"])
    borrowed = own_rows("borrowed").drop(columns="id").set_index("run").reset_index()
    if len(scored := own_rows("scores")):
        row = {str(key): value for key, value in scored.to_dict("records")[0].items()}
    else:
        row = {column: values[0] for column, values in store.read("describe", ids=[molecule]).collected().items()}
        measured = own_rows("measured")
        row |= {"score": np.nan, "hub": False, "predicted": bool(measured["predicted"].any())}
        row["measured"] = not (measured.empty or row["predicted"])
    outside = None if pd.notna(row.get("hop")) else _why_outside(run, row["graph_degree"], row["kind"])
    hidden = own_rows("hidden").drop(columns=["id", "symbol", "name"]).sort_values("score", ascending=False)
    reasons, notes = _reasons(run, store, row, hidden, effects, drivers)
    communities, tests = (
        run.table(name).loc[lambda rows: rows["community"].isin(row.get("communities", []))]
        for name in ("communities", "community_tests")
    )
    tests = tests[["community", "name", "contrast", "direction", "grade", "q_value"]].reset_index(drop=True)
    standing = tuple(
        _standing(communities, own_rows("hubs").loc[lambda rows: rows["role"] != UPSTREAM]["community"].tolist())
    )
    causes = own_rows("upstream")
    standing += tuple(_as_a_cause(causes, own_rows("upstream_communities")))
    carried = causes[causes["target_ids"].map(len) > 0]
    targets = paths_to_targets(run, snapshot_of(store), carried) if len(carried) else pd.DataFrame(columns=COLUMNS)
    causes = causes.drop(columns=["id", "symbol", "name", "targets", "target_ids", "log2_fold_change", "fdr"])
    found = Explanation(
        row, effects, hidden, *reasons, statistics, borrowed, tests, causes, targets, standing, outside, notes
    )
    return replace(found, absence=_NOT_LISTED) if run.record.lists else found


def _standing(communities: pd.DataFrame, hub_of: list[int]) -> Iterator[str]:
    is_led = communities["community"].isin(hub_of)
    for row in pd.concat([communities[is_led], communities[~is_led]]).head(_MOST_NAMED).to_dict("records"):
        role = "Hub" if row["community"] in hub_of else "Member"
        yield f"{role} of community {row['community']}, {with_verdict(row)}."
    if len(communities) > _MOST_NAMED:
        yield f"It is in {len(communities) - _MOST_NAMED} more."


def _as_a_cause(causes: pd.DataFrame, explained: pd.DataFrame) -> Iterator[str]:
    yield from map(cause_in_words, causes.to_dict("records"))
    for row in explained.head(_MOST_NAMED).to_dict("records"):
        community = f"community {row['community']}, {row['community_name']}"
        yield f"It would explain {community}, through {some_of(row['targets'])}."
    if len(explained) > _MOST_NAMED:
        yield f"It would explain {len(explained) - _MOST_NAMED} more."


def _find(run: RunFiles, store: Store, text: str) -> str:
    """The scores are searched first: that is quicker, and finds molecules that a rebuilt graph has lost."""
    scores = run.table("scores")
    for column in ("id", "symbol", "name"):
        if len(rows := scores[scores[column].str.lower() == text.strip().lower()]) == 1:
            return str(rows["id"].iloc[0])
    return one_molecule(store, text)


def _why_outside(run: RunFiles, degree: int, kind: str) -> str:
    settings = run.record.settings.network
    if degree > settings.max_degree:
        cause = f"it has {degree:,} neighbours, and network.max_degree is {settings.max_degree}"
        if not is_of_first_method(run.record):
            cause += ", above which only a seed's neighbour enters"
    elif not degree and kind != "mirna":
        cause = "the graph links it to no other molecule, miRNAs aside"
    else:
        cause = (
            f"no path of up to {settings.hops} steps that the network may take (network.hops) leads to it from a seed"
        )
    return f"It lies outside the disease network: {cause}."


def _reasons(
    run: RunFiles, store: Store, molecule: dict[str, Any], hidden: pd.DataFrame, effects: pd.DataFrame, limit: int
) -> tuple[Reasons, tuple[str, ...]]:
    """With what must be said beside them."""
    family, is_first = FAMILY_OF_KIND[molecule["kind"]], not run.record.regressions and run.record.training.epochs > 0
    signatures = [each for each in measured_signatures(run) if each.family == family]
    has_values = any(molecule["id"] in each.table.index for each in signatures)
    if not (len(hidden) or has_values or (is_first and signatures)):
        if pd.isna(molecule.get("hop")):
            return Reasons.none(), ()
        return of_walk(run, molecule["id"], limit), (without_prediction(run.record, molecule),)
    snapshot = snapshot_of(store)
    if molecule["id"] not in snapshot.ids:
        return Reasons.none(), ("The graph no longer has it, so its drivers cannot be found.",)
    contrasts = [*hidden["contrast"], *effects.sort_values("p_value")["contrast"], molecule.get("contrast")]
    signature = next((each for name in contrasts for each in signatures if each.contrast == name), signatures[0])
    if is_first or snapshot.fingerprint != run.record.graph_fingerprint:
        note = "The graph or the model has changed since this run, so the drivers and features are today's."
        return of_regression(run, snapshot, signature, molecule["id"], hidden.head(0), limit), (note,)
    return of_regression(run, snapshot, signature, molecule["id"], hidden.head(1), limit), ()
