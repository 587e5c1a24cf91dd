"""The answer is the same however git is set up."""

import json
import os

import pytest

from tests.support.command import MIHENK
from tests.support.repo import Repo
from tests.support.samples import QUIET_TEST, SLEEP, SLEEPY_TEST


@pytest.fixture
def edited(repo):
    repo.commit({"test_job.py": QUIET_TEST, "web/index.txt": "page\n"})
    repo.stage({"test_job.py": SLEEPY_TEST})
    return repo


def script(path, body):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def test_from_a_subdirectory(edited):
    edited.git("config", "diff.relative", "true")
    assert edited.mihenk("--json", cwd="web").places == [SLEEP]


def test_in_a_linked_worktree(edited, tmp_path):
    edited.git("worktree", "add", "--quiet", tmp_path / "linked")
    linked = Repo(tmp_path / "linked")
    linked.stage({"test_other.py": SLEEPY_TEST})
    assert linked.mihenk("--json").places == [("hard-sleep", "test_other.py", 6)]


@pytest.mark.parametrize("how", [["-a"], ["test_job.py"]])
@pytest.mark.parametrize("linked", [False, True])
def test_inside_a_hook_while_git_uses_another_index(repo, tmp_path, how, linked):
    repo.commit({"test_job.py": QUIET_TEST, "web/index.txt": "page\n"})
    report = tmp_path / "report.json"
    script(repo.path / ".git/hooks/pre-commit", f"{MIHENK} --json --fail-on medium > {report}")
    if linked:
        repo.git("worktree", "add", "--quiet", tmp_path / "linked")
        repo = Repo(tmp_path / "linked")
    repo.write({"test_job.py": SLEEPY_TEST})
    repo.git("commit", "-m", "Wait", *how, check=False)
    assert [found["line"] for found in json.loads(report.read_text())["findings"]] == [6]
    assert repo.git("rev-list", "--count", "HEAD") == "1"


def test_a_merge_is_judged_by_the_lines_that_neither_parent_has(repo):
    repo.commit({"test_job.py": QUIET_TEST, "test_gone.py": QUIET_TEST.replace("job", "task")})
    repo.git("switch", "--quiet", "--create", "topic")
    repo.commit({"test_job.py": SLEEPY_TEST, "test_gone.py": None})
    repo.git("switch", "--quiet", "main")
    repo.commit({"other.txt": "later\n"})
    repo.git("merge", "--no-commit", "topic")
    assert repo.mihenk("--json").places == []

    repo.stage({"test_job.py": SLEEPY_TEST + "    time.sleep(5)\n    assert job.gone\n"})
    assert repo.mihenk("--json").places == [("hard-sleep", "test_job.py", 8)]
    repo.commit()
    assert repo.mihenk("diff", "HEAD^!", "--json").places == [("hard-sleep", "test_job.py", 8)]


@pytest.mark.parametrize("side", ["--staged", "--unstaged"])
def test_an_unresolved_conflict_is_not_a_pass(repo, side):
    repo.commit({"test_job.py": QUIET_TEST})
    repo.git("switch", "--quiet", "--create", "topic")
    repo.commit({"test_job.py": SLEEPY_TEST})
    repo.git("switch", "--quiet", "main")
    repo.commit({"test_job.py": SLEEPY_TEST.replace("(2)", "(3)")})
    repo.git("merge", "topic", check=False)
    result = repo.mihenk(side, "--json")
    assert result.code == 2
    assert result.json["meta"]["skipped"] == [{"file": "test_job.py", "reason": "unmerged"}]
    assert "Resolve it" in result.stderr


