"""The Action's own script, run as a runner would."""

import json
import os
import subprocess
import sys

import pytest
import yaml

from tests.support.command import PROJECT
from tests.support.repo import Repo

ACTION = yaml.safe_load((PROJECT / "action.yml").read_text())


@pytest.fixture
def job(github, tmp_path):
    """Runs the Action's last step for an event."""
    step = ACTION["runs"]["steps"][-1]
    (tmp_path / "mihenk").symlink_to(sys.prefix)
    runner = {
        "GH_TOKEN": github.env["GITHUB_TOKEN"],
        "POST": "true",
        "RUNNER_TEMP": str(tmp_path),
        "GITHUB_EVENT_PATH": str(tmp_path / "event.json"),
        "GITHUB_REPOSITORY": "shop/app",
        "GITHUB_SERVER_URL": github.url,
        "GITHUB_API_URL": f"{github.url}/api/v3",
        "GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md"),
    }

    def run(event, cwd=tmp_path, **given):
        (tmp_path / "event.json").write_text(json.dumps(event))
        env = os.environ | dict.fromkeys(step["env"], "") | runner | given
        script = ["bash", "-eo", "pipefail", "-c", step["run"]]
        return subprocess.run(script, cwd=cwd, env=env, capture_output=True, text=True)

    return run


def about(repo, **fields):
    return {"pull_request": {"number": 7, "head": {"sha": repo.git("rev-parse", "HEAD")}}, **fields}


def test_a_fork_with_no_key_and_a_read_only_token_is_gated(repo, github, job, tmp_path):
    repo.commit(
        {"test_job.py": (repo.path / "test_job.py").read_text().replace(")\n", ")  # ##[x]\n")}
    )
    github.may_post = False

    done = job(about(repo), NO_SECRETS="true", MIHENK_PROVIDER="anthropic")

    assert done.returncode == 1, done.stderr
    assert " file=test_job.py,line=6," in done.stdout
    assert "##[x]" not in done.stdout + done.stderr
    assert "time.sleep(2)" in (tmp_path / "summary.md").read_text()


def test_a_merge_queue_is_gated_in_a_workspace_that_git_refuses(github, job, tmp_path):
    workspace = Repo.create(tmp_path / "workspace")
    workspace.git("config", "core.repositoryFormatVersion", "99")  # another owner takes root
    queued = {"merge_group": {"head_ref": f"refs/heads/gh-readonly-queue/main/pr-7-{'a' * 40}"}}
    done = job(queued, workspace.path, SARIF_FILE="found.sarif")
    assert (done.returncode, github.reviews) == (1, []), done.stderr
    assert "hard-sleep" in (workspace.path / "found.sarif").read_text()
    assert "no pull request" in job({"ref": "refs/heads/main"}).stderr


def test_the_job_that_the_label_starts_needs_no_history(repo, github, job):
    repo.commit({"test_job.py": None})
    github.labels = ["mihenk-accept"]
    events = [about(repo, action="labeled", label={"name": n}) for n in ("bug", "mihenk-accept")]
    assert [job(event, POST="false").returncode for event in events] == [1, 0]


def test_an_earlier_sarif_file_goes_before_any_step_that_can_fail(repo, tmp_path):
    step = ACTION["runs"]["steps"][0]
    repo.mihenk("--sarif", "-o", tmp_path / "old.sarif")
    (tmp_path / "-link").symlink_to("old.sarif")
    (tmp_path / "mine").write_text("mine")
    assert (tmp_path / "-link").exists()

    for name in ("", "missing", "mine", "-link"):
        env = os.environ | dict.fromkeys(step["env"], name)
        subprocess.run(["bash", "-ec", step["run"]], cwd=tmp_path, env=env, check=True)

    assert sorted(os.listdir(tmp_path)) == ["-link", "mine", "repo"]


def test_no_input_becomes_script_text():
    assert not any("${{" in step.get("run", "") for step in ACTION["runs"]["steps"])
