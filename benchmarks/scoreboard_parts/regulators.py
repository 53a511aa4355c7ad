"""Transcription factors and miRNAs as upstream causes, beside decoupler's ULM on the same regulons.

It needs `pip install decoupler==2.2.0`. Experiments are split by GEO series, and the method was developed on one half.
"""

import sys
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
from cohorts import named, shuffled
from harness import data_folder, measure, report, scratch
from scipy.stats import binomtest

from moda_graph.pipeline.snapshot import snapshot_of
from moda_graph.pipeline.stages import analyse_sets
from moda_graph.pipeline.upstream import factors as factor_role
from moda_graph.pipeline.upstream import mirnas as mirna_role
from moda_graph.pipeline.upstream.signatures import Signatures
from moda_loaders.omics.signatures import read_signatures

KNOWN = data_folder() / "known-causes"
HALVES = ("development", "held-out")
HYPOXIA = ("HIF1A", "EPAS1")
RISING = {
    "prad": ("MYC", "AR"),
    "tcga-prad-10k": ("MYC", "AR"),
    "COAD": ("LEF1", "TCF7", "TCF7L1", "TCF7L2", "CTNNB1"),
    **dict.fromkeys(("kidney", "KIRC", "GSE781", "GSE6344"), HYPOXIA),
}
SHUFFLED, SHUFFLES = ("KIRC", "COAD", "LUAD", "BRCA"), 15
_OURS = """import sys, pandas, moda_graph
moda_graph.Project(sys.argv[2], neo4j="").upstream(pandas.read_parquet(sys.argv[1]))"""
_THEIRS = """import sys, pandas, decoupler
signatures, *nets = map(pandas.read_parquet, sys.argv[1:])
[decoupler.mt.ulm(signatures.T, net) for net in nets]"""


def factors(board):
    """The factor that was silenced or raised, among all factors. Its own gene is left out"""
    experiments = pd.read_csv(KNOWN / "factors/experiments.tsv", sep="\t", index_col="experiment")
    truth = experiments.assign(cause=experiments["tf"], raised=experiments["tf_direction"] == "up")
    lists = pd.read_csv(KNOWN / "factors/signed_genes.tsv.gz", sep="\t")
    lists = lists[lists["gene"] != lists["experiment"].map(truth["cause"])]
    signs = lists.pivot_table("sign", "gene", "experiment")[truth.index]
    snapshot = snapshot_of(board.project.store)
    each_alone = [_ours(snapshot, factor_role, signs[[name]].dropna()) for name in signs]
    methods = {
        "MODA, unlisted genes 0": _ours(snapshot, factor_role, signs.fillna(0)),
        "MODA, unlisted genes NaN": _ours(snapshot, factor_role, signs),
        "MODA, unlisted genes absent": [pd.concat(each, axis=1) for each in zip(*each_alone, strict=True)],
    }
    methods["ULM, listed genes only"] = _ulm(_net(snapshot, factor_role), _by_symbol(snapshot, signs), 3)
    _compare(truth, methods | _baselines(snapshot, factor_role, signs.fillna(0)))


def mirnas(board):
    """The miRNA that was raised or knocked out, among all miRNAs"""
    experiments = pd.read_csv(KNOWN / "mirna/experiments.tsv", sep="\t", index_col="id")
    truth = experiments.assign(
        cause=experiments["mirna_name"], raised=experiments["experiment_type"] == "OE", gse=experiments["gse_url"]
    ).replace({"gse": {".*=": ""}}, regex=True)
    changes = pd.read_csv(KNOWN / "mirna/log2fc.tsv.gz", sep="\t", index_col=0)[truth.index]
    snapshot = snapshot_of(board.project.store)
    methods = {"MODA": _ours(snapshot, mirna_role, changes), **_baselines(snapshot, mirna_role, changes)}
    proven = pd.Series(mirna_role.proven_targets(snapshot), snapshot.labels)[snapshot.families == "mirna"]
    _compare(truth, methods | {"proven targets alone": _constant(proven, changes)})


