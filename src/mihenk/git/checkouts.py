"""The repository of a throwaway checkout, which leaves no trace in the user's.

It is not a linked worktree, which would share the user's branches and settings with whatever runs
in it. It is a repository of its own that borrows their objects, which git only ever reads. So a
build may ask for the commit or a tag, and a test may commit, switch branch or install hooks.
"""

import contextlib
import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from mihenk.errors import MihenkError
from mihenk.git.repository import (
    Repository,
    discover,
    discover_if_any,
    git_environment,
    run_git,
    split_names,
)

PLAINLY = (
    *("-c", f"core.hooksPath={os.devnull}"),
    *("-c", "core.fsmonitor=false"),
    *("-c", "core.sparseCheckout=false"),
    *("-c", "core.splitIndex=false"),
)
_LINK_MODE, _SUBMODULE_MODE = "120000", "160000"
_SHARED_REFS = ("refs/heads", "refs/remotes", "refs/tags")
# Any other setting may name a place or a program of the user's, as `core.worktree` does.
_SHARED_SETTINGS = r"^(user\.(name|email)|core\.(autocrlf|eol)|remote\..*\.(url|fetch))$"


def commit_of(repo: Repository, revision: str) -> str:
    if commit := repo.resolve(f"{revision}^{{commit}}"):
        return commit
    raise MihenkError(
        f"{revision} is not a commit in this repository",
        "Check the name or, in a shallow clone, fetch it first.",
    )


def check_out(repo: Repository, root: Path, commit: str, branch: str | None = None) -> list[Path]:
    """Write a commit and a new `.git` into `root`, with the submodules that the user has.

    Gives the symbolic links among its files, which may lead anywhere.
    """
    _create(repo, root, commit, branch and f"refs/heads/{branch}")
    # The user's repository writes the files: it has the filters, and a partial clone's remote.
    run_git(
        *(*PLAINLY, f"--git-dir={repo.git_dir}", f"--work-tree={root}"),
        *("read-tree", "--reset", "-u", "--no-recurse-submodules", commit),
        cwd=root,
        env=git_environment(keep_location=False) | {"GIT_INDEX_FILE": str(root / ".git/index")},
    )
    links = []
    for entry in repo.names("ls-tree", "-r", "-z", commit):
        description, _, path = entry.partition("\t")
        mode, _, target = description.split()
        if mode == _LINK_MODE:
            links.append(root / path)
        elif mode == _SUBMODULE_MODE and (repo.root / path / ".git").exists():
            submodule = discover(repo.root / path)
            links += check_out(submodule, root / path, commit_of(submodule, target))
    return links


def copy_repository(repo: Repository, root: Path) -> None:
    """Write a new `.git` into `root`, on the user's branch and with what they have staged."""
    branch = repo.text("symbolic-ref", "--quiet", "HEAD", ok=(0, 1))
    _create(repo, root, repo.resolve("HEAD"), branch)
    staged = repo.run("ls-files", "-z", "--stage")
    _git_in(root, "update-index", "-z", "--index-info", stdin=staged)


def worktrees_of(project: Path) -> list[Path]:
    """The project's folder, then its repository's other worktrees."""
    repo = discover_if_any(project) if os.path.lexists(project / ".git") else None
    lines = repo.text("worktree", "list", "--porcelain").split("\n") if repo else []
    folders = (Path(line.partition(" ")[2]) for line in lines if line.startswith("worktree "))
    others = (each.resolve() for each in folders if os.path.lexists(each / ".git"))
    return list(dict.fromkeys((project, *others)))


def ignored(repo: Repository, paths: Iterable[str]) -> list[str]:
    given = b"".join(os.fsencode(path) + b"\0" for path in paths)
    return split_names(repo.run("check-ignore", "-z", "--stdin", stdin=given, ok=(0, 1, 128)))


def _create(repo: Repository, root: Path, commit: str | None, branch: str | None) -> None:
    own, object_format = root / ".git", repo.text("rev-parse", "--show-object-format")
    root.mkdir(parents=True, exist_ok=True)
    _git_in(root, "init", "--template=", f"--object-format={object_format}")
    (own / "objects/info/alternates").write_bytes(os.fsencode(repo.common_dir / "objects") + b"\n")
    (own / "info").mkdir(exist_ok=True)
    for name in ("shallow", "info/exclude"):
        with contextlib.suppress(FileNotFoundError):
            shutil.copyfile(repo.common_dir / name, own / name)
    # A gate may compare with `origin/main`, and a build may take its version from a tag.
    listing = repo.text("for-each-ref", "--format=%(refname) %(objectname)", *_SHARED_REFS)
    refs = dict(line.split(" ") for line in listing.split("\n") if line)
    refs |= {branch: commit} if branch and commit else {}
    updates = "".join(f"update {name} {target}\n" for name, target in refs.items())
    _git_in(root, "update-ref", "--stdin", stdin=os.fsencode(updates))
    if branch:
        _git_in(root, "symbolic-ref", "HEAD", branch)
    elif commit:
        _git_in(root, "update-ref", "--no-deref", "HEAD", commit)
    for entry in repo.names("config", "--local", "-z", "--get-regexp", _SHARED_SETTINGS, ok=(0, 1)):
        key, _, value = entry.partition("\n")
        _git_in(root, "config", "--add", "--", key, value)
        if remote := re.fullmatch(r"(remote\..*\.)url", key):
            _git_in(root, "config", f"{remote[1]}pushurl", os.devnull)


def _git_in(root: Path, *args: str, stdin: bytes = b"") -> None:
    location = () if args[0] == "init" else (f"--git-dir={root / '.git'}",)
    env = git_environment(keep_location=False)
    run_git(*PLAINLY, *location, *args, cwd=root, env=env, stdin=stdin)
