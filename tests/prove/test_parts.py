"""The parts of `prove` that run nothing."""

import argparse
import shlex
from datetime import datetime, timedelta
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mihenk.cli.durations import duration
from mihenk.errors import MihenkError
from mihenk.prove import model, replay
from mihenk.prove.describe import describe_cause
from mihenk.prove.explain import explain
from mihenk.prove.narrowing import narrow
from mihenk.prove.outline import Outline
from mihenk.prove.stresses import clock
from mihenk.prove.trials import OutOfTimeError
from mihenk.runners.model import Conditions
from mihenk.runners.model import Test as RunnersTest
from mihenk.runners.node_packages import runner_of

NEIGHBOURS = tuple(f"t{number}" for number in range(64))


@given(st.sets(st.sampled_from(NEIGHBOURS), min_size=1, max_size=4))
def test_narrowing_finds_just_the_tests_that_pollute_together(polluters):
    assert set(narrow(NEIGHBOURS, polluters.issubset)) == polluters


@given(st.sampled_from(NEIGHBOURS))
def test_one_polluter_in_64_takes_seven_runs_at_most(polluter):
    tried = []
    narrow(NEIGHBOURS, lambda tests: tried.append(tests) or polluter in tests)
    assert len(tried) <= 7


@given(st.datetimes(datetime(2020, 1, 1), datetime(2200, 1, 1)))
def test_the_clock_meets_every_edge_and_never_goes_back(now):
    edges = clock.edges(now)
    assert min(edges) >= now
    last_days = {(e.month, e.day) for e in edges if (e + timedelta(minutes=1)).day != e.day}
    assert {(12, 31), (1, 31), (now.month, now.day)} <= last_days
    assert (2, 29) in {(edge.month, edge.day) for edge in edges}


def test_a_neighbour_that_made_it_pass_stays_the_suspect_when_the_time_is_up():
    def run(conditions):
        raise OutOfTimeError

    passed = model.Run(Conditions(2, neighbours=("a.py::setter",)), "passed", "", datetime.min, 1)
    failed = passed._replace(conditions=Conditions(1), status="failed")
    cause = explain(SimpleNamespace(run=run, reset=lambda: None), passed, failed)
    assert (cause.kind, cause.is_confirmed) == ("order", False)
    assert describe_cause(cause).startswith("It failed alone and passed after a.py::setter, but")


@pytest.mark.parametrize(
    ("stress", "luck"),
    [(Conditions(1), "FP"), (Conditions(1, pause=300), "PFPP")],
    ids=["seed", "load"],
)
def test_one_lucky_round_of_a_slow_test_confirms_no_cause(stress, luck):
    statuses = ["failed" if letter == "F" else "passed" for letter in luck]
    failed = model.Run(stress, "failed", "", datetime.min, 1)

    def run(conditions):
        if not statuses:
            raise OutOfTimeError
        return failed._replace(conditions=conditions, status=statuses.pop(0))

    passed = failed._replace(conditions=Conditions(2), status="passed")
    trials = SimpleNamespace(run=run, reset=lambda: None, deadline=0)
    assert not explain(trials, passed, failed).is_confirmed


def test_conditions_come_back_from_their_command():
    moment, neighbours = datetime(2031, 1, 1, 0, 0, 0, 5), ("a.py::t[x=1 y]", "b.py::it's")
    conditions = Conditions(0, "Asia/Kathmandu", moment, neighbours, 7, 3, 100, 10, 2)
    cause = model.Cause("seed", conditions)
    words = shlex.split(replay.command_for(RunnersTest("a.py", "t"), cause, None, "", []))
    assert replay.read_conditions(words[words.index("--replay") + 1 :]) == conditions


@pytest.mark.parametrize(
    "word",
    ["seed=-1", "busy=999", "timezone=Mars/Olympus", "clock=noon", "clock=2030-01-01T00:00Z"],
)
def test_a_bad_condition_is_refused(word):
    with pytest.raises(MihenkError, match="--replay cannot use"):
        replay.read_conditions([word])


@pytest.mark.parametrize(("text", "seconds"), [("90", 90), ("1.5m", 90), ("1H30m", 5400)])
def test_a_duration_is_read(text, seconds):
    assert duration(text) == seconds


@pytest.mark.parametrize("text", ["", "0s", "-1s", "5ms", "1m30", "2 days"])
def test_what_is_no_duration_is_refused(text):
    with pytest.raises(argparse.ArgumentTypeError):
        duration(text)


def test_a_line_stands_for_the_tests_that_depend_on_it():
    text = (
        "def cart():\n    return []\n"
        "class TestCart:\n"
        "    def setup_method(self):\n        pass\n"
        "    def test_a(self, cart):\n        pass\n"
        "    def test_b(self):\n        pass\n"
        "def test_c():\n    pass\n"
    )
    outline, a, b = Outline("test_cart.py", text), (6, 7), (8, 9)
    assert [outline.cases_at(line) for line in (2, 3, 5, 9)] == [[a], [a, b], [a, b], [b]]


def test_a_node_runner_is_found_from_the_nearest_package(repo):
    repo.write(
        {
            "package.json": '\ufeff{"devDependencies": {"jest": "1", "@playwright/test": "1"}}',
            "unit.test.js": "test('a', () => {});",
            "e2e/a.spec.ts": "import { expect, test } from './fixtures';",
            "web/package.json": '{"scripts": {"test": "vitest run"}}',
            "web/a.test.ts": "test('a', () => {});",
        }
    )
    found = [
        runner_of(file, repo.path) for file in ("unit.test.js", "e2e/a.spec.ts", "web/a.test.ts")
    ]
    assert found == ["jest", "@playwright/test", "vitest"]