def factors_in_cohorts(board):
    """The best rank of a textbook factor among the rising ones"""
    snapshot, rows = snapshot_of(board.project.store), []
    studies = {name: board.cohorts.get(name) or named(name)[0] for name in RISING}
    for name, expected in RISING.items():
        t = _t_of(studies[name], board.project.store)
        methods = {"MODA": _ours(snapshot, factor_role, t), "ULM": _ulm(_net(snapshot, factor_role), t)}
        for method, (activity, evidence) in methods.items():
            rising = list(evidence["t"][activity["t"] > 0].sort_values(ascending=False).index)
            best = next((each for each in rising if each in expected), None)
            found = f"{best} {rising.index(best) + 1}, activity {activity['t'][best]:.1f}" if best else "none rises"
            rows.append({"cohort": name, "method": method, "best": found, "rising": " ".join(rising[:10])})
    report(rows)


def ulm_by_chance(board):
    """With labels shuffled, the runs in which decoupler's ULM has any factor at an FDR of 0.05"""
    import decoupler

    net, rows = _net(snapshot_of(board.project.store), factor_role), []
    for study in named(*SHUFFLED):
        for seed in range(SHUFFLES):
            rates = decoupler.mt.ulm(_t_of(shuffled(study, seed), board.project.store).T, net)[1]
            rows.append({"cohort": study.name, "factors": np.count_nonzero(rates <= 0.05)})
    table = pd.DataFrame(rows)
    report(
        {"cohort": name, "runs with any": _share(each["factors"] > 0), "median factors": each["factors"].median()}
        for name, each in [*table.groupby("cohort"), ("all", table)]
    )


def upstream_speed(board):
    """Seconds for 400 signatures of every protein-coding gene, each in a new process: the median of three turns"""
    snapshot = snapshot_of(board.project.store)
    genes = snapshot.tables.nodes.filter(kind="protein")["symbol"].to_list()
    values = np.random.default_rng(0).normal(size=(len(genes), 400))
    with scratch() as folder:
        table, *nets = (Path(folder, name) for name in ("signatures", "factors", "mirnas"))
        pd.DataFrame(values, genes).rename(columns=str).to_parquet(table)
        for path, role in zip(nets, (factor_role, mirna_role), strict=True):
            _net(snapshot, role).to_parquet(path)
        commands = {
            "MODA, factors and miRNAs": (_OURS, table, board.project.path),
            "decoupler, factors and miRNAs": (_THEIRS, table, *nets),
            "decoupler, factors alone": (_THEIRS, table, nets[0]),
        }
        turns = [(name, *measure(sys.executable, "-c", *each)) for _ in range(3) for name, each in commands.items()]
    report(pd.DataFrame(turns, columns=["method", "seconds", "peak GB"]).groupby("method", as_index=False).median())


PARTS = (factors, mirnas, factors_in_cohorts, ulm_by_chance, upstream_speed)


def _t_of(study, store):
    """Genes x one column: the t in the study's first contrast."""
    effects = analyse_sets(study, store).table("effects").query("omic == 'mrna'")
    main = effects[effects["contrast"] == effects["contrast"].iloc[0]]
    return main.groupby("symbol")[["t"]].mean().dropna()


def _signatures(snapshot, table):
    return Signatures.of(snapshot, "gene", *read_signatures(table, "mrna", snapshot.resolver))


def _ours(snapshot, role, table):
    """Activity and evidence, each causes x signatures."""
    judged = role.judge(snapshot, _signatures(snapshot, table))
    return [pd.DataFrame(each, snapshot.labels[judged.nodes], table.columns) for each in judged[2:]]


def _net(snapshot, role):
    nodes, targets = role.regulons_of(snapshot)
    links = targets.tocoo()
    ends = {"source": snapshot.labels[nodes[links.row]], "target": snapshot.labels[links.col]}
    return pd.DataFrame(ends | {"weight": links.data.astype(float)})


