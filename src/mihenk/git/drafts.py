"""Reading a checkout's files back as a tree in the user's repository, through a scratch index.

The checkout's own repository is never read, so what a builder does to it changes nothing.
"""

import contextlib
import os
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from pathlib import Path

from mihenk.git.checkouts import PLAINLY
from mihenk.git.repository import Repository, git_environment, run_git, split_names
from mihenk.git.run_branch import Blob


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

    def restore(self, paths: Collection[str], old: Mapping[str, Blob]) -> None:
        """Make these paths as they are among `old`."""
        self.remove(path for path in paths if path not in old)
        self._put({path: old[path] for path in paths if path in old})

    def _put(self, blobs: Mapping[str, Blob]) -> None:
        """Whatever stands in the way, as a file does of a folder, gives way."""
        self._update((f"{b.mode} {b.id}\t{path}" for path, b in blobs.items()), "--index-info")

    def put_text(self, path: str, mode: str, text: str) -> None:
        stored = self._git("hash-object", "-w", "--stdin", stdin=text.encode())
        self._put({path: Blob(mode, stored.decode().strip())})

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
