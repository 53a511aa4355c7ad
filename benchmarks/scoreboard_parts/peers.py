"""limma's camera and fry, and GSEApy's prerank, on MODA's normalised values, designs and sets."""

import hashlib
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import joblib
import numpy as np
import pandas as pd
from harness import scratch
from scipy.linalg import cholesky, solve_triangular

from moda_graph.pipeline.mapping import resolver_for
from moda_graph.pipeline.prepare import prepare
from scoreboard_parts.sets import FEWEST_MEMBERS, MOST_MEMBERS, testable_sets

PEERS = ("camera", "fry", "GSEApy")
FDR = 0.05
# GSEApy's default of 1,000 takes many minutes a cohort on 12,000 sets. Its FDR pools the permutations of all sets.
PERMUTATIONS = 100


class Problem(NamedTuple):
    """One omic in one contrast."""

    omic: str
    contrast: str
    values: pd.DataFrame  # molecules x samples
    design: np.ndarray  # its last column is the contrast
    sets: dict[str, list[str]]

    def digest(self):
        numbers = self.values.to_numpy().astype(np.float32).tobytes() + self.design.astype(np.float32).tobytes()
        return hashlib.sha256(numbers + repr((list(self.values.index), self.sets)).encode()).hexdigest()


def peer_results(study, store, sets, cache, *, accept_stale=False):
    """A row per `method`, `omic`, `contrast` and set `id`, each method's best first.

    The cache is used while the values, designs and sets are the same, or with `accept_stale` in any case.
    """
    file = cache / "peers" / f"{study.name}.pickle"
    cached_digests, table = pd.read_pickle(file) if file.exists() else (None, None)
    if table is not None and accept_stale:
        return table
    problems = [problem for problem in _problems(study, store, sets) if problem.sets]
    if (digests := [problem.digest() for problem in problems]) != cached_digests:
        print(f"Running the peers on {study.name}", file=sys.stderr)
        table = pd.concat(map(_tested, problems)).sort_values(["method", "order", "tie_break"], ignore_index=True)
        file.parent.mkdir(parents=True, exist_ok=True)
        pd.to_pickle((digests, table), file)
    return table


def _problems(study, store, sets):
    _, prepared = prepare(study, study.samples, resolver_for(store), quietly=True)
    for name, omic in prepared.items():
        for contrast, design in omic.designs.items():
            values, matrix = _linear_model(_per_molecule(design, omic.mapping), design)
            yield Problem(name, " vs ".join(contrast), values, matrix, testable_sets(sets, values.index))


def _per_molecule(design, mapping):
    """The mean of each molecule's features. camera and fry allow no gaps, so those get the feature's mean."""
    mapped = mapping.dropna(subset="id").loc[lambda rows: design.testable()[rows["position"].to_numpy()]]
    values = design.values[:, mapped["position"].to_numpy()]
    filled = np.where(np.isnan(values), np.nanmean(values, axis=0), values)
    return pd.DataFrame(filled.T).groupby(mapped["id"].to_numpy()).mean()


def _linear_model(values, design):
    """Pairs get a term per patient. camera takes no blocks, so partly paired samples are decorrelated instead."""
    outcome = design.outcome
    patients = pd.get_dummies(outcome.patients).to_numpy(float)
    baseline = patients if outcome.kind == "paired" else np.ones((len(patients), 1))
    matrix = np.column_stack([baseline, outcome.covariates, outcome.is_case])
    if outcome.kind != "partly paired":
        return values, matrix
    correlation = outcome.correlation(design.values)
    root = cholesky(correlation * patients @ patients.T + (1 - correlation) * np.eye(len(patients)), lower=True)
    independent = solve_triangular(root, values.to_numpy().T, lower=True).T
    return pd.DataFrame(independent, values.index), solve_triangular(root, matrix, lower=True)


def _tested(problem):
    t, tables = _limma(problem)
    tables["GSEApy"] = _prerank(t, problem.sets)
    table = pd.concat(tables, names=["method", "id"]).reset_index()
    return table.assign(omic=problem.omic, contrast=problem.contrast, significant=table["fdr"] < FDR)


def _limma(problem):
    """The molecules' moderated t, and the tables of camera and fry."""
    row_of = {molecule: str(row) for row, molecule in enumerate(problem.values.index, 1)}
    with scratch() as name:
        folder = Path(name)
        problem.values.to_numpy().tofile(folder / "values.bin")
        np.savetxt(folder / "design.tsv", problem.design, delimiter="\t")
        (folder / "sets.txt").write_text(
            "".join(" ".join(map(row_of.get, each)) + "\n" for each in problem.sets.values())
        )
        subprocess.run(["Rscript", Path(__file__).with_suffix(".R"), folder], check=True)
        tables = {}
        for method in ("camera", "fry"):
            table = pd.read_csv(folder / f"{method}.csv").set_axis(list(problem.sets))
            # Of a single set, limma gives no FDR.
            fdr = table.get("FDR", table["PValue"])
            columns = {"direction": table["Direction"].str.lower(), "fdr": fdr, "order": table["PValue"]}
            tables[method] = pd.DataFrame(columns).assign(tie_break=0.0)
        return pd.read_csv(folder / "t.csv")["t"].set_axis(problem.values.index), tables


def _prerank(t, sets):
    """Its p-values are coarse, so sets are ordered by FDR and then by normalised score."""
    # gseapy.prerank calls this, and then makes a list of each set's running score: 10 GB on a whole genome.
    from gseapy.gse import prerank_rs

    ranked, weight, seed = t.sort_values(ascending=False), 1.0, 123
    settings = weight, FEWEST_MEMBERS, MOST_MEMBERS, PERMUTATIONS, joblib.cpu_count(), seed
    summaries = prerank_rs(ranked.index.to_list(), ranked.to_list(), sets, *settings).summaries
    score, fdr = (pd.Series({each.term: getattr(each, name) for each in summaries}) for name in ("nes", "fdr"))
    columns = {"direction": np.where(score > 0, "up", "down"), "fdr": fdr, "order": fdr, "tie_break": -score.abs()}
    return pd.DataFrame(columns)