def test_a_shallow_clone(edited, tmp_path):
    edited.commit()
    edited.git("clone", "--quiet", "--depth=1", f"file://{edited.path}", tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    for revision in ("HEAD~1", "HEAD^!"):
        result = clone.mihenk("diff", revision)
        assert result.code == 2
        assert "--unshallow" in result.stderr
    clone.stage({"test_other.py": SLEEPY_TEST})
    assert clone.mihenk("--json").places == [("hard-sleep", "test_other.py", 6)]


def test_submodules_and_links_are_listed_and_not_entered(edited, tmp_path):
    library = Repo.create(tmp_path / "library")
    library.commit({"test_inner.py": SLEEPY_TEST})
    edited.git("-c", "protocol.file.allow=always", "submodule", "add", library.path, "library")
    edited.git("config", "diff.submodule", "diff")
    (edited.path / "test_link.py").symlink_to(library.path / "test_inner.py")
    edited.git("add", "test_link.py")
    result = edited.mihenk("--json")
    assert (result.code, result.places) == (0, [SLEEP])
    assert result.json["meta"]["skipped"] == [
        {"file": "library", "reason": "submodule"},
        {"file": "test_link.py", "reason": "symbolic link"},
    ]


def test_no_diff_setting_or_attribute_matters_and_none_runs_a_program(edited, tmp_path):
    program = script(tmp_path / "program", f"touch {tmp_path}/ran")
    for name, value in {
        "color.ui": "always",
        "core.quotePath": "false",
        "core.abbrev": "4",
        "diff.external": program,
        "diff.hidden.textconv": program,
        "diff.noprefix": "true",
        "diff.mnemonicPrefix": "true",
        "diff.context": "9",
        "diff.interHunkContext": "9",
        "diff.algorithm": "patience",
        "diff.orderFile": "missing",
        "diff.renames": "copies",
        "grep.patternType": "perl",
    }.items():
        edited.git("config", "--global", name, value)
    env = {"GIT_EXTERNAL_DIFF": str(program), "GIT_DIFF_OPTS": "-u9", "GIT_LITERAL_PATHSPECS": "1"}
    for attribute in ("diff=hidden", "-diff", "binary", "linguist-generated"):
        edited.write({".gitattributes": f"*.py {attribute}\n"})
        assert edited.mihenk("--json", env=env).places == [SLEEP]
    assert edited.mihenk("diff", "HEAD", "--json", env=env).places == [SLEEP]
    assert not (tmp_path / "ran").exists()


def test_a_file_added_with_intent_is_unstaged(repo):
    repo.commit()
    repo.write({"test_job.py": SLEEPY_TEST})
    repo.git("add", "--intent-to-add", "test_job.py")
    assert repo.mihenk("--json").places == []
    assert repo.mihenk("--unstaged", "--json").places == [SLEEP]


def test_objects_named_by_sha256(tmp_path):
    repo = Repo.create(tmp_path / "new", "--object-format=sha256")
    repo.stage({"test_job.py": SLEEPY_TEST})
    assert repo.mihenk("--json").places == [SLEEP]


def test_any_file_name(repo):
    folders = ["a b", "şık", 'q"uo\\te', "tab\t", "line\nbreak", "-dash", ":colon", "[x]*"]
    paths = [f"{folder}/test_job.py" for folder in [*folders, os.fsdecode(b"\xff\xfe")]]
    repo.commit(dict.fromkeys(paths, QUIET_TEST))
    repo.stage(dict.fromkeys(paths, SLEEPY_TEST))
    expected = [("hard-sleep", path, 6) for path in sorted(paths)]
    assert repo.mihenk("--json").places == expected
    assert repo.mihenk("scan", "--json").places == expected
    assert repo.mihenk().stdout.count("MEDIUM") == len(paths)


def test_any_line_end_or_stray_byte(repo):
    clean = SLEEPY_TEST.encode()
    saved = {
        "test_bom.py": b"\xef\xbb\xbf" + clean,
        "test_crlf.py": clean.replace(b"\n", b"\r\n"),
        "test_feed.py": clean.replace(b"time\n", b"time # \x0c \x1c \xe2\x80\xa8\n", 1),
        "test_latin.py": clean.replace(b"start()", b"start('caf\xe9')"),
        "test_nul.py": clean.replace(b"time\n", b"time # \x00\n", 1),
        "test_unended.py": clean.rstrip(),
    }
    repo.stage(saved)
    assert repo.mihenk("--json").places == [("hard-sleep", path, 6) for path in saved]


def test_changing_line_ends_is_not_new_code(repo):
    repo.commit({"test_job.py": SLEEPY_TEST})
    repo.stage({"test_job.py": SLEEPY_TEST.replace("\n", "\r\n")})
    assert repo.mihenk("--json").places == []


def test_source_in_another_encoding_is_named_and_not_passed(repo):
    repo.stage({"test_job.py": SLEEPY_TEST.encode("utf-16")})
    result = repo.mihenk()
    assert result.code == 2
    assert "test_job.py (source that is not UTF-8 text)" in result.stderr
