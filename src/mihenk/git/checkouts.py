"""A fresh checkout of a revision, which leaves no trace in the user's repository.

It is not a linked worktree, which would share the user's settings with whatever runs in it and
stay registered after a crash. It is a repository of its own that borrows their objects, so a
build that asks git for the commit still works.
"""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from mihenk.errors import MihenkError
from mihenk.git.repository import Repository, discover, git_environment, run_git

PLAINLY = (
    *("-c", f"core.hooksPath={os.devnull}"),
    *("-c", "core.fsmonitor=false"),
    *("-c", "core.sparseCheckout=false"),
    *("-c", "core.splitIndex=false"),
)
_SUBMODULE_MODE = "160000"


def commit_of(repo: Repository, revision: str) -> str:
    if commit := repo.resolve(f"{revision}^{{commit}}"):
        return commit
    raise MihenkError(
        f"{revision} is not a commit in this repository",
        "Check the name or, in a shallow clone, fetch it first.",
    )


@contextlib.contextmanager
def fresh_checkout(repo: Repository, revision: str) -> Iterator[Path]:
    """The root of a temporary checkout, with those submodules that the user has checked out."""
    commit = commit_of(repo, revision)
    with tempfile.TemporaryDirectory(prefix="mihenk-checkout-", ignore_cleanup_errors=True) as name:
        root = Path(name).resolve() / repo.root.name
        fill(root, repo, commit)
        yield root


def fill(root: Path, repo: Repository, commit: str) -> None:
    """Make `root` a repository that borrows the objects of `repo`, with `commit` checked out."""
    env = git_environment(keep_location=False)
    object_format = repo.text("rev-parse", "--show-object-format")
    run_git("init", "--template=", f"--object-format={object_format}", str(root), cwd=None, env=env)
    own = root / ".git"
    (own / "objects/info/alternates").write_bytes(os.fsencode(repo.common_dir / "objects") + b"\n")
    with contextlib.suppress(FileNotFoundError):
        shutil.copyfile(repo.common_dir / "shallow", own / "shallow")
    run_git(*PLAINLY, "update-ref", "--no-deref", "HEAD", commit, cwd=root, env=env)
    # The user's repository writes the files: it has the filters, and a partial clone's remote.
    run_git(
        *(*PLAINLY, f"--git-dir={repo.git_dir}", f"--work-tree={root}"),
        *("read-tree", "--reset", "-u", "--no-recurse-submodules", commit),
        cwd=root,
        env=env | {"GIT_INDEX_FILE": str(own / "index")},
    )
    for entry in repo.names("ls-tree", "-r", "-z", commit):
        if entry.startswith(_SUBMODULE_MODE):
            description, _, path = entry.partition("\t")
            if (repo.root / path / ".git").exists():
                submodule = discover(repo.root / path)
                fill(root / path, submodule, commit_of(submodule, description.split()[2]))
