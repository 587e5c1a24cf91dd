"""The folder that a run works in.

Whenever it is judged it holds one commit, what `prepare` and `copy` brought, and nothing else. So
no file that git ignores, left by a builder or an earlier round, can make a check pass.
"""

import contextlib
import hashlib
import json
import os
import posixpath
import tempfile
from collections.abc import Container
from dataclasses import asdict, dataclass, field
from pathlib import Path

from mihenk.audit import commands
from mihenk.audit.commands import Progress
from mihenk.audit.rubric import Rubric
from mihenk.checkout import builds, folders
from mihenk.checkout.checkout import Checkout
from mihenk.checkout.packages import ALWAYS_COPIED, COMPILED_SOURCES
from mihenk.config.settings import Settings
from mihenk.git import drafts
from mihenk.git.repository import Repository
from mihenk.git.run_branch import files_of
from mihenk.loop.record import Run
from mihenk.patterns import matcher, within
from mihenk.storage import state_folder, write_atomically

_STOCK_VERSION = 2
# When one of these changes, what `prepare` installed is no longer what the commit asks for.
_MANIFESTS = (
    *("package.json", "package-lock.json", "npm-shrinkwrap.json", "pnpm-*.yaml", "*.lock"),
    *("bun.lockb", "patches/", "pyproject.toml", "pylock.toml", "setup.py", "setup.cfg", "Pipfile"),
    *("*requirements*.txt", "environment.y*ml", "go.mod", "go.sum", "Gemfile", "*.gemspec"),
    *("Cargo.toml", "composer.json", "pom.xml", "*.gradle", "*.gradle.kts", "*.csproj"),
    *COMPILED_SOURCES,
)
# Whatever else `prepare` leaves may be built from any file.
_INSTALLED = ("node_modules", "*.egg-info", "__pycache__", ".husky", ".bundle", *ALWAYS_COPIED)


@dataclass
class _Stock:
    """What mihenk put in the worktree, as `folders.stamps` by path."""

    version: int = _STOCK_VERSION
    commit: str = ""
    committed: dict[str, str] = field(default_factory=dict)
    prepared: dict[str, str] = field(default_factory=dict)
    copied: list[str] = field(default_factory=list)  # the prepared paths that `copy` brought
    prepared_for: str = ""
    has_built: bool = False  # whether `prepare` does more than install packages


def new_name(repo: Repository, run_id: str) -> str:
    """For `Run.worktree`. Tools such as Jest ignore paths inside `.git`, so it lives elsewhere."""
    _all_worktrees().mkdir(parents=True, exist_ok=True)
    # A script's first line cannot name an interpreter whose path holds a space.
    prefix = "-".join([*repo.root.name.split(), run_id, ""])
    return os.path.basename(tempfile.mkdtemp(prefix=prefix, dir=_all_worktrees()))


