"""Questions of `moda init`, at a terminal and without one."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from init_tables import HALVES, counts, guess, sample_table, write

from moda_graph import InputError, Study
from moda_graph.cli import main


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write("data.csv", counts()), sample_table(arm=HALVES, visit=["pre", "post"] * 6, biobank=[*"aabbccddeeff"])


def test_without_a_terminal_the_file_waits_for_a_choice(files):
    written = CliRunner().invoke(main, ["init", *files])
    assert written.exit_code == 0
    assert "will not run until you choose" in written.stderr
    assert not Path("moda-workspace").exists()
    for command in ("check", "run"):
        refused = CliRunner().invoke(main, [command, "study.toml"])
        assert refused.exit_code == 1
        assert "- group: Which gives the groups to compare: 'visit', 'arm'" in refused.stderr


def test_each_choice_is_one_line_to_uncomment(files):
    found = guess(*files)
    with pytest.raises(InputError, match=r"one line:\n- pair: [^\n]*$"):
        found.picking('group = "visit"', 'contrasts = [["post", "pre"]]')
    found.picking('pair = "biobank"')
    assert found.check().contrasts["pairs"][0] == 6


def test_two_answers_to_one_question_are_refused(files):
    with pytest.raises(InputError, match=r"Give each setting and each \[section\] once"):
        guess(*files).picking('group = "visit"', 'group = "arm"')


def test_a_terminal_is_asked_until_it_gives_a_choice(files):
    pty = pytest.importorskip("pty")
    keyboard, terminal = pty.openpty()
    # Enter alone and 9 are no answers. Then `arm`, and B for its reference.
    os.write(keyboard, b"\n9\n2\n2\n")
    command = [sys.executable, "-c", "from moda_graph.cli import launch; launch()", "init", *files]
    try:
        subprocess.run(command, stdin=terminal, stdout=terminal, stderr=terminal, check=True, timeout=120)
    finally:
        os.close(keyboard)
        os.close(terminal)
    samples = Study.from_file("study.toml").samples
    assert (samples.group, samples.contrasts) == ("arm", (("A", "B"),))
