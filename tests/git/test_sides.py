"""Which change is reviewed."""

import pytest

from tests.support.samples import QUIET_TEST, SLEEP, SLEEPY_TEST


@pytest.fixture
def history(repo):
    """A branch `topic` that adds a sleep, and a main that has moved on since."""
    repo.commit({"test_job.py": QUIET_TEST})
    repo.git("switch", "--quiet", "--create", "topic")
    repo.commit({"test_job.py": SLEEPY_TEST})
    repo.git("switch", "--quiet", "main")
    repo.commit({"other.txt": "later\n"})
    return repo


def test_staged_content_is_reviewed_and_not_the_working_copy(repo):
    repo.commit({"test_job.py": QUIET_TEST})
    repo.stage({"test_job.py": SLEEPY_TEST})
    repo.write({"test_job.py": "\n\n" + QUIET_TEST})
    assert repo.mihenk("--json").places == [SLEEP]
    assert repo.mihenk("--unstaged", "--json").places == []


def test_unstaged_edits_are_reviewed_only_when_asked_for(repo):
    repo.commit({"test_job.py": QUIET_TEST})
    repo.write({"test_job.py": SLEEPY_TEST})
    staged = repo.mihenk("--json")
    assert staged.places == []
    assert "no change to review" in staged.stderr
    assert repo.mihenk("--unstaged", "--json").places == [SLEEP]
    assert repo.mihenk("diff", "--json").places == [SLEEP]
    assert repo.mihenk("diff", "HEAD", "--json").places == [SLEEP]
    assert repo.mihenk("diff", "--cached", "HEAD", "--json").places == []


@pytest.mark.parametrize(
    "words",
    [
        "main...topic",
        "main..topic",
        "main topic",
        "topic^!",
        "topic~1 topic",
        "...topic",
        "topic^-",
    ],
)
def test_revisions_are_read_as_git_diff_reads_them(history, words):
    assert history.mihenk("diff", *words.split(), "--json").places == [SLEEP]


def test_three_dots_leave_out_what_the_base_did_since(history):
    assert "in 1 file" in history.mihenk("diff", "main...topic").stdout
    assert "in 2 files" in history.mihenk("diff", "main..topic").stdout


def test_merge_base_does_so_too(history):
    assert "in 1 file" in history.mihenk("diff", "--merge-base", "main", "topic").stdout
    history.git("switch", "--quiet", "topic")
    history.write({"test_job.py": "\n" + SLEEPY_TEST})
    result = history.mihenk("diff", "--merge-base", "main", "--json")
    assert result.places == [("hard-sleep", "test_job.py", 7)]


def test_a_file_in_a_revision_is_told_from_an_unknown_revision(history):
    result = history.mihenk("diff", "main:test_job.py", "topic:test_job.py")
    assert (result.code, "is a file, not a commit" in result.stderr) == (2, True)


@pytest.mark.parametrize("pattern", ["[z-a]", "\\"])
def test_a_broken_pattern_is_named(repo, pattern):
    repo.stage({"test_job.py": SLEEPY_TEST, ".mihenkignore": f"docs/\n{pattern}\n"})
    result = repo.mihenk()
    assert (result.code, f"pattern '{pattern}' is not valid" in result.stderr) == (2, True)


def test_the_first_commit_is_compared_with_nothing(repo):
    repo.stage({"test_job.py": SLEEPY_TEST})
    assert repo.mihenk("--json").places == [SLEEP]
    repo.commit()
    assert repo.mihenk("diff", "HEAD^!", "--json").places == [SLEEP]


def test_only_added_lines_count(repo):
    repo.commit({"test_job.py": SLEEPY_TEST})
    repo.stage({"test_job.py": SLEEPY_TEST + "    assert job.result\n"})
    assert repo.mihenk("--json").places == []


