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


@pytest.mark.parametrize("side", ["HEAD", INDEX, WORKTREE])
def test_a_file_is_found_by_its_whole_name_at_any_depth(repo, side):
    repo.commit(dict.fromkeys(("A.cs", "b/A.cs", "b/NotA.cs", "b/A.csproj"), "class A {}\n"))
    with Blobs(discover_if_any(repo.path)) as blobs:
        assert sorted(tree_of(side, blobs).glob("**/A.cs")) == ["A.cs", "b/A.cs"]
