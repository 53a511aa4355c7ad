"""Flux and knockouts on KICH beside plain cobrapy, one core each; and that the two agree, on both models."""

import os
import sys
from pathlib import Path

import cobra
import numpy as np
from cohorts import named
from harness import MODA, data_folder, measure, real_project, report, scratch, timed

from moda_graph.pipeline.flux.metabolism import Metabolism
from moda_graph.pipeline.flux.prediction import read_expression
from moda_loaders.metabolism.conditions import read_medium
from moda_loaders.omics.study_file import Flux
from moda_models.flux.capacity import capacities
from moda_models.flux.compression import compress
from moda_models.flux.knockout import screen

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from plain_cobra import PlainModel, gene_of

RECON3D = data_folder() / "models/recon3d/Recon3D.xml.gz"
HUMAN_GEM = data_folder() / "models/human-gem/Human-GEM.mat"
RNG = np.random.default_rng(0)


def plain_model(metabolism, compounds):
    ours, is_sbml = metabolism.model, ".xml" in metabolism.path.suffixes
    model = (cobra.io.read_sbml_model if is_sbml else cobra.io.load_matlab_model)(str(metabolism.path))
    medium = [ours.reactions[each].id for each in read_medium(None, ours)]
    return PlainModel(
        model, medium, {row: [name for name, _, own in ours.metabolites if own == row] for row in compounds}
    )


def as_dictionary(metabolism, values):
    return {gene.id: value for gene, value in zip(metabolism.model.genes, values, strict=True) if not np.isnan(value)}


def against_cobrapy(metabolism, genes, ours, count):
    """The loop is timed on random metabolites in two random samples, without setting the bounds."""
    rows = RNG.choice(len(metabolism.targets), count, replace=False)
    compounds, samples = metabolism.targets.index[rows].to_numpy(), RNG.choice(genes.shape[1], 2, replace=False)
    plain, theirs, seconds = plain_model(metabolism, compounds), [], 0
    for sample in samples:
        plain.cap(as_dictionary(metabolism, genes[:, sample]))
        values, spent = timed(list, map(plain.capacity, compounds))
        theirs, seconds = [*theirs, values], seconds + spent
    if ours is None:
        network = compress(metabolism.network, metabolism.network.caps(genes), compounds)
        found = capacities(network, network.drains)[:, samples]
    else:
        found = ours[rows][:, samples]
    theirs = np.transpose(theirs)
    finite = np.isfinite(theirs)
    assert (np.isfinite(found) == finite).all()
    error = np.max(np.abs(found[finite] - theirs[finite]) / np.maximum(theirs[finite], 1e-3))
    return {
        "model": metabolism.path.name,
        "checked": theirs.size,
        "worst_error": error,
        "cobrapy_ms": 1000 * seconds / theirs.size,
    }


def knockouts(metabolism, genes, name):
    """cobrapy's problem: each transcript in turn closes the reactions that cannot do without it."""
    compound, mean = metabolism.find(name, "metabolite"), genes.mean(axis=1)
    plain = plain_model(metabolism, [compound])
    plain.cap(as_dictionary(metabolism, mean))
    plain.aim_at(compound)
    model, entries = plain.model, [gene for gene in plain.model.genes if gene_of(gene.id) != "0"]
    table, theirs = timed(cobra.flux_analysis.single_gene_deletion, model, entries, processes=1)

    def ours():
        closed = [
            [model.reactions.index(each) for each in gene.reactions if not each.gpr.eval(gene.id)] for gene in entries
        ]
        changes = [(np.array(each, int), np.zeros(len(each))) for each in closed]
        return screen(metabolism.network, metabolism.network.caps(mean[:, None])[:, 0], compound, changes)

    values, seconds = timed(ours)
    expected = table.set_index(table["ids"].map(min))["growth"][[gene.id for gene in entries]].to_numpy()
    error = np.abs(values[1:] - expected).max() / values[0]
    return {"metabolite": name, "moda_s": seconds, "cobrapy_s": theirs, "ratio": theirs / seconds, "worst_error": error}


def main(folder):
    (kich,) = named("tcga-kich")
    project, study = real_project(folder), Path(folder, "kich.toml")
    text = (Path(__file__).parents[1] / "tests/real_studies/tcga-kich.toml").read_text()
    study.write_text(text.replace('"studies/', f'"{data_folder().as_posix()}/studies/'))
    os.environ["LOKY_MAX_CPU_COUNT"] = "1"
    seconds, peak = measure(*MODA, "-w", folder, "flux", study, "--model", RECON3D, "--format", "tsv")
    flux = project.flux(kich, model=RECON3D)
    print(flux, f"\n{flux.values.shape}: {seconds:.0f} s for the whole command, {peak:.1f} GB")

    for path, ours, count in ((RECON3D, flux.values.fillna(np.inf).to_numpy(), 150), (HUMAN_GEM, None, 25)):
        metabolism = Metabolism(Flux(model=path), project.store)
        genes = metabolism.gene_values(read_expression(kich, None, metabolism)[1], "KICH")[0]
        row = against_cobrapy(metabolism, genes, ours, count)
        if ours is not None:
            row |= {"moda_ms": 1000 * seconds / ours.size, "ratio": row["cobrapy_ms"] / (1000 * seconds / ours.size)}
            report([knockouts(metabolism, genes, name) for name in ("C00318", "C02990")])
        report([row])


if __name__ == "__main__":
    with scratch() as scratch_folder:
        main(sys.argv[1] if sys.argv[1:] else scratch_folder)
