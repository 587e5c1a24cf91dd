"""Whole proofs with pytest, each of which takes dozens of runs."""

import pytest

from tests.support.proving import Project, only_result
from tests.support.runners import runner

pytestmark = pytest.mark.live

HEAD = "import os, uuid, pytest\n"


@pytest.fixture
def project(tmp_path):
    return lambda code: Project(tmp_path, runner("pytest"), HEAD + code)


def leaked(result):
    return [(each["kind"], each["name"]) for each in result["stress"].get("leaked", ())]


def test_two_polluters_are_found_with_what_each_leaks_and_a_plain_command(project):
    tidy = "".join(f"def test_tidy_{n}(): os.environ['TIDY_{n}'] = '1'\n" for n in range(4))
    suite = project(
        "def test_it(): assert 'DIRT' not in os.environ or os.path.exists('pytest.ini')\n"
        f"def test_moves(): os.chdir('/')\n{tidy}def test_sets(): os.environ['DIRT'] = '1'\n"
    )
    result = only_result(suite.prove("test_it", "--max-time=10m"))
    assert sorted(result["polluters"]) == [f"test_sample.py::test_{x}" for x in ("moves", "sets")]
    assert leaked(result) == [("variable", "DIRT"), ("folder", "")]
    assert "mihenk" not in result["plain_command"].partition(" ")[2]
    assert suite.shell(result["plain_command"]) == 1


def test_a_polluter_is_found_though_every_other_test_tidies_up_after_it(project):
    suite = project(
        "def test_it(): assert not os.path.exists('lock')\n"
        "@pytest.mark.parametrize('n', range(60))\n"
        "def test_other(n):\n"
        "    open('lock', 'w').close()\n"
        "    if n != 40: os.remove('lock')\n"
        "    else: open('log', 'w').close()\n"
        "def test_ends_the_process(): os._exit(0)\n"
    )
    result = only_result(suite.prove("test_it", "--max-time=10m"))
    assert result["polluters"] == ["test_sample.py::test_other[40]"]
    assert leaked(result) == [("file", "lock")]


def test_a_test_whose_id_changes_is_proved_under_one_that_lasts(project):
    suite = project(
        "@pytest.mark.parametrize('key', ['same', str(uuid.uuid4())])\n"
        "def test_it(key): assert key == 'same' or os.environ.get('TZ') != 'Pacific/Kiritimati'\n"
    )
    result = only_result(suite.prove("test_sample.py::test_it[as-in-a-ci-log]"))
    assert result["stress"]["kind"] == "timezone"
    assert "test_it[#2]" in result["reproduce"]
    assert result["reproduced"]["failures"] == result["reproduced"]["runs"] > 0


@pytest.mark.parametrize(
    ("check", "outcome"),
    [("random.random() > 0.01", "flaky"), ("next(RUNS) < 40", "stable")],
    ids=["a rare value is met", "wearing out is no flake"],
)
def test_many_runs_in_one_process(project, check, outcome):
    suite = project(
        f"import itertools, random\nRUNS = itertools.count()\ndef test_it(): assert {check}\n"
    )
    result = only_result(suite.prove("test_it", "--runs=30", "--max-time=10m"))
    assert result["outcome"] == outcome
    if outcome == "stable":
        assert any("on run 41 in one process" in gap for gap in result["not_covered"])


def test_a_file_that_pollutes_as_it_is_imported_is_named(tmp_path):
    files = {
        "test_a.py": "import os\ndef test_it(): assert 'MODE' not in os.environ\n",
        "test_b.py": "import os\nos.environ['MODE'] = 'b'\ndef test_other(): pass\n",
    }
    result = only_result(
        Project(tmp_path, runner("pytest"), files).prove("test_it", "--max-time=10m")
    )
    assert "It is enough to import test_b.py" in result["stress"]["description"]


def test_slow_neighbours_do_not_make_a_test_hang_and_a_hang_is_still_seen(project):
    slow = "".join(f"def test_{name}(): time.sleep(4)\n" for name in ("a", "b", "c", "it"))
    suite = project(f"import time\n{slow}def test_hangs(): time.sleep(3000)\n")
    others = [f"with={suite.file}::test_{name}" for name in "abc"]
    assert suite.once("test_it", *others, "timeout=15") == {"test_it": "stable"}
    assert suite.once("test_hangs", others[0], "timeout=15") == {"test_hangs": "broken"}


def test_a_failure_that_needs_frequent_thread_switches_is_put_down_to_them(project):
    suite = project("import sys\ndef test_it(): assert sys.getswitchinterval() > 0.001\n")
    result = only_result(suite.prove("test_sample.py", "--max-time=4m"))
    assert (result["stress"]["kind"], result["stress"]["switch"]) == ("load", 1)
    assert result["reproduced"]["failures"] == result["reproduced"]["runs"] > 0


@pytest.mark.parametrize("change", ["os.chdir('/')", "os.environ['MODE'] = 'b'"])
def test_a_polluter_that_must_come_before_a_first_use_is_found(tmp_path, change):
    tidy = "@pytest.mark.parametrize('n', range(30))\ndef test_tidy(n): settings()\n"
    code = (
        "import functools, os, pytest\n"
        "@functools.cache\ndef settings(): return os.getcwd(), os.getenv('MODE')\n"
        "START = os.getcwd(), None\n"
        "def test_it(): assert settings() == START\n"
        f"{tidy}def test_untidy(): {change}\n"
    )
    suite = Project(tmp_path, runner("pytest"), {"test_a.py": code})
    result = only_result(suite.prove("test_a.py::test_it", "--runs=40", "--max-time=4m"))
    assert result["polluters"] == ["test_a.py::test_untidy"]
