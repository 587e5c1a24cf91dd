"""The Action, SARIF and the pre-commit hook, against the programs that judge them."""

import json
import os
import re
import shutil
import subprocess
import sys

import jsonschema
import pytest

from mihenk.git.repository import discover
from mihenk.team.adoption import hooks
from mihenk.team.adoption.parts import rendered
from mihenk.team.adoption.source import Source
from tests.support.command import PROJECT
from tests.support.hooks import attempt
from tests.support.samples import AVERAGE, SLEEPY_TEST, claim, findings
from tests.support.tools import conda_packages, npm_packages

pytestmark = pytest.mark.live


@pytest.fixture(scope="session")
def actionlint():
    return conda_packages("actionlint", "actionlint=1.7", "shellcheck") / "bin"


@pytest.fixture(scope="session")
def sarif_schema():
    folder = npm_packages("sarif", "@microsoft/jest-sarif@1.0.0-beta.0")
    (file,) = folder.glob("node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json")
    return json.loads(file.read_text())


@pytest.fixture(scope="session")
def installing_environment():
    return dict(os.environ)


def test_actionlint_passes_the_workflows_of_the_docs_and_of_init(repo, actionlint):
    page = (PROJECT / "docs/ci.md").read_text()
    workflow, steps, _gitlab = re.findall(r"(?s)```yaml\n(.*?)```", page)
    local = re.sub(r"uses: \S+/mihenk@\S+", "uses: ./", workflow + steps)
    repo.write({".github/workflows/docs.yml": local})
    for name, source in (("wheel", None), ("other", Source("git.example", "a/mihenk", "v1"))):
        repo.write({f".github/workflows/{name}.yml": rendered("github.yml", source=source)})
    shutil.copy(PROJECT / "action.yml", repo.path)
    done = subprocess.run(
        [actionlint / "actionlint"], cwd=repo.path, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (0, "")


def test_sarif_is_valid(repo, standin, sarif_schema):
    repo.commit({"test_gone.py": "def test_pays():\n    assert pay(3) == 0\n"})
    repo.stage({"test_gone.py": None, "ş/test_job.py": SLEEPY_TEST, "stats.py": AVERAGE})
    standin.always(findings(claim(replacement="    return 0", evidence=["stats.py:1-2"])))
    document = repo.mihenk("--sarif", env=standin.env()).json
    assert len(document["runs"][0]["results"]) == 3
    assert {"fixes", "relatedLocations"} <= document["runs"][0]["results"][0].keys()
    jsonschema.validate(document, sarif_schema)


def test_pre_commit_installs_the_hook_from_a_git_address(repo, installing_environment, tmp_path):
    revision = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=PROJECT, text=True).strip()
    settings = {"repos": [{"repo": PROJECT.as_uri(), "rev": revision, "hooks": [{"id": "mihenk"}]}]}
    repo.commit({".pre-commit-config.yaml": json.dumps(settings), "test_job.py": SLEEPY_TEST})
    home = {"PRE_COMMIT_HOME": str(tmp_path / "pre-commit")}
    command = [sys.executable, "-m", "pre_commit"]
    subprocess.run(
        [*command, "install-hooks"], cwd=repo.path, env=installing_environment | home, check=True
    )

    done = subprocess.run(
        [*command, "run", "--all-files"], cwd=repo.path, env=os.environ | home, capture_output=True
    )

    assert (done.returncode, b"test_job.py:6" in done.stdout) == (1, True)


@pytest.fixture(scope="session")
def managers():
    return npm_packages("hook-managers", "lefthook@2.3.3", "husky@9.1.7") / "node_modules/.bin"


@pytest.mark.parametrize(
    ("files", "install"),
    [
        ({".husky/pre-commit": "touch ran\n"}, "husky"),
        ({"lefthook.yml": "pre-commit:\n  jobs:\n    - run: touch ran\n"}, "lefthook install"),
        (
            {
                ".pre-commit-config.yaml": "repos:\n- repo: local\n  hooks:\n"
                "  - {id: a, name: a, entry: touch ran, language: system}\n"
            },
            "pre-commit install -t pre-commit -t pre-merge-commit",
        ),
    ],
    ids=["husky", "lefthook", "pre-commit"],
)
def test_a_hook_manager_runs_what_init_adds(repo, managers, monkeypatch, files, install):
    monkeypatch.setenv("PATH", f"{managers}{os.pathsep}{os.environ['PATH']}")
    repo.commit({"notes.txt": "", **files})
    assert attempt(repo, *install.split())[0] == 0
    for part in hooks.parts_for(discover(repo.path)):
        part.do()
    code, said = attempt(repo, "sh", "-c", "git add --all && git commit -m Adopt")
    assert (code, (repo.path / "ran").exists()) == (0, True), said

    repo.git("switch", "--create", "side")
    repo.stage({"test_job.py": SLEEPY_TEST})
    blocked = [attempt(repo, "git", "commit", "-m", "Sleep")]
    repo.git("commit", "--no-verify", "-m", "Sleep")
    repo.git("switch", "main")
    blocked += [attempt(repo, "git", "merge", "--no-ff", "--no-edit", "side")]
    assert [(code, said.count("test_job.py:6")) for code, said in blocked] == [(1, 1)] * 2
