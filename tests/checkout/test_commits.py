"""A checkout of a commit."""

import contextlib

import pytest

from mihenk.checkout.checkout import of_commit
from mihenk.errors import MihenkError
from mihenk.git.checkouts import commit_of
from mihenk.git.repository import discover
from tests.support.repo import Repo


@contextlib.contextmanager
def fresh_checkout(repo, revision):
    with of_commit(repo, commit_of(repo, revision)) as checkout:
        yield checkout.root


def everything_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_checkout_holds_the_revision_and_leaves_no_trace(repo, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))  # or another test takes its place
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


def test_a_committed_link_does_not_lead_to_the_users_files(repo, tmp_path):
    (tmp_path / "beside").mkdir()
    (tmp_path / "beside/a.txt").write_text("mine")
    repo.write({"data/b.txt": "mine"})
    links = {"up": "../beside", "whole": repo.path / "data", "near": "data"}
    for name, target in links.items():
        (repo.path / name).symlink_to(target)
    repo.git("add", ".")
    repo.commit()
    before = everything_in(tmp_path)

    with fresh_checkout(discover(repo.path), "HEAD") as root:
        for name in ("up/a.txt", "whole/b.txt"):
            assert (root / name).read_text() == "mine"
            (root / name).write_text("changed")
        assert (root / "near/b.txt").read_text() == "changed"

    assert everything_in(tmp_path) == before
