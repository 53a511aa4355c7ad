"""What lists of molecules say. One that a list leaves out is only a yardstick, and gets no effect or importance."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from moda_graph.pipeline.importance import Scored
from moda_graph.pipeline.mapping import connected_of, require_mapped
from moda_graph.pipeline.model_inputs import STATISTICS
from moda_graph.pipeline.sets.measurements import LEAST_IMPORTANCE_TO_LEAD
from moda_graph.pipeline.snapshot import Snapshot
from moda_graph.pipeline.study import Study
from moda_graph.results.record import ListUsed
from moda_graph.views.phrases import in_print
from moda_loaders.errors import InputError
from moda_loaders.omics.features import identify
from moda_loaders.omics.lists import Entries, read_background, read_list
from moda_loaders.omics.study_file import FAMILY_OF_OMIC, MoleculeList
from moda_models.importance.effects import direction_words
from moda_models.ranks import percentiles

CONTRAST = "the list"
_LEAST_TO_BE_WHOLE = 30
_NEAR_ZERO, _LEAST_NEAR_ZERO = 0.25, 0.05  # of the median score; and the share of a whole ranking that lies below that


def score_lists(study: Study, snapshot: Snapshot) -> Scored:
    """The lists are one contrast, so they have directions only if all of them do."""
    lists = {omic: read_list(settings, omic) for omic, settings in sorted(study.lists.items())}
    is_signed = all(each.signs is not None for each in lists.values())
    scored, mappings, tables = Scored(pd.DataFrame(), pd.DataFrame(), pd.DataFrame(), filtered=True), [], []
    for omic, entries in lists.items():
        settings = study.lists[omic]
        mapping = identify(entries.features, settings, FAMILY_OF_OMIC[omic], snapshot.resolver, entries.origin)
        require_mapped(mapping, entries.origin, "molecules")
        mappings.append(mapping.assign(omic=omic, tested=True))
        listed = _per_molecule(entries, mapping, is_signed)
        others = _others(omic, settings, listed, snapshot, entries.origin)
        is_whole = _is_whole(entries, settings, len(listed), len(others))
        ranks = percentiles(listed.pop("strength").to_numpy())
        # Whatever made a short list may lead its community.
        least = 0 if is_whole else LEAST_IMPORTANCE_TO_LEAD
        tables.append(listed.assign(omic=omic, importance=least + (1 - least) * ranks, differential=not is_whole))
        if not is_whole:
            _require_others(others, entries.origin)
            scored.background.append(pd.DataFrame({"id": others, "omic": omic}))
        scored.lists[omic] = ListUsed(
            molecules=len(listed),
            ranked=entries.strengths is not None,
            signed=is_signed,
            background="itself" if is_whole else "assumed" if settings.background is None else "given",
            others=0 if is_whole else len(others),
        )
    table = pd.concat(tables, ignore_index=True).assign(contrast=CONTRAST if is_signed else None)
    table["signed_rank"] = table.pop("sign") * table["importance"]
    molecules = table.assign(direction=table["signed_rank"], evidence=table["importance"], contrasts=0)
    return replace(
        scored,
        mapping=pd.concat(mappings),
        features=table[["omic", "contrast", "feature", "importance", "differential"]],
        molecules=molecules.reindex(columns=["id", "omic", "evidence", "contrasts", *STATISTICS]),
        effects=table.assign(direction=direction_words(table["signed_rank"])).dropna(subset="signed_rank"),
        caveats=list(_what_it_cannot_show(scored.lists)),
    )


def _per_molecule(entries: Entries, mapping: pd.DataFrame, is_signed: bool) -> pd.DataFrame:
    """Each molecule's strongest entry. One that is listed both ways, and equally, has no sign."""
    rows = mapping.dropna(subset="id")
    rows = rows.reindex(columns=["id", "feature", "is_class"]).assign(
        strength=0.0 if entries.strengths is None else entries.strengths[rows["position"]],
        sign=entries.signs[rows["position"]] if is_signed and entries.signs is not None else np.nan,
    )
    # One lipid does not speak for its class.
    is_class, alike = rows["is_class"].eq(True), rows.groupby("id")
    rows["strength"] = rows["strength"].mask(is_class, alike["strength"].transform("median"))
    rows["sign"] = rows["sign"].mask(is_class, np.sign(alike["sign"].transform("median")))
    rows = rows[~is_class | (alike["id"].transform("size") > 1)]
    best = rows[rows["strength"] == rows.groupby("id")["strength"].transform("max")].groupby("id", as_index=False)
    return best.agg(
        feature=("feature", "first"), strength=("strength", "first"), sign=("sign", "mean"), features=("sign", "size")
    ).assign(sign=lambda each: np.trunc(each["sign"]))


