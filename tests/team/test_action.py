"""The Action's own script, run as a runner would."""

import os
import subprocess
import sys

import yaml

from tests.support.command import PROJECT

ACTION = yaml.safe_load((PROJECT / "action.yml").read_text())


def test_a_fork_with_no_key_and_a_read_only_token_is_gated(repo, github, tmp_path):
    step = ACTION["runs"]["steps"][-1]
    (tmp_path / "mihenk").symlink_to(sys.prefix)
    repo.commit(
        {"test_job.py": (repo.path / "test_job.py").read_text().replace(")\n", ")  # ##[x]\n")}
    )
    github.may_post = False
    given = {
        "GH_TOKEN": github.env["GITHUB_TOKEN"],
        "PULL": "7",
        "EVENT_PULL": "7",
        "EVENT_HEAD": repo.git("rev-parse", "feature"),
        "NO_SECRETS": "true",
        "POST": "true",
        "MIHENK_PROVIDER": "anthropic",
    }
    runner = {
        "RUNNER_TEMP": str(tmp_path),
        "GITHUB_REPOSITORY": "shop/app",
        "GITHUB_SERVER_URL": github.url,
        "GITHUB_API_URL": f"{github.url}/api/v3",
        "GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md"),
    }
    env = os.environ | dict.fromkeys(step["env"], "") | given | runner

    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", step["run"]], cwd=tmp_path, env=env, capture_output=True
    )

    assert done.returncode == 1, done.stderr
    assert b" file=test_job.py,line=6," in done.stdout
    assert b"##[x]" not in done.stdout + done.stderr
    assert "time.sleep(2)" in (tmp_path / "summary.md").read_text()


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
