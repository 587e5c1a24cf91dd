import pytest

from mihenk.git.content import Blobs
from mihenk.git.repository import discover_if_any
from mihenk.git.revisions import INDEX, WORKTREE
from mihenk.git.trees import tree_of


@pytest.mark.parametrize("side", ["HEAD", INDEX, WORKTREE])
def test_every_side_answers_alike(repo, side):
    repo.commit({"a/b/Waits.java": "void pause() {}\n", "Other.java": "void paused() {}\n"})
    with Blobs(discover_if_any(repo.path)) as blobs:
        tree = tree_of(side, blobs)
        assert tree.glob("**/Waits.java") == ["a/b/Waits.java"]
        assert tree.grep("pause") == ["a/b/Waits.java"]
        assert tree.read("a/../Other.java") == "void paused() {}\n"
        assert tree.read("absent") is None