def _ulm(net, table, fewest_targets=5):
    import decoupler

    # It takes no missing values, so signatures that have some go one by one.
    parts = [table[[name]].dropna() for name in table] if table.isna().any(axis=None) else [table]
    activity = pd.concat(decoupler.mt.ulm(part.T, net, tmin=fewest_targets, empty=False)[0] for part in parts).T
    return activity, activity.abs()


def _constant(scores, table):
    evidence = pd.DataFrame(dict.fromkeys(table.columns, scores))
    return evidence * np.nan, evidence


def _by_symbol(snapshot, table):
    """decoupler gets the genes as MODA recognised them."""
    nodes, values = _signatures(snapshot, table).per_molecule
    return pd.DataFrame(values, snapshot.labels[nodes], table.columns)


def _baselines(snapshot, role, table):
    by_symbol, net = _by_symbol(snapshot, table), _net(snapshot, role)
    return {
        "ULM, 5 targets or more": _ulm(net, by_symbol),
        "ULM, 3 targets or more": _ulm(net, by_symbol, 3),
        "regulon size alone": _constant(net["source"].value_counts(), table),
    }


def _compare(truth, methods):
    """A cause without a regulon is a miss, and ties take their worst rank."""
    truth = truth.assign(half=[HALVES[zlib.crc32(series.encode()) % 2] for series in truth["gse"]])
    outcomes = {}
    for method, (activity, evidence) in methods.items():
        rank, own = (
            np.diag(each.reindex(truth["cause"])[truth.index])
            for each in (evidence.rank(ascending=False, method="max"), activity)
        )
        outcomes[method] = truth.assign(
            rank=rank, hit=rank <= 10, right=np.sign(own) == np.where(truth["raised"], 1, -1)
        )
    for half in ("whole set", *HALVES):
        kept = (truth["half"] == half) | (half == "whole set")
        print(f"{half}: {kept.sum()} experiments of {truth['gse'][kept].nunique()} series")
        report(_summary(method, each[kept]) for method, each in outcomes.items())
    ours, *others = outcomes
    report(_ratio(method, outcomes[ours], outcomes[method]) for method in others if not method.startswith("MODA"))


def _summary(method, outcomes):
    series = outcomes.groupby("gse")["hit"].agg(["sum", "size", "mean"])
    drawn = series.to_numpy()[_draws(len(series))]
    shares = drawn[:, :, 0].sum(axis=1) / drawn[:, :, 1].sum(axis=1)
    return {
        "method": method,
        "judged": outcomes["rank"].count(),
        "first": (outcomes["rank"] == 1).sum(),
        "best ten": f"{outcomes['hit'].sum()}: {_interval(outcomes['hit'].mean(), shares)}",
        "mean per series": _interval(series["mean"].mean(), drawn[:, :, 2].mean(axis=1)),
        "and right direction": (outcomes["hit"] & outcomes["right"]).sum(),
        "right direction, any rank": outcomes["right"].sum(),
    }


def _ratio(method, ours, theirs):
    hits = np.column_stack([each.groupby("gse")["hit"].sum() for each in (ours, theirs)])
    drawn = hits[_draws(len(hits))].sum(axis=1)
    low, high = np.quantile(drawn[:, 0] / drawn[:, 1].clip(1), [0.025, 0.975])
    return {"MODA's hits over those of": method, "ratio": np.divide(*hits.sum(axis=0)), "from": low, "to": high}


def _draws(series):
    """Intervals come from drawing whole series, whose experiments are not independent."""
    return np.random.default_rng(0).integers(series, size=(2000, series))


def _interval(value, draws):
    return "{:.1%} ({:.1%} to {:.1%})".format(value, *np.quantile(draws, [0.025, 0.975]))


def _share(flags):
    test = binomtest(int(flags.sum()), len(flags))
    return "{} of {}: {:.0%} ({:.0%} to {:.0%})".format(test.k, test.n, test.statistic, *test.proportion_ci())
