"""A quick, seeded part of benchmarks/faults.py."""

import random
import time

import pytest
from interruption import Trials, failing_clearly, killed_before_write


@pytest.fixture(scope="module")
def embedded(demo, tmp_path_factory):
    return Trials(demo, tmp_path_factory.mktemp("faults"), "")


def test_a_kill_between_any_two_writes_leaves_a_whole_workspace(embedded):
    writes = [3, *random.Random(0).sample(range(4, 15), 2), 200]
    assert set(embedded.cut_short("build", map(killed_before_write, writes))) == {"old", "new"}


def test_a_run_that_is_killed_or_finds_no_room_replaces_nothing(embedded):
    def without_room(start, _):
        assert failing_clearly(start(file_bytes=100_000)) == 1

    assert embedded.cut_short("publish", [killed_before_write(12), without_room]) == ["old", "old"]


def test_a_push_that_is_killed_loses_no_run_and_is_repaired(demo, server, driver, tmp_path):
    def while_loading(start, _):
        command = start()
        while not driver.execute_query("MATCH (state:Moda) RETURN state.loading").records[0][0]:
            assert time.perf_counter() < command.started + 60, command.printed()
        command.wait(0)

    assert Trials(demo, tmp_path, server.uri).cut_short("push", [while_loading]) != ["new"]
