"""The communities that the report draws, and their members' links."""

from collections import Counter, defaultdict
from typing import Any

import pandas as pd
import polars as pl

from moda_graph.views.results import Results
from moda_graph.views.wording import MEANING_OF_GRADE, verdict_in_words

_MOST_PATHWAYS = 5
_MOST_NEIGHBOURS = 8
_OF_COMMUNITY = ["community", "name", "contrast", "grade", "size", "measured", "q_value"]
_OF_TEST = ["contrast", "direction", "grade", "up", "down", "q_value"]
_OF_PATHWAY = ["pathway", "name", "overlap", "q_value"]
# From the source's side and from the target's: without a sign, if it raises, and if it lowers.
_LINKS = {
    "REGULATES": (
        ("regulates the transcription of", "is regulated by"),
        ("raises the transcription of", "is induced by"),
        ("lowers the transcription of", "is repressed by"),
    ),
    "SIGNALS_TO": (
        ("signals to", "gets a signal from"),
        ("activates", "is activated by"),
        ("inhibits", "is inhibited by"),
    ),
    "ACTS_ON": (("acts on", "is acted on by"), ("makes", "is made by"), ("uses", "is used by")),
    "TARGETS": (("targets", "is a target of"),) * 3,
    "CONVERTS_TO": (("is converted to", "is made from"),) * 3,
    "HAS_ACTIVITY": (("has the activity", "is an activity of"),) * 3,
    "INTERACTS_WITH": (("interacts with", "interacts with"),) * 3,
}


def communities(results: Results) -> list[dict[str, Any]]:
    """Each with its members' places, its lines, its tests in every contrast and its best pathways."""
    numbers = results.drawn["community"]
    pathways, tests = (
        results.files.optional_table(name).loc[lambda table: table["community"].isin(numbers)]
        for name in ("enrichment", "community_tests")
    )
    tests_of = _by_community(tests.dropna(subset="contrast"), _OF_TEST)
    pathways_of = _by_community(pathways.groupby("community").head(_MOST_PATHWAYS), _OF_PATHWAY)
    counts = Counter(pathways["community"])
    return [
        {name: row[name] for name in _OF_COMMUNITY}
        | {"verdict": verdict_in_words(row), "meaning": MEANING_OF_GRADE[row["grade"]]}
        | _network(*results.layouts[number])
        | {"tests": tests_of[number], "pathways": pathways_of[number], "all_pathways": counts[number]}
        for number, row in zip(numbers, results.drawn.to_dict("records"), strict=True)
    ]


def _by_community(table: pd.DataFrame, columns: list[str]) -> dict[int, list[dict[Any, Any]]]:
    cells, found = table[columns].astype(object), defaultdict(list)
    for number, row in zip(table["community"], cells.where(cells.notna(), None).to_dict("records"), strict=True):
        found[number].append(row)
    return found


def _network(members: pd.DataFrame, edges: pd.DataFrame) -> dict[str, Any]:
    place = {molecule: number for number, molecule in enumerate(members["id"])}

    def pairs(links: pd.DataFrame) -> list[tuple[int, ...]]:
        ends = zip(links["source"].tolist(), links["target"].tolist(), strict=True)
        return sorted({tuple(sorted((place[a], place[b]))) for a, b in ends})

    is_alike = edges["type"] == "ALIKE"
    lines = {"edges": pairs(edges[~is_alike]), "alike": pairs(edges[is_alike])}
    return {"members": list(place), "x": members["x"].tolist(), "y": members["y"].tolist()} | lines


def neighbours(results: Results) -> pd.DataFrame:
    """Each drawn molecule's best measured neighbours: the `other`, what it does to that, and how many there are."""
    run = results.files
    ids = run.frame("context_nodes")["id"]
    links = run.frame("context_links").filter(pl.col("type").is_in(list(_LINKS)))
    links = links.with_columns(
        *(ids.gather(links[end]).alias(end) for end in ("source", "target")), pl.col("type", "sources").cast(pl.String)
    )
    drawn = results.drawn["members"].explode().to_list()
    measured = pl.from_pandas(results.molecules.loc[lambda rows: rows["basis"] == "measured", ["id", "score"]])
    words = pl.DataFrame(
        [
            (kind, sign, side, pair[side])
            for kind, pairs in _LINKS.items()
            for sign, pair in zip((0, 1, -1), pairs, strict=True)
            for side in (0, 1)
        ],
        {"type": pl.String, "sign": pl.Int8, "side": pl.Int32, "link": pl.String},
        orient="row",
    )
    ends = pl.concat(
        links.filter(pl.col(own).is_in(drawn)).select(
            "type", "sources", pl.col("sign").cast(pl.Int8), id=own, other=other, side=side
        )
        for side, (own, other) in enumerate((("source", "target"), ("target", "source")))
    )
    ends = ends.join(measured.cast({"id": pl.String}), left_on="other", right_on="id").join(
        words, on=["type", "sign", "side"]
    )
    # Of several links between two molecules, one with a direction and a sign says most.
    order: list[pl.Expr | str] = [
        -pl.col("score"),
        "other",
        pl.col("sign") == 0,
        pl.col("type") == "INTERACTS_WITH",
        "link",
        "sources",
    ]
    best = ends.sort("id", *order).unique(["id", "other"], keep="first", maintain_order=True)
    best = best.with_columns(total=pl.len().over("id")).group_by("id", maintain_order=True).head(_MOST_NEIGHBOURS)
    return best.select("id", "other", "link", "sources", "total").to_pandas()
