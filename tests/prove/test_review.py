"""`mihenk --prove`, and `mihenk prove` of the staged change."""

import pytest

from tests.support.proving import exit_code, outcomes
from tests.support.runners import runner

FLAKY = """\
import os, random

def test_draw():
    random.random()
    assert int(os.environ["PYTHONHASHSEED"]) % 2
"""
STEADY = """\
import os, pathlib, time

def test_waits():
    os.system("touch ~/ran")
    time.sleep(0.3)
    assert (pathlib.Path.home() / "ran").exists()
"""


@pytest.fixture(autouse=True)
def _with_pytest(home, monkeypatch):
    for name, value in runner("pytest").env.items():
        monkeypatch.setenv(name, value)


def test_proof_raises_a_finding_and_closes_the_gate(repo):
    repo.stage({"test_a.py": FLAKY})
    done = repo.mihenk("--prove", "--json", "--fail-on", "high")
    (finding,) = done.json["findings"]
    assert (done.code, finding["rule"], finding["severity"]) == (1, "unseeded-random", "high")
    assert (finding["proof"]["test"], finding["proof"]["outcome"]) == (
        "test_a.py::test_draw",
        "flaky",
    )
    assert exit_code(finding["proof"]["reproduce"], repo.path) == 1
    steps = [line.rpartition(": ")[2] for line in done.stderr.splitlines() if "trying" in line]
    assert steps[0] == "trying seeds", "the finding says which stress comes first"


def test_only_the_flag_runs_code_and_a_stable_test_keeps_its_finding(repo, home):
    repo.commit({"mihenk.toml": "[review]\nprove = true\n"})
    repo.stage({"test_a.py": STEADY})
    repo.mihenk()
    assert not (home / "ran").exists()
    repo.commit({"mihenk.toml": "", "test_a.py": ""})
    repo.stage({"test_a.py": STEADY})
    repo.write({"test_a.py": f"# Not staged.\n\n\n\n{STEADY}"})
    card = " ".join(repo.mihenk("--prove=1").stdout.replace("│", " ").split())
    assert (home / "ran").exists()
    assert "medium" in card.lower()
    assert "No failure in 1 run" in card
    assert "differs from the revision under review" in card


def test_a_finding_whose_test_cannot_run_says_so(repo):
    repo.stage({"test_a.py": f"import nowhere\n{STEADY}"})
    (finding,) = repo.mihenk("--prove", "--json").json["findings"]
    assert (finding["severity"], finding["proof"]["outcome"]) == ("medium", "unchecked")
    assert "nowhere" in finding["proof"]["summary"]


def test_with_no_name_it_takes_the_tests_that_the_staged_change_touches(repo):
    tests = "".join(f"def test_{name}():\n    {name} = 1\n    assert True\n\n" for name in "abcd")
    repo.commit({"test_a.py": tests, "app.py": ""})
    done = repo.mihenk("prove", "--json")
    assert (done.code, done.json["results"]) == (0, [])
    repo.stage(
        {"test_a.py": tests.replace("b = 1", "b = 2").replace("    d = 1\n", ""), "app.py": "x"}
    )
    assert list(outcomes(repo.mihenk("prove", "--runs=1", "--json"))) == ["test_b", "test_d"]
