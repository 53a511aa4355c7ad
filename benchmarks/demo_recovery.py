"""How often the demo's RNA gives its planted community, and whether it finds anything once that is taken away."""

from harness import report, scratch

from moda_graph import Project
from moda_graph.demo import Demo, run_demo
from moda_graph.demo.simulation import simulate


def trial(project, seed):
    silent = run_demo(project, random_seed=seed, signal=False, rna_only=True)
    demo = run_demo(project, random_seed=seed, rna_only=True)
    planted, hidden = demo.simulation.planted, demo.simulation.hidden
    # The harder control: scattered genes still change, so there are seeds and a network, but no module does.
    scattered = simulate(project.path / "scattered", seed, planted_effect=0, rna_only=True)
    control = Demo(scattered, project.run(scattered.study_file, random_seed=seed, replace=True))
    return {
        "seed": seed,
        "planted_found": f"{len(demo.found & planted)}/{len(planted)}",
        "hidden_found": f"{len(demo.found & hidden)}/{len(hidden)}",
        "hidden_hubs": len(hidden & set(demo.run.hubs["symbol"])),
        "candidates": len(hidden & set(demo.run.candidates["symbol"])),
        "others_found": len(demo.found - planted),
        "found_without_signal": len(silent.found),
        "found_with_scattered_signal": len(control.found),
    }


if __name__ == "__main__":
    with scratch() as folder, Project(folder, neo4j="") as opened:
        report([trial(opened, seed) for seed in range(20)])
