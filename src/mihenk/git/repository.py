"""Finding a repository and running git in it."""

import os
import re
import subprocess
from collections.abc import Mapping, Sequence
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
# A folder under review brings its own git settings, and no program that they name may run.
GIT = ("git", "-c", "core.fsmonitor=")
NOTHING = "/dev/null"  # as git spells it on every system
NO_HOOKS = ("-c", f"core.hooksPath={NOTHING}")
_NEWER_GIT = "Install git 2.31 or later."
_FETCH_PROGRAMS = (
    r"core\.(sshcommand|gitproxy|askpass|alternaterefscommand)|credential\..*helper"
    r"|remote\..*\.(uploadpack|vcs)|protocol\..*allow"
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
    return discover_with_head(folder)[0]


def discover_with_head(folder: Path | None = None) -> tuple[Repository, str | None]:
    """Also the commit that is checked out, if there is one, from the same call of git."""
    env = git_environment(keep_location=folder is None)
    try:
        answer = run_git(
            *("rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir"),
            *("--git-common-dir", "--show-prefix", "--quiet", "--verify", "HEAD"),
            cwd=folder,
            env=env,
            ok=(0, 1),
        )
    except GitError as error:
        if "not a git repository" in error.message or "work tree" in error.message:
            raise NoRepositoryError(
                f"{folder or 'this folder'} is not in the working tree of a git repository",
                "Run mihenk inside one, or create one with `git init`.",
            ) from error
        raise
    if answer.startswith(b"--path-format"):  # it repeats an option that it does not know
        raise GitError("this git is too old", _NEWER_GIT)
    # Three absolute paths, a relative one, and any commit; a name may itself hold a line break.
    lines = os.fsdecode(answer).split("\n")[:-1]
    head = lines.pop() if lines[-1].isalnum() else None
    paths, prefix = "\n".join(lines[:-1]), lines[-1]
    root, git_dir, common_dir = map(Path, re.split(r"\n(?=/|[A-Za-z]:/)", paths))
    if "GIT_DIR" in env:
        env |= {"GIT_DIR": str(git_dir), "GIT_WORK_TREE": str(root)}
    repo = Repository(root, git_dir, common_dir, prefix, env)
    if _may_fetch_with_own_program(repo):
        env["GIT_ALLOW_PROTOCOL"] = ""
    return repo, head


def _may_fetch_with_own_program(repo: Repository) -> bool:
    """In a partial clone, any read may start a fetch."""
    try:
        written = (repo.common_dir / "config").read_bytes().lower()
    except OSError:
        return False
    # Most repositories have none of these, which spares a commit one call of git.
    if not any(w in written for w in (b"promisor", b"partialclone", b"include", b"worktreeconfig")):
        return False
    listed = repo.names("config", "-z", "--list", "--name-only", "--show-scope")
    return any(
        scope in ("local", "worktree") and re.fullmatch(_FETCH_PROGRAMS, name)
        for scope, name in zip(listed[::2], listed[1::2], strict=True)
    )


def discover_if_any(folder: Path | None = None) -> Repository | None:
    try:
        return discover(folder)
    except NoRepositoryError:
        return None


def git_environment(*, keep_location: bool) -> dict[str, str]:
    dropped = _DISTORTING_VARIABLES + (() if keep_location else _LOCATION_VARIABLES)
    kept = {name: value for name, value in os.environ.items() if name not in dropped}
    # LANGUAGE keeps git's messages in English without changing the locale's encoding.
    fixed = {"LANGUAGE": "en", "GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0"}
    return kept | fixed | {"PATH": search_path()}


def search_path() -> str:
    """PATH without its empty and relative entries, which would find a `git` in the repository."""
    return os.pathsep.join(filter(os.path.isabs, os.get_exec_path())) or os.defpath


def with_settings(env: Mapping[str, str], settings: Sequence[tuple[str, str]]) -> dict[str, str]:
    """Unlike `-c`, the environment takes any key, and other users cannot read it."""
    first = int(env.get("GIT_CONFIG_COUNT") or 0)
    added = {"GIT_CONFIG_COUNT": str(first + len(settings))}
    for index, (key, value) in enumerate(settings, first):
        added |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    return {**env, **added}


def run_git(
    *args: str,
    cwd: Path | str | None,
    env: Mapping[str, str],
    stdin: bytes = b"",
    ok: tuple[int, ...] = (0,),
) -> bytes:
    try:
        done = subprocess.run([*GIT, *args], cwd=cwd, env=env, input=stdin, capture_output=True)
    except FileNotFoundError as error:
        if error.filename not in ("git", None):  # Windows names no file
            raise
        raise NoRepositoryError("git is not installed", _NEWER_GIT) from error
    if done.returncode not in ok:
        said = " ".join(done.stderr.decode(errors="replace").split()).removeprefix("fatal: ")
        raise GitError(f"git failed: {said or done.returncode}", "Fix that and try again.")
    return done.stdout


def split_names(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]
