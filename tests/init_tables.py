"""Small tables for `moda init`, and what it makes of them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from moda_graph import Study, init_study
from moda_graph.pipeline.check import check_study

GENES = ["TP53", "EGFR", "MYC", "GAPDH", "VIM", "CDK1"]
METABOLITES = ["glycine", "taurine", "citric acid", "creatine", "choline", "betaine"]
SAMPLES = [f"s{number:02}" for number in range(1, 13)]
HALVES = ["A"] * 6 + ["B"] * 6


def logged(features=GENES, samples=SAMPLES, *, around=10.0, spread=1.5):
    rng = np.random.default_rng(len(features))
    values = rng.normal(around, spread, (len(features), 1)) + rng.normal(0, 0.1, (len(features), len(samples)))
    return pd.DataFrame(values.round(3), pd.Index(features, name="name"), samples)


def counts(features=GENES, samples=SAMPLES):
    return np.exp2(logged(features, samples)).round().astype(int)


def write(name, table):
    Path(name).parent.mkdir(exist_ok=True)
    table.to_csv(name)
    return name


def sample_table(**columns):
    columns = columns or {"group": ["control"] * 6 + ["disease"] * 6}
    return write("samples.csv", pd.DataFrame(columns, pd.Index(SAMPLES, name="sample")))


@dataclass
class Guessed:
    path: Path
    questions: dict  # the values to choose from, by topic

    @property
    def study(self):
        return Study.from_file(self.path)

    def picking(self, *starts):
        """The study, with the # taken from the first line that has each of these starts."""
        text = self.path.read_text()
        for start in starts:
            text = text.replace(f"\n# {start}", f"\n{start}", 1)
        self.path.write_text(text)
        return self.study

    def check(self):
        return check_study(self.study, None, None)


def guess(*files, project=None):
    questions = {}

    def leave_open(question):
        questions[question.topic] = [choice.value for choice in question.choices]

    return Guessed(init_study(*files, project=project, ask=leave_open), questions)
