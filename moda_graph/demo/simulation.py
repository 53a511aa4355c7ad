"""A simulated graph and study, written as the files that the real loaders read."""

from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
import pandas as pd

from moda_graph.workspace.outputs import write_outputs
from moda_loaders.errors import InputError
from moda_models.arrays import Floats, Integers

_GENES, _METABOLITES, _PATIENTS = 900, 120, 30
_MODULES, _MODULE_GENES, _MODULE_METABOLITES = 50, 13, 2
_UNMEASURED_PER_MODULE = 3
_DENSITY = 0.8
_SCATTERED = 25
_FACTORS, _REPRESSED_PER_FACTOR = 12, 3

_GRAPH_FILE = """\
# A simulated graph. No molecule in it is real.
[sources]
hgnc = { path = "genes.tsv", version = "simulated" }

[cross_references]
simulated_metabolites = { path = "metabolites.tsv", version = "simulated" }

[edge_lists]
simulated_edges = { path = "edges.tsv", version = "simulated" }
"""
_STUDY_FILE = """\
# A simulated study.
name = "demo"

[samples]
file = "samples.tsv"
id = "sample"
group = "group"
pair = "patient"
contrasts = [["disease", "healthy"]]

[omics.mrna]
file = "mrna.tsv"
scale = "log2"
"""
_PATHWAYS = """
[gene_sets]
simulated_pathways = { path = "pathways.gmt", version = "simulated" }
"""
_METABOLOME = """
[omics.metabolite]
file = "metabolome.tsv"
scale = "log2"
"""
_RNA_SETTINGS = {"graph.toml": _GRAPH_FILE, "study.toml": _STUDY_FILE}
_FULL_SETTINGS = {"graph.toml": _GRAPH_FILE + _PATHWAYS, "study.toml": _STUDY_FILE + _METABOLOME}


@dataclass(frozen=True)
class Simulation:
    """The files, and the truth to judge a run by: the planted community's symbols, those of them not measured, and
    the symbol of the transcription factor that drives it."""

    graph_file: Path
    study_file: Path
    planted: frozenset[str]
    hidden: frozenset[str]
    cause: str


