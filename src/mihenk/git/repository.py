"""Finding a repository and running git in it."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from mihenk.errors import MihenkError

# Git sets these for hooks. They must stay for the repository that is being committed to
# (`git commit -a` stages into another index), and must go for any other.
_LOCATION_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_INDEX_FILE",
)
# These change what a pathspec means or how much context a diff has, whatever the options say.
_DISTORTING_VARIABLES = (
    "GIT_DIFF_OPTS",
    "GIT_GLOB_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_LITERAL_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
)


class GitError(MihenkError):
    pass


class NoRepositoryError(GitError):
    pass


class Repository(NamedTuple):
    root: Path
    git_dir: Path
    common_dir: Path  # shared by linked worktrees
    prefix: str  # the folder that the user is in, from the root: "" or "web/tests/"
    env: Mapping[str, str]

    @property
    def data_dir(self) -> Path:
        """Where mihenk keeps this repository's cache and runs."""
        return self.common_dir / "mihenk"

    def run(self, *args: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> bytes:
        """Git's output, run in the root. An exit code outside `ok` is a `GitError`."""
        return run_git(*args, cwd=self.root, env=self.env, stdin=stdin, ok=ok)

    def text(self, *args: str, ok: tuple[int, ...] = (0,)) -> str:
        return os.fsdecode(self.run(*args, ok=ok)).removesuffix("\n")

    def names(self, *args: str, ok: tuple[int, ...] = (0,)) -> list[str]:
        """The fields of a command that was given `-z`."""
        return split_names(self.run(*args, ok=ok))

    def resolve(self, revision: str) -> str | None:
        """The object that a revision names, if there is one."""
        verify = ("rev-parse", "--quiet", "--verify", "--end-of-options", revision)
        try:
            return self.text(*verify)
        except GitError:
            return None


def discover(folder: Path | None = None) -> Repository:
    """The repository around a folder or, with none, the one that the user or a hook is in."""
    env = git_environment(keep_location=folder is None)
    try:
        answer = run_git(
            *("rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir"),
            *("--git-common-dir", "--show-prefix"),
            cwd=folder,
            env=env,
        )
    except GitError as error:
        if "not a git repository" in error.message or "work tree" in error.message:
            raise NoRepositoryError(
                f"{folder or 'this folder'} is not in the working tree of a git repository",
                "Run mihenk inside one, or create one with `git init`.",
            ) from error
        raise
    # Three absolute paths, then a relative one; a name may itself hold a line break.
    paths, _, prefix = os.fsdecode(answer).removesuffix("\n").rpartition("\n")
    root, git_dir, common_dir = map(Path, paths.replace("\n/", "\0/").split("\0"))
    if "GIT_DIR" in env:
        env |= {"GIT_DIR": str(git_dir), "GIT_WORK_TREE": str(root)}
    return Repository(root, git_dir, common_dir, prefix, env)


def discover_if_any(folder: Path | None = None) -> Repository | None:
    try:
        return discover(folder)
    except NoRepositoryError:
        return None


def git_environment(*, keep_location: bool) -> dict[str, str]:
    dropped = _DISTORTING_VARIABLES + (() if keep_location else _LOCATION_VARIABLES)
    kept = {name: value for name, value in os.environ.items() if name not in dropped}
    # LANGUAGE keeps git's messages in English without changing the locale's encoding.
    return kept | {"LANGUAGE": "en", "GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0"}


def run_git(
    *args: str,
    cwd: Path | str | None,
    env: Mapping[str, str],
    stdin: bytes = b"",
    ok: tuple[int, ...] = (0,),
) -> bytes:
    try:
        done = subprocess.run(["git", *args], cwd=cwd, env=env, input=stdin, capture_output=True)
    except FileNotFoundError as error:
        if error.filename != "git":
            raise
        raise NoRepositoryError("git is not installed", "Install git 2.31 or later.") from error
    if done.returncode not in ok:
        said = " ".join(done.stderr.decode(errors="replace").split()).removeprefix("fatal: ")
        raise GitError(f"git failed: {said or done.returncode}", "Mend that and try again.")
    return done.stdout


def split_names(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]