def _others(omic: str, settings: MoleculeList, listed: pd.DataFrame, snapshot: Snapshot, origin: str) -> pd.Index[str]:
    """The molecules that could have been listed: the user's background, or else those that the atlas measured."""
    family = FAMILY_OF_OMIC[omic]
    if settings.background is None:
        known = {each for table in snapshot.atlas if table.public and table.family == family for each in table.ids}
        possible = sorted(known or connected_of(snapshot.resolver, family))
        return pd.Index(possible, dtype=object).difference(pd.Index(listed["id"]))
    background = read_background(settings.background, f"{omic} background", settings)
    # The overrides must each name a feature of the table that they are used on.
    overrides = {label: value for label, value in settings.map.items() if label in background.features[:, 0]}
    own = settings.model_copy(update={"map": overrides})
    mapping = identify(background.features, own, family, snapshot.resolver, background.origin)
    ids: pd.Index[str] = pd.Index(sorted(set(mapping["id"].dropna())), dtype=object)
    # One that holds none of the list is the rest of a table that was split in two.
    if 0 < (inside := listed["id"].isin(ids).sum()) < len(listed) / 2 or ids.empty:
        raise InputError(
            f"{background.origin}: it holds only {inside} of the {len(listed)} molecules of {origin}. A background is "
            "every molecule that could have been listed; check that the two files belong together."
        )
    return ids.difference(pd.Index(listed["id"]))


def _require_others(others: pd.Index[str], origin: str) -> None:
    if others.empty:
        raise InputError(
            f"{origin}: the list is its whole background, so nothing can stand out; list only what changed, or give "
            "each molecule a score."
        )


def _is_whole(entries: Entries, settings: MoleculeList, listed: int, others: int) -> bool:
    """Whether it ranks all that was measured. Then it holds most of its background, or signed scores near zero."""
    if entries.strengths is None or listed < _LEAST_TO_BE_WHOLE:
        return False
    if listed > others or settings.background is not None:
        return listed > others
    if entries.signs is None or not (entries.signs.min() < 0 < entries.signs.max()) or entries.strengths.min() < 0:
        return False
    return bool(np.mean(entries.strengths < _NEAR_ZERO * np.median(entries.strengths)) > _LEAST_NEAR_ZERO)


def _what_it_cannot_show(lists: dict[str, ListUsed]) -> Iterator[str]:
    yield (
        "A list cannot show how large or how sure a change is, nor tell molecules that changed together from ones that "
        "merely vary together. It says nothing of a molecule that it leaves out, so none is predicted or counted as "
        "unchanged."
    )
    if not all(each.signed for each in lists.values()):
        yield "Without a direction for every list, nothing is up or down, and no upstream cause can be named."
    for omic, each in lists.items():
        if each.background == "assumed":
            yield (
                f"The {in_print(omic)} list has no background, so it was set against {each.others:,} other molecules "
                "of the graph. A set may then stand out only because your tissue or assay has it, so nothing is "
                "graded above `changed`. Give all that you measured as `background`."
            )
