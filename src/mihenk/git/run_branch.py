"""A run's branch and commits: all that the loop ever writes to the user's repository."""

from collections.abc import Collection
from typing import NamedTuple

from mihenk.errors import MihenkError
from mihenk.git.checkouts import PLAINLY
from mihenk.git.repository import Repository, run_git
from mihenk.text import decode

_HEADS = "refs/heads/"
_PATCH = (
    *("-c", "core.quotePath=false", "diff-tree", "--patch", "--find-renames"),
    *("--no-color", "--no-ext-diff", "--no-textconv"),
)


class Person(NamedTuple):
    name: str
    email: str


class Blob(NamedTuple):
    mode: str
    id: str

    @property
    def is_link(self) -> bool:
        return self.mode == "120000"

    @property
    def is_submodule(self) -> bool:
        return self.mode == "160000"


def branches_under(repo: Repository, prefix: str) -> list[str]:
    """Their names, without the prefix."""
    refs = repo.text("for-each-ref", "--format=%(refname)", _HEADS + prefix).split("\n")
    return [ref.removeprefix(_HEADS + prefix) for ref in refs if ref]


def user_of(repo: Repository) -> Person:
    """Whose the commits are. Where git has not been told, as in CI, they are mihenk's."""
    identity = repo.text("var", "GIT_AUTHOR_IDENT", ok=(0, 128))
    name, _, rest = identity.partition(" <")
    return Person(name, rest.partition(">")[0]) if rest else Person("mihenk", "mihenk@localhost")


def commit_tree(repo: Repository, tree: str, parent: str, message: str) -> str:
    """A new commit. No hook runs, and nothing waits for a signing key."""
    user = user_of(repo)
    identity = {"NAME": user.name, "EMAIL": user.email}
    env = {f"GIT_{who}_{k}": v for who in ("AUTHOR", "COMMITTER") for k, v in identity.items()}
    commit = run_git(
        *("commit-tree", "--no-gpg-sign", "-p", parent, tree),
        cwd=repo.root,
        env={**env, **repo.env},
        stdin=message.encode(errors="replace"),
    )
    return commit.decode().strip()


def move_branch(repo: Repository, branch: str, commit: str, own: Collection[str]) -> None:
    """Create the branch, or move it on from one of the run's `own` commits and no other."""
    ref = _HEADS + branch
    found = repo.resolve(ref)
    if found == commit:
        return
    if found and found not in own:
        raise MihenkError(
            f"{branch} is at {found[:7]}, which this run did not make",
            f"Start a new run from that commit, or put the branch back at {commit[:7]}.",
        )
    require_not_checked_out(repo, branch)
    # Only the run writes this branch, so a lock is from a kill.
    (repo.common_dir / f"{ref}.lock").unlink(missing_ok=True)
    repo.run(*PLAINLY, "update-ref", "-m", "mihenk loop", ref, commit, found or "")


def require_not_checked_out(repo: Repository, branch: str) -> None:
    if place := repo.text("for-each-ref", "--format=%(worktreepath)", _HEADS + branch):
        raise MihenkError(
            f"{branch} is checked out in {place}, and a new round would move it",
            "Switch to another branch there, or run `git switch --detach`.",
        )


def patch(repo: Repository, old: str, new: str, *paths: str) -> str:
    """Between two commits or trees, whatever the user's diff settings."""
    return decode(repo.run("--literal-pathspecs", *_PATCH, old, new, "--", *paths))


def files_of(repo: Repository, commit: str) -> dict[str, Blob]:
    """Every path in a commit or tree."""
    entries = (entry.partition("\t") for entry in repo.names("ls-tree", "-r", "-z", commit))
    return {path: Blob(*description.split()[::2]) for description, _, path in entries}


def uncommitted_paths(repo: Repository) -> list[str]:
    status = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal")
    return [entry[3:] for entry in repo.names(*status)]
