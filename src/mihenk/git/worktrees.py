"""A run's worktree: writing a commit into it, and reading its files back as a tree.

Like any fresh checkout it has a repository of its own, so a builder may commit, amend, switch
branch or install hooks there without touching the user's. That repository is never read: trees are
made through the user's, with a scratch index.
"""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

from mihenk.git.checkouts import PLAINLY, fill
from mihenk.git.repository import Repository, git_environment, run_git, split_names
from mihenk.git.run_branch import Blob, user_of

_SHARED_REFS = ("refs/heads", "refs/remotes", "refs/tags")


def check_out(repo: Repository, root: Path, commit: str, branch: str) -> None:
    """Write the commit's files and a new `.git` into `root`, which must hold neither."""
    fill(root, repo, commit)
    own = root / ".git"
    env = git_environment(keep_location=False)

    def git(*args: str, stdin: bytes = b"") -> None:
        run_git(*PLAINLY, f"--git-dir={own}", *args, cwd=root, env=env, stdin=stdin)

    # A gate may compare with `origin/main`, and a build may take its version from a tag.
    ref = f"refs/heads/{branch}"
    listing = repo.text("for-each-ref", "--format=%(refname) %(objectname)", *_SHARED_REFS)
    refs = dict(line.split(" ") for line in listing.split("\n") if line) | {ref: commit}
    updates = "".join(f"update {name} {target}\n" for name, target in refs.items())
    git("update-ref", "--stdin", stdin=os.fsencode(updates))
    git("symbolic-ref", "HEAD", ref)
    for key, value in user_of(repo)._asdict().items():
        git("config", f"user.{key}", value)
    (own / "info").mkdir(exist_ok=True)
    with contextlib.suppress(FileNotFoundError):
        shutil.copyfile(repo.common_dir / "info/exclude", own / "info/exclude")


class Draft:
    """A tree in the making, from the files in `root`."""

    def __init__(self, git: Callable[..., bytes]) -> None:
        self._git = git

    def new_files(self) -> list[str]:
        """Those that it lacks and git does not ignore, less any repository of their own."""
        names = split_names(self._git("ls-files", "-z", "--others", "--exclude-standard"))
        return [name for name in names if not name.endswith("/")]

    def add(self, paths: Iterable[str]) -> None:
        self._update(paths, "--add", "--replace", "--stdin")

    def remove(self, paths: Iterable[str]) -> None:
        self._update(paths, "--force-remove", "--stdin")

    def put(self, blobs: Mapping[str, Blob]) -> None:
        """Whatever stands in the way, as a file does of a folder, gives way."""
        self._update((f"{b.mode} {b.id}\t{path}" for path, b in blobs.items()), "--index-info")

    def write(self) -> str:
        return self._git("write-tree").decode().strip()

    def _update(self, entries: Iterable[str], *options: str) -> None:
        if given := b"".join(os.fsencode(entry) + b"\0" for entry in entries):
            self._git("update-index", "-z", *options, stdin=given)


@contextlib.contextmanager
def draft(repo: Repository, root: Path, base: str) -> Iterator[Draft]:
    """One that starts as the commit or tree `base`."""
    location = (f"--git-dir={repo.git_dir}", f"--work-tree={root}", "-c", "core.safecrlf=false")
    with tempfile.TemporaryDirectory(prefix="mihenk-index-") as scratch:
        env = git_environment(keep_location=False) | {"GIT_INDEX_FILE": f"{scratch}/index"}

        def git(*args: str, stdin: bytes = b"") -> bytes:
            return run_git(*PLAINLY, *location, *args, cwd=root, env=env, stdin=stdin)

        git("read-tree", "--no-recurse-submodules", base)
        yield Draft(git)
