import pytest

from mihenk.errors import MihenkError
from mihenk.git.checkouts import fresh_checkout
from mihenk.git.repository import discover
from tests.support.repo import Repo


def everything_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_checkout_holds_the_revision_and_leaves_no_trace(repo):
    first = repo.commit({"a.txt": "old", "çift/b.txt": "b"})
    repo.commit({"a.txt": "new", "c.txt": "c"})
    repo.stage({"a.txt": "staged"})
    for hook in ("post-checkout", "post-index-change", "reference-transaction"):
        repo.write({f".git/hooks/{hook}": f"#!/bin/sh\ntouch '{repo.path}/ran-{hook}'\n"})
        (repo.path / ".git/hooks" / hook).chmod(0o755)
    before = everything_in(repo.path)

    with fresh_checkout(discover(repo.path), "HEAD~1") as root:
        assert (root / "a.txt").read_text() == "old"
        assert not (root / "c.txt").exists()
        assert Repo(root).git("rev-parse", "HEAD") == first
        assert Repo(root).git("status", "--porcelain") == ""

    assert not root.exists()
    assert everything_in(repo.path) == before


def test_a_sparse_shallow_clone_gives_a_whole_checkout(repo, tmp_path):
    repo.commit({"a/one.txt": "1"})
    repo.commit({"b/two.txt": "2"})
    repo.git("clone", "--quiet", "--sparse", "--depth=1", repo.path.as_uri(), tmp_path / "clone")

    with fresh_checkout(discover(tmp_path / "clone"), "HEAD") as root:
        assert sorted(path.name for path in root.glob("*/*.txt")) == ["one.txt", "two.txt"]
        assert Repo(root).git("rev-list", "--count", "HEAD") == "1"


def test_a_submodule_is_at_the_commit_that_the_revision_names(repo, tmp_path):
    library = Repo.create(tmp_path / "library")
    library.commit({"lib.js": "old"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", library.path, "vendor")
    repo.commit()
    Repo(repo.path / "vendor").commit({"lib.js": "new"})

    with fresh_checkout(discover(repo.path), "HEAD") as root:
        assert (root / "vendor/lib.js").read_text() == "old"


def test_an_unknown_revision_is_named(repo):
    repo.commit()
    with pytest.raises(MihenkError, match="nowhere is not a commit"):
        fresh_checkout(discover(repo.path), "nowhere").__enter__()
