"""Neighbours that are slow, gone, or that break what mihenk itself uses."""

import itertools
from datetime import datetime
from functools import partial
from types import SimpleNamespace

import pytest

from mihenk.config.settings import load
from mihenk.git.trees import FolderTree
from mihenk.prove import search
from mihenk.prove.model import Run
from mihenk.prove.options import Options
from mihenk.prove.proving import prove
from mihenk.prove.trials import OutOfTimeError
from mihenk.rules.rule import Project as RulesProject
from mihenk.runners.model import Conditions, Verdict
from mihenk.runners.model import Test as RunnersTest
from tests.support.proving import Project
from tests.support.runners import runner


class SlowSuite:
    """Stands in for the runs of a suite, on a clock of its own."""

    is_reached, latest, deadline = True, None, 99

    def __init__(self, seconds, polluter=None):
        tests = [RunnersTest("a.py", f"t{number}") for number in range(9)]
        self.now, self.kinds, self.test = 0, [], tests[4]
        self._seconds, self._polluter = seconds, polluter
        self.runner = SimpleNamespace(
            can_repeat=True, sets_order=True, neighbours=lambda _: [lambda _: tests], untidy=dict
        )

    def run(self, conditions):
        fitting = int((conditions.patience or 0) // self._seconds) + 1
        before = conditions.neighbours[:fitting]
        seconds = self._pass(len(before) + (2 if conditions.kind in ("repeat", "load") else 1))
        status = "failed" if self._polluter in before else "passed"
        run = Run(conditions, status, "", datetime.min, seconds, before=before)
        self.kinds.append(conditions.kind)
        self.latest = run if before else self.latest
        return run

    def run_together(self, batch):
        return list(map(self.run, batch))

    def run_many(self, tests, conditions):
        self._pass(min(len(tests), 5))
        return []

    def _pass(self, tests):
        self.now += tests * self._seconds
        if self.now > self.deadline:
            raise OutOfTimeError
        return tests * self._seconds


class WideSuite(SlowSuite):
    """With more files in its folder and one outside, and a runner that is slow to start."""

    def __init__(self, polluter, start, seconds):
        super().__init__(seconds, polluter)
        self._start = start
        files = [*(f"{name}.py" for name in "abcdefgh"), "far/z.py"]
        tests = [RunnersTest(file, f"t{number}") for file in files for number in range(9)]
        circles = [partial(self._listed, tests[:size]) for size in (9, 72, 81)]
        self.runner.neighbours = lambda _: circles

    def run_many(self, tests, conditions):
        ran = tests[: int(conditions.patience // self._seconds) + 1]
        self._pass(len(ran))
        return [(test, Verdict("passed")) for test in ran]

    def _listed(self, tests, _deadline):
        self._pass(0)
        return tests

    def _pass(self, tests):
        self.now += self._start
        return self._start + super()._pass(tests)


@pytest.fixture
def searched(monkeypatch):
    def searched(suite, findings=(), runs=200, progress=lambda _stress: None):
        monkeypatch.setattr(search, "time", SimpleNamespace(monotonic=lambda: suite.now))
        monkeypatch.setattr(search.process, "usable_cores", lambda: 1)
        found = search.Search(suite, findings, runs)
        found.run(progress)
        return found

    return searched


@pytest.mark.parametrize(("seconds", "polluter"), [(20, "t6"), (15, "t8"), (10, "t0"), (8, "t3")])
def test_a_slow_tests_time_goes_to_the_tests_of_its_file(searched, seconds, polluter):
    assert searched(SlowSuite(seconds, f"a.py::{polluter}")).runs[-1].failed


@pytest.mark.parametrize(
    ("polluter", "start", "seconds"),
    [("h.py::t8", 5, 0.1), ("far/z.py::t4", 4, 0.1), ("h.py::t0", 2, 1)],
    ids=["in its folder", "further away", "in the last of many slow files"],
)
def test_a_polluter_in_another_file_is_met_on_a_slow_machine(searched, polluter, start, seconds):
    assert searched(WideSuite(polluter, start, seconds)).runs[-1].failed


def test_order_comes_second_though_findings_point_at_three_other_stresses(searched):
    suite = SlowSuite(15)
    searched(suite, {"time-dependency"})
    assert suite.kinds[:3] == ["seed", "timezone", "order"]


@pytest.mark.parametrize(
    ("seconds", "findings"), list(itertools.product([1, 3, 6], [(), ("hard-sleep",)]))
)
def test_time_is_kept_to_try_each_stress_where_that_can_be_done(searched, seconds, findings):
    assert searched(SlowSuite(seconds), findings).untried == []


@pytest.mark.parametrize("findings", [(), ("hard-sleep",), ("leaked-state",)])
def test_eight_runs_try_each_stress(searched, findings):
    few, many = set(), set()
    searched(SlowSuite(0.1), findings, runs=8, progress=few.add)
    searched(SlowSuite(0.1), findings, progress=many.add)
    # Each run has a new seed, so seeds need no run of their own.
    assert few | {"seeds"} == many


def replayed(folder, monkeypatch, files, conditions):
    Project(folder, runner("pytest"), files)
    for name, value in runner("pytest").env.items():
        monkeypatch.setenv(name, value)
    project = RulesProject(load(None, {}), FolderTree(folder, None))
    return prove(folder, project, ["test_a.py::test_it"], Options(replay=conditions))


def test_neighbours_that_are_cut_short_leave_no_fixture_behind(tmp_path, monkeypatch):
    files = {
        "test_b.py": "import os, pytest\n"
        "@pytest.fixture(scope='module', autouse=True)\n"
        "def mode(): os.environ['MODE'] = 'b'; yield; del os.environ['MODE']\n"
        "def test_first(): pass\ndef test_second(): pass\n",
        "test_a.py": "import os\ndef test_it(): assert 'MODE' not in os.environ\n",
    }
    others = ("test_b.py::test_first", "test_b.py::test_second")
    report = replayed(tmp_path, monkeypatch, files, Conditions(neighbours=others, patience=1e-9))
    ((_, error),) = report.unchecked
    assert error.message.startswith("test_b.py::test_second did not run with it")


def test_a_neighbour_that_leaves_json_patched_spoils_no_report(tmp_path):
    code = (
        "import json\n"
        "def test_patch(): json.dumps = lambda *_: 'x'\n"
        "def test_it(): assert json.dumps(1) == '1'\n"
    )
    suite = Project(tmp_path, runner("pytest"), {"test_a.py": code})
    assert suite.once("test_it", "with=test_a.py::test_patch") == {"test_it": "broken"}
