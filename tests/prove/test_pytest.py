"""pytest, for real. Whole proofs of each cause are among the live tests."""

import sys

import pytest

from tests.support.proving import Project, contents, only_result, outcomes
from tests.support.runners import runner

SUITE = """\
import os, pytest

@pytest.mark.parametrize("size", ["s m", "l"])
def test_sizes(size):
    pass

class TestCart:
    def test_fails(self):
        assert 1 == 2

    def test_dies(self):
        os._exit(0)

@pytest.mark.skip(reason="not today")
def test_skipped(): pass

@pytest.mark.xfail
def test_expected(): assert False

def test_deselected(): pass
"""


@pytest.fixture
def project(tmp_path):
    return lambda files: Project(tmp_path, runner("pytest"), files)


def test_a_run_that_fails_after_its_test_has_not_passed(project):
    ending = "def pytest_sessionfinish(session):\n    session.exitstatus = 1\n"
    sample = project({"test_sample.py": "def test_it(): pass\n", "conftest.py": ending})
    assert sample.once("test_sample.py") == {"test_it": "broken"}


def test_nor_has_a_run_that_never_ends(project):
    hang = "import atexit, threading\ndef test_it(): atexit.register(threading.Event().wait)\n"
    sample = project(hang)
    assert sample.once("test_sample.py", "timeout=5") == {"test_it": "broken"}


def test_only_a_test_that_ran_has_an_outcome(project):
    settings = "[pytest]\naddopts = -x -k 'not deselected'\n"
    done = project({"test_a.py": SUITE, "pytest.ini": settings}).prove("test_a.py", "--replay")
    assert outcomes(done) == {
        "test_sizes[s m]": "stable",
        "test_sizes[l]": "stable",
        "TestCart::test_fails": "broken",
        "TestCart::test_dies": "broken",
    }
    reasons = {each["test"]: each["message"] for each in done.json["unchecked"]}
    assert "not today" in reasons["test_a.py::test_skipped"]
    assert "expected to fail" in reasons["test_a.py::test_expected"]
    assert "leave it out" in reasons["test_a.py::test_deselected"]


def test_a_test_is_named_by_its_line_or_as_pytest_names_it(project):
    names = ("test_a.py:9", "test_sizes[l]", "test_a.py::test_size")
    done = project({"tests/test_a.py": SUITE}).prove(*names, "--replay", cwd="tests")
    assert set(outcomes(done)) == {"TestCart::test_fails", "test_sizes[l]"}
    assert "Did you mean test_sizes[l]?" in done.stderr


def test_a_file_that_does_not_load_is_not_checked(project):
    done = project("import nowhere\ndef test_a(): pass\n").prove("test_sample.py")
    assert done.code == 2
    assert "No module named 'nowhere'" in done.json["error"]["message"]


def test_the_polluter_is_found_in_another_file_whatever_xdist_would_do(project, tmp_path):
    tidy = "".join(f"def test_tidy_{number}(): pass\n" for number in range(3))
    files = {
        "pytest.ini": "[pytest]\naddopts = -p xdist.plugin -n 2\n",
        "tests/test_a.py": "import os\ndef test_victim(): assert 'DIRT' not in os.environ\n",
        "tests/more/test_b.py": f"import os\n{tidy}def test_dirty(): os.environ['DIRT'] = '1'\n",
    }
    suite, before = project(files), contents(tmp_path)
    result = only_result(suite.prove("tests/test_a.py::test_victim"))
    assert (result["stress"]["kind"], result["stress"]["with"]) == (
        "order",
        ["tests/more/test_b.py::test_dirty"],
    )
    assert "assert 'DIRT' not in" in result["output"]
    assert result["reproduced"]["failures"] == result["reproduced"]["runs"] > 0
    assert contents(tmp_path) == before


def test_a_seed_decides_every_generator_but_one_that_the_test_seeds(project):
    suite = project(
        "import random, secrets, uuid\n"
        "def test_draws():\n"
        "    raise ValueError(random.random(), random.Random().random(), secrets.randbits(64),\n"
        "                     uuid.uuid4().int, hash('a'), random.Random(1).random())\n"
    )

    def draws(seed):
        output = only_result(suite.prove(suite.file, "--replay", f"seed={seed}"))["output"]
        return output.rpartition("ValueError: ")[2].split(", ")

    first, again, other = map(draws, (1, 1, 2))
    assert first == again
    assert [a == b for a, b in zip(first, other, strict=True)] == [False] * 5 + [True]


def test_the_clock_starts_at_the_edge_and_runs_on(project):
    suite = project(
        "import time\nfrom datetime import date, datetime, timezone\n"
        "def test_new_year():\n"
        "    assert date.today() == date(2040, 12, 31)\n"
        "    assert datetime.now().year == time.localtime().tm_year == 2041\n"
        "    assert datetime.now(timezone.utc).hour == 10\n"
    )
    edge = ("clock=2040-12-31T23:59:59.999999", "timezone=Pacific/Kiritimati")
    assert suite.once(suite.file, *edge) == {"test_new_year": "stable"}


def test_a_clock_that_disagrees_with_the_file_system_proves_nothing(project):
    suite = project(
        "import time\n"
        "def test_fresh(tmp_path):\n"
        "    assert time.time() - tmp_path.stat().st_mtime < 600\n"
    )
    result = only_result(suite.prove(suite.file, "--runs", "7"))
    assert result["outcome"] == "stable"
    assert any("whenever its clock is moved" in gap for gap in result["not_covered"])


def test_a_package_runs_in_its_own_environment_and_folder(project, tmp_path):
    test = "import os\ndef test_a(): assert os.environ['OWN'] and os.path.exists('setup.py')\n"
    files = {
        "api/setup.py": "",
        "api/tests/test_a.py": test,
        "api/.venv/bin/python": f'#!/bin/sh\nOWN=1 exec {sys.executable} "$@"\n',
    }
    suite = project(files)
    (tmp_path / "api/.venv/bin/python").chmod(0o755)
    assert suite.once("api/tests/test_a.py") == {"test_a": "stable"}


def test_a_test_that_uses_git_leaves_the_repository_as_it_was(repo):
    commands = "git add -A && git tag made && git rev-parse HEAD"
    repo.commit({"test_a.py": f"import os\ndef test_a(): assert os.system('{commands}') == 0\n"})
    repo.write({"draft.txt": ""})
    done = repo.mihenk("prove", "test_a.py", "--replay", "--json", env=runner("pytest").env)
    assert outcomes(done) == {"test_a": "stable"}
    assert (repo.git("tag"), repo.git("status", "--short").strip()) == ("", "?? draft.txt")