def simulate(
    folder: Path,
    random_seed: int = 0,
    *,
    planted_effect: float = 2.2,
    scattered_effect: float = 1.6,
    rna_only: bool = False,
) -> Simulation:
    """Write a graph of equally dense, equally co-expressed modules, and a study in which one of them changes.

    Genes outside the modules change too, so that seeds are scattered and decoy modules enter the network. Some genes
    of every module are not measured. Some modules have a transcription factor, which is measured and does not change
    itself. Each module is a named pathway, and its metabolites are measured in the same patients; with `rna_only`,
    neither holds. Effects are log2 fold changes.
    """
    rng = np.random.default_rng(random_seed)
    symbols = np.array([f"SIM{n + 1}" for n in range(_GENES)] + [f"C{90001 + n}" for n in range(_METABOLITES)])
    genes, metabolites = rng.permutation(_GENES), _GENES + rng.permutation(_METABOLITES)
    module_genes = genes[: _MODULES * _MODULE_GENES].reshape(_MODULES, -1)
    modules = np.hstack([module_genes, metabolites[: _MODULES * _MODULE_METABOLITES].reshape(_MODULES, -1)])
    loose = genes[module_genes.size :]

    pairs = [pair for module in modules for pair in combinations(module, 2) if rng.random() < _DENSITY]
    pairs += [(molecule, other) for molecule in np.arange(len(symbols)) for other in rng.choice(_GENES, 2)]
    ends = np.unique(np.sort(pairs, axis=1), axis=0)
    is_metabolite = ends >= _GENES
    edges = {
        "source": symbols[ends[:, 0]],
        "target": symbols[ends[:, 1]],
        "source_type": np.where(is_metabolite[:, 0], "metabolite", "protein"),
        "target_type": np.where(is_metabolite[:, 1], "metabolite", "protein"),
        "relation": np.array(["interacts_with", "acts_on", "converts_to"])[is_metabolite.sum(axis=1)],
    }

    diseased = np.tile([False, True], _PATIENTS)
    values = rng.normal(8, 2, (_GENES, 1)) + rng.normal(0, 0.5, (_GENES, _PATIENTS)).repeat(2, axis=1)
    values += rng.normal(0, 0.7, values.shape)
    activity = rng.normal(0, 0.9, (_MODULES, 1, len(diseased)))
    values[module_genes] += activity
    values[module_genes[0]] += planted_effect * rng.uniform(0.6, 1.2, (_MODULE_GENES, 1)) * diseased
    scattered, ways = loose[:_SCATTERED], rng.choice([-1, 1], (_SCATTERED, 1))
    values[scattered] += scattered_effect * ways * diseased
    unmeasured = np.concatenate([module_genes[:, :_UNMEASURED_PER_MODULE].ravel(), loose[-len(loose) // 4 :]])
    measured = np.setdiff1d(genes, unmeasured)
    patients = np.repeat([f"P{n + 1:02}" for n in range(_PATIENTS)], 2)
    groups = np.where(diseased, "disease", "healthy")
    samples = [f"{patient}-{group}" for patient, group in zip(patients, groups, strict=True)]

    quiet = np.setdiff1d(loose[_SCATTERED:], unmeasured)
    factors, targets, signs = _regulation(random_seed, module_genes, quiet, fallen=scattered[ways[:, 0] < 0])
    regulation = {
        "source": symbols[factors],
        "target": symbols[targets],
        "source_type": "protein",
        "target_type": "protein",
        "relation": "regulates",
        "sign": pd.array(signs, "Int64"),
    }

    tables: dict[str, Any] = {
        "genes": {
            "hgnc_id": [f"HGNC:{900001 + n}" for n in range(_GENES)],
            "symbol": symbols[:_GENES],
            "name": [f"simulated gene {n + 1}" for n in range(_GENES)],
            "locus_type": "gene with protein product",
        },
        "metabolites": {
            "kegg_id": symbols[_GENES:],
            "name": [f"simulated metabolite {n + 1}" for n in range(_METABOLITES)],
        },
        "edges": pd.concat([pd.DataFrame(edges), pd.DataFrame(regulation)]),
        "samples": {"sample": samples, "patient": patients, "group": groups},
        "mrna": {"gene": symbols[measured], **dict(zip(samples, values[measured].round(3).T, strict=True))},
    }
    files = {f"{name}.tsv": pd.DataFrame(columns).to_csv(sep="\t", index=False) for name, columns in tables.items()}
    planted = frozenset(symbols[modules[0]].tolist())
    hidden = planted - set(symbols[measured])
    if not rna_only:
        activity[0] += planted_effect * diseased
        levels = _metabolite_levels(random_seed, modules[:, _MODULE_GENES:] - _GENES, activity)
        metabolome = pd.DataFrame(levels.round(3), pd.Index(tables["metabolites"]["name"], name="metabolite"), samples)
        files |= {"metabolome.tsv": metabolome.to_csv(sep="\t"), "pathways.gmt": _pathways(module_genes, symbols)}
        hidden -= set(symbols[_GENES:])
    _require_own(folder, list(files))
    files |= _RNA_SETTINGS if rna_only else _FULL_SETTINGS
    write_outputs(folder, {name: text.encode() for name, text in files.items()}, replace=True)
    return Simulation(folder / "graph.toml", folder / "study.toml", planted, hidden, cause=str(symbols[factors[0]]))


def _metabolite_levels(random_seed: int, of_modules: Integers, activity: Floats) -> Floats:
    """Metabolites x samples. Those of a module follow its activity in each sample, as its genes do."""
    rng = np.random.default_rng([random_seed, 2])
    levels = rng.normal(15, 2, (_METABOLITES, 1)) + rng.normal(0, 0.7, (_METABOLITES, activity.shape[-1]))
    levels[of_modules] += rng.uniform(0.6, 1, (*of_modules.shape, 1)) * activity
    return levels


def _pathways(module_genes: Integers, symbols: npt.NDArray[np.str_]) -> str:
    """A GMT file, in an order that does not give the planted module away."""
    in_order = symbols[module_genes[np.argsort(module_genes[:, 0])]]
    return "".join(
        "\t".join([f"Simulated pathway {number}", "", *genes]) + "\n" for number, genes in enumerate(in_order, 1)
    )


def _regulation(
    random_seed: int, module_genes: Integers, quiet: Integers, fallen: Integers
) -> tuple[Integers, Integers, Integers]:
    """Each link's factor, target and sign. A factor activates one module, and represses a few genes outside them all.

    The first has the planted module and genes that fell. The others are decoys, whose targets only vary together.
    """
    # A stream of its own, so that the modules and values do not depend on the factors.
    rng = np.random.default_rng([random_seed, 1])
    factors, *repressed = rng.choice(quiet, (1 + _REPRESSED_PER_FACTOR, _FACTORS), replace=False)
    targets = np.column_stack([module_genes[:_FACTORS], *repressed])
    fallen = fallen[:_REPRESSED_PER_FACTOR]
    targets[0, _MODULE_GENES : _MODULE_GENES + len(fallen)] = fallen
    signs = np.repeat([1, -1], [_MODULE_GENES, _REPRESSED_PER_FACTOR])
    return factors.repeat(len(signs)), targets.ravel(), np.tile(signs, _FACTORS)


def _require_own(folder: Path, files: list[str]) -> None:
    """Replace only an earlier simulation, which is known by its unchanged settings."""
    present = {name: (folder / name).read_text(errors="replace") for name in _RNA_SETTINGS if (folder / name).exists()}
    changed = [name for name, text in present.items() if text not in (_RNA_SETTINGS[name], _FULL_SETTINGS[name])]
    foreign = [] if present else [name for name in files if (folder / name).exists()]
    if in_the_way := changed + foreign:
        raise InputError(
            f"{folder / in_the_way[0]} is not as the demo wrote it, and would be replaced; move that folder away, or "
            "choose another workspace with -w."
        )
