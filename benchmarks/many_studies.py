"""Seven cancers in one command, their comparison, and the same on a Dask cluster that loses a worker."""

import filecmp
import json
import shutil
import threading
from pathlib import Path

import psutil
from cohorts import PAN_CANCER
from distributed import LocalCluster
from harness import MODA, data_folder, example, measure, real_project, report, scratch

STOP_AFTER_SECONDS = 40


def study_files(folder):
    text = example("luad").read_text().replace("../data", data_folder().as_posix())
    for name in PAN_CANCER:
        Path(folder, f"{name}.toml").write_text(text.replace("LUAD", name).replace('"luad"', f'"{name}"'))
    return [*(Path(folder, f"{name}.toml") for name in PAN_CANCER), example("prad")]


if __name__ == "__main__":
    with scratch() as folder, real_project(local := Path(folder, "local")) as project:
        files, remote = study_files(folder), shutil.copytree(local, Path(folder, "cluster"))
        print(f"Local cores: {measure(*MODA, '-w', local, 'run', *files)[0]:.0f} s")
        comparison = project.compare()
        report(comparison.networks)
        report(comparison.pairs.dropna().sort_values("hub_jaccard"))
        print(comparison.pairs[["hub_jaccard", "pathway_jaccard"]].describe(), *comparison.notes, sep="\n")

        with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
            threading.Timer(STOP_AFTER_SECONDS, (victim := psutil.Process(cluster.workers[0].pid)).kill).start()
            seconds, _ = measure(*MODA, "-w", remote, "run", *files, "--scheduler", cluster.scheduler_address)
            print(f"Dask: {seconds:.0f} s; a worker was killed: {not victim.is_running()}")
        for run in sorted((local / "runs").iterdir()):
            names = json.loads((run / "run.json").read_text())["files"]
            print(
                run.name,
                "identical:",
                filecmp.cmpfiles(run, remote / "runs" / run.name, names, shallow=False)[0] == names,
            )
