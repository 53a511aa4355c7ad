"""Whether each method's best results in one cohort hold in an independent one."""

import pandas as pd
from cohorts import independent_pairs
from harness import report
from scipy.stats import mannwhitneyu

from moda_loaders.omics.study_file import FAMILY_OF_OMIC
from scoreboard_parts.board import graded
from scoreboard_parts.peers import PEERS

LEAST_CORRELATION, BEST, FEWEST_MEMBERS, ALPHA = 0.4, 15, 3, 0.05


def replication(board, names):
    """Of the best 15, those that move the same way in the other cohort, of those with 3 measured members there"""
    pairs = independent_pairs([board.cohorts[name] for name in names])
    ours = board.moda([name for pair in pairs for name in pair])
    correlations = {pair: _correlation(board, ours, pair) for pair in pairs if ours.keys() >= set(pair)}
    alike = {pair: correlation for pair, correlation in correlations.items() if correlation >= LEAST_CORRELATION}
    unlike = [f"{' and '.join(pair)} {value:.2f}" for pair, value in correlations.items() if pair not in alike]
    print(f"Correlated below {LEAST_CORRELATION}, and left out: {'; '.join(unlike) or 'none'}.\n")
    best = {name: _best_results(board, name, ours[name]) for name in sorted({name for pair in alike for name in pair})}
    rows = [
        {"found in": first, "tested in": second, "correlation": correlation, "method": method}
        | {"shared": _shared_omics(board, pair)}
        | _replicated(results, ours[first].effects, ours[second].effects, _main_contrasts(board.cohorts[second]))
        for pair, correlation in alike.items()
        for first, second in (pair, pair[::-1])
        for method, results in best[first].items()
    ]
    if rows:
        _report(pd.DataFrame(rows))


def _report(table):
    cells = table.assign(cell=table["hold"].astype(str) + "/" + table["testable"].astype(str))
    wide = cells.pivot(index=["found in", "tested in", "correlation"], columns="method", values="cell")
    report(wide[table["method"].unique()].reset_index())
    table = table.assign(share=table["hold"] / table["testable"], untestable=table["best"] - table["testable"])
    totals = (
        pd.concat([table, table.assign(shared="all")])
        .groupby(["shared", "method"], sort=False)
        .agg(
            hold=("hold", "sum"),
            testable=("testable", "sum"),
            untestable=("untestable", "sum"),
            pairs_with_results=("share", "count"),
            pairs_at_80_percent=("share", lambda shares: (shares >= 0.8).sum()),
        )
    )
    report(totals.assign(share=totals["hold"] / totals["testable"]).reset_index())


def _shared_omics(board, pair):
    first, second = (board.cohorts[name].omics for name in pair)
    return "+".join(sorted(first.keys() & second.keys()))


def _main_contrasts(study):
    """Those with the first contrast's reference: disease against control, and not one stage against another."""
    return [" vs ".join(each) for each in study.samples.contrasts if each[1] == study.samples.contrasts[0][1]]


def _correlation(board, ours, pair):
    """Spearman's, of t in the two first contrasts."""
    first, second = (
        _tested(ours[name].effects, _main_contrasts(board.cohorts[name])[0]).set_index(["omic", "id"])["t"]
        for name in pair
    )
    return first.corr(second, method="spearman")


def _tested(effects, contrast):
    return effects[effects["contrast"] == contrast].dropna(subset="t")


def _best_results(board, name, found):
    """By method, its best rows, with their `contrast`, `direction` and `members`."""
    contrasts = _main_contrasts(board.cohorts[name])

    def best(table):
        return table[table["contrast"].isin(contrasts)].head(BEST)

    def best_sets(table):
        table = table[table["contrast"].isin(contrasts)].drop_duplicates(["id", "family"]).head(BEST)
        return table.assign(members=[board.sets.get(each, []) for each in table["id"]])

    peers = board.peers([name])[name].query("significant")
    peers = peers.assign(family=peers["omic"].map(FAMILY_OF_OMIC))
    results = {"communities": best(graded(found.communities)), "processes": best_sets(graded(found.processes))}
    if earlier := board.earlier([name]):
        results["earlier"] = best(earlier[name]["communities"])
    return results | {method: best_sets(peers[peers["method"] == method]) for method in PEERS}


def _replicated(results, own_effects, other_effects, other_contrasts):
    """One-sided rank sums. Each omic is ranked within itself, and a set keeps to the family that it was found in."""
    p_values = []
    for result in results.itertuples():
        own = _tested(own_effects, result.contrast)
        if (family := getattr(result, "family", None)) in FAMILY_OF_OMIC.values():
            own = own[own["omic"].map(FAMILY_OF_OMIC) == family]
        other = _tested(other_effects, result.contrast if result.contrast in other_contrasts else other_contrasts[0])
        ranks = other.groupby("omic")["t"].rank(pct=True)
        is_member = other["id"].isin(own["id"][own["id"].isin(result.members)])
        if is_member.sum() >= FEWEST_MEMBERS:
            is_rest = ~is_member & other["omic"].isin(other["omic"][is_member])
            side = "greater" if result.direction == "up" else "less"
            p_values.append(
                mannwhitneyu(ranks[is_member], ranks[is_rest], alternative=side, method="asymptotic").pvalue
            )
    return {"best": len(results), "testable": len(p_values), "hold": sum(p < ALPHA for p in p_values)}