def test_an_edit_inside_a_call_that_spans_lines_counts(repo):
    wrapped = SLEEPY_TEST.replace("(2)", "(\n        2\n    )")
    repo.commit({"test_job.py": wrapped})
    repo.stage({"test_job.py": wrapped.replace(" 2\n", " 9\n")})
    assert repo.mihenk("--json").places == [SLEEP]


def test_a_rename_between_checked_paths_is_not_new_code(repo):
    repo.commit({"test_old.py": SLEEPY_TEST})
    repo.git("config", "diff.renames", "false")
    repo.git("mv", "test_old.py", "test_job.py")
    assert repo.mihenk("--json").places == []
    assert repo.mihenk("diff", "--cached", "--json", "--", "test_job.py").places == []


@pytest.mark.parametrize("old_path", ["job.py", "node_modules/test_job.py"])
def test_a_file_from_a_path_that_was_not_checked_is_new(repo, old_path):
    repo.commit({old_path: SLEEPY_TEST})
    repo.git("mv", old_path, "test_job.py")
    assert repo.mihenk("--json").places == [SLEEP]


@pytest.mark.parametrize(
    ("words", "folder", "expected"),
    [
        ("-d api", ".", ["api/test_a.py"]),
        ("-d api/ -d ./web", ".", ["api/test_a.py", "web/test_b.py"]),
        ("-d .", "web", ["web/test_b.py"]),
        ("-f *_a.py", ".", ["api/test_a.py", "apiary/test_a.py"]),
        ("-f web/**", ".", ["web/test_b.py"]),
        ("-f test_b.py", "web", ["web/test_b.py"]),
        ("diff --cached -- api", ".", ["api/test_a.py"]),
        ("diff --cached -- . :!api :!apiary", ".", ["web/test_b.py"]),
        ("diff --cached ../api", "web", ["api/test_a.py"]),
    ],
)
def test_path_filters(repo, words, folder, expected):
    repo.stage(dict.fromkeys(["api/test_a.py", "apiary/test_a.py", "web/test_b.py"], SLEEPY_TEST))
    result = repo.mihenk("--json", *words.split(), cwd=folder)
    assert [file for _, file, _ in result.places] == expected


def test_a_review_writes_nothing(repo):
    repo.stage({"test_job.py": SLEEPY_TEST})

    def everything():
        return {path: path.read_bytes() for path in repo.path.rglob("*") if path.is_file()}

    before = everything()
    assert repo.mihenk("--json").places == [SLEEP]
    assert repo.mihenk("diff", "--json").code == 0
    assert everything() == before


@pytest.mark.parametrize("revision", ["nowhere", "main..nowhere", "main...nowhere", "f" * 40])
def test_an_unknown_revision_is_named(history, revision):
    result = history.mihenk("diff", revision)
    assert (result.code, result.stdout) == (2, "")
    assert result.stderr.count("\n") == 1
    assert f"unknown revision {revision.rpartition('...')[2]}" in result.stderr


def test_histories_with_no_common_ancestor(history):
    history.git("switch", "--quiet", "--orphan", "apart")
    history.commit({"a.txt": "a\n"})
    result = history.mihenk("diff", "main...apart")
    assert result.code == 2
    assert "no common ancestor" in result.stderr


def test_no_repository(mihenk):
    result = mihenk("--json")
    assert result.code == 2
    assert result.json.keys() == {"schema", "error"}
    assert "git repository" in result.json["error"]["message"]
    assert "git init" in result.json["error"]["hint"]


@pytest.mark.parametrize("deleted", ["test_old.py", "notes.txt"])
def test_an_added_file_that_is_edited_again_beside_a_deleted_one_is_read_from_disk(repo, deleted):
    repo.commit({"test_old.py": QUIET_TEST, "notes.txt": "Notes\n"})
    repo.stage({deleted: None, "test_job.py": QUIET_TEST})
    repo.write({"test_job.py": SLEEPY_TEST})
    assert SLEEP in repo.mihenk("diff", "HEAD", "--json").places
