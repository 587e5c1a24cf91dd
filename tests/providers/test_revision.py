"""The tools over a commit, the index and the working copy."""

import json

import pytest

from mihenk.git.repository import discover
from mihenk.git.revisions import INDEX, WORKTREE
from mihenk.providers.revision import Revision
from mihenk.providers.tools import Toolbox
from tests.support.pictures import picture
from tests.support.samples import GITHUB_TOKEN

every_side = pytest.mark.parametrize("side", ["HEAD", INDEX, WORKTREE])
CLOSED = (".env", "hidden/a.txt", "build/out.js", "src/made.log", "mine.txt")
LINKS = {
    "env-link": ".env",
    "out-link": "../outside.txt",
    "git-link": ".git/config",
    "src/up": "../hidden",
    "lib": "src",
    "ring": "ring",
}


def tools(repo, side):
    box = Toolbox(Revision(discover(repo.path), side, lambda path: path.startswith("hidden/")))
    return lambda tool, **arguments: box.use(tool, json.dumps(arguments))


def test_each_side_has_its_own_content(repo):
    repo.commit({"a.txt": "word committed\n", "gone.txt": "word gone\n"})
    repo.stage({"a.txt": "word staged\n", "gone.txt": None})
    repo.write({"a.txt": "word on disk\n", "new.txt": "word untracked\n"})
    found = {side: tools(repo, side)("Grep", pattern="word") for side in ("HEAD", INDEX, WORKTREE)}
    assert found == {
        "HEAD": "a.txt:1:word committed\ngone.txt:1:word gone",
        INDEX: "a.txt:1:word staged",
        WORKTREE: "a.txt:1:word on disk\nnew.txt:1:word untracked",
    }
    assert tools(repo, INDEX)("Read", file_path="a.txt") == "1\tword staged"
    assert "no such file" in tools(repo, INDEX)("Read", file_path="new.txt")


@every_side
def test_what_is_closed_cannot_be_read_found_or_reached_by_a_link(repo, side):
    ignores = {".gitignore": "build/\n*.log\n", "src/.gitignore": "!kept.log\n"}
    repo.write({"../outside.txt": "word", ".git/info/exclude": "mine.txt\n"})
    repo.stage({**ignores, **dict.fromkeys([*CLOSED, "src/kept.log", ":odd"], "word\n")})
    for name, target in LINKS.items():
        (repo.path / name).symlink_to(target)
    repo.git("add", *LINKS)
    repo.commit()
    use = tools(repo, side)

    outside = ["../outside.txt", str(repo.path.parent / "outside.txt"), "src/../../outside.txt"]
    for path in (
        *CLOSED,
        *outside,
        ".git/config",
        "env-link",
        "out-link",
        "git-link",
        "lib/up/a.txt",
    ):
        assert use("Read", file_path=path).startswith("Refused"), path
        assert use("Grep", pattern="word", path=path).startswith("Refused"), path
    assert use("Grep", pattern="word", output_mode="files_with_matches") == ":odd\nsrc/kept.log"
    assert use("Glob", pattern="*", path="lib") == "src/.gitignore\nsrc/kept.log"
    assert use("Read", file_path="lib/kept.log") == "1\tword"
    assert use("Read", file_path=str(repo.path / "src/kept.log")) == "1\tword"
    assert "too many links" in use("Read", file_path="ring")
    assert use("Write", file_path="a", content="").startswith("Refused")


@every_side
def test_what_is_no_readable_text_is_said_to_be_so(repo, side):
    first = repo.commit({"a.png": picture(), "huge.txt": "word\n" * 1_000_001, "d/a": "a\rword\r"})
    (repo.path / "module").mkdir()
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{first},module")
    repo.commit()
    use = tools(repo, side)
    faults = {"a.png": "not a text", "huge.txt": "larger", "module/a": "submodule", "d": "folder"}
    for path, words in faults.items():
        assert words in use("Read", file_path=path)
    assert use("Grep", pattern="word|PNG") == "d/a:2:word"


def test_ignore_files_are_those_of_the_revision(repo):
    repo.commit({".gitignore": "a\n", "a": "", "b": ""})
    repo.write({".gitignore": "b\n"})
    assert tools(repo, "HEAD")("Glob", pattern="?") == "b"
    assert tools(repo, WORKTREE)("Glob", pattern="?") == "a"


def test_the_working_copy_has_what_a_sparse_checkout_leaves_out_and_no_linked_folder(repo):
    repo.commit({"far/a.txt": "far\n", "swapped/a.txt": "inside\n"})
    repo.git("update-index", "--skip-worktree", "far/a.txt")
    repo.write({"far/a.txt": None})
    (repo.path / "swapped").rename(repo.path.parent / "elsewhere")
    (repo.path / "swapped").symlink_to("../elsewhere")
    use = tools(repo, WORKTREE)
    assert use("Grep", pattern="far|inside") == "far/a.txt:1:far"
    assert use("Read", file_path="swapped/a.txt").startswith("Refused")


def test_results_are_masked(repo):
    repo.commit({"a.py": f"connect('{GITHUB_TOKEN}')\n"})
    use = tools(repo, "HEAD")
    assert use("Read", file_path="a.py") == "1\tconnect('[masked GitHub token]')"
    assert use("Grep", pattern="connect") == "a.py:1:connect('[masked GitHub token]')"
    assert use("Grep", pattern=GITHUB_TOKEN[:9]) == "Nothing matches."
