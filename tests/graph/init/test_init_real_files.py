"""`moda init` on real cohorts and exports, against their study files in tests/real_studies."""

from pathlib import Path

import pytest
from init_tables import guess

from moda_graph import Study
from moda_loaders.settings import read_toml, validate

STUDIES = Path(__file__).parents[2] / "real_studies"


@pytest.mark.parametrize(
    "name", ["covid-su", "metaboanalyst", "metabolights", "mwtab", "prostate-kunderfranco", "prostate-priolo"]
)
def test_a_real_study_needs_no_question(real_data, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    right = validate(Study, {"name": name} | read_toml(STUDIES / f"{name}.toml"), real_data / "study.toml")
    written = guess(*(file for role, file in right.inputs().items() if not role.endswith("id_table"))).study
    assert written.samples.contrasts == right.samples.contrasts
    assert {kind: omic.scale for kind, omic in written.omics.items()} == {
        kind: omic.scale for kind, omic in right.omics.items()
    }
