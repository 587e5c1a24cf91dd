"""`mihenk init`, and the jobs that it writes."""

import json
import re

import pytest
import yaml

from mihenk.git.repository import discover
from mihenk.rules.policy_changed.own_gates import uses_in
from mihenk.team.adoption import ci, hooks, source
from mihenk.team.adoption.parts import rendered
from tests.support.command import PROJECT
from tests.support.hooks import attempt
from tests.support.repo import Repo
from tests.support.samples import QUIET_TEST, SLEEPY_TEST

OURS = source.named("https://github.com/OWNER/mihenk")


def step(said, start):
    return [line.strip() for line in said.splitlines() if line.startswith(f"  {start}")]


def test_one_command_gates_a_project_and_its_result_commits(repo):
    repo.commit({"test_old.py": SLEEPY_TEST, "CLAUDE.md": "", "MIHENK.md": "Mine."})
    repo.write({"test_new.py": SLEEPY_TEST})
    repo.git("remote", "add", "origin", "git@github.com:shop/app.git")

    code, said = attempt(
        repo, "mihenk", "init", "--source", "https://me:word@github.com/a/mihenk@v2"
    )
    assert (code, attempt(repo, "sh", "-c", *step(said, "git add"))[0]) == (0, 0), said
    assert repo.git("show", "--name-only", "--format=").split() == [
        ".claude/settings.json",
        ".github/workflows/mihenk.yml",
        ".mihenk-baseline.json",
        "mihenk.toml",
    ]
    assert "uses: a/mihenk@v2\n" in (repo.path / ".github/workflows/mihenk.yml").read_text()

    again = attempt(repo, "mihenk", "init")[1]
    assert ("undo" in again, repo.git("status", "--porcelain")) == (False, "?? test_new.py")
    code, refusal = attempt(repo, "sh", "-c", "git add --all; git commit -m Sleep")
    assert (code, "test_new.py:6" in refusal) == (1, True)

    attempt(repo, "sh", "-ec", "\n".join([*step(said, "mihenk "), *step(said, "rm ")]))
    assert repo.git("diff", "--name-only", "HEAD~") == "test_new.py"
    assert list(repo.path.glob(".git/hooks/pre-*commit")) == []


def test_a_part_that_fails_or_is_not_wanted_stops_no_other(repo, tmp_path):
    repo.git("config", "core.hooksPath", tmp_path / "shared")
    repo.write(
        {".gemini/settings.json": "// mine\n{}", ".gitignore": ".cursor", ".cursorrules": ""}
    )
    result = repo.mihenk("init", "--no-baseline", "--ci", "gitlab")
    assert (result.code, (tmp_path / "shared").exists()) == (2, False)
    assert ("its comments" in result.stderr, "ignores .cursor/hooks" in result.stderr) == (
        True,
        True,
    )
    made = [".gitlab-ci.yml", "mihenk.toml", ".mihenk-baseline.json"]
    assert [(repo.path / name).exists() for name in made] == [True, True, False]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".pre-commit-config.yaml", "repos:  # all\r\n\r\n# ours\r\n-   repo: meta\r\nci: {}"),
        (
            "lefthook.yml",
            "pre-commit:\n    parallel: true\n\n    commands:\n        a:\n            run: a\n",
        ),
        ("lefthook.yml", "# none yet\n"),
        (".husky/pre-commit", "npm test\n"),
    ],
)
def test_a_hook_managers_file_only_gains_lines(repo, name, text):
    repo.commit({name: text})
    for _twice in range(2):
        for part in hooks.parts_for(discover(repo.path), OURS):
            part.do()
    now = (repo.path / name).read_bytes().decode()
    assert set(text.splitlines(True)[:-1]) <= set(now.splitlines(True))
    assert sum("pre-commit" in use.covers for use in uses_in(name, now.replace("\r", ""))) == 1


def test_the_docs_show_the_jobs_that_it_writes():
    shown = re.findall(r"(?s)```yaml\n(.*?)```", (PROJECT / "docs/ci.md").read_text())
    assert rendered("github.yml", source=OURS) in shown
    assert rendered("gitlab.yml", source=OURS, stage="test", on_branches=False) in shown


def test_the_gitlab_job_reviews_the_source_commit_and_reports_on_the_target_too(repo, tmp_path):
    repo.commit(
        {".gitlab-ci.yml": "stages: [build]\nb: {script: [make]}", "test_job.py": QUIET_TEST}
    )
    ci.add_job(repo.path, "gitlab", None)
    job = yaml.safe_load((repo.path / ".gitlab-ci.yml").read_text())["mihenk"]
    assert (job["stage"], job["rules"]) == ("build", [{"if": "$CI_COMMIT_BRANCH"}])
    base = repo.commit()
    target = repo.commit({"test_theirs.py": SLEEPY_TEST})
    repo.git("switch", "--create", "feature", base)
    head = repo.commit({"test_job.py": SLEEPY_TEST})
    runner = Repo.create(tmp_path / "runner")
    runner.git("remote", "add", "origin", repo.path)
    runner.git("fetch")

    def run(**variables):
        env = {f"CI_MERGE_REQUEST_{name}_SHA": sha for name, sha in variables.items()}
        script = "\n".join(job["script"][1:])
        code, _said = attempt(runner, "sh", "-ec", script, env=env | {"CI_DEFAULT_BRANCH": "main"})
        report = json.loads((runner.path / "gl-code-quality-report.json").read_text())
        return code, [issue["location"]["path"] for issue in report]

    runner.git("switch", "--detach", target)
    assert run() == (0, [])
    runner.git("merge", "--no-edit", head)
    assert run(DIFF_BASE=base, TARGET_BRANCH=target, SOURCE_BRANCH=head) == (1, ["test_job.py"])
    runner.git("switch", "--detach", head)
    assert run(DIFF_BASE=base) == run() == (1, ["test_job.py"])
