"""`copy` may bring the user's own build, which says nothing about the code in a checkout."""

import pytest

from tests.loop.conftest import RUBRIC

FILES = {".gitignore": "dist\nlocal.js\n", "src/a.js": "good\n"}
BUILD = "mkdir -p dist && cp src/a.js dist"
GATE = "grep -q good dist/a.js"


@pytest.fixture
def build(repo, loop):
    def one_round(script, front):
        repo.write({"dist/a.js": "good\n", "local.js": "good\n"})
        rubric, script = f"---\n{front}\n---\n{RUBRIC}", f"echo done > app.txt; {script}"
        return loop(script, "--max-rounds=1", rubric=rubric, files=FILES)

    return one_round


def test_a_pass_that_rests_on_the_users_build_is_not_approved(repo, build):
    front = f"copy: dist\ngates: {GATE}"
    first = build("echo bad > src/a.js", front)
    assert (first.code, "`copy` brings `dist`" in first.json["message"]) == (2, True)

    repo.write({"rubric.md": f"---\n{front}\nprepare: {BUILD}\n---\n{RUBRIC}"})
    assert repo.mihenk("loop", "--resume", "--accept-rubric").code == 1


@pytest.mark.parametrize(("code", "exit_code"), [("bad", 1), ("good too", 0)])
def test_prepare_builds_over_the_copy_after_each_change(build, code, exit_code):
    front = f"copy: dist\nprepare: {BUILD}\ngates: {GATE}"
    assert build(f"echo {code} > src/a.js", front).code == exit_code


@pytest.mark.parametrize(
    ("script", "front"),
    [
        ("true", f"copy: dist\ngates: {GATE}"),
        ("echo >> src/a.js", f"copy: dist\ngates: {GATE}\nprotect: ['!dist']"),
        ("echo >> src/a.js", "copy: local.js\ngates: grep -q good local.js"),
    ],
)
def test_a_copy_that_is_not_built_from_the_change_is_free(build, script, front):
    assert build(script, front).code == 0


@pytest.mark.parametrize(("before", "change"), [("true", "unknown"), (BUILD, "fixed")])
def test_a_revision_is_not_judged_by_the_users_build(repo, before, change):
    rubric = f"---\ncopy: dist\n---\n1. It is good. `check: run {before} && {GATE}`\n"
    repo.commit(FILES | {"src/a.js": "bad\n", "rubric.md": rubric})
    repo.write({"src/a.js": "good\n", "dist/a.js": "good\n"})
    result = repo.mihenk("audit", "--no-model", "--base", "HEAD", "--json")
    assert result.json["items"][0]["change"] == change