class Worktree:
    def __init__(self, repo: Repository, run: Run) -> None:
        self._repo, self._branch = repo, run.branch
        # The name is from a file, and this folder gets removed.
        self._home = _all_worktrees().resolve() / (run.worktree.replace("/", "").strip(".") or "_")
        self._stock_file, self._aside = self._home / "stock.json", self._home / "aside"
        self.root = self._home / "worktree"
        self.checkout = Checkout(repo.root, self._home, self.root)
        self._stock = self._read_stock()

    @property
    def exists(self) -> bool:
        return self._home.exists()

    def holds(self, commit: str) -> bool:
        """Whether it was last set to this commit, whatever was edited since."""
        return self._stock.commit == commit

    def check_out(self, commit: str) -> None:
        """Leave only this commit's files and the prepared ones."""
        self._make_root()
        folders.sweep(self.root, kept=self._stock.prepared)
        if not self._stock.prepared:
            folders.remove(self.checkout.mirror)
        self.checkout.check_out(self._repo, commit, self._branch)
        self._bring_copies_back()
        found = self._stamps()
        files = files_of(self._repo, commit)
        self._stock.committed = {p: found[p] for p in files if folders.is_file(found.get(p))}
        self._stock.commit = commit
        self._write_stock()

    def prepare(self, commit: str, rubric: Rubric, settings: Settings, progress: Progress) -> None:
        """Check the commit out, ready to run. `prepare` runs again only if its work is spoilt."""
        self.check_out(commit)
        if not (rubric.prepare or rubric.copy or self._stock.prepared):
            folders.remove(self.checkout.packages)
        elif not self._is_ready(rubric):
            self._stock = _Stock()
            folders.remove(self._aside)
            folders.remove(self.checkout.packages)
            self.check_out(commit)
            before = self._stamps()
            written = commands.prepare(rubric, self.checkout, settings, progress)
            self._stock.prepared = {
                path: stamp
                for path, stamp in self._stamps().items()
                if path not in before and not _is_bytecode(path, before)
            }
            self._stock.copied = self._topmost_prepared(rubric.copied())
            self._stock.has_built = bool(rubric.prepare) and self._has_built(written)
            self._stock.prepared_for = self._needs(rubric)
            self.check_out(commit)
        rubric.folder.mkdir(parents=True, exist_ok=True)  # the rubric need not be committed

    def copied_files(self) -> list[str]:
        files = (path for path, stamp in self._stock.prepared.items() if folders.is_file(stamp))
        return list(filter(within(self._stock.copied), files))

    def put_copies_aside(self) -> None:
        """Until the next checkout, so that not even a builder with a shell finds them here."""
        for name in self._stock.copied:
            if self._is_in_place(name) and os.path.lexists(self.root / name):
                (self._aside / name).parent.mkdir(parents=True, exist_ok=True)
                folders.remove(self._aside / name)
                os.rename(self.root / name, self._aside / name)

    def tree(self, *, with_new_files: bool) -> str:
        """The files as they are now, as a tree in the user's repository."""
        self._make_root()
        found, stock = self._stamps(), self._stock
        touched = [path for path, stamp in stock.committed.items() if found.get(path) != stamp]
        is_copied = within(stock.copied)
        with drafts.draft(self._repo, self.root, stock.commit) as draft:
            draft.remove(path for path in touched if not folders.is_file(found.get(path)))
            draft.add(path for path in touched if folders.is_file(found.get(path)))
            draft.add(
                path
                for path in (draft.new_files() if with_new_files else ())
                if stock.prepared.get(path, "") != found.get(path) and not is_copied(path)
            )
            return draft.write()

    def remove(self) -> None:
        self._stock_file.unlink(missing_ok=True)  # first, so that half a worktree counts as none
        folders.remove(self._home)
        self._stock = _Stock()

    def _make_root(self) -> None:
        if self.root.is_symlink() or not self.root.is_dir():
            folders.remove(self.root)
            self._home.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.root.mkdir()

    def _stamps(self) -> dict[str, str]:
        return folders.stamps(self.root, skipped={".git"})

    def _is_in_place(self, name: str) -> bool:
        """Whether no link on the way to it leads elsewhere."""
        parent = (self.root / name).parent
        return Path(os.path.realpath(parent)) == parent

    def _bring_copies_back(self) -> None:
        for name in self._stock.copied:
            target = self.root / name
            if os.path.lexists(self._aside / name) and self._is_in_place(name):
                with contextlib.suppress(OSError):  # then it is missed, and `copy` is done again
                    folders.remove(target)
                    os.rename(self._aside / name, target)
                    self._stock.prepared[name] = folders.stamp(target.lstat())

    def _is_ready(self, rubric: Rubric) -> bool:
        intact = self._stock.prepared.items() <= self._stamps().items()
        return intact and self._stock.prepared_for == self._needs(rubric)

    def _needs(self, rubric: Rubric) -> str:
        """A digest of all that preparing depends on, as far as that can be known."""
        folder = rubric.folder.relative_to(self.root).as_posix()
        words = [word for command in rubric.prepare for word in command.text.split()]
        named = {posixpath.normpath(f"{folder}/{word}") for word in words}
        is_manifest = matcher(_MANIFESTS)
        files = files_of(self._repo, self._stock.commit) if rubric.prepare else {}
        has_built = self._stock.has_built
        inputs = {p: b for p, b in files.items() if has_built or p in named or is_manifest(p)}
        sources = {p: (self._repo.root / p).lstat().st_mtime for p in rubric.copied()}
        rubric.environment()  # which makes the layers over the user's virtualenvs
        layers = folders.stamps(self.checkout.packages) if self.checkout.packages.exists() else {}
        installed = sorted(each for each in layers.items() if "__pycache__" not in each[0])
        return hashlib.sha256(ascii((words, inputs, sources, installed)).encode()).hexdigest()

    def _has_built(self, written: Container[str]) -> bool:
        """A build may also find what `copy` brought up to date, and write nothing."""
        prepared = self._stock.prepared
        virtualenvs = (posixpath.dirname(p) for p in prepared if p.endswith("/pyvenv.cfg"))
        is_in_virtualenv, is_installed = within(virtualenvs), matcher(_INSTALLED)
        return any(
            path in written or builds.may_be_built(self.root, path)
            for path, stamp in prepared.items()
            if folders.is_file(stamp) and not (is_in_virtualenv(path) or is_installed(path))
        )

    def _topmost_prepared(self, paths: list[str]) -> list[str]:
        found = set(filter(within(paths), self._stock.prepared))
        return sorted(name for name in found if posixpath.dirname(name) not in found)

    def _read_stock(self) -> _Stock:
        """A worktree is only a cache: with no stock that can be read, it is made again."""
        with contextlib.suppress(OSError, ValueError, TypeError):
            stock = _Stock(**json.loads(self._stock_file.read_bytes()))
            if stock.version == _STOCK_VERSION:
                return stock
        return _Stock()

    def _write_stock(self) -> None:
        write_atomically(self._stock_file, json.dumps(asdict(self._stock)))


def _is_bytecode(path: str, committed: Container[str]) -> bool:
    """Of committed code. Python would trust it for a file of the same size and second."""
    folder, is_cached, name = path.partition("__pycache__/")
    return bool(is_cached) and f"{folder}{name.partition('.')[0]}.py" in committed


def _all_worktrees() -> Path:
    return state_folder() / "worktrees"
